/** Turns what a trace holds into values for rules, with what it does not really hold marked as withheld. */
import { type Value, Withheld } from "../../evidence/action.js";
import { Fault } from "../../json/faults.js";
import { isObject, NotJson, parseJsonText } from "./json.js";

export const REDACTED: Withheld = new Withheld("is redacted");
export const CUT: Withheld = new Withheld("is cut short");

/**
 * What instrumentations, scrubbers and collectors leave in place of text. A part of a string that was replaced could
 * have held anything, so all of it is withheld. Asterisks count only alone: agents mask card numbers with them too.
 */
const REDACTION = /__REDACTED__|[[<](?:redacted|scrubbed|masked|filtered)\b[^\]>\n]{0,80}[\]>]|^\*{3,}$|^REDACTED$/i;
const TRUNCATION = /[[<(](?:\.{3} ?)?truncated\b[^\]>)\n]{0,80}[\]>)]|^<base64 \w+ removed>$/i;

/** `json` with each leaf mapped. It is left as it is, and shares with the result whatever did not change. */
export function mapLeaves(json: unknown, map: (leaf: unknown) => unknown): unknown {
  if (!Array.isArray(json) && !isObject(json)) return map(json);
  const members = json as Record<string, unknown>;
  let copy: Record<string, unknown> | undefined;
  for (const key of Array.isArray(json) ? json.keys() : Object.keys(json)) {
    const mapped = mapLeaves(members[key], map);
    if (Object.is(mapped, members[key])) continue;
    copy ??= (Array.isArray(json) ? [...json] : { ...json }) as typeof members;
    copy[key] = mapped;
  }
  return copy ?? json;
}

function marked(leaf: unknown): unknown {
  return typeof leaf !== "string" ? leaf : REDACTION.test(leaf) ? REDACTED : TRUNCATION.test(leaf) ? CUT : leaf;
}

/** `json` is plain, as `parseJson` gives it. */
export function toValue(json: unknown): Value {
  return mapLeaves(json, marked) as Value;
}

function withheldFor({ fault, isCut, problem }: NotJson): Withheld | undefined {
  if (isCut) return CUT;
  return fault === Fault.RepeatedKey || fault === Fault.TooDeep ? new Withheld(problem) : undefined;
}

/** The value of text that the producer wrote as JSON. If it does not parse, then it was cut or changed since. */
export function valueOfJson(text: string): Value {
  const json = parseJsonText(text);
  if (!(json instanceof NotJson)) return toValue(json);
  const value = toValue(text);
  return value instanceof Withheld ? value : (withheldFor(json) ?? new Withheld("is not JSON"));
}

/** The value of text from a producer that writes strings bare, and all else as JSON. */
export function valueOfText(text: string): Value {
  const json = parseJsonText(text);
  if (!(json instanceof NotJson)) return toValue(json);
  return (/^\s*[[{]/.test(text) && withheldFor(json)) || toValue(text);
}
