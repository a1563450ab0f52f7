/** `session.json`: how it is read, its digest in the ledger, and what it must agree with. */
import { nonoSummary } from "../../generated/logs.js";
import type { Host } from "../../host/host.js";
import { encodeText } from "../../json/bytes.js";
import { Malformed, parsePlain } from "../../json/document.js";
import { conform } from "../../json/schema.js";
import { LIMITS, tooLarge } from "../../report/limits.js";
import { documentOf } from "../../source/stored.js";
import type { Package } from "../../source/tree.js";
import { notKnown } from "../log/unknown.js";
import { isObject } from "../trace/json.js";
import { SUMMARY } from "./detect.js";
import { sessionDigest } from "./hashes.js";

export const PREDICATE_TYPE = "https://nono.sh/attestation/audit-session/alpha";
/** In all. The digest spells each of their bytes as a number. */
const LONGEST_PATHS = 4 << 20;

export interface Integrity {
  hash_algorithm: string;
  event_count: number;
  chain_head: string;
  merkle_root: string;
}

export interface Summary {
  session_id: string;
  started: string;
  ended?: string | null;
  command: string[];
  executable_identity?: { resolved_path: string; sha256: string } | null;
  tracked_paths: string[];
  snapshot_count: number;
  exit_code?: number | null;
  merkle_roots: string[];
  network_events?: unknown[];
  audit_event_count?: number;
  audit_integrity?: Integrity | null;
  audit_attestation?: { predicate_type: string; key_id: string; public_key: string } | null;
  command_policy_summary?: object | null;
}

/** A document of a session as plain JSON, `Malformed`, or undefined if there is none. */
export async function readJson(pack: Package, name: string, host: Host): Promise<unknown> {
  const file = await documentOf(pack, name, host);
  return file && parsePlain(await file.read(LIMITS.document), name);
}

export function requireKnownHash(integrity: unknown, file: string): void {
  const algorithm = isObject(integrity) && integrity.hash_algorithm;
  if (typeof algorithm === "string" && algorithm !== "sha256") throw notKnown(file, "hash algorithm", algorithm);
}

export async function readSummary(pack: Package, host: Host): Promise<Summary | Malformed | undefined> {
  const json = await readJson(pack, SUMMARY, host);
  return json === undefined ? undefined : conform<Summary>(nonoSummary, json);
}

export function requireKnownScheme({ audit_integrity, audit_attestation }: Summary): void {
  requireKnownHash(audit_integrity, SUMMARY);
  const type = audit_attestation?.predicate_type ?? PREDICATE_TYPE;
  if (type !== PREDICATE_TYPE) throw notKnown(SUMMARY, "type of attestation", type);
}

/** A member that is not in the digest as we know it, and that a newer version may have put in. */
export function unknownMemberOf(summary: Summary): string | undefined {
  return Object.keys(summary).find((key) => !nonoSummary.keys.includes(key));
}

/** These members in this order, with each path as its bytes. */
export function digestOf(summary: Summary, host: Host): string {
  let room = LONGEST_PATHS;
  const bytesOf = (path: string): number[] => {
    const bytes = encodeText(path);
    room -= bytes.length + 1;
    if (room < 0) throw tooLarge(`the list of paths in ${SUMMARY}`, LONGEST_PATHS);
    return Array.from(bytes);
  };
  const { executable_identity: program } = summary;
  const members = {
    session_id: summary.session_id,
    started: summary.started,
    ended: summary.ended ?? null,
    command: summary.command,
    executable_identity: program ? { resolved_path: bytesOf(program.resolved_path), sha256: program.sha256 } : null,
    tracked_paths: summary.tracked_paths.map(bytesOf),
    snapshot_count: summary.snapshot_count,
    exit_code: summary.exit_code ?? null,
    merkle_roots: summary.merkle_roots,
    network_events: summary.network_events ?? [],
    audit_event_count: summary.audit_event_count ?? 0,
    audit_integrity: summary.audit_integrity ?? null,
    audit_attestation: summary.audit_attestation ?? null,
    command_policy_summary: summary.command_policy_summary ?? undefined,
  };
  return sessionDigest(JSON.stringify(members), host);
}

export function isSummary(summary: Summary | Malformed | undefined): summary is Summary {
  return summary !== undefined && !(summary instanceof Malformed);
}
