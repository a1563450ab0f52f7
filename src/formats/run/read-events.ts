import { JsonDocument, Malformed } from "../../json/document.js";
import type { Json } from "../../json/value.js";
import { pickLines } from "../../source/lines.js";
import type { CheckedRun } from "./check-run.js";

/** The events on some lines. The checks keep only a few fields of each, so these are read again. Line 0 is none. */
export async function readEvents(
  { documents, logName, log }: CheckedRun,
  lines: readonly number[],
): Promise<Map<number, Json>> {
  const wanted = new Set(lines.filter((line) => line !== 0));
  const events = new Map<number, Json>();
  if (wanted.size === 0) return events;
  for (const [line, bytes] of await pickLines((await documents.open(logName))!, wanted, log.blockEnds)) {
    const event = JsonDocument.parse(bytes, logName);
    if (!(event instanceof Malformed)) events.set(line, event.json);
  }
  return events;
}
