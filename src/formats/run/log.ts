import type { ActionField } from "../../evidence/action.js";
import type { Workplace } from "../../host/jobs.js";
import type { Findings } from "../../report/findings.js";
import { brief } from "../../report/phrases.js";
import { type BlockEnd, spreadOverBlocks } from "../../source/lines.js";
import type { EvidenceFile } from "../../source/tree.js";
import { Chain } from "./chain.js";
import { Correlator } from "./correlate.js";
import type { Batch } from "./reading/batch.js";
import { EventCursor } from "./reading/event-cursor.js";
import { type ScanMode, type ScanOrder, scanBlock, scanLines } from "./reading/event-scan.js";
import { Timeline } from "./timeline.js";

/** Everything that one pass over a log leaves behind. */
export interface Log {
  chain: Chain;
  timeline: Timeline;
  correlator: Correlator;
  redactedResults: number;
  blockEnds: BlockEnd[];
}

/** Blocks are hashed on any thread; their events are then taken in order. A missing `file` reads as empty. */
export async function readLog(
  file: EvidenceFile | undefined,
  name: string,
  mode: ScanMode,
  findings: Findings,
  workplace: Workplace,
  wanted: readonly ActionField[] = [],
): Promise<Log> {
  const log: Log = {
    chain: new Chain(name, mode === "ledger", findings, workplace.host),
    timeline: new Timeline(findings),
    correlator: new Correlator(findings, wanted.length > 0),
    redactedResults: 0,
    blockEnds: [],
  };
  if (!file) return log;
  const order = { name, mode, wanted };
  const bytes = file.atHand?.();
  if (bytes) {
    // Passing so little to the scheduler would cost more than hashing it.
    takeBatch(scanLines({ startsFile: true, size: bytes.length, bytes }, order, workplace.host), log, order, findings);
    workplace.progress("bytes", bytes.length);
    return log;
  }
  for await (const batch of spreadOverBlocks(file, scanBlock, order, workplace)) {
    takeBatch(batch, log, order, findings);
    workplace.progress("bytes", batch.size);
  }
  return log;
}

function takeBatch(batch: Batch, log: Log, { name, mode }: ScanOrder, findings: Findings): void {
  const { chain, timeline, correlator } = log;
  const linesBefore = chain.lines;
  chain.take(batch);
  correlator.runId = chain.runId ?? "";
  takeEvents(new EventCursor(batch, linesBefore), timeline, correlator, mode);
  for (const remark of batch.remarks) {
    if (remark.kind !== "result-digest") continue;
    const detail = {
      file: name,
      line: linesBefore + remark.line,
      expected: brief(remark.stated),
      found: remark.computed,
    };
    findings.add("result.digest", "result_summary does not hash to its result_digest.", detail);
  }
  log.redactedResults += batch.redactedResults;
  log.blockEnds.push({ lines: linesBefore + batch.lines, bytes: (log.blockEnds.at(-1)?.bytes ?? 0) + batch.size });
}

function takeEvents(event: EventCursor, timeline: Timeline, correlator: Correlator, mode: ScanMode): void {
  while (event.next()) {
    if (mode !== "events") timeline.count(event, mode === "snapshots");
    else {
      timeline.take(event);
      correlator.take(event);
    }
  }
}
