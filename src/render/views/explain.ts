import { filterWords } from "../../evidence/filter-words.js";
import type { ExplainReport, Explanation } from "../../investigate/explain.js";
import { type Block, facts, heading, paragraph, proofEndNote } from "../../report/blocks.js";
import { count, grouped } from "../../report/phrases.js";
import type { SubjectReport } from "../../report/types.js";
import { formatOf, kindOf } from "../../verify/catalogue.js";
import { stepOf } from "./actions.js";
import { undecidedView } from "./filter.js";
import { findingsBlock, subjectFindings } from "./findings.js";
import { exitNote, headNotes } from "./head.js";
import { blindSpotsOf, checksOf, factsOf, titleOf, verdictsOf } from "./subject.js";

export function actionsView({ actions, matching, proof_ends }: Explanation, { findings }: SubjectReport): Block[] {
  const steps = actions.map((action) =>
    stepOf(
      action,
      findings.filter((finding) => finding.action === action.number),
    ),
  );
  const advice = "Narrow them with --action, --since, --until or --where, or raise --limit.";
  return [
    ...(matching > actions.length
      ? [
          paragraph(
            `${grouped(actions.length)} of ${count(matching, "action")} are told, those with a finding first. ${advice}`,
          ),
        ]
      : []),
    steps.length > 0 ? { type: "timeline", steps } : paragraph("There is no such action."),
    ...proofEndNote(proof_ends),
  ];
}

/** A format's own story stands in for the plain actions, unless those hold content that it does not show. */
export async function storyOf(explanation: Explanation, subject: SubjectReport): Promise<Block[]> {
  const own = (await formatOf(subject)!.storyView?.(explanation)) ?? [];
  const showsMore = explanation.actions.some((action) => action.arguments !== undefined);
  return own.length > 0 && !showsMore ? own : [...own, ...actionsView(explanation, subject)];
}

function filterView({ filter }: Explanation): Block[] {
  return facts([["filter", filter && filterWords(filter)]]);
}

function told(subject: SubjectReport, story: Block[], verbose: boolean): Block[] {
  return [
    titleOf(subject),
    ...verdictsOf(subject),
    ...factsOf(subject, { command: "explain", verbose }),
    ...findingsBlock(subject.gate?.findings ?? []),
    ...subjectFindings(subject, verbose),
    ...story,
    ...(verbose ? checksOf(subject, true) : []),
    heading("What is not proven"),
    ...blindSpotsOf(subject),
  ];
}

/** The sessions that a ledger lists. Their actions are told together, below them. */
function listedView(listed: readonly SubjectReport[], verbose: boolean): Block[] {
  const passing = listed.filter(({ exit_code }) => exit_code === 0).length;
  const shown = listed.filter(({ exit_code }) => verbose || exit_code !== 0);
  return [
    ...shown.flatMap((each) => [titleOf(each), ...verdictsOf(each), ...subjectFindings(each, verbose)]),
    heading(`The actions of ${count(listed.length, "session")}, of which ${grouped(passing)} passed`),
  ];
}

export async function explainView(report: ExplainReport, verbose: boolean): Promise<Block[]> {
  const [subject, ...others] = report.subjects as [SubjectReport, ...SubjectReport[]];
  const listed = kindOf(subject)!.isIndex ? others.filter(({ format }) => format === subject.format) : [];
  const findings = [subject, ...listed].flatMap((each) => each.findings);
  const story = [
    ...(listed.length > 0 ? listedView(listed, verbose) : []),
    ...filterView(report),
    ...(await storyOf(report, { ...subject, findings })),
    ...undecidedView(report.undecided ?? []),
  ];
  return [
    ...told(subject, story, verbose),
    ...listed.slice(0, 1).flatMap(blindSpotsOf),
    ...headNotes(report),
    ...(report.exit_code === 0 ? [] : [exitNote(report)]),
  ];
}
