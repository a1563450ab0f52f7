import type { Action } from "../evidence/action.js";
import { getOrAdd } from "../report/collections.js";
import { brief } from "../report/phrases.js";
import type { Call, Clause } from "./call.js";
import type { Scope } from "./cel/scope.js";
import { not, type Truth } from "./cel/values.js";
import { Count } from "./count.js";
import { type Keyed, keyOf, type SessionKey, Shape } from "./keys.js";
import { After, NeverAfter } from "./order.js";
import { Tally } from "./tally.js";
import type { ToolNames } from "./tool-names.js";
import type { Rule } from "./types.js";

interface Session {
  key: SessionKey;
  clauses: Clause[];
  per: Shape;
  same: Shape;
}

const ONE_GROUP: Keyed = { key: 0, doubt: undefined };
const UNPLACED = "some actions name no session, and may belong to any";

/** Follows one rule through the actions of one subject. */
export class Watch {
  readonly tally: Tally;
  readonly matched: Record<"when" | "after" | "never_after", number> = { when: 0, after: 0, never_after: 0 };
  private readonly sessions: Map<SessionKey, Session> = new Map();
  private latest: Session | undefined;
  /** The first call that names no session. */
  private unplaced: Call | undefined;
  /** That of the action in hand. */
  private number = 0;
  /** `at_most: 0` forbids, as `when` alone does. */
  private readonly forbids: boolean;
  private readonly limit: number | undefined;

  constructor(
    readonly rule: Rule,
    private readonly scope: Scope,
  ) {
    const { id, require, at_most, after, never_after } = rule.source;
    this.tally = new Tally(id);
    this.forbids = at_most === 0 || (require ?? at_most ?? after ?? never_after) === undefined;
    this.limit = at_most || undefined;
  }

  /** Takes every action, in the order listed. `action` is the one in the scope. */
  see(action: Action, session: SessionKey): void {
    const { rule, scope, matched } = this;
    this.number++;
    const when = scope.evaluate(rule.when) as Truth;
    if (when === true) matched.when++;
    if (when !== false) this.judgeAlone(action, when);
    const after = rule.after ? (scope.evaluate(rule.after) as Truth) : false;
    const neverAfter = rule.never_after ? (scope.evaluate(rule.never_after) as Truth) : false;
    if (after === true) matched.after++;
    if (neverAfter === true) matched.never_after++;
    const relates = when !== false && (this.limit ?? rule.after ?? rule.never_after) !== undefined;
    if (relates || after !== false || neverAfter !== false) this.keep(action, session, when, after, neverAfter);
  }

  /** Finishes a session that has no more actions, so that a file of many sessions does not hold them all. */
  close(key: SessionKey, gap: string | undefined): void {
    for (const clause of this.sessions.get(key)?.clauses ?? []) clause.finish(gap);
    this.sessions.delete(key);
    this.latest = undefined;
  }

  /** `gapIn` says why a session may have actions that were not listed. */
  finish(gapIn: (session: SessionKey) => string | undefined): void {
    const unplaced = this.sessions.size > 1 ? this.unplaced : undefined;
    for (const { key, clauses } of this.sessions.values())
      for (const clause of clauses) clause.finish(gapIn(key) ?? (unplaced && UNPLACED));
    if (unplaced) this.tally.doubt(unplaced, () => UNPLACED);
  }

  warnOfNearNames(tools: ToolNames): void {
    for (const key of ["when", "after", "never_after"] as const) {
      if (this.matched[key] > 0) continue;
      for (const typed of this.rule[key]?.tools ?? []) {
        const near = tools.near(typed);
        if (near !== undefined)
          this.tally.nearMiss(
            `matched no action with "${key}", which names "${brief(typed)}"; did you mean "${near}"?`,
          );
      }
    }
  }

  private judgeAlone(action: Action, when: Truth): void {
    const { forbids, rule, scope, number } = this;
    const fails = forbids || (rule.require !== undefined && not(scope.evaluate(rule.require) as Truth));
    if (fails === false) return;
    const { name, id, session, fate, place } = action;
    this.tally.offence({ number, name, id, session, fate, place }, when === true ? fails : when, () =>
      forbids ? "the rule forbids it" : `it does not meet "require"`,
    );
  }

  private keep(action: Action, key: SessionKey, when: Truth, after: Truth, neverAfter: Truth): void {
    const { rule, scope } = this;
    const session = this.latest && this.latest.key === key ? this.latest : this.enter(key);
    const per = rule.per ? keyOf(rule.per, scope, session.per, true) : ONE_GROUP;
    const same = rule.same && when !== false ? keyOf(rule.same, scope, session.same, false) : undefined;
    const call: Call = {
      number: this.number,
      name: action.name,
      id: action.id,
      session: action.session,
      fate: action.fate,
      place: action.place,
      start: action.span.start,
      end: action.span.end,
      when,
      after,
      never_after: neverAfter,
      per: per.key,
      perDoubt: per.doubt,
      same: same ? same.key : this.number,
      sameDoubt: same?.doubt,
    };
    if (key === undefined) this.unplaced ??= call;
    for (const clause of session.clauses) clause.add(call);
  }

  private enter(key: SessionKey): Session {
    const { rule, limit, tally } = this;
    this.latest = getOrAdd(this.sessions, key, () => {
      const clauses = [
        limit && new Count(limit, tally),
        rule.after && new After(tally),
        rule.never_after && new NeverAfter(tally),
      ];
      return { key, clauses: clauses.filter(Boolean) as Clause[], per: new Shape(), same: new Shape() };
    });
    return this.latest;
  }
}
