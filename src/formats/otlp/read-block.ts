/** The job that any thread can do: from a block of documents to what is kept of their spans. */
import type { Job } from "../../host/jobs.js";
import { Byte } from "../../json/bytes.js";
import { Malformed } from "../../json/document.js";
import { Fault } from "../../json/faults.js";
import { brief } from "../../report/phrases.js";
import { type BlockInput, linesOf } from "../../source/lines.js";
import { jsonText, NotJson, parseJson } from "../trace/json.js";
import { objectOf } from "../trace/members.js";
import { hashOf } from "./columns.js";
import { readGraphSpan } from "./langgraph.js";
import type { Note, Run, Word } from "./notes.js";
import {
  AGENT_KEYS,
  CONVERSATION_KEYS,
  isHandoff,
  looksLikeTool,
  MODEL_KEYS,
  producerOf,
  Role,
  roleOf,
  toolNamedBy,
} from "./producers.js";
import { Reading, textIn, type Wanted } from "./reading.js";
import { readEchoes, readHandoff, readModelSpan } from "./requests.js";
import { firstOf, type Span, spansOf } from "./spans.js";
import { readToolSpan } from "./tool-span.js";
import { readDecisions, readHistories } from "./words.js";

/** Coding agents report their calls as log events, with names such as `gemini_cli.tool_call`. */
const TOOL_EVENT = /"(?:eventName|stringValue)":"[\w-]+\.tool_(?:call|result|decision)"/;
const LOGGED = "a log event tells of a tool call, and only spans are read";
const SAMPLED = "the spans were sampled, so whole runs may have been dropped";

export interface Given {
  name: string;
  /** Whether each line is a document. If not, then the block is one. */
  isOneALine: boolean;
  firstLine: number;
  wanted: Wanted;
}

/** What is kept of every span. */
export interface Row extends Pick<Span, "traceId" | "id" | "parentId" | "start" | "end"> {
  role: Role;
  line: number;
  conversation: string | undefined;
  agent: string | undefined;
  /** Tells a span that was sent twice from another with the same id. */
  digest: number;
}

export interface BlockSpans {
  rows: Row[];
  notes: Note[];
  /** Its first line, unless it may begin within one. */
  firstLine: number | undefined;
  services: Set<string>;
  models: Set<string>;
  cutLengths: Set<number>;
  isBlank: boolean;
  /** The first sign that calls of any session may have no span in the file. */
  doubt?: { why: string; line: number };
  /** The document at which reading stopped. It `isCut` if it simply ends, and nothing follows it in the block. */
  fault?: { problem: string; line: number; isCut: boolean; isTooDeep: boolean };
}

function readSpan(span: Span, reading: Reading): Role {
  const { notes, row } = reading;
  const { start: time } = span;
  // Logfire announces a span as it begins, in a copy that is its child.
  if (span.attributes.get("logfire.span_type") === "pending_span") return Role.Foreign;
  if (isHandoff(span)) {
    readHandoff(span, reading);
    return Role.Step;
  }
  readDecisions(span, reading);
  const producer = producerOf(span);
  if (producer) {
    readToolSpan(span, producer, reading);
    return Role.Tool;
  }
  const role = roleOf(span);
  const why = looksLikeTool(span, role)
    ? "looks like a tool call, in a convention that is not read"
    : role === Role.Foreign && span.hasDroppedAttributes && "has dropped attributes, which may have shown a tool call";
  if (why)
    notes.push({ kind: "strange", time, row, name: brief(span.name), tool: reading.label(toolNamedBy(span)), why });
  if (role === Role.Foreign) return role;
  readHistories(span, reading);
  readGraphSpan(span, reading);
  if (role === Role.Model) readModelSpan(span, reading);
  if (role === Role.Agent) readEchoes(span, reading);
  return role;
}

function digestOf(note: Note, soFar: number): number {
  const { kind, name, id, fingerprint, ending, error, says, by, contents } = note as Partial<
    Run & Pick<Word, "says" | "by">
  >;
  let digest = soFar ^ (fingerprint ?? 0);
  for (const text of [
    kind,
    name,
    id,
    ending,
    error,
    says,
    by,
    contents?.arguments?.bare,
    contents?.result && textIn(contents.result),
  ])
    digest = hashOf(text ?? "", digest + 1);
  return digest;
}

function rowOf(span: Span, line: number, reading: Reading): Row {
  const { traceId, id, parentId, start, end, attributes } = span;
  const firstNote = reading.notes.length;
  const role = readSpan(span, reading);
  let digest = 0;
  for (let at = firstNote; at < reading.notes.length; at++) digest = digestOf(reading.notes[at]!, digest);
  const conversation = reading.label(
    firstOf(attributes, CONVERSATION_KEYS) ?? firstOf(span.resource, CONVERSATION_KEYS),
  );
  const agent = role === Role.Agent || role === Role.Tool ? reading.label(firstOf(attributes, AGENT_KEYS)) : undefined;
  reading.row++;
  return { traceId, id, parentId, start, end, role, line, conversation, agent, digest };
}

function isBlank(bytes: Uint8Array): boolean {
  return bytes.every(
    (byte) => byte === Byte.Space || byte === Byte.Newline || byte === Byte.Return || byte === Byte.Tab,
  );
}

/** The line of each span of an indented document, in order. Empty where they cannot be told. */
function spanLines(bytes: Uint8Array): number[] {
  const lines: number[] = [];
  let [line, depth, isInString] = [0, 0, false];
  let listDepth = -1;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at]!;
    if (byte === Byte.Quote) {
      isInString = !isInString;
      if (isInString && depth === 5 && String.fromCharCode(...bytes.subarray(at, at + 7)) === '"spans"') listDepth = 6;
    } else if (isInString) at += byte === Byte.Backslash ? 1 : 0;
    else if (byte === Byte.Newline) line++;
    else if (byte === Byte.OpenObject || byte === Byte.OpenList) {
      if (depth++ === listDepth) lines.push(line);
    } else if ((byte === Byte.CloseObject || byte === Byte.CloseList) && --depth < listDepth) listDepth = -1;
  }
  return lines;
}

export const readBlock: Job<BlockInput<Given>, BlockSpans> = {
  name: "otlp-block",
  run({ block, given }, { host }): BlockSpans {
    const bytes = linesOf(block, given.name);
    const reading = new Reading(host, given.wanted);
    const { notes, cutLengths } = reading;
    const [rows, services, models] = [[] as Row[], new Set<string>(), new Set<string>()];
    const read: BlockSpans = {
      rows,
      notes,
      cutLengths,
      services,
      models,
      firstLine: given.isOneALine ? given.firstLine : undefined,
      isBlank: isBlank(bytes),
    };
    for (let start = 0, line = given.firstLine; start < bytes.length; line++) {
      const newline = given.isOneALine ? bytes.indexOf(Byte.Newline, start) : -1;
      const end = newline < 0 ? bytes.length : newline;
      const document = bytes.subarray(start, bytes[end - 1] === Byte.Return ? end - 1 : end);
      start = end + 1;
      if (isBlank(document)) continue;
      try {
        const json = parseJson(document);
        if (json instanceof NotJson) throw json;
        const logs = objectOf(json).resourceLogs;
        if (logs && TOOL_EVENT.test(jsonText(logs))) read.doubt ??= { why: LOGGED, line };
        const lines = given.isOneALine ? [] : spanLines(document);
        for (const span of spansOf(json, host)) {
          const row = rowOf(span, line + (lines[rows.length] ?? 0), reading);
          const service = row.role !== Role.Foreign && reading.label(span.resource.get("service.name"));
          const model = row.role === Role.Model && reading.label(firstOf(span.attributes, MODEL_KEYS));
          rows.push(row);
          if (span.isSampled) read.doubt ??= { why: SAMPLED, line: row.line };
          if (service) services.add(service);
          if (model && model !== "unknown") models.add(model);
        }
      } catch (error) {
        if (!(error instanceof Malformed)) throw error;
        const isCut = error instanceof NotJson && error.isCut && isBlank(bytes.subarray(start));
        const isTooDeep = error instanceof NotJson && error.fault === Fault.TooDeep;
        return { ...read, fault: { problem: error.problem, line: line + (error.line ?? 1) - 1, isCut, isTooDeep } };
      }
    }
    return read;
  },
};
