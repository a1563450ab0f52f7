import type { Evidence } from "../../evidence/evidence.js";
import type { Context, Subject } from "../../evidence/format.js";
import type { CheckId } from "../../report/checks.js";
import { LIMITS } from "../../report/limits.js";
import { usageError } from "../../report/refusal.js";
import { plainName } from "../../source/stored.js";
import { fileOf, lastName } from "../../source/tree.js";
import { loneActions } from "./actions.js";
import { checkAgreement, reportsRupture } from "./agreement.js";
import { isScratch } from "./documents.js";
import { openerOf } from "./opening.js";
import { digitsOf, reachOfRecord } from "./pins.js";
import { type RecordDocuments, readRecord } from "./read-record.js";
import { VENDOR_COMMAND } from "./vendor.js";

export const RECORD_CHECKS: readonly CheckId[] = ["documents", "commitment", "exhibit", "vendor-proof"];
export const VENDOR_PROOF_SKIPPED: string = `the inclusion proof, checkpoint, cosignatures and timestamp are not implemented here; the vendor's command is: ${VENDOR_COMMAND}`;

export function uncoveredFiles(files: readonly string[], { present }: RecordDocuments): string[] {
  return files.filter((file) => !present.has(file) && !present.has(plainName(file)) && !isScratch(lastName(file)));
}

/** An exhibit comes with a policy.json. Wherever the reader has put that since, it is no source of trust. */
async function disownPolicy(
  { pack }: Subject,
  { exhibitFile }: RecordDocuments,
  { asked, findings, workplace }: Context,
): Promise<void> {
  const beside = asked.take("foreign policy");
  if (beside)
    findings.add(
      "trust.vendor-policy",
      `${beside} came with the exhibit, so it was not read: it is no source of trust.`,
    );
  const own = asked.policyDigest && fileOf(pack, exhibitFile.replace(/[^/]*$/, "policy.json"));
  if (own && workplace.host.sha256(await own.read(LIMITS.exhibitFile)) === asked.policyDigest)
    throw usageError("the policy is a copy of the one that came with the exhibit, so it is no source of trust");
}

/** One record or exhibit, handed over alone. */
export async function checkRecord(subject: Subject, context: Context): Promise<Evidence> {
  const { pack, onlyFile } = subject;
  const { findings, workplace } = context;
  const { host } = workplace;
  const disclosure = subject.parts?.[0];
  const documents = await readRecord({ pack, onlyFile, disclosure, inDirectory: false }, findings, host);
  await disownPolicy(subject, documents, context);
  const { id, opens, compared } = checkAgreement(documents, undefined, findings, host);
  const { exhibit, line, receipts, exhibitFile } = documents;
  if (reportsRupture(exhibit))
    findings.add("record.dropped-capture", "The record reports a dropped capture.", { file: exhibitFile });

  findings.checked("documents", "each is well formed, and they name one record");
  if (opens === null)
    findings.skipped(
      "commitment",
      documents.hasDisclosure ? "there is no line or exhibit to open" : "there is no disclosure",
    );
  else findings.checked("commitment", "the salt and the content hash to payload_hash");
  const peers = [line && "line", receipts.some(Boolean) && "receipt"].filter(Boolean);
  if (exhibit && peers.length > 0) findings.checked("exhibit", `the record is that of the ${peers.join(" and the ")}`);
  else
    findings.skipped(
      "exhibit",
      exhibit
        ? "there is no line or receipt to compare it with"
        : "there is no exhibit, so nothing ties the line to its receipt",
    );
  findings.skipped("vendor-proof", VENDOR_PROOF_SKIPPED);

  const commitments = [line?.payload_hash ?? exhibit?.record.payload_hash].filter((stated) => stated !== undefined);
  return {
    pairable: { commitments, wants: documents.hasDisclosure ? [] : commitments },
    heads: exhibit ? [digitsOf(exhibit.hash)] : [],
    headName: "record hash",
    reachOf: exhibit ? undefined : () => reachOfRecord(findings),
    content: { opened: opens ? 1 : 0, total: 1 },
    actions: loneActions(documents, opens === true),
    register: () => [
      {
        id: id ?? null,
        time: exhibit?.record.timestamp ?? receipts.at(-1)?.timestamp ?? line?.timestamp ?? null,
        action: (exhibit?.record ?? line)?.action_type ?? null,
        authority: (exhibit?.record ?? line)?.actor_authority ?? null,
        opens,
        record_hash: exhibit?.hash ?? null,
        problem: null,
      },
    ],
    open: openerOf(documents, opens, disclosure?.name, findings, host),
    established: compared
      ? {
          evidence: opens
            ? "the commitment opens, and the documents agree"
            : "the documents agree; the commitment was not opened",
        }
      : {},
    checks: RECORD_CHECKS,
    notCovered: uncoveredFiles(pack.files, documents),
    fields: {
      record_id: id ?? null,
      record_hash: exhibit?.hash ?? null,
      commitment_opens: opens,
      vendor_proof: "not-checked",
      unchecked_keys: exhibit
        ? [...exhibit.anchor.uncheckedKeys, ...exhibit.unhashedKeys.map((key) => `record.${key}`)]
        : [],
    },
  };
}
