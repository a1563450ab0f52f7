/** An action as a report gives it. */
import { type Action, type ActionFields, type Actions, type Value, Withheld } from "../evidence/action.js";
import { brief } from "../report/phrases.js";

const LONGEST_TEXT = 2000;
const MOST_MEMBERS = 100;
const DEEPEST = 12;

export interface ShownAction
  extends Pick<
    ActionFields,
    "id" | "session" | "time" | "name" | "actor" | "labels" | "decision" | "decided_by" | "approved_by" | "fate"
  > {
  /** Its place among the subject's actions, counted from 1. */
  number: number;
  file?: string;
  line?: number;
  /** Long values are cut, and end in an ellipsis. A part that the evidence withholds reads `[withheld]`. */
  arguments?: unknown;
  result?: unknown;
  resource?: string;
  destination?: string;
  error?: string;
  refused_by?: string;
  /** For each field that is left out although the format has it: why. */
  withheld?: Record<string, string>;
}

/** Plain JSON. An integer past 2^53 becomes its digits, as text. */
export function plainValue(
  value: Value,
  longest: number = LONGEST_TEXT,
  most: number = MOST_MEMBERS,
  depth = 0,
): unknown {
  if (typeof value === "string") return brief(value, longest);
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  if (typeof value !== "object" || value === null) return value;
  if (depth > DEEPEST && Number.isFinite(most)) return "…";
  const plain = (member: Value): unknown => plainValue(member, longest, most, depth + 1);
  if (value instanceof Withheld)
    return value.known ? { ...(plain(value.known) as object), "…": "[withheld]" } : "[withheld]";
  if (Array.isArray(value)) return [...value.slice(0, most).map(plain), ...(value.length > most ? ["…"] : [])];
  const members = Object.entries(value);
  const shown = members.slice(0, most).map(([key, member]) => [brief(key, longest), plain(member)]);
  return Object.fromEntries(members.length > most ? [...shown, ["…", "…"]] : shown);
}

/** `show` lets content from behind a salted commitment through. */
export function shownAction(
  { place, span: _span, ...fields }: Action,
  number: number,
  { committed = [] }: Actions,
  show: boolean,
): ShownAction {
  const shown: Record<string, unknown> = { number };
  const withheld: Record<string, string> = {};
  for (const [field, value] of Object.entries({ ...place, ...fields }) as [string, Value | undefined][]) {
    if (value === undefined) continue;
    if (value instanceof Withheld && !value.known) withheld[field] = value.why;
    else if (!show && (committed as readonly string[]).includes(field))
      withheld[field] = "is committed content, which --show prints";
    else shown[field] = plainValue(value);
  }
  return { ...shown, ...(Object.keys(withheld).length > 0 && { withheld }) } as ShownAction;
}
