/** Holds a subject against the statement that a trusted key signed. */
import type { Evidence } from "../../evidence/evidence.js";
import { HANDOVER_LIST } from "../../evidence/handover.js";
import type { Host } from "../../host/host.js";
import { refuseUtf16 } from "../../json/document.js";
import type { Findings } from "../../report/findings.js";
import { brief, count } from "../../report/phrases.js";
import { Refusal } from "../../report/refusal.js";
import { packagingOf } from "../../source/packaging.js";
import { contentOf, plainName, storedName } from "../../source/stored.js";
import { type EvidenceFile, fileOf, type Package } from "../../source/tree.js";
import { type Digests, decidingKinds, digestOf } from "./digests.js";
import { type Statement, sealedFiles } from "./statement.js";

export interface Sealable {
  /** It has a binding. */
  evidence: Evidence;
  pack: Package;
  findings: Findings;
  host: Host;
}

const entries = (amount: number): string => count(amount, "entry", "entries");

function compareHeads({ predicate, subject }: Statement, { evidence, findings }: Sealable): void {
  const { binding, proofEnds, heads } = evidence;
  const { file, entries: length } = binding!;
  if (proofEnds && findings.has("invalid")) {
    findings.add("trust.seal-changed", `${file} changed after it was sealed.`, { file, line: proofEnds.line });
  } else if (predicate.final_hash !== heads[0]) {
    const sealed = subject.find(({ digest }) => digest.sha256Chain !== undefined)?.name ?? file;
    const under = sealed === file ? "" : ` under its id, which was ${brief(sealed)}`;
    findings.add("trust.seal-changed", `${file} is not what was sealed${under}.`, {
      file,
      expected: `${predicate.final_hash} after ${entries(predicate.event_count)}`,
      found: `${heads[0] ?? "nothing"} after ${entries(length)}`,
    });
  }
}

function compareLedgers({ predicate }: Statement, { evidence, findings }: Sealable): void {
  const { file = "The ledger", hashes, holds = false } = evidence.binding!.ledger ?? {};
  const sealed = predicate.ledger?.entries ?? 0;
  if (predicate.ledger && (hashes?.[sealed - 1] !== predicate.ledger.head || !holds)) {
    const detail = { file, expected: predicate.ledger.head, found: hashes?.[sealed - 1] ?? "nothing" };
    findings.add(
      "trust.seal-changed",
      `${file} no longer begins with the ${entries(sealed)} that it had when sealed.`,
      detail,
    );
  } else if (hashes && hashes.length > sealed) {
    findings.add(
      "trust.unsealed-file",
      `${file} has ${entries(hashes.length - sealed)} that the seal does not cover.`,
      { file },
    );
  }
}

async function mismatchOf(
  digests: Digests,
  file: EvidenceFile,
  host: Host,
): Promise<{ expected: string; found: string } | undefined> {
  for (const kind of decidingKinds(digests)) {
    const found = (await digestOf(kind, file, host)) ?? "a file of another kind";
    if (found !== digests[kind]) return { expected: digests[kind]!, found };
  }
  return undefined;
}

/** How a file differs from its digests, once whatever storage did to it is undone. Throws where that cannot be done. */
async function changeOf(
  name: string,
  stored: string,
  digests: Digests,
  { pack, host }: Sealable,
): ReturnType<typeof mismatchOf> {
  const file = fileOf(pack, stored)!;
  const mismatch = await mismatchOf(digests, file, host);
  if (!mismatch) return undefined;
  const head = await file.head();
  if (decidingKinds(digests)[0] !== "sha256") refuseUtf16(head, stored);
  const kind = packagingOf(head)?.kind;
  const wasCompressed = plainName(stored) !== stored && plainName(name) === name;
  const isStored = kind === "pointer" || wasCompressed || (kind === "gzip" && decidingKinds(digests)[0] !== "sha256");
  return isStored ? mismatchOf(digests, await contentOf(file, stored, host), host) : mismatch;
}

async function compareFiles({ subject }: Statement, sealable: Sealable): Promise<void> {
  const { evidence, pack, findings } = sealable;
  const unsealed = new Set(sealedFiles(evidence, pack));
  // A handover may honestly lack what the seal of its source covers. Anyone can plant a list, so that is no pass.
  const isExcerpt =
    evidence.excerpt && unsealed.has(HANDOVER_LIST) && !subject.some(({ name }) => name === HANDOVER_LIST);
  for (const { name, digest } of subject) {
    if (digest.sha256Chain !== undefined || name === evidence.binding!.file) continue;
    if (decidingKinds(digest).length === 0)
      throw new Refusal("input.unsupported", `the seal gives ${brief(name)} no digest of a kind that is supported`);
    const stored = storedName(pack, name);
    if (stored === undefined) {
      // A link in its place is refused here: the file may well be behind it.
      fileOf(pack, name);
      const detail = { file: name, expected: digest[decidingKinds(digest)[0]!], found: "nothing" };
      if (isExcerpt) findings.add("trust.withheld", `${brief(name)} was sealed, and was not handed over.`, detail);
      else findings.add("trust.seal-changed", `${brief(name)} was sealed, and is gone.`, detail);
      continue;
    }
    unsealed.delete(stored);
    const change = await changeOf(name, stored, digest, sealable);
    if (change)
      findings.add("trust.seal-changed", `${brief(name)} changed after it was sealed.`, { file: name, ...change });
  }
  for (const file of unsealed) {
    const code = evidence.binding!.decides?.(plainName(file)) ? "trust.seal-changed" : "trust.unsealed-file";
    findings.add(code, `${brief(file)} was added after sealing.`, { file });
  }
}

export async function compareSealed(statement: Statement, sealable: Sealable): Promise<void> {
  compareHeads(statement, sealable);
  compareLedgers(statement, sealable);
  await compareFiles(statement, sealable);
}
