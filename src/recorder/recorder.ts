import { type Content, spell, withheld } from "../formats/run/agent/content.js";
import { messageOf, Refusal, usageError } from "../report/refusal.js";
import { argumentsOf, contentOf } from "./from-value.js";
import { type Message, readMessage } from "./message.js";
import type { Recording } from "./recording.js";
import type { Acknowledgment, RecordedRun, RecordOptions, RequestDetails, ToolDecision, ToolRequest } from "./types.js";

export type { RequestDetails, ToolDecision, ToolRequest };

/**
 * Records one run from inside a program. Each method resolves once its event is on disk, and rejects with a `Refusal`
 * if it cannot be. Events that wait at the same time share one trip to the disk.
 */
export class Recorder {
  private flushed: Promise<void> | undefined = undefined;
  private calls = 0;

  private constructor(
    private readonly recording: Recording,
    /** What the policy holds that is another command's job. */
    readonly notApplied: readonly string[],
  ) {}

  /** Starts a run in a new folder under `parent`. */
  static async start(parent: string, options: RecordOptions = {}): Promise<Recorder> {
    const [{ loadSetup }, { Recording }] = await Promise.all([import("./setup.js"), import("./recording.js")]);
    const setup = await loadSetup(parent, options);
    return new Recorder(new Recording(parent, ["decisions", "approvals"], setup), setup.notApplied);
  }

  /** The run's own folder. */
  get folder(): string {
    return this.recording.writer.folder;
  }

  /** Wait for this before the tool runs. */
  request(request: ToolRequest): Promise<Acknowledgment> {
    return this.tell({ ...request, type: "request", arguments: request.arguments ?? null });
  }

  decision(decision: ToolDecision): Promise<Acknowledgment> {
    return this.tell({ ...decision, type: "decision" });
  }

  /** `by` is a role, and stands in the clear. */
  approval(approval: { id: string; approved: boolean; by: string }): Promise<Acknowledgment> {
    return this.tell({ ...approval, type: "approval" });
  }

  result(result: { id: string; result: unknown }): Promise<Acknowledgment> {
    return this.tell({ ...result, type: "result", result: result.result ?? null });
  }

  error(error: { id: string; message: string }): Promise<Acknowledgment> {
    return this.tell({ ...error, type: "error" });
  }

  /** Nobody waits for the call's answer any more. */
  cancel(call: { id: string }): Promise<Acknowledgment> {
    return this.tell({ ...call, type: "cancel" });
  }

  /** The destination's own word on whether the action took effect. */
  receipt(receipt: { id: string; committed: boolean }): Promise<Acknowledgment> {
    return this.tell({ ...receipt, type: "receipt" });
  }

  snapshot(snapshot: { name: string; state: unknown }): Promise<Acknowledgment> {
    return this.tell({ ...snapshot, type: "snapshot" });
  }

  /**
   * Gives `tool` with each call recorded: it runs only once its request is on disk, and its result or error is on disk
   * before the caller has it. The first parameter is the call's arguments. Others are often a framework's context, with
   * tokens or the conversation, so they are only marked as withheld, unless `detailsOf` gives `arguments`.
   */
  wrap<Parameters extends unknown[], Result>(
    name: string,
    tool: (...parameters: Parameters) => Result,
    detailsOf?: (...parameters: Parameters) => Partial<Omit<ToolRequest, "name">>,
  ): (...parameters: Parameters) => Promise<Awaited<Result>> {
    return async (...parameters): Promise<Awaited<Result>> => {
      const { id = `wrapped-${++this.calls}`, ...details } = detailsOf?.(...parameters) ?? {};
      const argumentsNow = (): Content =>
        argumentsOf(details.arguments === undefined ? parameters : [details.arguments]);
      const request = readMessage(contentOf({ ...details, type: "request", id, name, arguments: null }));
      const recorded = argumentsNow();
      await this.record(Object.assign(request, { arguments: recorded }));
      // Other code ran meanwhile, such as the next turn of a loop that fills one object again and again.
      if (spell(argumentsNow()) !== spell(recorded)) {
        await this.receipt({ id, committed: false });
        throw usageError("the arguments changed while they were recorded, so the tool did not run; pass it a copy");
      }
      let result: Awaited<Result>;
      try {
        result = await tool(...parameters);
      } catch (error) {
        await this.answer("error", id, messageOf(error));
        throw error;
      }
      await this.answer("result", id, result);
      return result;
    };
  }

  /** Completes the run and, if a key was given, seals it. */
  async end(): Promise<RecordedRun> {
    try {
      this.recording.take({ type: "end" });
    } catch (error) {
      this.recording.writer.close();
      throw error;
    }
    return this.recording.close();
  }

  /** Stops without completing the run, which is then `incomplete`. It is sealed as it stands. */
  async abandon(): Promise<RecordedRun> {
    return this.recording.close();
  }

  /** The tool has run, so its caller gets the answer even if that is too large to keep, or throws when it is read. */
  private answer(type: "result" | "error", id: string, value: unknown): Promise<Acknowledgment> {
    let content: Content;
    try {
      content = contentOf(value);
    } catch (error) {
      content = withheld(error instanceof Refusal ? "size" : "unreadable");
    }
    // A program in JavaScript may give an integer.
    const step = { id: String(id) };
    return this.record(type === "result" ? { ...step, type, result: content } : { ...step, type, message: content });
  }

  private async tell(message: object): Promise<Acknowledgment> {
    return this.record(readMessage(contentOf(message)));
  }

  private async record(message: Message): Promise<Acknowledgment> {
    const acknowledgment = this.recording.take(message);
    this.flushed ??= new Promise((resolve) => setImmediate(resolve)).then(() => {
      this.flushed = undefined;
      this.recording.writer.flush();
    });
    await this.flushed;
    return acknowledgment;
  }
}
