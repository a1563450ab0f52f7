import { Byte } from "./bytes.js";

const SHORT_ESCAPES: readonly (readonly [letter: string, meaning: string])[] = [
  ['"', '"'],
  ["\\", "\\"],
  ["b", "\b"],
  ["f", "\f"],
  ["n", "\n"],
  ["r", "\r"],
  ["t", "\t"],
];
const MEANING_OF_LETTER: Uint8Array = new Uint8Array(256);
const LETTER_OF_MEANING: Uint8Array = new Uint8Array(128);
for (const [letter, meaning] of SHORT_ESCAPES) {
  MEANING_OF_LETTER[letter.charCodeAt(0)] = meaning.charCodeAt(0);
  LETTER_OF_MEANING[meaning.charCodeAt(0)] = letter.charCodeAt(0);
}
MEANING_OF_LETTER[0x2f] = 0x2f; // "\/" is read but never written

function hexDigit(byte: number): number {
  if (byte >= Byte.Zero && byte <= Byte.Nine) return byte - Byte.Zero;
  const lower = byte | 0x20;
  return lower >= 0x61 && lower <= 0x66 ? lower - 0x57 : -1;
}

/** The UTF-16 unit that the escape at `at` stands for; negative if it is no escape. */
export function readEscape(bytes: Uint8Array, at: number): number {
  const letter = bytes[at + 1]!;
  if (letter !== Byte.LowerU) return MEANING_OF_LETTER[letter] || -1;
  return (
    (hexDigit(bytes[at + 2]!) << 12) |
    (hexDigit(bytes[at + 3]!) << 8) |
    (hexDigit(bytes[at + 4]!) << 4) |
    hexDigit(bytes[at + 5]!)
  );
}

export function escapeLength(bytes: Uint8Array, at: number): number {
  return bytes[at + 1] === Byte.LowerU ? 6 : 2;
}

/** Writes a code point as the canonical form spells it inside a string; returns the next position. */
export function writeCodePoint(bytes: Uint8Array, start: number, point: number): number {
  let at = start;
  if (point >= 0x80) {
    const following = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    bytes[at++] = (0xff80 >> following) | (point >> (6 * following));
    for (let shift = 6 * (following - 1); shift >= 0; shift -= 6) bytes[at++] = 0x80 | ((point >> shift) & 0x3f);
  } else if (LETTER_OF_MEANING[point] !== 0) {
    bytes[at++] = Byte.Backslash;
    bytes[at++] = LETTER_OF_MEANING[point]!;
  } else if (point < Byte.Space) {
    at = writeAscii(bytes, at, `\\u${point.toString(16).padStart(4, "0")}`);
  } else {
    bytes[at++] = point;
  }
  return at;
}

export function writeAscii(bytes: Uint8Array, at: number, text: string): number {
  for (let n = 0; n < text.length; n++) bytes[at + n] = text.charCodeAt(n);
  return at + text.length;
}

/** Orders two canonical strings, given by their opening quotes, by decoded code point (UTF-8 byte order). */
export function compareKeys(bytes: Uint8Array, first: number, second: number): number {
  let a = first + 1;
  let b = second + 1;
  for (;;) {
    let x = bytes[a]!;
    let y = bytes[b]!;
    if (x === Byte.Quote) return y === Byte.Quote ? 0 : -1;
    if (y === Byte.Quote) return 1;
    if (x === Byte.Backslash) {
      x = readEscape(bytes, a);
      a += escapeLength(bytes, a) - 1;
    }
    if (y === Byte.Backslash) {
      y = readEscape(bytes, b);
      b += escapeLength(bytes, b) - 1;
    }
    if (x !== y) return x - y;
    a++;
    b++;
  }
}
