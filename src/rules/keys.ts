/** The values of `per` and `same`, as keys of a Map. */
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { encodeText } from "../json/bytes.js";
import { ascending, getOrAdd } from "../report/collections.js";
import { LIMITS } from "../report/limits.js";
import { type Scope, stepsOf, tooCostly } from "./cel/scope.js";
import type { Expression } from "./cel/term.js";
import { isWhole, type Kind, kindOf, type TypeValue, taken, Unknown } from "./cel/values.js";

export type Key = string | number;

export interface Keyed {
  /** Equal keys are equal values. Undefined where the value is not known. */
  key: Key | undefined;
  /** Why it may also equal a value with another key. */
  doubt: Unknown | undefined;
}

/** The kind that a session's keys first had, at the top and at each place within. */
export class Shape {
  kind: Kind | undefined;
  members: Map<Key, Shape> | undefined;
}

const LONGEST_KEY = 1024;

/** Text that begins with NUL is kept for what is not a short string. */
function textKey(text: string): string {
  return text.length <= LONGEST_KEY && text.charCodeAt(0) !== 0 ? text : spelledKey(JSON.stringify(text));
}

/** A session's key, or undefined for the actions that name none. */
export type SessionKey = string | undefined;

export function sessionKey(session: string | undefined): SessionKey {
  return session === undefined ? undefined : textKey(session);
}

function spelledKey(spelling: string): string {
  return spelling.length <= LONGEST_KEY ? `\0${spelling}` : `\0#${bytesToHex(sha256(encodeText(spelling)))}`;
}

/** Reads one value, and holds it against the shape of those before it. */
class Reading {
  /** Set if the value, or a part of it, is of another kind than before: "124" may or may not mean 124. */
  odd: Unknown | undefined;

  constructor(
    private readonly subject: string,
    private readonly scope: Scope,
    private readonly learns: boolean,
  ) {}

  key(value: unknown, shape: Shape): Key | Unknown {
    if (typeof value === "string" || (isWhole(value) && Number.isSafeInteger(Number(value)))) {
      this.compare(kindOf(value), shape);
      return typeof value === "string" ? textKey(value) : Number(value);
    }
    const spelling = this.spell(value, shape, 0);
    return spelling instanceof Unknown ? spelling : spelledKey(spelling);
  }

  private compare(kind: Kind, shape: Shape): void {
    if (this.learns) shape.kind ??= kind;
    if ((shape.kind ?? kind) !== kind)
      this.odd ??= new Unknown(this.subject, "is of another type than in an earlier action");
  }

  private spell(part: unknown, shape: Shape, depth: number): string | Unknown {
    const value = taken(part, `part of ${this.subject}`);
    if (value instanceof Unknown) return value;
    if (!this.scope.afford(1 + stepsOf(value)) || depth > LIMITS.depth) return tooCostly(this.subject);
    const kind = kindOf(value);
    this.compare(kind, shape);
    if (kind === "string") return JSON.stringify(value);
    if (isWhole(value)) return `x${BigInt(value).toString(16)}`;
    if (kind === "type") return `type(${(value as TypeValue).names.at(-1)})`;
    if (kind === "bytes") return `bytes(${bytesToHex(value as Uint8Array)})`;
    if (kind !== "list" && kind !== "map") return `${kind}(${value?.valueOf()})`;
    const members = Object.entries(value as object);
    if (kind === "map") members.sort(([a], [b]) => ascending(a, b));
    shape.members ??= new Map();
    let spelling = `${kind}(`;
    for (const [name, member] of members) {
      const within = getOrAdd(shape.members, textKey(name), () => new Shape());
      const spelled = this.spell(member, within, depth + 1);
      if (spelled instanceof Unknown) return spelled;
      spelling += `${JSON.stringify(name)}:${spelled},`;
    }
    return `${spelling})`;
  }
}

/**
 * Null is how a caller gives no key, so two nulls are not known to mean one thing. Nor does an empty idempotency key
 * make two calls one. Both hold of each part of a key that is a list.
 */
export function keyOf(expression: Expression, scope: Scope, shape: Shape, mayBeEmpty: boolean): Keyed {
  const value = scope.evaluate(expression);
  const has = (blank: null | ""): boolean => value === blank || (Array.isArray(value) && value.includes(blank));
  const blank = has(null) ? "null" : !mayBeEmpty && has("") ? "empty" : undefined;
  if (blank) {
    const subject = Array.isArray(value) ? `part of ${expression.text}` : expression.text;
    return { key: undefined, doubt: new Unknown(subject, `is ${blank}`) };
  }
  const reading = new Reading(expression.text, scope, scope.action.fate !== "refused");
  const key = reading.key(value, shape);
  return key instanceof Unknown ? { key: undefined, doubt: key } : { key, doubt: reading.odd };
}
