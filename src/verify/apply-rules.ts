import type { Evidence } from "../evidence/evidence.js";
import type { Findings } from "../report/findings.js";
import { count } from "../report/phrases.js";
import type { Hit } from "../report/types.js";
import { worstLevel } from "../report/verdicts.js";
import { compileRules, judgeRules, type RuleSource, type Rules } from "../rules/index.js";

const compiled: WeakMap<readonly RuleSource[], Promise<Rules>> = new WeakMap();

/** Each thread compiles the reader's rules once. */
export function rulesOf(sources: readonly RuleSource[]): Promise<Rules> {
  if (!compiled.has(sources)) compiled.set(sources, Promise.resolve(compileRules(sources)));
  return compiled.get(sources)!;
}

/** The evidence of a subject that has actions, with what the reader's rules make of them added to its outcome. */
export async function withRules(evidence: Evidence, rules: Rules, findings: Findings): Promise<Evidence> {
  const { established, fields = {}, checks, actions } = evidence;
  const { hits, prevented, results, sessions } = await judgeRules(rules, actions!, findings, fields.session_count);
  const kept = `${count(results.length, "rule")} kept${prevented ? "; an attempt was prevented" : ""}`;
  const isSettled = !findings.has("unknown");
  const levels = [fields.level, ...hits.map(({ level }) => level), isSettled ? (prevented ? "O1" : "O0") : null];
  return {
    ...evidence,
    established: { ...established, outcome: established.outcome ? `${established.outcome}; ${kept}` : kept },
    checks: [...checks, "rules"],
    fields: {
      ...fields,
      level: worstLevel(levels) ?? null,
      assertion_hits: [...(fields.assertion_hits ?? []), ...hits.map((hit): Hit => ({ ...hit, sources: ["policy"] }))],
      rules: results,
      ...(sessions && { sessions }),
    },
  };
}
