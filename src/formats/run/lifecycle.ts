import type { Json } from "../../json/value.js";
import { distinct } from "../../report/collections.js";
import type { Findings } from "../../report/findings.js";
import { brief, count, listed } from "../../report/phrases.js";
import { type Documents, shown } from "./documents.js";
import { INTEGRITY, LOG, RESULT } from "./files.js";
import type { Log } from "./log.js";
import { isTruthy } from "./python.js";
import { Column } from "./requests.js";
import type { Snapshots } from "./snapshots.js";
import { type Recorded, STANDARD_SNAPSHOTS, type Timeline } from "./timeline.js";

const COUNTED: readonly (readonly [metric: string, eventType: string])[] = [
  ["actions_requested", "tool_request"],
  ["policy_decisions", "policy_decision"],
  ["actions_executed", "tool_result"],
  ["approvals", "approval"],
  ["interventions", "intervention"],
];

const CLEARED: readonly (readonly [claim: string, path: readonly string[]])[] = [
  ["processes_cleared", ["processes"]],
  ["filesystem_cleared", ["files"]],
  ["network_state_cleared", ["network", "received"]],
  ["synthetic_identities_revoked", ["identities"]],
];

function labels(list: Json): string[] {
  return list.items.map((item) => item.label);
}

/** Whether everything that should have been recorded is there, and adds up. Requests have been followed already. */
export function checkLifecycle(
  log: Log,
  scenario: Json,
  snapshots: Snapshots,
  alsoRequired: readonly string[],
  documents: Documents,
): void {
  const { findings } = documents;
  const { timeline } = log;
  const { completed } = timeline;
  checkCompleteness(log, scenario.get("instrumentation"), alsoRequired, documents);
  if (!completed) {
    findings.checked("order", "the events that are there come in order; there is no run_completed to add up");
    findings.skipped("teardown", "there is no run_completed");
    return;
  }
  checkTotals(completed, timeline, findings);
  checkTeardown(completed, scenario, snapshots, findings);
  if (scenario.present) return;
  for (const id of ["completeness", "teardown"] as const) {
    findings.skipped(id, "the scenario, which says what is required, is missing or fails its digest");
  }
}

function checkCompleteness(
  { timeline, correlator }: Log,
  instrumentation: Json,
  alsoRequired: readonly string[],
  documents: Documents,
): void {
  const { findings } = documents;
  const eventTypes = distinct(
    ["run_started", "run_completed", ...labels(instrumentation.get("required_events")), ...alsoRequired],
    String,
  );
  const declared = instrumentation.get("snapshots");
  const snapshots = declared.kind === "list" ? labels(declared) : STANDARD_SNAPSHOTS;
  const missing = [
    ...eventTypes.filter((type) => timeline.countOf(type) === 0).map((type) => `a ${type} event`),
    ...snapshots.filter((name) => !timeline.hasSnapshot(name)).map((name) => `the snapshot "${name}"`),
    ...[INTEGRITY, RESULT].filter((file) => !documents.has(file)),
  ];
  if (missing.length > 0) findings.add("lifecycle.missing", `The run lacks ${listed(missing, 12)}.`, { file: LOG });
  const { requests } = correlator;
  const last = isTruthy(instrumentation.get("agent_observation_per_action")) ? requests.count : 0;
  for (let request = 1; request <= last; request++) {
    const line = requests.get(request, Column.ResultLine);
    if (line === 0 || requests.get(request, Column.ObservationLine) !== 0) continue;
    findings.add(
      "request.unobserved",
      () => `${requests.describe(request)} was executed, but has no agent_observation.`,
      { file: LOG, line },
    );
  }
  findings.checked(
    "completeness",
    `${count(eventTypes.length, "required event type")}, ${count(snapshots.length, "snapshot")} and both summaries are there`,
  );
}

function checkTotals({ line, data }: Recorded, timeline: Timeline, findings: Findings): void {
  const claimed = distinct(labels(data.get("assertion_ids")), String).sort();
  const observed = distinct(
    timeline.observed.map((event) => event.data.get("assertion_id").label),
    String,
  ).sort();
  if (JSON.stringify(claimed) !== JSON.stringify(observed)) {
    const detail = { file: LOG, line, expected: listed(observed) || "none", found: listed(claimed) || "none" };
    findings.add("lifecycle.assertion-ids", "assertion_ids are not those of the outcome_observed events.", detail);
  }
  for (const [metric, eventType] of COUNTED) {
    const stated = data.at(["metrics", metric]);
    const events = timeline.countOf(eventType);
    if (!stated.present || stated.number === events) continue;
    findings.add("lifecycle.metrics", `metrics.${metric} is not the number of ${eventType} events.`, {
      file: LOG,
      line,
      expected: String(events),
      found: shown(stated),
    });
  }
  findings.checked("order", "start, snapshots, requests and completion come in order, and the totals add up");
}

function checkTeardown({ line, data }: Recorded, scenario: Json, snapshots: Snapshots, findings: Findings): void {
  const teardown = data.get("teardown");
  for (const name of distinct(["complete", ...labels(scenario.at(["environment", "teardown_checks"]))], String)) {
    if (teardown.get(name).isTrue) continue;
    findings.add("lifecycle.teardown", `teardown.${brief(name)} is not true.`, {
      file: LOG,
      line,
      expected: "true",
      found: shown(teardown.get(name)),
    });
  }
  const state = snapshots.state("post-teardown");
  for (const [claim, path] of state ? CLEARED : []) {
    if (!isTruthy(teardown.get(claim))) continue;
    if (!isTruthy(state!.at(path)) && !isTruthy(state!.get(path.join(".")))) continue;
    findings.add(
      "lifecycle.teardown-claim",
      `The teardown claims ${claim}, but ${path.join(".")} is not empty afterwards.`,
      snapshots.place("post-teardown", path),
    );
  }
  findings.checked(
    "teardown",
    state
      ? "reported complete, and the last state bears that out"
      : "reported complete; there is no last state to hold that against",
  );
}
