import { cpSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { evidenceDirectory, recordId, refunds, under, without } from "../../fixtures/generator/cloud-proof.js";
import { sha256 } from "../../fixtures/generator/python-json.js";
import { exportHandover, seal as sealEvidence, verify } from "../../src/index.js";
import { END, record, request, result } from "../recorder/support.js";
import { cli, codesOf, fileOf, fixture, folderOf, policyOf, runs } from "../support/index.js";
import { key, sealers } from "../verify/support.js";
import { altered, exported, fresh, unzipped } from "./support.js";

const directory = evidenceDirectory(refunds(3));
const where = "action.arguments.amount == 41";
const asText = (files) => Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, String(bytes)]));
const action = (id, args, more = {}) => ({
  actionType: "refund",
  content: { tool: "refund", tool_call_id: id, args, ...more },
});
const answer = (id, value, more = {}) => ({ content: { tool_call_id: id, result: value, ...more } });

/** Everything that a recipient could read: each file, and what its base64 decodes to. */
function legible(files) {
  const text = Object.entries(files)
    .filter(([name]) => !name.endsWith(".html"))
    .flat()
    .join("\n");
  return (
    text + [...text.matchAll(/"payload_b64": "([^"]*)"/g)].map(([, encoded]) => Buffer.from(encoded, "base64")).join()
  );
}

describe("from an evidence directory", () => {
  it("holds the chosen action and its result byte for byte, a list, a note and the page", async () => {
    const { report, files, evidence, output } = await exported(folderOf(directory), { where });
    const records = [recordId(3), recordId(4)];
    expect(report).toMatchObject({
      exit_code: 0,
      total_actions: 3,
      actions: [{ id: records[0], name: "voucher.issue" }],
      handover: { records, files: 15, sha256: sha256(readFileSync(output)), key_id: null },
    });
    expect(asText(without(evidence, /handover/))).toEqual(asText(without(directory, /00000[1256]/)));
    expect(JSON.parse(evidence["handover.json"])).toMatchObject({ records, filter: { where } });
    expect(String(files["handover/README.txt"])).toMatch(/by\s+another\s+route/);
    expect(String(files["handover/verifier.html"])).toBe(cli(["page", "--output", "-"]).stdout);
    expect(statSync(output).mode & 0o077).toBe(0);
  });

  it("gives the same bytes twice", async () => {
    const [a, b] = [await exported(folderOf(directory), { key }), await exported(folderOf(directory), { key })];
    expect(a.report.handover.sha256).toBe(b.report.handover.sha256);
  });

  it.each([
    ["have no id", [action(null, { n: 1 }), action(null, { n: 2 }), answer(null, "second's"), answer(null, "first's")]],
    ["share an id", [action("c", { n: 1 }), action("c", { n: 2 }), answer("c", "second's")]],
  ])("leaves out and names the result of calls that %s", async (_name, entries) => {
    const { report, files } = await exported(folderOf(evidenceDirectory(entries)), {
      where: "action.arguments.n == 1",
    });
    expect([report.handover.records, report.left_out.map(({ name }) => name)]).toEqual([[recordId(1)], [recordId(3)]]);
    expect(legible(files)).not.toContain("second's");
  });

  it("leaves out and names what else lies in a record's folder", async () => {
    const notes = `${recordId(3)}/notes.txt`;
    const { report, evidence } = await exported(folderOf({ ...directory, [notes]: "others" }), { where });
    expect([report.left_out.map(({ name }) => name), notes in evidence]).toEqual([[notes], false]);
  });

  it("is exit 3, and names the action, where the filter cannot be evaluated", async () => {
    const { report, evidence } = await exported(folderOf(without(directory, /000001\/disclosure/)), { where });
    expect([report.exit_code, report.undecided.map(({ id }) => id)]).toEqual([3, [recordId(1)]]);
    expect(JSON.parse(evidence["handover.json"]).source.undecided).toBe(1);
  });

  it("tells the recipient that the source had holes", async () => {
    const { report, output, files } = await exported(folderOf(without(directory, /00000[12]/)), { where });
    expect([report.exit_code, (await verify(output)).subjects[0].selection.source.lifecycle]).toEqual([
      0,
      "incomplete",
    ]);
    expect(String(files["handover/README.txt"])).toContain("incomplete");
  });

  it("takes a disclosure that was kept elsewhere", async () => {
    const name = `${recordId(3)}/disclosure.json`;
    const options = { where, disclosure: fileOf(directory[name]) };
    const { evidence } = await exported(folderOf(without(directory, /000003\/disclosure/)), options);
    expect(String(evidence[name])).toBe(directory[name]);
  });

  it("holds no byte of the content or the salt of anything that was not chosen", async () => {
    const call = fc.record({
      isChosen: fc.boolean(),
      id: fc.constantFrom("own", "own", "shared", null),
      answers: fc.nat(2),
      delay: fc.nat(4),
      process: fc.nat(1),
    });
    await fc.assert(
      fc.asyncProperty(fc.array(call, { minLength: 1, maxLength: 6 }), async (drawn) => {
        const calls = drawn.map((each, n) => ({
          ...each,
          isChosen: each.isChosen || n === 0,
          id: each.id === "own" ? `c${n}` : each.id,
        }));
        const steps = calls.flatMap(({ isChosen, id, answers, delay, process }, n) => {
          const [asked, said, seen] = ["asked", "said", "seen"].map((what) => sha256(`${what} ${n}`));
          return [
            { at: n, process, isChosen: false, mark: seen, content: { model: "m", messages: [seen] } },
            { at: n, process, isChosen, mark: asked, ...action(id, { isChosen, asked }) },
            ...(answers > 0 ? [{ at: n + delay, process, isChosen, mark: said, ...answer(id, said) }] : []),
          ];
        });
        const counters = [0, 0];
        const entries = steps
          .sort((a, b) => a.at - b.at)
          .map((step) => ({
            ...step,
            id: `${String(step.process).repeat(16)}.${String(++counters[step.process]).padStart(6, "0")}`,
          }));
        const source = evidenceDirectory(entries);
        const text = legible((await exported(folderOf(source), { where: "action.arguments.isChosen" })).files);
        for (const { id, isChosen, mark, actionType } of entries) {
          const secrets = [mark, ...Object.values(JSON.parse(source[`${id}/disclosure.json`]))];
          if (!isChosen || actionType)
            expect(secrets.map((secret) => text.includes(secret))).toEqual(secrets.map(() => isChosen));
        }
      }),
      runs(25),
    );
  });
});

describe("nothing is written", () => {
  const forbidding = (value) => ({ where, policy: policyOf({ capture: { forbidden_values: [value] } }) });
  const first = `${recordId(1)}/disclosure.json`;
  const gzipped = {
    ...without(directory, /000003\/disclosure/),
    [`${recordId(3)}/disclosure.json.gz`]: gzipSync(directory[`${recordId(3)}/disclosure.json`]),
  };

  it.each([
    ["invalid evidence, chosen or not", { ...directory, [first]: altered(directory[first]) }, { where }, 1, /invalid/],
    ["a pin that matches nothing", directory, { pins: ["0".repeat(64)] }, 1, /pin/],
    ["an empty choice", directory, { action: "none" }, 2, /no action matches/],
    ["a forbidden value in a disclosure", directory, forbidding("call-1"), 5, /000003\/disclosure/],
    ["a forbidden value in a gzipped one", gzipped, forbidding("parcel"), 5, /000003\/disclosure/],
    ["a forbidden value in the filter", directory, forbidding("amount == 41"), 5, /handover\.json/],
  ])("for %s", async (_name, files, options, exitCode, why) => {
    const output = fresh();
    const report = await exportHandover(folderOf(files), { ...options, output });
    expect(report).toMatchObject({ exit_code: exitCode, handover: null, refused: expect.stringMatching(why) });
    expect(readdirSync(dirname(output))).toEqual([]);
  });

  it("unless the forbidden value is only in what was not chosen", async () =>
    expect((await exported(folderOf(directory), forbidding("call-2"))).report.exit_code).toBe(0));

  it("over a file", () => {
    const output = fileOf("mine");
    const { status, stderr } = cli(["export", folderOf(directory), "--output", output]);
    expect([status, stderr, readFileSync(output, "utf8")]).toEqual([
      2,
      expect.stringMatching(/already exists/),
      "mine",
    ]);
  });

  it.each([
    ["evidence/C4", /in the clear/],
    ["cloud-proof/handover", /one commitment/],
  ])("for %s, with the reason", async (path, why) => {
    const output = fresh();
    await expect(exportHandover(fixture(path), { output })).rejects.toThrow(why);
    expect(existsSync(output)).toBe(false);
  });
});

describe("from a recorded run", () => {
  const seals = folderOf();
  const { run } = record(
    [
      request("1", "refund", { customer: "ann" }),
      request("2", "refund", { customer: "bob" }),
      { type: "decision", id: "2", decision: "transform", by: "cap", arguments: { customer: "bob", capped: true } },
      result("2", "paid bob"),
      result("1", "paid ann"),
      { type: "snapshot", name: "after", state: { ann: 1 } },
      END,
    ],
    ["--key", key, "--seals", seals],
  );
  const bob = "action.arguments.customer == 'bob'";

  it("has no action whose id only begins with the one that was asked for", async () => {
    const calls = ["call-1", "call-12"].flatMap((id) => [request(id, "refund", { id }), result(id)]);
    const { run } = record([...calls, END]);
    const { evidence } = await exported(run, { request: "call-1" });
    expect(JSON.parse(evidence["handover.json"]).actions.map(({ id }) => id)).toEqual(["call-1"]);
    expect(String(evidence["content.jsonl"])).not.toContain("call-12");
    await expect(exportHandover(run, { request: "call", output: fresh() })).rejects.toThrow("no request call");
  });

  it("has the whole chain and one action's content, and still matches its pin and its seal", async () => {
    const { evidence, output } = await exported(run, { where: bob });
    expect(evidence["events.jsonl"]).toEqual(readFileSync(`${run}/events.jsonl`));
    const lines = readFileSync(`${run}/content.jsonl`, "utf8").split(/(?<=\n)/);
    expect(String(evidence["content.jsonl"])).toBe(lines.filter((line) => line.includes('bob"')).join(""));
    const pins = [(await verify(run)).subjects[0].final_hash];
    for (const trust of [{ pins }, { seal: seals, sealers }])
      expect((await verify(output, trust)).subjects).toMatchObject([
        { kind: "run", exit_code: 0, trust: "verified", content: { opened: 3, total: 6 } },
      ]);
  });

  it("with --key fails its seal once content is taken out", async () => {
    const { evidence, output } = await exported(run, { where: bob, key });
    expect((await verify(output, { sealers })).subjects).toMatchObject([
      { exit_code: 0, trust: "verified", findings: [] },
    ]);
    const thinned = { ...evidence, "content.jsonl": String(evidence["content.jsonl"]).replace(/.*\n/, "") };
    expect(codesOf((await verify(folderOf(thinned), { sealers })).subjects[0])).toEqual(["trust.seal-changed"]);
  });

  it("names an attachment that it leaves out, and refuses a forbidden value", async () => {
    const files = under("handover/evidence", await unzipped((await exported(run)).output));
    const { report } = await exported(folderOf({ ...files, "console.log": "ann" }), { where: bob });
    expect(report.left_out.map(({ name }) => name)).toEqual(["console.log"]);
    const policy = policyOf({ capture: { forbidden_values: ["paid bob"] } });
    expect((await exportHandover(run, { where: bob, policy, output: fresh() })).exit_code).toBe(5);
  });

  it("matches a seal that covers an attachment only with it, and is not called altered without it", async () => {
    const [source, seal] = [folderOf({ "logs/console.log": "ann" }), `${folderOf()}/seal.json`];
    cpSync(run, source, { recursive: true });
    await sealEvidence(source, { key, output: seal });
    const against = async (path) => {
      const [subject] = (await verify(path, { seal, sealers })).subjects;
      return [subject.exit_code, codesOf(subject).filter((code) => code !== "trust.unsealed-file")];
    };
    expect(await against((await exported(source, { where: bob, attachments: true })).output)).toEqual([0, []]);
    expect(await against((await exported(source, { where: bob })).output)).toEqual([3, ["trust.withheld"]]);
    expect(await against(run)).toEqual([1, ["trust.seal-changed"]]);
  });

  it("holds no byte of the content or the salt of anything that was not chosen", async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(fc.boolean(), fc.boolean()), { maxLength: 5 }), async (drawn) => {
        const calls = [[true, false], ...drawn].map(([isChosen, fails], n) => ({ isChosen, fails, id: `r${n}` }));
        const mark = (id, what) => sha256(`${what} ${id}`);
        const { run: source } = record([
          ...calls.map(({ id, isChosen }) =>
            request(id, "act", { isChosen, a: mark(id, "a") }, { resource: mark(id, "b") }),
          ),
          ...calls
            .toReversed()
            .map(({ id, fails }) =>
              fails ? { type: "error", id, message: mark(id, "c") } : result(id, mark(id, "c")),
            ),
        ]);
        const text = legible((await exported(source, { where: "action.arguments.isChosen" })).files);
        const lines = readFileSync(`${source}/content.jsonl`, "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line));
        for (const { id, isChosen } of calls) {
          const salts = lines.filter(({ request_id }) => request_id === id).map(({ salt }) => salt);
          const secrets = [...salts, ...["a", "b", "c"].map((what) => mark(id, what))];
          expect(secrets.map((secret) => text.includes(secret))).toEqual(Array(6).fill(isChosen));
        }
      }),
      runs(8),
    );
  });
});
