/** `after` and `never_after`, over the calls of one session. A call takes effect at some one moment of its span. */
import { ascending } from "../report/collections.js";
import { type Call, type Clause, doubtAbout, nameOf, possibly, surely } from "./call.js";
import type { Key } from "./keys.js";
import { Predecessors } from "./predecessors.js";
import type { Tally } from "./tally.js";

/**
 * Each of `waiting` may have a predecessor, but perhaps not all at once: one that needs a predecessor itself cannot
 * be the first, and one whose key is unknown has only one key. Gives a call that is then left without.
 */
function leftWithout(waiting: readonly Call[], openers: Predecessors, spare: number[]): Call | undefined {
  const needy = new Map<Key, Call>();
  for (const call of waiting) {
    if (openers.placed(call)) continue;
    if (call.perDoubt) return call;
    if (!needy.has(call.per!) || call.end < needy.get(call.per!)!.end) needy.set(call.per!, call);
  }
  spare.sort(ascending);
  return [...needy.values()]
    .sort((a, b) => ascending(a.end, b.end))
    .find((call, at) => at >= spare.length || spare[at]! > call.end);
}

export class After implements Clause {
  private readonly before: Predecessors = new Predecessors("after");
  /** Calls that had no sure predecessor when they were listed. One listed later may still have run earlier. */
  private readonly unsettled: Call[] = [];
  /** Calls that may match `after` without needing a predecessor themselves. */
  private readonly openers: Predecessors = new Predecessors("after");
  /** When each of those began whose key is unknown. */
  private readonly spare: number[] = [];

  constructor(private readonly tally: Tally) {}

  add(call: Call): void {
    if (call.when !== false && !this.before.sure(call)) this.unsettled.push(call);
    this.before.add(call);
    if (call.when === true || !possibly(call, call.after)) return;
    this.openers.add(call);
    if (call.perDoubt) this.spare.push(call.start);
  }

  /** A call that is missing could be the predecessor, so a gap leaves no offence sure. */
  finish(gap: string | undefined): void {
    const { before, tally } = this;
    const waiting: Call[] = [];
    let broken = false;
    for (const call of this.unsettled) {
      if (before.sure(call)) continue;
      const earlier = before.possible(call);
      if (!earlier && gap === undefined) {
        tally.offence(call, call.when, () => `no action that matches "after" came before it`);
        broken ||= surely(call, call.when);
      } else if (possibly(call, call.when)) {
        tally.doubt(call, () =>
          earlier ? before.doubt(call, earlier) : `no action that matches "after" is shown before it, but ${gap}`,
        );
        if (surely(call, call.when)) waiting.push(call);
      }
    }
    const left = !broken && gap === undefined && leftWithout(waiting, this.openers, this.spare);
    if (left) tally.offence(left, true, () => `in any order, it or another has nothing before it that matches "after"`);
  }
}

export class NeverAfter implements Clause {
  /** Calls that had no sure predecessor when they were listed. */
  private readonly calls: Call[] = [];
  /** For each key, where the latest of them is. */
  private readonly latest: Map<Key, number> = new Map();
  private readonly before: Predecessors = new Predecessors("never_after");

  constructor(private readonly tally: Tally) {}

  add(call: Call): void {
    const sure = call.when !== false && this.before.sure(call);
    if (sure) this.tally.offence(call, call.when, () => `it came after ${nameOf(sure)}`);
    else if (call.when !== false) this.keep(call);
    this.before.add(call);
  }

  finish(): void {
    const { before, tally } = this;
    /** Of two calls that each match both expressions, one came after the other, even if they overlap. */
    const mutual = new Map<Key, Call>();
    for (const call of this.calls) {
      const both = call.per !== undefined && surely(call, call.when) && call.never_after === true;
      const sure = before.sure(call);
      const twin = both ? mutual.get(call.per!) : undefined;
      if (both && !twin) mutual.set(call.per!, call);
      if (sure) tally.offence(call, call.when, () => `it came after ${nameOf(sure)}`);
      else if (twin) tally.offence(call, true, () => `it came either after or before ${nameOf(twin)}, and neither may`);
      else if (possibly(call, call.when)) {
        const earlier = before.possible(call);
        if (earlier) tally.doubt(call, () => doubtAbout(call, call.when) ?? before.doubt(call, earlier));
      }
    }
  }

  /** Whatever came before a call also came before a later one, which can stand for it. A long run so holds few. */
  private keep(call: Call): void {
    const { calls, latest, before } = this;
    if (call.perDoubt || !surely(call, call.when)) return void calls.push(call);
    const at = latest.get(call.per!);
    if (at !== undefined && calls[at]!.end < call.start && !before.possible(calls[at]!)) calls[at] = call;
    else latest.set(call.per!, calls.push(call) - 1);
  }
}
