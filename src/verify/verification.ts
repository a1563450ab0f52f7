import type { Job } from "../host/jobs.js";
import { ascending } from "../report/collections.js";
import { worse } from "../report/exit-code.js";
import { Findings } from "../report/findings.js";
import { brief, count } from "../report/phrases.js";
import type { ExitCode, Report, ReportHead, SubjectReport } from "../report/types.js";
import { VERSION } from "../report/version.js";
import { Discovery, type Root, type Subject } from "../source/discover.js";
import { checkSubject } from "./check-subject.js";
import type { Conclusion } from "./conclude.js";
import type { Session } from "./settings.js";
import { belongsTo, identifyRun, type Shard } from "./shard.js";
import { subjectReport } from "./subject-report.js";

/** `conclusion` is absent for another shard's subject, which is only identified. */
export interface SubjectResult {
  conclusion?: Conclusion;
  matchedPins: string[];
  runId?: string | null;
}

export type SubjectJob<Result extends SubjectResult = SubjectResult> = Job<
  Subject & { foreign?: boolean },
  Result,
  Session
>;

export const verifySubject: SubjectJob = {
  name: "verify-subject",
  async run(subject, session): Promise<SubjectResult> {
    if (subject.foreign && subject.kind === "run") {
      // Its own shard reports why it cannot be read.
      const { runId, finalHash } = await identifyRun(subject, session).catch(() => ({
        runId: undefined,
        finalHash: undefined,
      }));
      return { runId, matchedPins: finalHash ? [finalHash] : [] };
    }
    const { conclusion, matchedPins } = await checkSubject(subject, session);
    return { conclusion: subject.foreign ? undefined : conclusion, matchedPins, runId: conclusion.run_id };
  },
};

/** One call of `verify`: finds the subjects, has each checked, and then accounts for what was expected and not seen. */
export class Verification {
  readonly findings: Findings = new Findings();
  private readonly unmatchedPins: Set<string>;
  private readonly unusedSeals: Set<string>;
  private readonly firstPathOfRun: Map<string, string> = new Map();
  private readonly summary: ReportHead["summary"] = { subjects: 0, passed: 0, failed: 0, unreadable: 0 };
  private exitCode: ExitCode = 0;
  private sawRun = false;
  private sawUnvouchedDirectory = false;

  constructor(
    private readonly session: Session,
    private readonly shard?: Shard,
  ) {
    const { settings, host } = session;
    const own = (name: string): boolean => belongsTo(shard, name, host);
    this.unmatchedPins = new Set([...settings.pins].filter(own));
    this.unusedSeals = new Set([...(settings.seals?.byRun.keys() ?? [])].filter(own));
  }

  /** Yields what `job` makes of each subject, in an order that no thread's speed changes. */
  async *results<Result extends SubjectResult>(
    roots: readonly Root[],
    job: SubjectJob<Result>,
  ): AsyncGenerator<Result & { report: SubjectReport }> {
    for await (const result of this.session.spread(job, this.subjects(roots))) {
      const report = this.account(result);
      if (report) yield Object.assign(result, { report });
    }
  }

  async *subjects(roots: readonly Root[]): AsyncGenerator<Subject & { foreign?: boolean }> {
    const { host, settings } = this.session;
    const discovery = new Discovery(host, (path) =>
      this.findings.add("tree.link", `${path} is a link or a special file, and was not followed.`),
    );
    const ranks = new Map(
      roots
        .map(({ path }) => path)
        .sort()
        .map((path, rank) => [path, rank]),
    );
    const looksElsewhere = this.unmatchedPins.size + this.unusedSeals.size > 0;
    for (const root of roots) {
      let found = false;
      for await (const subject of discovery.subjects(root, settings.scope === "chain")) {
        found = true;
        if (belongsTo(this.shard, subject.key, host, ranks.get(root.path))) yield subject;
        else if (looksElsewhere && subject.kind !== "unreadable") yield { ...subject, foreign: true };
      }
      if (!found)
        this.findings.add(
          "input.no-evidence",
          `${root.path} holds no evidence: no run, record, exhibit or evidence directory.`,
        );
    }
  }

  account({ conclusion, matchedPins, runId }: SubjectResult): SubjectReport | undefined {
    for (const pin of matchedPins) this.unmatchedPins.delete(pin);
    if (runId) this.unusedSeals.delete(runId);
    if (!conclusion) return undefined;
    const { path, exit_code } = conclusion;
    if (runId) {
      const first = this.firstPathOfRun.get(runId);
      if (first === undefined) this.firstPathOfRun.set(runId, path);
      else this.findings.add("tree.duplicate-run", `The run id ${brief(runId)} is that of both ${first} and ${path}.`);
    }
    this.sawRun ||= conclusion.kind === "run";
    this.sawUnvouchedDirectory ||= conclusion.kind === "records" && conclusion.trust === "unverified";
    this.summary.subjects++;
    this.summary[exit_code === 0 ? "passed" : exit_code === 2 ? "unreadable" : "failed"]++;
    this.exitCode = worse(this.exitCode, exit_code);
    this.session.progress("subjects", 1);
    return subjectReport(conclusion);
  }

  /** Call once, after the last subject. */
  finish(): ReportHead {
    const { findings, summary, shard } = this;
    const caveat =
      summary.unreadable > 0
        ? ` It may be among the ${count(summary.unreadable, "subject")} that could not be read.`
        : "";
    for (const pin of this.unmatchedPins)
      findings.add("trust.pin-unmatched", `Nothing matches the pin ${pin}.${caveat}`, { expected: pin });
    for (const runId of this.unusedSeals) {
      const { file } = this.session.settings.seals!.byRun.get(runId)![0]!;
      findings.add("trust.seal-orphan", `The run ${brief(runId)} of the seal ${file} is missing.${caveat}`);
    }
    // A directory passes with no outcome, so one put in a run's place must not satisfy a policy about that run.
    if (
      !shard &&
      !this.sawRun &&
      this.sawUnvouchedDirectory &&
      Object.keys(this.session.settings.expectations).length > 0
    ) {
      findings.add("trust.unexpected-run", "The policy says what the run must be, and there is no run.");
    }
    if (summary.subjects === 0 && !findings.has("unreadable")) {
      if (shard && shard.count > 1)
        findings.add("tree.empty-shard", `No subject falls to shard ${shard.index} of ${shard.count}.`);
      else findings.add("input.no-evidence", "No evidence was given.");
    }
    const exitCode = worse(this.exitCode, findings.has("failed") ? 1 : findings.has("unreadable") ? 2 : 0);
    // Findings of the search and of its results interleave as the threads happen to run.
    const ordered = findings.list.toSorted((a, b) => ascending(a.code, b.code));
    return {
      schema: "evidence-report/1",
      tool_version: VERSION,
      exit_code: exitCode,
      summary,
      findings: ordered,
      findings_omitted: findings.omitted(),
    };
  }
}

/** `onSubject` takes each subject as it is ready, in place of the report, which then holds none. */
export async function verifyRoots(
  roots: readonly Root[],
  session: Session,
  shard?: Shard,
  onSubject?: (subject: SubjectReport) => void,
): Promise<Report> {
  const verification = new Verification(session, shard);
  const subjects: SubjectReport[] = [];
  for await (const { report } of verification.results(roots, verifySubject)) {
    if (onSubject) onSubject(report);
    else subjects.push(report);
  }
  return { ...verification.finish(), subjects };
}
