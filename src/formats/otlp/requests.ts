/** The calls that a model asked for. A request is not an execution, but one that has no span shows a hole. */
import { brief } from "../../report/phrases.js";
import { isObject } from "../trace/json.js";
import { isSet, objectOf, objectsOf } from "../trace/members.js";
import { type Asked, askedIn, hostedIn, showsAnswer } from "./answers.js";
import type { Request } from "./notes.js";
import type { Reading } from "./reading.js";
import { firstOf, type Span, stringOf } from "./spans.js";

const FINISH_KEYS: readonly string[] = [
  "gen_ai.response.finish_reasons",
  "ai.response.finishReason",
  "llm.finish_reason",
  "gen_ai.completion.0.finish_reason",
];

function finishesForCalls({ attributes }: Span): boolean {
  const finish = firstOf(attributes, FINISH_KEYS);
  // Some write the list of reasons as JSON.
  const isForCalls = (reason: unknown): boolean =>
    /\b(tool[-_](calls?|use)|function_call)\b/i.test(stringOf(reason) ?? "");
  return Array.isArray(finish) ? finish.some(isForCalls) : isForCalls(finish);
}

/** Pydantic AI has the model give a structured answer by calling a tool that does not exist. */
function outputToolsOf({ attributes }: Span, reading: Reading): Set<string | undefined> | undefined {
  const written = stringOf(attributes.get("model_request_parameters"));
  if (!written || !/"output_tools":\s*\[\s*\{/.test(written)) return undefined;
  return new Set(objectsOf(objectOf(reading.parse(written)).output_tools).map(({ name }) => reading.label(name)));
}

function requestOf({ id, name, arguments: given, excuse, result }: Asked, time: number, reading: Reading): Request {
  // A model may send no text at all for a tool without parameters.
  const json = isSet(given) ? reading.parse(given || {}) : undefined;
  const request: Request = reading.callOf("request" as const, time, id, name, {
    arguments: json === undefined ? undefined : reading.contentOf(given, false, json),
    result: isSet(result) ? reading.contentOf(result, true) : undefined,
  });
  request.excuse = excuse;
  const keys = isObject(json) ? Object.keys(json) : [];
  const lone = keys.length === 1 && objectOf(json)[keys[0]!];
  if (typeof lone === "string") {
    request.loneName = keys[0];
    if (/^\s*[[{]/.test(lone)) request.loneFingerprint = reading.fingerprintOf(reading.contentOf(lone, true));
  }
  return request;
}

export function readModelSpan(span: Span, reading: Reading): void {
  const { notes, row } = reading;
  const { start: time } = span;
  const [asked, hosted] = [askedIn(span, reading), hostedIn(span, reading)];
  if (asked?.length) notes.push({ kind: "turn", time, row });
  else if (!asked || finishesForCalls(span)) notes.push({ kind: "blind", time, row });
  else notes.push({ kind: span.hasFailed || showsAnswer(span, reading) ? "turn" : "mute", time, row });
  if (!hosted) {
    const why = "has a call that the model's provider ran, in an answer that was cut short";
    notes.push({ kind: "strange", time, row, name: brief(span.name), why });
  }

  const ran = new Set<string | undefined>();
  for (const call of hosted ?? []) {
    const request = requestOf(call, time, reading);
    // LangChain writes a call in two places.
    if (request.id === undefined || !ran.has(request.id)) notes.push(request);
    ran.add(request.id);
  }
  const outputTools = asked?.length ? outputToolsOf(span, reading) : undefined;
  for (const call of asked ?? []) {
    const request = requestOf(call, time, reading);
    if (outputTools?.has(request.name)) request.excuse ??= "answer";
    if (request.id === undefined || !ran.has(request.id)) notes.push(request);
  }
}

/** An agent's span may repeat the requests of its run. */
export function readEchoes(span: Span, reading: Reading): void {
  const { notes, row } = reading;
  const { end: time } = span;
  // Vercel 6 lists the last step's calls, and ends a run without any other sign when one of them needs approval.
  const areHandedBack = span.attributes.has("ai.response.toolCalls") && !span.hasFailed;
  for (const { id, name, arguments: given } of askedIn(span, reading) ?? []) {
    const request = requestOf({ id, name, arguments: given }, time, reading);
    if (request.id === undefined) continue;
    request.isEcho = true;
    notes.push(request);
    if (areHandedBack) notes.push({ kind: "word", time, row, id: request.id, says: "waiting" });
  }
}

/** The span names only the agent that took over, so the call has the name that the SDK gives it by default. */
export function readHandoff({ attributes, name, start }: Span, reading: Reading): void {
  const agent = reading.label(attributes.get("gen_ai.handoff.to_agent") ?? /^handoff to (.*)/s.exec(name)?.[1]);
  const tool = agent && `transfer_to_${agent.replace(/\W/gu, "_").toLowerCase()}`;
  reading.notes.push(Object.assign(requestOf({ name: tool, excuse: "hosted" }, start, reading), { isHandoff: true }));
}
