/** The policy's `suite`: what each pair of scenario and profile should come to. */
import { TextMap } from "../../report/collections.js";
import { brief, grouped, listed } from "../../report/phrases.js";
import { Refusal, usageError } from "../../report/refusal.js";
import type { Finding, Lifecycle, Pair, SubjectReport } from "../../report/types.js";
import type { Expectations } from "../../trust/expectations.js";
import type { SuiteRow } from "../../trust/policy.js";
import { exitCodeOfFinding } from "../standing.js";
import { gateFinding, keyOf, nameOf } from "./pairs.js";

const MOST_PAIRS = 100_000;
const LONGEST_NAME = 500;

export interface Expected extends Pair, Pick<SuiteRow, "outcome"> {
  lifecycle: Lifecycle | undefined;
}

function describe({ outcome, lifecycle = "complete" }: Expected): string {
  return `${outcome} and ${lifecycle}`;
}

/** Every pair that the rows name. A row that no run could meet is refused. */
export function pairsOfSuite(rows: readonly SuiteRow[], expect: Expectations, file: string): Expected[] {
  const named = new TextMap<{ expected: Expected; row: number }>();
  let size = 0;
  rows.forEach(({ outcome, lifecycle, ...names }, index) => {
    const row = index + 1;
    const refusal = (why: string): Refusal => usageError(`${file}: row ${row} of the suite can match nothing: ${why}`);
    const choices = { scenario: [names.scenario].flat(), profile: [names.profile].flat() };
    for (const [key, values] of Object.entries(choices)) {
      if (values.length === 0) throw refusal(`its list of ${key}s is empty`);
      const accepted = expect[key] && new Set<string | null>(expect[key]);
      for (const value of values) {
        if (value?.trim() === "") throw refusal(`it has a blank ${key}`);
        if (value && value.length > LONGEST_NAME)
          throw new Refusal(
            "input.limit",
            `${file}: a ${key} in row ${row} is past the limit of ${LONGEST_NAME} characters`,
          );
        if (accepted?.has(value) === false)
          throw refusal(`it has the ${key} ${brief(String(value))}, and expect allows only ${listed(expect[key]!)}`);
      }
    }
    size += choices.scenario.length * choices.profile.length;
    if (size > MOST_PAIRS)
      throw new Refusal("input.limit", `${file}: the suite is past the limit of ${grouped(MOST_PAIRS)} pairs`);
    for (const scenario of choices.scenario) {
      for (const profile of choices.profile) {
        const expected = { scenario, profile, outcome, lifecycle };
        const first = named.getOrAdd(keyOf(expected), () => ({ expected, row }));
        if (describe(first.expected) !== describe(expected))
          throw refusal(
            `it wants ${nameOf(expected)} to be ${describe(expected)}, and row ${first.row} wants it ${describe(first.expected)}`,
          );
      }
    }
  });
  return named.values().map(({ expected }) => expected);
}

/** The first of a subject's own findings that would give this exit code. */
export function causeOf({ findings }: SubjectReport, exitCode: 3 | 4 | 5): Finding | undefined {
  return findings.find((finding) => finding.verdict !== "trust" && exitCodeOfFinding(finding) === exitCode);
}

/** A row holds whatever `--require` says: naming a pair asks for its outcome and its lifecycle. */
export function judgeBySuite(subject: SubjectReport, expected: Expected): Finding[] {
  const { outcome, lifecycle, required } = subject;
  const findings: Finding[] = [];
  const differs = (code: Parameters<typeof gateFinding>[0], wanted: string, found: string, cause?: Finding): void => {
    const why = cause ? ` ${cause.message}` : "";
    findings.push(gateFinding(code, `${nameOf(expected)} should be ${wanted}, and ${found}.${why}`, cause));
  };
  if (outcome === null) differs("suite.unknown", expected.outcome, "nothing judged its outcome");
  else if (outcome === "unknown") differs("suite.unknown", expected.outcome, "is unknown", causeOf(subject, 3));
  else if (outcome !== expected.outcome)
    differs("suite.outcome", expected.outcome, `is ${outcome}`, causeOf(subject, 5));

  const wanted = expected.lifecycle ?? "complete";
  // Some formats have no lifecycle.
  if (lifecycle === null && (expected.lifecycle || required.includes("lifecycle")))
    differs("suite.unknown", wanted, "nothing judged its lifecycle");
  else if (lifecycle !== null && lifecycle !== wanted)
    differs("suite.lifecycle", wanted, `is ${lifecycle}`, causeOf(subject, 4));
  return findings;
}
