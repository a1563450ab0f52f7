/** Paths that the reader names. Unlike those found in a tree, they may be links, pipes, or "-" for standard input. */
import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { isLitter, packageBelow, type Root } from "../source/folders.js";
import { CHUNK_SIZE, collect, type EvidenceFile, HEAD_SIZE, type Package } from "../source/tree.js";
import type { ReaderFiles } from "../verify/options.js";
import { whenReady } from "./blocking.js";
import { DISK } from "./disk.js";
import { cannot } from "./errors.js";

function kindAt(path: string): "folder" | "file" | "stream" {
  if (path === "-") return "stream";
  try {
    const stats = statSync(path);
    return stats.isDirectory() ? "folder" : stats.isFile() ? "file" : "stream";
  } catch (error) {
    throw cannot("read", path, error);
  }
}

async function* streamChunks(path: string): AsyncGenerator<Uint8Array> {
  let descriptor = 0;
  try {
    if (path !== "-") descriptor = openSync(path, "r");
    for (let read = 1; read > 0; ) {
      const chunk = Buffer.allocUnsafe(CHUNK_SIZE);
      let filled = 0;
      // A pipe hands over little at a time; whole chunks are worth passing to another thread.
      while (read > 0 && filled < chunk.length) {
        read = whenReady(() => readSync(descriptor, chunk, filled, chunk.length - filled, null));
        filled += read;
      }
      if (filled > 0) yield chunk.subarray(0, filled);
    }
  } catch (error) {
    throw cannot("read", path, error);
  } finally {
    if (descriptor !== 0) closeSync(descriptor);
  }
}

/** A pipe can be read only once, so the first chunk, by which it is recognised, is kept for whoever reads on. */
function streamFile(path: string): EvidenceFile {
  const source = streamChunks(path);
  let first: Promise<Uint8Array> | undefined;
  const firstChunk = (): Promise<Uint8Array> => {
    first ??= source.next().then(({ value }) => value ?? new Uint8Array(0));
    return first;
  };
  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield firstChunk();
    for (let next = await source.next(); !next.done; next = await source.next()) yield next.value;
  }
  return {
    name: path,
    isSequential: true,
    size: () => 0,
    head: async () => (await firstChunk()).subarray(0, HEAD_SIZE),
    chunks,
    read: (limit) => collect(chunks(), path, limit),
  };
}

function namedFile(path: string): EvidenceFile {
  return kindAt(path) === "stream" ? streamFile(path) : DISK.file(path);
}

export function rootAt(given: string): Root {
  const path = given.replaceAll(sep, "/").replace(/(?<=[^/:])\/+$/, "");
  const isStream = path === "-" || (existsSync(path) && kindAt(path) === "stream");
  const stream = isStream ? streamFile(path) : undefined;
  return {
    tree: stream ? { ...DISK, file: () => stream } : DISK,
    path,
    isFolder: () => kindAt(path) === "folder",
  };
}

/** Paths in the order given, each once. */
export function rootsAt(paths: readonly string[]): Root[] {
  return [...new Map(paths.map(rootAt).map((root) => [root.path, root])).values()];
}

export const READER_FILES: ReaderFiles = {
  read: async (path, limit) => namedFile(path).read(limit),
  open: namedFile,
  list(path: string): string[] | undefined {
    if (kindAt(path) !== "folder") return undefined;
    const { files, links } = packageBelow(DISK, path);
    return [...files, ...links];
  },
  exists: existsSync,
  beside: (file, path) => (isAbsolute(path) ? path : join(dirname(file), path)),
};

/** The test of whether a file of the reader's lies in a package. Where the file is, is looked up once. */
export function insideTest(file: string): (pack: Package) => boolean {
  if (!existsSync(file) || kindAt(file) !== "file") return () => false;
  const real = realpathSync.native(file);
  const name = basename(real);
  const isUnlisted = isLitter({ name, kind: "file" });
  return ({ tree, base, files }) => {
    if (tree !== DISK || !(isUnlisted || files.some((own) => own.endsWith(name)))) return false;
    const path = relative(realpathSync.native(base || "."), real);
    return (
      files.includes(path.replaceAll(sep, "/")) || (isUnlisted && !path.startsWith(`..${sep}`) && !isAbsolute(path))
    );
  };
}
