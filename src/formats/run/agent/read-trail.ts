import type { Context } from "../../../evidence/format.js";
import { decodeText } from "../../../json/bytes.js";
import { linesOf, wholeLines } from "../../../source/lines.js";
import type { EvidenceFile } from "../../../source/tree.js";
import type { Chain } from "../chain.js";
import { readLog } from "../log.js";
import { type Entry, Trail } from "./trail.js";

/** Several times the longest event that the contract allows. */
const LONGEST_LINE = 1 << 18;

/** The contract's data holds no number, and the chain refuses repeated keys, so `JSON.parse` loses nothing here. */
function entryIn(line: string): Entry | undefined {
  try {
    const entry = line.length <= LONGEST_LINE ? JSON.parse(line) : undefined;
    const { sequence, event_type, timestamp, data } = entry;
    const isEvent =
      Number.isSafeInteger(sequence) && typeof event_type === "string" && typeof timestamp === "string" && data;
    return isEvent ? entry : undefined;
  } catch {
    return undefined;
  }
}

/** Reads the log once: the events are taken from the very bytes that go on to be hashed. `chain` takes none. */
export async function readTrail(
  file: EvidenceFile,
  name: string,
  { scope, findings, workplace }: Context,
): Promise<{ chain: Chain; trail: Trail }> {
  const trail = new Trail(findings, scope !== "chain" && scope !== "snapshots");
  let line = 0;
  let firstUnread: number | undefined;
  async function* chunks(): AsyncGenerator<Uint8Array> {
    for await (const block of wholeLines(file.chunks(), name)) {
      const lines = decodeText(linesOf(block, name)).split("\n");
      if (lines.at(-1) === "") lines.pop();
      for (const text of lines) {
        line++;
        if (text.trim() === "") continue;
        const entry = entryIn(text);
        if (entry) trail.take(entry, line);
        else firstUnread ??= line;
      }
      yield block.bytes!;
    }
  }
  const tapped: EvidenceFile = {
    name: file.name,
    isSequential: true,
    size: () => file.size(),
    head: () => file.head(),
    read: (limit) => file.read(limit),
    chunks,
  };
  const { chain, timeline } = await readLog(scope === "chain" ? file : tapped, name, "chain", findings, workplace);
  if (scope === "chain") [trail.events, trail.isCompleted] = [timeline.events, timeline.countOf("run_completed") > 0];
  for (const key of ["scenario", "profile"]) {
    const value = timeline.started?.data.get(key).string;
    if (value !== undefined) trail.attributes = { ...trail.attributes, [key]: value };
  }
  trail.runId = chain.runId ?? "";
  if (firstUnread !== undefined && chain.brokenAt === undefined && firstUnread !== chain.unfinished?.line)
    trail.breach("an event cannot be this long, or hold NaN or Infinity", firstUnread);
  return { chain, trail };
}
