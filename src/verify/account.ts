import { ascending, TextMap } from "../report/collections.js";
import { worse } from "../report/exit-code.js";
import { Findings } from "../report/findings.js";
import { brief, count } from "../report/phrases.js";
import { asRefusal, Refusal } from "../report/refusal.js";
import type { ExitCode, ReportHead, SubjectReport } from "../report/types.js";
import { VERSION } from "../report/version.js";
import type { GivenSeal } from "../trust/seal/check-seals.js";
import { sealsFor } from "../trust/seal/routing.js";
import { CODES, kindOf } from "./catalogue.js";
import type { Conclusion } from "./conclude.js";
import { masked } from "./masked.js";
import { floorOf } from "./requirements.js";
import type { Result } from "./search/job.js";
import { gateOf, type Session } from "./settings.js";
import { belongsTo, withMark } from "./shard.js";
import { exitCodeOfFindings, Totals } from "./standing.js";
import { subjectReport } from "./subject-report.js";
import type { Gate } from "./suite/gate.js";

/** Counts the subjects of one call, and then accounts for each pin and seal that none of them matched. */
export class Account {
  readonly findings: Findings = new Findings(CODES);
  readonly excluded: string[] = [];
  /** Of every subject so far. */
  readonly canaries: Set<string> = new Set();
  /** For a command with an exit code of its own: what fails it whatever it finds. */
  floor: ExitCode = 0;
  private readonly unmatchedPins: Set<string>;
  /** Each with the id that it claims. */
  private readonly unusedSeals: Map<GivenSeal, string>;
  private readonly firstPathOfId: TextMap<string> = new TextMap();
  private readonly totals: Totals = new Totals();
  private readonly gate: Gate | undefined;
  /** With those of the other shards. */
  private allSubjects = 0;
  private tree = 0;
  private indexes = 0;
  private unread = 0;
  private isMasked = false;
  /** The subjects with canaries that the latest one lies in, or is. */
  private enclosing: { path: string; canaries: readonly string[] }[] = [];

  constructor(private readonly session: Session) {
    const { settings, host } = session;
    this.gate = gateOf(settings);
    const own = (name: string): boolean => belongsTo(settings.shard, name, host);
    this.unmatchedPins = new Set([...(settings.asks.pins ?? [])].filter(own));
    this.unusedSeals = new Map(
      [...(settings.asks.seals?.byId ?? [])].flatMap(([id, seals]) => (own(id) ? seals.map((seal) => [seal, id]) : [])),
    );
  }

  /** Returns the subject's report, unless it is another shard's. */
  add({
    conclusion,
    id,
    version,
    matchedPins,
    isUnread,
    canaries,
    isMasked,
    mark = 0,
  }: Result): SubjectReport | undefined {
    const { settings } = this.session;
    for (const pin of matchedPins) this.unmatchedPins.delete(pin);
    for (const canary of canaries) this.canaries.add(canary);
    if (id !== undefined && settings.asks.seals)
      for (const seal of sealsFor(settings.asks.seals, { id, version })) this.unusedSeals.delete(seal);
    if (isUnread) this.unread++;
    this.allSubjects++;
    this.tree = withMark(this.tree, mark);
    if (!conclusion) return undefined;
    const { path, exit_code, checks } = conclusion;
    // A subject that was held against the one seal has said whether it is that seal's.
    if (settings.asks.seals?.single && checks.some((check) => check.id === "seal")) this.unusedSeals.clear();
    if (id !== undefined) {
      const first = this.firstPathOfId.get(id);
      if (first === undefined) this.firstPathOfId.set(id, path);
      else this.findings.add("tree.duplicate-run", `The id ${brief(id)} is that of both ${first} and ${path}.`);
    }
    this.floor = worse(this.floor, floorOf(conclusion, settings));
    this.isMasked ||= isMasked;
    if (kindOf(conclusion)?.isIndex) this.indexes++;
    this.totals.add(exit_code);
    const report = subjectReport(this.maskedWithin(conclusion, canaries));
    this.gate?.judge(report);
    return report;
  }

  /** What lies inside a subject, such as an archive that is not read, may bear that subject's canary in its name. */
  private maskedWithin(conclusion: Conclusion, canaries: readonly string[]): Conclusion {
    const { path } = conclusion;
    this.enclosing = this.enclosing.filter((outer) => path.startsWith(outer.path));
    const around = this.enclosing.flatMap((outer) => outer.canaries);
    if (canaries.length > 0) this.enclosing.push({ path, canaries });
    const shown = around.length > 0 ? masked(conclusion, around, this.session.settings) : conclusion;
    this.isMasked ||= shown !== conclusion;
    return shown;
  }

  /** Call once, after the last subject. `needsSubject` is false where reading files was the job. */
  finish(needsSubject = true): ReportHead {
    const { findings, totals } = this;
    const { summary } = totals;
    const { shard, checkedAgainst, notApplied } = this.session.settings;
    this.reportUnmatched();
    if (summary.subjects === 0 && needsSubject && !findings.has("unreadable")) {
      if (shard && shard.count > 1)
        findings.add("tree.empty-shard", `No subject falls to shard ${shard.index} of ${shard.count}.`);
      else findings.add("input.no-evidence", "No evidence was given.");
    }
    // What the reader asks is for the subjects that an index lists, so an index alone must not pass.
    if (this.indexes > 0 && this.indexes === this.allSubjects && totals.exitCode === 0 && needsSubject)
      findings.add("input.no-evidence", "Only a list of subjects was checked, and none of those that it lists.");
    const gate = this.gate?.finish(findings, !shard || shard.count === 1);
    for (const source of gate?.left_to_report ?? [])
      findings.add(
        "report.left",
        `This is one shard, so whether every run of the ${source} is there is left to report.`,
      );
    const general = exitCodeOfFindings(findings.list);
    this.floor = worse(this.floor, general);
    return {
      schema: "evidence-report/1",
      tool_version: VERSION,
      exit_code: worse((this.gate?.totals ?? totals).exitCode, general),
      summary,
      ...(shard && { shard: { ...shard, all_subjects: this.allSubjects, tree: this.tree.toString(16) } }),
      ...(gate && { gate }),
      checked_against: checkedAgainst,
      not_applied: notApplied,
      excluded: this.excluded,
      masked: this.isMasked,
      // Findings of the search and of its results interleave as the threads happen to run.
      findings: findings.list.toSorted((a, b) => ascending(a.code, b.code)),
      findings_omitted: findings.omitted(),
    };
  }

  /** A report as it may leave the core. `done` are its fields that were masked subject by subject. */
  release<Head extends Pick<ReportHead, "masked">, Done extends object>(head: Head, done?: Done): Head & Done {
    const shown = masked(head, [...this.canaries], this.session.settings);
    return { ...shown, ...done, masked: shown.masked || shown !== head } as Head & Done;
  }

  /** An error as it may leave the core. */
  refusal(error: unknown): Refusal {
    const { code, message, place } = asRefusal(error);
    const shown = masked({ message, place }, [...this.canaries], this.session.settings);
    return new Refusal(code, shown.message, shown.place);
  }

  /** What could not be read may be the very thing that is looked for, so then nothing is called missing. */
  private reportUnmatched(): void {
    const { findings, unread } = this;
    const doubt = `It may be among the ${count(unread, "subject")} that could not be read.`;
    for (const pin of this.unmatchedPins) {
      if (unread > 0) findings.add("trust.undecided", `Nothing that was read matches the pin ${pin}. ${doubt}`);
      else findings.add("trust.pin-unmatched", `Nothing matches the pin ${pin}.`, { expected: pin });
    }
    for (const [{ file }, id] of this.unusedSeals) {
      if (unread > 0) findings.add("trust.undecided", `Nothing that was read matches the seal ${file}. ${doubt}`);
      else
        findings.add(
          "trust.seal-orphan",
          `Nothing matches the seal ${file}: ${brief(id) || "its subject"} is missing.`,
        );
    }
  }
}
