import { Byte } from "../../../json/bytes.js";
import { Malformed } from "../../../json/document.js";
import { describeFault, Fault } from "../../../json/faults.js";
import { LIMITS } from "../../../report/limits.js";
import { grouped } from "../../../report/phrases.js";
import { type Content, type Member, Members, Numeral, withheld } from "./content.js";

/** Leaves room for a content line's own object, and for a marker in place of the deepest value. */
export const CONTENT_DEPTH: number = LIMITS.depth - 2;
/** A value of two bytes takes a hundred times that in memory. */
export const MOST_VALUES = 2_000_000;
export const TOO_MANY_VALUES: Malformed = new Malformed(`is over the limit of ${grouped(MOST_VALUES)} values`);

/** Most keys are shorter than this, and V8 copies a slice that is. */
const SHORT_TEXT = 13;
/** Python writes the last three for floats. */
const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|NaN|-?Infinity/y;
const WORDS: ReadonlyMap<string, Content> = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);

export interface Parsed {
  content: Content;
  /** The depth of the outermost object that repeats a key, from 1. Such a key's value is withheld. */
  repeatsKeyAt: number | undefined;
}

/** A decimal's digits, without sign, point, exponent, and zeros at either end. */
function significantDigits(decimal: string): string {
  const digits = decimal.replace(/^-|\.|[eE].*/g, "");
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return digits.slice(0, end).replace(/^0+/, "");
}

export function isInteger(numeral: string): boolean {
  return /^-?\d+$/.test(numeral);
}

function numberOf(token: string): number | Numeral {
  const number = Number(token);
  const shortest = String(number);
  const isKept =
    Number.isFinite(number) &&
    (shortest === token ||
      (isInteger(token) ? number === 0 : significantDigits(shortest) === significantDigits(token)));
  return isKept ? number : new Numeral(token);
}

class Parser {
  private at = 0;
  private values = 0;
  repeatsKeyAt: number | undefined = undefined;

  constructor(private readonly text: string) {}

  /** The next character that is not white space; NaN at the end. */
  peek(): number {
    for (; ; this.at++) {
      const c = this.text.charCodeAt(this.at);
      if (c !== Byte.Space && c !== Byte.Newline && c !== Byte.Return && c !== Byte.Tab) return c;
    }
  }

  value(depth: number): Content {
    if (++this.values > MOST_VALUES) throw TOO_MANY_VALUES;
    const c = this.peek();
    if (c === Byte.Quote) return this.string();
    if (c !== Byte.OpenObject && c !== Byte.OpenList) return this.scalar();
    if (depth > CONTENT_DEPTH) throw new Malformed(`is nested past the limit of ${CONTENT_DEPTH} levels`);
    this.at++;
    return c === Byte.OpenObject ? this.object(depth) : this.list(depth);
  }

  private object(depth: number): Members {
    const entries: Member[] = [];
    let isInOrder = true;
    for (let more = !this.takes(Byte.CloseObject); more; more = this.goesOn(Byte.CloseObject)) {
      if (this.peek() !== Byte.Quote) this.fail();
      const key = this.string();
      if (!this.takes(Byte.Colon)) this.fail();
      isInOrder &&= entries.length === 0 || entries[entries.length - 1]![0] < key;
      entries.push([key, this.value(depth + 1)]);
    }
    if (isInOrder) return new Members(entries);
    const members = Members.sorting(entries);
    const repeats = (at: number): boolean => at > 0 && entries[at]?.[0] === entries[at - 1]![0];
    if (!entries.some((_, at) => repeats(at))) return members;
    this.repeatsKeyAt = Math.min(this.repeatsKeyAt ?? depth, depth);
    return new Members(
      entries.flatMap(([key, value], at): Member[] =>
        repeats(at) ? [] : [[key, repeats(at + 1) ? withheld("unreadable") : value]],
      ),
    );
  }

  private list(depth: number): Content[] {
    const items: Content[] = [];
    for (let more = !this.takes(Byte.CloseList); more; more = this.goesOn(Byte.CloseList))
      items.push(this.value(depth + 1));
    return items;
  }

  private goesOn(close: Byte): boolean {
    return this.takes(Byte.Comma) || (this.takes(close) ? false : this.fail());
  }

  private string(): string {
    const { text, at: start } = this;
    for (let at = start + 1; at <= start + SHORT_TEXT; at++) {
      const c = text.charCodeAt(at);
      if (c < Byte.Space || c === Byte.Backslash) break;
      if (c !== Byte.Quote) continue;
      this.at = at + 1;
      return text.slice(start + 1, at);
    }
    for (let escapes = 1; escapes % 2 === 1; ) {
      this.at = text.indexOf('"', this.at + 1);
      if (this.at < 0) throw new Malformed(describeFault(Fault.CutShort));
      for (escapes = 0; text.charCodeAt(this.at - escapes - 1) === Byte.Backslash; ) escapes++;
    }
    try {
      // Unlike a slice, its result does not keep the whole message in memory.
      return JSON.parse(text.slice(start, ++this.at));
    } catch {
      throw new Malformed("is not JSON: a string has a bad escape or a raw control character");
    }
  }

  private scalar(): Content {
    SCALAR.lastIndex = this.at;
    const [token] = SCALAR.exec(this.text) ?? this.fail();
    this.at += token.length;
    return WORDS.has(token) ? (WORDS.get(token) as Content) : numberOf(token);
  }

  private takes(character: Byte): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  private fail(): never {
    throw new Malformed(describeFault(this.at < this.text.length ? Fault.Syntax : Fault.CutShort));
  }
}

/** A `Malformed` never quotes the text. */
export function parseContent(text: string): Parsed | Malformed {
  const parser = new Parser(text);
  if (Number.isNaN(parser.peek())) return new Malformed(describeFault(Fault.Blank));
  try {
    const content = parser.value(1);
    if (!Number.isNaN(parser.peek())) return new Malformed(describeFault(Fault.TrailingText));
    return { content, repeatsKeyAt: parser.repeatsKeyAt };
  } catch (error) {
    if (error instanceof Malformed) return error;
    throw error;
  }
}
