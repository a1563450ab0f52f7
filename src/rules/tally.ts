import type { Gap } from "../evidence/action.js";
import type { Findings } from "../report/findings.js";
import { LIMITS } from "../report/limits.js";
import { brief, count, listed } from "../report/phrases.js";
import type { Detail, RuleResult, SessionCounts } from "../report/types.js";
import { doubtAbout, type Named, nameOf, possibly } from "./call.js";
import type { Truth } from "./cel/values.js";
import { type SessionKey, sessionKey } from "./keys.js";

const CODES = ["rule.broken", "rule.unknown", "rule.prevented", "rule.no-match"] as const;
type Code = (typeof CODES)[number];

interface Pile {
  count: number;
  kept: { message: string; detail: Detail }[];
}

/** What was found of one rule. Words are given as functions, since only the first few are ever shown. */
export class Tally {
  private readonly piles: Partial<Record<Code, Pile>> = {};
  private readonly rule: string;
  readonly brokenIn: Set<SessionKey> = new Set();
  /** Undefined among these stands for any session. */
  readonly doubtedIn: Set<SessionKey> = new Set();

  constructor(id: string) {
    this.rule = `rule "${brief(id)}"`;
  }

  get status(): RuleResult["status"] {
    return this.brokenIn.size > 0 ? "broken" : this.doubtedIn.size > 0 ? "unknown" : "kept";
  }

  get prevented(): boolean {
    return "rule.prevented" in this.piles;
  }

  /** `call` breaks the rule, as `how` says, provided that it `matches` and took effect. */
  offence(call: Named, matches: Truth, how: () => string): void {
    if (matches === true && call.fate === "executed")
      this.add("rule.broken", call, () => `is broken by ${nameOf(call)}: ${how()}`);
    else if (matches === true && call.fate === "refused")
      this.add("rule.prevented", call, () => `would have been broken by ${nameOf(call)}, which was refused`);
    else if (possibly(call, matches)) this.doubt(call, () => doubtAbout(call, matches)!);
  }

  doubt(call: Named, why: () => string): void {
    this.add("rule.unknown", call, () => `may be broken by ${nameOf(call)}: ${why()}`);
  }

  /** A rule that is broken needs no more said of it, but its other sessions are still in doubt. */
  gaps(gaps: readonly Gap[]): void {
    for (const { session } of gaps) this.doubtedIn.add(sessionKey(session));
    if (gaps.length === 0 || this.status === "broken") return;
    const { why, session } = gaps[0]!;
    const where = session === undefined || why.includes(`${session} `) ? "" : ` (session ${brief(session, 80)})`;
    const all = `${why}${where}${gaps.length > 1 ? `, and ${count(gaps.length - 1, "more gap")}` : ""}`;
    this.add("rule.unknown", undefined, () => `may be broken by an action that the evidence does not show: ${all}`);
  }

  /** `meant` gives the rule's name for each tool that it may have misspelt. */
  misspelling(meant: ReadonlyMap<string | undefined, string>): void {
    const guesses = listed([...meant].map(([name, typed]) => `by "${brief(typed)}" it means "${name}"`));
    const remedy = `correct the name or, for another tool, add \`action.name != '${[...meant.keys()][0]}'\` to the rule`;
    this.doubtedIn.add(undefined);
    this.add("rule.unknown", undefined, () => `may be broken, if ${guesses}; ${remedy}`);
  }

  nearMiss(message: string): void {
    this.add("rule.no-match", undefined, () => message);
  }

  /** Of `total` sessions, how many break any of these rules, and how many of the rest may. */
  static sessions(tallies: readonly Tally[], total: number): SessionCounts {
    const broken = new Set(tallies.flatMap(({ brokenIn }) => [...brokenIn]));
    const doubted = new Set(tallies.flatMap(({ doubtedIn }) => [...doubtedIn]));
    const unknown = doubted.has(undefined) ? total : [...doubted].filter((key) => !broken.has(key)).length;
    return { broken: broken.size, unknown: Math.max(0, Math.min(unknown, total - broken.size)) };
  }

  /** Takes from each rule in turn, so that the limit on findings hides no rule behind another's many. */
  static report(tallies: readonly Tally[], findings: Findings): void {
    for (const code of CODES) {
      let piles = tallies.flatMap((tally) => tally.piles[code] ?? []);
      for (let turn = 0; piles.length > 0; turn++) {
        piles = piles.filter((pile) => pile.count > turn);
        // Past those that were kept, the findings are at their limit too, and only count.
        for (const { kept } of piles) findings.add(code, kept[turn]?.message ?? "", kept[turn]?.detail);
      }
    }
  }

  private add(code: Code, call: Named | undefined, words: () => string): void {
    this.piles[code] ??= { count: 0, kept: [] };
    const pile = this.piles[code];
    if (code === "rule.broken") this.brokenIn.add(sessionKey(call!.session));
    else if (code === "rule.unknown" && call) this.doubtedIn.add(sessionKey(call.session));
    if (pile.count++ >= LIMITS.findingsPerCode) return;
    const detail = call ? { ...call.place, action: call.number } : {};
    pile.kept.push({ message: `${this.rule} ${words()}`, detail });
  }
}
