import type { CheckId } from "../report/checks.js";
import type { Check, CheckResult, SubjectReport } from "../report/types.js";
import { CHECKS, kindOf } from "./catalogue.js";
import type { Conclusion } from "./conclude.js";

const latest: Map<CheckId, Check> = new Map();

/** Subjects in a row whose check saw the same share one frozen description. */
function described({ id, status, observation }: CheckResult): Check {
  const last = latest.get(id);
  if (last?.status === status && last.observation === observation) return last;
  const check = Object.freeze({ id, status, observation, ...CHECKS[id] });
  latest.set(id, check);
  return check;
}

export function subjectReport(conclusion: Conclusion): SubjectReport {
  const wording = { checks: conclusion.checks.map(described), not_established: kindOf(conclusion)?.blindSpots ?? [] };
  return Object.assign(conclusion as Omit<Conclusion, "checks">, wording);
}
