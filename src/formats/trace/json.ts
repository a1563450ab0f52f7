/** JSON as frameworks write it, read into plain values without loss. */
import { Byte, decodeText, encodeText } from "../../json/bytes.js";
import { Malformed, strictText } from "../../json/document.js";
import { describeFault, Fault } from "../../json/faults.js";
import { scannerFor } from "../../json/scanner.js";
import { endOfString } from "../../json/value.js";
import { LIMITS } from "../../report/limits.js";
import { brief, grouped } from "../../report/phrases.js";
import { Refusal } from "../../report/refusal.js";

/** Why some bytes are not JSON. `line` is counted within them. */
export class NotJson extends Malformed {
  constructor(
    readonly fault: Fault,
    /** Whether they are the beginning of some JSON, and simply stop. */
    readonly isCut: boolean,
    problem: string,
    line: number,
  ) {
    super(problem, line);
  }
}

/** A whole pair or an escaped backslash, which are captured, or else half of a pair. */
const ESCAPE = /\\(?:(u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\)|u[dD][89a-fA-F][\da-fA-F]{2})/g;
/** The ends at which the scanner stops early: inside an escape, a word or a number. */
const CUT_TOKEN = /^(?:\\(?:u[0-9a-f]{0,3})?|t|tr|tru|f|fa|fal|fals|n|nu|nul|-|-?\d+(?:\.|(?:\.\d+)?e[+-]?))?\s*$/i;
const LONGEST_CUT_TOKEN = 64;
/** It may match inside a string too, which only costs time. */
const BEYOND_DOUBLES = /[:,[]\s*-?\d{16}/;
const SCALAR = /[^\s,\]}]+/y;
/** V8 hashes a longer key by its length alone, so many of them would take quadratic time. */
const LONGEST_KEY = 16_000;
/** A real trace of 256 MiB has about three quarters as many. */
const MOST_VALUES = 20_000_000;
/** V8 takes quadratic time over an object of 2^23 keys. So many cannot be written in fewer bytes than `MOST_VALUES`. */
const MOST_MEMBERS = 4_000_000;
const BEFORE_VALUE = /\s*:/y;

const encoder: TextEncoder = new TextEncoder();
const scratch: Uint8Array = new Uint8Array(1 << 15);

/** Parsed, `{},` takes twenty times its size, so the limit on a document's bytes does not bound its memory. */
function requireFewValues(bytes: Uint8Array): void {
  const members = new Int32Array(LIMITS.depth + 1);
  let [values, depth, isInString] = [0, 0, false];
  const refuse = (what: string, limit: number): never => {
    throw new Refusal("input.limit", `a JSON document has more ${what} than the limit of ${grouped(limit)}`);
  };
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === Byte.Quote) isInString = !isInString;
    else if (isInString) at += byte === Byte.Backslash ? 1 : 0;
    else if (byte === Byte.OpenObject) members[++depth] = 0;
    else if (byte === Byte.CloseObject) depth--;
    else if (byte === Byte.Colon && ++members[depth]! > MOST_MEMBERS) refuse("keys in one object", MOST_MEMBERS);
    const beginsValue = byte === Byte.Comma || byte === Byte.OpenObject || byte === Byte.OpenList;
    if (beginsValue && !isInString && ++values > MOST_VALUES) refuse("values", MOST_VALUES);
  }
}

function faultIn(bytes: Uint8Array): NotJson | undefined {
  if (bytes.length > MOST_VALUES) requireFewValues(bytes);
  const scanner = scannerFor(bytes);
  const fault = scanner.scanDocument(LIMITS.depth);
  if (fault === Fault.None) return undefined;
  // A producer that cuts a string may cut a surrogate pair in two. Nothing here is hashed in parts, so that can stand.
  if (fault === Fault.LoneSurrogate)
    return faultIn(encodeText(decodeText(bytes).replace(ESCAPE, (escaped, whole) => (whole ? escaped : "\\ufffd"))));
  const { position } = scanner;
  let line = 1;
  for (let at = 0; at < position; at++) if (bytes[at] === Byte.Newline) line++;
  const mayBeCut = fault === Fault.CutShort || fault === Fault.Syntax || fault === Fault.BadEscape;
  const isCut =
    mayBeCut && bytes.length - position < LONGEST_CUT_TOKEN && CUT_TOKEN.test(decodeText(bytes.subarray(position)));
  return new NotJson(fault, isCut, describeFault(isCut ? Fault.CutShort : fault, bytes, position), line);
}

function scalarOf(token: string): unknown {
  if (token === "true" || token === "false" || token === "null") return JSON.parse(token);
  const number = Number(token);
  // Making a bigint takes quadratic time, so one past the range of a double is left infinite.
  return Number.isSafeInteger(number) || !Number.isFinite(number) || /[.e]/i.test(token) ? number : BigInt(token);
}

/** A member whose key is too long gives way to one that is marked as cut, so that rules know of it and cannot read it. */
function objectFrom(members: readonly [string, unknown][]): Members {
  return Object.fromEntries(
    members.map(([key, value], at) =>
      key.length > LONGEST_KEY ? [`${brief(key)}${at}`, "[truncated]"] : [key, value],
    ),
  );
}

/** Looks at so many places that one would lie in the first half of such a key. */
function mayHaveLongKey(text: string): boolean {
  const half = LONGEST_KEY / 2;
  for (let at = half; at + half < text.length; ) {
    let start = at;
    // An escape is not read from its middle.
    while (text.charCodeAt(start - 1) === Byte.Backslash) start--;
    const end = endOfString(text, start - 1);
    if (end === 0) return false;
    BEFORE_VALUE.lastIndex = end;
    if (end - at >= half && BEFORE_VALUE.test(text)) return true;
    at = end + half;
  }
  return false;
}

/** Reads text that the scanner has accepted, and that `JSON.parse` would round or refuse. */
function readExactly(text: string): unknown {
  let at = 0;
  const next = (): string => {
    while (text.charCodeAt(at) <= Byte.Space || text[at] === "," || text[at] === ":") at++;
    return text[at]!;
  };
  const read = (): unknown => {
    const opening = next();
    const start = at++;
    if (opening === "[" || opening === "{") {
      const items: unknown[] = [];
      while (next() !== "]" && text[at] !== "}") items.push(opening === "[" ? read() : [read(), read()]);
      at++;
      return opening === "[" ? items : objectFrom(items as [string, unknown][]);
    }
    if (opening === '"') {
      at = endOfString(text, start);
      // Parsed, it is a copy. A slice would keep the whole text alive.
      return JSON.parse(text.slice(start, at));
    }
    SCALAR.lastIndex = start;
    const token = SCALAR.exec(text)![0];
    at = start + token.length;
    return scalarOf(token);
  };
  return read();
}

/** For text that is known to be JSON as `parseJson` takes it. */
export function parseAccepted(text: string): unknown {
  if (/^\s*[-\d]/.test(text) || BEYOND_DOUBLES.test(text) || mayHaveLongKey(text)) return readExactly(text);
  try {
    return JSON.parse(text);
  } catch {
    return readExactly(text);
  }
}

/** Plain values, or `NotJson`. An integer past 2^53 is a bigint, NaN and Infinity are read, and no key may repeat. */
export function parseJson(bytes: Uint8Array): unknown {
  const fault = faultIn(bytes);
  if (fault) return fault;
  const text = strictText(bytes);
  return text instanceof Malformed ? new NotJson(Fault.NotUtf8, false, text.problem, 1) : parseAccepted(text);
}

/** The same, for JSON that a trace holds in a string. */
export function parseJsonText(text: string): unknown {
  // Most such texts are short, and making a buffer for each would take longer than reading it.
  const isShort = 3 * text.length <= scratch.length;
  const bytes = isShort ? scratch.subarray(0, encoder.encodeInto(text, scratch).written) : encodeText(text);
  return faultIn(bytes) ?? parseAccepted(text);
}

export type Members = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is Members {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** The text that `parseJsonText` reads back as this plain value. */
export function jsonText(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value !== "object" || value === null) return String(value);
  let text = "";
  if (Array.isArray(value)) for (const item of value) text += `${text && ","}${jsonText(item)}`;
  else for (const key in value) text += `${text && ","}${JSON.stringify(key)}:${jsonText((value as Members)[key])}`;
  return Array.isArray(value) ? `[${text}]` : `{${text}}`;
}
