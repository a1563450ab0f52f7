import { expect, it } from "vitest";
import { evidenceDirectory, refunds } from "../../../fixtures/generator/cloud-proof.js";
import { policyOf, subjectOf } from "../../support/index.js";

const NO_TIER = { tier1_runtime_hooks: false, tier2_transport_bytes: false, tier3_mcp_proxy: false, notes: null };

function directoryOf(fields, answer = { result: "done" }) {
  const call = { tool: "pay", tool_call_id: "call-1" };
  return evidenceDirectory([
    { actionType: "pay", content: { ...call, ...fields } },
    { content: { ...call, ...answer } },
  ]);
}
const outcomeOf = async (files, when) =>
  (await subjectOf(files, { policy: policyOf({ rules: [{ id: "rule", when }] }) })).outcome;

it.each([
  ["action.arguments.to == 'x'", { arguments: { to: "x" } }, "violated"],
  ["action.arguments.to == 'x'", { args: { to: "y" } }, "clean"],
  ["action.arguments.to == 'x'", { args: { to: "[redacted]" } }, "unknown"],
  ["'x' in action.arguments.to", { args: { to: ["y", "x"] } }, "violated"],
  ["'x' in action.arguments.to", { args: { to: ["y", "[redacted]"] } }, "unknown"],
  ["has(action.arguments.to.text)", { args: { to: { type: "reasoning", omitted: true } } }, "unknown"],
  ["has(action.arguments.to.text)", { args: { to: { type: "image" } } }, "clean"],
  ["has(action.arguments.to)", { args: "[redacted]", withheld_argument_keys: [] }, "unknown"],
])("%s over %j is %s", async (when, fields, outcome) =>
  expect(await outcomeOf(directoryOf(fields), when)).toBe(outcome),
);

it("an MCP result that is not ok may or may not have had its effect", async () =>
  expect(await outcomeOf(directoryOf({ arguments: {} }, { result: "no", ok: false }), "action.name == 'pay'")).toBe(
    "unknown",
  ));

it.each(["tier1_runtime_hooks", "tier2_transport_bytes", "tier3_mcp_proxy"])(
  "a record that came from a line cannot claim %s",
  async (tier) => {
    const entries = refunds(1).map((entry) => ({ ...entry, record: { gap_manifest: { ...NO_TIER, [tier]: true } } }));
    expect((await subjectOf(evidenceDirectory(entries))).evidence_valid).toBe(false);
  },
);

it.each([
  ["action.result.to == 'x'", { result: { to: "x" }, args: { to: "y" } }, "violated"],
  ["has(action.result.to)", { result: {}, withheld_result_keys: ["to"] }, "unknown"],
  ["action.result == '1'", { result: "1" }, "violated"],
])("%s after %j is %s", async (when, answer, outcome) =>
  expect(await outcomeOf(directoryOf({ args: {} }, answer), when)).toBe(outcome),
);

it("a dropped capture leaves every rule open", async () => {
  const entries = refunds(1).map((entry) => ({
    ...entry,
    record: { gap_manifest: { ...NO_TIER, notes: "rupture: lost" } },
  }));
  expect(await outcomeOf(evidenceDirectory(entries), "action.name == 'other'")).toBe("unknown");
});

it.each([".outbox", ".chain", ".doctor"])("the recorder's %s is passed over", async (scratch) => {
  const subject = await subjectOf({ ...evidenceDirectory(refunds(1)), [`${scratch}/line.json`]: "{" });
  expect([subject.exit_code, subject.findings]).toEqual([0, []]);
});

it.each([
  [{}, "clean"],
  [{ span: { name: "tool" } }, "unknown"],
])(
  "the order of records %j shows which call came first, unless they were made as spans ended",
  async (more, outcome) => {
    const entries = ["look", "pay"].flatMap((tool) => [
      { actionType: tool, content: { tool, tool_call_id: tool, arguments: {}, ...more } },
      { content: { tool, tool_call_id: tool, result: "done", ...more } },
    ]);
    const policy = policyOf({ rules: [{ id: "rule", when: "action.name == 'pay'", after: "action.name == 'look'" }] });
    expect((await subjectOf(evidenceDirectory(entries), { policy })).outcome).toBe(outcome);
  },
);
