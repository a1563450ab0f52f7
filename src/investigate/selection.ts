import type { Action, Actions } from "../evidence/action.js";
import type { Teller } from "../evidence/capabilities.js";
import type { Evidence } from "../evidence/evidence.js";
import { brief } from "../report/phrases.js";
import { usageError } from "../report/refusal.js";
import type { Finding } from "../report/types.js";
import { FIELD_OF, fieldsOf, type ParsedFilter, testOf } from "./filter.js";

export const DEFAULT_LIMIT = 50;

/** An action for which the filter could not be evaluated. It is neither chosen nor ruled out. */
export interface Undecided {
  number: number;
  id: string | null;
  name: string | null;
  why: string;
}

export interface Selection {
  /** How many actions there are, and how many of them match. */
  total: number;
  matching: number;
  /** Numbers of actions, in order. */
  chosen: number[];
  undecided: Undecided[];
}

/**
 * Lower is more worth reading: an action that a finding names, then any that did not simply run, then the rest. Those
 * whose content is gone come last.
 */
function rankerOf(
  findings: readonly Finding[],
  actions: Actions,
  teller: Teller | undefined,
): (action: Action, number: number) => number {
  const named = new Set(findings.flatMap(({ action }) => action ?? []));
  return ({ fate, decision = "allow" }, number) => {
    if (named.has(number)) return 0;
    const rank = teller?.rank?.(number) ?? (fate === "executed" && decision === "allow" ? 2 : 1);
    return actions.lacksContent?.(number) ? rank + 2 : rank;
  };
}

/** For evidence that has actions. Past the limit, those most worth reading are kept. */
export async function select(
  { actions, tell }: Evidence,
  findings: readonly Finding[],
  filter: ParsedFilter,
  limit: number,
): Promise<Selection> {
  const filtered = (Object.keys(FIELD_OF) as (keyof typeof FIELD_OF)[]).filter((key) => key in filter.stated);
  const [test, rankOf] = [await testOf(filter, actions!, tell), rankerOf(findings, actions!, tell)];
  const byRank: number[][] = [];
  const undecided: Undecided[] = [];
  const seen = new Set<string>();
  let [number, matching] = [0, 0];
  for await (const batch of actions!.list(new Set(["id", "name", "decision", ...fieldsOf(filter)]))) {
    for (const action of batch) {
      number++;
      for (const key of filtered) if (action[FIELD_OF[key]] !== undefined) seen.add(key);
      const answer = test(action, number);
      if (typeof answer === "string") {
        const [id, name] = [action.id, action.name].map((text) => (text === undefined ? null : brief(text)));
        undecided.push({ number, id: id!, name: name!, why: answer });
      }
      if (answer !== true) continue;
      matching++;
      const rank = rankOf(action, number);
      byRank[rank] ??= [];
      if (byRank[rank].length < limit) byRank[rank].push(number);
    }
  }
  // "There is no such action" would mislead where the evidence does not say.
  const blind = filtered.find((key) => number > 0 && !seen.has(key));
  if (blind) throw usageError(`--${blind} cannot be applied: no action here records its ${FIELD_OF[blind]}`);
  const { request } = filter.stated;
  if (request !== undefined && matching === 0 && Object.keys(filter.stated).length === 1)
    throw usageError(`there is no request ${brief(request)}`);
  const chosen = byRank.flat().slice(0, limit);
  return { total: number, matching, chosen: chosen.sort((a, b) => a - b), undecided };
}
