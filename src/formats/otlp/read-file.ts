import type { Workplace } from "../../host/jobs.js";
import { Malformed } from "../../json/document.js";
import { LIMITS, tooDeep } from "../../report/limits.js";
import { isIndented, wholeDocuments } from "../../source/documents.js";
import { spreadOverBlocks } from "../../source/lines.js";
import type { TraceFile } from "../trace/file.js";
import { type BlockSpans, type Given, readBlock } from "./read-block.js";
import type { Wanted } from "./reading.js";

async function* documentInputs(
  { content, name }: TraceFile,
  given: Given,
): AsyncGenerator<Parameters<typeof readBlock.run>[0]> {
  for await (const block of wholeDocuments(content.chunks(), name)) yield { block, given };
}

/** The file's blocks, with rows and lines counted from its beginning. Only the last may have a fault, which is a cut. */
export async function* blocksOf(file: TraceFile, wanted: Wanted, workplace: Workplace): AsyncGenerator<BlockSpans> {
  const { name, content } = file;
  const given: Given = { name, wanted, isIndented: isIndented(await content.head()) };
  const blocks = given.isIndented
    ? workplace.spread(readBlock, documentInputs(file, given))
    : spreadOverBlocks(content, readBlock, given, workplace);
  let [firstRow, firstLine] = [0, 1];
  let cut: BlockSpans["fault"];
  for await (const block of blocks) {
    if (cut && !block.isBlank) throw new Malformed(cut.problem, cut.line).refusal(name);
    const { rows, notes, fault } = block;
    if (fault) {
      fault.line += firstLine;
      if (fault.isTooDeep) throw tooDeep(LIMITS.depth, name, fault.line);
      if (!fault.isCut) throw new Malformed(fault.problem, fault.line).refusal(name);
      cut = fault;
    }
    if (block.sampledAt !== undefined) block.sampledAt += firstLine;
    for (const row of rows) row.line += firstLine;
    for (const note of notes) note.row += firstRow;
    firstRow += rows.length;
    firstLine += block.newlines;
    yield block;
  }
}
