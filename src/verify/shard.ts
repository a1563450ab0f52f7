import type { Host } from "../host/host.js";
import { encodeText } from "../json/bytes.js";
import { usageError } from "../report/refusal.js";
import { fileOf } from "../source/tree.js";
import type { Found } from "./search/found.js";

/** Shard `index` of `count`, counted from 1. */
export interface Shard {
  index: number;
  count: number;
}

export function parseShard(text: string): Shard {
  const [index, count] = (/^(\d{1,9})\/(\d{1,9})$/.exec(text.trim()) ?? []).slice(1).map(Number);
  if (!index || !count || index > count) throw usageError(`--shard ${text} is not I/N with I from 1 to N`);
  return { index, count };
}

const DIGITS = 12;

function numberOf(digest: string): number {
  return Number.parseInt(digest.slice(0, DIGITS), 16);
}

/** `name` must be the same on every machine. `offset` deals out paths that have no name below them. */
export function belongsTo(shard: Shard | undefined, name: string, host: Host, offset = 0): boolean {
  return !shard || (numberOf(host.sha256(name)) + offset) % shard.count === shard.index - 1;
}

/**
 * Tells a subject from the one that had its name on another night. Every shard marks every subject, so this reads only
 * the beginning of its log, or else of its first file, where each format has an id or a time.
 */
export async function markOf(found: Found, host: Host): Promise<number> {
  const hasher = host.hasher();
  hasher.update(encodeText(`${found.root} ${found.key}`));
  if ("subject" in found) {
    const { pack, onlyFile, members = [] } = found.subject;
    const name = onlyFile ?? pack.files.find((file) => /^[^/]*\.(jsonl|ndjson)(\.gz)?$/.test(file)) ?? pack.files[0];
    hasher.update(encodeText(`\0${members.join("/")}`));
    try {
      const file = name === undefined ? undefined : fileOf(pack, name);
      if (file) hasher.update(await file.head());
      hasher.update(encodeText(`\0${file?.size()}`));
    } catch {
      // Its own shard reports why it cannot be read.
    }
  }
  return numberOf(hasher.hex());
}

/** A sum, since shards need not come upon the subjects in one order. */
export function withMark(tree: number, mark: number): number {
  return (tree + mark) % 16 ** DIGITS;
}
