import { type Content, Members, withheld } from "../../formats/run/agent/content.js";
import { Byte } from "../../json/bytes.js";
import { Malformed } from "../../json/document.js";
import { asRefusal, Refusal } from "../../report/refusal.js";
import type { Piece } from "../line-splitter.js";
import type { Recording } from "../recording.js";
import { parseLine, TOO_LARGE } from "../streams.js";
import { ambiguityOf } from "./ambiguity.js";
import { Calls } from "./calls.js";
import { ErrorCode, errorFor, errorLine, idOf, isResponse, messagesIn, TOOLS_CALL } from "./json-rpc.js";
import { Outline } from "./outline.js";

/** What to pass on for some lines. By the time it is given, their events are on disk. */
export class Passage {
  readonly toServer: Uint8Array[] = [];
  readonly toClient: Uint8Array[] = [];
}

export interface RelayOptions {
  /** Every line is passed on, recorded or not. */
  bestEffort: boolean;
  /** MCP has a client distrust a server's hints, unless it trusts the server. */
  trustReadOnly: boolean;
}

interface ClientLine {
  bytes: Uint8Array;
  /** As much as could be read of it. */
  content?: Content | undefined;
  refusal?: [ErrorCode, string];
}

function holdsCall(content: Content | undefined): boolean {
  return messagesIn(content).some((message) => message instanceof Members && message.get("method") === TOOLS_CALL);
}

/** Decides what becomes of each line between a client and a server. It touches no stream. */
export class Relay {
  readonly calls: Calls;
  private readonly bestEffort: boolean;
  private clientOverflow: Outline | undefined = undefined;
  private serverOverflow: Outline | undefined = undefined;
  private failure: Refusal | undefined;

  /** `recording` is a `Refusal` if the run could not be started. */
  constructor(
    private readonly recording: Recording | Refusal,
    { bestEffort, trustReadOnly }: RelayOptions,
    private readonly log: (message: string) => void,
  ) {
    this.bestEffort = bestEffort;
    this.calls = new Calls(trustReadOnly, (message) =>
      this.write((started) => started.take(message), message.type === "request"),
    );
  }

  fromClient(pieces: readonly Piece[]): Passage {
    const lines = pieces.map((piece) => this.readClient(piece));
    this.flush();
    const passage = new Passage();
    for (const { bytes, content, refusal } of lines) {
      const lost =
        this.failure && holdsCall(content) ? `the call was not recorded: ${this.failure.message}` : undefined;
      const [code, problem] = refusal ?? [ErrorCode.Internal, lost];
      if (problem) this.log(`${this.bestEffort ? "passed on without a record" : "refused"}: ${problem}`);
      if (problem && !this.bestEffort) this.refuse(content, code, problem, passage);
      else passage.toServer.push(bytes);
    }
    return passage;
  }

  /** A tool that has run has had its effect, so its answer is passed on even if the disk has failed. */
  fromServer(pieces: readonly Piece[]): Passage {
    const passage = new Passage();
    for (const { bytes, overflow } of pieces) {
      if (!overflow || this.bestEffort) passage.toClient.push(bytes);
      if (overflow) this.serverOverflow = (this.serverOverflow ?? new Outline()).push(bytes);
      if (overflow === "ends") this.endServerOverflow(passage);
      if (overflow) continue;
      const parsed = parseLine(bytes);
      if (!(parsed instanceof Malformed))
        for (const message of messagesIn(parsed.content)) this.calls.fromServer(message);
      else
        for (const message of messagesIn(new Outline().push(bytes).read()))
          this.calls.fromServer(message, withheld("unreadable"));
    }
    this.flush();
    return passage;
  }

  private readClient({ bytes, overflow }: Piece): ClientLine {
    if (overflow) return this.readClientOverflow(bytes, overflow === "ends");
    if (bytes.every((byte) => byte === Byte.Space || byte === Byte.Return || byte === Byte.Newline)) return { bytes };
    const parsed = parseLine(bytes);
    if (parsed instanceof Malformed)
      return this.unrecorded(bytes, new Outline().push(bytes).read(), ErrorCode.Parse, `the message ${parsed.problem}`);
    const { content } = parsed;
    const ambiguity = ambiguityOf(bytes, parsed);
    if (ambiguity) return this.unrecorded(bytes, content, ErrorCode.InvalidRequest, `the message ${ambiguity}`);
    try {
      // Once the disk has failed, nothing more is recorded, and a refused call would be awaited for ever.
      if (!this.failure) this.calls.fromClient(messagesIn(content));
      return { bytes, content };
    } catch (error) {
      return this.unrecorded(bytes, content, ErrorCode.InvalidRequest, asRefusal(error).message);
    }
  }

  private readClientOverflow(bytes: Uint8Array, ends: boolean): ClientLine {
    // The gap is on disk before the first byte goes on.
    if (!this.clientOverflow) this.noteGap();
    const outline = (this.clientOverflow ?? new Outline()).push(bytes);
    this.clientOverflow = ends ? undefined : outline;
    if (!ends) return { bytes: this.bestEffort ? bytes : bytes.subarray(0, 0) };
    return { bytes, content: outline.read(), refusal: [ErrorCode.InvalidRequest, `the message ${TOO_LARGE.problem}`] };
  }

  private endServerOverflow(passage: Passage): void {
    const content = this.serverOverflow!.read();
    this.serverOverflow = undefined;
    const messages = messagesIn(content);
    for (const message of messages) this.calls.fromServer(message, withheld("size"));
    const problem = `the server's message ${TOO_LARGE.problem}`;
    this.log(`${this.bestEffort ? "passed on without its content on record" : "refused"}: ${problem}`);
    if (!this.bestEffort) this.answerInstead(content, ErrorCode.Internal, problem, passage.toServer, passage.toClient);
  }

  private unrecorded(bytes: Uint8Array, content: Content | undefined, code: ErrorCode, problem: string): ClientLine {
    this.noteGap();
    return { bytes, content, refusal: [code, problem] };
  }

  private noteGap(): void {
    if (this.bestEffort) this.write((started) => started.take({ type: "gap" }));
  }

  private refuse(content: Content | undefined, code: ErrorCode, problem: string, passage: Passage): void {
    const isAnonymous = messagesIn(content).every((message) => idOf(message) === undefined);
    if (isAnonymous && !holdsCall(content))
      passage.toClient.push(Buffer.from(`${errorFor(undefined, code, problem)}\n`));
    else this.answerInstead(content, code, problem, passage.toClient, passage.toServer);
  }

  /** Whoever waits for an answer gets an error: the sender of a request, or the receiver of a response. */
  private answerInstead(
    content: Content | undefined,
    code: ErrorCode,
    problem: string,
    toSender: Uint8Array[],
    toReceiver: Uint8Array[],
  ): void {
    const [messages, isBatch] = [messagesIn(content), Array.isArray(content)];
    const requests = messages.filter((message) => !isResponse(message));
    toSender.push(Buffer.from(errorLine(requests, isBatch, code, problem)));
    toReceiver.push(Buffer.from(errorLine(messages.filter(isResponse), isBatch, code, problem)));
  }

  private flush(): void {
    this.write((started) => started.writer.flush());
  }

  /** A failure of the disk is logged once and kept. Any other is thrown if it can still keep a call from running. */
  private write(work: (recording: Recording) => void, canRefuse = false): void {
    if (this.failure) return;
    try {
      if (this.recording instanceof Refusal) throw this.recording;
      work(this.recording);
    } catch (error) {
      this.failure = this.recording instanceof Refusal ? this.recording : this.recording.writer.failure;
      if (!this.failure && canRefuse) throw error;
      this.log(`${asRefusal(error).message}; the run is incomplete`);
    }
  }
}
