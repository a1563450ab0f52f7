/** `agent-run/1`: the events of a run that was recorded outside a laboratory. `schemas/events.schema.json` has the same. */

export const CONTRACT = "agent-run/1";
/** Beside the log: one line for each commitment, with its salt and its content. */
export const CONTENT = "content.jsonl";

export const CONTENT_FIELDS = ["arguments", "resource", "destination", "result", "error", "state"] as const;
export type ContentField = (typeof CONTENT_FIELDS)[number];
export type Commitments = { [Field in ContentField as `${Field}_commitment`]?: string };

/** What a run may record besides requests and their ends. Only if it is declared does its absence mean "none". */
export type Recorded = "decisions" | "approvals";
export type Decision = "allow" | "deny" | "transform";

interface Step {
  request_id: string;
  /** The request's, where the writer still knew it. */
  action?: string;
}

/** Each event's `data`, without its commitments. */
export interface EventData {
  run_started: {
    contract: string;
    records: readonly Recorded[];
    scenario?: string;
    profile?: string;
    recorder?: string;
    policy_digest?: string;
  };
  tool_request: Required<Step> & {
    actor?: string;
    parent_id?: string;
    retry_of?: string;
    /** An earlier request with the same action and arguments, which had no result when this one was made. */
    repeats?: string;
    idempotency_key?: string;
    read_only?: boolean;
    tool_call_id?: string;
  };
  policy_decision: Step & { decision: Decision; by: string };
  approval: Step & { approved: boolean; by: string };
  tool_result: Step;
  tool_error: Step;
  tool_cancelled: Step;
  tool_paused: Step;
  tool_resumed: Step;
  destination_receipt: Step & { committed: boolean };
  state_snapshot: { name: string };
  recording_gap: object;
  run_completed: object;
}

export type AgentEvent = {
  [Type in keyof EventData]: { type: Type; data: EventData[Type] & Commitments };
}[keyof EventData];

/** The request that an event's content belongs to, and the name that a capture allowlist knows it by. */
export function ownerOf({ data }: AgentEvent): { request_id?: string; name?: string } {
  const { request_id, action, name } = data as Partial<Step & EventData["state_snapshot"]>;
  return { request_id, name: action ?? name };
}
