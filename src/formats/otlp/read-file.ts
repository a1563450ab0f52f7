import type { Workplace } from "../../host/jobs.js";
import { Malformed } from "../../json/document.js";
import { LIMITS, tooDeep } from "../../report/limits.js";
import { isIndented, wholeDocuments } from "../../source/documents.js";
import { eachLine, wholeLines } from "../../source/lines.js";
import type { TraceFile } from "../trace/file.js";
import { type BlockSpans, readBlock } from "./read-block.js";
import type { Wanted } from "./reading.js";

/**
 * The file's blocks. Only the last may have a fault, which is a cut. Where a file has a document on each line, a block
 * that `needs` turns down, by its first and last line, is hashed and not parsed.
 */
export async function* blocksOf(
  { name, content }: TraceFile,
  wanted: Wanted,
  workplace: Workplace,
  needs?: (first: number, last: number) => boolean,
): AsyncGenerator<BlockSpans> {
  const isOneALine = !isIndented(await content.head());
  async function* inputs(): AsyncGenerator<Parameters<typeof readBlock.run>[0]> {
    let firstLine = 1;
    for await (const block of (isOneALine ? wholeLines : wholeDocuments)(content.chunks(), name)) {
      const lastLine = firstLine + eachLine(block.bytes!, () => {});
      if (!isOneALine || needs?.(firstLine, lastLine) !== false)
        yield { block, given: { name, wanted, isOneALine, firstLine } };
      firstLine = lastLine;
    }
  }
  let cut: BlockSpans["fault"];
  for await (const block of workplace.spread(readBlock, inputs())) {
    if (cut && !block.isBlank) throw new Malformed(cut.problem, cut.line).refusal(name);
    const { fault } = block;
    if (fault?.isTooDeep) throw tooDeep(LIMITS.depth, name, fault.line);
    if (fault && !fault.isCut) throw new Malformed(fault.problem, fault.line).refusal(name);
    cut ??= fault;
    yield block;
  }
}
