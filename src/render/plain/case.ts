/** A whole check as the offline page and the HTML report show it: the answer, the totals, then each subject. */
import { type Block, type Cell, cell, facts, heading } from "../../report/blocks.js";
import { count } from "../../report/phrases.js";
import { type Report, type SubjectReport, VERDICTS } from "../../report/types.js";
import { exitCodeOfFinding, rankOfExit, standingOf } from "../../verify/standing.js";
import { type Overview, OverviewTally } from "../overview/overview.js";
import { causesView } from "../views/causes.js";
import { byImportance, findingsBlock, omittedNote } from "../views/findings.js";
import { basisOf } from "../views/head.js";
import { matrixView } from "../views/matrix.js";
import { verdictTotals } from "../views/overview.js";
import { titleOf, verdictCell } from "../views/subject.js";
import { plainBlocks } from "./advice.js";
import { type Headline, headlineOf, type Reach } from "./headline.js";
import { reservationOf } from "./points.js";
import { type Learned, type SubjectView, subjectView } from "./subject.js";

export type { SubjectView } from "./subject.js";

export interface Row {
  path: string;
  /** Its kind, and what it calls itself. */
  note: string | undefined;
  passes: boolean;
  standing: Cell;
  verdicts: Cell[];
  /** Its scenario, its profile and the codes of its findings, for a filter. */
  keywords: string;
}

export interface CaseView {
  headline: Headline;
  /** What was checked, in a few words. */
  name: string;
  /** The totals and the matrix of many subjects, and findings about no one subject. */
  summary: Block[];
  /** The worst first. */
  rows: Row[];
  /** Subjects that have no row. */
  unlisted: number;
  /** Where there is one row. */
  only?: SubjectView;
  /** Whether there is content behind a commitment to show. */
  hasContent: boolean;
  basis: Block[];
}

/** What a page knows of its input, and the report does not. */
export interface Circumstances {
  reach?: Reach;
  given?: readonly { name: string; role: string; note?: string }[];
}

const ROOM = { variants: 20, places: 3, rows: 500, columns: 48, width: 90 } as const;
const STANDINGS = { good: "passed", warn: "not settled", bad: "failed" } as const;

function toneOf(subject: SubjectReport): keyof typeof STANDINGS {
  const standing = standingOf(subject);
  if (standing === 0) return reservationOf(subject)?.tone ?? "good";
  return standing === 2 || standing === 3 || (standing === 4 && subject.lifecycle === "incomplete") ? "warn" : "bad";
}

/** What could not be read comes after what is not settled, and then what passes with a reservation. */
function rankOf(subject: SubjectReport): number {
  if (subject.exit_code === 2) return rankOfExit(3) + 0.25;
  const standing = standingOf(subject);
  return rankOfExit(standing) - (standing === 0 ? { bad: 0.5, warn: 0.25, good: 0 }[toneOf(subject)] : 0);
}

function rowOf(subject: SubjectReport): Row {
  const tone = toneOf(subject);
  const { path, scenario, profile, findings } = subject;
  const title = titleOf(subject);
  return {
    path,
    note: title.type === "title" ? title.note : undefined,
    passes: tone === "good",
    standing: cell(standingOf(subject) === 2 ? "not checked" : STANDINGS[tone], tone),
    verdicts: VERDICTS.flatMap((verdict) => verdictCell(subject, verdict) ?? []),
    keywords: [scenario, profile, ...new Set(findings.map(({ code }) => code))].join(" "),
  };
}

function overviewOf(report: Report): Overview {
  const tally = new OverviewTally();
  for (const subject of report.subjects) tally.add(subject);
  return tally.finish(report);
}

export class Case {
  /** In the order of the rows. */
  private readonly subjects: SubjectReport[];
  private readonly overview: Overview;

  /** With an `overview`, the report needs to hold only the subjects that get a row. */
  constructor(
    private readonly report: Report & { overview?: Overview },
    private readonly learnedOf: (subject: SubjectReport) => Learned | Promise<Learned>,
    readonly circumstances: Circumstances = {},
  ) {
    this.overview = report.overview ?? overviewOf(report);
    // The list of what was given says of these all that there is to say.
    const unused = new Set(circumstances.reach?.unused.map(({ path }) => path));
    const ranks = new Map(report.subjects.map((subject) => [subject, rankOf(subject)]));
    this.subjects = report.subjects
      .filter(({ path }) => !unused.has(path))
      .sort((a, b) => ranks.get(a)! - ranks.get(b)!);
  }

  async view(): Promise<CaseView> {
    const { report, subjects, overview, circumstances } = this;
    const unlisted = report.summary.subjects - report.subjects.length;
    const total = subjects.length + unlisted;
    return {
      headline: headlineOf(report, overview, circumstances.reach),
      name: total === 1 ? subjects[0]!.path : count(total, "subject"),
      summary: plainBlocks(total > 1 ? this.totals() : this.generalFindings()),
      rows: subjects.map(rowOf),
      unlisted,
      only: total === 1 ? await this.subjectView(0) : undefined,
      hasContent: subjects.some(({ content }) => (content?.opened ?? 0) > 0),
      basis: this.basis(),
    };
  }

  async subjectView(row: number): Promise<SubjectView> {
    return subjectView(this.subjects[row]!, await this.learnedOf(this.subjects[row]!));
  }

  private generalFindings(): Block[] {
    const { findings, findings_omitted } = this.report;
    // The headline gives those that fail the report.
    const untold = findings.length > 5 ? findings : findings.filter((finding) => exitCodeOfFinding(finding) === 0);
    return [...findingsBlock(byImportance(untold)), ...omittedNote(findings_omitted)];
  }

  private totals(): Block[] {
    const { overview } = this;
    const { failures, warnings, matrix, head } = overview;
    return [
      heading("Totals"),
      ...facts(VERDICTS.map((verdict) => [verdict, verdictTotals(overview, verdict)])),
      ...causesView("What failed", failures, ROOM),
      ...matrixView(matrix, head.gate !== undefined, ROOM),
      ...causesView("Warnings", warnings, { ...ROOM, variants: 5 }),
    ];
  }

  private basis(): Block[] {
    const { checked_against, tool_version, not_applied } = this.report;
    const trusted = Object.values(checked_against).flat().filter(Boolean);
    const rows = basisOf(this.report).filter(([label]) => !["checked by", "pins", "not applied"].includes(label));
    return facts([
      ["checked by", `tallwright ${tool_version}`],
      ["trusted", trusted.length === 0 && "nothing: no pin, key or policy was given"],
      ...checked_against.pins.slice(0, 100).map((pin): [string, string] => ["pin", pin]),
      ["more pins", checked_against.pins.length > 100 && String(checked_against.pins.length - 100)],
      ...rows,
      ["not applied", not_applied.map(({ key }) => key).join(", ")],
    ]);
  }
}
