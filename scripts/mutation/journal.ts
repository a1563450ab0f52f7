/** What a mutation run keeps in its folder, so that it can go on after a crash, or on another day. */
import { appendFileSync, existsSync, readFileSync } from "node:fs";

/** Only a test that fails with the mutant, and then passes without it, kills. */
export const FATES = ["killed", "survived", "not reached", "over budget", "timed out", "crashed"] as const;
export type Fate = (typeof FATES)[number];

/** What a test costs and which mutants it reaches. It is null for a test that cannot be used. */
export type Lesson = { costMs: number; reached: number[]; isSuspect?: boolean } | null;

export interface Plan {
  /** When the run began. It tells this run's fates from those of earlier ones. */
  run: number;
  mutants: { id: number; file: string }[];
  testFiles: string[];
  budgetMs: number;
}

export function readLines<Line>(path: string): Line[] {
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

/** A map that writes each change to a file at once. */
export class Journal<Key, Value> {
  readonly entries: Map<Key, Value>;

  constructor(private readonly path: string) {
    this.entries = new Map(readLines<[Key, Value]>(path));
  }

  set(key: Key, value: Value): void {
    this.entries.set(key, value);
    appendFileSync(this.path, `${JSON.stringify([key, value])}\n`);
  }
}

export const lessonsIn = (folder: string): Journal<string, Lesson> => new Journal(`${folder}/lessons.jsonl`);
export const fatesIn = (folder: string): Journal<number, { run: number; fate: Fate; by?: string }> =>
  new Journal(`${folder}/fates.jsonl`);
