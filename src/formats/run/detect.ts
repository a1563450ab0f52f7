/** What makes a folder a run. Names say where to look; the content decides. */
import type { Claim, Detection, FileCandidate, FolderCandidate } from "../../evidence/format.js";
import type { Host } from "../../host/host.js";
import { Byte } from "../../json/bytes.js";
import { Fault } from "../../json/faults.js";
import { outerKeys } from "../../json/outer-keys.js";
import { scannerFor } from "../../json/scanner.js";
import { Refusal, usageError } from "../../report/refusal.js";
import { headOf, plainName } from "../../source/stored.js";
import type { Package } from "../../source/tree.js";
import { CONTENT } from "./agent/contract.js";
import { BRIEF, INTEGRITY, LEDGER, LOG, MANIFEST, RESULT } from "./files.js";

const ARCHIVE_HEADER = 512;

type Keys = ReadonlySet<string>;

const hasAll = (keys: Keys, ...wanted: string[]): boolean => wanted.every((key) => keys.has(key));
const isEvent = (keys: Keys): boolean => hasAll(keys, "event_type", "previous_hash", "record_hash");

/** How each of a run's documents is known by its outer keys. A large one shows only its first. The cheapest come first. */
const SIGNS: ReadonlyMap<string, (keys: Keys) => boolean> = new Map([
  [LOG, isEvent],
  [INTEGRITY, (keys) => hasAll(keys, "event_count", "final_hash", "valid")],
  [RESULT, (keys) => hasAll(keys, "assertion_hits", "evidence_integrity")],
  [
    MANIFEST,
    (keys) => hasAll(keys, "run_id", "scenario") && (keys.has("scenario_digest") || keys.has("control_profile")),
  ],
]);
const isSnapshot = (keys: Keys): boolean =>
  hasAll(keys, "run_id", "name", "state") && (keys.has("state_digest") || keys.has("captured_at"));

const isContent = (keys: Keys): boolean => hasAll(keys, "sequence", "field", "salt", "content");

const OWN: ReadonlySet<string> = new Set([LOG, MANIFEST, INTEGRITY, RESULT, LEDGER, BRIEF, CONTENT, "snapshots"]);
const MARKERS: readonly string[] = [LOG, MANIFEST, INTEGRITY];

function owns(path: string): boolean {
  return OWN.has(path) || /^snapshots\/[^/.][^/]*\.json$/.test(path);
}

function claim(isWhole: boolean): Claim {
  return { kind: "run", hasAttachments: true, isWhole, owns };
}

/** A log whose first line is damaged or very long is still known by any whole event near its start. */
function isLog(head: Uint8Array): boolean {
  // An archive's header has NUL bytes, and a log may follow it.
  if (head.subarray(0, ARCHIVE_HEADER).includes(0)) return false;
  for (let at = 0, line = 0; line < 8 && (at > 0 || line === 0); line++, at = head.indexOf(Byte.Newline, at) + 1)
    if (isEvent(outerKeys(head.subarray(at)))) return true;
  return false;
}

/** Empty, or the beginning of a first event that was never finished or is longer than we look. */
function isUnfinishedLog(head: Uint8Array): boolean {
  if (head.every((byte) => byte <= Byte.Space)) return true;
  const [first = "data"] = outerKeys(head);
  return (
    !head.includes(Byte.Newline) &&
    head[0] === Byte.OpenObject &&
    scannerFor(head).scanLine(0) !== Fault.None &&
    "data".startsWith(first)
  );
}

async function claimByContent({ pack, host }: FolderCandidate, names: ReadonlySet<string>): Promise<Detection> {
  let signs = 0;
  let isSuggested = false;
  for (const [name, isSign] of SIGNS) {
    if (!names.has(name)) continue;
    try {
      const head = await headOf(pack, name, host);
      if (head && (name === LOG ? isLog(head) : isSign(outerKeys(head)))) signs++;
      else if (head && name === LOG) isSuggested = isUnfinishedLog(head);
    } catch {
      // It cannot be told from here. The check meets the same error, and names it.
      isSuggested ||= name !== RESULT;
    }
    if (signs === 2) break;
  }
  return signs > 0 || isSuggested ? claim(signs === 2) : undefined;
}

/** The manifest and the summaries that a package has, by their content. */
export async function labDocumentsIn(pack: Package, host: Host): Promise<string[]> {
  const found: string[] = [];
  for (const name of [MANIFEST, INTEGRITY, RESULT]) {
    const head = await headOf(pack, name, host);
    if (head && SIGNS.get(name)!(outerKeys(head))) found.push(name);
  }
  return found;
}

export function claimFolder(folder: FolderCandidate): Detection | Promise<Detection> {
  const names = new Set<string>();
  for (const { name, kind } of folder.entries)
    if (kind !== "folder" && SIGNS.has(plainName(name))) names.add(plainName(name));
  return MARKERS.some((name) => names.has(name)) ? claimByContent(folder, names) : undefined;
}

/** A file outside any run: a bare log for `chain`, and otherwise what is left of a run. */
export function claimFile({ name, head, keys, isNamed, scope }: FileCandidate): Detection {
  const isOfRun =
    isSnapshot(keys) || isContent(keys) || [...SIGNS.values()].some((isSign) => isSign(keys)) || isLog(head);
  if (scope === "chain" && isNamed && (isLog(head) || isUnfinishedLog(head))) return { kind: "run" };
  if (!isOfRun) return undefined;
  return isNamed
    ? usageError(`${name} is one file of a run; give its folder, or use \`tallwright chain\` for a log alone`)
    : new Refusal(
        "input.not-read",
        `${name} is part of a run whose folder has no ${LOG}, ${MANIFEST} or ${INTEGRITY}; restore the rest`,
      );
}
