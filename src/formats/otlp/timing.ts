/** When each call was asked for, and when it ran. */
import { type Call, fateOf } from "./calls.js";
import { firstWhere } from "./columns.js";
import type { Session } from "./sessions.js";
import type { SpanTable } from "./span-table.js";

/** A call, with its place in time. */
export interface Placed {
  call: Call;
  /** Its session's key. */
  session: number;
  asked: number;
  start: number;
  end: number;
}

export const MILLISECOND = 1000;

/**
 * Node starts its spans on whole milliseconds, so one may end up to a millisecond after it says. Spans are written as
 * they end, though, so a call that was written before the turn that asked for another did come first.
 */
function allowForWholeMilliseconds(ran: Placed[]): void {
  ran.sort((a, b) => a.call.run!.row - b.call.run!.row);
  const latest: { row: number; written: number; end: number }[] = [];
  for (const placed of ran) {
    const { run, request } = placed.call;
    const written = placed.end;
    if (placed.start % MILLISECOND === 0) {
      const before = request && latest[firstWhere(latest.length, (at) => latest[at]!.row >= request.row) - 1];
      if (before && before.written < placed.start + MILLISECOND) placed.start = Math.max(placed.start, before.end + 1);
      placed.end = Math.max(placed.start, written + MILLISECOND - 1);
    }
    const last = latest.at(-1) ?? { written, end: placed.end };
    latest.push({ row: run!.row, written: Math.max(last.written, written), end: Math.max(last.end, placed.end) });
  }
}

/** A session's calls, without those that only carried its answer. */
export function placeCalls({ key: session, calls }: Session, table: SpanTable): Placed[] {
  const placed = calls
    .filter(({ run, excuse }) => run || excuse !== "answer")
    .map((call): Placed => {
      const { first, request, run, isOpen } = call;
      const turnEnded = request && !request.isEcho ? table.end.at(request.row) : Number.POSITIVE_INFINITY;
      const asked = turnEnded === Number.POSITIVE_INFINITY ? first.time : Math.min(turnEnded, run?.time ?? turnEnded);
      if (!isOpen) return { call, session, asked, start: run!.time, end: table.end.at(run!.row) };
      return {
        call,
        session,
        asked,
        start: first.time,
        end: fateOf(call) === "unknown" ? Number.POSITIVE_INFINITY : asked,
      };
    });
  allowForWholeMilliseconds(placed.filter(({ call }) => !call.isOpen));
  return placed;
}
