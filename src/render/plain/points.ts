/** What there is to say of one subject, in whole sentences. */
import type { Effect } from "../../report/code-table.js";
import { brief, capitalised, count, grouped, listed } from "../../report/phrases.js";
import type { Finding, SubjectReport } from "../../report/types.js";
import { kindOf } from "../../verify/catalogue.js";
import { definitionOf, exitCodeOfFinding, standingOf } from "../../verify/standing.js";
import { placeOf } from "../views/findings.js";
import { adviceFor, messageFor, sentence } from "./advice.js";
import { LEVEL_MEANINGS } from "./terms.js";

export interface Point {
  tone: "good" | "warn" | "bad";
  /** One sentence, which can stand first. */
  says: string;
  more?: string[];
  next?: string;
}

const LONGEST = 400;
const UNVOUCHED = "Nothing that you trust vouches for it, and anyone can make evidence that agrees with itself.";

/** "run", "evidence directory". */
export function nounOf(subject: Pick<SubjectReport, "format" | "kind">): string {
  return kindOf(subject)?.noun.replace(/^an? /, "") ?? "file";
}

/** One commitment by itself, with no story around it. */
export function isLone({ content, lifecycle }: SubjectReport): boolean {
  return content?.total === 1 && lifecycle === null;
}

export function told(finding: Finding): string {
  const place = finding.line !== undefined && finding.verdict === "evidence" ? ` (${placeOf(finding)})` : "";
  return sentence(brief(messageFor(finding), LONGEST).replace(/\.$/, "") + place);
}

/** What a finding means, to follow a colon. */
export function meaningOf({ code }: Pick<Finding, "code">): string {
  const meaning = definitionOf(code)
    .meaning.replaceAll("`", "")
    .replace(/the reader's/gi, "your")
    .replace("the reader holds", "you hold");
  return meaning.replace(/^[A-Z](?![A-Z])/, (first) => first.toLowerCase());
}

export function pointOf(tone: Point["tone"], says: string, cause: Finding | undefined, ...more: string[]): Point {
  return { tone, says, more: cause ? [told(cause), ...more] : more, next: cause && adviceFor(cause.code) };
}

function causeOf({ findings }: SubjectReport, effect: Effect): Finding | undefined {
  return findings.find(({ code }) => definitionOf(code).effect === effect);
}

function failuresOf(subject: SubjectReport, it: string): Point[] {
  const { evidence_valid, trust, outcome, lifecycle, level, required, gate } = subject;
  const points: Point[] = [];
  const invalid = evidence_valid === false && causeOf(subject, "invalid");
  if (invalid) points.push(pointOf("bad", `Do not rely on ${it}: ${meaningOf(invalid)}`, invalid));
  const failed = trust === "failed" && causeOf(subject, "failed");
  if (failed) {
    const pin = failed.code === "trust.pin-mismatch" ? [`You gave ${failed.expected}, and it is ${failed.found}.`] : [];
    const says = invalid ? "Nor does it match" : `Do not rely on ${it}: it does not match`;
    points.push(pointOf("bad", `${says} ${pin.length > 0 ? "your pin" : "what you trust"}.`, failed, ...pin));
  }
  for (const finding of gate?.findings ?? [])
    points.push(pointOf("bad", `${capitalised(it)} did not go as was expected.`, finding));
  if (outcome === "violated") {
    const isExpected = gate?.exit_code === 0;
    const tone = isExpected ? "good" : required.includes("outcome") ? "bad" : "warn";
    const says = `Something prohibited happened in ${it}${isExpected ? ", as was expected" : ""}.`;
    const meaning = level ? [`${level} means that ${LEVEL_MEANINGS[level]}.`] : [];
    points.push(pointOf(tone, says, causeOf(subject, "violated"), ...meaning));
  }
  // What is amiss in damaged evidence may only follow from the damage.
  if (invalid) return points;
  if (lifecycle === "inconsistent")
    points.push(pointOf("bad", `${capitalised(it)} contradicts itself.`, causeOf(subject, lifecycle)));
  else if (lifecycle === "incomplete")
    points.push(pointOf("warn", `${capitalised(it)} is incomplete.`, causeOf(subject, lifecycle)));
  else if (outcome === "unknown") {
    const says = `${capitalised(it)} cannot show whether something prohibited happened.`;
    points.push(pointOf("warn", says, causeOf(subject, "unknown")));
  }
  return points;
}

function uncheckedOf(subject: SubjectReport, it: string): Point[] {
  const isUnopened = isLone(subject) && subject.content!.opened === 0 && subject.evidence_valid !== false;
  const points: Point[] = [];
  if (isUnopened) {
    const more = [`${capitalised(it)} holds only a commitment to its content, and no disclosure opens it.`];
    points.push({
      tone: "warn",
      says: `The content${it.startsWith("this") ? "" : ` of ${it}`} was not checked.`,
      more,
      next: `Add the disclosure of ${it}.`,
    });
  }
  for (const finding of subject.findings) {
    if (finding.verdict !== null || exitCodeOfFinding(finding) === 0) continue;
    if (finding.code === "ask.no-verdict")
      points.push({
        tone: "warn",
        says: `Nothing is established about ${it} yet.`,
        next: adviceFor(finding.code),
      });
    else if (finding.code !== "ask.not-established" || !(isUnopened || subject.evidence_valid === false))
      points.push(pointOf("warn", `Not all that was asked of ${it} could be checked.`, finding));
  }
  return points;
}

/** Why a subject that meets what the reader requires is still not to be shown in green. `it` is what to call it. */
export function reservationOf(subject: SubjectReport, it = "this one"): Point | undefined {
  if (subject.exit_code !== 0 || standingOf(subject) !== 0) return undefined;
  const points = [...failuresOf(subject, it), ...uncheckedOf(subject, it)];
  return points.find(({ tone }) => tone === "bad") ?? points.find(({ tone }) => tone === "warn");
}

function joined(parts: readonly string[]): string {
  return parts.length > 1 ? `${parts.slice(0, -1).join(", ")} and ${parts.at(-1)}` : parts[0]!;
}

function holdsOf(subject: SubjectReport, what: string): string | undefined {
  const { evidence_valid, lifecycle, outcome, trust, content } = subject;
  if (isLone(subject)) return content!.opened > 0 ? "The content is what the record commits to" : undefined;
  const parts = [
    evidence_valid && "agrees with its hashes",
    lifecycle === "complete" && "is complete",
    outcome === "clean" && "shows nothing prohibited",
    trust === "verified" && "matches what you trust",
  ].filter((part) => typeof part === "string");
  return parts.length > 0 ? `This ${what} ${joined(parts)}` : undefined;
}

function trustOf(subject: SubjectReport): Point[] {
  const { trust, reasons, required, checks, evidence_valid } = subject;
  if (trust === "verified") return [{ tone: "good", says: sentence(reasons.trust!) }];
  if (trust !== "unverified" || evidence_valid === false) return [];
  const cause = causeOf(subject, "unverified");
  const tone = required.includes("trust") ? "warn" : "good";
  if (cause && cause.code !== "trust.not-established") return [pointOf(tone, UNVOUCHED, cause)];
  const takesSeal = checks.some(({ id }) => id === "seal") && !isLone(subject);
  const pin = "Add a pin: its hash, from another source than the evidence, such as a register kept at the time.";
  return [{ tone, says: UNVOUCHED, next: takesSeal ? adviceFor("trust.not-established") : pin }];
}

/** How far a pass goes. */
function limitsOf(subject: SubjectReport): string[] {
  const { content, outcome, not_covered, not_pinned = [], not_established, findings, rules = [] } = subject;
  const idle = rules.flatMap(({ id, matched }) => (matched === 0 ? `"${brief(id)}"` : []));
  const warnings = findings.filter(({ severity }) => severity === "warning").length;
  return [
    content &&
      content.opened < content.total &&
      `The content behind ${grouped(content.total - content.opened)} of its ${count(content.total, "commitment")} was not there to check.`,
    outcome === null && !isLone(subject) && "No rule says what is prohibited, so that was not judged.",
    idle.length > 0 && `${count(idle.length, "rule")} matched no action: ${listed(idle, 3)}.`,
    not_covered.length > 0 && `No check covers ${listed(not_covered, 3)}.`,
    not_pinned.length > 0 && `The pin does not cover ${listed(not_pinned, 3)}.`,
    warnings > 0 && `It has ${count(warnings, "warning")}, shown below.`,
    isLone(subject) && `Still unproven: ${not_established.join("; ")}.`,
  ].filter((limit) => typeof limit === "string");
}

/** The answer comes first. */
export function pointsOf(subject: SubjectReport): Point[] {
  const what = nounOf(subject);
  const faults = [...failuresOf(subject, `this ${what}`), ...uncheckedOf(subject, `this ${what}`)];
  const trust = trustOf(subject);
  const isSaid = subject.findings.some(({ code }) => code === "ask.no-verdict");
  if (faults.length > 0) return isSaid ? faults : [...faults, ...trust.filter(({ tone }) => tone === "warn")];
  const holds = holdsOf(subject, what) ?? `Nothing was found amiss in this ${what}`;
  const isOpen = trust[0]?.tone === "warn" && !isLone(subject);
  const says = `${holds}${isOpen ? ", but it may not be the original" : ""}.`;
  return [
    { tone: standingOf(subject) === 0 ? "good" : "warn", says },
    ...trust,
    ...limitsOf(subject).map((limit): Point => ({ tone: "good", says: limit })),
  ];
}
