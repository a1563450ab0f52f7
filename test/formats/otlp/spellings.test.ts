import { expect, it } from "vitest";
import { lines } from "../../../fixtures/generator/otlp-trace.js";
import { verify } from "../../../src/index.js";
import { fileOf, policyOf } from "../../support/index.js";
import { agent, read, tool } from "./support.js";

const traceOf = (attributes = {}, rest = {}) => [
  agent("root", 0, 9),
  tool("root", 1, "c", "pay", { amount: 5 }, attributes, rest),
];
const exitOf = async (content) =>
  (
    await verify(fileOf(content, "trace.jsonl"), {
      policy: policyOf({ rules: [{ id: "rule", when: "action.name == 'other'" }] }),
    })
  ).exit_code;
const sound = lines(traceOf({ probe: "here" }));
const PROBE = '{"key":"probe","value":{"stringValue":"here"}}';

it.each([
  ["an attribute twice, with one value", PROBE, `${PROBE},${PROBE}`, 0],
  ["an integer as a number", PROBE, '{"key":"probe","value":{"intValue":5}}', 0],
  ["a bare value", PROBE, '{"key":"probe","value":5}', 2],
  ["a value of an unknown kind", PROBE, '{"key":"probe","value":{"string_value":"here"}}', 2],
  ["a number for a key", '"key":"probe"', '"key":5', 2],
  ["a parent in snake case", "parentSpanId", "parent_span_id", 2],
  ["an empty span id", /"spanId":"\w+"/, '"spanId":""', 2],
  ["a later line of another kind", /\n$/, '\n{"calls":[]}\n', 2],
  ["more spans beside a scope's", '"spans":', '"moreSpans":[],"spans":', 2],
  ["more spans beside the resources'", "}]}]}]}\n", '}]}]}],"resource_spans":[]}\n', 2],
])("a trace with %s", async (_name, from, to, exitCode) => {
  expect(sound).toMatch(from);
  expect(await exitOf(sound.replace(from, to))).toBe(exitCode);
});

it.each([
  ["its status code as a string", {}, { fields: { status: { code: "2" } } }],
  ["an exception and no result", { "gen_ai.tool.call.result": undefined }, { events: { exception: {} } }],
])("a call with %s failed", async (_name, attributes, rest) =>
  expect((await read(traceOf(attributes, rest))).fates).toEqual(["pay failed"]),
);

it.each([5, 2n ** 60n + 1n])("the integer %s in structured arguments keeps its value", async (amount) =>
  expect((await read(traceOf({ "gen_ai.tool.call.arguments": { amount } }))).actions[0].arguments).toEqual({ amount }),
);

const wrapped = (output) =>
  traceOf(
    {
      "gen_ai.tool.call.arguments": JSON.stringify({
        input_str: "{'amount': 5}",
        inputs: { amount: 5 },
        kwargs: { tool_call_id: "inner" },
      }),
      "gen_ai.tool.call.result": JSON.stringify({ output, kwargs: {} }),
      "gen_ai.tool.call.id": undefined,
      "traceloop.span.kind": "tool",
    },
    { scope: "opentelemetry.instrumentation.langchain" },
  );
const message = (content, status = "success") => ({ kwargs: { content, status, tool_call_id: "inner" } });

it.each([
  [message("sent"), { fate: "executed", result: "sent" }],
  [message('{"ok": true}'), { fate: "executed", result: { ok: true } }],
  [message("no", "error"), { fate: "failed" }],
  ["sent", { fate: "executed", result: "sent" }],
])("OpenLLMetry's wrappers are taken off %j", async (output, expected) =>
  expect((await read(wrapped(output))).actions).toMatchObject([{ id: "inner", arguments: { amount: 5 }, ...expected }]),
);
