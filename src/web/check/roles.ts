/** What each thing that was given is. The content decides; a name only keeps a damaged file in its role. */

import schema from "../../../schemas/policy.schema.json" with { type: "json" };
import { decodeText } from "../../json/bytes.js";
import { outerKeys } from "../../json/outer-keys.js";
import { LIMITS } from "../../report/limits.js";
import { messageOf, Refusal } from "../../report/refusal.js";
import { parsePublicKey } from "../../signatures/public-key.js";
import { isLitter, packageBelow, packageOf } from "../../source/folders.js";
import { packagingOf } from "../../source/packaging.js";
import { gunzipped } from "../../source/stored.js";
import { type EvidenceFile, joinPath, lastName, type NamedBytes, type Tree } from "../../source/tree.js";
import { parsePinFile } from "../../trust/pins.js";
import { readCertificates, readTimestamp } from "../../trust/timestamp/files.js";
import { parseFile } from "../../trust/tlog/c2sp-text.js";
import { parseLogPolicy } from "../../trust/tlog/log-policy.js";
import { parseLogProof } from "../../trust/tlog/log-proof.js";
import { FORMATS } from "../../verify/catalogue.js";
import type { MemoryFiles } from "../../verify/memory-files.js";
import { readText } from "../../verify/reader-text.js";
import { claimFile, claimFolder } from "../../verify/search/claim.js";
import { WEB_HOST as host } from "../host.js";
import { nameOf, type Placed } from "./given-files.js";

export type Role =
  | "evidence"
  /** A file that belongs in the folder of some evidence. */
  | "part"
  | "seal"
  | "seals"
  | "timestamp"
  | "log proof"
  | "pins"
  | "key"
  | "certificate"
  | "log policy"
  | "policy"
  | "copy"
  | "other";

export interface Recognised {
  role: Role;
  /** What a format calls it or, of a part, the whole. */
  noun?: string;
  /** Why it cannot serve in its role. */
  problem?: string;
}

export type Item = Placed & Recognised;

/** Any JSON document may have the others. */
const POLICY_KEYS: readonly string[] = Object.keys(schema.properties).filter(
  (key) => !["$schema", "version", "description"].includes(key),
);
const VENDORS = "A policy that comes with evidence is its vendor's, and is no source of trust";

/** `hint` is tested on the file's name and its text. */
const SMALL_FILES: readonly { role: Role; parse(file: NamedBytes): unknown; hint?: RegExp }[] = [
  { role: "timestamp", parse: (file) => readTimestamp(file, host), hint: /^.*\.ts[rt]\n/i },
  { role: "certificate", parse: (file) => readCertificates([file], host), hint: /-----BEGIN [A-Z ]*CERTIFICATE-----/ },
  {
    role: "key",
    parse: ({ name, bytes }) => parsePublicKey(name, name, bytes, host),
    hint: /^.*\.(?:pub|jwk)\n|-----BEGIN [A-Z ]*KEY-----/i,
  },
  {
    role: "log proof",
    parse: (file) => parseFile(file, "a log proof", (text) => parseLogProof(text, host)),
    hint: /^.*\.tlog-proof\n/i,
  },
  { role: "log policy", parse: (file) => parseFile(file, "a log policy", (text) => parseLogPolicy(text, host)) },
];

function problemOf(parse: () => unknown): string | undefined {
  try {
    parse();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function smallFileRole(file: NamedBytes): Recognised | undefined {
  const tried = SMALL_FILES.map(({ role, parse, hint }) => ({ role, hint, problem: problemOf(() => parse(file)) }));
  const text = `${file.name}\n${decodeText(file.bytes)}`;
  const found = tried.find(({ problem }) => problem === undefined) ?? tried.find(({ hint }) => hint?.test(text));
  return found && { role: found.role, problem: found.problem };
}

function policyRole(name: string, keys: ReadonlySet<string>, siblings: ReadonlySet<string>): Recognised | undefined {
  const comesWith = (hasSibling: (name: string) => boolean): boolean =>
    FORMATS.some((format) => format.bringsPolicy?.(name, hasSibling));
  const known = POLICY_KEYS.filter((key) => keys.has(key)).length;
  if (comesWith((sibling) => siblings.has(sibling) || (known === 0 && keys.size > 0)))
    return { role: "policy", problem: VENDORS };
  const isMostlyKnown = known > 0 && 2 * known + 1 >= keys.size;
  return isMostlyKnown || /policy.*\.json$/i.test(name) ? { role: "policy" } : undefined;
}

async function headOf(file: EvidenceFile): Promise<Uint8Array> {
  const stored = await file.head();
  return packagingOf(stored)?.kind === "gzip" ? gunzipped(file, host).head() : stored;
}

async function fileRole(path: string, files: MemoryFiles, siblings: ReadonlySet<string>): Promise<Recognised> {
  const name = lastName(path);
  const file = files.tree.file(path);
  const head = await headOf(file);
  if (packagingOf(head)) return { role: "evidence" };
  const keys = outerKeys(head);
  const claimed = claimFile({ name, key: "", head, keys, isNamed: true, scope: "verify" }, false);
  if (claimed instanceof Refusal) return { role: "evidence", problem: claimed.message };
  if (claimed) return { role: "evidence", noun: claimed.format.kinds[claimed.claim.kind]!.noun };
  if (keys.has("payloadType") || (keys.has("payload") && keys.has("signatures"))) return { role: "seal" };
  const policy = policyRole(name, keys, siblings);
  if (policy || file.size() > LIMITS.trustFile) return policy ?? { role: "other" };
  const small = smallFileRole({ name, bytes: await file.read(LIMITS.trustFile) });
  if (small || keys.size > 0) return small ?? { role: "other" };
  const text = await readText(files, path).catch(() => "");
  return { role: problemOf(() => parsePinFile(text, name)) === undefined ? "pins" : "other" };
}

/** A folder is evidence, whatever else it holds, unless it has only seals and their proofs: none of those is believed. */
async function folderRole(path: string, files: MemoryFiles): Promise<Recognised> {
  let seals = 0;
  for (const name of packageBelow(files.tree, path).files) {
    const { role } = await fileRole(joinPath(path, name), files, new Set());
    if (role === "seal") seals++;
    else if (role !== "timestamp" && role !== "log proof") return { role: "evidence" };
  }
  return { role: seals > 0 ? "seals" : "evidence" };
}

/** Marks what would be a subject's own, if all that was given lay in one folder. */
async function markParts(items: Item[], tree: Tree): Promise<void> {
  const loose = items.filter(({ path }) => !path.includes("/"));
  const entries = loose.map(({ path, kind }) => ({ name: path, kind })).filter((entry) => !isLitter(entry));
  const claimed = await claimFolder({ key: "", entries, pack: packageOf(tree, "", entries), host }, false);
  if (!claimed || claimed instanceof Refusal || claimed.claim.members) return;
  const { noun } = claimed.format.kinds[claimed.claim.kind]!;
  const isUnclaimed = (item: Item): boolean => item.role === "other" || (item.role === "evidence" && !item.noun);
  const parts = loose.filter((item) => isUnclaimed(item) && claimed.claim.owns?.(item.path));
  // A folder by itself may well be a whole subject.
  if (parts.some(({ kind }) => kind === "file")) for (const item of parts) Object.assign(item, { role: "part", noun });
}

export async function recognise(placed: readonly Placed[], files: MemoryFiles): Promise<Item[]> {
  const siblings = new Set(placed.map(nameOf));
  const items: Item[] = [];
  for (const one of placed) {
    const role = one.kind === "file" ? fileRole(one.path, files, siblings) : folderRole(one.path, files);
    // What cannot be read is left to the search for evidence, which says why.
    items.push({ ...one, ...(await role.catch((): Recognised => ({ role: "evidence" }))) });
  }
  await markParts(items, files.tree).catch(() => {});
  return items;
}
