import type { CheckId } from "./checks.js";
import { CODES, type Effect, type FindingCode } from "./codes.js";
import { LIMITS } from "./limits.js";
import type { CheckResult, Detail, Finding } from "./types.js";

/** Collects what the checks of one subject found, and which of them ran. */
export class Findings {
  readonly list: Finding[] = [];
  private readonly counts: Map<FindingCode, number> = new Map();
  private readonly results: Map<CheckId, CheckResult> = new Map();

  constructor(private readonly cap: number = LIMITS.findingsPerCode) {}

  /** What is costly to work out may be given as a function: it is not called past the cap. */
  add(code: FindingCode, message: string | (() => string), detail: Detail | (() => Detail) = {}): void {
    const seen = this.counts.get(code) ?? 0;
    this.counts.set(code, seen + 1);
    if (seen >= this.cap) return;
    const { verdict, severity } = CODES[code];
    const finding: Finding = { code, verdict, severity, message: typeof message === "string" ? message : message() };
    const { file, line, expected, found } = typeof detail === "function" ? detail() : detail;
    if (file !== undefined) finding.file = file;
    if (line !== undefined) finding.line = line;
    if (expected !== undefined) finding.expected = expected;
    if (found !== undefined) finding.found = found;
    this.list.push(finding);
  }

  has(effect: Effect): boolean {
    for (const code of this.counts.keys()) if (CODES[code].effect === effect) return true;
    return false;
  }

  first(effect: Effect): Finding | undefined {
    return this.list.find((finding) => CODES[finding.code].effect === effect);
  }

  failed(check: CheckId): boolean {
    for (const code of this.counts.keys()) if (CODES[code].check === check && CODES[code].effect !== null) return true;
    return false;
  }

  /** Records that a check ran. Whether it passed follows from the findings. */
  checked(id: CheckId, observation: string): void {
    this.results.set(id, { id, status: "passed", observation });
  }

  skipped(id: CheckId, why: string): void {
    this.results.set(id, { id, status: "not-checked", observation: why });
  }

  /** The result of each of `ids`. One that never reported is not checked; it is never taken as passed. */
  checkResults(ids: readonly CheckId[]): CheckResult[] {
    return ids.map((id): CheckResult => {
      if (!this.failed(id))
        return (
          this.results.get(id) ?? { id, status: "not-checked", observation: "this command does not make this check" }
        );
      const cause = this.list.find(({ code }) => CODES[code].check === id && CODES[code].effect !== null)!;
      return {
        id,
        status: CODES[cause.code].effect === "unverified" ? "not-checked" : "failed",
        observation: cause.message,
      };
    });
  }

  omitted(): Partial<Record<FindingCode, number>> {
    const omitted: Partial<Record<FindingCode, number>> = {};
    for (const [code, seen] of this.counts) if (seen > this.cap) omitted[code] = seen - this.cap;
    return omitted;
  }
}
