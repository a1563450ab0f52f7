import type { Call } from "./calls.js";
import { Column, NONE, Shapes } from "./columns.js";
import type { NoteTable } from "./note-table.js";
import type { Request, Run } from "./notes.js";
import type { Placed } from "./timing.js";

const PARTICULARS: ReadonlySet<string> = new Set(["first", "request", "run", "waitsSince"]);

/** Every call of a file, by its index. */
export class CallTable {
  private readonly states: Shapes<Call> = new Shapes(PARTICULARS);
  /** These three are numbers of notes. */
  private readonly first: Column = new Column(Int32Array);
  private readonly request: Column = new Column(Int32Array);
  private readonly run: Column = new Column(Int32Array);
  private readonly session: Column = new Column(Int32Array);
  private readonly asked: Column = new Column(Float64Array);
  private readonly start: Column = new Column(Float64Array);
  private readonly end: Column = new Column(Float64Array);

  constructor(private readonly notes: NoteTable) {}

  addSession(calls: Placed[]): void {
    calls.sort((a, b) => a.asked - b.asked);
    for (const placed of calls) this.add(placed);
  }

  /** A session's calls lie together, in their order. */
  endsSession(index: number): boolean {
    return index + 1 === this.session.size || this.session.at(index + 1) !== this.session.at(index);
  }

  private add({ call, session, asked, start, end }: Placed): void {
    const { first, request, run } = call;
    this.states.push(call);
    this.first.push(first.number!);
    this.request.push(request?.number ?? NONE);
    this.run.push(run?.number ?? NONE);
    this.session.push(session);
    this.asked.push(asked);
    this.start.push(start);
    this.end.push(end);
  }

  at(index: number): Placed {
    const [first, request, run] = [this.first.at(index), this.request.at(index), this.run.at(index)];
    const firstNote = this.notes.at(first) as Call["first"];
    const noteOf = (number: number): unknown =>
      number === NONE ? undefined : number === first ? firstNote : this.notes.at(number);
    const notes = {
      first: firstNote,
      request: noteOf(request) as Request | undefined,
      run: noteOf(run) as Run | undefined,
    };
    return {
      call: Object.assign(notes, this.states.at(index)),
      session: this.session.at(index),
      asked: this.asked.at(index),
      start: this.start.at(index),
      end: this.end.at(index),
    };
  }

  /** The number of the note that has a call's arguments and result. */
  sourceOf(index: number): number {
    return this.run.at(index) === NONE ? this.first.at(index) : this.run.at(index);
  }

  /**
   * Their indexes: a session's in the order in which they were asked for, and otherwise as the file has them. By time
   * alone, files that were joined would have to be read again many times, and all of their sessions held at once.
   */
  inOrder(): Uint32Array {
    const reached = new Int32Array(this.session.size);
    for (let index = 0; index < reached.length; index++) {
      const before = index === 0 || this.endsSession(index - 1) ? 0 : reached[index - 1]!;
      reached[index] = Math.max(before, this.sourceOf(index));
    }
    return new Uint32Array(reached.length).map((_, index) => index).sort((a, b) => reached[a]! - reached[b]! || a - b);
  }
}
