/** Reports what shows that an OTLP file is not the whole story. */
import { brief } from "../../report/phrases.js";
import type { TraceAccount } from "../trace/account.js";
import type { TraceCode } from "../trace/codes.js";
import { type Call, fateOf } from "./calls.js";
import type { Forest } from "./forest.js";
import type { Note } from "./notes.js";
import type { Session } from "./sessions.js";
import type { SpanTable } from "./span-table.js";

/** A call may wait for approval, but once the model has been called again it was answered, in a way that is not here. */
function isMissing(call: Call, { lastTurn }: Session): boolean {
  if (call.run || call.excuse || fateOf(call) !== "unknown") return false;
  return call.waitsSince === undefined || lastTurn > call.waitsSince;
}

function describe({ first: { name, id }, decision }: Call): string {
  const call = `${name === undefined ? "a call" : `a call of ${brief(name)}`}${id === undefined ? "" : ` (${brief(id)})`}`;
  return `${call} was ${decision ? "approved" : "asked for"} and has no span, so it may have run`;
}

export class Holes {
  /** Why spans may be missing, by the key of their session. */
  private readonly flawed: Map<number, string> = new Map();

  constructor(
    private readonly table: SpanTable,
    private readonly account: TraceAccount,
    /** Whether the file has any span of a tool, which shows that tools are traced. */
    private readonly tracesTools: boolean,
  ) {}

  inTrees({ flaws, session }: Forest): void {
    const traces = new Set<number>();
    for (const { code, why, row, trace } of flaws) {
      this.account.report(code, why, this.table.line.at(row));
      // What is missing from a trace could belong to any of its conversations.
      if (!traces.has(trace)) for (const member of this.table.rowsOf(trace)) this.flawed.set(session[member]!, why);
      traces.add(trace);
    }
  }

  inSession(session: Session): void {
    const { table, account, flawed } = this;
    const name = table.sessionName(session.key);
    const lacks = (code: TraceCode, why: string, { row }: Note): void =>
      account.lacks(code, why, { session: name, line: table.line.at(row) });
    for (const key of session.keys) {
      if (flawed.has(key)) account.gap(flawed.get(key)!, name);
      flawed.delete(key);
    }
    for (const call of session.calls)
      if (isMissing(call, session)) lacks("trace.missing-call", describe(call), call.first);
    for (const turn of session.blind)
      lacks("trace.missing-call", "the model asked for a call that is not recorded, and no span follows", turn);
    if (session.mute && !this.tracesTools)
      lacks(
        "trace.missing-part",
        "only the model's turns are traced, and an answer that may have asked for calls is not recorded",
        session.mute,
      );
    for (const sign of session.strange) lacks("trace.missing-part", `the span "${sign.name}" ${sign.why}`, sign);
    if (session.stray)
      lacks(
        "trace.missing-part",
        "a run goes on after an approval, and its beginning is not found in the file",
        session.stray,
      );
  }

  /** After all sessions: a trace that shows no turn or call may have lost them. */
  inTheRest(): void {
    for (const [key, why] of this.flawed) this.account.gap(why, this.table.sessionName(key));
  }
}
