/** What makes a folder a session, or the home of a ledger. Names say where to look; the content decides. */
import type { Claim, Detection, FileCandidate, FolderCandidate } from "../../evidence/format.js";
import type { Host } from "../../host/host.js";
import { decodeText } from "../../json/bytes.js";
import { Refusal, usageError } from "../../report/refusal.js";
import { packageOf } from "../../source/folders.js";
import { headOf, plainName, storedName } from "../../source/stored.js";
import { type Entry, joinPath, type Package } from "../../source/tree.js";

export const LOG = "audit-events.ndjson";
export const SUMMARY = "session.json";
export const BUNDLE = "audit-attestation.bundle";
export const LEDGER = "ledger.ndjson";
/** These two show where a ledger has gone: the file that nono leaves beside it, and the folder that it keeps it in. */
const LOCK = "ledger.lock";
const HOME = /(?:^|[/\\])audit\/?$/;
/** A path such as `.`, which does not say what its folder is called. */
const NAMELESS = /(?:^|\/)\.\.?\/?$/;

const MAY_BE_OURS = /^(?:audit-|session\.json|ledger\.(?:ndjson|lock))/;
/** A log may be empty, or stop within this. */
const FIRST_BYTES = '{"sequence":0,"prev_chain":null,"leaf_hash":';
/** How each file is known by its beginning. */
const SIGNS: Readonly<Record<string, RegExp>> = {
  [LOG]: /"(?:leaf_hash|event_json)"\s*:/,
  [SUMMARY]: /"(?:audit_event_count|audit_integrity|merkle_roots)"\s*:/,
  [BUNDLE]: /"dsseEnvelope"\s*:/,
  [LEDGER]: /"session_digest"\s*:/,
};

async function has(pack: Package, name: string, host: Host): Promise<boolean> {
  try {
    const head = await headOf(pack, name, host);
    if (!head) return false;
    // Without its NUL bytes, UTF-16 is recognised too, and the check says how to mend it.
    const text = decodeText(head).replaceAll("\0", "");
    return SIGNS[name]!.test(text) || (name === LOG && FIRST_BYTES.startsWith(text.trim()));
  } catch {
    // It cannot be told from here. The check meets the same error, and names it.
    return name !== SUMMARY;
  }
}

async function isSession(pack: Package, host: Host): Promise<boolean> {
  return (await has(pack, LOG, host)) || (await has(pack, SUMMARY, host)) || has(pack, BUNDLE, host);
}

/** The subfolders that the search takes for sessions. */
export async function* sessionsIn({ tree, base }: Package, host: Host): AsyncGenerator<[string, Package]> {
  for (const { name, kind } of tree.list(base)) {
    const path = joinPath(base, name);
    const pack = kind === "folder" && packageOf(tree, path, tree.list(path));
    if (pack && (await isSession(pack, host))) yield [name, pack];
  }
}

/** Whether the folder has a ledger, or has had one. */
async function isHomeOfLedger({ pack, entries, host }: FolderCandidate): Promise<boolean> {
  const hasTrace = entries.some(({ name }) => plainName(name) === LEDGER || name === LOCK);
  const path = NAMELESS.test(pack.base) ? await pack.tree.targetOf(pack.base) : pack.base;
  if (!hasTrace && !HOME.test(path ?? "")) return false;
  if (await has(pack, LEDGER, host)) return true;
  // nono begins the ledger when its first session ends.
  for await (const [, session] of sessionsIn(pack, host)) if (hasTrace || storedName(session, SUMMARY)) return true;
  return false;
}

async function claimByContent(folder: FolderCandidate): Promise<Detection> {
  const { pack, host } = folder;
  const isLedger = await isHomeOfLedger(folder);
  if (!(await isSession(pack, host))) return isLedger ? { kind: "ledger", members: [] } : undefined;
  if (isLedger)
    return new Refusal("input.not-read", `${LEDGER} lies in a session's folder; move it to the folder above`);
  const own = [LOG, SUMMARY, BUNDLE].map((name) => storedName(pack, name));
  return { kind: "log", owns: (path) => own.includes(path) } satisfies Claim;
}

function mayBeOurs({ name, kind }: Entry): boolean {
  return kind !== "folder" && MAY_BE_OURS.test(name);
}

export function claimFolder(folder: FolderCandidate): Detection | Promise<Detection> {
  const { entries, pack } = folder;
  return entries.some(mayBeOurs) || HOME.test(pack.base) || NAMELESS.test(pack.base)
    ? claimByContent(folder)
    : undefined;
}

/** A file outside a session's folder, or under another name. */
export function claimFile({ name, keys, isNamed }: FileCandidate): Detection {
  if (keys.has("leaf_hash") && keys.has("chain_hash") && (keys.has("event_json") || keys.has("event")))
    return { kind: "log" };
  const isLedger = keys.has("session_digest") && keys.has("chain_hash");
  if (!isLedger && !(keys.has("tracked_paths") && keys.has("merkle_roots"))) return undefined;
  const [what, usual] = isLedger ? ["ledger", LEDGER] : ["session's summary", SUMMARY];
  if (plainName(name) !== usual)
    return new Refusal("input.not-read", `${name} is a nono ${what}, which is read only as ${usual}; rename it`);
  // One that the search came upon was checked with its folder.
  return isNamed ? usageError(`${name} is a nono ${what}; give its folder`) : undefined;
}
