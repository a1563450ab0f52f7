import type { Findings } from "../report/findings.js";
import { brief, count } from "../report/phrases.js";
import { usageError } from "../report/refusal.js";

/** The 64 digits of a run's final hash or a record's address, however it was pasted. */
export function parsePin(text: string, where = "--pin"): string {
  const digits = /^["'`]?(?:sha256:|f1220)?([0-9a-f]{64})["'`]?$/.exec(text.trim().toLowerCase())?.[1];
  if (!digits)
    throw usageError(
      `${where}: "${brief(text.trim(), 80)}" is not a pin; a pin is 64 hex digits, or f1220 and 64 hex digits`,
    );
  return digits;
}

/** One pin a line; whatever follows it on the line is a label, and # begins a comment. */
export function parsePinFile(text: string, file: string): string[] {
  const pins = text.split(/\r\n?|\n/).flatMap((line, index) => {
    const [first, ...rest] = line
      .replace(/#.*/, "")
      .trim()
      .split(/[\s,;]+/);
    const where = `${file}, line ${index + 1}`;
    if (rest.some((word) => /^(f1220)?[0-9a-f]{64}$/i.test(word)))
      throw usageError(`${where}: there is more than one pin; give each its own line`);
    return first === "" && rest.length === 0 ? [] : [parsePin(first!, where)];
  });
  if (pins.length === 0) throw usageError(`${file} holds no pin`);
  return pins;
}

export function digitsOf(hash: string): string {
  return hash.slice(-64);
}

/** `hash` is one that we recomputed; null where the subject has none. Returns whether it is pinned. */
export function checkPin(hash: string | null, pins: ReadonlySet<string>, what: string, findings: Findings): boolean {
  if (hash !== null && pins.has(digitsOf(hash))) {
    findings.checked("pin", `the recomputed ${what} is one of the reader's pins`);
    return true;
  }
  const expected = pins.size === 1 ? [...pins][0] : `one of ${count(pins.size, "pin")}`;
  findings.add("trust.pin-mismatch", `The recomputed ${what} is not pinned.`, {
    expected,
    found: hash === null ? "nothing" : digitsOf(hash),
  });
  return false;
}

/** A pinned record vouches for the one whose hash it names, and so on back. Returns how many records that reaches. */
export function countVouched(
  records: readonly { hash?: string; previous?: string | null }[],
  pins: ReadonlySet<string>,
): number {
  const previousOf = new Map(
    records.flatMap(({ hash, previous }) => (hash ? [[digitsOf(hash), previous] as const] : [])),
  );
  const vouched = new Set<string>();
  for (const pin of pins) {
    for (let at = pin; previousOf.has(at) && !vouched.has(at); at = digitsOf(previousOf.get(at) ?? "")) vouched.add(at);
  }
  return vouched.size;
}
