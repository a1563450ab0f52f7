/** Cuts stored reports into their subjects and their heads, however they are laid out, and never holds a whole one. */
import { Byte, encodeText, withoutByteOrderMark } from "../../json/bytes.js";
import { Malformed, parsePlain, refuseUtf16 } from "../../json/document.js";
import { LIMITS, tooLarge } from "../../report/limits.js";
import { grouped } from "../../report/phrases.js";
import { Refusal } from "../../report/refusal.js";

export interface StoredValue {
  value: unknown;
  /** Whether it is an item of a report's `subjects`. The report then has a 0 in its place. */
  isListed: boolean;
}

const LIST_KEY: Uint8Array = encodeText("subjects");
const PLACEHOLDER: Uint8Array = encodeText("0");
/** Parsed, an empty object takes twenty times its bytes. */
const MOST_CONTAINERS = 4_000_000;

/** The bytes of one JSON object, as they arrive. */
class Pending {
  private bytes: Uint8Array = new Uint8Array(1 << 14);
  private size = 0;
  private containers = 0;

  constructor(private readonly file: string) {}

  append(part: Uint8Array): void {
    const size = this.size + part.length;
    if (size > LIMITS.document) throw tooLarge(`one entry of ${this.file}`, LIMITS.document);
    if (size > this.bytes.length) {
      const larger = new Uint8Array(Math.min(2 * size, LIMITS.document));
      larger.set(this.bytes.subarray(0, this.size));
      this.bytes = larger;
    }
    this.bytes.set(part, this.size);
    this.size = size;
  }

  countContainer(): void {
    if (++this.containers <= MOST_CONTAINERS) return;
    const limit = `${grouped(MOST_CONTAINERS)} lists and objects`;
    throw new Refusal("input.limit", `one entry of ${this.file} is over the limit of ${limit}`);
  }

  take(): unknown {
    const value = parsePlain(this.bytes.subarray(0, this.size), this.file);
    this.size = this.containers = 0;
    return value instanceof Malformed ? new Malformed(`has an entry that ${value.problem}`) : value;
  }
}

/** Follows only strings and brackets. Every byte but the space between reports then goes through the JSON parser. */
class Splitter {
  depth = 0;
  private inString = false;
  private isEscaped = false;
  /** How much of `LIST_KEY` the last string has matched; -1 once it differs. */
  private matched = -1;
  private inList = false;
  private readonly outer: Pending;
  private readonly item: Pending;

  constructor(file: string) {
    this.outer = new Pending(file);
    this.item = new Pending(file);
  }

  *valuesIn(chunk: Uint8Array): Generator<StoredValue> {
    let from = 0;
    const keep = (pending: Pending, to: number): void => {
      pending.append(chunk.subarray(from, to));
      from = to;
    };
    for (let at = this.nextBracket(chunk, 0); at < chunk.length; at = this.nextBracket(chunk, at + 1)) {
      const byte = chunk[at];
      if (this.depth === 0 && byte !== Byte.OpenObject) {
        yield { value: new Malformed("is not a JSON object, or lines of them"), isListed: false };
        return;
      }
      if (byte === Byte.OpenObject || byte === Byte.OpenList) {
        this.depth++;
        if (this.depth === 2) this.inList = byte === Byte.OpenList && this.matched === LIST_KEY.length;
        else if (this.depth === 3 && this.inList) keep(this.outer, at);
        this.pending.countContainer();
        continue;
      }
      this.depth--;
      if (this.depth === 2 && this.inList) {
        keep(this.item, at + 1);
        this.outer.append(PLACEHOLDER);
        yield { value: this.item.take(), isListed: true };
      } else if (this.depth === 0) {
        keep(this.outer, at + 1);
        yield { value: this.outer.take(), isListed: false };
      }
    }
    keep(this.pending, chunk.length);
  }

  private get pending(): Pending {
    return this.inList && this.depth > 2 ? this.item : this.outer;
  }

  /** Outside every object, it stops at anything but white space. */
  private nextBracket(chunk: Uint8Array, start: number): number {
    const { depth } = this;
    let { inString, isEscaped, matched } = this;
    let at = start;
    for (const end = chunk.length; at < end; at++) {
      let byte = chunk[at]!;
      if (inString) {
        // Most of a report is the plain text of strings.
        if (matched < 0 && !isEscaped)
          while (byte !== Byte.Quote && byte !== Byte.Backslash && at + 1 < end) byte = chunk[++at]!;
        if (byte === Byte.Quote && !isEscaped) inString = false;
        else if (matched >= 0) matched = byte === LIST_KEY[matched] ? matched + 1 : -1;
        isEscaped = !isEscaped && byte === Byte.Backslash;
      } else if (depth === 0) {
        if (byte > Byte.Space) break;
      } else if (byte === Byte.Quote) {
        inString = true;
        matched = depth === 1 ? 0 : -1;
      } else if (byte === Byte.OpenObject || byte === Byte.CloseObject) break;
      else if (byte === Byte.OpenList || byte === Byte.CloseList) break;
    }
    this.inString = inString;
    this.isEscaped = isEscaped;
    this.matched = matched;
    return at;
  }
}

/** A value that is `Malformed` is the last that means anything. */
export async function* storedValues(chunks: AsyncIterable<Uint8Array>, file: string): AsyncGenerator<StoredValue> {
  const splitter = new Splitter(file);
  let isFirst = true;
  for await (const chunk of chunks) {
    if (isFirst) refuseUtf16(chunk, file);
    yield* splitter.valuesIn(isFirst ? withoutByteOrderMark(chunk) : chunk);
    isFirst = false;
  }
  if (splitter.depth > 0) yield { value: new Malformed("is cut short"), isListed: false };
}
