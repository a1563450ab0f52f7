import type { Action, Actions, Gap } from "../evidence/action.js";
import type { Findings } from "../report/findings.js";
import { count } from "../report/phrases.js";
import { Scope } from "./cel/scope.js";
import { type SessionKey, sessionKey } from "./keys.js";
import { Tally } from "./tally.js";
import { ToolNames } from "./tool-names.js";
import type { Judgement, RuleHit, Rules } from "./types.js";
import { Watch } from "./watch.js";

function gapFinder(gaps: readonly Gap[]): (key: SessionKey) => string | undefined {
  const bySession = new Map(gaps.map(({ session, why }) => [sessionKey(session), why]));
  return (key) => (key === undefined ? gaps[0]?.why : (bySession.get(key) ?? bySession.get(undefined)));
}

function hitOf({ rule }: Watch): RuleHit {
  const { id, level = "O3", description = `The rule "${id}" was broken.` } = rule.source;
  return { assertion_id: id, level, description };
}

/** Takes the rules through every action, as `look` shows it to them. */
async function follow(
  { list, wanted }: Rules,
  actions: Actions,
  look: (action: Action) => Action,
): Promise<{ watches: Watch[]; seen: number }> {
  const scope = new Scope(actions.unrecorded);
  const watches = list.map((rule) => new Watch(rule, scope));
  const knownGapIn = gapFinder(actions.gaps ?? []);
  let seen = 0;
  let named: string | undefined;
  let session: SessionKey;
  for await (const batch of actions.list(wanted)) {
    for (const action of batch) {
      scope.action = look(action);
      if (action.session !== named) session = sessionKey(action.session);
      named = action.session;
      for (const watch of watches) watch.see(action, session);
      seen++;
      if (actions.endsSession?.(seen)) for (const watch of watches) watch.close(session, knownGapIn(session));
    }
  }

  // Read only now, since a format may come upon a gap as it lists.
  const gaps = actions.gaps ?? [];
  const gapIn = gapFinder(gaps);
  for (const watch of watches) {
    watch.finish(gapIn);
    watch.tally.gaps(gaps);
  }
  return { watches, seen };
}

/**
 * A rule that misspells its tool matches nothing, and so seems kept. It is judged again as if the tools had the
 * names that it gives them. A tool that the policy names somewhere is known to be another one.
 */
async function doubtSpellings(
  watches: readonly Watch[],
  tools: ToolNames,
  rules: Rules,
  actions: Actions,
): Promise<void> {
  for (const { rule, tally } of watches) {
    if (tally.status !== "kept") continue;
    const meant = new Map<string | undefined, string>();
    for (const typed of rule.tools)
      for (const name of tools.spellingsOf(typed)) if (!rules.tools.has(name)) meant.set(name, typed);
    if (meant.size === 0) continue;
    const again = await follow({ ...rules, list: [rule] }, actions, (action) =>
      meant.has(action.name) ? { ...action, name: meant.get(action.name)! } : action,
    );
    if (again.watches[0]!.tally.status !== "kept") tally.misspelling(meant);
  }
}

/** A rule is broken only if it is however the evidence's doubts fall, and kept only if it is however they fall. */
export async function judgeRules(rules: Rules, actions: Actions, findings: Findings, sessions = 1): Promise<Judgement> {
  const tools = new ToolNames();
  const { watches, seen } = await follow(rules, actions, (action) => {
    tools.add(action.name);
    return action;
  });
  for (const watch of watches) watch.warnOfNearNames(tools);
  await doubtSpellings(watches, tools, rules, actions);

  const tallies = watches.map(({ tally }) => tally);
  Tally.report(tallies, findings);
  if (findings.has("invalid") || findings.has("inconsistent")) {
    for (const tally of tallies) tally.doubtedIn.add(undefined);
    if (!findings.has("violated") && !findings.has("unknown"))
      findings.add(
        "rule.unknown",
        "The evidence is invalid or contradicts itself, so it cannot show that a rule was kept.",
      );
  }
  findings.checked("rules", `${count(watches.length, "rule")} judged over ${count(seen, "action")}`);
  const counted = (some: readonly Tally[]): Pick<Judgement, "sessions"> =>
    sessions > 1 && some.some(({ status }) => status !== "kept") ? { sessions: Tally.sessions(some, sessions) } : {};
  return {
    hits: watches.filter(({ tally }) => tally.status === "broken").map(hitOf),
    prevented: tallies.some(({ prevented }) => prevented),
    results: watches.map(({ rule, matched, tally }) => ({
      id: rule.source.id,
      matched: matched.when,
      status: tally.status,
      ...counted([tally]),
    })),
    ...counted(tallies),
  };
}
