import type { Host } from "../../../host/host.js";
import type { Findings } from "../../../report/findings.js";
import { count, grouped } from "../../../report/phrases.js";
import { Refusal } from "../../../report/refusal.js";
import { documentOf, storedName } from "../../../source/stored.js";
import type { EvidenceFile, Package } from "../../../source/tree.js";
import type { Piece, Reading } from "./commitments.js";
import { CONTENT } from "./contract.js";
import type { Trail } from "./trail.js";

/** Only its owner can read it, and anyone else may still check the rest. */
export async function contentFile(pack: Package, findings: Findings, host: Host): Promise<EvidenceFile | undefined> {
  try {
    return await documentOf(pack, CONTENT, host);
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== "input.unreadable" || !storedName(pack, CONTENT)) throw error;
    findings.add("content.unreadable", `Its content counts as withheld: ${error.message}.`, { file: CONTENT });
    return undefined;
  }
}

/** Opens every commitment that has a line, and gives how many do. `isChainWhole` is false if the log is in doubt. */
export async function checkContent(
  file: EvidenceFile | undefined,
  trail: Trail,
  isChainWhole: boolean,
  onOpened: (piece: Piece, content: Uint8Array) => void,
  findings: Findings,
  host: Host,
): Promise<number> {
  const report = ({ line, problem }: Extract<Reading, { problem: string }>): void => {
    if (isChainWhole) findings.add("content.changed", `The line ${problem}.`, { file: CONTENT, line });
  };
  let opened = 0;
  // Content is written before its event, so that of a run which is not complete may end in lines that the log lacks.
  let ahead: Extract<Reading, { problem: string }> | undefined;
  for await (const readings of file ? trail.commitments.read(file, host) : []) {
    for (const reading of readings) {
      if (reading.piece) {
        if (ahead) report(ahead);
        ahead = undefined;
        if (reading.piece.openedAt !== undefined) continue;
        reading.piece.openedAt = reading.line;
        opened++;
        onOpened(reading.piece, reading.opening.content);
      } else if (!trail.isCompleted && (reading.isCut || reading.sequence! > trail.events)) ahead ??= reading;
      else report(reading);
    }
  }
  const total = trail.commitments.all.length;
  if (opened === 0) findings.skipped("content", total === 0 ? "there is no commitment" : "no content is there to open");
  else findings.checked("content", `${grouped(opened)} of ${count(total, "commitment")} opened`);
  return opened;
}
