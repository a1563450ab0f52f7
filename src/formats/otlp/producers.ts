/** How each convention marks a span, and how each producer of tool spans differs. */
import { firstOf, type Span } from "./spans.js";

/** `Step` is any other span of a convention that we know. `Foreign` is of none. */
export const enum Role {
  Foreign,
  Step,
  Agent,
  Model,
  Tool,
}

/**
 * `json`: always JSON. `mixed`: JSON, but a string is bare. `typed`: JSON if the attribute `*.mime_type` says so.
 * `wrapped`: JSON, with the value one level down.
 */
export type Encoding = "json" | "mixed" | "typed" | "wrapped";

export interface Producer {
  writes(span: Span): boolean;
  name: readonly string[];
  id: readonly string[];
  arguments: readonly string[];
  result: readonly string[];
  encoding: Encoding;
  /** It records the parameters of the Python method that calls the tool, where the arguments are `args` and `kwargs`. */
  recordsParameters?: boolean;
  /** A call that waits for approval leaves a span with no result, as does one that returns nothing. */
  pausesSilently?: boolean;
  /** A resumed run begins with the approved calls, directly under its agent's span. */
  resumesFirst?: boolean;
}

const OPERATION = "gen_ai.operation.name";
const TOOL_NAME = "gen_ai.tool.name";
const OPENINFERENCE_KIND = "openinference.span.kind";
const TRACELOOP_KIND = "traceloop.span.kind";
const VERCEL_OPERATION = "ai.operationId";

function has({ attributes }: Span, key: string, value: string): boolean {
  const written = attributes.get(key);
  return typeof written === "string" && written.length === value.length && written.toLowerCase() === value;
}

const GEN_AI: Producer = {
  // MCP's convention only recommends the operation's name.
  writes: (span) =>
    has(span, OPERATION, "execute_tool") ||
    (has(span, "mcp.method.name", "tools/call") && span.attributes.has(TOOL_NAME)),
  name: [TOOL_NAME],
  id: ["gen_ai.tool.call.id"],
  arguments: ["gen_ai.tool.call.arguments"],
  result: ["gen_ai.tool.call.result"],
  encoding: "mixed",
};

const OPENINFERENCE: Producer = {
  // It calls a tool an agent if that word is in the tool's name, and can be told to call one a retriever.
  writes: (span) =>
    has(span, OPENINFERENCE_KIND, "tool") ||
    (span.attributes.has("tool.name") &&
      (has(span, OPENINFERENCE_KIND, "agent") || has(span, OPENINFERENCE_KIND, "retriever"))),
  name: ["tool.name", ...GEN_AI.name],
  id: ["tool.id", "tool_call.id", ...GEN_AI.id],
  arguments: ["input.value"],
  result: ["output.value"],
  encoding: "typed",
};

const isOpenAiAgents = ({ scope }: Span): boolean => scope.endsWith(".openai_agents");
const OPENAI_AGENTS: Partial<Producer> = { pausesSilently: true, resumesFirst: true };

/** The first that fits is taken. */
const PRODUCERS: readonly Producer[] = [
  // Vercel AI SDK 6, and 7's legacy telemetry
  {
    writes: (span) => has(span, VERCEL_OPERATION, "ai.toolcall"),
    name: ["ai.toolCall.name"],
    id: ["ai.toolCall.id"],
    arguments: ["ai.toolCall.args"],
    result: ["ai.toolCall.result"],
    encoding: "json",
    resumesFirst: true,
  },
  // Vercel AI SDK 7
  { ...GEN_AI, writes: (span) => span.scope === "gen_ai" && GEN_AI.writes(span), encoding: "json", resumesFirst: true },
  // OpenLLMetry
  {
    writes: (span) => has(span, TRACELOOP_KIND, "tool"),
    name: [...GEN_AI.name, "traceloop.entity.name"],
    id: [...GEN_AI.id, "traceloop.association.properties.lc_tool_call_id"],
    arguments: [...GEN_AI.arguments, "traceloop.entity.input"],
    result: [...GEN_AI.result, "traceloop.entity.output"],
    encoding: "wrapped",
  },
  // Pydantic AI, whose older formats have other names
  {
    ...GEN_AI,
    writes: (span) => span.scope === "pydantic-ai" && (GEN_AI.writes(span) || span.name === "running tool"),
    arguments: [...GEN_AI.arguments, "tool_arguments"],
    result: [...GEN_AI.result, "tool_response"],
  },
  { ...GEN_AI, ...OPENAI_AGENTS, writes: (span) => isOpenAiAgents(span) && GEN_AI.writes(span) },
  { ...OPENINFERENCE, ...OPENAI_AGENTS, writes: (span) => isOpenAiAgents(span) && OPENINFERENCE.writes(span) },
  {
    ...OPENINFERENCE,
    writes: (span) => /\.(smolagents|llama_index|crewai|dspy)$/.test(span.scope) && OPENINFERENCE.writes(span),
    recordsParameters: true,
  },
  OPENINFERENCE,
  GEN_AI,
];

/** Undefined unless this is the span of a tool call. */
export function producerOf(span: Span): Producer | undefined {
  return PRODUCERS.find((producer) => producer.writes(span));
}

/** The OpenAI Agents SDK asks for a handoff as it does for a tool, and records it in a span that names none. */
export function isHandoff(span: Span): boolean {
  if (!isOpenAiAgents(span) || span.attributes.has("tool.name")) return false;
  return has(span, OPERATION, "agent_handoff") || (OPENINFERENCE.writes(span) && span.name.startsWith("handoff"));
}

const ROLES: readonly (readonly [key: string, value: RegExp, Role])[] = [
  [VERCEL_OPERATION, /\.do(Generate|Stream)$/, Role.Model],
  [VERCEL_OPERATION, /^ai\.(generate|stream)/, Role.Agent],
  [OPERATION, /^(chat|text_completion|generate_content)$/, Role.Model],
  [OPERATION, /^invoke_agent$/, Role.Agent],
  [OPENINFERENCE_KIND, /^llm$/i, Role.Model],
  [OPENINFERENCE_KIND, /^agent$/i, Role.Agent],
  ["llm.request.type", /^(chat|completion)$/, Role.Model],
  [TRACELOOP_KIND, /^agent$/, Role.Agent],
];

/** For a span that is no tool's. */
export function roleOf({ attributes }: Span): Role {
  for (const [key, value, role] of ROLES) {
    const written = attributes.get(key);
    if (typeof written === "string" && value.test(written)) return role;
  }
  const isKnown = firstOf(attributes, [OPERATION, OPENINFERENCE_KIND, TRACELOOP_KIND, VERCEL_OPERATION]) !== undefined;
  return isKnown ? Role.Step : Role.Foreign;
}

const KIND_KEY = /(kind|type|operation\.name|method\.name)$/i;
const TOOL_KIND = /^"?(tools?[_./ -]?(call|use|execution)?|function[_. -]?call|(call|run|execute)[_. -]tool)"?$/i;
const TOOL_KEY = /(^|[._])tool_?(call)?[._]?name$/i;
const TOOL_SPAN_NAME =
  /^(execute[_ ]tool|running tool|tools?[_./ ]call|call[_ ]tool|ai\.toolCall|tool:)(?![a-z_])|\.tool$/i;

/** Whether a span that no producer above wrote has the marks of a tool call all the same. */
export function looksLikeTool({ name, attributes }: Span, role: Role): boolean {
  if (role === Role.Foreign && TOOL_SPAN_NAME.test(name)) return true;
  if (role !== Role.Foreign && role !== Role.Step) return role === Role.Agent && attributes.has(TOOL_NAME);
  for (const [key, value] of attributes) {
    if (typeof value !== "string") continue;
    if (TOOL_KEY.test(key) || (value.length < 20 && TOOL_KIND.test(value) && KIND_KEY.test(key))) return true;
  }
  return false;
}

export function toolNamedBy({ attributes }: Span): unknown {
  return [...attributes].find(([key]) => TOOL_KEY.test(key))?.[1];
}

export const CONVERSATION_KEYS: readonly string[] = [
  "pydantic_ai.root_conversation_id",
  "gen_ai.conversation.id",
  "session.id",
  "traceloop.association.properties.thread_id",
  "traceloop.association.properties.session_id",
  "ai.telemetry.metadata.sessionId",
];
export const AGENT_KEYS: readonly string[] = [
  "gen_ai.agent.name",
  "agent.name",
  "agent_name",
  "ai.telemetry.functionId",
];
export const MODEL_KEYS: readonly string[] = ["gen_ai.request.model", "llm.model_name", "ai.model.id"];
