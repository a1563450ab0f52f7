import type { Workplace } from "../../../host/jobs.js";
import { decodeText } from "../../../json/bytes.js";
import type { Findings } from "../../../report/findings.js";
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
    return typeof entry.event_type === "string" && typeof entry.timestamp === "string" && entry.data
      ? entry
      : undefined;
  } catch {
    return undefined;
  }
}

/** Reads the log once: the events are taken from the very bytes that go on to be hashed. */
export async function readTrail(
  file: EvidenceFile,
  name: string,
  findings: Findings,
  followsRequests: boolean,
  workplace: Workplace,
): Promise<{ chain: Chain; trail: Trail }> {
  const trail = new Trail(findings, followsRequests);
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
  const { chain } = await readLog(tapped, name, "chain", findings, workplace);
  trail.runId = chain.runId ?? "";
  if (firstUnread !== undefined && chain.brokenAt === undefined && firstUnread !== chain.unfinished?.line)
    trail.breach("an event cannot be this long, or hold NaN or Infinity", firstUnread);
  return { chain, trail };
}
