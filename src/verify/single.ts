import { listed } from "../report/phrases.js";
import { Refusal, usageError } from "../report/refusal.js";
import type { ReportHead, SubjectKind, SubjectReport } from "../report/types.js";
import type { Root, Subject } from "../source/discover.js";
import { type Checked, checkSubject } from "./check-subject.js";
import type { Session } from "./settings.js";
import type { Verification } from "./verification.js";

export interface Single extends Checked {
  subject: Subject;
  report: SubjectReport;
}

/** What a command's own report has in common with `verify`'s. */
export interface Investigation extends Omit<ReportHead, "schema"> {
  subjects: SubjectReport[];
}

const NOUNS: Record<SubjectKind, string> = {
  run: "a run",
  record: "a record",
  exhibit: "an exhibit",
  records: "an evidence directory",
};

/** Verifies the one subject at `root`, on this thread, for a command that goes on to use what the checks learned. */
export async function checkSingle(
  root: Root,
  kinds: readonly SubjectKind[],
  verification: Verification,
  session: Session,
): Promise<Single> {
  let single: Single | undefined;
  const wanted = kinds.map((kind) => NOUNS[kind]).join(" or ");
  for await (const subject of verification.subjects([root])) {
    // What lies below a subject that was named is not what was asked about.
    if (single && /^!?$/.test(single.subject.key)) break;
    if (single)
      throw usageError(
        `${root.path} holds more than one subject (${listed([single.subject.path, subject.path])}); give ${wanted}`,
      );
    if (subject.kind !== "unreadable" && !kinds.includes(subject.kind))
      throw usageError(`${subject.path} is ${NOUNS[subject.kind]}; give ${wanted}`);
    const checked = await checkSubject(subject, session);
    const [refusal] = checked.conclusion.findings;
    if (!checked.run && !checked.record && !checked.directory)
      throw new Refusal("input.unreadable", `${checked.conclusion.path}: ${refusal!.message}`);
    single = { ...checked, subject, report: verification.account({ ...checked, runId: checked.conclusion.run_id })! };
  }
  if (!single) throw usageError(`${root.path} holds no evidence; give ${wanted}`);
  return single;
}
