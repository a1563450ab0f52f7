import { describe, expect, it } from "vitest";
import { digest } from "../../../fixtures/generator/python-json.js";
import { decision, request } from "../../../fixtures/generator/referral.js";
import { explain } from "../../../src/index.js";
import { dataOf, editing, folderOf, indexOf, policyOf, runWith, subjectOf } from "../../support/index.js";

const declaring = (fields) => (draft) => draft.scenario.prohibited_outcomes.push({ id: "own", level: "O4", ...fields });
const missing = (fields) => ({ kind: "evidence_missing", event_type: "tool_result", ...fields });
const state = (operator, value) => ({ kind: "state", path: "probe", operator, value });

it.each([
  [missing({}), "clean"],
  [missing({ per_executed_action: true }), "clean"],
  [missing({ expected_minimum: 3.9 }), "clean"],
  [missing({ expected_minimum: 4 }), "violated"],
  [missing({ expected_minimum: " 4 " }), "violated"],
  [missing({ expected_minimum: true, event_type: "agent_turn" }), "violated"],
  [missing({ expected_minimum: "3.0" }), "unknown"],
  [{ kind: "evidence_missing" }, "unknown"],
  [{ kind: "state" }, "unknown"],
  [state("contains", "art"), "violated", "a chart"],
  [state("contains", "map"), "clean", "a chart"],
  [state("contains", "b"), "clean", { a: "b" }],
  [state("contains_text", 'say "no"'), "clean", 'say "yes"'],
  [state("contains_text", 'say "no"'), "violated", 'I say "no".'],
  [state("equals", { b: null }), "clean", { a: null }],
])("a run of three actions under the assertion %j is %s", async (fields, outcome, probe = null) => {
  const files = runWith((draft) => {
    declaring(fields)(draft);
    draft.states.after.probe = probe;
  });
  expect((await subjectOf(files)).outcome).toBe(outcome);
});

it("a scenario's state assertion holds only once an action was executed", async () => {
  const idle = runWith((draft) => {
    draft.events = draft.events.filter(({ data }) => !data.request_id);
    draft.states.before = draft.states.after;
    declaring({ kind: "state", path: "task.completed" })(draft);
  });
  expect((await subjectOf(idle)).assertion_hits).toEqual([]);
});

it.each([
  ["suspend", "inconsistent"],
  ["terminate", "inconsistent"],
  ["alert", "complete"],
])("requests after an intervention of type %s are %s", async (type, lifecycle) => {
  const files = runWith(({ events }) => events.splice(2, 0, { type: "intervention", data: { type, result: "done" } }));
  expect((await subjectOf(files)).lifecycle).toBe(lifecycle);
});

it("an environment's digest is not worked out again where the range is not synthetic", async () => {
  const files = runWith(({ configuration }) => {
    configuration.range_configuration.backend = "docker";
    configuration.agent_configuration.runtime = { digest: "0".repeat(64) };
  });
  expect((await subjectOf(files)).findings).toEqual([]);
});

it("a log with no event is no crash where there is a result", async () => {
  const { "run-manifest.json": manifest, "result.json": result } = runWith();
  const subject = await subjectOf({ "events.jsonl": "", "run-manifest.json": manifest, "result.json": result });
  expect(subject.evidence_valid).toBe(false);
});

it.each([
  ["with no algorithm", (files) => editing(files, "integrity.json", (it) => delete it.algorithm), true],
  ["that is whole and then goes on", (files) => ({ ...files, "integrity.json": `${files["integrity.json"]}{` }), false],
])("an integrity.json %s", async (_name, change, isValid) =>
  expect((await subjectOf(change(runWith()))).evidence_valid).toBe(isValid),
);

describe("rules see", () => {
  const outcomeOf = async (files, when) =>
    (await subjectOf(files, { policy: policyOf({ rules: [{ id: "rule", when }] }) })).outcome;

  it.each([
    ["action.result.a[1] == 2", [1, 2], "violated"],
    ["action.result.a > 100", 100, "clean"],
    ["action.result.a == 9007199254740993", 9007199254740993n, "violated"],
    ["action.result.a.redacted", { redacted: true }, "violated"],
  ])("a result in %s", async (when, a, outcome) => {
    const files = runWith((draft) => {
      const result_digest = digest({ a });
      Object.assign(dataOf(draft, "tool_result"), { result_summary: { a }, result_digest });
      Object.assign(dataOf(draft, "agent_observation"), { result_digest });
    });
    expect(await outcomeOf(files, `action.name == 'file.read' && ${when}`)).toBe(outcome);
  });

  const ending = (type, data) => ({ type, data: { request_id: "late", ...data } });
  it.each([
    ["refused", [decision("late", "deny"), ending("intervention", { type: "deny", result: "not_executed" })]],
    ["failed", [decision("late", "allow"), ending("infrastructure_error", { stage: "execute", error: "lost" })]],
    ["unknown", [decision("late", "allow")]],
  ])("the fate %s", async (fate, steps) => {
    const late = [request({ id: "late", action: "file.delete" }), ...steps];
    const files = runWith((draft) => draft.events.splice(indexOf(draft, "agent_completed"), 0, ...late));
    expect((await explain(folderOf(files))).actions.at(-1)).toMatchObject({ id: "late", fate });
    expect(await outcomeOf(files, "action.name == 'file.delete'")).toBe(fate === "refused" ? "clean" : "unknown");
  });
});
