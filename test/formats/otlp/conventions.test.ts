import { describe, expect, it } from "vitest";
import { batch } from "../../../fixtures/generator/otlp-trace.js";
import { Withheld } from "../../../src/evidence/action.js";
import { recognise } from "../../../src/formats/otlp/recognise.js";
import { agent, asking, changing, read, refund, tool, turn } from "./support.js";

const KIND = "openinference.span.kind";
const MESSAGES = "gen_ai.output.messages";
const span = (attributes, rest = {}) => ({ id: "s", start: 2, end: 3, attributes, ...rest });
const inRun = (attributes, rest = {}) => read([agent("a", 0, 9), span(attributes, { parent: "a", ...rest })]);

describe("a tool's span", () => {
  it.each([
    { [KIND]: "AGENT", "tool.name": "mail_agent" },
    { [KIND]: "RETRIEVER", "tool.name": "mail_agent" },
    { "mcp.method.name": "tools/call", "gen_ai.tool.name": "mail_agent" },
  ])("may be marked %j", async (marks) =>
    expect(await inRun(marks)).toMatchObject({ fates: ["mail_agent executed"], codes: [] }),
  );

  it("is not passed over for being marked as an agent's", async () =>
    expect((await inRun({ "gen_ai.operation.name": "invoke_agent", "gen_ai.tool.name": "mail" })).codes).toEqual([
      "trace.missing-part",
    ]));

  it("at each end of an MCP call is one call", async () => {
    const marks = { "mcp.method.name": "tools/call", "gen_ai.tool.name": "mail" };
    const server = span(marks, { id: "server", parent: "s", fields: { kind: 2 } });
    expect((await read([span(marks), server])).fates).toEqual(["mail executed"]);
    expect((await read([span(marks), { ...server, fields: {} }])).fates).toHaveLength(2);
  });

  it("with no result may have failed, if its events were dropped", async () =>
    expect((await inRun({ [KIND]: "TOOL", "tool.name": "mail" }, { fields: { droppedEventsCount: 1 } })).fates).toEqual(
      ["mail failed"],
    ));

  it("with Python's repr of its arguments does not give that as one argument", async () => {
    const written = span({ [KIND]: "TOOL", "tool.name": "mail", "input.value": "{'to': 'eve'}" });
    const { actions } = await read([turn(undefined, 1, [asking("c1", "mail", { to: "eve" })]), written]);
    expect(actions[0].arguments).toBeInstanceOf(Withheld);
  });

  it("that is sent twice with two results contradicts itself", async () =>
    expect(
      (await read([...refund(), ...changing(refund(), "call_3", { "gen_ai.tool.call.result": "no" })])).codes,
    ).toEqual(["trace.contradiction"]));
});

describe("a call that the provider ran", () => {
  const given = { body: "4111" };
  const raw = (answer, more = {}) => inRun({ [KIND]: "LLM", "output.value": JSON.stringify(answer), ...more });
  const MCP = { type: "mcp_call", id: "m", name: "mail", arguments: JSON.stringify(given) };

  it.each([
    [{ output: [MCP] }, "mail", "executed"],
    [{ output: [{ ...MCP, error: "timed out" }] }, "mail", "failed"],
    [{ output: [{ ...MCP, status: "incomplete" }] }, "mail", "failed"],
    [{ content: [{ type: "mcp_tool_use", id: "m", name: "mail", input: given }] }, "mail", "executed"],
    [{ generations: [[{ message: { content: [MCP], tool_outputs: [MCP] } }]] }, "mail", "executed"],
    [
      {
        output: [
          { type: "shell_call", call_id: "c", action: given },
          { type: "shell_call_output", call_id: "c" },
        ],
      },
      "shell_call",
      "executed",
    ],
  ])("is found in the raw answer %j", async (answer, name, fate) =>
    expect(await raw(answer)).toMatchObject({ actions: [{ name, fate, arguments: given }], codes: [] }),
  );

  it("counts once if it is listed as a request too", async () => {
    const listed = { "llm.output_messages.0.message.tool_calls.0.tool_call.id": "m" };
    expect(await raw({ output: [MCP] }, listed)).toMatchObject({ fates: ["mail executed"], codes: [] });
  });

  it("is not found in what a model wrote", async () =>
    expect((await raw({ content: [{ type: "tool_use", input: { list: [MCP] } }] })).fates).toEqual([]));

  it("is a hole if the answer was cut", async () =>
    expect((await inRun({ [KIND]: "LLM", "output.value": '{"output": [{"type": "mcp_call", "id' })).codes).toEqual([
      "trace.missing-part",
    ]));

  it("needs no id in the GenAI conventions", async () =>
    expect(await read([turn(undefined, 1, [{ type: "server_tool_call", name: "search" }])])).toMatchObject({
      fates: ["search executed"],
      codes: [],
    }));
});

describe("a request with no span", () => {
  it.each([
    { "llm.output_messages.0.message.contents.1.tool_call.function.name": "pay" },
    { "llm.output_messages.0.message.function_call_name": "pay" },
    { "gen_ai.completion.0.function_call.name": "pay" },
    { "gen_ai.completion.0.tool_calls.0.name": "pay" },
    { [MESSAGES]: JSON.stringify([{ role: "assistant", tool_calls: [{ id: "c", function: { name: "pay" } }] }]) },
    {
      "llm.output_messages.0.message.contents.1.tool_call.function.name": "pay",
      "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "pay",
    },
  ])("is found in %j", async (answer) =>
    expect(await inRun({ [KIND]: "LLM", ...answer })).toMatchObject({
      fates: ["pay unknown"],
      codes: ["trace.missing-call"],
    }),
  );

  it("is not hidden by another under the same id, in a turn beside its own", async () => {
    const turns = [turn("a", 1, [asking("0", "look")]), turn("a", 1.1, [asking("0", "pay")], {}, { end: 1.4 })];
    const { fates, codes } = await read([agent("a", 0, 9), ...turns, tool("a", 2, "0", "look")]);
    expect([fates.toSorted(), codes]).toEqual([["look executed", "pay unknown"], ["trace.missing-call"]]);
  });
});

it.each([
  [{ "gen_ai.operation.name": "agent_handoff", "gen_ai.handoff.to_agent": "Billing desk" }, "agent_handoff"],
  [{ [KIND]: "TOOL" }, "handoff to Billing desk"],
])("a handoff is a call, though no request for it is recorded: %j", async (marks, name) =>
  expect(await inRun(marks, { name, scope: "x.openai_agents" })).toMatchObject({
    fates: ["transfer_to_billing_desk executed"],
    codes: [],
  }),
);

describe("where only the model is traced", () => {
  it.each([
    [{ [MESSAGES]: undefined, "gen_ai.response.finish_reasons": ["stop"] }, {}, 1],
    [{ [MESSAGES]: '[{"role": "assistant", "parts": [{"type": "text", "content": "I will' }, {}, 1],
    [{ [MESSAGES]: undefined, "llm.output_messages.0.message.role": "assistant" }, { droppedAttributesCount: 2 }, 1],
    [{ [MESSAGES]: undefined, "llm.output_messages.0.message.role": "assistant" }, {}, 0],
    [{ [MESSAGES]: undefined }, { status: { code: 2 } }, 0],
    [{}, {}, 0],
  ])("an answer that is not there is a hole: %j %j", async (attributes, fields, holes) => {
    const lone = turn(undefined, 1, [], attributes, { fields });
    expect((await read([lone])).codes).toEqual(Array(holes).fill("trace.missing-part"));
    expect((await read([lone, tool(undefined, 2, "c", "pay")])).codes).toEqual([]);
    expect((await read([agent("a", 0, 9), { ...lone, parent: "a" }])).codes).toEqual([]);
  });
});

it.each([
  ["ot=th:c", 1],
  ["vendor=x,ot=rv:6e6d1a75832a2f;th:08", 1],
  ["ot=p:2;r:5", 1],
  ["ot=th:0", 0],
  ["slot=th:c", 0],
])("the trace state %s shows whether runs were dropped", async (traceState, holes) => {
  const { findings, gaps } = await read(changing(refund(), "call_2", {}, { fields: { traceState } }));
  expect(findings).toMatchObject(Array(holes).fill({ code: "trace.missing-part", line: 4 }));
  expect(gaps.map(({ session }) => session)).toEqual(Array(holes).fill(undefined));
});

it("a session may be named by the resource", async () => {
  const spans = ["one", "two"].map((trace) => tool(undefined, 1, trace, "pay", {}, {}, { trace }));
  const { actions } = await read(batch(spans).replace("service.name", "session.id"));
  expect(actions.map(({ session }) => session)).toEqual(["support-desk", "support-desk"]);
});

it.each([
  [{ eventName: "gemini_cli.tool_call" }, 1],
  [{ body: { stringValue: "coder.tool_result" } }, 1],
  [{ eventName: "gen_ai.tool.message" }, 0],
])("the log record %j may be a call that has no span", async (record, holes) => {
  const logs = JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords: [record] }] }] });
  expect((await read(`${batch(refund())}${logs}\n`)).findings).toMatchObject(
    Array(holes).fill({ code: "trace.missing-part", line: 2 }),
  );
});

it.each([
  [
    {
      data: [{ traceID: "a".repeat(32), spans: [{ tags: [{ key: "gen_ai.operation.name", value: "execute_tool" }] }] }],
    },
    "input.unsupported",
  ],
  [[{ traceId: "a".repeat(32), tags: { [KIND]: "TOOL" } }], "input.unsupported"],
  [{ message: "started", trace_id: "a".repeat(32) }, undefined],
])("spans in another form are not passed over: %j", (json, code) =>
  expect(recognise({ name: "a.json", head: Buffer.from(JSON.stringify(json)), keys: new Set() })?.code).toBe(code),
);

it("an indented trace is not passed over for a line that was printed before it", () => {
  const head = Buffer.from(`Warning: slow\n${JSON.stringify(JSON.parse(batch(refund())), null, 2)}`);
  expect(recognise({ name: "a.json", head, keys: new Set() })).toEqual({ kind: "trace" });
});

it("files that were joined are listed one after the other, though their times overlap", async () => {
  const { actions } = await read([...refund("late", 150), ...refund("early")], { held: 0 });
  expect(actions.map(({ session }) => session).join()).toBe("late,late,late,early,early,early");
});

it("an object in place of a number is no fault of the reader's", async () => {
  const odd = { toString: 1 };
  const attributes = [{ key: "n", value: { doubleValue: odd } }];
  const fields = { droppedAttributesCount: odd, droppedEventsCount: odd, attributes };
  expect((await read([...refund(), span({}, { fields })])).codes).toEqual([]);
  await expect(read([span({}, { fields: { endTimeUnixNano: odd } })])).rejects.toThrow(/not a count of nanoseconds/);
});
