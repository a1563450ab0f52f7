/** Finds the calls in a model's answer, in each way that instrumentations write it. */
import { isObject, type Members, NotJson } from "../trace/json.js";
import { objectOf, objectsOf } from "../trace/members.js";
import type { Excuse } from "./notes.js";
import type { Reading } from "./reading.js";
import { type Attributes, type Span, stringOf } from "./spans.js";

export interface Asked {
  id?: unknown;
  name?: unknown;
  arguments?: unknown;
  /** These two are for a call that the model's provider ran itself. */
  excuse?: Excuse;
  result?: unknown;
}

const MESSAGES = "gen_ai.output.messages";
/** OpenInference's attributes, and OpenLLMetry's older ones. */
const IN_ANSWER = /^(?:llm\.output_messages|gen_ai\.completion)\./;
const FLATTENED =
  /^[\w.]+?\.(\d+\.[\w.]*?(?:tool|function)_call[\w.]*?)[._](?:function\.)?(id|name|arguments)(?:_json)?$/;

/** What a provider ran, as OpenAI's Responses API, Anthropic's and LangChain write it. */
const HOSTED =
  "(?:mcp|web_search|file_search|code_interpreter|image_generation|server_tool)_call|(?:server|mcp)_tool_use";
const IS_HOSTED: RegExp = new RegExp(`^(?:${HOSTED})$`);
const MAY_HOLD_HOSTED: RegExp = new RegExp(`"type":\\s*"(?:${HOSTED}|shell_call_output)"`);
/** A model or a user wrote what is under these, so it may only look like a call. */
const QUOTED = /^(arg(ument)?s|input|parsed|metadata|tools)$/;

function inParts(message: Members, { label }: Reading): Asked[] {
  const parts = objectsOf(message.parts);
  const responses = parts.filter(({ type }) => type === "tool_call_response" || type === "server_tool_call_response");
  const responseTo = new Map(responses.map((part) => [label(part.id), part]));
  return parts
    .filter(({ type }) => type === "tool_call" || type === "server_tool_call")
    .map(({ type, id, name, arguments: given }) => {
      const response = id ? responseTo.get(label(id)) : undefined;
      const result = response && (response.response ?? response.result ?? response.server_tool_call_response);
      return { id, name, arguments: given, result, excuse: response || type !== "tool_call" ? "hosted" : undefined };
    });
}

function inMessages(messages: unknown, reading: Reading): Asked[] {
  const all = objectsOf(messages);
  // A response may lie in the message after its call.
  const asked = inParts(all.length === 1 ? all[0]! : { parts: all.flatMap(({ parts }) => objectsOf(parts)) }, reading);
  // Some write OpenAI's own messages under the convention's name.
  for (const { tool_calls } of asked.length === 0 ? all : []) {
    for (const call of objectsOf(tool_calls)) {
      const { name, arguments: given } = objectOf(call.function ?? call);
      asked.push({ id: call.id, name, arguments: given });
    }
  }
  return asked;
}

function inVercelCalls(calls: unknown): Asked[] {
  return objectsOf(calls).map((call) => ({
    id: call.toolCallId,
    name: call.toolName,
    arguments: call.input ?? call.args,
    excuse: call.providerExecuted === true ? "hosted" : undefined,
  }));
}

function flattened(attributes: Attributes): Asked[] {
  const calls = new Map<string, Record<string, unknown>>();
  for (const key of attributes.keys()) {
    const [, place, field] = (IN_ANSWER.test(key) && FLATTENED.exec(key)) || [];
    if (place) calls.set(place, { ...calls.get(place), [field!]: attributes.get(key) });
  }
  // A call may be given again among a message's contents, to show its place there.
  const listed = [...calls].filter(([place]) => !place.includes(".contents."));
  return (listed.length > 0 ? listed : [...calls]).map(([, call]) => call);
}

/** Undefined if the span holds requests that cannot be read. */
export function askedIn({ attributes }: Span, reading: Reading): Asked[] | undefined {
  const calls = attributes.get("ai.response.toolCalls");
  const written = calls ?? attributes.get(MESSAGES);
  if (written === undefined || (typeof written === "string" && !/tool_call|toolCall/.test(written)))
    return flattened(attributes);
  const json = reading.parse(written);
  return json instanceof NotJson ? undefined : calls ? inVercelCalls(json) : inMessages(json, reading);
}

function findHosted(value: unknown, found: Asked[]): Asked[] {
  const items = Array.isArray(value) ? objectsOf(value) : [];
  // A shell may be the agent's own, and then has a span. The provider's comes with its output.
  const shells = new Set(
    items.map(({ type, call_id }) => type === "shell_call_output" && stringOf(call_id)?.slice(0, 256)),
  );
  for (const item of items) {
    const { type, id, name = type, call_id, error, status } = item;
    if (
      !IS_HOSTED.test(stringOf(type) ?? "") &&
      !(type === "shell_call" && shells.has(stringOf(call_id)?.slice(0, 256)))
    )
      continue;
    const given = item.arguments ?? item.input ?? item.args ?? item.action ?? (item.code && { code: item.code });
    const hasEnded = !error && (status ?? "completed") === "completed";
    found.push({ id, name, arguments: given, result: item.output, excuse: hasEnded ? "hosted" : "hosted-failed" });
  }
  if (Array.isArray(value) || isObject(value))
    for (const [key, member] of Object.entries(value)) if (!QUOTED.test(key)) findHosted(member, found);
  return found;
}

/** The calls that the provider ran, from its raw response. OpenInference records most of them nowhere else. */
export function hostedIn({ attributes }: Span, reading: Reading): Asked[] | undefined {
  const written = stringOf(attributes.get("output.value"));
  if (!written || !MAY_HOLD_HOSTED.test(written)) return [];
  const json = reading.parse(written);
  return json instanceof NotJson ? undefined : findHosted(json, []);
}

/** Whether the span shows all that the model answered, and so whether it asked for a call. */
export function showsAnswer({ attributes, hasDroppedAttributes }: Span, { label }: Reading): boolean {
  const messages = attributes.get(MESSAGES);
  if (messages !== undefined) return typeof messages !== "string" || messages.trimEnd().endsWith("]");
  if (hasDroppedAttributes) return false;
  for (const [key, value] of attributes) if (IN_ANSWER.test(key) && key.endsWith(".role") && label(value)) return true;
  return false;
}
