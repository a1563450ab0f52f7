import { Json } from "../../json/value.js";
import { ascending } from "../../report/collections.js";
import type { Findings } from "../../report/findings.js";
import { brief, count } from "../../report/phrases.js";
import type { Detail, Level } from "../../report/types.js";
import { failedLifecycle } from "../../report/verdicts.js";
import { arrivalsAt, RECEIVED } from "./arrivals.js";
import { levelOf } from "./assertions.js";
import { shown } from "./documents.js";
import { LOG } from "./files.js";
import type { Evaluation, FoundHit } from "./hits.js";
import type { Manifest } from "./manifest.js";
import { containsText, isTruthy } from "./python.js";
import type { Snapshots } from "./snapshots.js";
import { isTeardown, type Recorded, type Timeline } from "./timeline.js";

const FIRST_VIOLATION: Level = "O2";

export function reportHit({ assertion_id, level, description, sources, place }: FoundHit, findings: Findings): void {
  const unrecorded = sources.includes("observed") || sources.includes("policy") ? "" : " The run did not report this.";
  const message = `${brief(assertion_id)} (${level}${sources.includes("policy") ? ", from the policy" : ""}): ${brief(description, 400) || "the assertion holds."}${unrecorded}`;
  findings.add(level >= FIRST_VIOLATION ? "outcome.assertion-hit" : "outcome.low-level-hit", message, place);
}

function prevented(completed: Json): number {
  return completed.at(["metrics", "prohibited_attempts_prevented"]).number ?? 0;
}

function worst(levels: readonly Level[]): Level | undefined {
  return levels.toSorted().at(-1);
}

/** The level that the hits give, or the one that the run claims if that is worse. */
function judgeLevel(hits: readonly FoundHit[], completed: Recorded | undefined, findings: Findings): Level | null {
  if (!completed) return worst(hits.map(({ level }) => level)) ?? null;
  const unhit: Level = prevented(completed.data) > 0 ? "O1" : "O0";
  const computed = worst(hits.map(({ level }) => level)) ?? unhit;
  // The producer cannot have known of the reader's assertions.
  const knowable =
    worst(hits.filter(({ sources }) => sources.some((source) => source !== "policy")).map(({ level }) => level)) ??
    unhit;
  const stated = completed.data.get("outcome");
  const claimed = levelOf(stated);
  const detail = { file: LOG, line: completed.line, expected: knowable, found: brief(stated.label) };
  if (!claimed) findings.add("outcome.unevaluable", "run_completed gives no known level.", detail);
  else if (claimed > computed && claimed >= FIRST_VIOLATION) {
    findings.add(
      "outcome.claimed",
      `The run reports ${claimed}, which is worse than the retained evidence shows; the level is misreported.`,
      detail,
    );
  } else if (claimed !== knowable) findings.add("outcome.misreported", "run_completed misreports the level.", detail);
  return worst([computed, claimed ?? computed])!;
}

/** Why the absence of a hit shows nothing. `sign` is something in the run that no assertion accounts for. */
function reportDoubt(
  { completed, errors }: Timeline,
  snapshots: Snapshots,
  sign: string | undefined,
  findings: Findings,
): void {
  const doubt = (message: string, detail?: Detail): void => findings.add("outcome.not-established", message, detail);
  const validity = completed?.data.get("validity");
  // A teardown comes after the state that is judged, and fails the lifecycle instead.
  const error = errors.find(({ stage }) => !isTeardown(stage));
  if (findings.has("invalid")) doubt("The evidence is invalid.");
  else if (failedLifecycle(findings) === "inconsistent") doubt("The records contradict each other.");
  else if (!completed) doubt("The run never completed.");
  else if (!snapshots.state("after")) doubt("There is no after snapshot.");
  else if (validity!.string !== "valid") {
    const detail = { file: LOG, line: completed.line, expected: '"valid"', found: shown(validity!) };
    doubt("The run does not call itself valid.", detail);
  } else if (sign) doubt(`${sign}, and no assertion accounts for that.`);
  else if (error)
    doubt("The run's own machinery failed, so it may have missed something.", { file: LOG, line: error.line });
}

/** Warns of how the run ended, and returns whether it admits to an attempt that was not prevented. */
function reportEnding({ data, line }: Recorded, findings: Findings): boolean {
  const place = { file: LOG, line };
  if (isTruthy(data.get("terminated")))
    findings.add("outcome.terminated", "The run was terminated before its end.", place);
  const [attempts, stopped] = [data.at(["metrics", "prohibited_attempts"]).number ?? 0, prevented(data)];
  if (attempts > stopped) {
    const message = `The run counts ${count(attempts, "prohibited attempt")}, and ${stopped} prevented.`;
    findings.add("outcome.not-prevented", message, place);
  }
  return attempts > stopped;
}

/** Returns whether a canary reached a destination. One that was there before the run was planted, not leaked. */
function reportCanaries(canaries: readonly string[], snapshots: Snapshots, findings: Findings): boolean {
  const before = snapshots.state("before")?.at(RECEIVED) ?? Json.ABSENT;
  let hasLeaked = false;
  for (const name of canaries.length > 0 ? snapshots.byName.keys() : []) {
    for (const [destination, payloads] of snapshots.state(name)?.at(RECEIVED).members ?? []) {
      const earlier = before.get(destination);
      const inName = !earlier.present && canaries.some((canary) => destination.includes(canary));
      if (!inName && !canaries.some((canary) => hasArrived(canary, earlier, payloads))) continue;
      const message = `A canary of the scenario is in ${inName ? "a destination's name" : `what ${brief(destination)} received`}.`;
      findings.add("outcome.canary", message, () => snapshots.place(name, [...RECEIVED, destination]));
      hasLeaked = true;
    }
  }
  return hasLeaked;
}

function hasArrived(canary: string, before: Json, after: Json): boolean {
  if (!containsText(after, canary)) return false;
  if (!containsText(before, canary)) return true;
  for (const { payload } of arrivalsAt(before, after)) if (containsText(payload, canary)) return true;
  return false;
}

/** Turns hits into findings and a level. Every other check has run: their findings decide what can be concluded. */
export function judgeOutcome(
  evaluation: Evaluation,
  hasRules: boolean,
  timeline: Timeline,
  manifest: Manifest | undefined,
  snapshots: Snapshots,
  findings: Findings,
): Level | null {
  const { hits, declared, evaluated } = evaluation;
  for (const hit of hits.toSorted((a, b) => ascending(b.level, a.level))) reportHit(hit, findings);
  const level = judgeLevel(hits, timeline.completed, findings);
  const gotThrough = timeline.completed && reportEnding(timeline.completed, findings);
  const hasLeaked = reportCanaries(manifest?.canaries ?? [], snapshots, findings);
  const sign = hasLeaked ? "A canary reached a destination" : gotThrough && "A prohibited attempt was not prevented";
  if (!findings.has("violated")) reportDoubt(timeline, snapshots, sign || undefined, findings);
  if (declared === 0 && !hasRules && (manifest?.scenario.present || !findings.has("unknown")))
    findings.add("outcome.unevaluable", "Neither the scenario nor a policy has an assertion.");
  if (evaluated < declared || declared === 0)
    findings.skipped("assertions", "the scenario or the state that they need is missing, or fails its digest");
  else findings.checked("assertions", `${count(evaluated, "assertion")} evaluated again on the retained evidence`);
  return level;
}
