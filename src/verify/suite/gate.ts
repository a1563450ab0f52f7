/** Holds subjects, as they come, against a suite and a baseline. Where both know a pair, both must hold. */
import { TextMap } from "../../report/collections.js";
import { exitCodeOf, worse } from "../../report/exit-code.js";
import type { Findings } from "../../report/findings.js";
import { nearName } from "../../report/near-name.js";
import { brief } from "../../report/phrases.js";
import {
  type ExitCode,
  type FileIdentity,
  type Finding,
  GATE_SOURCES,
  type GateReport,
  type GateSource,
  type Pair,
  type PairChange,
  type SubjectGate,
  type SubjectReport,
} from "../../report/types.js";
import { exitCodeOfFindings, standingOf, Totals } from "../standing.js";
import { PairRecord } from "./baseline.js";
import { keyOf, nameOf, pairOf } from "./pairs.js";
import { type Expected, judgeBySuite } from "./rows.js";
import { Unpaired } from "./unpaired.js";

export interface Suite {
  file: FileIdentity;
  pairs: Expected[];
}

export interface Baseline {
  file: FileIdentity;
  pairs: TextMap<PairRecord>;
  unpaired: Unpaired;
}

/** Enough names to suggest a near one from. */
const MOST_STRANGERS = 1000;

/** What neither a suite nor a baseline excuses: all that fails a subject but its outcome and its lifecycle. */
function unexcused(subject: SubjectReport): ExitCode {
  const { exit_code, required, findings } = subject;
  if (exit_code !== exitCodeOf(subject, required)) return exit_code;
  const rest = required.filter((verdict) => verdict !== "outcome" && verdict !== "lifecycle");
  return worse(exitCodeOf(subject, rest), exitCodeOfFindings(findings, rest));
}

export function sourceOf({ code }: Pick<Finding, "code">): GateSource | undefined {
  return GATE_SOURCES.find((source) => code.startsWith(`${source}.`));
}

/** Damaged evidence fails by itself, and what it says of its outcome is no news. */
export function gateOfSubject(subject: SubjectReport, by: GateSource[], findings: readonly Finding[]): SubjectGate {
  const floor = unexcused(subject);
  const told = floor === 1 || floor === 2 ? [] : findings.filter((finding) => by.includes(sourceOf(finding)!));
  return { exit_code: worse(floor, exitCodeOfFindings(told)), by, findings: told };
}

export class Gate {
  readonly totals: Totals = new Totals();
  readonly sources: readonly GateSource[];
  private readonly expected: TextMap<Expected> = new TextMap();
  private readonly seen: TextMap<PairRecord> = new TextMap();
  private readonly strangers: Pair[] = [];
  private readonly unpaired: Unpaired = new Unpaired();

  constructor(
    private readonly suite: Suite | undefined,
    private readonly baseline: Baseline | undefined,
  ) {
    this.sources = GATE_SOURCES.filter((source) => (source === "suite" ? suite : baseline));
    for (const pair of suite?.pairs ?? []) this.expected.set(keyOf(pair), pair);
  }

  /** Sets the subject's `gate`. What a stored one says stands, for a source that was not given anew. */
  judge(subject: SubjectReport): void {
    const by = subject.gate?.by.filter((source) => !this.sources.includes(source)) ?? [];
    const findings = subject.gate?.findings.filter((finding) => by.includes(sourceOf(finding)!)) ?? [];
    const pair = this.sources.length > 0 ? pairOf(subject) : undefined;
    if (pair) {
      const key = keyOf(pair);
      const [expected, before] = [this.expected.get(key), this.baseline?.pairs.get(key)];
      if (expected) {
        by.push("suite");
        findings.push(...judgeBySuite(subject, expected));
      } else if (!this.seen.has(key) && this.strangers.length < MOST_STRANGERS) this.strangers.push(pair);
      if (before) {
        by.push("baseline");
        findings.push(...before.newIn(subject));
      }
      this.seen.getOrAdd(key, () => new PairRecord(pair)).add(subject);
    } else if (this.baseline) this.unpaired.add(subject);
    if (by.length > 0) subject.gate = gateOfSubject(subject, by, findings);
    else if (subject.gate) delete subject.gate;
    this.totals.add(standingOf(subject));
  }

  /** Adds what only every run can show to `findings`, unless some runs are elsewhere. */
  finish(findings: Findings, hasEveryRun: boolean): GateReport {
    return {
      suite: this.suite?.file ?? null,
      baseline: this.baseline?.file ?? null,
      left_to_report: hasEveryRun ? [] : [...this.sources],
      summary: this.totals.summary,
      changes: hasEveryRun ? [...this.missingFromSuite(findings), ...this.changesSinceBaseline(findings)] : [],
    };
  }

  private missingFromSuite(findings: Findings): PairChange[] {
    const missing = this.expected.values().filter((pair) => !this.seen.has(keyOf(pair)));
    for (const pair of missing) findings.add("suite.missing", () => `${nameOf(pair)} has no run.${this.hintFor(pair)}`);
    return missing.map(({ scenario, profile }) => ({ scenario, profile, by: "suite", change: "missing" }));
  }

  /** A name that no run has may be misspelt. */
  private hintFor(pair: Pair): string {
    const seen = this.seen.values().map((record) => record.pair);
    for (const key of ["scenario", "profile"] as const) {
      const name = pair[key];
      if (seen.some((other) => other[key] === name)) continue;
      const names = this.strangers.flatMap((other) => other[key] ?? []);
      const near = name === null ? undefined : (nearName(name, names) ?? names.find((one) => one.endsWith(`/${name}`)));
      if (near !== undefined) return ` A run that no row names has the ${key} "${brief(near)}".`;
    }
    return "";
  }

  private changesSinceBaseline(findings: Findings): PairChange[] {
    if (!this.baseline) return [];
    this.baseline.unpaired.reportLost(this.unpaired, findings);
    const changes: PairChange[] = [];
    const note = ({ pair }: PairRecord, change: PairChange["change"]): void =>
      void changes.push({ ...pair, by: "baseline", change });
    for (const [key, before] of this.baseline.pairs) {
      const now = this.seen.get(key);
      const grown = now ? before.grownIn(now) : [];
      for (const { code, message } of grown) findings.add(code, message);
      if (!now) {
        findings.add("baseline.missing", `${nameOf(before.pair)} is in the baseline, and has no run.`);
        note(before, "missing");
      } else if (grown.length > 0) note(before, "worse");
      else if (now.isBetterThan(before)) note(before, "better");
    }
    for (const [key, now] of this.seen) if (!this.baseline.pairs.has(key)) note(now, "new");
    return changes;
  }
}
