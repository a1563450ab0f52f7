/** Sorts what was noted into sessions: a conversation, or else a trace with those that resume it. */
import { getOrAdd } from "../../report/collections.js";
import { type Call, CallTracker, likenessOf } from "./calls.js";
import { NONE } from "./columns.js";
import type { Forest } from "./forest.js";
import type { NoteTable } from "./note-table.js";
import type { Note, Run, Sign } from "./notes.js";
import type { SpanTable } from "./span-table.js";

export interface Session extends Pick<CallTracker, "calls" | "blind" | "mute" | "stray" | "lastTurn"> {
  /** The first of `keys`, which names it. */
  key: number;
  /** Its numbers in the forest. */
  keys: number[];
  /** Spans that may be calls, and cannot be read as such. */
  strange: Sign[];
}

function isAbout({ name, tool }: Sign, run: Run | undefined): boolean {
  return (
    run?.name !== undefined && (tool === undefined ? name!.split(/[\s:./]/).includes(run.name) : tool === run.name)
  );
}

/** One call that two instrumentations saw, such as an agent's and an MCP client's, has a span inside its span. */
function withoutDoubles(notes: readonly Note[], forest: Forest): Note[] {
  const [runs, runUnder] = [new Map<number, Run>(), new Map<number, Run>()];
  for (const note of notes) {
    if (note.kind !== "run") continue;
    runs.set(note.row, note);
    runUnder.set(forest.parent[note.row]!, note);
  }
  const doubled = new Set<Run>();
  return notes.filter((note) => {
    const outer = runs.get(forest.owner[note.row]!);
    if (note.kind === "strange") return !isAbout(note, outer) && !isAbout(note, runUnder.get(note.row));
    if (note.kind !== "run" || outer?.name === undefined || note.name !== outer.name || doubled.has(outer)) return true;
    const isSame =
      (note.id !== undefined && outer.id !== undefined ? note.id === outer.id : note.scope !== outer.scope) &&
      (note.fingerprint === undefined || note.fingerprint === outer.fingerprint) &&
      (outer.ending === "returned" || outer.ending === note.ending);
    if (isSame) doubled.add(outer);
    return !isSame;
  });
}

function keyOf(note: Call["first"]): string {
  return note.kind === "word" || note.id !== undefined ? `id ${note.id}` : likenessOf(note);
}

/** A call that a trace leaves waiting, or that it begins by resuming. */
interface LooseEnd {
  time: number;
  trace: number;
  key: string;
  resumes: boolean;
}

function looseEndsOf({ key: trace, calls, stray }: Session): LooseEnd[] {
  const waiting = calls
    .filter(({ waitsSince }) => waitsSince !== undefined)
    .map(({ first, run }) => ({ time: first.time, trace, key: keyOf(run ?? first), resumes: false }));
  return stray ? [{ time: stray.time, trace, key: keyOf(stray), resumes: true }, ...waiting] : waiting;
}

/** The traces of each run. One that resumes a call goes with the latest that left such a call waiting. */
function runsOf(ends: LooseEnd[]): Iterable<number[]> {
  const runOf = new Map(ends.map(({ trace }) => [trace, [trace]]));
  const waiting = new Map<string, number[]>();
  const resumed = new Set<number>();
  for (const { trace, key, resumes } of ends.sort((a, b) => a.time - b.time)) {
    const traces = getOrAdd(waiting, key, () => []);
    if (!resumes) {
      traces.push(trace);
      continue;
    }
    while (traces.length > 0 && (resumed.has(traces.at(-1)!) || runOf.get(traces.at(-1)!) === runOf.get(trace)))
      traces.pop();
    const earlier = traces.pop();
    if (earlier === undefined) continue;
    resumed.add(earlier);
    const run = runOf.get(earlier)!;
    for (const member of runOf.get(trace)!) {
      run.push(member);
      runOf.set(member, run);
    }
  }
  return new Set(runOf.values());
}

/** One at a time, since only the table holds a large file's notes cheaply. */
export function* sessionsOf(notes: NoteTable, table: SpanTable, forest: Forest): Generator<Session> {
  // The notes of one session form a chain, from its last one back.
  const previous = new Int32Array(notes.size);
  // Keys run from `~trace` up to the names of conversations.
  const { size: traces } = table.traces;
  const lastOf = new Int32Array(traces + table.names.size).fill(NONE);
  for (let number = 0; number < notes.size; number++) {
    const row = notes.row.at(number);
    if (forest.isRepeat[row]) continue;
    previous[number] = lastOf[traces + forest.session[row]!]!;
    lastOf[traces + forest.session[row]!] = number;
  }
  const follow = (keys: number[]): Session => {
    const all: Note[] = [];
    for (const key of keys)
      for (let at = lastOf[traces + key]!; at !== NONE; at = previous[at]!) all.push(notes.at(at));
    const own = withoutDoubles(all.reverse(), forest);
    const { calls, blind, mute, stray, lastTurn } = new CallTracker(own, table, forest);
    const strange = own.filter((note): note is Sign => note.kind === "strange");
    return { key: keys[0]!, keys, calls, blind, mute, stray, lastTurn, strange };
  };
  const looseEnds: LooseEnd[][] = [];
  for (let number = 0; number < notes.size; number++) {
    if (previous[number] !== NONE) continue;
    const key = forest.session[notes.row.at(number)]!;
    const session = follow([key]);
    const ends = key < 0 ? looseEndsOf(session) : [];
    if (ends.length === 0) yield session;
    else looseEnds.push(ends);
  }
  for (const keys of runsOf(looseEnds.flat())) yield follow(keys);
}
