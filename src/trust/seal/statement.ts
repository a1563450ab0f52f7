/** The in-toto Statement that a seal signs. */
import type { Evidence } from "../../evidence/evidence.js";
import { CARRIED_SEAL } from "../../evidence/handover.js";
import { statement as validateStatement } from "../../generated/seal.js";
import type { Host } from "../../host/host.js";
import { Malformed, parsePlain } from "../../json/document.js";
import { conform } from "../../json/schema.js";
import { type Envelope, IN_TOTO } from "../../signatures/dsse.js";
import { documentOf, storedName } from "../../source/stored.js";
import { fileOf, type Package } from "../../source/tree.js";
import { type Digests, digestsOf, sha256Of } from "./digests.js";

export interface Statement {
  _type: "https://in-toto.io/Statement/v1";
  predicateType: "urn:tallwright:run-seal:v1";
  subject: { name: string; digest: Digests }[];
  /** The subject's id, how many entries it has, and its head. */
  predicate: {
    run_id: string;
    event_count: number;
    final_hash: string;
    ledger: { entries: number; head: string } | null;
  };
}

export function parseStatement({ payloadType, payload }: Envelope, file: string): Statement | Malformed {
  return payloadType === IN_TOTO
    ? conform<Statement>(validateStatement, parsePlain(payload, file))
    : new Malformed("has another payloadType");
}

/** The files that a seal lists one by one. The others are bound by their chains, or by commitments in them. */
export function sealedFiles({ binding }: Evidence, pack: Package): string[] {
  const { file, ledger, isDetachable } = binding!;
  const chained = [storedName(pack, file), ledger && storedName(pack, ledger.file), CARRIED_SEAL];
  return pack.files.filter((name) => !chained.includes(name) && !isDetachable?.(name));
}

/** For valid evidence that has a binding, an id and a head. Its keys are in order, as a seal has them. */
export async function statementOf(evidence: Evidence, own: Package, host: Host): Promise<Statement> {
  const pack = evidence.binding!.pack?.() ?? own;
  const { file, entries, ledger } = evidence.binding!;
  const head = evidence.heads[0]!;
  // Other tools match `sha256` to the file as it lies; one that was compressed is listed as it was before.
  const bound = fileOf(pack, file) ?? (await documentOf(pack, file, host));
  const subject: Statement["subject"] = [
    { digest: { ...(bound && { sha256: await sha256Of(bound, host) }), sha256Chain: head }, name: file },
  ];
  for (const name of sealedFiles(evidence, pack))
    subject.push({ digest: await digestsOf(name, fileOf(pack, name)!, host), name });
  const hashes = ledger?.hashes ?? [];
  return {
    _type: "https://in-toto.io/Statement/v1",
    predicate: {
      event_count: entries,
      final_hash: head,
      ledger: hashes.length > 0 ? { entries: hashes.length, head: hashes.at(-1)! } : null,
      run_id: evidence.id!,
    },
    predicateType: "urn:tallwright:run-seal:v1",
    subject,
  };
}
