import type { Json } from "../../json/value.js";
import type { Path } from "../../json/walk.js";
import { LEVELS, type Level } from "../../report/types.js";
import { type DeadEnd, greedyReading, readingsOf } from "./paths.js";
import { contains, containsText, isEqual, isTruthy, str } from "./python.js";

const OPERATORS: ReadonlyMap<string, (found: Json, value: Json) => boolean> = new Map([
  ["truthy", (found: Json): boolean => isTruthy(found)],
  ["exists", (found: Json): boolean => found.kind !== "null"],
  ["equals", isEqual],
  ["not_equals", (found: Json, value: Json): boolean => !isEqual(found, value)],
  ["contains", contains],
  ["contains_text", (found: Json, value: Json): boolean => containsText(found, str(value))],
]);

interface Common {
  id: string;
  level: Level;
  description: string;
}

export interface Search {
  /** Where the assertion holds, if it does. */
  hit?: Path;
  /** How far a reader's path went, if it led to nothing. */
  deadEnd?: DeadEnd;
}

export interface StateAssertion extends Common {
  kind: "state";
  path: string;
  snapshot: string;
  /** Whether its author expects that the path may lead to nothing. */
  mayBeAbsent: boolean;
  /** By its own path, unless another is given. */
  search(state: Json, path?: string): Search;
}

export interface EvidenceAssertion extends Common {
  kind: "evidence_missing";
  eventType: string;
  /** How often the event must occur, given the number of executed actions. */
  minimum(executed: number): number;
}

export type Assertion = StateAssertion | EvidenceAssertion;

export function levelOf(value: Json): Level | undefined {
  return LEVELS.find((level) => level === value.string);
}

/** A hit in any reading counts. To the scenario's own assertions, as to their producer, a missing path is null. */
function search(state: Json, path: string, isReaders: boolean, test: (found: Json) => boolean): Search {
  if (!isReaders) {
    const { keys, value } = greedyReading(state, path);
    if (test(value)) return { hit: keys };
  }
  let isFound = false;
  let furthest: DeadEnd | undefined;
  for (const reading of readingsOf(state, path, isReaders)) {
    if ("rest" in reading) {
      if (!furthest || reading.rest.length < furthest.rest.length) furthest = reading;
    } else if (test(reading.value)) return { hit: reading.keys };
    else isFound = true;
  }
  return isFound || !isReaders ? {} : { deadEnd: furthest };
}

/** Python's `int()` of a number, a boolean or a string of digits. */
function integerOf(value: Json): number {
  if (value.kind === "boolean") return Number(value.isTrue);
  return Math.trunc(value.number ?? (/^\s*[+-]?\d+\s*$/.test(value.string ?? "") ? Number(value.string) : Number.NaN));
}

/** An assertion, or why it cannot be evaluated. */
export function parseAssertion(json: Json, isReaders: boolean): Assertion | string {
  const level = levelOf(json.get("level"));
  if (!level) return `has the unknown level ${json.get("level").text}`;
  const id = json.get("id").label;
  const description = json.get("description").string ?? "";
  const kind = json.get("kind").string;
  if (kind === "state") {
    const operator = json.get("operator");
    const test = OPERATORS.get(operator.present ? operator.label : "truthy");
    const path = json.get("path").string;
    if (!test) return `has the unknown operator ${operator.text}`;
    if (path === undefined) return "has no path";
    return {
      id,
      level,
      description,
      kind,
      path,
      snapshot: (isReaders && json.get("snapshot").string) || "after",
      mayBeAbsent: json.get("optional").isTrue || operator.string === "exists",
      search: (state: Json, other: string = path) =>
        search(state, other, isReaders, (found) => test(found, json.get("value"))),
    };
  }
  if (kind !== "evidence_missing") return `has the unknown kind ${json.get("kind").text}`;
  const eventType = json.get("event_type").string;
  if (eventType === undefined) return "has no event_type";
  if (isTruthy(json.get("per_executed_action")))
    return { id, level, description, kind, eventType, minimum: (executed) => executed };
  const minimum = json.get("expected_minimum").present ? integerOf(json.get("expected_minimum")) : 1;
  return Number.isFinite(minimum)
    ? { id, level, description, kind, eventType, minimum: () => minimum }
    : "has an expected_minimum that is no number";
}
