/** Records that were chosen for a reader. It shows nothing of the others, so it has no lifecycle, and needs trust. */
import type { Evidence } from "../../evidence/evidence.js";
import type { Context, Subject } from "../../evidence/format.js";
import { HANDOVER_LIST, HANDOVER_SCHEMA, type HandoverList } from "../../evidence/handover.js";
import { handover as validateList } from "../../generated/record.js";
import type { Host } from "../../host/host.js";
import { Malformed, parsePlain } from "../../json/document.js";
import { jcs } from "../../json/jcs.js";
import { conform } from "../../json/schema.js";
import type { CheckId } from "../../report/checks.js";
import { Findings } from "../../report/findings.js";
import { LIMITS } from "../../report/limits.js";
import { brief, count } from "../../report/phrases.js";
import { Refusal, usageError } from "../../report/refusal.js";
import { bytesOf, plainName } from "../../source/stored.js";
import { joinPath, type Package } from "../../source/tree.js";
import { sealableHandover } from "./binding.js";
import { RECORD_CHECKS } from "./check-record.js";
import { CLOUD_PROOF_CODES } from "./codes.js";
import { LINE } from "./documents.js";
import { type Directory, readDirectory } from "./read-directory.js";
import { evidenceOfRecords } from "./records-evidence.js";
import { checkLinks, findRuptures, findUnconfirmed } from "./sequence.js";

const SELECTION_CHECKS: readonly CheckId[] = [...RECORD_CHECKS, "selection", "pairing"];

type List = HandoverList & { records: string[] };

async function readList(pack: Package, host: Host): Promise<List> {
  const parsed = parsePlain((await bytesOf(pack, HANDOVER_LIST, LIMITS.document, host))!, HANDOVER_LIST);
  const schema = (parsed as { schema?: unknown } | null)?.schema;
  if (typeof schema === "string" && schema !== HANDOVER_SCHEMA)
    throw new Refusal(
      "input.unsupported",
      `${HANDOVER_LIST} is ${brief(schema)}; only ${HANDOVER_SCHEMA} is supported`,
    );
  const list = conform<HandoverList>(validateList, parsed);
  if (list instanceof Malformed) throw list.refusal(HANDOVER_LIST);
  return { ...list, records: list.records ?? [] };
}

function checkListed(list: List, { members }: Subject, { pack, records }: Directory, findings: Findings): void {
  const [listed, given] = [new Set(list.records), new Set(members)];
  for (const { name } of records)
    if (!listed.delete(name))
      findings.add("selection.differs", `The record ${name} is not in ${HANDOVER_LIST}.`, { file: name });
  const folders = new Set(pack.tree.list(pack.base).map(({ name }) => name));
  for (const name of listed) {
    if (!given.has(name) && folders.has(name) && pack.tree.has(joinPath(pack.base, `${name}/${LINE}`)))
      throw usageError(`the record ${name} of this handover was left out; give all of it`);
    findings.add("selection.differs", `The record ${name} is in ${HANDOVER_LIST}, and is not here.`, {
      file: HANDOVER_LIST,
    });
  }
  findings.checked("selection", `the ${count(records.length, "record")} are those that ${HANDOVER_LIST} names`);
}

/** What would fail a directory's lifecycle is still said of the records that are here. */
function warnOfLifecycle({ records }: Directory, findings: Findings): void {
  const seen = new Findings(CLOUD_PROOF_CODES);
  findRuptures(records, seen);
  findUnconfirmed(records, seen);
  checkLinks(records, seen);
  for (const finding of seen.list) findings.add("selection.doubt", finding.message, finding);
}

export async function checkSelection(subject: Subject, context: Context): Promise<Evidence> {
  const { findings, workplace } = context;
  const list = await readList(subject.pack, workplace.host);
  const directory = await readDirectory(subject, context);
  checkListed(list, subject, directory, findings);
  warnOfLifecycle(directory, findings);
  const evidence = evidenceOfRecords(
    directory,
    "a handover shows nothing of the records that were not chosen",
    context,
  );
  const { filter, source, actions } = list;
  return {
    ...evidence,
    ...sealableHandover(directory, list.id, workplace.host.sha256(jcs(list) ?? JSON.stringify(list))),
    notCovered: directory.notCovered.filter((file) => plainName(file) !== HANDOVER_LIST),
    fields: { ...evidence.fields, selection: { filter, source, actions: actions.length } },
    checks: SELECTION_CHECKS,
  };
}
