import { Byte } from "./bytes.js";

export const enum Fault {
  None,
  Blank,
  Syntax,
  CutShort,
  TrailingText,
  BadEscape,
  ControlCharacter,
  NotUtf8,
  LoneSurrogate,
  RepeatedKey,
  TooDeep,
}

const DESCRIPTIONS: Record<Fault, string> = {
  [Fault.None]: "is JSON",
  [Fault.Blank]: "is empty",
  [Fault.Syntax]: "is not JSON",
  [Fault.CutShort]: "is not JSON: it ends in the middle of a value",
  [Fault.TrailingText]: "is not JSON: text follows the value",
  [Fault.BadEscape]: "is not JSON: a string has a bad escape",
  [Fault.ControlCharacter]: "is not JSON: a string holds a raw control character",
  [Fault.NotUtf8]: "is not UTF-8 text",
  [Fault.LoneSurrogate]: "holds half of a surrogate pair, which has no digest",
  [Fault.RepeatedKey]: "repeats a key in one object, so it reads two ways",
  [Fault.TooDeep]: "is nested too deeply",
};

/** What people most often leave in a file that they edit by hand, by the byte at which the scanner stops. */
function habitAt(bytes: Uint8Array, at: number): string | undefined {
  const character = String.fromCharCode(bytes[at] ?? 0);
  if (character === "/" || character === "#") return "JSON has no comments";
  if (character === "`") return "it has a Markdown code fence";
  if (character === "{" && bytes[at - 1] === Byte.Return) return "its lines end in CR alone; save it with LF or CRLF";
  if (character !== "}" && character !== "]") return undefined;
  return bytes.subarray(0, at).findLast((byte) => byte > Byte.Space) === Byte.Comma
    ? "a comma comes before a closing bracket"
    : undefined;
}

/** Completes a sentence that starts with the name of the file or line. `at` is where in `bytes` the scanner stopped. */
export function describeFault(fault: Fault, bytes?: Uint8Array, at = 0): string {
  const habit = bytes && (fault === Fault.Syntax || fault === Fault.TrailingText) && habitAt(bytes, at);
  return habit ? `is not JSON: ${habit}` : DESCRIPTIONS[fault];
}
