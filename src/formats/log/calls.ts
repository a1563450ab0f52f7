/** Joins the entries that tell of one call, and gives the calls to the core. */
import { type Action, type Actions, listing } from "../../evidence/action.js";
import type { Context } from "../../evidence/format.js";
import type { Host } from "../../host/host.js";
import { getOrAdd } from "../../report/collections.js";
import { Findings } from "../../report/findings.js";
import { Refusal } from "../../report/refusal.js";
import { LogAccount } from "./account.js";
import { LOG_CODES } from "./codes.js";

/** What one entry says of a call. */
export interface Step {
  /** A step that `continues` or `ends` a call begins one if none is open under its key. */
  role: "opens" | "continues" | "ends";
  key: string | undefined;
  /** Its span is that of the whole call, if this step is all there is. */
  action: Action;
}

const LONGEST_KEY = 1000;

/** A key of bounded length, for a Map. */
export function keyOf(parts: readonly unknown[], host: Host): string {
  const text = JSON.stringify(parts.map(String));
  return text.length > LONGEST_KEY ? host.sha256(text) : text;
}

function differ(a: unknown, b: unknown): boolean {
  return typeof a === "string" && typeof b === "string" && a !== b;
}

/** Later steps know more, except for where and when the call began. */
const SUPERSEDED = [
  "actor",
  "arguments",
  "result",
  "resource",
  "destination",
  "decision",
  "decided_by",
  "approved_by",
  "fate",
  "error",
] as const;

function merge(call: Action, later: Action): void {
  for (const field of SUPERSEDED) if (later[field] !== undefined) call[field] = later[field] as never;
  call.span.end = later.span.end;
  if (later.labels!.some((label) => !call.labels!.includes(label)))
    call.labels = [...new Set([...call.labels!, ...later.labels!])];
}

export class Calls {
  readonly list: Action[] = [];
  private readonly open: Map<string | undefined, Action[]> = new Map();

  /** Unless it `keeps` them, a call is forgotten when it ends. */
  constructor(private readonly keeps: boolean) {}

  /** Returns whether the step began a call. */
  add({ role, key, action }: Step): boolean {
    const waiting = key === undefined || role === "opens" ? undefined : this.open.get(key);
    const call = waiting?.at(-1);
    if (call && !differ(call.resource, action.resource) && !differ(call.destination, action.destination)) {
      merge(call, action);
      if (role === "ends") waiting!.pop();
      if (waiting!.length === 0) this.open.delete(key);
      return false;
    }
    if (this.keeps) this.list.push(action);
    if (role !== "ends") getOrAdd(this.open, key, (): Action[] => []).push(action);
    return true;
  }

  unanswered(): Action[] {
    return [...this.open.values()].flat().sort((a, b) => a.place.line! - b.place.line!);
  }
}

/** A log as it was read. `actions` is undefined if they were not kept. */
export interface Reading {
  head: string | undefined;
  actions: Action[] | undefined;
}

/** Lists a log's actions, reading it again if nothing had asked for them when it was checked. */
export function listingOf(
  first: Reading,
  { file }: LogAccount,
  { scope }: Context,
  readAgain: (account: LogAccount) => Promise<Reading>,
): Actions["list"] {
  let { actions } = first;
  return async function* (wanted, only): AsyncGenerator<readonly Action[]> {
    if (!actions) {
      const again = await readAgain(new LogAccount(file, { findings: new Findings(LOG_CODES), scope }));
      if (again.head !== first.head)
        throw new Refusal("input.unreadable", `${file} changed while it was being read`, { file });
      actions = again.actions!;
    }
    yield* listing(actions)(wanted, only);
  };
}
