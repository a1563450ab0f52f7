/** Follows each call of one session from its request to its end. */
import type { Fate } from "../../evidence/action.js";
import { getOrAdd } from "../../report/collections.js";
import type { Forest } from "./forest.js";
import type { Excuse, Note, Request, Resume, Run, Saying, Sign, Word } from "./notes.js";
import type { SpanTable } from "./span-table.js";

export interface Call {
  /** What first told of it. */
  first: Request | Run | Word;
  request?: Request;
  /** Its latest span. */
  run?: Run;
  /** It can still get a span: it has none, or only a pause. */
  isOpen: boolean;
  /** When it was handed to the application, if it has not been answered since. */
  waitsSince?: number;
  decision?: "approved" | "changed" | "denied";
  by?: string;
  excuse?: Excuse;
  /** The answer went to the tool's own code, which alone knows whether it obeyed. */
  wasAskedWithin?: boolean;
}

export function fateOf({ run, isOpen, decision, excuse, wasAskedWithin }: Call): Fate {
  if (isOpen) {
    if (decision === "denied" || excuse === "invalid") return "refused";
    return excuse === "hosted" ? "executed" : excuse === "hosted-failed" ? "failed" : "unknown";
  }
  if (run!.ending === "invalid") return "refused";
  if (run!.ending === "failed") return "failed";
  return run!.ending === "unended" || (wasAskedWithin && decision === "denied") ? "unknown" : "executed";
}

/** Within one instant, which in Node is a millisecond: turns in the order written, then what ran, then what ended. */
function rankOf(note: Note, table: SpanTable): number {
  return note.kind === "run" ? 1 : note.time > table.start.at(note.row) ? 2 : 0;
}

/** Open calls by a key, oldest first. Those that have closed are dropped as they are met. */
class Queues {
  private queues: Map<string, { calls: Call[]; head: number }> | undefined;

  add(key: string, call: Call): void {
    this.queues ??= new Map();
    getOrAdd(this.queues, key, () => ({ calls: [], head: 0 })).calls.push(call);
  }

  oldest(key: string, fits: (call: Call) => boolean = (call) => call.isOpen): Call | undefined {
    const queue = this.queues?.get(key);
    if (!queue) return undefined;
    while (queue.head < queue.calls.length && !fits(queue.calls[queue.head]!)) queue.head++;
    return queue.calls[queue.head];
  }
}

/** What a call without an id is known by. */
export function likenessOf({ name, fingerprint }: Request | Run): string {
  return `${name}\n${fingerprint}`;
}

const isUnstarted = (call: Call): boolean => call.isOpen && !call.run && !call.excuse && call.decision !== "denied";

export class CallTracker {
  readonly calls: Call[] = [];
  /** Turns that asked for calls without saying which, and that no span has followed. */
  readonly blind: Sign[] = [];
  /** The first turn outside any framework whose answer is not recorded. */
  mute: Sign | undefined = undefined;
  /** The first sign of going on with a call of which this session has no beginning, if no turn came before it. */
  stray: Run | Word | undefined = undefined;
  lastTurn: number = Number.NEGATIVE_INFINITY;
  private firstTurn: number = Number.POSITIVE_INFINITY;
  private readonly latestById: Map<string, Call> = new Map();
  private readonly byId: Queues = new Queues();
  private readonly byLikeness: Queues = new Queues();
  private readonly byName: Queues = new Queues();
  private readonly silent: Queues = new Queues();
  /** Calls asked for since the last interrupt, and those that interrupts are holding. */
  private recent: Call[] = [];
  private held: Call[] = [];
  private reviewed: ReadonlySet<string | undefined> = new Set();

  constructor(
    notes: Note[],
    private readonly table: SpanTable,
    private readonly forest: Forest,
  ) {
    notes.sort((a, b) => a.time - b.time || rankOf(a, table) - rankOf(b, table) || a.row - b.row);
    for (const note of notes) this.take(note);
  }

  private take(note: Note): void {
    if (note.kind === "request" && note.isHandoff) this.handOff(note);
    else if (note.kind === "request") this.ask(note);
    else if (note.kind === "run") this.run(note);
    else if (note.kind === "word") this.hear(note);
    else if (note.kind === "resume") this.resume(note);
    else if (note.kind === "interrupt") this.hold(note.time, note.tools);
    else if (note.kind !== "strange") this.turn(note as Sign);
  }

  private turn(sign: Sign): void {
    this.firstTurn = Math.min(this.firstTurn, sign.time);
    this.lastTurn = sign.time;
    if (sign.kind === "mute" && !this.forest.isInFramework(sign.row)) this.mute ??= sign;
    const previous = this.blind.at(-1);
    if (sign.kind === "blind" && !(previous && this.isWithin(sign, previous))) this.blind.push(sign);
  }

  /** Two instrumentations of one model call give two spans, one inside the other. */
  private isWithin(inner: Note, outer: Note): boolean {
    return inner.row !== outer.row && this.table.end.at(inner.row) <= this.table.end.at(outer.row);
  }

  private begin(first: Call["first"]): Call {
    const call: Call = { first, isOpen: true };
    this.calls.push(call);
    if (first.id !== undefined) {
      this.latestById.set(first.id, call);
      this.byId.add(first.id, call);
      this.byId.add(`${first.id}\n${first.name}`, call);
    }
    return call;
  }

  private repeats(request: Request, { first, isOpen, request: earlier }: Call): boolean {
    const agrees = (field: "name" | "fingerprint"): boolean =>
      request[field] === undefined || earlier?.[field] === undefined || request[field] === earlier[field];
    if (request.isEcho) return first.name === undefined || request.name === undefined || first.name === request.name;
    return (
      isOpen && earlier !== undefined && this.isWithin(request, earlier) && agrees("name") && agrees("fingerprint")
    );
  }

  private ask(request: Request): void {
    const { id, name } = request;
    const known = id === undefined ? undefined : this.latestById.get(id);
    // Some models give every call the same id, so that alone does not make this a repeat.
    if (known && this.repeats(request, known)) {
      known.excuse ??= request.excuse;
      return;
    }
    const call = this.begin(request);
    call.request = request;
    call.excuse = request.excuse;
    this.recent.push(call);
    // A span with an id is never matched by name to a request with another.
    for (const group of id === undefined ? ["any", "unnumbered"] : ["any"]) {
      this.byLikeness.add(`${group}\n${likenessOf(request)}`, call);
      this.byName.add(`${group}\n${name}`, call);
    }
  }

  private callFor(run: Run, opensRun: boolean): Call | undefined {
    const latest = run.id === undefined ? undefined : this.latestById.get(run.id);
    if (latest?.isOpen && latest.first.name === run.name) return latest;
    if (latest)
      return (
        this.byId.oldest(`${run.id}\n${run.name}`, isUnstarted) ??
        (latest.isOpen ? latest : this.byId.oldest(run.id!, isUnstarted))
      );
    const group = run.id === undefined ? "any" : "unnumbered";
    const paused = opensRun ? this.silent.oldest(likenessOf(run)) : undefined;
    return (
      // Equal arguments alone never make two spans one call: the second must begin a later run.
      (paused && this.forest.owner[paused.run!.row] !== this.forest.owner[run.row] ? paused : undefined) ??
      this.byLikeness.oldest(`${group}\n${likenessOf(run)}`, isUnstarted) ??
      this.byName.oldest(`${group}\n${run.name}`, isUnstarted)
    );
  }

  private run(run: Run): void {
    const opensRun = run.mayResume === true && this.forest.opensRun(run.row);
    let call = this.callFor(run, opensRun);
    if (!call?.request && !call?.run) this.blind.pop();
    if (!call) {
      if (opensRun && this.forest.isBesideSteps(run.row)) this.noteStray(run);
      call = this.begin(run);
    }
    const isPause = run.ending === "paused" || (run.ending === "silent" && !this.forest.wentOnAfter(run.row));
    call.run = run;
    call.isOpen = isPause;
    call.waitsSince = isPause ? run.time : undefined;
    if (isPause && run.ending === "silent") this.silent.add(likenessOf(run), call);
    if (run.ending === "paused") this.held.push(call);
  }

  private noteStray(note: Run | Word): void {
    if (note.time <= this.firstTurn) this.stray ??= note;
  }

  private hear(word: Word): void {
    const { says } = word;
    let call = this.latestById.get(word.id);
    const isDecision = says === "approved" || says === "denied";
    // An event is a decision of its own, even under an id that was used before. A history only repeats.
    if (!call || (word.name !== undefined && !call.isOpen)) {
      if (!isDecision) return;
      this.noteStray(word);
      if (says === "denied") this.blind.pop();
      if (word.name === undefined && says === "denied") return;
      call = this.begin(word);
    }
    if (isDecision) {
      if (call.isOpen || says === "approved") decide(call, says, word.by);
    } else if (call.isOpen && !call.run && !call.decision) {
      if (says === "waiting") call.waitsSince ??= word.time;
      else if (says !== "changed") call.excuse = says;
    }
  }

  private hold(time: number, tools: readonly string[]): void {
    for (const call of this.recent.filter(isUnstarted)) {
      call.waitsSince = time;
      this.held.push(call);
    }
    this.recent = [];
    if (tools.length > 0) this.reviewed = new Set(tools);
  }

  private resume({ decisions, byInterrupt, answer }: Resume): void {
    const held = this.held.filter((call) => call.isOpen);
    const reviewed = held.filter((call) => !call.run && this.reviewed.has(call.first.name));
    if (decisions?.length === reviewed.length) for (const [at, call] of reviewed.entries()) decide(call, decisions[at]);
    const answers = new Map(byInterrupt);
    const paused = held.filter((call) => call.run);
    for (const call of paused) {
      call.wasAskedWithin = true;
      decide(call, answers.get(call.run!.interrupt ?? "") ?? (paused.length === 1 ? answer : undefined));
    }
    // Those that stay paused are interrupted again, in a span of their own.
    this.held = [];
  }

  private handOff(handoff: Request): void {
    const asked = this.recent.filter(isUnstarted);
    const call = asked.find(({ first }) => first.name?.startsWith("transfer_to_")) ?? (asked.length === 1 && asked[0]);
    if (!call) this.blind.pop();
    (call || this.begin(handoff)).excuse = "hosted";
    this.recent = [];
  }
}

function decide(call: Call, says: Saying | undefined, by?: string): void {
  if (says !== "approved" && says !== "changed" && says !== "denied") return;
  call.decision = says;
  call.by = by ?? call.by;
  call.waitsSince = undefined;
}
