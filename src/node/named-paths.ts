/** Paths that the reader names. Unlike those found in a tree, they may be links, pipes, or "-" for standard input. */
import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import type { Root } from "../source/discover.js";
import { CHUNK_SIZE, collect, type EvidenceFile, type Package } from "../source/tree.js";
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

function namedFile(path: string): EvidenceFile {
  if (kindAt(path) !== "stream") return DISK.file(path);
  return {
    name: path,
    size: () => 0,
    chunks: () => streamChunks(path),
    read: (limit) => collect(streamChunks(path), path, limit),
  };
}

export function rootAt(given: string): Root {
  const path = given.replaceAll(sep, "/").replace(/(?<=[^/:])\/+$/, "");
  const isStream = path === "-" || (existsSync(path) && kindAt(path) === "stream");
  return {
    tree: isStream ? { list: DISK.list, file: namedFile } : DISK,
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
  list: (path) =>
    kindAt(path) === "folder"
      ? DISK.list(path).flatMap(({ name, kind }) => (kind === "folder" ? [] : name))
      : undefined,
  exists: existsSync,
  beside: (file, path) => (isAbsolute(path) ? path : join(dirname(file), path)),
};

export function liesInside(file: string, { tree, base }: Package): boolean {
  if (tree !== DISK || !existsSync(file) || kindAt(file) !== "file") return false;
  const path = relative(realpathSync.native(base || "."), realpathSync.native(file));
  return !path.startsWith(`..${sep}`) && !isAbsolute(path);
}
