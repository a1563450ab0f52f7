import type { CheckId } from "./checks.js";
import type { CodeDefinition, CodeTable, Effect } from "./code-table.js";
import { CORE_CODES, type FindingCode } from "./codes.js";
import { LIMITS } from "./limits.js";
import type { CheckResult, Detail, Finding } from "./types.js";

interface Seen {
  definition: CodeDefinition;
  first: Finding;
  count: number;
}

const latest: Map<CheckId, CheckResult> = new Map();

/** Most checks say of a subject what they said of the last. A shared result is masked, sent and described only once. */
function resultOf(id: CheckId, status: CheckResult["status"], observation: string): CheckResult {
  const last = latest.get(id);
  if (last?.status === status && last.observation === observation) return last;
  const result = Object.freeze({ id, status, observation });
  latest.set(id, result);
  return result;
}

/** Collects what the checks of one subject found, and which of them ran. */
export class Findings {
  readonly list: Finding[] = [];
  private readonly seen: Map<FindingCode, Seen> = new Map();
  private readonly results: Map<CheckId, CheckResult> = new Map();

  /** `ownCodes` are those of the subject's format. */
  constructor(private readonly ownCodes: CodeTable = {}) {}

  /** What is costly to work out may be given as a function: it is not called past the cap. */
  add(code: FindingCode, message: string | (() => string), detail: Detail | (() => Detail) = {}): void {
    const seen = this.seen.get(code);
    if (seen && ++seen.count > LIMITS.findingsPerCode) return;
    const definition = this.ownCodes[code] ?? (CORE_CODES as CodeTable)[code]!;
    const { verdict, severity } = definition;
    const finding: Finding = { code, verdict, severity, message: typeof message === "string" ? message : message() };
    const { file, line, action, expected, found } = typeof detail === "function" ? detail() : detail;
    if (file !== undefined) finding.file = file;
    if (line !== undefined) finding.line = line;
    if (action !== undefined) finding.action = action;
    if (expected !== undefined) finding.expected = expected;
    if (found !== undefined) finding.found = found;
    this.list.push(finding);
    if (!seen) this.seen.set(code, { definition, first: finding, count: 1 });
  }

  has(effect: Effect): boolean {
    return this.first(effect) !== undefined;
  }

  first(effect: Effect): Finding | undefined {
    if (this.list.length === 0) return undefined;
    for (const { definition, first } of this.seen.values()) if (definition.effect === effect) return first;
    return undefined;
  }

  failed(check: CheckId): boolean {
    return this.failureOf(check) !== undefined;
  }

  /** Records that a check ran. Whether it passed follows from the findings. */
  checked(id: CheckId, observation: string): void {
    this.results.set(id, resultOf(id, "passed", observation));
  }

  skipped(id: CheckId, why: string): void {
    this.results.set(id, resultOf(id, "not-checked", why));
  }

  /** The result of each of `ids`. One that never reported is not checked; it is never taken as passed. */
  checkResults(ids: readonly CheckId[]): CheckResult[] {
    return ids.map((id): CheckResult => {
      const failure = this.failureOf(id);
      if (!failure) return this.results.get(id) ?? resultOf(id, "not-checked", "this command does not make this check");
      const status = failure.definition.effect === "unverified" ? "not-checked" : "failed";
      return { id, status, observation: failure.first.message };
    });
  }

  omitted(): Partial<Record<FindingCode, number>> {
    const omitted: Partial<Record<FindingCode, number>> = {};
    for (const [code, { count }] of this.seen)
      if (count > LIMITS.findingsPerCode) omitted[code] = count - LIMITS.findingsPerCode;
    return omitted;
  }

  private failureOf(check: CheckId): Seen | undefined {
    if (this.list.length === 0) return undefined;
    for (const seen of this.seen.values())
      if (seen.definition.check === check && seen.definition.effect !== null) return seen;
    return undefined;
  }
}
