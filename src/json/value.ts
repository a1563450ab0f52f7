import { TextMap } from "../report/collections.js";
import { brief } from "../report/phrases.js";
import { Byte, newIntegers } from "./bytes.js";
import { type Canonical, Member } from "./canonical.js";

export type JsonKind = "object" | "list" | "string" | "number" | "boolean" | "null";

const SHORT_STRING = 12;

/** The position after the string whose opening quote is at `start`. */
export function endOfString(text: string, start: number): number {
  // Most strings are short, and a call of indexOf costs as much as reading twenty characters.
  let at = start + 1;
  for (const stop = at + SHORT_STRING; at < stop; at++) {
    const c = text.charCodeAt(at);
    if (c === Byte.Quote) return at + 1;
    if (c === Byte.Backslash) at++;
  }
  for (at = text.indexOf('"', at); ; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === Byte.Backslash) before--;
    if ((at - before) % 2 === 1) return at + 1;
  }
}

/** The text that a string token spells. */
export function unquote(token: string): string {
  return token.includes("\\") ? JSON.parse(token) : token.slice(1, -1);
}

function isSpelledAsItReads(key: string): boolean {
  for (let at = 0; at < key.length; at++) {
    const c = key.charCodeAt(at);
    if (c < Byte.Space || c === Byte.Quote || c === Byte.Backslash) return false;
  }
  return true;
}

/** The position of the comma or bracket that ends the value at `start`. */
function endOfValue(text: string, start: number): number {
  let depth = 0;
  for (let at = start; ; ) {
    const c = text.charCodeAt(at);
    if (c === Byte.Quote) {
      at = endOfString(text, at);
      continue;
    }
    if (c === Byte.OpenObject || c === Byte.OpenList) depth++;
    else if (c === Byte.CloseObject || c === Byte.CloseList ? depth-- === 0 : c === Byte.Comma && depth === 0)
      return at;
    at++;
  }
}

/** What a `Map` and a `TextMap` share. */
export interface Members extends Iterable<[string, Json]> {
  readonly size: number;
  get(key: string): Json | undefined;
  has(key: string): boolean;
  keys(): Iterable<string>;
  values(): Iterable<Json>;
}

const NO_MEMBERS: Members = new Map();
/** A `Map` hashes a key that is a little longer by its length alone. */
const LONG_KEY = 16_000;
const FEW_MEMBERS = 48;

/** Where the members of an object lie in its text, as the scanner lists them. The objects in it may share the list. */
interface Listing {
  text: string;
  members: Int32Array;
  /** Those that have been read, by their row. */
  values: (Json | undefined)[];
  hasEscapes: boolean;
}

function listingOf(text: string, rows: ArrayLike<number>): Listing {
  const members = newIntegers(rows.length);
  members.set(rows);
  return { text, members, values: new Array(rows.length / Member.Size), hasEscapes: text.includes("\\") };
}

/** The rows of an object's own members, found by walking its text. */
function rowsOf(text: string): number[] {
  const rows: number[] = [];
  for (let key = 1; key < text.length - 1; ) {
    const value = endOfString(text, key) + 1;
    const end = endOfValue(text, value);
    rows.push(key, value, end, rows.length + Member.Size);
    key = end + 1;
  }
  return rows;
}

/**
 * A JSON value, held as its canonical text and taken apart only as far as it is read. Nothing is lost (`0.0`, big
 * integers, `NaN`), two values agree exactly when their texts are equal, and H(value) is the hash of the text.
 */
export class Json {
  /** What a missing key reads as. It is null in every respect but `present`. */
  static readonly ABSENT: Json = new Json("null");
  /** An object's members are `first..end` in it. */
  private listing: Listing | undefined = undefined;
  private first = 0;
  private end = 0;
  private byKey: Members | undefined = undefined;

  /** `text` must be canonical. */
  constructor(readonly text: string) {}

  /** `text` is the scanner's output. Where its bytes are its characters, the members that it listed need no second walk. */
  static ofScanned(text: string, { members, membersEnd, length }: Canonical): Json {
    const json = new Json(text);
    if (length === text.length && json.kind === "object")
      json.list(listingOf(text, members.subarray(0, membersEnd)), 0, membersEnd);
    return json;
  }

  static ofString(value: string): Json {
    return new Json(JSON.stringify(value));
  }

  static ofPlain(strings: Readonly<Record<string, string>>): Json {
    const members = Object.keys(strings)
      .sort()
      .map((key) => `${JSON.stringify(key)}:${JSON.stringify(strings[key])}`);
    return new Json(`{${members.join(",")}}`);
  }

  get present(): boolean {
    return this !== Json.ABSENT;
  }

  get kind(): JsonKind {
    switch (this.text.charCodeAt(0)) {
      case Byte.OpenObject:
        return "object";
      case Byte.OpenList:
        return "list";
      case Byte.Quote:
        return "string";
      case Byte.LowerN:
        return "null";
      case Byte.LowerT:
      case Byte.LowerF:
        return "boolean";
      default:
        return "number";
    }
  }

  get string(): string | undefined {
    return this.kind === "string" ? unquote(this.text) : undefined;
  }

  get number(): number | undefined {
    return this.kind === "number" ? Number(this.text) : undefined;
  }

  get isTrue(): boolean {
    return this.text === "true";
  }

  /** A string as it reads, anything else as JSON. */
  get label(): string {
    return this.string ?? this.text;
  }

  /** Empty unless this is an object. */
  get members(): Members {
    if (this.byKey !== undefined) return this.byKey;
    if (this.kind !== "object") return NO_MEMBERS;
    const { text, members } = this.listing ?? this.walk();
    const rows: number[] = [];
    let longKeys = 0;
    for (let row = this.first; row < this.end; row = members[row + Member.Next]!) {
      rows.push(row);
      if (members[row + Member.Value]! - members[row + Member.Key]! > LONG_KEY) longKeys++;
    }
    const byKey = longKeys > 1 ? new TextMap<Json>() : new Map<string, Json>();
    // The scanner's list keeps the order of the input, which the text does not if it had to be sorted.
    for (const row of rows.sort((a, b) => members[a + Member.Key]! - members[b + Member.Key]!))
      byKey.set(unquote(text.slice(members[row + Member.Key], members[row + Member.Value]! - 1)), this.valueAt(row));
    this.byKey = byKey;
    return byKey;
  }

  /** Empty unless this is a list. */
  get items(): Json[] {
    const items: Json[] = [];
    if (this.kind !== "list") return items;
    for (let at = 1; at < this.text.length - 1; ) {
      const end = endOfValue(this.text, at);
      items.push(new Json(this.text.slice(at, end)));
      at = end + 1;
    }
    return items;
  }

  get(key: string): Json {
    if (this.listing === undefined && this.kind !== "object") return Json.ABSENT;
    const { text, members, hasEscapes } = this.listing ?? this.walk();
    // Looking through a few keys where they stand is faster than making strings of them.
    let left = this.byKey !== undefined || (hasEscapes && !isSpelledAsItReads(key)) ? 0 : FEW_MEMBERS;
    const size = key.length + 3;
    for (let row = this.first; row < this.end; row = members[row + Member.Next]!) {
      if (left-- === 0) return this.members.get(key) ?? Json.ABSENT;
      const value = members[row + Member.Value]!;
      // V8's startsWith takes twice as long.
      if (value - members[row + Member.Key]! === size && text.endsWith(key, value - 2)) return this.valueAt(row);
    }
    return Json.ABSENT;
  }

  at(path: readonly string[]): Json {
    let value: Json = this;
    for (const key of path) value = value.get(key);
    return value;
  }

  /** A plain copy for a schema to check, with containers below `depth` left empty. */
  outline(depth: number): unknown {
    switch (this.kind) {
      case "object":
        return depth === 0
          ? {}
          : Object.fromEntries([...this.members].map(([key, value]) => [key, value.outline(depth - 1)]));
      case "list":
        return depth === 0 ? [] : this.items.map((item) => item.outline(depth - 1));
      default:
        return this.string ?? this.number ?? JSON.parse(this.text);
    }
  }

  private list(listing: Listing, first: number, end: number): Listing {
    this.listing = listing;
    this.first = first;
    this.end = end;
    return listing;
  }

  private walk(): Listing {
    const rows = rowsOf(this.text);
    return this.list(listingOf(this.text, rows), 0, rows.length);
  }

  private valueAt(row: number): Json {
    const { text, members, values } = this.listing!;
    let value = values[row / Member.Size];
    if (value !== undefined) return value;
    value = new Json(text.slice(members[row + Member.Value], members[row + Member.End]));
    const next = members[row + Member.Next]!;
    if (next > row + Member.Size) value.list(this.listing!, row + Member.Size, next);
    values[row / Member.Size] = value;
    return value;
  }
}

export interface Difference {
  path: string[];
  left: Json;
  right: Json;
}

/** Every place where two values differ, as deep as both stay objects. */
export function* differences(left: Json, right: Json, path: string[] = []): Generator<Difference> {
  if (left.text === right.text && left.present === right.present) return;
  if (left.kind !== "object" || right.kind !== "object") {
    yield { path, left, right };
    return;
  }
  for (const [key, value] of left.members) yield* differences(value, right.get(key), [...path, key]);
  for (const [key, value] of right.members) {
    if (!left.members.has(key)) yield { path: [...path, key], left: Json.ABSENT, right: value };
  }
}

/** A value to show, with a space after each comma and colon, so that it can be wrapped. */
export function shortValue(value: Json): string {
  return brief(value.text, 400).replace(/"(?:[^"\\]|\\.)*"?|[,:]/g, (token) =>
    token.length === 1 && token !== '"' ? `${token} ` : token,
  );
}
