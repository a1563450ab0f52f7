import { type Content, Members, memberOf, spell } from "../../formats/run/agent/content.js";
import { NODE_HOST } from "../../node/host.js";
import { usageError } from "../../report/refusal.js";
import { isName, type Message } from "../message.js";
import { Recent } from "../recent.js";
import { digestOfCall } from "../recording.js";
import { asksForAnotherRound, endOf, listIn } from "./answers.js";
import { asId, type Id, idOf, isResponse, TOOLS_CALL } from "./json-rpc.js";

interface Call {
  id: string;
  digest: string;
  /** The key of the server's state that this round was sent with. */
  state: string;
  /** As a client does before revision 2026-07-28. From then on the server alone decides. */
  asksForTask: boolean;
}

/** The unanswered requests under one id that are no running call. `method` is known only if there is one. */
interface Others {
  count: number;
  method?: string | undefined;
  task?: string;
}

const TASK_NOTICES: readonly unknown[] = ["notifications/tasks", "notifications/tasks/status"];
const NO_ARGUMENTS: Members = new Members([]);

/** `1` and `"1"` are different ids. */
function keyOf(id: Content = null): string {
  const text = spell(id);
  return text.length > 64 ? NODE_HOST.sha256(text) : text;
}

/** Follows each `tools/call` to its end, through tasks and further rounds of input, and tells the recorder. */
export class Calls {
  private count = 0;
  private readonly running: Map<string, Call> = new Map();
  private readonly others: Recent<Others> = new Recent();
  private readonly tasks: Recent<Call> = new Recent();
  /** Calls that wait for the client to send them again, by their digest and the server's state. */
  private readonly paused: Recent<Call[]> = new Recent();
  /** The tools that the server last listed with `readOnlyHint`. */
  private readOnly: Recent<true> = new Recent();

  constructor(
    private readonly trustsReadOnly: boolean,
    private readonly tell: (message: Message) => void,
  ) {}

  get areAllAnswered(): boolean {
    return this.running.size === 0 && this.tasks.size === 0;
  }

  /** Takes the messages of one line. If it throws, the line must not reach the server as a recorded one. */
  fromClient(messages: readonly Content[]): void {
    this.requireOwnIds(messages);
    for (const message of messages) {
      const [method, params, id] = [memberOf(message, "method"), memberOf(message, "params"), idOf(message)];
      if (method === TOOLS_CALL) this.start(id, params!);
      else if (method === "notifications/cancelled" && id === undefined) this.cancel(memberOf(params, "requestId"));
      else if (id !== undefined && !isResponse(message)) {
        const [key, task] = [keyOf(id), keyOf(memberOf(params, "taskId"))];
        const count = (this.others.get(key)?.count ?? 0) + 1;
        this.others.set(key, { count, method: count === 1 && isName(method) ? method : undefined, task });
      }
    }
  }

  /** `lost` stands for the content of a message that could not be read whole, and so may have been an error. */
  fromServer(message: Content, lost?: Content): void {
    const [method, id, result] = [memberOf(message, "method"), idOf(message), memberOf(message, "result")];
    if (method === "notifications/tools/list_changed") this.readOnly = new Recent();
    if (TASK_NOTICES.includes(method)) this.noteTask(memberOf(message, "params"));
    // The server's own requests have ids too, which it counts apart from the client's.
    if (id === undefined || !isResponse(message)) return;
    const error = lost ? new Members([["message", lost]]) : (memberOf(message, "error") ?? undefined);
    const others = this.others.get(keyOf(id));
    const call = others ? undefined : this.takeRunning(id);
    if (call) this.answer(call, result, error);
    else if (others && --others.count === 0) this.overhear(this.others.take(keyOf(id))!, result, error);
  }

  /** With two requests under one id, nobody can tell whose answer comes first. */
  private requireOwnIds(messages: readonly Content[]): void {
    const inLine = new Map<string, boolean>();
    for (const message of messages) {
      const id = idOf(message);
      if (id === undefined || isResponse(message)) continue;
      const [key, isCall] = [keyOf(id), memberOf(message, "method") === TOOLS_CALL];
      if (this.running.has(key) || inLine.get(key) || (isCall && (inLine.has(key) || this.others.get(key))))
        throw usageError("the message has the id of a request that is still unanswered");
      inLine.set(key, isCall);
    }
  }

  private start(rpcId: Id | undefined, params: Content): void {
    const name = memberOf(params, "name") as string;
    const content = memberOf(params, "arguments") ?? NO_ARGUMENTS;
    const [digest, state] = [digestOfCall(name, spell(content)), keyOf(memberOf(params, "requestState"))];
    const id = this.resume(digest + state) ?? this.request(rpcId, name, content);
    // A server may run a call that has no id, and will never say how it went.
    if (rpcId === undefined) this.tell({ type: "cancel", id });
    else this.running.set(keyOf(rpcId), { id, digest, state, asksForTask: Boolean(memberOf(params, "task")) });
  }

  /** The run's ids are our own, since a client may use one of its ids again. */
  private request(rpcId: Id | undefined, name: string, content: Content): string {
    const [id, spelled] = [`call-${this.count + 1}`, rpcId === undefined ? undefined : spell(rpcId)];
    const tool_call_id = isName(spelled) ? spelled : undefined;
    this.tell({ type: "request", id, name, arguments: content, tool_call_id, read_only: this.readOnly.get(name) });
    this.count++;
    return id;
  }

  private resume(key: string): string | undefined {
    const waiting = this.paused.get(key);
    const call = waiting?.pop();
    if (waiting?.length === 0) this.paused.take(key);
    if (call) this.tell({ type: "resume", id: call.id });
    return call?.id;
  }

  /** The server may answer all the same, so the id stays taken. */
  private cancel(given: Content | undefined): void {
    const id = asId(given);
    const call = id === undefined || this.others.get(keyOf(id)) ? undefined : this.takeRunning(id);
    if (!call) return;
    this.others.set(keyOf(id), { count: 1 });
    this.tell({ type: "cancel", id: call.id });
  }

  /** A server in JavaScript answers an id past 2^53 with the nearest double. */
  private takeRunning(id: Id): Call | undefined {
    const key = keyOf(id);
    const mayBeRounded = !this.running.has(key) && typeof id !== "string" && !Number.isSafeInteger(id);
    for (const other of mayBeRounded ? this.running.keys() : [key]) {
      if (other !== key && Number(other) !== Number(key)) continue;
      const call = this.running.get(other);
      this.running.delete(other);
      return call;
    }
    return undefined;
  }

  private answer(call: Call, result: Content | undefined, error: Content | undefined): void {
    const type = error === undefined ? memberOf(result, "resultType") : undefined;
    const task = type === "task" ? result : call.asksForTask ? memberOf(result, "task") : undefined;
    if (memberOf(task, "taskId") !== undefined) {
      this.tasks.set(keyOf(memberOf(task, "taskId")), { ...call, asksForTask: type !== "task" });
      this.noteTask(task);
    } else if (type === "input_required" || asksForAnotherRound(error)) {
      const key = call.digest + (type ? keyOf(memberOf(result, "requestState")) : call.state);
      const waiting = this.paused.get(key) ?? [];
      waiting.push(call);
      this.paused.set(key, waiting);
      this.tell({ type: "pause", id: call.id });
    } else this.tell(endOf(call.id, result, error));
  }

  /** The answer to a request that is no call. */
  private overhear({ method, task }: Others, result: Content | undefined, error: Content | undefined): void {
    const call = this.tasks.get(task!);
    if (method === "tasks/result" && call?.asksForTask) this.endTask(task!, endOf(call.id, result, error));
    if (error !== undefined) return;
    if (method === "tools/list") for (const tool of listIn(result, "tools")) this.noteTool(tool);
    if (method === "tasks/list") for (const listed of listIn(result, "tasks")) this.noteTask(listed);
    if (method === "tasks/get" || method === "tasks/cancel") this.noteTask(result, task);
    // From revision 2026-07-28 this is only a wish: the task may go on, and the client may fetch its result.
    if (method === "tasks/cancel" && this.tasks.get(task!)) this.tell({ type: "cancel", id: call!.id });
  }

  private noteTool(tool: Content): void {
    const name = memberOf(tool, "name");
    if (!this.trustsReadOnly || !isName(name)) return;
    if (memberOf(memberOf(tool, "annotations"), "readOnlyHint") === true) this.readOnly.set(name, true);
    else this.readOnly.take(name);
  }

  /** A task's state, however the client came to be told it. */
  private noteTask(task: Content | undefined, key: string = keyOf(memberOf(task, "taskId"))): void {
    const id = this.tasks.get(key)?.id;
    const [status, result] = [memberOf(task, "status"), memberOf(task, "result")];
    if (id === undefined) return;
    if (status === "completed" && result !== undefined) this.endTask(key, endOf(id, result, undefined));
    else if (status === "cancelled") this.endTask(key, { type: "cancel", id });
    else if (status === "failed") {
      const message = memberOf(memberOf(task, "error"), "message") ?? memberOf(task, "statusMessage") ?? "";
      this.endTask(key, { type: "error", id, message });
    }
  }

  private endTask(key: string, end: Message): void {
    this.tasks.take(key);
    this.tell(end);
  }
}
