/** What was given, as one tree. */
import { Byte, encodeText } from "../../json/bytes.js";
import { ascending, getOrAdd } from "../../report/collections.js";
import { messageOf, Refusal } from "../../report/refusal.js";
import { CHUNK_SIZE, chunkedFile, type EvidenceFile, HEAD_SIZE, joinPath } from "../../source/tree.js";
import { MemoryFiles } from "../../verify/memory-files.js";
import { WEB_HOST } from "../host.js";
import type { Given, GivenFile, GivenFolder } from "../messages.js";

/** Each read is a round trip to the browser's own process. */
const READ_SIZE = 4 << 20;
const USUAL_LINE = 1 << 14;
/** Reads that are under way together cost far less each, and so few files in a folder are as a rule all wanted. */
const FEW_FILES = 16;

/** A file or a folder, and its place in the tree. */
export type Placed = (GivenFile | GivenFolder) & { path: string };

export function nameOf(given: GivenFile | GivenFolder): string {
  return given.kind === "file" ? given.file.name : given.name;
}

/** By their paths in the tree. */
export function filesOf(placed: Placed): [string, File][] {
  if (placed.kind === "file") return [[placed.path, placed.file]];
  return [...placed.files].map(([path, file]) => [joinPath(placed.path, path), file]);
}

/** Tells apart things of one name by what they hold, so that the order in which they came decides nothing. */
async function fingerprintOf(given: GivenFile | GivenFolder): Promise<string> {
  const hasher = WEB_HOST.hasher();
  const files = filesOf({ ...given, path: "" }).sort(([a], [b]) => ascending(a, b));
  for (const [path, file] of files) {
    hasher.update(encodeText(`${path}\0${file.size}\0`));
    hasher.update(await slice(file, 0, HEAD_SIZE).catch(() => new Uint8Array(0)));
  }
  return hasher.hex();
}

/** Each has its own name, except that the second of one name lies in a folder `#2`, and so on. */
export async function place(given: readonly Given[]): Promise<Map<Given, Placed>> {
  const namesakes = new Map<string, (GivenFile | GivenFolder)[]>();
  for (const one of given) if (one.kind !== "pins") getOrAdd(namesakes, nameOf(one), () => []).push(one);
  const placed = new Map<Given, Placed>();
  for (const [name, group] of namesakes) {
    const prints = new Map<Given, string>();
    for (const one of group) prints.set(one, group.length > 1 ? await fingerprintOf(one) : "");
    for (const [at, one] of group.sort((a, b) => ascending(prints.get(a)!, prints.get(b)!)).entries()) {
      let folder = `#${at + 1}`;
      while (namesakes.has(folder)) folder = `#${folder}`;
      placed.set(one, { ...one, path: at === 0 ? name : `${folder}/${name}` });
    }
  }
  return placed;
}

async function slice(file: File, start: number, end: number): Promise<Uint8Array> {
  try {
    // Making a slice is a round trip too.
    const part = start === 0 && end >= file.size ? file : file.slice(start, end);
    return new Uint8Array(await part.arrayBuffer()).subarray(0, end - start);
  } catch (error) {
    // A browser will not read a file that has changed since it was chosen.
    const isStale = error instanceof DOMException && /^(NotReadable|NotFound|Abort)Error$/.test(error.name);
    const why = isStale ? "it has changed or moved since it was added; remove it and add it again" : messageOf(error);
    throw new Refusal("input.unreadable", `cannot read ${file.name}: ${why}`);
  }
}

/** A chunk that ends with a line need not be copied to be joined to the next. */
function* chunksOf(bytes: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length; ) {
    const most = bytes.subarray(at, at + CHUNK_SIZE);
    const lineEnd = most.subarray(-USUAL_LINE).lastIndexOf(Byte.Newline);
    const isCut = most.length === CHUNK_SIZE && lineEnd >= 0;
    const chunk = isCut ? most.subarray(0, CHUNK_SIZE - USUAL_LINE + lineEnd + 1) : most;
    at += chunk.length;
    yield chunk;
  }
}

/** `onRead` is told of each byte once, however often it is read. */
function browserFile(path: string, file: File, onRead: (bytes: number) => void): EvidenceFile {
  let reached = 0;
  async function read(start: number, end: number): Promise<Uint8Array> {
    const bytes = await slice(file, start, end);
    if (end > reached) onRead(end - reached);
    reached = Math.max(reached, end);
    return bytes;
  }
  // A file is recognised by its beginning, which as a rule is all of it. Memory is spared where there are very many.
  let kept: WeakRef<Uint8Array> | undefined;
  async function head(): Promise<Uint8Array> {
    const bytes = kept?.deref() ?? (await read(0, Math.min(HEAD_SIZE, file.size)));
    kept = new WeakRef(bytes);
    return bytes;
  }
  async function* chunks(start = 0, wanted = file.size): AsyncGenerator<Uint8Array> {
    const end = Math.min(wanted, file.size);
    if (start >= end) return;
    if (end <= HEAD_SIZE) return yield (await head()).subarray(start, end);
    // The first read is small, as it may be all that is wanted. Each later one is under way while the last is used.
    let at = Math.min(start + CHUNK_SIZE, end);
    for (let next: Promise<Uint8Array> | undefined = read(start, at); next !== undefined; ) {
      const bytes: Uint8Array = await next;
      const from = at;
      at = Math.min(at + READ_SIZE, end);
      next = from < end ? read(from, at) : undefined;
      next?.catch(() => {});
      yield* chunksOf(bytes);
    }
  }
  return { ...chunkedFile(path, file.size, chunks), head, isSeekable: true };
}

export function treeOf(placed: readonly Placed[], onRead: (bytes: number) => void): MemoryFiles {
  const unread = new Map<string, EvidenceFile[]>();
  const files = placed.flatMap(filesOf).map(([path, given]) => {
    const file = browserFile(path, given, onRead);
    const siblings = getOrAdd(unread, path.slice(0, path.lastIndexOf("/") + 1), () => []);
    siblings.push(file);
    async function head(): Promise<Uint8Array> {
      if (siblings.length <= FEW_FILES) await Promise.allSettled(siblings.splice(0).map((one) => one.head()));
      return file.head();
    }
    return [path, { ...file, head }] as const;
  });
  const folders = placed.flatMap((one) =>
    one.kind === "folder" ? ["", ...(one.emptyFolders ?? [])].map((folder) => joinPath(one.path, folder)) : [],
  );
  return new MemoryFiles(new Map(files), folders);
}
