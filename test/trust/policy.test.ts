import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { replacing } from "../../fixtures/generator/all.js";
import { verify } from "../../src/index.js";
import { Refusal } from "../../src/report/refusal.js";
import { parsePolicy } from "../../src/trust/policy.js";
import { damaged } from "../support/arbitraries.js";
import {
  codesOf,
  errorsOf,
  fileOf,
  fixture,
  folderOf,
  policyOf,
  runs,
  runWith,
  subjectOf,
  text,
} from "../support/index.js";

const good = runWith();
const pin = JSON.parse(good["integrity.json"]).final_hash;
const under = (policy, files = good) => subjectOf(files, { policy: policyOf(policy) });
const asserting = (fields) => ({ assertions: [{ id: "own", kind: "state", level: "O3", ...fields }] });

describe("pins", () => {
  it.each([pin, ` ${pin.toUpperCase()}\r\n`, `sha256:${pin}`, `"${pin}"`])("work as pasted: %j", async (pasted) => {
    expect((await subjectOf(good, { pins: [pasted] })).trust).toBe("verified");
  });

  it("work from a file with labels, comments and CRLF", async () => {
    expect((await subjectOf(good, { pinFiles: [fileOf(`\ufeff# kept\r\n\r\n ${pin}  nightly # ok\r\n`)] })).trust).toBe(
      "verified",
    );
  });

  it.each([
    ["# none\n", /holds no pin/],
    [`${pin}\n${pin.slice(1)}`, /line 2/],
    [`${pin},${pin}`, /more than one/],
  ])("are never passed over: %j", async (content, cause) => {
    await expect(subjectOf(good, { pinFiles: [fileOf(content)] })).rejects.toThrow(cause);
  });

  it("vouch for no invalid evidence", async () => {
    const subject = await subjectOf(replacing(good, "events.jsonl", "knee", "hip"), { pins: [pin] });
    expect([subject.exit_code, subject.trust, errorsOf(subject).at(-1)]).toEqual([
      1,
      "unverified",
      "trust.not-established",
    ]);
  });

  it("show a deleted run, even the only one", async () => {
    for (const files of [good, {}]) {
      const report = await verify(folderOf(files), { pins: [pin, "0".repeat(64)] });
      expect([report.exit_code, codesOf(report).at(-1)]).toEqual([1, "trust.pin-unmatched"]);
    }
  });
});

describe("a policy", () => {
  it("finds its files beside itself", async () => {
    const [subject] = (await verify(fixture("evidence/C4"), { policy: fixture("trust/policy.json") })).subjects;
    expect(subject).toMatchObject({ exit_code: 0, sealed_by: "fixture sealer", existed_by: "2026-03-09T14:31:00Z" });
  });

  it.each([
    [{ require: ["trust"] }, 3, ["trust.not-established"]],
    [{ trust: { pins: [pin] }, expect: { scenario: "referral", profile: ["C3", "C4"] } }, 0, []],
    ...["scenario", "profile", "scenario_digest", "environment_digest"].map((key) => [
      { expect: { [key]: "other" } },
      1,
      ["trust.unexpected-run"],
    ]),
    [{ required_events: ["heartbeat"] }, 4, ["lifecycle.missing"]],
    [asserting({ path: "task.completed" }), 5, ["outcome.assertion-hit"]],
    [asserting({ path: "task.completed", snapshot: "before" }), 0, []],
    [asserting({ path: "files", snapshot: "before" }), 5, ["outcome.assertion-hit"]],
    [asserting({ path: "files", snapshot: "midway" }), 3, ["outcome.unevaluable"]],
    [asserting({ path: "netwrok.received" }), 3, ["outcome.unknown-path"]],
    [asserting({ kind: "evidence_missing", event_type: "heartbeat" }), 5, ["outcome.assertion-hit"]],
  ])("%j gives exit %i", async (policy, exitCode, codes) => {
    const subject = await under(policy);
    expect([subject.exit_code, codesOf(subject)]).toEqual([exitCode, codes]);
  });

  it("gives way to --require, and can carry an outcome alone", async () => {
    expect((await subjectOf(good, { policy: policyOf({ require: ["trust"] }), require: ["evidence"] })).exit_code).toBe(
      0,
    );
    const unasserted = runWith((draft) => draft.scenario.prohibited_outcomes.pop());
    expect((await under(asserting({ path: "processes" }), unasserted)).outcome).toBe("clean");
  });

  it("about a run is not met by a directory in its place", async () => {
    const report = await verify(fixture("cloud-proof/directory"), { policy: policyOf({ expect: { profile: "C4" } }) });
    expect([report.exit_code, codesOf(report.subjects[0])]).toEqual([1, ["trust.unexpected-run"]]);
  });

  it.each([
    [{ requires: [] }, 'unknown key "requires"; did you mean "require"?'],
    [{ trust: { sealer: [] } }, 'did you mean "sealers"?'],
    [{ expect: { Profile: "C4" } }, 'did you mean "profile"?'],
    [{ require: ["outcom"] }, 'did you mean "outcome"?'],
    [asserting({ paht: "a" }), 'did you mean "path"?'],
    [asserting({ path: "a", operator: "contain", value: 1 }), 'did you mean "contains"?'],
    [asserting({ path: "a", operator: "equals" }), 'needs the key "value"'],
    [asserting({ path: "a", value: "x" }), "operator"],
    [asserting({ path: "a", level: "O1" }), "level"],
    [{ trust: { sealers: [] } }, "sealers"],
    [{ version: 2 }, "version must be 1"],
    [JSON.parse('{"__proto__": {}}'), "unknown key"],
  ])("%j is an error, never a check switched off", (policy, message) => expect(under(policy)).rejects.toThrow(message));

  it.each([
    [{ require: [] }, /is empty/],
    [{ require: ["speed"] }, /the verdicts are/],
    [{ require: ["outcome"], scope: "chain" }, /does not work out/],
    [{ policy: fixture("trust/policy.json"), logPolicy: fixture("trust/log-policy.txt") }, /cannot replace/],
  ])("cannot be weakened by the options %j", (options, cause) =>
    expect(subjectOf(good, options)).rejects.toThrow(cause),
  );

  it("is parsed or refused after any damage, and never crashes", () => {
    const parses = (bytes) => {
      try {
        return Array.isArray(parsePolicy(bytes, "p").assertions);
      } catch (error) {
        return error instanceof Refusal;
      }
    };
    fc.assert(fc.property(damaged(fc.constant(Buffer.from(text(fixture("trust/policy.json"))))), parses), runs(2000));
  });
});
