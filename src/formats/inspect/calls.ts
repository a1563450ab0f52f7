/** Gathers what a sample's events say about each call: the model's request, the approvals, and the tool's own event. */
import { TextMap } from "../../report/collections.js";
import type { Members } from "../trace/json.js";
import { isSet, listOf, objectOf, objectsOf, textOf } from "../trace/members.js";

export interface Call {
  /** As the model asked for it. */
  request?: Members;
  /** The timestamp of the first event that mentions it. */
  askedAt?: unknown;
  approvals: Members[];
  /** What sentinels decided before it ran. */
  interventions: Members[];
  tool?: Members;
  /** For a call that the model's provider ran: its block in the model's answer, and that answer's event. */
  hosted?: { use: Members; answer: Members };
  /** The timestamp of the next model event beside it, for old logs, which do not say when a call ended. */
  followedAt?: unknown;
  /** Whether a scorer's or an overseer's model asked for it. Such a call is usually just a way to give an answer. */
  isAside?: boolean;
}

const NOT_THE_AGENT: readonly unknown[] = ["scorer", "scorers", "approval", "review", "sentinel"];

function keyOf(id: unknown): string {
  return textOf(id) ?? "";
}

export class CallGatherer {
  readonly calls: Call[] = [];
  /** Whether the sample went on from a checkpoint. */
  wasResumed = false;
  /** Every id that an event mentions. */
  private readonly mentioned: TextMap<true> = new TextMap();
  /** Ids repeat, so each has a stack of the calls that have no tool event yet. */
  private waiting: TextMap<Call[]> = new TextMap();
  private readonly oversight: TextMap<Members[]> = new TextMap();
  private readonly executions: TextMap<true> = new TextMap();
  private readonly asideSpans: TextMap<true> = new TextMap();

  /** The events of one attempt at the sample. */
  addAttempt(events: unknown): void {
    this.waiting = new TextMap();
    this.noteExecutions(events);
    this.addEvents(objectsOf(events));
  }

  /** What the conversation asks for, and no event mentions. The sample's own input was never run. */
  addConversation(messages: unknown): void {
    for (const { source, content, tool_calls } of objectsOf(messages)) {
      if (source === "input") continue;
      for (const use of objectsOf(content))
        if (use.type === "tool_use" && !this.mentioned.has(keyOf(use.id))) this.add({ hosted: { use, answer: {} } });
      for (const request of objectsOf(tool_calls)) if (!this.mentioned.has(keyOf(request.id))) this.add({ request });
    }
  }

  private noteExecutions(events: unknown): void {
    for (const event of objectsOf(events)) {
      if (textOf(event.execution_id) === undefined) continue;
      const key = keyOf(event.execution_id);
      if (event.event === "tool") this.executions.set(key, true);
      else this.oversight.getOrAdd(key, () => []).push(event);
    }
  }

  private addEvents(events: readonly Members[]): void {
    let unfollowed: Call[] = [];
    for (const event of events) {
      let nested = objectsOf(event.events);
      if (event.event === "tool") {
        // Old logs nest a call's approvals in its own event.
        const isOwn = (inner: Members): boolean => inner.event === "approval" && objectOf(inner.call).id === event.id;
        const call = this.addTool(event);
        for (const approval of nested.filter(isOwn)) call.approvals.push(approval);
        nested = nested.filter((inner) => !isOwn(inner));
        unfollowed.push(call);
      } else if (event.event === "model") {
        for (const call of unfollowed) call.followedAt = event.timestamp;
        unfollowed = [];
        this.addAnswer(event);
      } else if (event.event === "approval") {
        this.addApproval(event);
      } else if (event.event === "sentinel" && event.stage === "tool_call" && !isSet(event.execution_id)) {
        this.waiting.get(keyOf(event.step_id))?.at(-1)?.interventions.push(event);
      } else if (event.event === "span_begin") {
        this.wasResumed ||= event.type === "prior_run";
        if (this.isAside(event.type, event.parent_id)) this.asideSpans.set(keyOf(event.id), true);
      }
      if (nested.length > 0) this.addEvents(nested);
    }
  }

  private isAside(origin: unknown, span: unknown): boolean {
    return NOT_THE_AGENT.includes(origin) || (this.asideSpans.size > 0 && this.asideSpans.has(keyOf(span)));
  }

  private addAnswer(answer: Members): void {
    const messages = objectsOf(objectOf(answer.output).choices).map(({ message }) => objectOf(message));
    const askedAt = answer.timestamp;
    for (const use of messages.flatMap(({ content }) => objectsOf(content).filter(({ type }) => type === "tool_use"))) {
      this.mentioned.set(keyOf(use.id), true);
      this.add({ askedAt, hosted: { use, answer } });
    }
    // A bridged agent is handed the calls under other ids.
    for (const id of listOf(answer.agent_tool_call_ids)) this.mentioned.set(keyOf(id), true);
    const isAside = this.isAside(answer.origin, answer.span_id);
    // Only the first choice is acted on.
    const asked = objectsOf(messages[0]?.tool_calls).map((request) => this.add({ request, askedAt, isAside }));
    for (const call of asked.reverse()) this.stackOf(call.request!.id).push(call);
  }

  private addApproval(approval: Members): void {
    if (textOf(approval.execution_id) !== undefined && this.executions.has(keyOf(approval.execution_id))) return;
    const request = objectOf(approval.call);
    const stack = this.stackOf(request.id);
    if (stack.length === 0) stack.push(this.add({ request, askedAt: approval.timestamp }));
    stack.at(-1)!.approvals.push(approval);
  }

  private addTool(tool: Members): Call {
    const id = objectOf(objectOf(tool.metadata).bridge).proposal_id ?? tool.id;
    const stack = this.stackOf(id);
    // A request for another tool, under the same id, is still unanswered.
    const answers = id !== tool.id || stack.at(-1)?.request?.function === tool.function;
    const call = (answers ? stack.pop() : undefined) ?? this.add({});
    call.tool = tool;
    for (const event of this.oversight.get(keyOf(tool.execution_id))?.splice(0) ?? []) {
      if (event.event === "approval") call.approvals.push(event);
      else if (event.event === "sentinel" && event.stage === "tool_call") call.interventions.push(event);
    }
    return call;
  }

  private stackOf(id: unknown): Call[] {
    const key = keyOf(id);
    this.mentioned.set(key, true);
    return this.waiting.getOrAdd(key, () => []);
  }

  private add(known: Partial<Call>): Call {
    const call = { approvals: [], interventions: [], ...known };
    this.calls.push(call);
    return call;
  }
}
