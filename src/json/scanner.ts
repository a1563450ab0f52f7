import { LIMITS } from "../report/limits.js";
import { Byte, charactersOf, decodeText, PADDING, viewOf } from "./bytes.js";
import { Canonical, Member } from "./canonical.js";
import { formatDouble, isShortestDecimal } from "./doubles.js";
import { Fault } from "./faults.js";
import { compareKeys, escapeLength, readEscape, writeAscii, writeCodePoint } from "./strings.js";

/** `member` while inside a list, and inside an object before its first key. */
const IN_LIST = -1;
const NO_KEY_YET = -2;
/** Members of objects down to this depth stay listed after a scan: an event, its data, and what that holds. */
const LISTED_DEPTH = 3;
const WORDS: readonly string[] = ["NaN", "Infinity", "-Infinity"];

/** Sets the top bit of the first byte that is a backslash or, being below 0x21 once XORed with 2, a quote or control character. */
export function stringEnders(word: number): number {
  return (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & 0x80808080;
}

function isDigit(byte: number): boolean {
  return byte >= Byte.Zero && byte <= Byte.Nine;
}

/**
 * Turns JSON bytes into the bytes of Python's `json.dumps(x, sort_keys=True, separators=(",", ":"),
 * ensure_ascii=False)`, refusing anything that is not JSON. Bytes from 0x80 up are copied unread: the caller
 * validates UTF-8, which native code does many times faster.
 */
export class Scanner {
  /** Where the last scan stopped in the input: at its fault, or at the newline that ends it. */
  position = 0;
  private input: Uint8Array = new Uint8Array(0);
  private inputView: DataView = viewOf(this.input);
  private inputEnd = 0;
  private written = 0;
  private readonly outerMember: Int32Array = new Int32Array(LIMITS.depth + 1);
  private readonly firstMember: Int32Array = new Int32Array(LIMITS.depth + 1);
  private readonly unsorted: Uint8Array = new Uint8Array(LIMITS.depth + 1);

  constructor(readonly output: Canonical = new Canonical()) {}

  /** Copies the input and ends it with a newline, which stops every loop below without a bounds test. */
  load(bytes: Uint8Array): void {
    if (bytes.length + PADDING > this.input.length) {
      this.input = new Uint8Array(Math.max(bytes.length + (bytes.length >> 2), 1 << 15) + PADDING);
      this.inputView = viewOf(this.input);
    }
    this.input.set(bytes);
    this.input[bytes.length] = Byte.Newline;
    this.inputEnd = bytes.length;
    this.output.reserve(this.input.length, 0);
  }

  scanLine(start: number): Fault {
    return this.scan(start, 0, LIMITS.depth);
  }

  scanDocument(maxDepth: number): Fault {
    return this.scan(0, this.inputEnd, maxDepth);
  }

  /** A newline before `spaceUntil` is white space; any other ends the text. */
  private scan(start: number, spaceUntil: number, maxDepth: number): Fault {
    const { input, inputView, output, outerMember, firstMember, unsorted } = this;
    // Constant, so that the compiler checks each buffer once. Where one has to grow, the scan starts again.
    const { bytes: out, view: outView, members } = output;
    let i = start;
    let o = 0;
    let depth = 0;
    let top = 0;
    let member = IN_LIST;
    let wantKey = false;

    for (;;) {
      let c = input[i]!;
      if (c <= Byte.Space) {
        i = this.skipSpace(i, spaceUntil);
        c = input[i]!;
      }

      if (c === Byte.Quote) {
        const opening = o;
        out[o++] = Byte.Quote;
        i++;
        for (;;) {
          const word = inputView.getInt32(i, true);
          outView.setInt32(o, word, true);
          let marks = stringEnders(word);
          if (marks === 0) {
            const next = inputView.getInt32(i + 4, true);
            outView.setInt32(o + 4, next, true);
            marks = stringEnders(next);
            if (marks === 0) {
              i += 8;
              o += 8;
              continue;
            }
            i += 4;
            o += 4;
          }
          const plain = (31 - Math.clz32(marks & -marks)) >> 3;
          i += plain;
          o += plain;
          if (input[i] === Byte.Quote) break;
          const fault = this.respellEscape(i, o);
          if (fault !== Fault.None) return fault;
          i = this.position;
          o = this.written;
        }
        i++;
        o++;
        if (wantKey) {
          if (input[i] !== Byte.Colon) {
            i = this.skipSpace(i, spaceUntil);
            if (input[i] !== Byte.Colon) return this.unexpected(i);
          }
          i += input[i + 1] === Byte.Space ? 2 : 1;
          out[o++] = Byte.Colon;
          if (member >= 0 && compareKeys(out, members[member + Member.Key]!, opening) >= 0) unsorted[depth] = 1;
          if (top === members.length) {
            output.growMembers();
            return this.scan(start, spaceUntil, maxDepth);
          }
          member = top;
          top += Member.Size;
          members[member + Member.Key] = opening;
          members[member + Member.Value] = o;
          wantKey = false;
          continue;
        }
      } else if (wantKey) {
        return this.unexpected(i);
      } else if (c === Byte.OpenObject || c === Byte.OpenList) {
        if (depth === maxDepth) return this.stop(Fault.TooDeep, i);
        out[o++] = c;
        i = this.skipSpace(i + 1, spaceUntil);
        // Each closing bracket is two above its opening one.
        if (input[i] !== c + 2) {
          depth++;
          outerMember[depth] = member;
          firstMember[depth] = top;
          unsorted[depth] = 0;
          wantKey = c === Byte.OpenObject;
          member = wantKey ? NO_KEY_YET : IN_LIST;
          continue;
        }
        out[o++] = c + 2;
        i++;
      } else if (c === Byte.LowerN || c === Byte.LowerT || c === Byte.LowerF) {
        // "null", "true" and "fals" as little-endian words
        const word = inputView.getInt32(i, true);
        outView.setInt32(o, word, true);
        if (word === 0x736c6166 && input[i + 4] === Byte.LowerE) {
          out[o++ + 4] = Byte.LowerE;
          i++;
        } else if (word !== 0x6c6c756e && word !== 0x65757274) return this.stop(Fault.Syntax, i);
        i += 4;
        o += 4;
      } else {
        if (c === Byte.Newline && depth === 0) return this.stop(Fault.Blank, i);
        if (!this.respellNumber(i, o)) return this.unexpected(i);
        i = this.position;
        o = this.written;
        if (out !== output.bytes) return this.scan(start, spaceUntil, maxDepth);
      }

      // A value has ended: close whatever ends with it, up to the next comma.
      for (;;) {
        c = input[i]!;
        if (c <= Byte.Space) {
          i = this.skipSpace(i, spaceUntil);
          c = input[i]!;
        }
        if (depth === 0) {
          output.length = o;
          output.membersEnd = top;
          return this.stop(c === Byte.Newline ? Fault.None : Fault.TrailingText, i);
        }
        if (member >= 0) {
          members[member + Member.End] = o;
          members[member + Member.Next] = top;
        }
        if (c === Byte.Comma) break;
        if (c !== (member >= 0 ? Byte.CloseObject : Byte.CloseList)) return this.unexpected(i);
        if (unsorted[depth] === 1) {
          output.reserve(2 * o + PADDING, 0);
          if (out !== output.bytes) return this.scan(start, spaceUntil, maxDepth);
          if (!output.sortMembers(firstMember[depth]!, top, o, o + 4)) return this.stop(Fault.RepeatedKey, i);
        }
        out[o++] = c;
        i++;
        member = outerMember[depth]!;
        if (depth > LISTED_DEPTH || (member === IN_LIST && depth > 1)) top = firstMember[depth]!;
        depth--;
      }
      out[o++] = Byte.Comma;
      i += input[i + 1] === Byte.Space ? 2 : 1;
      wantKey = member >= 0;
    }
  }

  private skipSpace(start: number, spaceUntil: number): number {
    const input = this.input;
    for (let i = start; ; i++) {
      const c = input[i];
      if (c !== Byte.Space && c !== Byte.Return && c !== Byte.Tab && (c !== Byte.Newline || i >= spaceUntil)) return i;
    }
  }

  private respellEscape(start: number, o: number): Fault {
    const input = this.input;
    if (input[start] !== Byte.Backslash) {
      return this.stop(start === this.inputEnd ? Fault.CutShort : Fault.ControlCharacter, start);
    }
    let point = readEscape(input, start);
    if (point < 0) return this.stop(Fault.BadEscape, start);
    let i = start + escapeLength(input, start);
    if (point >= 0xd800 && point <= 0xdfff) {
      const low = point < 0xdc00 && input[i] === Byte.Backslash ? readEscape(input, i) : -1;
      if (low < 0xdc00 || low > 0xdfff) return this.stop(Fault.LoneSurrogate, start);
      point = 0x10000 + ((point - 0xd800) << 10) + (low - 0xdc00);
      i += 6;
    }
    this.position = i;
    this.written = writeCodePoint(this.output.bytes, o, point);
    return Fault.None;
  }

  private respellNumber(start: number, o: number): boolean {
    const { input, output } = this;
    const out = output.bytes;
    const shift = o - start;
    let i = start;
    if (input[i] === Byte.Minus) out[shift + i++] = Byte.Minus;
    const digits = i;
    for (; isDigit(input[i]!); i++) out[shift + i] = input[i]!;
    if (i === digits) return this.copyWord(start, o);
    if (input[digits] === Byte.Zero && i > digits + 1) return false;
    const dot = i;
    if (input[i] === Byte.Dot) {
      out[shift + i++] = Byte.Dot;
      for (; isDigit(input[i]!); i++) out[shift + i] = input[i]!;
      if (i === dot + 1) return false;
    }
    let asWritten: boolean;
    if ((input[i]! | 0x20) === Byte.LowerE) {
      i += input[i + 1] === Byte.Plus || input[i + 1] === Byte.Minus ? 2 : 1;
      if (!isDigit(input[i]!)) return false;
      while (isDigit(input[i]!)) i++;
      asWritten = false;
    } else {
      asWritten =
        i === dot ? digits === start || input[digits] !== Byte.Zero : isShortestDecimal(input, digits, dot, i);
    }
    this.position = i;
    this.written = shift + i;
    if (asWritten) return true;
    // Each call of a browser's decoder costs more than reading the number.
    const text = (i - start < 64 ? charactersOf : decodeText)(input.subarray(start, i));
    const spelling = i === dot ? "0" : formatDouble(Number(text));
    // The only spelling that can grow: 1e15 becomes 1000000000000000.0.
    output.reserve(o + spelling.length + this.inputEnd - i, o);
    this.written = writeAscii(output.bytes, o, spelling);
    return true;
  }

  private copyWord(start: number, o: number): boolean {
    for (const word of WORDS) {
      let n = 0;
      while (n < word.length && this.input[start + n] === word.charCodeAt(n)) n++;
      if (n < word.length) continue;
      this.position = start + n;
      this.written = writeAscii(this.output.bytes, o, word);
      return true;
    }
    return false;
  }

  private unexpected(at: number): Fault {
    return this.stop(this.input[at] === Byte.Newline ? Fault.CutShort : Fault.Syntax, at);
  }

  private stop(fault: Fault, at: number): Fault {
    this.position = at;
    return fault;
  }
}

const LARGE_INPUT = 8 << 20;
let shared: Scanner | undefined;

/** A scanner loaded with `bytes`, good until the next call. Large inputs get their own, so that its buffers are freed. */
export function scannerFor(bytes: Uint8Array): Scanner {
  shared ??= new Scanner();
  const scanner = bytes.length > LARGE_INPUT ? new Scanner() : shared;
  scanner.load(bytes);
  return scanner;
}
