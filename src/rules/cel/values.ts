/** The values of an expression: JSON, CEL's own few types, and the unknown. */
import { Withheld } from "../../evidence/action.js";
import { Time } from "./time.js";

/** A result that the evidence cannot give. It is a value, so that `false && unknown` can still be false. */
export class Unknown extends Withheld {
  constructor(
    /** Words of the rule, never of the evidence. */
    readonly subject: string,
    why: string,
    known?: Withheld["known"],
  ) {
    super(why, known);
  }

  get reason(): string {
    return `${this.subject} ${this.why}`;
  }
}

export type Truth = boolean | Unknown;

/** A bigint is one of CEL's ints, which divide without a fraction. Evidence gives one only for 16 digits or more. */
export type Numeric = number | bigint;

export function isNumeric(value: unknown): value is Numeric {
  return typeof value === "number" || typeof value === "bigint";
}

export function isWhole(value: unknown): value is Numeric {
  return typeof value === "bigint" || Number.isInteger(value);
}

/** What `type()` gives. JSON has one kind of number, so a whole one answers to both `int` and `double`. */
export class TypeValue {
  constructor(readonly names: readonly string[]) {}
}

export type Kind = "string" | "number" | "bool" | "null" | "list" | "map" | "bytes" | "timestamp" | "duration" | "type";

export type Members = Readonly<Record<string, unknown>>;

export function kindOf(value: unknown): Kind {
  if (typeof value === "string") return "string";
  if (isNumeric(value)) return "number";
  if (typeof value === "boolean") return "bool";
  if (value === null) return "null";
  if (Array.isArray(value)) return "list";
  if (value instanceof Time) return value.kind;
  if (value instanceof Uint8Array) return "bytes";
  return value instanceof TypeValue ? "type" : "map";
}

/** "a string", "null". */
export function aKind(kind: Kind): string {
  return kind === "null" || kind === "bytes" ? kind : `a ${kind}`;
}

export function mistyped(subject: string, value: unknown, expected: string): Unknown {
  return value instanceof Unknown ? value : new Unknown(subject, `is ${aKind(kindOf(value))}, not ${expected}`);
}

/** Every value leaves its container through here, so that none that is withheld passes for a map. */
export function taken(value: unknown, subject: string): unknown {
  if (typeof value === "string") return value;
  if (value instanceof Withheld) return value instanceof Unknown ? value : new Unknown(subject, value.why, value.known);
  if (value === undefined) return new Unknown(subject, "is absent");
  return Number.isNaN(value) ? new Unknown(subject, "is not a number") : value;
}

export function memberOf(map: Members, key: string): unknown {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

/** A marker may stand for any number of members, so one among them leaves their number open. */
export function withheldAmong(members: readonly unknown[], subject: string): Unknown | undefined {
  const member = members.find((each) => each instanceof Withheld);
  return member && (taken(member, `part of ${subject}`) as Unknown);
}

export function not(truth: Truth): Truth {
  return typeof truth === "boolean" ? !truth : truth;
}
