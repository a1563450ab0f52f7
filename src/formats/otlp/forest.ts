/** Puts each trace's spans into their tree, and finds what is wrong with it. */
import type { TraceCode } from "../trace/codes.js";
import { NONE } from "./columns.js";
import { Role } from "./producers.js";
import type { SpanTable } from "./span-table.js";

export interface Flaw {
  code: TraceCode;
  why: string;
  row: number;
  trace: number;
}

const UNPLACED = -2;
const BEING_PLACED = -3;

function spellId(id: bigint): string {
  return id.toString(16).padStart(16, "0");
}

export class Forest {
  readonly flaws: Flaw[] = [];
  /** The agents that no other agent called. */
  readonly topAgents: Set<string> = new Set();
  /** `NONE` for a root. */
  readonly parent: Int32Array;
  /** The nearest agent or tool above each span. */
  readonly owner: Int32Array;
  /** Its conversation's number in the table's names, or else `~trace`. */
  readonly session: Int32Array;
  /** The name of the nearest agent that has one. */
  readonly actor: Int32Array;
  /** Spans of a batch that was sent again. */
  readonly isRepeat: Uint8Array;
  /** For an agent's span: the first and last to start of its children that are not tools. */
  private readonly firstStep: Int32Array;
  private readonly lastStep: Int32Array;

  constructor(private readonly table: SpanTable) {
    this.parent = new Int32Array(table.size);
    this.owner = new Int32Array(table.size).fill(UNPLACED);
    this.session = new Int32Array(table.size);
    this.actor = new Int32Array(table.size);
    this.isRepeat = new Uint8Array(table.size);
    this.firstStep = new Int32Array(table.size).fill(NONE);
    this.lastStep = new Int32Array(table.size).fill(NONE);
    for (let trace = 0; trace < table.traces.size; trace++) {
      const rows = table.rowsOf(trace);
      this.link(rows, trace);
      for (const row of rows) this.placeWithAncestors(row, trace);
      // Spans outside any conversation belong to the trace's, if it has just one.
      let fallback = NONE;
      for (const row of rows) {
        const session = this.session[row]!;
        if (session !== NONE && session !== fallback) fallback = fallback === NONE ? session : UNPLACED;
      }
      for (const row of rows) if (this.session[row] === NONE) this.session[row] = fallback < 0 ? ~trace : fallback;
    }
  }

  private link(rows: readonly number[], trace: number): void {
    const { table, flaws } = this;
    const { id, parentId, start, end, digest } = table;
    const rowOfId = new Map<bigint, number>();
    for (const row of rows) {
      const first = rowOfId.get(id.at(row));
      if (first === undefined) rowOfId.set(id.at(row), row);
      else if ([parentId, start, end, digest].every((column) => column.at(row) === column.at(first)))
        this.isRepeat[row] = 1;
      else {
        const why = `two spans that differ have the id ${spellId(id.at(row))}`;
        flaws.push({ code: "trace.contradiction", why, row, trace });
      }
    }
    const missing = new Set<bigint>();
    for (const row of rows) {
      const wanted = parentId.at(row);
      this.parent[row] = wanted === 0n ? NONE : (rowOfId.get(wanted) ?? NONE);
      if (end.at(row) === Number.POSITIVE_INFINITY && !this.isRepeat[row])
        flaws.push({ code: "trace.unfinished", why: `the span ${spellId(id.at(row))} has no end`, row, trace });
      if (wanted === 0n || this.parent[row] !== NONE || missing.has(wanted)) continue;
      missing.add(wanted);
      const why = `the parent span ${spellId(wanted)} is not in the file, so the run was cut, is still going, or began elsewhere`;
      flaws.push({ code: "trace.missing-parent", why, row, trace });
    }
  }

  private placeWithAncestors(row: number, trace: number): void {
    const { parent, owner, table } = this;
    const path: number[] = [];
    let at = row;
    for (; at !== NONE && owner[at] === UNPLACED; at = parent[at]!) {
      owner[at] = BEING_PLACED;
      path.push(at);
    }
    if (at !== NONE && owner[at] === BEING_PLACED) {
      const why = `the span ${spellId(table.id.at(at))} is its own ancestor`;
      this.flaws.push({ code: "trace.contradiction", why, row: at, trace });
      parent[path.at(-1)!] = NONE;
    }
    for (const next of path.reverse()) this.place(next);
  }

  private place(row: number): void {
    const { table, owner, session, actor } = this;
    const parent = this.parent[row]!;
    const role = table.role.at(row);
    const parentRole = parent === NONE ? undefined : table.role.at(parent);
    owner[row] = parentRole === Role.Agent || parentRole === Role.Tool ? parent : (owner[parent] ?? NONE);
    // A sub-agent may have a conversation of its own, but it acts within its caller's.
    const outer = session[parent] ?? NONE;
    session[row] = outer === NONE ? table.conversation.at(row) : outer;
    const [above, own] = [actor[parent] ?? NONE, table.agent.at(row)];
    actor[row] = above === NONE || (role === Role.Agent && own !== NONE) ? own : above;
    if (role === Role.Agent && above === NONE && own !== NONE) this.topAgents.add(table.names.at(own)!);
    if (parentRole !== Role.Agent || role === Role.Tool || role === Role.Foreign) return;
    const [first, last] = [this.firstStep[parent]!, this.lastStep[parent]!];
    if (first === NONE || table.start.at(row) < table.start.at(first)) this.firstStep[parent] = row;
    if (last === NONE || table.start.at(row) > table.start.at(last)) this.lastStep[parent] = row;
  }

  /** Whether a framework's instrumentation wrote a span around this one. */
  isInFramework(row: number): boolean {
    const parent = this.parent[row]!;
    return this.owner[row] !== NONE || (parent !== NONE && this.table.role.at(parent) === Role.Step);
  }

  /** Whether this span's parent is an agent that took any step. */
  isBesideSteps(row: number): boolean {
    return (this.firstStep[this.parent[row]!] ?? NONE) !== NONE;
  }

  /** Whether a tool ran as the first thing in its agent's run, before a model could have asked for it. */
  opensRun(row: number): boolean {
    const { start, role } = this.table;
    const parent = this.parent[row]!;
    if (parent === NONE || role.at(parent) !== Role.Agent) return false;
    const first = this.firstStep[parent]!;
    return first === NONE || start.at(row) < start.at(first) || (start.at(row) === start.at(first) && row < first);
  }

  /** Whether its agent took another step after this span had ended. */
  wentOnAfter(row: number): boolean {
    const last = this.lastStep[this.owner[row]!] ?? NONE;
    return last !== NONE && this.table.start.at(last) >= this.table.end.at(row);
  }
}
