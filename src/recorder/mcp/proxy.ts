/** `tallwright record DIR -- COMMAND…`: stands between an MCP client and a server on stdio. */
import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Readable, Writable } from "node:stream";
import { cannot } from "../../node/errors.js";
import { asRefusal, Refusal, usageError } from "../../report/refusal.js";
import { Recording, type Setup } from "../recording.js";
import { drained, type Ends, readLines, send } from "../streams.js";
import type { RecordedRun } from "../types.js";
import { type Passage, Relay, type RelayOptions } from "./relay.js";

export interface ProxyOptions extends RelayOptions {
  command: readonly string[];
  /** Told of the run as soon as it has ended, which may be long before the server does. */
  onEnd(run: RecordedRun): void;
}

type Server = ChildProcessByStdio<Writable, Readable, null>;

/** The official SDK's client kills us two seconds after its SIGTERM, and the server must not outlive that. */
const GRACE_MS = 1500;

async function startServer([program, ...args]: readonly string[]): Promise<Server> {
  try {
    const server = spawn(program!, args, { stdio: ["pipe", "pipe", "inherit"] });
    await once(server, "spawn");
    return server;
  } catch (error) {
    throw usageError(cannot("read", program!, error).message.replace("read", "start"));
  }
}

class Session {
  private readonly relay: Relay;
  private isRecording: boolean;
  private hasFailed = false;
  private clientHasClosed = false;
  /** Why the run is not to be completed. */
  private mishap: string | undefined = undefined;
  /** When the server last wrote; infinite while the client keeps us from reading on. */
  private lastHeard = 0;

  constructor(
    private readonly recording: Recording | Refusal,
    private readonly server: Server,
    private readonly options: ProxyOptions,
    private readonly ends: Ends,
  ) {
    this.relay = new Relay(recording, options, ends.log);
    this.isRecording = recording instanceof Recording;
  }

  async run(): Promise<number> {
    const { server, relay, ends } = this;
    const exited = once(server, "exit") as Promise<[number | null, NodeJS.Signals | null]>;
    // A server that stops reading is about to exit, or leaves its calls unanswered: the run shows either.
    server.stdin.on("error", () => {});
    ends.output.on("error", () => {
      this.mishap ??= "the client stopped reading";
      ends.input.destroy();
    });
    ends.onSignal((signal) => {
      server.kill(signal);
      setTimeout(() => this.force(), GRACE_MS);
      ends.input.destroy();
    });
    void readLines(ends.input, (pieces) => this.pass(relay.fromClient(pieces))).then(() => {
      this.clientHasClosed = true;
      server.stdin.end();
      this.endIfQuiet();
    });
    const heard = readLines(server.stdout, (pieces) => this.hear(relay.fromServer(pieces)));
    // A server that closes its output is shutting down, and may wait for the client to do the same.
    void heard.then(() => server.stdin.end());

    const [code, signal] = await exited;
    if (code !== 0 && !this.clientHasClosed && !ends.input.destroyed) this.mishap ??= "the server died";
    ends.input.pause().removeAllListeners("data");
    // A child of the server may keep its output open for ever.
    const watch = setInterval(() => performance.now() - this.lastHeard > GRACE_MS && server.stdout.destroy(), GRACE_MS);
    await heard;
    clearInterval(watch);
    this.end();
    await drained(ends.output);
    const own = code ?? 128 + constants.signals[signal!];
    return own === 0 && this.hasFailed ? 2 : own;
  }

  private pass({ toServer, toClient }: Passage): Promise<void> | undefined {
    const forServer = this.server.stdin.writable ? send(this.server.stdin, Buffer.concat(toServer)) : undefined;
    const forClient = send(this.ends.output, Buffer.concat(toClient));
    return forServer && forClient ? forServer.then(() => forClient) : (forServer ?? forClient);
  }

  private hear(passage: Passage): Promise<void> | undefined {
    const pending = this.pass(passage);
    this.endIfQuiet();
    this.lastHeard = pending === undefined ? performance.now() : Number.POSITIVE_INFINITY;
    return pending?.then(() => {
      this.lastHeard = performance.now();
    });
  }

  /** No call can come any more, and none waits: the run need not wait for a server that lingers. */
  private endIfQuiet(): void {
    if (this.clientHasClosed && this.relay.calls.areAllAnswered) this.end();
  }

  private force(): void {
    this.server.kill("SIGKILL");
    this.server.stdout.destroy();
  }

  private end(): void {
    if (!this.isRecording) return;
    this.isRecording = false;
    const recording = this.recording as Recording;
    try {
      if (this.mishap) this.ends.log(`${this.mishap}, so the run is incomplete`);
      else recording.take({ type: "end" });
      this.options.onEnd(recording.close());
    } catch (error) {
      this.ends.log(asRefusal(error).message);
      this.hasFailed = !this.options.bestEffort;
    }
  }
}

/** Records one run. Gives the server's exit code, or 2 if that is 0 and the run could not be written or sealed. */
export async function serveProxy(parent: string, setup: Setup, options: ProxyOptions, ends: Ends): Promise<number> {
  let recording: Recording | Refusal;
  try {
    recording = new Recording(parent, [], setup);
  } catch (error) {
    if (!options.bestEffort) throw error;
    recording = asRefusal(error);
  }
  let server: Server;
  try {
    server = await startServer(options.command);
  } catch (error) {
    if (!(recording instanceof Refusal)) recording.writer.discard();
    throw error;
  }
  return new Session(recording, server, options, ends).run();
}
