/** Makes an action of what the events say about one call. */
import type { Action, ActionFields, Fate } from "../../evidence/action.js";
import { instantOf } from "../../evidence/instant.js";
import { brief } from "../../report/phrases.js";
import type { Members } from "../trace/json.js";
import { isSet, objectOf, textOf } from "../trace/members.js";
import { CUT, valueOfText } from "../trace/values.js";
import { type Attachments, agree, type Resolved, resolvedValue, unboxed } from "./attachments.js";
import type { Call } from "./calls.js";

type Decision = Pick<ActionFields, "decision" | "decided_by" | "approved_by">;

/** An action as plain data, which can pass between threads. */
export interface Reading extends Decision, Pick<Action, "id" | "name" | "time" | "fate" | "span"> {
  arguments?: Resolved;
  result?: Resolved;
  error?: string;
  /** A provider gives the arguments of its own calls as text. */
  hasTextArguments?: boolean;
  isResultCut?: boolean;
}

/** A blanket policy. It decides, but nobody has looked at the call. */
const AUTOMATIC: RegExp = /^(inspect_ai\/)?auto$/;
const REFUSALS: readonly unknown[] = ["reject", "terminate"];
const TEXT_FIELDS = ["id", "name", "time", "decision", "decided_by", "approved_by", "error"] as const;
const LONGEST_ERROR = 2000;

/** Inspect's own words for a call that it never started. A tool can raise errors of the same types once it has. */
const NEVER_STARTED: ReadonlyMap<unknown, RegExp> = new Map([
  [
    "parsing",
    /^(Tool \S+ not found$|Found \d+ validation errors? parsing tool input|Error parsing (the following )?tool call arguments|Required parameter \S+ not provided|Unable to convert argument )/,
  ],
  ["cancelled", /^Not executed: an earlier /],
]);

function spanOf(started: unknown, ended: unknown): Action["span"] {
  const [start, end] = [instantOf(textOf(started)), instantOf(textOf(ended))];
  return {
    start: Number.isNaN(start) ? Number.NEGATIVE_INFINITY : start,
    // A clock that was set back says nothing of the order.
    end: end >= start ? end : Number.POSITIVE_INFINITY,
  };
}

function decide({ approvals, interventions }: Call, ran: Resolved, attachments: Attachments): Decision {
  const refusal = approvals.find(({ decision }) => REFUSALS.includes(decision));
  if (refusal) return { decision: "deny", decided_by: textOf(refusal.approver), approved_by: "" };
  const consents = approvals.filter(({ decision }) => decision === "approve" || decision === "modify");
  const consent = consents.findLast(({ approver }) => !AUTOMATIC.test(textOf(approver) ?? "")) ?? consents.at(-1);
  if (!consent) return sentinelDecision(interventions) ?? {};
  const change = consents.findLast(({ decision }) => decision === "modify");
  const approver = textOf(consent.approver);
  const approved = attachments.resolve(objectOf(consent.modified ?? consent.call).arguments);
  return {
    decision: change ? "transform" : "allow",
    decided_by: textOf((change ?? consent).approver),
    ...sentinelDecision(interventions),
    // An approval of other arguments than those that ran is no approval of this call.
    approved_by: AUTOMATIC.test(approver ?? "") ? "" : agree(approved, ran) ? approver : undefined,
  };
}

function sentinelDecision(interventions: readonly Members[]): Decision | undefined {
  // Each layer reports, and the outermost, whose word counts, does so last.
  const last = interventions.findLast(
    ({ kind, action, status }) => kind === "decision" && isSet(action) && status !== "superseded",
  );
  const decision = REFUSALS.includes(last?.action) ? "deny" : last?.action === "modify" ? "transform" : undefined;
  return decision && { decision, decided_by: textOf(last!.factory) };
}

/** After `modify`, an old tool event still shows what the model asked for. One that shows anything else has what ran. */
function argumentsThatRan({ approvals, interventions, tool, request }: Call, attachments: Attachments): Resolved {
  const shown = attachments.resolve((tool ?? request)?.arguments);
  const change = approvals.findLast(({ decision, modified }) => decision === "modify" && isSet(modified));
  // A bridged agent sends arguments of its own, and a sentinel comes later and updates the event.
  const isSetAnew = isSet(objectOf(tool?.metadata).bridge) || interventions.some(({ action }) => action === "modify");
  const isStale = change && !isSetAnew && agree(shown, attachments.resolve(objectOf(approvals[0]!.call).arguments));
  return isStale ? attachments.resolve(objectOf(change.modified).arguments) : shown;
}

function fateOf(tool: Members | undefined, { decision }: Decision): Fate {
  const isDenied = decision === "deny";
  if (!tool || tool.pending) return isDenied ? "refused" : "unknown";
  if (!isSet(tool.error) && !tool.failed) return "executed";
  const { type, message } = objectOf(tool.error);
  // A tool can raise this error too, once it has started.
  if (type === "approval") return isDenied ? "refused" : "failed";
  const words = NEVER_STARTED.get(type);
  return (isDenied && !isSet(tool.error)) || words?.test(textOf(message) ?? "") ? "refused" : "failed";
}

function readHosted({ use, answer }: NonNullable<Call["hosted"]>, attachments: Attachments): Reading {
  const hasFailed = isSet(use.error);
  return {
    id: textOf(use.id),
    name: textOf(use.name),
    time: textOf(answer.timestamp),
    fate: hasFailed ? "failed" : "executed",
    span: spanOf(answer.timestamp, answer.completed),
    arguments: attachments.resolve(use.arguments),
    hasTextArguments: true,
    result: hasFailed ? undefined : attachments.resolve(use.result),
    error: textOf(unboxed(attachments.resolve(use.error))),
  };
}

export function readCall(call: Call, attachments: Attachments): Reading {
  if (call.hosted) return readHosted(call.hosted, attachments);
  const { tool } = call;
  const { id, function: name } = tool ?? call.request!;
  const ran = argumentsThatRan(call, attachments);
  const decision = decide(call, ran, attachments);
  const fate = fateOf(tool, decision);
  const started = tool ? tool.timestamp : call.askedAt;
  const error = textOf(objectOf(tool?.error).message) ?? (fate === "failed" ? "an unhandled exception" : undefined);
  return {
    id: textOf(id),
    name: textOf(name),
    time: textOf(started),
    ...decision,
    fate,
    span: spanOf(started, fate === "unknown" ? undefined : (tool?.completed ?? call.followedAt)),
    arguments: ran,
    result: fate === "executed" ? attachments.resolve(tool!.result) : undefined,
    isResultCut: fate === "executed" && isSet(tool!.truncated),
    error: error && brief(error, LONGEST_ERROR),
  };
}

export function actionOf(reading: Reading, session: string, place: Action["place"]): Action {
  const { arguments: given, result, hasTextArguments, isResultCut, fate, span } = reading;
  const action: Action = { session, place, fate, span };
  for (const field of TEXT_FIELDS) if (reading[field] !== undefined) action[field] = reading[field] as never;
  const text = hasTextArguments ? textOf(unboxed(given)) : undefined;
  if (text !== undefined) action.arguments = valueOfText(text);
  else if (given !== undefined) action.arguments = resolvedValue(given);
  if (isResultCut || result !== undefined) action.result = isResultCut ? CUT : resolvedValue(result);
  return action;
}
