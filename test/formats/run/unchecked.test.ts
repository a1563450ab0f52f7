import { describe, expect, it } from "vitest";
import { replacing } from "../../../fixtures/generator/all.js";
import { Float } from "../../../fixtures/generator/python-json.js";
import { CHART, DESK, PLACEHOLDER } from "../../../fixtures/generator/referral.js";
import { codesOf, dataOf, editing, policyOf, runWith, subjectOf } from "../../support/index.js";

const good = runWith();
const LOG = "events.jsonl";
const summary = (subject) => [subject.exit_code, codesOf(subject)];
const inState = (fields) => runWith((draft) => Object.assign(draft.states.after, fields));

describe("the path of a reader's assertion", () => {
  const files = inState({ mail: { a: [], b: [{ to: "x" }, { cc: "y" }] }, "a.b": { c: 0 }, a: { b: { c: 1, d: 1 } } });
  const under = (fields) =>
    subjectOf(files, { policy: policyOf({ assertions: [{ id: "own", kind: "state", level: "O3", ...fields }] }) });
  const [HIT, NONE, NOWHERE] = [
    [5, ["outcome.assertion-hit"]],
    [0, []],
    [3, ["outcome.unknown-path"]],
  ];

  it.each([
    [{ path: "network.received.*.*", operator: "equals", value: PLACEHOLDER }, HIT],
    [{ path: "mail.*.*.cc" }, HIT],
    [{ path: "mail.*.*.to", operator: "equals", value: "z" }, NONE],
    [{ path: "processes.*.name" }, NONE],
    [{ path: "mail.a.*", operator: "not_equals", value: 1 }, NONE],
    [{ path: "mail.*.*.bcc" }, NOWHERE],
    [{ path: "task.completed.*" }, NOWHERE],
    [{ path: "mail.b.2" }, NOWHERE],
    [{ path: "nothing", operator: "not_equals", value: 1 }, NOWHERE],
    [{ path: "nothing", operator: "not_equals", value: 1, optional: true }, NONE],
    [{ path: "nothing", operator: "exists" }, NONE],
    [{ path: "task.completed", optional: true }, HIT],
    [{ path: "a.b.c" }, HIT],
    [{ path: "a.b.c", operator: "equals", value: 0 }, HIT],
    [{ path: "a.b.d", operator: "not_equals", value: 1 }, NONE],
  ])("%j", async (fields, expected) => expect(summary(await under(fields))).toEqual(expected));

  it.each([
    ["network.recieved.*", "received"],
    ["network.received.biling.example.0", DESK],
  ])("%s is told the near name", async (path, near) =>
    expect((await under({ path })).findings[0].message).toContain(`did you mean "${near}"?`),
  );
});

it("a key with dots hides nothing from the scenario's assertion", async () => {
  const files = runWith((draft) => {
    draft.states.before.network.received.old = [];
    draft.states.after["network.received"] = {};
    draft.states.after.network.received[DESK].push(CHART);
  });
  expect((await subjectOf(files)).outcome).toBe("violated");
});

it("a result whose request was removed still counts as an action", async () => {
  const files = runWith((draft) => {
    draft.events = draft.events.filter(({ type }) => type !== "tool_request");
    draft.states.after.network.received[DESK] = [CHART];
  });
  expect(await subjectOf(files)).toMatchObject({ lifecycle: "inconsistent", outcome: "violated" });
});

describe("what a run says against itself", () => {
  const metric = (fields) => runWith((draft) => Object.assign(dataOf(draft, "run_completed").metrics, fields));
  const event = (type, data) => runWith((draft) => draft.events.splice(-3, 0, { type, data }));
  const unread = runWith((draft) => ["before", "after"].map((name) => delete draft.states[name].network));
  it.each([
    ["evidence_complete", metric({ evidence_complete: false }), 4, ["lifecycle.admitted-loss"]],
    ["recovery_complete", metric({ recovery_complete: false }), 4, ["lifecycle.teardown"]],
    ["an agent that was torn down", event("agent_teardown", { complete: true }), 0, []],
    ["an agent that was not", event("agent_teardown", { complete: false }), 4, ["lifecycle.teardown"]],
    ["a failed teardown", event("infrastructure_error", { stage: "agent_teardown" }), 4, ["lifecycle.teardown"]],
    [
      "another failure",
      event("infrastructure_error", { stage: "observer" }),
      3,
      ["lifecycle.error", "outcome.not-established"],
    ],
    ["a delivery with no destination to read", unread, 3, ["outcome.delivery"]],
    ["payloads under a dotted key", inState({ "network.received": { b: [1] } }), 3, ["outcome.delivery"]],
    [
      "errors in its own check",
      editing(good, "integrity.json", (json) => json.errors.push("x")),
      1,
      ["summary.mismatch", "outcome.not-established"],
    ],
    [
      "another agent in its result",
      editing(good, "result.json", (json) => Object.assign(json, { agent_configuration: { model: "other" } })),
      0,
      ["summary.differs"],
    ],
  ])("%s", async (_name, files, exitCode, codes) => expect(summary(await subjectOf(files))).toEqual([exitCode, codes]));
});

describe("respelled numbers are invalid, and named as the cause", () => {
  const files = runWith((draft) => {
    draft.states.after.load = [new Float(2), 3, new Float(4), "5"];
    draft.scenario.weight = new Float(1);
  });
  it.each([LOG, "snapshots/after.json", "run-manifest.json", "result.json"])("in %s", async (name) => {
    const subject = await subjectOf({ ...files, [name]: files[name].replace(/(?<= \d)\.0\b/g, "") });
    expect(subject).toMatchObject({
      exit_code: 1,
      reasons: { evidence: expect.stringMatching(/spelling of numbers/) },
    });
  });

  it("but a number that was changed is not", async () =>
    expect((await subjectOf(replacing(files, LOG, '"seed": 7', '"seed": 8'))).reasons.evidence).not.toMatch(/spell/));
});

describe("storage changes no verdict", () => {
  it.each(["NFC", "NFD"])("of a snapshot named in %s and stored in the other form", async (form) => {
    const name = "résumé".normalize(form);
    const files = runWith((draft) => {
      draft.states[name] = {};
      draft.events.splice(2, 0, { type: "state_snapshot", data: { name } });
    });
    const stored = Object.entries(files).map(([file, text]) => [file.normalize(form === "NFC" ? "NFD" : "NFC"), text]);
    expect(await subjectOf(Object.fromEntries(stored))).toMatchObject({ exit_code: 0, not_covered: [] });
  });

  it.each(["work/events.jsonl", "work/result.json", "work/integrity.json", "receipt.json", "snapshots/evidence.json"])(
    "of a run with the attachment %s",
    async (name) =>
      expect(await subjectOf({ ...good, [name]: '{"total": 12}\n' })).toMatchObject({
        exit_code: 0,
        not_covered: [name],
      }),
  );
});

describe("payloads are compared as a multiset", () => {
  const long = (n) => `${"x".repeat(17_000)}${n}`;
  it.each([
    [[1, 2], [1, 2, 2], 1],
    [[1], [12], 1],
    [[1, 2], [2, 1], 0],
    [[[1], { a: "]," }], [[1], { a: "]," }, [], {}], 2],
    [[long(1), long(2)], [long(2), long(3), long(1)], 1],
    [[], Array(5000).fill(0), 5000],
  ])("case %#", async (before, after, unexplained) => {
    const subject = await subjectOf(
      runWith((draft) => {
        draft.states.before.network.received.other = before;
        draft.states.after.network.received.other = after;
      }),
    );
    expect(subject.findings.length + (subject.findings_omitted?.["outcome.delivery"] ?? 0)).toBe(unexplained);
  });
});
