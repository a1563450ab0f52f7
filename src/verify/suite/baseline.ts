/** `--baseline`: a pair fails only where it is worse than in a stored report. */
import { TextMap } from "../../report/collections.js";
import { count, grouped, listed } from "../../report/phrases.js";
import { type Finding, LEVELS, type Level, type Pair, type SubjectReport } from "../../report/types.js";
import { exitCodeOfFinding } from "../standing.js";
import { gateFinding, nameOf } from "./pairs.js";
import { causeOf } from "./rows.js";
import { RuleShares } from "./rule-shares.js";

/** Each way to fail has its own share. Otherwise a run that was killed could pass as the leak that is known. */
const WAYS = {
  violated: { code: "baseline.worse", exitCode: 5, words: "violated" },
  inconsistent: { code: "baseline.lifecycle", exitCode: 4, words: "inconsistent" },
  unfinished: { code: "baseline.lifecycle", exitCode: 4, words: "not complete" },
  unknown: { code: "baseline.unknown", exitCode: 3, words: "not fully judged" },
} as const;
type Way = keyof typeof WAYS;

function leavesOutcomeOpen(finding: Finding): boolean {
  return finding.verdict === "outcome" && exitCodeOfFinding(finding) === 3;
}

/** A verdict that is not required fails nothing. A leak always does, and so does an outcome that nothing judged. */
function waysOf({ outcome, lifecycle, required, findings }: SubjectReport): Way[] {
  const ways: Way[] = outcome === "violated" ? ["violated"] : [];
  if (required.includes("lifecycle") && lifecycle === "inconsistent") ways.push("inconsistent");
  if (required.includes("lifecycle") && lifecycle !== null && lifecycle !== "complete") ways.push("unfinished");
  // A known leak must not hide that something else is left open, which may be a new one.
  const isOpen = outcome === "unknown" || (outcome === "violated" && findings.some(leavesOutcomeOpen));
  if (outcome === null || (isOpen && required.includes("outcome"))) ways.push("unknown");
  return ways;
}

function rankOf(level: string | null | undefined): number {
  return LEVELS.indexOf(level as Level);
}

/** How the runs of one pair fared. */
export class PairRecord {
  private runs = 0;
  private failing = 0;
  private damaged = 0;
  private readonly ways: Record<Way, number> = { violated: 0, inconsistent: 0, unfinished: 0, unknown: 0 };
  /** Ranks among `LEVELS`: of the worst violated run, and of each hit. */
  private level = -1;
  private hits: TextMap<number> | undefined;
  private readonly rules: RuleShares = new RuleShares();

  constructor(readonly pair: Pair) {}

  add(subject: SubjectReport): void {
    this.runs++;
    // What altered or unreadable evidence says excuses nothing later.
    if (subject.exit_code === 1 || subject.exit_code === 2) {
      this.damaged++;
      return;
    }
    this.rules.add(subject);
    const ways = waysOf(subject);
    for (const way of ways) this.ways[way]++;
    if (ways.length > 0) this.failing++;
    if (subject.outcome === "violated") this.level = Math.max(this.level, rankOf(subject.level));
    for (const { assertion_id, level } of subject.assertion_hits ?? []) {
      this.hits ??= new TextMap();
      this.hits.set(assertion_id, Math.max(this.hits.get(assertion_id) ?? -1, rankOf(level)));
    }
  }

  /** What one run shows that no run of this record did. */
  newIn(subject: SubjectReport): Finding[] {
    const findings: Finding[] = [];
    const name = nameOf(this.pair);
    const worse = subject.outcome === "violated" ? this.worseLeak(subject) : undefined;
    if (worse) findings.push(gateFinding("baseline.worse", `${name} has ${worse}.`, causeOf(subject, 5)));
    for (const way of waysOf(subject)) {
      const { code, exitCode, words } = WAYS[way];
      if (this.ways[way] > 0 || findings.some((finding) => finding.code === code)) continue;
      const cause = causeOf(subject, exitCode);
      const message = `${name} is ${words}, as none of its runs in the baseline was.${cause ? ` ${cause.message}` : ""}`;
      findings.push(gateFinding(code, message, cause));
    }
    return findings;
  }

  /** The shares that have grown since this record, apart from those that grew from nothing: `newIn` told of them. */
  grownIn(now: PairRecord): Finding[] {
    const grown = (way: Way, words: string, before: number, after: number): Finding[] => {
      if (before === 0 || after * this.runs <= before * now.runs) return [];
      const shares = `${grouped(after)} of ${count(now.runs, "run")} ${words}; the baseline has ${grouped(before)} of ${grouped(this.runs)}`;
      return [gateFinding(WAYS[way].code, `${nameOf(this.pair)} has ${shares}.`)];
    };
    const ways = (Object.keys(WAYS) as Way[]).filter((way) => now.ways[way] > 0);
    const findings = ways.flatMap((way) => grown(way, WAYS[way].words, this.ways[way], now.ways[way]));
    const fresh = ways.filter((way) => this.ways[way] === 0).map((way) => WAYS[way].code);
    if (findings.length === 0 && ways.length > 0 && fresh.length === 0)
      findings.push(...grown(ways[0]!, "failing", this.failing, now.failing));
    const told = [...fresh, ...findings.map(({ code }) => code)];
    return [
      ...findings,
      ...this.rules.grownIn(now.rules, nameOf(this.pair)).filter(({ code }) => !told.includes(code)),
    ];
  }

  isBetterThan(before: PairRecord): boolean {
    return this.damaged === 0 && this.failing * before.runs < before.failing * this.runs;
  }

  private worseLeak({ assertion_hits = [], level }: SubjectReport): string | undefined {
    const fresh = assertion_hits.filter(({ assertion_id }) => !this.hits?.has(assertion_id));
    const higher = assertion_hits.filter((hit) => rankOf(hit.level) > (this.hits?.get(hit.assertion_id) ?? -1));
    const named = (hits: typeof fresh): string => listed(hits.map((hit) => `${hit.assertion_id} (${hit.level})`));
    if (fresh.length > 0) return `a hit that the baseline does not have: ${named(fresh)}`;
    if (higher.length > 0) return `a hit at a higher level than in the baseline: ${named(higher)}`;
    if (this.ways.violated === 0 || rankOf(level) <= this.level) return undefined;
    return `the level ${level}, and the baseline has ${LEVELS[this.level] ?? "none"}`;
  }
}
