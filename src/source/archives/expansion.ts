import { LIMITS, mebibytes } from "../../report/limits.js";
import { grouped } from "../../report/phrases.js";
import { messageOf, Refusal } from "../../report/refusal.js";

/** What an archive, with every archive inside it, may still expand to. Spent on declared sizes, before any inflating. */
export class Expansion {
  private readonly limit: number;
  private bytes = 0;
  private held = 0;
  private entries = 0;

  constructor(
    private readonly name: string,
    archiveSize: number,
  ) {
    this.limit = Math.max(LIMITS.expansionFloor, archiveSize * LIMITS.expansionRatio);
  }

  grow(size: number): void {
    this.bytes += size;
    if (this.bytes > this.limit) throw this.exceeded();
  }

  /** For one more entry. */
  spend(size: number): void {
    this.grow(size);
    if (++this.entries > LIMITS.archiveEntries)
      throw this.refusal(`has more entries than the limit of ${grouped(LIMITS.archiveEntries)}`);
  }

  hold(size: number): void {
    this.held += size;
    if (this.held > LIMITS.heldInMemory) {
      throw this.refusal(
        `needs more memory than the limit of ${mebibytes(LIMITS.heldInMemory)}; unpack it, or use zip`,
      );
    }
  }

  private exceeded(): Refusal {
    const rule = `${LIMITS.expansionRatio} times its size, or ${mebibytes(LIMITS.expansionFloor)} if that is more`;
    return this.refusal(`expands past the limit of ${mebibytes(this.limit)} (${rule})`);
  }

  private refusal(problem: string): Refusal {
    return new Refusal("input.limit", `${this.name} ${problem}`);
  }
}

/** A damaged archive is unreadable. It is not evidence that someone tampered with what is inside. */
export function damaged(name: string, cause: unknown): Refusal {
  return cause instanceof Refusal
    ? cause
    : new Refusal("input.unreadable", `${name} is cut short or corrupt: ${messageOf(cause)}`);
}
