import {
  closeSync,
  constants,
  type Dirent,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { tooLarge } from "../report/limits.js";
import {
  byName,
  CHUNK_SIZE,
  type Entry,
  type EvidenceFile,
  HEAD_SIZE,
  type LineBlock,
  type Tree,
} from "../source/tree.js";
import { cannot, changedWhileRead } from "./errors.js";
import { rangesOf, readExactly } from "./ranges.js";

const SMALL_FILE: number = HEAD_SIZE;
const PAGE_SIZE = 4096;
const scratch: Buffer = Buffer.allocUnsafeSlow(SMALL_FILE);

/** From Node's shared pool where it fits: a buffer of its own for each small file keeps the collector busy. */
function copyOfScratch(length: number): Uint8Array {
  const copy = Buffer.allocUnsafe(length);
  scratch.copy(copy, 0, 0, length);
  return copy;
}

const ENDING_SIZE = 256;
const WRITE_MILLISECONDS = 50;

/** A file as far as it went when it was opened. */
interface Extent {
  size: number;
  mtimeMs: number;
  nlink: number;
  ending: Buffer;
}

/** Calls are synchronous: for small files that is several times faster than a trip to the thread pool. */
class DiskFile implements EvidenceFile {
  readonly isSeekable = true;
  /** All of a small file, once it has been read: it is recognised and checked by the same bytes. */
  private whole: Uint8Array | undefined = undefined;
  private isLarge = false;

  constructor(readonly name: string) {}

  atHand(): Uint8Array | undefined {
    if (!this.whole && !this.isLarge) this.isLarge = this.beginning() !== this.whole;
    return this.whole;
  }

  async head(): Promise<Uint8Array> {
    return this.whole ?? this.beginning();
  }

  size(): number {
    if (this.whole) return this.whole.length;
    try {
      return statSync(this.name).size;
    } catch (error) {
      throw cannot("read", this.name, error);
    }
  }

  async read(limit: number): Promise<Uint8Array> {
    if (this.whole) return this.whole;
    const descriptor = this.open();
    try {
      const small = this.readIfSmall(descriptor);
      if (small) return small;
      const before = this.extent(descriptor);
      if (before.size > limit) throw tooLarge(this.name, limit);
      const bytes = readExactly(descriptor, Buffer.allocUnsafeSlow(before.size), 0, this.name);
      this.requireKept(descriptor, before);
      return bytes;
    } finally {
      closeSync(descriptor);
    }
  }

  async *chunks(start = 0, end: number = Number.POSITIVE_INFINITY): AsyncGenerator<Uint8Array> {
    if (this.whole) {
      if (start < Math.min(end, this.whole.length)) yield this.whole.subarray(start, end);
      return;
    }
    const descriptor = this.open();
    try {
      const before = this.extent(descriptor);
      for (let at = start, stop = Math.min(end, before.size); at < stop; at += CHUNK_SIZE) {
        yield readExactly(descriptor, Buffer.allocUnsafe(Math.min(CHUNK_SIZE, stop - at)), at, this.name);
      }
      this.requireKept(descriptor, before);
    } finally {
      closeSync(descriptor);
    }
  }

  async *useBlocks<Output>(use: (blocks: Iterable<LineBlock>) => AsyncIterable<Output>): AsyncGenerator<Output> {
    if (this.whole) return yield* use([{ startsFile: true, size: this.whole.length, bytes: this.whole }]);
    const descriptor = this.open();
    try {
      const bytes = this.readIfSmall(descriptor);
      if (bytes) return yield* use([{ startsFile: true, size: bytes.length, bytes }]);
      const before = this.extent(descriptor);
      yield* use(rangesOf(descriptor, before.size, this.name));
      this.requireKept(descriptor, before);
    } finally {
      closeSync(descriptor);
    }
  }

  /** Non-blocking, so that a pipe put in the file's place since it was listed cannot hang us. */
  private open(): number {
    try {
      return openSync(this.name, constants.O_RDONLY | constants.O_NONBLOCK);
    } catch (error) {
      throw cannot("read", this.name, error);
    }
  }

  private beginning(): Uint8Array {
    const descriptor = this.open();
    try {
      return this.readIfSmall(descriptor) ?? copyOfScratch(SMALL_FILE);
    } finally {
      closeSync(descriptor);
    }
  }

  private readIfSmall(descriptor: number): Uint8Array | undefined {
    try {
      for (let filled = 0; filled < SMALL_FILE; ) {
        const read = readSync(descriptor, scratch, filled, SMALL_FILE - filled, filled);
        filled += read;
        // A file system may hand a file over in parts, but only its last part is less than a page.
        if (read < PAGE_SIZE && filled < SMALL_FILE) {
          this.whole = copyOfScratch(filled);
          return this.whole;
        }
      }
      return undefined;
    } catch (error) {
      throw cannot("read", this.name, error);
    }
  }

  private endingAt(descriptor: number, size: number): Buffer {
    const length = Math.min(size, ENDING_SIZE);
    return readExactly(descriptor, Buffer.allocUnsafe(length), size - length, this.name);
  }

  private extent(descriptor: number): Extent {
    const { size, mtimeMs, nlink } = fstatSync(descriptor);
    return { size, mtimeMs, nlink, ending: this.endingAt(descriptor, size) };
  }

  /** A file may be added to while it is read. Any other change means that we may have read parts of two files. */
  private requireKept(descriptor: number, before: Extent): void {
    let now = fstatSync(descriptor);
    if (now.nlink === 0 && before.nlink > 0) throw changedWhileRead(this.name);
    if (now.size === before.size && now.mtimeMs === before.mtimeMs) return;
    if (now.size === before.size) {
      // A write sets the time before it sets the size.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, WRITE_MILLISECONDS);
      now = fstatSync(descriptor);
    }
    if (now.size <= before.size || !this.endingAt(descriptor, before.size).equals(before.ending))
      throw changedWhileRead(this.name);
  }
}

function entryOf(entry: Dirent): Entry {
  return {
    name: entry.name,
    kind: entry.isFile() ? "file" : entry.isDirectory() ? "folder" : entry.isSymbolicLink() ? "link" : "special",
  };
}

export const DISK: Tree = {
  list(path: string): Entry[] {
    try {
      return readdirSync(path, { withFileTypes: true }).map(entryOf).sort(byName);
    } catch (error) {
      throw cannot("read", path, error);
    }
  },
  has: existsSync,
  file: (path: string): EvidenceFile => new DiskFile(path),
  async targetOf(path: string): Promise<string> {
    return existsSync(path)
      ? realpathSync.native(path)
      : resolve(realpathSync.native(dirname(path)), readlinkSync(path));
  },
};
