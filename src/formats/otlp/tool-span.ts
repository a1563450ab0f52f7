/** Reads the span of a tool call. */
import { brief } from "../../report/phrases.js";
import { isObject, jsonText, type Members, NotJson } from "../trace/json.js";
import { objectOf } from "../trace/members.js";
import { REDACTED } from "../trace/values.js";
import { interruptIn } from "./langgraph.js";
import type { Content, Run } from "./notes.js";
import type { Producer } from "./producers.js";
import { type Reading, textIn } from "./reading.js";
import { firstOf, type Span, stringOf } from "./spans.js";

const LONGEST_ERROR = 500;

interface Part {
  content?: Content;
  id?: unknown;
  /** A failure that the framework handled, and that leaves the span looking like a success. */
  error?: string;
}

function plain(value: unknown): Content {
  return { json: jsonText(value ?? null) };
}

/** LangChain's message for the model, in either way that it is written out. */
function toolMessageIn(value: unknown): Members | undefined {
  const message = isObject(value) && (value.data ?? value.kwargs ?? value);
  return isObject(message) && "tool_call_id" in message && "content" in message ? message : undefined;
}

/** Python's `repr` of all the arguments must not be taken for the text of one. */
function objectIn(text: unknown, reading: Reading): Content {
  return /^\s*\{'/.test(stringOf(text) ?? "") ? { withheld: "is not JSON" } : reading.contentOf(text, true);
}

/** An argument that was given by position has no name, so a rule could take it for one that was left out. */
function namedArguments(parameters: Members): Content {
  const { args, kwargs } = parameters;
  if (Array.isArray(args) && args.length > 0) return { withheld: "is recorded by position, without names" };
  return plain(isObject(kwargs) ? kwargs : parameters);
}

/** OpenLLMetry's wrapper: of LangChain's callback, or of a decorated function's parameters. */
function unwrappedArguments(wrapper: Members, reading: Reading): Part {
  const { inputs, input_str, args, kwargs } = wrapper;
  if ("input_str" in wrapper) {
    const id = isObject(kwargs) ? kwargs.tool_call_id : undefined;
    return { id, content: isObject(inputs) ? plain(inputs) : objectIn(input_str, reading) };
  }
  return { content: Array.isArray(args) && isObject(kwargs) ? namedArguments(wrapper) : plain(wrapper) };
}

function argumentsOf({ attributes }: Span, producer: Producer, reading: Reading): Part {
  const written = firstOf(attributes, producer.arguments);
  if (written === undefined) return {};
  const { encoding } = producer;
  const wrapper = (encoding === "wrapped" || producer.recordsParameters) && reading.parse(written);
  if (isObject(wrapper))
    return producer.recordsParameters ? { content: namedArguments(wrapper) } : unwrappedArguments(wrapper, reading);
  if (encoding === "typed" && attributes.get("input.mime_type") !== "application/json" && typeof written === "string")
    return { content: /^\s*\{/.test(written) ? objectIn(written, reading) : { bare: written } };
  // A model may send no text at all for a tool without parameters.
  return { content: written === "" ? plain({}) : reading.contentOf(written, false) };
}

function resultOf({ attributes }: Span, { result, encoding }: Producer, reading: Reading): Part {
  const written = firstOf(attributes, result);
  if (written === undefined) return {};
  if (encoding === "json" || encoding === "mixed")
    return { content: reading.wanted.result ? reading.contentOf(written, encoding === "mixed") : plain(null) };
  if (encoding === "typed" && attributes.get("output.mime_type") !== "application/json" && typeof written === "string")
    return { content: { bare: written } };
  const json = reading.parse(written);
  if (json instanceof NotJson) return { content: reading.contentOf(written, false) };
  const value = encoding === "wrapped" && isObject(json) && "output" in json && "kwargs" in json ? json.output : json;
  const message = toolMessageIn(value);
  if (!message) return { content: plain(value) };
  const { content, status, tool_call_id: id } = message;
  if (status === "error") return { id, error: stringOf(content) ?? "" };
  // LangChain writes what is no string as JSON, for the model to read.
  return { id, content: /^[[{]/.test(stringOf(content) ?? "") ? reading.contentOf(content, true) : plain(content) };
}

/** Says why a value is not there to be read, where the span tells. */
function explained(content: Content | undefined, { attributes, hasDroppedAttributes }: Span): Content | undefined {
  if (!content) return hasDroppedAttributes ? { withheld: "was dropped by a limit on attributes" } : undefined;
  // The Collector's redaction processor puts asterisks in the middle of a text.
  const isMasked = attributes.has("redaction.masked.count") || attributes.has("redaction.masked.keys");
  return isMasked && textIn(content).includes("****") ? { withheld: REDACTED.why } : content;
}

function errorOf({ events, statusMessage, attributes }: Span): string | undefined {
  const exception = events.findLast(({ name }) => name === "exception")?.attributes;
  return stringOf(exception?.get("exception.message")) ?? statusMessage ?? stringOf(attributes.get("error.type"));
}

function endingOf(span: Span, producer: Producer, result: Part): Run["ending"] {
  const { attributes } = span;
  if (span.end === Number.POSITIVE_INFINITY) return "unended";
  if (attributes.has("pydantic_ai.tool.deferral.name") || interruptIn(span) !== undefined) return "paused";
  if (attributes.get("pydantic_ai.tool.failure_stage") === "validation") return "invalid";
  if (span.hasFailed || attributes.has("error.type") || result.error !== undefined) return "failed";
  if (result.content) return "returned";
  if (span.hasDroppedEvents || span.events.some(({ name }) => name === "exception")) return "failed";
  return producer.pausesSilently ? "silent" : "returned";
}

export function readToolSpan(span: Span, producer: Producer, reading: Reading): void {
  const given = argumentsOf(span, producer, reading);
  const result = resultOf(span, producer, reading);
  const ending = endingOf(span, producer, result);
  const id =
    firstOf(span.attributes, producer.id) ??
    given.id ??
    result.id ??
    objectOf(reading.parse(span.attributes.get("metadata"))).lc_tool_call_id;
  const contents = {
    arguments: explained(given.content, span),
    // Some producers put the text of an error where the result belongs.
    result: ending === "returned" ? explained(result.content, span) : undefined,
  };
  const isBare = contents.arguments?.bare !== undefined;
  const call = reading.callOf("run" as const, span.start, id, firstOf(span.attributes, producer.name), contents);
  // One instrumentation may see both ends of a remote call.
  const run: Run = Object.assign(call, { ending, scope: brief(span.scope) + (span.isServer ? " server" : "") });
  const error = ending === "failed" || ending === "invalid" ? (result.error ?? errorOf(span)) : undefined;
  // Cloned, because a slice would keep a whole stack trace alive.
  if (error) run.error = structuredClone(brief(error, LONGEST_ERROR));
  if (ending === "paused") run.interrupt = interruptIn(span)?.id;
  if (isBare) run.isBare = true;
  if (producer.resumesFirst) run.mayResume = true;
  reading.notes.push(run);
}
