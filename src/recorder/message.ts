/** What the recorder can be told, whichever way it comes in. No error here quotes a value. */
import { type Content, Members, Numeral, spell } from "../formats/run/agent/content.js";
import { LONGEST_NAME } from "../formats/run/agent/content-line.js";
import type { Decision } from "../formats/run/agent/contract.js";
import { isInteger } from "../formats/run/agent/parse-content.js";
import { usageError } from "../report/refusal.js";
import type { RequestDetails } from "./types.js";

export const MESSAGE_LIMIT: number = 32 * 1024 * 1024;

export interface RequestMessage extends RequestDetails {
  type: "request";
  id: string;
  name: string;
  arguments: Content;
  /** The id that the agent's own protocol has for the call. */
  tool_call_id?: string;
}

export type Message =
  | RequestMessage
  | { type: "decision"; id: string; decision: Decision; by: string; arguments?: Content }
  | { type: "approval"; id: string; approved: boolean; by: string }
  | { type: "result"; id: string; result: Content }
  | { type: "error"; id: string; message: Content; result?: Content }
  | { type: "receipt"; id: string; committed: boolean }
  | { type: "cancel" | "pause" | "resume"; id: string }
  | { type: "snapshot"; name: string; state: Content }
  | { type: "gap" }
  | { type: "end" };

interface Field {
  /** Completes "must be …". */
  expected: string;
  /** Undefined if the value will not do. */
  read(value: Content): Content | undefined;
  isOptional?: boolean;
}

/** Half a surrogate pair has no digest in the log. */
export function isName(value: Content | undefined): value is string {
  return typeof value === "string" && value !== "" && value.length <= LONGEST_NAME && !/\p{Surrogate}/u.test(value);
}

export const A_NAME: string = `a string of 1 to ${LONGEST_NAME} whole characters`;

const NAME: Field = { expected: A_NAME, read: (value) => (isName(value) ? value : undefined) };
const ID: Field = {
  expected: `${NAME.expected}, or an integer`,
  read: (value) =>
    NAME.read(
      (typeof value === "number" || value instanceof Numeral) && isInteger(spell(value)) ? spell(value) : value,
    ),
};
const TEXT: Field = { expected: "a string", read: (value) => (typeof value === "string" ? value : undefined) };
const FLAG: Field = { expected: "true or false", read: (value) => (typeof value === "boolean" ? value : undefined) };
const ANY: Field = { expected: "JSON", read: (value) => value };
const DECISION: Field = {
  expected: "allow, deny or transform",
  read: (value) => (value === "allow" || value === "deny" || value === "transform" ? value : undefined),
};

function optional(field: Field): Field {
  return { ...field, isOptional: true };
}

const FIELDS: Readonly<Record<string, Readonly<Record<string, Field>>>> = {
  request: {
    id: ID,
    name: NAME,
    arguments: ANY,
    actor: optional(NAME),
    resource: optional(TEXT),
    destination: optional(TEXT),
    parent: optional(ID),
    retry_of: optional(ID),
    idempotency_key: optional(ID),
    read_only: optional(FLAG),
  },
  decision: { id: ID, decision: DECISION, by: NAME, arguments: optional(ANY) },
  approval: { id: ID, approved: FLAG, by: NAME },
  result: { id: ID, result: ANY },
  error: { id: ID, message: TEXT },
  cancel: { id: ID },
  receipt: { id: ID, committed: FLAG },
  snapshot: { name: NAME, state: ANY },
  end: {},
};

/** A field that we do not know is refused: to ignore a misspelt `idempotency_key` would change a verdict. */
export function readMessage(content: Content): Message {
  if (!(content instanceof Members)) throw usageError("the message is not a JSON object");
  const type = content.get("type");
  if (typeof type !== "string" || !Object.hasOwn(FIELDS, type))
    throw usageError(`"type" must be one of ${Object.keys(FIELDS).join(", ")}`);
  const fields = FIELDS[type]!;
  for (const [key] of content.entries) {
    if (key === "type" || Object.hasOwn(fields, key)) continue;
    // A key that does not look like a field's name may be content.
    const named = /^[A-Za-z_]{1,24}$/.test(key) ? `the field "${key}"` : "one of these fields";
    throw usageError(`${type} cannot have ${named}; it has ${["type", ...Object.keys(fields)].join(", ")}`);
  }
  const message: Record<string, Content> = { type };
  for (const key in fields) {
    const { expected, read, isOptional } = fields[key]!;
    const given = content.get(key);
    if (isOptional && (given === undefined || given === null)) continue;
    if (given === undefined) throw usageError(`${type} needs the field "${key}"`);
    const value = read(given);
    if (value === undefined) throw usageError(`"${key}" must be ${expected}`);
    message[key] = value;
  }
  if (type === "decision" && (message.decision === "transform") !== "arguments" in message)
    throw usageError('a decision has the field "arguments" if, and only if, it is transform');
  return message as unknown as Message;
}
