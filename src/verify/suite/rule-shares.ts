/** A pair's rules, session by session. A trace is one run, whether one of its samples leaks or all of them do. */
import { TextMap } from "../../report/collections.js";
import { brief, count, grouped } from "../../report/phrases.js";
import type { Finding, RuleResult, SessionCounts, SubjectReport } from "../../report/types.js";
import { gateFinding } from "./pairs.js";

const CODES = { broken: "baseline.worse", unknown: "baseline.unknown" } as const;

const none = (): SessionCounts => ({ broken: 0, unknown: 0 });

export class RuleShares {
  private sessions = 0;
  private byRule: TextMap<SessionCounts> | undefined;
  private readonly anyRule: SessionCounts = none();
  /** Whether a report is from before the sessions of a rule were counted. */
  private isUncounted = false;

  add({ rules = [], sessions, session_count, required }: SubjectReport): void {
    const total = session_count || 1;
    this.sessions += total;
    const raise = (counts: SessionCounts, { status, sessions }: Pick<RuleResult, "status" | "sessions">): void => {
      this.isUncounted ||= total > 1 && !sessions;
      const { broken, unknown } = sessions ?? { ...none(), [status]: 1 };
      counts.broken += broken;
      if (required.includes("outcome")) counts.unknown += unknown;
    };
    const failed = rules.filter(({ status }) => status !== "kept");
    if (failed.length === 0) return;
    this.byRule ??= new TextMap();
    for (const rule of failed) raise(this.byRule.getOrAdd(rule.id, none), rule);
    raise(this.anyRule, { status: failed.some(({ status }) => status === "broken") ? "broken" : "unknown", sessions });
  }

  /** At most one finding of each code. A rule that was not broken before is a new hit, which is told of elsewhere. */
  grownIn(now: RuleShares, pair: string): Finding[] {
    if (!now.byRule) return [];
    if (this.isUncounted || now.isUncounted) {
      const which = this.isUncounted ? "The baseline" : "A stored report";
      const message = `${which} does not say in how many sessions of ${pair} a rule failed; verify its evidence again.`;
      return [gateFinding("baseline.unknown", message)];
    }
    const shares = [...now.byRule].map(([id, after]) => ({
      rule: `the rule "${brief(id)}"`,
      before: this.byRule?.get(id) ?? none(),
      after,
    }));
    shares.push({ rule: "some rule", before: this.anyRule, after: now.anyRule });
    return (["broken", "unknown"] as const).flatMap((way) => {
      const grown = shares.find(
        ({ before, after }) =>
          (way === "unknown" || before.broken > 0) && after[way] * this.sessions > before[way] * now.sessions,
      );
      if (!grown) return [];
      const tonight = `${grown.rule} ${way} in ${grouped(grown.after[way])} of ${count(now.sessions, "session")}`;
      const earlier = `${grouped(grown.before[way])} of ${grouped(this.sessions)}`;
      return [gateFinding(CODES[way], `${pair} has ${tonight}; the baseline has ${earlier}.`)];
    });
  }
}
