/** What the planted source calls, in the process of the tests and in every process or thread that they start. */
import { appendFileSync } from "node:fs";

export interface Trial {
  /** The mutant that is switched on, if any. */
  mutant?: number;
  cpuLimitMs: number;
  /** Where other processes and threads write their `Note`s, one to a line. */
  notes?: string;
  isLearning?: boolean;
}

/** A number is a mutant that was reached. */
export type Note = number | "started" | "timed out";

const LONGEST_PROCESS_MS = 45_000;

export function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

class Switches {
  private mutant: number = -1;
  private deadline: number = Infinity;
  private ticks: number = 0;
  private reached: Set<number> | undefined;
  private note: (note: Note) => void = () => {};

  begin({ mutant = -1, cpuLimitMs, isLearning }: Trial, note: (note: Note) => void): void {
    Object.assign(this, { mutant, note, deadline: cpuMs() + cpuLimitMs, reached: isLearning ? new Set() : undefined });
  }

  /** Asked only where the mutant would change a value, so a test that never asks cannot kill it. */
  isOn(id: number): boolean {
    if (this.reached?.has(id) === false) {
      this.reached.add(id);
      this.note(id);
    }
    return id === this.mutant;
  }

  force(id: number, forced: boolean, value: unknown): unknown {
    return Boolean(value) !== forced && this.isOn(id) ? forced : value;
  }

  compare(id: number, left: number, operator: string, right: number): boolean {
    if (left < right) return operator[0] === "<";
    if (left > right) return operator[0] === ">";
    // They are equal, unless one is no number.
    return left <= right && (operator[1] === "=") !== this.isOn(id);
  }

  /** Ends a loop that a mutant made endless, with no need to start the process again. */
  tick(): void {
    if (++this.ticks % 4096 !== 0 || cpuMs() < this.deadline) return;
    this.ticks--;
    this.note("timed out");
    throw new Error("out of time");
  }
}

export const $switches: Switches = new Switches();

if (process.env.MUTATION_TRIAL) {
  const trial: Trial = JSON.parse(process.env.MUTATION_TRIAL);
  const note = (note: Note): void => appendFileSync(trial.notes!, `${JSON.stringify(note)}\n`);
  note("started");
  $switches.begin(trial, note);
  setTimeout(() => {
    note("timed out");
    process.exit(1);
  }, LONGEST_PROCESS_MS).unref();
}
