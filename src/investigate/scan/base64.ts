/** Finds a value inside a longer text that was encoded as base64, in either alphabet and however its lines are broken. */
import { encodeText } from "../../json/bytes.js";
import { placesOf } from "../../report/spellings.js";

/** In bytes. A shorter value would turn up in a large file by chance. */
const SHORTEST = 8;
/** Two probes in a row are shorter than any usual line, so a line break spoils at most one. */
const PROBE = 16;
const BREAKS = /\\+[rn]?|\s/g;

/** The value as it is encoded when so many bytes come `before` it in a group of three. */
interface Encoding {
  before: number;
  /** The characters that depend on the value alone. */
  middle: string;
}

export class InBase64 {
  /** One character for each byte. */
  private readonly bytes: string;
  private readonly encodings: Encoding[] = [];
  readonly probes: string[];

  constructor(value: string) {
    this.bytes = Array.from(encodeText(value), (byte) => String.fromCharCode(byte)).join("");
    for (const before of this.bytes.length < SHORTEST ? [] : [0, 1, 2]) {
      const text = "\0".repeat(before) + this.bytes;
      const standard = btoa(text).slice(Math.ceil((4 * before) / 3), Math.floor((4 * text.length) / 3));
      for (const middle of new Set([standard, standard.replaceAll("+", "-").replaceAll("/", "_")]))
        this.encodings.push({ before, middle });
    }
    const probes = this.encodings.flatMap(({ middle }) => {
      const size = Math.min(PROBE, middle.length >> 1);
      return [middle.slice(0, size), middle.slice(size, 2 * size)];
    });
    this.probes = [...new Set(probes)];
  }

  isIn(text: string): boolean {
    if (!this.probes.some((probe) => text.includes(probe))) return false;
    const unbroken = text.replace(BREAKS, "");
    for (const { before, middle } of this.encodings) {
      const size = Math.ceil((4 * (before + this.bytes.length)) / 3);
      for (const [at] of placesOf(middle, unbroken)) {
        // The characters on either side hold some of its bits, which tell it from a value that is nearly the same.
        const start = at - Math.ceil((4 * before) / 3);
        const whole = unbroken
          .substring(start, start + size)
          .replaceAll("-", "+")
          .replaceAll("_", "/");
        if (whole.length === size && !/[^\w+/]/.test(whole) && atob(whole).endsWith(this.bytes)) return true;
      }
    }
    return false;
  }

  masked(text: string): string {
    return this.encodings.reduce((shown, { middle }) => shown.replaceAll(middle, "[hidden]"), text);
  }
}
