import { LIMITS } from "../../report/limits.js";
import { CHUNK_SIZE, collect, type EvidenceFile } from "../tree.js";

const AHEAD = 1 << 15;

/** Reads parts of a zip. Small entries are mostly wanted in the order in which they lie, so one read serves many. */
export class Ranges {
  private start = 0;

  /** `held` is what has been read from the file's beginning. */
  constructor(
    private readonly file: EvidenceFile,
    private held: Uint8Array = new Uint8Array(0),
  ) {}

  atHand(start: number, end: number): Uint8Array | undefined {
    const [from, to] = [start - this.start, Math.min(end, this.file.size()) - this.start];
    return from >= 0 && to <= this.held.length ? this.held.subarray(from, to) : undefined;
  }

  range(start: number, end: number): Uint8Array | Promise<Uint8Array> {
    return this.atHand(start, end) ?? this.read(start, end);
  }

  private async read(start: number, end: number): Promise<Uint8Array> {
    const { file } = this;
    const stop = Math.min(Math.max(end, start + AHEAD), file.size());
    const bytes = await collect(file.chunks(start, stop), file.name, LIMITS.heldInMemory);
    if (bytes.length <= CHUNK_SIZE) [this.start, this.held] = [start, bytes];
    return bytes.subarray(0, end - start);
  }
}
