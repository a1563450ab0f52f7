/** The functions that an expression may call. The parser's library has them too, but many of its own depart from CEL. */
import { encodeText } from "../../json/bytes.js";
import { finder, lengthOf, split, substring, trim } from "./text.js";
import { CALENDAR, durationOf, onCalendar, type Time, timestampAt, timestampOf } from "./time.js";
import { isWhole, type Kind, kindOf, type Numeric, TypeValue } from "./values.js";

/** Gets known values of the kinds that it takes, and gives undefined where CEL has an error. */
export type Implementation = (...values: never[]) => unknown;

export interface Overload {
  name: string;
  /** As a message shows it: `string.contains(string)`. */
  form: string;
  method: boolean;
  /** The receiver of a method comes first. Undefined is any kind. */
  takes: (Kind | undefined)[];
  gives: Kind | undefined;
  /** Absent for `matches`, which is made for each pattern. */
  run: Implementation | undefined;
}

const BOOLS: ReadonlyMap<string, boolean> = new Map([
  ...["1", "t", "true", "True", "TRUE"].map((word) => [word, true] as const),
  ...["0", "f", "false", "False", "FALSE"].map((word) => [word, false] as const),
]);
const DECIMAL: RegExp = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const utf8: TextDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function intOf(value: Numeric | string): bigint | undefined {
  if (typeof value === "bigint") return value;
  if (typeof value === "number") return Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : undefined;
  const int = /^[+-]?\d{1,40}$/.test(value) ? BigInt(value) : undefined;
  return int !== undefined && int === BigInt.asIntN(64, int) ? int : undefined;
}

function stringOf(bytes: Uint8Array): string | undefined {
  try {
    return utf8.decode(bytes);
  } catch {
    return undefined;
  }
}

function sizeOf(value: string | Uint8Array | object): bigint {
  if (typeof value === "string") return BigInt(lengthOf(value));
  return BigInt(Array.isArray(value) || value instanceof Uint8Array ? value.length : Object.keys(value).length);
}

function typeOf(value: unknown): TypeValue {
  const kind = kindOf(value);
  if (kind !== "number") return new TypeValue([kind === "null" ? "null_type" : kind]);
  return new TypeValue(isWhole(value as Numeric) ? ["int", "double"] : ["double"]);
}

function join(items: unknown[], separator = ""): string | undefined {
  return items.every((item) => typeof item === "string") ? items.join(separator) : undefined;
}

/** The forms that share an implementation, the kind that they give, and the implementation. */
type Row = [forms: string, gives: Kind | undefined, run?: Implementation];

const ROWS: Row[] = [
  ["dyn(value)", undefined, (value) => value],
  ["type(value)", "type", typeOf],
  ["bool(bool) bool(string)", "bool", (value: boolean | string) => BOOLS.get(String(value))],
  ["int(number) int(string)", "number", intOf],
  ["int(timestamp)", "number", (time: Time) => time.in("s")],
  ["double(number)", "number", Number],
  ["double(string)", "number", (text) => (DECIMAL.test(text) && Number.isFinite(+text) ? +text : undefined)],
  ["string(string) string(number) string(bool)", "string", String],
  ["string(bytes)", "string", stringOf],
  ["bytes(string)", "bytes", encodeText],
  ["timestamp(string)", "timestamp", timestampOf],
  ["timestamp(number)", "timestamp", timestampAt],
  ["duration(string)", "duration", durationOf],
  ...["string", "bytes", "list", "map"].map((kind): Row => [`size(${kind}) ${kind}.size()`, "number", sizeOf]),
  ["string.contains(string)", "bool", (text: string, part) => text.includes(part)],
  ["string.startsWith(string)", "bool", (text: string, part) => text.startsWith(part)],
  ["string.endsWith(string)", "bool", (text: string, part) => text.endsWith(part)],
  ["string.matches(string) matches(string,string)", "bool"],
  ["string.lowerAscii()", "string", (text: string) => text.replace(/[A-Z]+/g, (part) => part.toLowerCase())],
  ["string.upperAscii()", "string", (text: string) => text.replace(/[a-z]+/g, (part) => part.toUpperCase())],
  ["string.trim()", "string", trim],
  ["string.substring(number) string.substring(number,number)", "string", substring],
  ["string.indexOf(string) string.indexOf(string,number)", "number", finder("indexOf")],
  ["string.lastIndexOf(string) string.lastIndexOf(string,number)", "number", finder("lastIndexOf")],
  ["string.split(string) string.split(string,number)", "list", split],
  ["list.join() list.join(string)", "string", join],
  ...Object.entries(CALENDAR).map(
    ([name, read]): Row => [
      `timestamp.${name}() timestamp.${name}(string)`,
      "number",
      (time, zone) => onCalendar(read, time, zone),
    ],
  ),
  // Not getMilliseconds: CEL defines it as a part of a second, and implementations give the whole.
  ["duration.getHours()", "number", (time: Time) => time.in("h")],
  ["duration.getMinutes()", "number", (time: Time) => time.in("m")],
  ["duration.getSeconds()", "number", (time: Time) => time.in("s")],
];

export const OVERLOADS: readonly Overload[] = ROWS.flatMap(([forms, gives, run]) =>
  forms.split(" ").map((form) => {
    const words: string[] = form.match(/\w+/g)!;
    const method = form.includes(".");
    const name = words.splice(method ? 1 : 0, 1)[0]!;
    const takes = words.map((word) => (word === "value" ? undefined : (word as Kind)));
    return { name, form: form.replace(",", ", "), method, takes, gives, run };
  }),
);
