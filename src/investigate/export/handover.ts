/** Chooses what a handover holds, or says why there must be none. Nothing here writes a file. */
import type { StatedFilter } from "../../evidence/capabilities.js";
import type { Evidence } from "../../evidence/evidence.js";
import { type Excerpt, HANDOVER_LIST, HANDOVER_SCHEMA, type HandoverList } from "../../evidence/handover.js";
import { encodeText } from "../../json/bytes.js";
import { LIMITS, tooLarge } from "../../report/limits.js";
import { count, listed } from "../../report/phrases.js";
import { usageError } from "../../report/refusal.js";
import type { ExitCode } from "../../report/types.js";
import { bytesFile, fileOf, type NamedBytes, type Package } from "../../source/tree.js";
import { kindOf } from "../../verify/catalogue.js";
import type { Session } from "../../verify/settings.js";
import type { Investigation, Single } from "../../verify/single.js";
import { scanFile } from "../scan/files.js";
import type { Selection } from "../selection.js";

export interface Handover extends Excerpt {
  list: HandoverList;
}

export type Objection = { exitCode: ExitCode; why: string };

export function requireExportable({ evidence, report }: Single): void {
  if (evidence.excerpt) return;
  const why = evidence.content
    ? "has one commitment, so there is nothing to choose from; hand it over as it is"
    : "keeps its content in the clear and not behind salted commitments, so nothing can be withheld from it and leave it whole";
  throw usageError(`${report.path} cannot be exported: it is ${kindOf(report)!.noun}, which ${why}`);
}

/** `floor` is what fails the call whatever is chosen. The lifecycle and the outcome have no part in it. */
export function objectionTo({ subjects, findings }: Investigation, floor: ExitCode): Objection | undefined {
  if (floor === 0) return undefined;
  const invalid = subjects.find(({ evidence_valid }) => evidence_valid === false);
  if (invalid)
    return { exitCode: floor, why: `the evidence in ${invalid.path} is invalid: ${invalid.reasons.evidence}` };
  const all = [...subjects.flatMap((subject) => subject.findings), ...findings];
  const cause = all.find(({ severity, verdict }) => severity === "error" && (verdict ?? "trust") === "trust");
  return { exitCode: floor, why: cause?.message ?? "the evidence does not have what is required" };
}

async function listedActions({ actions }: Evidence, chosen: readonly number[]): Promise<HandoverList["actions"]> {
  const listing: HandoverList["actions"] = [];
  for await (const batch of actions!.list(new Set(["id", "name", "time"]), new Set(chosen)))
    for (const { id = null, name = null, time = null } of batch) listing.push({ id, name, time });
  return listing;
}

/** An attachment may hold anything, and so the content of an action that was not chosen. */
async function attached(excerpt: Excerpt, pack: Package, isAsked: boolean): Promise<Excerpt> {
  const { attachments, files, left_out } = excerpt;
  if (isAsked && !attachments) throw usageError("--attachments applies only to a recorded run");
  let room = files.reduce((left, { bytes }) => left - bytes.length, LIMITS.heldInMemory);
  for (const name of attachments ?? []) {
    if (!isAsked) {
      left_out.push({ name, why: "may hold anything; a seal of the run that covers it needs --attachments" });
      continue;
    }
    const file = fileOf(pack, name)!;
    room -= file.size();
    if (room < 0) throw tooLarge("what was chosen", LIMITS.heldInMemory);
    files.push({ name, bytes: await file.read(LIMITS.heldInMemory) });
  }
  return excerpt;
}

export async function handoverOf(
  { evidence, report, located }: Single,
  { chosen, total, undecided }: Selection,
  filter: StatedFilter,
  withAttachments: boolean,
  { host }: Session,
): Promise<Handover> {
  const excerpt = await attached(await evidence.excerpt!(chosen), located.subject.pack, withAttachments);
  const stated = {
    records: excerpt.records,
    filter,
    source: { actions: total, undecided: undecided.length, lifecycle: report.lifecycle },
    actions: await listedActions(evidence, chosen),
  };
  const id = host.sha256(JSON.stringify([evidence.id, stated])).slice(0, 16);
  const list: HandoverList = { schema: HANDOVER_SCHEMA, id, ...stated };
  const bytes = encodeText(`${JSON.stringify(list, null, 2)}\n`);
  return { ...excerpt, list, files: [{ name: HANDOVER_LIST, bytes }, ...excerpt.files] };
}

/** The scan's own reading finds a value in a disclosure's base64, and however JSON escapes it. */
export async function forbiddenIn(
  files: readonly NamedBytes[],
  { located, evidence }: Single,
  session: Session,
): Promise<Objection | undefined> {
  const { forbidden } = session.settings;
  if (forbidden.length === 0) return undefined;
  const scan = { format: located.format.id, variant: evidence.variant, canaries: [], forbidden, allow: undefined };
  const holding: string[] = [];
  for (const { name, bytes } of files) {
    const exposures = await scanFile(bytesFile(name, bytes), { ...scan, name }, session);
    if (exposures.some(({ code }) => code === "scan.forbidden")) holding.push(name);
  }
  if (holding.length === 0) return undefined;
  return {
    exitCode: 5,
    why: `a value that the policy forbids is in ${count(holding.length, "file")}: ${listed(holding)}`,
  };
}
