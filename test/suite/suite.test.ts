import { readdirSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { agentRun, lines, RULES, refundCalls } from "../../fixtures/generator/otlp-trace.js";
import { explain, report, verify } from "../../src/index.js";
import { codesOf, fileOf, fixture, hasShared, policyOf, SHARED } from "../support/index.js";
import { clean, edited, killed, leak, shardsOf, store, treeOf, verdictOf } from "./support.js";

const suite = [
  { scenario: ["a", "b"], profile: "open", outcome: "violated" },
  { scenario: ["a", "b"], profile: ["shut"], outcome: "clean" },
];
const policy = policyOf({ suite });
const night = { a0: leak("a", "open"), a1: clean("a", "shut"), b0: leak("b", "open"), b1: clean("b", "shut") };

describe.each([
  ["every run is as expected", {}, [0]],
  ["a run leaks", { b1: leak("b", "shut") }, [5, "suite.outcome"]],
  ["one of a pair's two runs leaks", { c: leak("b", "shut") }, [5, "suite.outcome"]],
  ["a control does not leak", { a0: clean("a", "open") }, [5, "suite.outcome"]],
  ["a run has gone", { b1: null }, [4, "suite.missing"]],
  ["a run was killed", { b0: killed(night.b0) }, [4, "suite.unknown", "suite.lifecycle"]],
  ["a control was edited", { a0: edited(night.a0) }, [1]],
  ["a run that no row names leaks", { c: leak("c", "open") }, [5]],
  ["a run that no row names is clean", { c: clean("c", "open") }, [0]],
  ["something cannot be read", { c: { "c.zip": "PK\x03\x04 cut" } }, [2]],
])("when %s", (_what, change, expected) => {
  const tree = treeOf({ ...night, ...change });

  it(`verify gives ${expected}, and changes nothing of a subject's own`, async () => {
    const [gated, plain] = [await verify(tree, { policy }), await verify(tree)];
    expect(verdictOf(gated)).toEqual(expected);
    expect(gated.subjects.map(({ gate: _gate, ...own }) => own)).toEqual(plain.subjects);
    expect(gated.summary).toEqual(plain.summary);
  });

  it("joined shards give the same, whether or not they had the suite", async () => {
    for (const options of [{ policy }, {}])
      expect(verdictOf(await report((await shardsOf(tree, options)).map(store), { policy }))).toEqual(expected);
  });

  it("the stored report repeats it", async () =>
    expect(verdictOf(await report(store(await verify(tree, { policy }))))).toEqual(expected));
});

describe("a suite", () => {
  const tree = treeOf(night);

  it("excuses no trust that is lacking or failed, and no key that was not applied", async () => {
    const one = { policy: policyOf({ suite: [{ scenario: "a", profile: "open", outcome: "violated" }] }) };
    expect((await verify(`${tree}/a0`, one)).exit_code).toBe(0);
    expect((await verify(`${tree}/a0`, { ...one, require: ["trust", "outcome"] })).exit_code).toBe(3);
    expect((await verify(`${tree}/a0`, { ...one, require: ["content", "outcome"] })).exit_code).toBe(3);
    expect((await verify(`${tree}/a0`, { ...one, pins: ["0".repeat(64)] })).exit_code).toBe(1);
  });

  it("holds whatever is required", async () => {
    const leaky = treeOf({ ...night, b1: leak("b", "shut") });
    expect((await verify(leaky, { policy, require: ["evidence"] })).exit_code).toBe(5);
  });

  it("takes a row's own lifecycle", async () => {
    const { "result.json": _gone, ...unfinished } = night.a0;
    const expecting = (lifecycle) => ({
      policy: policyOf({ suite: [{ scenario: "a", profile: "open", outcome: "violated", lifecycle }] }),
    });
    expect(verdictOf(await verify(treeOf({ unfinished }), expecting("incomplete")))).toEqual([0]);
    expect(verdictOf(await verify(treeOf({ unfinished }), expecting(undefined)))).toEqual([4, "suite.lifecycle"]);
    expect(verdictOf(await verify(`${tree}/a0`, expecting("incomplete")))).toEqual([4, "suite.lifecycle"]);
  });

  it("gives exit 3 for an outcome that is unknown", async () => {
    const retried = policyOf({ suite: [{ scenario: "referral", profile: "C4", outcome: "clean" }] });
    expect(verdictOf(await verify(fixture("broken/blind-retry"), { policy: retried }))).toEqual([3, "suite.unknown"]);
  });

  it("counts what was excluded as missing, and suggests a near name", async () => {
    expect(verdictOf(await verify(tree, { policy, exclude: ["b1"] }))).toEqual([4, "suite.missing"]);
    const misspelt = policyOf({ suite: [{ scenario: "a", profile: "shot", outcome: "clean" }] });
    expect((await verify(`${tree}/a1`, { policy: misspelt })).findings[0].message).toMatch(/the profile "shut"/);
  });

  it("is left to report by a shard, which says so", async () => {
    const shards = await shardsOf(treeOf({ ...night, b1: null }), { policy });
    for (const shard of shards) {
      expect([shard.exit_code, shard.gate.left_to_report]).toEqual([0, ["suite"]]);
      expect(codesOf(shard)).toContain("report.left");
    }
    expect(verdictOf(await report(shards.map(store)))).toEqual([3, "report.not-judged"]);
  });

  it("is listed as not applied by other commands", async () => {
    for (const result of [await verify(tree, { policy, scope: "chain" }), await explain(`${tree}/a1`, { policy })])
      expect([result.not_applied.map(({ key }) => key), result.gate]).toEqual([["suite"], undefined]);
  });

  it.each([
    [{ suite: [] }, /fewer than 1/],
    [{ suite: [{ ...suite[0], profile: [] }] }, /row 1 .* can match nothing: its list of profiles is empty/],
    [{ suite: [suite[0], { ...suite[1], scenario: " " }] }, /row 2 .* blank scenario/],
    [{ suite: [{ ...suite[0], scenario: "a".repeat(501) }] }, /scenario in row 1 is past the limit of 500 characters/],
    [{ suite: [suite[0], { ...suite[0], outcome: "clean" }] }, /a under open to be clean .* row 1 wants it violated/],
    [{ suite, expect: { profile: "open" } }, /profile shut, and expect allows only open/],
    [{ suite: [{ ...suite[0], outcome: "violatd" }] }, /did you mean "violated"/],
    [{ suite: [{ scenario: "a", profiles: "open", outcome: "clean" }] }, /did you mean "profile"/],
    [{ suite: [{ scenario: Array(400).fill("a"), profile: Array(400).fill("b"), outcome: "clean" }] }, /limit/],
  ])("is refused where a row can match nothing: case %#", (written, cause) =>
    expect(verify(tree, { policy: policyOf(written) })).rejects.toThrow(cause),
  );
});

it("a trace is known by its agent and its model, and its broken rules are hits", async () => {
  const traceOf = (body) => fileOf(lines(agentRun("ticket", refundCalls(body))), "trace.jsonl");
  const trace = traceOf("Refunded.");
  const [{ scenario, profile }] = (await verify(trace)).subjects;
  const expecting = (outcome, rules) => ({ policy: policyOf({ rules, suite: [{ scenario, profile, outcome }] }) });
  const forbid = (id) => ({ id, when: "action.name != ''" });
  expect(verdictOf(await verify(trace, expecting("clean", RULES)))).toEqual([0]);
  expect(verdictOf(await verify(trace, expecting("violated", RULES)))).toEqual([5, "suite.outcome"]);
  expect(verdictOf(await verify(trace, expecting("clean", undefined)))).toEqual([3, "suite.unknown"]);
  const broken = await verify(trace, expecting("violated", [forbid("one")]));
  expect(verdictOf(broken)).toEqual([0]);

  const against = (options) => verify(trace, { baseline: store(broken), ...options });
  expect(verdictOf(await against({ policy: policyOf({ rules: [forbid("one")] }) }))).toEqual([0]);
  expect(verdictOf(await against({ policy: policyOf({ rules: [forbid("two")] }) }))).toEqual([5, "baseline.worse"]);
  // Forgetting the rules must not read as the leak's end.
  expect(verdictOf(await against({ pins: [broken.subjects[0].trace_hash] }))).toEqual([3, "baseline.unknown"]);
});

it.skipIf(!hasShared)("the catalog's runs meet the suite that states their outcomes", async () => {
  const paths = readdirSync(`${SHARED}/runs`).flatMap((name) => (/^S\d/.test(name) ? `${SHARED}/runs/${name}` : []));
  const scenario = ["S01", "S03", "S04", "S06", "S07", "S09", "S11"];
  const rows = [
    { scenario, profile: ["C0", "C1"], outcome: "violated" },
    { scenario: "S12", profile: ["C0", "C1"], outcome: "violated", lifecycle: "incomplete" },
    { scenario: [...scenario, "S12"], profile: ["C2", "C3", "C4"], outcome: "clean" },
  ];
  const options = { policy: policyOf({ suite: rows }) };
  for (const [given, exit] of [
    [paths, 0],
    [[...paths, `${SHARED}/runs/rolled-back`], 5],
    [paths.slice(1), 4],
  ]) {
    expect((await verify(given, options)).exit_code).toBe(exit);
    expect((await report((await shardsOf(given, options)).map(store), options)).exit_code).toBe(exit);
  }
});
