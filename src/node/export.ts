import { deflateRawSync } from "node:zlib";
import type { Filter } from "../evidence/capabilities.js";
import { CARRIED_SEAL } from "../evidence/handover.js";
import {
  forbiddenIn,
  type Handover,
  handoverOf,
  type Objection,
  objectionTo,
  requireExportable,
} from "../investigate/export/handover.js";
import { LAYOUT, noteOf } from "../investigate/export/note.js";
import type { ExportReport, WrittenHandover } from "../investigate/export/report.js";
import { parseFilter } from "../investigate/filter.js";
import { select } from "../investigate/selection.js";
import { encodeText } from "../json/bytes.js";
import { LIMITS, tooLarge } from "../report/limits.js";
import { Refusal, usageError } from "../report/refusal.js";
import { type WrittenEntry, ZIP_METHODS, zipOf } from "../source/archives/zip-writer.js";
import type { Root } from "../source/folders.js";
import { MemoryTree } from "../source/memory-tree.js";
import { bytesFile, CHUNK_SIZE, type EvidenceFile, type NamedBytes } from "../source/tree.js";
import { statementOf } from "../trust/seal/statement.js";
import { Account } from "../verify/account.js";
import type { Session } from "../verify/settings.js";
import { checkSingle, investigate } from "../verify/single.js";
import { readAsset } from "./assets.js";
import { AtomicFile, requireAbsent } from "./atomic-file.js";
import { NODE_HOST } from "./host.js";
import { readSigningKey, type SigningKey, signStatement } from "./keys.js";
import { withSession } from "./with-session.js";

export interface ExportOptions extends Filter {
  /** The zip to write. It must not exist. */
  output: string;
  /** A private key, in a PEM file, to seal the handover with. */
  key?: string;
  /** Hand over a recorded run's other files too, whatever they hold. */
  attachments?: boolean;
}

/** The content is for one reader. */
const OWNER_ONLY = 0o600;
const REGULAR_FILE = 0o100000;
/** Starting the packer takes longer than writing so few bytes. */
const SMALLEST_PACKED = 512;

/** A file is wrapped only while it is read: a record's files are smaller than their wrappers. */
class HeldTree extends MemoryTree {
  private readonly held: Map<unknown, Uint8Array> = new Map();

  constructor(files: readonly NamedBytes[]) {
    super("The handover");
    for (const { name, bytes } of files) {
      this.add(`${LAYOUT.evidence}/${name}`, "file");
      this.held.set(this.find(`${LAYOUT.evidence}/${name}`), bytes);
    }
  }

  override file(path: string): EvidenceFile {
    return bytesFile(path, this.held.get(this.find(path))!);
  }
}

/** Checks the very bytes that are to be written, as their recipient will, and seals those. */
async function checkAndSeal({ files }: Handover, key: SigningKey | undefined): Promise<NamedBytes[]> {
  const root: Root = { tree: new HeldTree(files), path: LAYOUT.evidence, isFolder: () => true };
  return withSession("export", { jobs: 1 }, async (session) => {
    const { evidence, located, report } = await checkSingle(root, new Account(session), session);
    if (report.evidence_valid !== true)
      throw new Refusal(
        "input.unreadable",
        "the evidence changed while it was read; export it once nothing writes to it",
      );
    if (!key) return [];
    // Unlike the evidence's own seal, this one lets no content be taken out.
    const binding = { ...evidence.binding!, isDetachable: undefined };
    const seal = signStatement(await statementOf({ ...evidence, binding }, located.subject.pack, NODE_HOST), key);
    return [{ name: CARRIED_SEAL, bytes: encodeText(seal) }];
  });
}

/** `cover` lies beside the folder that holds `evidence`. */
function* entriesOf(cover: readonly NamedBytes[], evidence: readonly NamedBytes[]): Generator<WrittenEntry> {
  const files = [...cover, ...evidence];
  const total = files.reduce((sum, { bytes }) => sum + bytes.length, 0);
  if (total > LIMITS.heldInMemory) throw tooLarge("what was chosen", LIMITS.heldInMemory);
  // Past this size, a zip that packs too well would be refused by its reader.
  const mayPack = total <= LIMITS.expansionFloor;
  for (const [at, { name, bytes }] of files.entries()) {
    const packs = mayPack && bytes.length >= SMALLEST_PACKED;
    yield {
      name: encodeText(`${LAYOUT.top}/${at < cover.length ? "" : `${LAYOUT.evidence}/`}${name}`),
      method: packs ? ZIP_METHODS.deflate : ZIP_METHODS.stored,
      packed: packs ? deflateRawSync(bytes, { chunkSize: Math.min(bytes.length, CHUNK_SIZE) }) : bytes,
      size: bytes.length,
      crc: NODE_HOST.crc32(bytes, 0),
      unixMode: REGULAR_FILE | OWNER_ONLY,
    };
  }
}

function writeZip(path: string, entries: Iterable<WrittenEntry>): Pick<WrittenHandover, "bytes" | "sha256"> {
  const [file, hasher] = [new AtomicFile(path, { mode: OWNER_ONLY, durable: true }), NODE_HOST.hasher()];
  let bytes = 0;
  try {
    for (const chunk of zipOf(entries)) {
      file.write(chunk);
      hasher.update(chunk);
      bytes += chunk.length;
    }
    file.commit();
  } finally {
    file.discard();
  }
  return { bytes, sha256: hasher.hex() };
}

async function write(handover: Handover, path: string, key: SigningKey | undefined): Promise<WrittenHandover> {
  const { list, note } = handover;
  const evidence = [...handover.files, ...(await checkAndSeal(handover, key))];
  const cover = [
    { name: LAYOUT.note, bytes: encodeText(noteOf(list, note, key !== undefined)) },
    { name: LAYOUT.page, bytes: encodeText(readAsset("verifier.html")) },
  ];
  const files = cover.length + evidence.length;
  const about = { id: list.id, files, records: list.records ?? null, key_id: key?.keyId ?? null };
  return { path, ...writeZip(path, entriesOf(cover, evidence)), ...about };
}

export async function exportRoot(root: Root, options: ExportOptions, session: Session): Promise<ExportReport> {
  const { output } = options;
  if (!output || output === "-") throw usageError("a handover is written to a file: give --output FILE.zip");
  requireAbsent(output);
  const key = options.key === undefined ? undefined : await readSigningKey(options.key);
  return investigate(session, async (account): Promise<ExportReport> => {
    const filter = await parseFilter(options);
    const single = await checkSingle(root, account, session);
    requireExportable(single);
    const report: ExportReport = {
      ...account.finish(),
      schema: "evidence-export/1",
      subjects: [single.report, ...single.others],
      filter: filter.stated,
      handover: null,
      refused: null,
      total_actions: null,
      actions: [],
      undecided: [],
      left_out: [],
    };
    const refuse = ({ exitCode, why }: Objection): ExportReport => ({ ...report, exit_code: exitCode, refused: why });

    const failure = objectionTo(report, account.floor);
    if (failure) return refuse(failure);
    const selection = await select(single.evidence, [], filter, Infinity);
    Object.assign(report, { total_actions: selection.total, undecided: selection.undecided });
    if (selection.matching === 0)
      return refuse({ exitCode: 2, why: "no action matches, so there is nothing to hand over" });
    const handover = await handoverOf(single, selection, filter.stated, options.attachments ?? false, session);
    const exposure = await forbiddenIn(handover.files, single, session);
    if (exposure) return refuse(exposure);
    return {
      ...report,
      // What was asked for may be among the actions that the filter could not be evaluated for.
      exit_code: selection.undecided.length > 0 ? 3 : 0,
      handover: await write(handover, output, key),
      actions: handover.list.actions,
      left_out: handover.left_out,
    };
  });
}
