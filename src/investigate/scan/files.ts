/** Scans one file, whatever it holds. */
import type { FileRules, ScanRules, Sought } from "../../evidence/scan-rules.js";
import type { Host } from "../../host/host.js";
import type { Job, Workplace } from "../../host/jobs.js";
import { decodeText, withoutByteOrderMark } from "../../json/bytes.js";
import { LIMITS } from "../../report/limits.js";
import { type BlockInput, linesOf, spreadOverBlocks } from "../../source/lines.js";
import { contentOf, plainName, smallJsonOf } from "../../source/stored.js";
import type { EvidenceFile } from "../../source/tree.js";
import { formatOf } from "../../verify/catalogue.js";
import { isBinaryKey } from "./credentials.js";
import { ExposureFinder } from "./exposure-finder.js";
import { type Exposure, Exposures } from "./exposures.js";
import { asUtf8, requireSearchable } from "./text.js";

/** What one file is scanned for: plain data, so that any thread can scan a block of it. */
export interface FileScan extends Sought {
  name: string;
  /** The format whose rules apply, if the file is a subject's. */
  format: string | null;
  allow: readonly string[] | undefined;
}

/** A larger file is read in blocks of lines, unless it is one JSON document. */
const READ_WHOLE = 1 << 20;

const loaded: Map<string | null, ScanRules | undefined> = new Map();

async function rulesOf(scan: FileScan, host: Host): Promise<FileRules> {
  if (!loaded.has(scan.format)) loaded.set(scan.format, await formatOf(scan)?.scanRules?.());
  return loaded.get(scan.format)?.rulesFor(plainName(scan.name), scan, scan.allow, host) ?? {};
}

export const scanBlock: Job<BlockInput<FileScan>, { lines: number; size: number; exposures: Exposure[] }> = {
  name: "scan-block",
  async run({ block, given }, { host }) {
    const finder = new ExposureFinder(given, await rulesOf(given, host));
    const lines = finder.lines(linesOf(block, given.name));
    return { lines, size: block.size, exposures: await finder.finish() };
  },
};

async function scanBlocks(file: EvidenceFile, scan: FileScan, workplace: Workplace): Promise<Exposure[]> {
  const exposures = new Exposures();
  let linesBefore = 0;
  for await (const block of spreadOverBlocks(file, scanBlock, scan, workplace)) {
    for (const exposure of block.exposures) exposures.add({ ...exposure, line: linesBefore + exposure.line });
    linesBefore += block.lines;
    workplace.progress("bytes", block.size);
  }
  return exposures.byLine();
}

function scanBytes(bytes: Uint8Array, scan: FileScan, rules: FileRules, leftOut?: string): Promise<Exposure[]> {
  const finder = new ExposureFinder(scan, rules);
  const content = withoutByteOrderMark(bytes);
  if (isBinaryKey(bytes)) finder.expose("scan.credential", "", 1, "PrivateKey");
  if (plainName(scan.name).endsWith(".jsonl")) finder.lines(content);
  else finder.document(content, leftOut);
  return finder.finish();
}

/** Places in encoded content are given under the name of the field that holds it. */
async function scanWhole(bytes: Uint8Array, scan: FileScan, host: Host): Promise<Exposure[]> {
  const rules = await rulesOf(scan, host);
  const decoded = rules.decode?.(bytes);
  if (!decoded) return scanBytes(bytes, scan, rules);
  const inside = await scanBytes(decoded.content, scan, rules);
  const line = inside.length > 0 ? decodeText(bytes).split(`"${decoded.field}"`)[0]!.split("\n").length : 0;
  return [
    ...(await scanBytes(bytes, scan, {}, decoded.field)),
    ...inside.map((exposure) => ({
      ...exposure,
      line,
      field: [decoded.field, exposure.field].filter(Boolean).join("."),
    })),
  ];
}

/** Throws a `Refusal` for what it cannot read, an archive included. */
export async function scanFile(stored: EvidenceFile, scan: FileScan, workplace: Workplace): Promise<Exposure[]> {
  const { host } = workplace;
  const small = smallJsonOf(stored);
  if (small) return scanWhole(small, scan, host);
  const file = await asUtf8(await contentOf(stored, scan.name, host));
  await requireSearchable(file);
  const isWhole = plainName(scan.name).endsWith(".json")
    ? file.size() <= LIMITS.document
    : !file.isSequential && file.size() <= READ_WHOLE;
  return isWhole ? scanWhole(await file.read(LIMITS.document), scan, host) : scanBlocks(file, scan, workplace);
}

/** Undefined for most names, which need no closer look. */
export function scanName(name: string, sought: Sought): Promise<Exposure[]> | undefined {
  const finder = new ExposureFinder(sought, {});
  return finder.name(name) ? finder.finish() : undefined;
}
