/** What makes a folder a record, an exhibit or an evidence directory. Names say where to look; the content decides. */
import type { Claim, Detection, FileCandidate, FolderCandidate } from "../../evidence/format.js";
import { CARRIED_SEAL, HANDOVER_LIST } from "../../evidence/handover.js";
import { Byte, decodeText } from "../../json/bytes.js";
import { Malformed, parsePlain } from "../../json/document.js";
import { outerKeys } from "../../json/outer-keys.js";
import { LIMITS } from "../../report/limits.js";
import { Refusal } from "../../report/refusal.js";
import { isLitter, packageOf } from "../../source/folders.js";
import { packagingOf } from "../../source/packaging.js";
import { bytesOf, headOf, plainName } from "../../source/stored.js";
import { fileOf, joinPath } from "../../source/tree.js";
import { DISCLOSURE, isOwnFile, isScratch, LINE, RECORDER_ID, REFUSED } from "./documents.js";

type Keys = ReadonlySet<string>;

const EXHIBIT = "evidence.json";
const isDisclosure = (keys: Keys): boolean => keys.has("payload_b64") || (keys.has("salt") && keys.size <= 2);
const isBundle = (keys: Keys): boolean => keys.has("bundle") || keys.has("record");

/** How each of a record's documents is known by its outer keys. */
const SIGNS: ReadonlyMap<string, (keys: Keys) => boolean> = new Map([
  [LINE, (keys) => keys.has("record_id") && keys.has("payload_hash")],
  ["receipt.json", (keys) => keys.has("record_id") && keys.has("record_hash")],
  [REFUSED, (keys) => keys.has("status") && keys.has("said")],
  ["lost.json", (keys) => keys.has("taken_back_by")],
  [EXHIBIT, isBundle],
  [DISCLOSURE, isDisclosure],
]);

function owns(path: string): boolean {
  return path === "exhibit" || isOwnFile(path);
}

/** Stale records in the recorder's scratch are passed over. */
function liesInScratch(key: string): boolean {
  return key.includes(".") && key.split("/").some(isScratch);
}

function documentsIn({ entries }: Pick<FolderCandidate, "entries">): string[] {
  return entries
    .filter(({ kind }) => kind !== "folder")
    .map(({ name }) => plainName(name))
    .filter((name) => SIGNS.has(name));
}

/** Only a document that is plainly another tool's does not count: a damaged one is still this format's. */
function beginsAsOurs(name: string, head: Uint8Array, keys: Keys = outerKeys(head)): boolean {
  return (
    SIGNS.get(name)!(keys) ||
    (keys.size === 0 && head[0] !== Byte.OpenList) ||
    (keys.size > 0 && parsePlain(head, name) instanceof Malformed)
  );
}

async function isOurs({ pack, host }: FolderCandidate, name: string): Promise<boolean> {
  try {
    return beginsAsOurs(name, (await headOf(pack, name, host))!);
  } catch {
    return true;
  }
}

/** What a file is under any name. */
function kindByContent(head: Uint8Array, keys: Keys, isNamed: boolean): "exhibit" | "disclosure" | undefined {
  if (isBundle(keys) && (isNamed || decodeText(head).includes('"payload_hash"')) && !keys.has("subjects"))
    return "exhibit";
  return keys.has("payload_b64") || (isNamed && isDisclosure(keys)) ? "disclosure" : undefined;
}

/** Among other exhibits or disclosures, as in a folder of downloads, lying side by side does not make a pair. */
async function isHeap({ pack }: FolderCandidate): Promise<boolean> {
  for (const name of pack.files.filter((file) => !isOwnFile(plainName(file)))) {
    const head = await fileOf(pack, name)!
      .head()
      .catch(() => new Uint8Array(0));
    if (packagingOf(head)?.kind === "zip" || kindByContent(head, outerKeys(head), false)) return true;
  }
  return false;
}

async function claimAlone(folder: FolderCandidate, names: readonly string[]): Promise<Claim | undefined> {
  const ours: string[] = [];
  for (const name of names) if (await isOurs(folder, name)) ours.push(name);
  if (ours.length === 0) return undefined;
  const hasExhibitFolder = folder.entries.some(({ name, kind }) => name === "exhibit" && kind !== "file");
  if (ours.some((name) => name !== EXHIBIT && name !== DISCLOSURE)) return { kind: "record", owns };
  if (!ours.includes(DISCLOSURE)) return { kind: "exhibit", owns };
  if (!(ours.includes(EXHIBIT) || hasExhibitFolder) || (await isHeap(folder))) return undefined;
  return { kind: ours.includes(EXHIBIT) ? "exhibit" : "record", owns };
}

async function bearsItsId({ pack: { tree, base }, host }: FolderCandidate, name: string): Promise<boolean> {
  try {
    const folder = joinPath(base, name);
    const line = await bytesOf(packageOf(tree, folder, tree.list(folder)), LINE, LIMITS.exhibitFile, host);
    return (parsePlain(line!, LINE) as { record_id?: unknown } | null)?.record_id === name;
  } catch {
    // The record's own check reports what is wrong with its line.
    return false;
  }
}

function holdsRecord({ pack: { tree, base } }: FolderCandidate, name: string): boolean {
  try {
    const names = documentsIn({ entries: tree.list(joinPath(base, name)) });
    return (
      names.length > 0 && (!names.includes(EXHIBIT) || names.some((other) => other !== EXHIBIT && other !== DISCLOSURE))
    );
  } catch {
    return false;
  }
}

/** Exhibits, too, are filed in folders that bear their records' ids. Those have nothing that the recorder writes. */
function areRecordFolders({ pack: { tree, base } }: FolderCandidate, names: readonly string[]): boolean {
  const held = new Set<string>();
  for (const name of names) {
    try {
      for (const entry of tree.list(joinPath(base, name))) {
        const document = plainName(entry.name);
        if (SIGNS.has(document) && document !== EXHIBIT && document !== DISCLOSURE) return true;
        if (!isLitter(entry) && !isScratch(entry.name)) held.add(document);
      }
    } catch {
      return true;
    }
  }
  return !held.has(EXHIBIT) && !held.has("exhibit") && (held.has(DISCLOSURE) || held.size === 0);
}

function directoryOf(folder: FolderCandidate, subfolders: readonly string[]): Claim {
  const members = subfolders.filter(
    (name) => RECORDER_ID.test(name) || (!isScratch(name) && holdsRecord(folder, name)),
  );
  return { kind: "records", isWhole: true, members };
}

/** Whether the folder has a handover's list of records. That of a recorded run names none. */
async function hasList({ pack, host }: FolderCandidate): Promise<boolean> {
  try {
    const head = (await headOf(pack, HANDOVER_LIST, host))!;
    return outerKeys(head).has("records") && decodeText(head).includes("evidence-handover");
  } catch {
    // The records are then held to all the rules of a directory.
    return false;
  }
}

async function claimHandover(folder: FolderCandidate, subfolders: readonly string[]): Promise<Detection> {
  if (!(await hasList(folder))) return claimRecords(folder, subfolders);
  const isOwn = (name: string): boolean => name === HANDOVER_LIST || name === CARRIED_SEAL;
  return { ...directoryOf(folder, subfolders), kind: "selection", owns: isOwn };
}

async function claimByLines(
  folder: FolderCandidate,
  subfolders: readonly string[],
  withLines: readonly string[],
  names: readonly string[],
): Promise<Detection> {
  for (const name of withLines) if (await bearsItsId(folder, name)) return directoryOf(folder, subfolders);
  return claimAlone(folder, names);
}

/** Record folders make an evidence directory if any is named after its record; otherwise each was handed over alone. */
function claimRecords(folder: FolderCandidate, subfolders: readonly string[]): Detection | Promise<Detection> {
  const { pack } = folder;
  const counted = subfolders.filter((name) => RECORDER_ID.test(name));
  if (counted.length > 0 && areRecordFolders(folder, counted)) return directoryOf(folder, subfolders);
  const withLines = subfolders.filter((name) => pack.tree.has(joinPath(pack.base, `${name}/${LINE}`)));
  const names = documentsIn(folder);
  return withLines.length + names.length === 0 ? undefined : claimByLines(folder, subfolders, withLines, names);
}

export function claimFolder(folder: FolderCandidate): Detection | Promise<Detection> {
  const { key, entries } = folder;
  if (liesInScratch(key)) return undefined;
  const subfolders = entries.filter(({ kind }) => kind === "folder").map(({ name }) => name);
  const mayHaveList = entries.some(({ name }) => name.startsWith(HANDOVER_LIST));
  return mayHaveList ? claimHandover(folder, subfolders) : claimRecords(folder, subfolders);
}

/** A file outside any record: an exhibit or a disclosure under any name, and otherwise what is left of a record. */
export function claimFile({ name, key, head, keys, isNamed }: FileCandidate): Detection {
  if (liesInScratch(key)) return undefined;
  // Without its mark and its NUL bytes, UTF-16 is recognised too, and the check says how to mend it.
  const narrow = head[0]! >= 0xfe && head.subarray(2).filter((byte) => byte !== 0);
  const kind = narrow ? kindByContent(narrow, outerKeys(narrow), isNamed) : kindByContent(head, keys, isNamed);
  if (kind) return { kind };
  const document = plainName(name);
  if ((document === EXHIBIT || document === DISCLOSURE) && !packagingOf(head) && beginsAsOurs(document, head, keys))
    return { kind: document === EXHIBIT ? "exhibit" : "disclosure" };
  const isPart = SIGNS.get(LINE)!(keys) || (SIGNS.get("receipt.json")!(keys) && keys.has("log_size"));
  return isPart
    ? new Refusal("input.not-read", `${name} is one file of a record; give the record's whole folder`)
    : undefined;
}
