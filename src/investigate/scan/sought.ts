import type { ScanCode, Sought } from "../../evidence/scan-rules.js";
import { memo } from "../../report/collections.js";
import { placesOf, spellingsOf, trimmed, unescaped } from "../../report/spellings.js";
import { InBase64 } from "./base64.js";
import { lineCounter } from "./exposures.js";

interface Value {
  code: ScanCode;
  spellings: string[];
  /** As it reads in a text whose escapes have been undone. */
  plain: string;
  encoded: InBase64;
}

/** Finds the canaries and the forbidden values, in any spelling. */
export class SoughtValues {
  private readonly values: Value[];
  /** The escapes that could hide one of them. */
  private readonly escapes: RegExp;

  constructor({ canaries, forbidden }: Sought) {
    const valuesOf = (secrets: readonly string[], code: ScanCode): Value[] =>
      secrets.filter(Boolean).map((secret) => ({
        code,
        spellings: spellingsOf(secret),
        plain: unescaped(trimmed(secret)),
        encoded: new InBase64(trimmed(secret)),
      }));
    this.values = [...valuesOf(canaries, "scan.canary"), ...valuesOf(forbidden, "scan.forbidden")];
    const isSimple = [...canaries, ...forbidden].every((secret) => /^[\w .:@+=/-]*$/.test(secret));
    this.escapes = isSimple ? /\\(?:u00[2-7]|\/)/ : /\\/;
  }

  /** A code for each value that the text holds. */
  heldIn(text: string): ScanCode[] {
    return this.valuesIn(text).map(({ code }) => code);
  }

  /** The same for a text of many lines, with each line on which a value begins, counted from 0. */
  *linesOf(text: string): Generator<[ScanCode, number]> {
    for (const { code, spellings, plain, encoded } of this.valuesIn(text)) {
      const lines = new Set<number>();
      for (const spelling of encoded.isIn(text) ? [...spellings, ...encoded.probes] : spellings) {
        const lineOf = lineCounter(text);
        for (const [start] of placesOf(spelling, text)) lines.add(lineOf(start));
      }
      if (text.includes("\\"))
        for (const [index, line] of text.split("\n").entries()) if (unescaped(line).includes(plain)) lines.add(index);
      for (const line of lines.size > 0 ? lines : [0]) yield [code, line];
    }
  }

  /** For a name or a field. A report masks the other spellings itself. */
  masked(text: string): string {
    return this.values.reduce((shown, { encoded }) => encoded.masked(shown), text);
  }

  private valuesIn(text: string): Value[] {
    if (this.values.length === 0) return this.values;
    const plainText = text.includes("\\") && this.escapes.test(text) ? unescaped(text) : "";
    return this.values.filter(
      ({ spellings, plain, encoded }) =>
        spellings.some((spelling) => text.includes(spelling)) ||
        encoded.isIn(text) ||
        (plainText !== "" && (plainText.includes(plain) || encoded.isIn(plainText))),
    );
  }
}

const known: (key: string, make: () => SoughtValues) => SoughtValues = memo(64);
let last: (Sought & { values: SoughtValues }) | undefined;

/** The files of a subject share them, and so do many subjects. */
export function soughtValues({ canaries, forbidden }: Sought): SoughtValues {
  if (last?.canaries !== canaries || last.forbidden !== forbidden) {
    const values = known(JSON.stringify([canaries, forbidden]), () => new SoughtValues({ canaries, forbidden }));
    last = { canaries, forbidden, values };
  }
  return last.values;
}
