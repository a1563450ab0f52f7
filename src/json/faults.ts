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

/** Completes a sentence that starts with the name of the file or line. */
export function describeFault(fault: Fault): string {
  return DESCRIPTIONS[fault];
}
