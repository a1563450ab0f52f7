import type { Job, Workplace } from "../host/jobs.js";
import { Byte, joinBytes, withoutByteOrderMark } from "../json/bytes.js";
import { refuseUtf16 } from "../json/document.js";
import { LIMITS, tooLarge } from "../report/limits.js";
import { Refusal } from "../report/refusal.js";
import type { EvidenceFile, LineBlock } from "./tree.js";

export function lineTooLong(name: string): Refusal {
  return tooLarge(`a line of ${name}`, LIMITS.document);
}

/** Regroups chunks, cut at any byte, into blocks of whole lines. Only the last may lack its newline. */
export async function* wholeLines(chunks: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<LineBlock> {
  let pending: Uint8Array[] = [];
  let pendingSize = 0;
  let startsFile = true;
  for await (const chunk of chunks) {
    const cut = chunk.lastIndexOf(Byte.Newline) + 1;
    if (pendingSize + (cut === 0 ? chunk.length : chunk.indexOf(Byte.Newline)) > LIMITS.document)
      throw lineTooLong(name);
    if (cut > 0) {
      const bytes = pendingSize === 0 ? chunk.subarray(0, cut) : joinBytes([...pending, chunk.subarray(0, cut)]);
      [pending, pendingSize] = [[], 0];
      yield { startsFile, size: bytes.length, bytes };
      startsFile = false;
    }
    pending.push(chunk.subarray(cut));
    pendingSize += chunk.length - cut;
  }
  if (pendingSize > 0) yield { startsFile, size: pendingSize, bytes: joinBytes(pending) };
}

export interface BlockInput<Given> {
  block: LineBlock;
  given: Given;
}

/** Does a job for each block of a file. The thread that runs it reads a block that is only a range. */
export function spreadOverBlocks<Given, Output>(
  file: EvidenceFile,
  job: Job<BlockInput<Given>, Output>,
  given: Given,
  workplace: Workplace,
): AsyncIterable<Output> {
  const use = (blocks: Iterable<LineBlock> | AsyncIterable<LineBlock>): AsyncIterable<Output> =>
    workplace.spread(job, withGiven(blocks, given));
  return file.useBlocks?.(use) ?? use(wholeLines(file.chunks(), file.name));
}

async function* withGiven<Given>(
  blocks: Iterable<LineBlock> | AsyncIterable<LineBlock>,
  given: Given,
): AsyncGenerator<BlockInput<Given>> {
  for await (const block of blocks) yield { block, given };
}

/** A change of line ends is no edit, but such a log would be read as one line that is malformed. */
function refuseBareReturns(bytes: Uint8Array, file: string): void {
  if (bytes.includes(Byte.Newline)) return;
  const at = bytes.indexOf(Byte.Return);
  if (bytes[at - 1] === Byte.CloseObject && bytes[at + 1] === Byte.OpenObject)
    throw new Refusal("input.unsupported", `${file} has lines that end in CR alone; save it with LF or CRLF`, { file });
}

/** The lines of a block that has been read, without the file's byte order mark. */
export function linesOf(block: LineBlock, name: string): Uint8Array {
  if (!block.startsFile) return block.bytes!;
  refuseUtf16(block.bytes!, name);
  refuseBareReturns(block.bytes!, name);
  return withoutByteOrderMark(block.bytes!);
}

/** Hands each line to `visit`, without its newline and counted from 1. Returns how many newlines there were. */
export function eachLine(bytes: Uint8Array, visit: (start: number, end: number, line: number) => void): number {
  for (let start = 0, line = 1; ; line++) {
    const newline = bytes.indexOf(Byte.Newline, start);
    if (newline < 0) {
      if (start < bytes.length) visit(start, bytes.length, line);
      return line - 1;
    }
    visit(start, newline, line);
    start = newline + 1;
  }
}

/** Where a block of whole lines ends: how many lines and bytes there are up to there. */
export interface BlockEnd {
  lines: number;
  bytes: number;
}

/** The lines with the given numbers, counted from 1. The `ends` of an earlier pass spare it all the other blocks. */
export async function pickLines(
  file: EvidenceFile,
  wanted: ReadonlySet<number>,
  ends?: readonly BlockEnd[],
): Promise<Map<number, Uint8Array>> {
  const picked = new Map<number, Uint8Array>();
  async function pickFrom(chunks: AsyncIterable<Uint8Array>, linesBefore: number): Promise<void> {
    let before = linesBefore;
    for await (const block of wholeLines(chunks, file.name)) {
      const bytes = before === 0 ? linesOf(block, file.name) : block.bytes!;
      before += eachLine(bytes, (start, end, line) => {
        if (wanted.has(before + line)) picked.set(before + line, new Uint8Array(bytes.subarray(start, end)));
      });
      if (picked.size === wanted.size) return;
    }
  }
  if (ends && file.isSeekable) {
    let next = 0;
    for (const line of [...wanted].sort((a, b) => a - b)) {
      if (picked.has(line)) continue;
      while (next < ends.length && ends[next]!.lines < line) next++;
      const [before = { lines: 0, bytes: 0 }, end] = [ends[next - 1], ends[next]];
      if (end) await pickFrom(file.chunks(before.bytes, end.bytes), before.lines);
    }
  } else if (wanted.size > 0) await pickFrom(file.chunks(), 0);
  return picked;
}
