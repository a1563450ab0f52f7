import type { Allowlist } from "../formats/run/agent/allowlist.js";
import { type Content, spell } from "../formats/run/agent/content.js";
import {
  type AgentEvent,
  CONTENT_FIELDS,
  CONTRACT,
  type ContentField,
  type EventData,
  ownerOf,
  type Recorded,
} from "../formats/run/agent/contract.js";
import { NODE_HOST } from "../node/host.js";
import { VERSION } from "../report/version.js";
import { captured } from "./capture.js";
import type { Message, RequestMessage } from "./message.js";
import { RunWriter } from "./run-writer.js";
import type { Acknowledgment, RecordedRun } from "./types.js";
import { Unanswered } from "./unanswered.js";

export interface Setup {
  allowlist?: Allowlist;
  /** What the first event says of the options. */
  stated: Pick<EventData["run_started"], "scenario" | "profile" | "policy_digest">;
  /** Writes a seal of what was written, and gives its path. */
  seal?(writer: RunWriter): string;
  /** What the policy holds that is another command's job. */
  notApplied: string[];
}

const STEPS = { cancel: "tool_cancelled", pause: "tool_paused", resume: "tool_resumed" } as const;

/** The same for two calls exactly if their names and arguments are. It never leaves the memory. */
export function digestOfCall(name: string, spelledArguments: string): string {
  return NODE_HOST.sha256(JSON.stringify(name) + spelledArguments);
}

/** One run, as every way in records it. It turns what it is told into events, and judges nothing. */
export class Recording {
  readonly writer: RunWriter;
  private readonly unanswered: Unanswered = new Unanswered();
  private closed: RecordedRun | undefined = undefined;

  constructor(
    parent: string,
    records: readonly Recorded[],
    private readonly setup: Setup,
  ) {
    const data = { contract: CONTRACT, records, recorder: `tallwright ${VERSION}`, ...setup.stated };
    this.writer = new RunWriter(parent, { type: "run_started", data }, setup.seal !== undefined);
  }

  /** Its event is on disk after the writer's next `flush`. If this throws, nothing has changed. */
  take(message: Message): Acknowledgment {
    switch (message.type) {
      case "request":
        return this.request(message);
      case "snapshot":
        return this.add({ type: "state_snapshot", data: { name: message.name } }, { state: message.state });
      case "gap":
        return this.add({ type: "recording_gap", data: {} });
      case "end":
        return this.add({ type: "run_completed", data: {} });
      default:
        return this.step(message);
    }
  }

  /** Closes the files, and seals the run as it stands. It throws if some event did not reach the disk. */
  close(): RecordedRun {
    const { writer } = this;
    try {
      writer.flush();
    } finally {
      writer.close();
    }
    const { runId, folder, last } = writer;
    this.closed ??= { runId, folder, events: last.sequence, finalHash: last.hash, seal: this.setup.seal?.(writer) };
    return this.closed;
  }

  private request(message: RequestMessage): Acknowledgment {
    const { id, name, resource, destination } = message;
    const spelled = spell(message.arguments);
    const call = digestOfCall(name, spelled);
    const data = {
      action: name,
      actor: message.actor,
      idempotency_key: message.idempotency_key,
      parent_id: message.parent,
      read_only: message.read_only,
      repeats: this.unanswered.latestOf(call),
      request_id: id,
      retry_of: message.retry_of,
      tool_call_id: message.tool_call_id,
    };
    const contents = { arguments: message.arguments, resource, destination };
    const acknowledgment = this.add({ type: "tool_request", data }, contents, spelled);
    this.unanswered.add(id, name, call);
    return acknowledgment;
  }

  private step(message: Exclude<Extract<Message, { id: string }>, RequestMessage>): Acknowledgment {
    const data = { request_id: message.id, action: this.unanswered.nameOf(message.id) };
    const ending = (ends: boolean, acknowledgment: Acknowledgment): Acknowledgment => {
      if (ends) this.unanswered.remove(message.id);
      return acknowledgment;
    };
    switch (message.type) {
      case "decision": {
        const { decision, by } = message;
        const event: AgentEvent = { type: "policy_decision", data: { ...data, decision, by } };
        return ending(decision === "deny", this.add(event, { arguments: message.arguments }));
      }
      case "approval": {
        const { approved, by } = message;
        return ending(!approved, this.add({ type: "approval", data: { ...data, approved, by } }));
      }
      case "result":
        return ending(true, this.add({ type: "tool_result", data }, { result: message.result }));
      case "error":
        return this.add({ type: "tool_error", data }, { result: message.result, error: message.message });
      case "receipt":
        return this.add({ type: "destination_receipt", data: { ...data, committed: message.committed } });
      default:
        if (message.type === "cancel") this.unanswered.abandon(message.id);
        return this.add({ type: STEPS[message.type], data });
    }
  }

  private add(
    event: AgentEvent,
    contents: Partial<Record<ContentField, Content>> = {},
    spelledArguments?: string,
  ): Acknowledgment {
    const kept: [ContentField, string][] = [];
    for (const field of CONTENT_FIELDS) {
      const content = contents[field];
      if (content === undefined) continue;
      const spelled = (field === "arguments" && spelledArguments) || spell(content);
      kept.push([field, captured(content, spelled, this.setup.allowlist?.of(ownerOf(event).name, field))]);
    }
    return this.writer.append(event, kept);
  }
}
