/** Where an assertion's path leads. Keys may hold dots, so one path can be read in several ways. */
import { Json } from "../../json/value.js";
import type { Path } from "../../json/walk.js";
import { nearName } from "../../report/near-name.js";
import { eachItem } from "./lists.js";

export interface Reading {
  keys: Path;
  value: Json;
}

/** Where a reading could go no further: `value` has nothing that `rest` begins with. */
export interface DeadEnd extends Reading {
  rest: string;
}

/** Where the path goes on after `key`, if that is the run of parts at `at`. */
function after(key: string | number, path: string, at: number): number | undefined {
  const part = typeof key === "string" ? key : /^\d*/.exec(path.slice(at))![0];
  const end = at + part.length;
  const matches = typeof key === "string" ? path.startsWith(key, at) : part !== "" && Number(part) === key;
  return matches && (end === path.length || path[end] === ".") ? end + 1 : undefined;
}

function* childrenOf(value: Json): Generator<[string | number, Json]> {
  yield* value.members;
  let index = 0;
  for (const item of eachItem(value)) yield [index++, item];
}

/** The producer's reading: at each object the longest run of parts that is a key, without going back. */
export function greedyReading(state: Json, path: string): Reading {
  const keys: (string | number)[] = [];
  let value = state;
  for (let at = 0; at <= path.length; ) {
    let best: { key: string | number; child: Json; next: number } | undefined;
    for (const [key, child] of childrenOf(value)) {
      const next = after(key, path, at);
      if (next !== undefined && next > (best?.next ?? 0)) best = { key, child, next };
    }
    if (!best) return { keys, value: Json.ABSENT };
    keys.push(best.key);
    [value, at] = [best.child, best.next];
  }
  return { keys, value };
}

/**
 * Every value that the path can lead to, and every dead end. With `wildcards`, `*` is any key or index, and an empty
 * container under it gives neither. Each value is visited once, with all the `positions` in the path that reach it.
 */
export function* readingsOf(
  value: Json,
  path: string,
  wildcards: boolean,
  keys: Path = [],
  positions: readonly number[] = [0],
): Generator<Reading | DeadEnd> {
  if (positions.includes(path.length + 1)) yield { keys, value };
  const open = positions.filter((at) => at <= path.length);
  if (open.length === 0) return;
  const afterStar = open.flatMap((at) => (wildcards ? (after("*", path, at) ?? []) : []));
  let goesOn = afterStar.length > 0 && (value.kind === "object" || value.kind === "list");
  for (const [key, child] of childrenOf(value)) {
    const next = afterStar.slice();
    for (const at of open) {
      const position = after(key, path, at);
      if (position !== undefined && !next.includes(position)) next.push(position);
    }
    if (next.length === 0) continue;
    goesOn = true;
    yield* readingsOf(child, path, wildcards, [...keys, key], next);
  }
  if (!goesOn) yield { keys, value, rest: path.slice(Math.max(...open)) };
}

const MOST_PARTS_OF_A_KEY = 8;

/** The key at a dead end that the path most likely misspells, the parts that stand for it, and the rest, corrected. */
export function nearKey(
  { value, rest }: DeadEnd,
  slips?: (length: number) => number,
): { near: string; typed: string; corrected: string } | undefined {
  const parts = rest.split(".", MOST_PARTS_OF_A_KEY);
  for (let length = parts.length; length > 0; length--) {
    const alike = [...value.members.keys()].filter((key) => length === 1 || key.split(".").length === length);
    const typed = parts.slice(0, length).join(".");
    const near = nearName(typed, alike, slips);
    if (near !== undefined) return { near, typed, corrected: near + rest.slice(typed.length) };
  }
  return undefined;
}
