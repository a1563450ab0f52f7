import { viewOf } from "../json/bytes.js";

/** By table 3-7 of the Unicode Standard. A browser can tell only by decoding, which costs half as much as hashing. */
export function isUtf8(bytes: Uint8Array): boolean {
  const [view, end] = [viewOf(bytes), bytes.length];
  for (let at = 0; at < end; ) {
    while (at + 8 < end && ((view.getInt32(at, true) | view.getInt32(at + 4, true)) & 0x80808080) === 0) at += 8;
    const lead = bytes[at++]!;
    if (lead < 0x80) continue;
    const stop = at + (lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3);
    if (lead < 0xc2 || lead > 0xf4 || stop > end) return false;
    // The second byte rules out overlong forms, surrogates, and what lies past U+10FFFF.
    const least = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
    const most = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
    if (bytes[at]! < least || bytes[at]! > most) return false;
    for (at++; at < stop; at++) if ((bytes[at]! & 0xc0) !== 0x80) return false;
  }
  return true;
}
