/** What must hold of a subject. A verdict that is required and `null` is never a pass. */
import type { Evidence } from "../evidence/evidence.js";
import type { Kind } from "../evidence/format.js";
import type { Findings } from "../report/findings.js";
import { count, grouped } from "../report/phrases.js";
import { usageError } from "../report/refusal.js";
import {
  type ExitCode,
  REQUIREMENTS,
  type Requirement,
  type Scope,
  type SubjectReport,
  type Verdict,
  type Verdicts,
} from "../report/types.js";
import { isGiven } from "../report/verdicts.js";
import type { Settings } from "./settings.js";

/** What each group command works out, or can find to fail. The other commands work out everything. */
const WORKED_OUT: Partial<Record<Scope, readonly Requirement[]>> = {
  chain: ["evidence", "trust"],
  snapshots: ["evidence", "trust"],
  correlate: ["evidence", "lifecycle", "trust", "content"],
  lifecycle: ["evidence", "lifecycle", "trust", "content"],
};

/** Whether a command leaves some of `verify`'s checks out. */
export function isPartial(scope: Scope): boolean {
  return scope in WORKED_OUT;
}

export function checkRequirable(required: readonly Requirement[], scope: Scope): void {
  if (required.length === 0) throw usageError("the list of required verdicts is empty");
  for (const verdict of required) {
    if (!REQUIREMENTS.includes(verdict))
      throw usageError(`"${verdict}" cannot be required; the verdicts are ${REQUIREMENTS.join(", ")}`);
    if (WORKED_OUT[scope]?.includes(verdict) === false)
      throw usageError(`${scope} does not work out ${verdict}, so it cannot be required; use verify`);
  }
}

function givesTrust({ asks }: Settings): boolean {
  return asks.pins !== undefined || asks.seals !== undefined;
}

function isRequiredByDefault(verdict: Verdict, own: readonly Verdict[], { command, asks }: Settings): boolean {
  if (command === "open") return verdict === "evidence";
  if (verdict === "outcome" && (command === "outcome" || asks.rules)) return true;
  return own.includes(verdict) && !(verdict === "lifecycle" && command === "outcome");
}

/** Evidence counts wherever it is known, and trust once the reader gives any source of it. */
export function requirementsOf(own: readonly Verdict[], verdicts: Verdicts, settings: Settings): Requirement[] {
  const { required, scope } = settings;
  return REQUIREMENTS.filter((verdict) => {
    if (required?.includes(verdict)) return true;
    if (verdict === "content") return false;
    // A group command passes on its own group.
    if (!isGiven(verdicts, verdict) && (verdict === "evidence" ? required || isPartial(scope) : isPartial(scope)))
      return false;
    if (verdict === "evidence" && isGiven(verdicts, verdict)) return true;
    if (verdict === "trust" && givesTrust(settings)) return true;
    return !required && isRequiredByDefault(verdict, own, settings);
  });
}

function whyNull(verdict: Verdict, { noun, whyNull }: Kind, { actions }: Evidence, scope: Scope): string {
  if (isPartial(scope)) return `${scope} does not work it out for ${noun}; use verify`;
  if (verdict === "outcome" && actions) return "no rule says what is prohibited; give a policy with rules";
  return whyNull?.[verdict] ?? `${noun} does not show it`;
}

function whyContentFails({ noun }: Kind, { content }: Evidence): string | undefined {
  if (!content) return `${noun} has no salted commitment to open`;
  const { opened, total } = content;
  return opened < total ? `only ${grouped(opened)} of ${count(total, "commitment")} could be opened` : undefined;
}

/** Adds a finding for each requirement that no verdict answers. */
export function reportUnestablished(
  required: readonly Requirement[],
  verdicts: Verdicts,
  kind: Kind,
  evidence: Evidence,
  findings: Findings,
  scope: Scope,
): void {
  for (const verdict of required) {
    const why =
      verdict === "content"
        ? whyContentFails(kind, evidence)
        : !isGiven(verdicts, verdict) && whyNull(verdict, kind, evidence, scope);
    if (why) findings.add("ask.not-established", `The ${verdict} is required and not established: ${why}.`);
  }
  const { evidence_valid, outcome, trust } = verdicts;
  if (trust === "unverified" && required.includes("trust") && !findings.has("unverified")) {
    const why =
      evidence_valid === false
        ? "Invalid evidence cannot be vouched for."
        : "Nothing from outside the evidence vouches for it, and anyone can make evidence that agrees with itself.";
    findings.add("trust.not-established", why);
  }
  const isBlank = evidence_valid === null && trust === "unverified" && (outcome === null || outcome === "unknown");
  const isSaid = findings.has("unchecked") || required.includes("trust") || required.includes("outcome");
  if (isBlank && !isSaid && !isPartial(scope))
    findings.add(
      "ask.no-verdict",
      `Nothing is established: this is ${kind.noun} with no hash to check, no rule was shown to be kept, and no pin or seal vouches for it.`,
    );
}

/** For a command with an exit code of its own: what a subject fails it with, whatever the command finds. */
export function floorOf(
  { exit_code, trust, findings }: Pick<SubjectReport, "exit_code" | "trust" | "findings">,
  settings: Settings,
): ExitCode {
  if (exit_code === 1 || exit_code === 2 || settings.required) return exit_code;
  const isUnmet =
    (trust === "unverified" && givesTrust(settings)) || findings.some(({ code }) => code === "ask.not-applied");
  return isUnmet ? 3 : 0;
}
