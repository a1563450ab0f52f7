import { tooLarge } from "../../report/limits.js";
import { collect, type EvidenceFile, HEAD_SIZE, within } from "../tree.js";
import type { Expansion } from "./expansion.js";

/** A file in an archive. There may be a million, so each is one object, with no closures of its own. */
export abstract class EntryFile implements EvidenceFile {
  private counted = 0;

  constructor(
    readonly name: string,
    private readonly length: number,
    protected readonly expansion: Expansion,
  ) {}

  abstract chunks(start?: number, end?: number): AsyncIterable<Uint8Array>;
  abstract atHand(): Uint8Array | undefined;

  size(): number {
    return this.length;
  }

  async head(): Promise<Uint8Array> {
    return this.atHand() ?? collect(within(this.chunks(), 0, HEAD_SIZE), this.name, HEAD_SIZE);
  }

  async read(limit: number): Promise<Uint8Array> {
    if (this.length > limit) throw tooLarge(this.name, limit);
    return this.atHand() ?? this.whole();
  }

  /** What it unpacks to is counted once, however often it is read. */
  get unpacksTo(): (size: number) => void {
    return (size) => {
      if (size <= this.counted) return;
      this.expansion.grow(size - this.counted);
      this.counted = size;
    };
  }

  protected abstract whole(): Promise<Uint8Array>;
}
