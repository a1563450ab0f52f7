/** CEL counts and orders strings by code point, and JavaScript by UTF-16 unit. Undefined is an error of CEL's. */
import type { Numeric } from "./values.js";

const PAIRS: RegExp = /[\ud800-\udbff][\udc00-\udfff]/g;
const SPACE: RegExp = /\p{White_Space}/u;

export function lengthOf(text: string): number {
  return text.replace(PAIRS, " ").length;
}

/** Below zero if `a` comes first. */
export function compareText(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** The unit at which a code point begins. */
function unitOf(text: string, point: Numeric): number | undefined {
  let [unit, left] = [0, Number(point)];
  for (; left >= 1 && unit < text.length; left--) unit += text.codePointAt(unit)! > 0xffff ? 2 : 1;
  return left === 0 ? unit : undefined;
}

export function substring(text: string, start: Numeric, end?: Numeric): string | undefined {
  const [from, to] = [unitOf(text, start), end === undefined ? text.length : unitOf(text, end)];
  return from === undefined || to === undefined || from > to ? undefined : text.slice(from, to);
}

export function finder(name: "indexOf" | "lastIndexOf") {
  return (text: string, sought: string, start?: Numeric): bigint | undefined => {
    const from = start === undefined ? undefined : unitOf(text, start);
    if (start !== undefined && from === undefined) return undefined;
    const at = text[name](sought, from);
    return BigInt(at < 0 ? at : lengthOf(text.slice(0, at)));
  };
}

export function split(text: string, separator: string, limit: Numeric = -1): string[] | undefined {
  const most = Number(limit);
  if (!Number.isInteger(most)) return undefined;
  const parts = separator === "" ? [...text] : text.split(separator);
  if (most < 0 || parts.length <= most) return parts;
  return most === 0 ? [] : [...parts.slice(0, most - 1), parts.slice(most - 1).join(separator)];
}

/** JavaScript's own takes a byte order mark for a space, and U+0085 for none. */
export function trim(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && SPACE.test(text[start]!)) start++;
  while (start < end && SPACE.test(text[end - 1]!)) end--;
  return text.slice(start, end);
}
