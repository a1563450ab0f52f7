import type { Host } from "../../host/host.js";
import { Fault as JsonFault } from "../../json/faults.js";
import { LIMITS } from "../../report/limits.js";
import { Refusal, usageError } from "../../report/refusal.js";
import { pickLines } from "../../source/lines.js";
import { documentOf } from "../../source/stored.js";
import type { Package } from "../../source/tree.js";
import { NotJson, parseJson } from "../trace/json.js";

/** The last line of a log whose writer was stopped in the middle of it. That is no sign of tampering. */
export const CUT_LINE: unique symbol = Symbol("cut line");
export const BLANK_LINE: unique symbol = Symbol("blank line");
export const CUT_SHORT = "the last line stops in the middle";

/** Plain JSON, `NotJson`, `BLANK_LINE` or `CUT_LINE`. */
export function jsonOfLine(bytes: Uint8Array, start: number, end: number): unknown {
  const json = parseJson(bytes.subarray(start, end));
  if (!(json instanceof NotJson)) return json;
  if (json.fault === JsonFault.Blank) return BLANK_LINE;
  if (json.fault === JsonFault.TooDeep)
    throw new Refusal("input.limit", `a line of the log is nested past the limit of ${LIMITS.depth} levels`);
  return json.isCut && end === bytes.length ? CUT_LINE : json;
}

/** One line of a log, counted from 1: plain JSON, or `NotJson`. */
export async function jsonAt(pack: Package, name: string, line: number, host: Host): Promise<unknown> {
  const file = await documentOf(pack, name, host);
  const bytes = file && (await pickLines(file, new Set([line]))).get(line);
  if (!bytes) throw usageError(`${name} has no line ${line}`);
  return parseJson(bytes);
}
