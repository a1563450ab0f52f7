import { asRefusal } from "../report/refusal.js";
import type { Report, SubjectReport } from "../report/types.js";
import type { Root } from "../source/folders.js";
import { concludeUnreadable } from "../verify/conclude.js";
import { type SearchJob, searchJob } from "../verify/search/job.js";
import { groupOf, Ration } from "../verify/search/ration.js";
import type { Session } from "../verify/settings.js";
import { verifyRoots } from "../verify/verification.js";
import { type Explanation, explanationOf } from "./explain.js";

/** How many subjects that pass, and how many others, are explained in one report. */
const EXPLAINED = 25;

export function explainJob(groups: string): SearchJob<Explanation> {
  return searchJob({
    name: `explain:${groups}`,
    isAside: true,
    async run({ evidence, conclusion }, { settings }) {
      if (!evidence?.actions || settings.scope !== "verify" || !groups.includes(groupOf(conclusion.exit_code)))
        return {};
      try {
        return { extra: await explanationOf(evidence, conclusion.findings, {}) };
      } catch (error) {
        return { conclusion: concludeUnreadable(conclusion, asRefusal(error), settings) };
      }
    },
  });
}

/** `verify`, which also hands over what happened in the first subjects, for an HTML report to draw. */
export async function verifyAndExplain(
  roots: readonly Root[],
  session: Session,
  onExplanation: (subject: SubjectReport, explanation: Explanation) => void,
  onSubject?: (subject: SubjectReport) => void,
): Promise<Report> {
  const subjects: SubjectReport[] = [];
  const job = new Ration(explainJob, { passing: EXPLAINED, other: EXPLAINED }, session.settings);
  const take = (subject: SubjectReport, explanation: Explanation | undefined): void => {
    if (explanation && job.admits(subject)) onExplanation(subject, explanation);
    if (onSubject) onSubject(subject);
    else subjects.push(subject);
  };
  return { ...(await verifyRoots(roots, session, take, job)), subjects };
}
