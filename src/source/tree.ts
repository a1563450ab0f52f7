import { joinBytes } from "../json/bytes.js";
import { ascending, getOrAdd } from "../report/collections.js";
import { tooLarge } from "../report/limits.js";
import { Refusal } from "../report/refusal.js";

export interface Entry {
  name: string;
  kind: "file" | "folder" | "link" | "special";
}

export interface NamedBytes {
  name: string;
  bytes: Uint8Array;
}

/** How much of a file's beginning it is recognised by. */
export const HEAD_SIZE = 1 << 16;

/** Whole lines of a file, or a way for another thread to read them. */
export interface LineBlock {
  startsFile: boolean;
  /** About how much of the file this is. */
  size: number;
  bytes?: Uint8Array;
  /** Without `bytes`: the lines that begin in `start..end` of an open file of `fileSize` bytes. */
  range?: { descriptor: number; start: number; end: number; fileSize: number; name: string };
}

/** A file, wherever it is kept. Whatever cannot be read throws a `Refusal`. */
export interface EvidenceFile {
  readonly name: string;
  /** It can only be read from its beginning, and `size` may be less than what it yields. */
  readonly isSequential?: boolean;
  /** A part costs no more to read than its size. */
  readonly isSeekable?: boolean;
  size(): number;
  /** The first `HEAD_SIZE` bytes, or all of them. */
  head(): Promise<Uint8Array>;
  read(limit: number): Promise<Uint8Array>;
  /** All of it, if it is shorter than `HEAD_SIZE` and can be had without waiting. */
  atHand?(): Uint8Array | undefined;
  chunks(start?: number, end?: number): AsyncIterable<Uint8Array>;
  /** In an archive: counts what the file was found to unpack to against the archive's limit, and throws past it. */
  unpacksTo?: ((size: number) => void) | undefined;
  /** Where a file can be read out of order: cuts it into blocks unread, and keeps it open while `use` yields. */
  useBlocks?<Output>(use: (blocks: Iterable<LineBlock>) => AsyncIterable<Output>): AsyncIterable<Output>;
}

/** Folders and files. Paths are joined with "/". */
export interface Tree {
  /** Sorted by name. */
  list(path: string): Entry[];
  has(path: string): boolean;
  file(path: string): EvidenceFile;
  /** The path that a link leads to; undefined if it leaves the tree. */
  targetOf(path: string): Promise<string | undefined>;
}

/** The files that belong to one subject. */
export interface Package {
  tree: Tree;
  /** The folder in `tree`. */
  base: string;
  /** Regular files, relative to `base`. Nothing else is ever opened, so no path in the evidence can lead outside. */
  files: string[];
  links: string[];
  /** Pipes, sockets and devices. */
  specials: string[];
  /** The files that have been asked for, which keep what is small of what they read. */
  opened?: Map<string, EvidenceFile>;
  /** The names of compressed files, by their names before that. */
  compressed?: Map<string, string>;
}

export function joinPath(folder: string, name: string): string {
  return folder === "" || name === "" || folder.endsWith("/") ? folder + name : `${folder}/${name}`;
}

export function lastName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function byName(a: Entry, b: Entry): number {
  return ascending(a.name, b.name);
}

const MANY_FILES = 32;
const fileSets: WeakMap<Package, Set<string>> = new WeakMap();

export function hasFile(pack: Package, name: string): boolean {
  if (pack.files.length < MANY_FILES) return pack.files.includes(name);
  if (!fileSets.has(pack)) fileSets.set(pack, new Set(pack.files));
  return fileSets.get(pack)!.has(name);
}

/** One of the package's own files, or undefined. A link or a pipe in its place leaves the subject unreadable. */
export function fileOf(pack: Package, name: string): EvidenceFile | undefined {
  if (hasFile(pack, name)) {
    if (pack.files.length >= MANY_FILES) return pack.tree.file(joinPath(pack.base, name));
    pack.opened ??= new Map();
    return getOrAdd(pack.opened, name, () => pack.tree.file(joinPath(pack.base, name)));
  }
  if (pack.links.length + pack.specials.length === 0) return undefined;
  const inItsPlace = [...pack.links, ...pack.specials].find((other) => other === name || name.startsWith(`${other}/`));
  if (inItsPlace === undefined) return undefined;
  const message = `${inItsPlace} is a link or a special file; only regular files inside the package are read`;
  throw new Refusal("input.unreadable", message, { file: inItsPlace });
}

export async function collect(chunks: AsyncIterable<Uint8Array>, name: string, limit: number): Promise<Uint8Array> {
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > limit) throw tooLarge(name, limit);
    parts.push(chunk);
  }
  return parts.length === 1 ? parts[0]! : joinBytes(parts);
}

/** The part `start..end` of a stream that can only be read from its beginning. */
export async function* within(
  chunks: AsyncIterable<Uint8Array>,
  start = 0,
  end = Infinity,
): AsyncGenerator<Uint8Array> {
  let at = 0;
  for await (const chunk of chunks) {
    if (at + chunk.length > start) yield chunk.subarray(Math.max(start - at, 0), Math.min(end - at, chunk.length));
    at += chunk.length;
    if (at >= end) return;
  }
}

/** A file of known size that is read through its chunks. */
export function chunkedFile(name: string, size: number, chunks: EvidenceFile["chunks"]): EvidenceFile {
  return {
    name,
    size: () => size,
    chunks,
    head: () => collect(within(chunks(), 0, HEAD_SIZE), name, HEAD_SIZE),
    read: (limit) => (size > limit ? Promise.reject(tooLarge(name, limit)) : collect(chunks(), name, limit)),
  };
}

export const CHUNK_SIZE = 256 * 1024;

export function bytesFile(name: string, bytes: Uint8Array): EvidenceFile {
  return {
    name,
    size: () => bytes.length,
    atHand: () => (bytes.length < HEAD_SIZE ? bytes : undefined),
    head: () => Promise.resolve(bytes.length > HEAD_SIZE ? bytes.subarray(0, HEAD_SIZE) : bytes),
    read: (limit) => (bytes.length > limit ? Promise.reject(tooLarge(name, limit)) : Promise.resolve(bytes)),
    async *chunks(start = 0, end = bytes.length): AsyncGenerator<Uint8Array> {
      for (let at = start; at < end; at += CHUNK_SIZE) yield bytes.subarray(at, Math.min(at + CHUNK_SIZE, end));
    },
  };
}
