import type { Fate } from "../../../evidence/action.js";
import type { FindingCode } from "../../../report/codes.js";
import type { Findings } from "../../../report/findings.js";
import { brief } from "../../../report/phrases.js";
import { LOG } from "../files.js";
import type { Piece } from "./commitments.js";
import type { AgentEvent, ContentField, EventData } from "./contract.js";

export type Step = Exclude<Extract<AgentEvent, { data: { request_id: string } }>, { type: "tool_request" }>;

/** One request, and what the log has said of it so far. */
export interface Call extends Pick<EventData["tool_request"], "action" | "actor" | "idempotency_key" | "read_only"> {
  id: string;
  line: number;
  time: string;
  retryOf: Call | undefined;
  repeats: Call | undefined;
  /** Its content. The arguments are those that executed. */
  pieces: Partial<Record<ContentField, Piece>>;
  /** The arguments as they were asked for. */
  asked: Piece | undefined;
  decision?: Pick<EventData["policy_decision"], "decision" | "by"> & { line: number };
  approval?: Pick<EventData["approval"], "approved" | "by"> & { line: number };
  /** The executor's last word, or the caller's if it stopped waiting. */
  answer?: "tool_result" | "tool_error" | "tool_cancelled" | "tool_paused" | "tool_resumed";
  /** Whether the caller stopped waiting before the answer came. */
  isAbandoned?: true;
  /** The destination's word. */
  committed?: boolean;
  /** The line that shows that it was no longer running. */
  endLine?: number;
}

export function describe({ action, id }: Call): string {
  return `${brief(action)} (${brief(id)})`;
}

function isRefused({ decision, approval }: Call): boolean {
  return decision?.decision === "deny" || approval?.approved === false;
}

export function fateOf(call: Call): Fate {
  if (call.answer === "tool_result" || call.committed) return "executed";
  if (call.committed === false) return "refused";
  if (call.answer === "tool_error") return "failed";
  return isRefused(call) && call.answer !== "tool_paused" && call.answer !== "tool_resumed" ? "refused" : "unknown";
}

export function hasEnded(call: Call): boolean {
  return (
    (call.answer !== undefined && call.answer !== "tool_resumed") || call.committed !== undefined || isRefused(call)
  );
}

/** Follows each request through its steps, which may interleave with those of others. */
export class Calls {
  readonly list: Call[] = [];
  private readonly byId: Map<string, Call> = new Map();
  private line = 0;

  constructor(private readonly findings: Findings) {}

  request(data: EventData["tool_request"], pieces: Call["pieces"], line: number, time: string): void {
    this.line = line;
    const { request_id: id, action, actor, idempotency_key, read_only, parent_id } = data;
    const [retryOf, repeats] = [this.find(data.retry_of, "retry_of"), this.find(data.repeats, "repeats")];
    if (parent_id !== undefined && !this.byId.has(parent_id))
      this.report("request.parent", `parent_id is ${brief(parent_id)}, which no earlier request has.`);
    const earlier = this.byId.get(id);
    if (earlier)
      this.report("request.duplicate", `The request_id ${brief(id)} was already used on line ${earlier.line}.`);
    const asked = pieces.arguments;
    const call = { id, action, actor, idempotency_key, read_only, line, time, retryOf, repeats, pieces, asked };
    this.list.push(call);
    this.byId.set(id, call);
  }

  step(step: Step, pieces: Call["pieces"], line: number): void {
    this.line = line;
    const call = this.find(step.data.request_id, "request_id");
    if (!call) return;
    if (step.data.action !== undefined && step.data.action !== call.action)
      this.about(call, "request.mismatch", `has a ${step.type} whose action is another`);
    if (!this.isInOrder(call, step.type)) {
      this.about(call, "request.order", `has a ${step.type} that is repeated or out of order`);
      // A violation must not be hidden by a step that came before it.
      if (step.type !== "tool_result" || call.answer === "tool_result") return;
    }
    Object.assign(call.pieces, pieces);
    if (step.type === "policy_decision") call.decision = { decision: step.data.decision, by: step.data.by, line };
    else if (step.type === "approval") call.approval = { approved: step.data.approved, by: step.data.by, line };
    else if (step.type === "destination_receipt") this.receipt(call, step.data.committed);
    else if (step.type !== "tool_cancelled") this.answer(call, step.type);
    else if (call.answer !== "tool_result" && call.answer !== "tool_error")
      [call.answer, call.isAbandoned] = [step.type, true];
  }

  /** A cancellation may cross the answer on its way, so it may come at any time, and an answer may follow it. */
  private isInOrder({ decision, approval, answer, committed }: Call, type: Step["type"]): boolean {
    const hasBegun = (answer !== undefined && answer !== "tool_cancelled") || committed !== undefined;
    switch (type) {
      case "policy_decision":
        return !decision && !hasBegun;
      case "approval":
        return !approval && !hasBegun;
      case "destination_receipt":
        return committed === undefined;
      case "tool_cancelled":
        return true;
      case "tool_resumed":
        return answer === "tool_paused";
      default:
        return answer === undefined || answer === "tool_cancelled" || answer === "tool_resumed";
    }
  }

  private answer(call: Call, type: NonNullable<Call["answer"]>): void {
    call.answer = type;
    if (type === "tool_result" || type === "tool_error") call.endLine ??= this.line;
    if (isRefused(call)) this.about(call, "request.unpermitted", `has a ${type} although it was refused`);
    this.requireAgreement(call);
  }

  private receipt(call: Call, committed: boolean): void {
    call.committed = committed;
    call.endLine ??= this.line;
    if (committed && isRefused(call)) this.about(call, "request.unpermitted", "was committed although it was refused");
    this.requireAgreement(call);
  }

  private requireAgreement(call: Call): void {
    if (call.answer === "tool_result" && call.committed === false)
      this.about(call, "request.mismatch", "has a result, but its receipt says that it was not committed");
  }

  private find(id: string | undefined, field: string): Call | undefined {
    const call = id === undefined ? undefined : this.byId.get(id);
    if (id !== undefined && !call)
      this.report("request.unknown", `${field} is ${brief(id)}, which no earlier request has.`);
    return call;
  }

  private about(call: Call, code: FindingCode, what: string): void {
    this.report(code, `${describe(call)} ${what}.`);
  }

  private report(code: FindingCode, message: string): void {
    this.findings.add(code, message, { file: LOG, line: this.line });
  }
}
