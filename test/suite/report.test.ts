import { cpSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { inFolder } from "../../fixtures/generator/python-json.js";
import { explain, report, verify } from "../../src/index.js";
import { REPORT_FORMATS } from "../../src/render/outputs/formats.js";
import { storedValues } from "../../src/verify/suite/stored-values.js";
import { hostileRun } from "../support/hostile.js";
import { cli, codesOf, fileOf, fixture, folderOf, hasShared, policyOf, runs, SHARED, text } from "../support/index.js";
import { clean, jsonl, leak, shardsOf, store, treeOf, verdictOf } from "./support.js";

const tidy = treeOf(Object.fromEntries([..."abcdefgh"].map((name) => [name, clean(name, "shut")])));
const passing = await verify(tidy);
const failing = await verify(treeOf({ a: clean("a", "shut"), b: leak("b", "shut") }));
const shards = await shardsOf(tidy);

describe("report", () => {
  it("repeats every subject of every format as it was stored", async () => {
    const stored = await verify([fixture(""), folderOf(inFolder("run", hostileRun))]);
    const joined = await report(store(stored));
    expect(joined.subjects).toEqual(stored.subjects);
    expect(joined).toMatchObject({ exit_code: 1, summary: stored.summary, findings: stored.findings });
  });

  it.each([
    ["indented", JSON.stringify(failing, null, 2)],
    ["on one line, its subjects first", JSON.stringify({ subjects: [], ...failing })],
    ["with CRLF and a byte order mark", `\ufeff${jsonl(failing).replaceAll("\n", "\r\n")}`],
    ["gzipped", gzipSync(jsonl(failing))],
  ])("reads a report %s", async (_how, content) =>
    expect(await report(fileOf(content))).toMatchObject({ exit_code: 5, subjects: failing.subjects }),
  );

  it("refuses two reports for one file, however its path is spelled", () => {
    const args = ["report", store(passing), "--output", "out", "--report", "json=./out"];
    expect(cli(args, { cwd: folderOf() })).toMatchObject({ status: 2, stderr: expect.stringMatching(/same place/) });
  });

  it("reads shards put end to end on standard input, and says that it checked nothing", () => {
    const { status, stdout } = cli(["report", "-"], { input: shards.map(jsonl).join("") });
    expect([status, stdout.replace(/\s+/g, " ")]).toEqual([
      0,
      expect.stringMatching(/8 passed.* repeats 3 stored reports, and checks no evidence/),
    ]);
  });

  it("gives the library's report as JSON, which it can read again", async () => {
    const files = shards.map(store);
    const { stdout } = cli(["report", ...files, "--format", "json"]);
    expect(JSON.parse(stdout)).toStrictEqual(await report(files));
    expect(verdictOf(await report(fileOf(stdout)))).toEqual([0]);
  });

  it("cuts JSON into the same values wherever its chunks end", () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }))),
        fc.integer({ min: 1, max: 40 }),
        async (subjects, size) => {
          const written = JSON.stringify({ 'a"\\': ["subjects", [{}]], subjects, z: { subjects: [{}] } });
          const bytes = Buffer.from(written);
          const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
            bytes.subarray(n * size, (n + 1) * size),
          );
          const values = [];
          for await (const { value } of storedValues(chunks, "file")) values.push(value);
          const whole = JSON.parse(written);
          expect(values).toEqual([...whole.subjects, { ...whole, subjects: subjects.map(() => 0) }]);
        },
      ),
      runs(60),
    ));
});

describe("shards never pass", () => {
  it("with one missing, even once they are joined again", async () => {
    const joined = await report(shards.slice(1).map(store));
    expect(verdictOf(joined)).toEqual([2, "report.shard-missing"]);
    expect(verdictOf(await report(store(joined)))).toEqual([2, "report.shard-missing"]);
  });

  it("with one twice, or a report twice", async () => {
    const file = store(passing);
    for (const files of [[...shards, shards[0]].map(store), [file, file], [file, ...shards.map(store)]]) {
      const joined = await report(files);
      expect([joined.exit_code, codesOf(joined)]).toEqual([2, expect.arrayContaining(["report.repeated"])]);
    }
  });

  it("from two ways of splitting", async () => {
    const halves = await shardsOf(tidy, {}, 2);
    expect(codesOf(await report([halves[0], shards[1]].map(store)))).toContain("report.shard-missing");
  });

  it.each([[[..."abcdefgh"]], [[..."abcdefgz"]]])("from another night's tree of %j", async (names) => {
    const other = treeOf(Object.fromEntries(names.map((name) => [name, clean(name, "shut")])));
    const joined = await report([await verify(other, { shard: "1/3" }), ...shards.slice(1)].map(store));
    expect(verdictOf(joined)).toEqual([2, "report.shards-differ"]);
    expect(joined.findings[0].message).toContain("other evidence in its tree");
  });

  it("with one file given twice, and counts its subjects once", async () => {
    const files = shards.map(store);
    const { exit_code, findings, summary } = await report([...files, files[0]]);
    expect([exit_code, summary.subjects]).toEqual([2, 8]);
    expect(findings.map(({ message }) => message)).toEqual([`${files[0]} is given twice.`]);
  });

  it.each([[{ scope: "chain" }], [{ policy: policyOf({}) }], [{ exclude: ["a"] }]])(
    "if one had %j",
    async (options) => {
      const odd = await verify(tidy, { ...options, shard: "1/3" });
      expect(verdictOf(await report([odd, ...shards.slice(1)].map(store)))).toEqual([2, "report.shards-differ"]);
    },
  );
});

it("shards of every format join, wherever each found the tree, and so do those with no fingerprint", async () => {
  const copy = folderOf();
  cpSync(fixture(""), copy, { recursive: true });
  const parts = [await verify(copy, { shard: "1/2" }), await verify(fixture(""), { shard: "2/2" })];
  const earlier = parts.map(({ shard: { tree: _tree, ...shard }, ...rest }) => ({ ...rest, shard }));
  for (const stored of [parts, earlier])
    expect(codesOf(await report(stored.map(store))).filter((code) => code.startsWith("report."))).toEqual([]);
});

it("an id that two shards saw is found", async () => {
  const run = clean("a", "shut");
  const copies = await shardsOf(treeOf(Object.fromEntries([..."abcdef"].map((name) => [name, run]))), {}, 6);
  const [one, other] = copies.filter(({ subjects }) => subjects.length > 0).map(({ subjects }) => subjects[0].path);
  const { findings } = await report(copies.map(store));
  expect(findings).toContainEqual(
    expect.objectContaining({ code: "tree.duplicate-run", message: expect.stringContaining(`${one} and ${other}`) }),
  );
});

describe("a stored report", () => {
  const withSubject = (stored, change) => ({
    ...stored,
    subjects: [...stored.subjects.slice(0, -1), { ...stored.subjects.at(-1), ...change }],
  });

  it("never passes when it is cut short, wherever that is", async () => {
    for (const whole of [jsonl(passing).trimEnd(), JSON.stringify(passing)]) {
      const lineEnds = [...whole.matchAll(/\n/g)].map(({ index }) => index + 1);
      for (const end of [0, 1, 5000, whole.length - 2, whole.length - 1, ...lineEnds])
        expect([end, (await report(fileOf(whole.slice(0, end)))).exit_code]).toEqual([end, 2]);
    }
  });

  it("is judged by its subjects, and they by their verdicts and findings", async () => {
    const flattered = { ...failing, exit_code: 0, summary: { subjects: 2, passed: 2, failed: 0, unreadable: 0 } };
    for (const change of [{}, { exit_code: 0 }, { exit_code: 0, outcome: "clean" }])
      expect(await report(store(withSubject(flattered, change)))).toMatchObject({
        exit_code: 5,
        summary: failing.summary,
      });
  });

  it.each([
    [
      "a subject taken out",
      jsonl({ ...failing, subjects: failing.subjects.slice(0, 1) }),
      /counts 2 subjects and holds 1/,
    ],
    ["a failure that nothing shows", jsonl({ ...passing, exit_code: 1 }), /so it was edited/],
    ["a verdict that is none", jsonl(withSubject(passing, { outcome: "fine" })), /number 8, .* outcome must be one of/],
    ["a format's field of another type", jsonl(withSubject(passing, { final_hash: {} })), /own fields/],
    ["a kind that its format lacks", jsonl(withSubject(passing, { kind: "constructor" })), /kind/],
    [
      "a gate that its head lacks",
      jsonl(withSubject(passing, { gate: { exit_code: 0, by: ["suite"], findings: [] } })),
      /names no suite/,
    ],
    [
      "a gate without its findings",
      jsonl(withSubject(passing, { gate: { exit_code: 5, by: ["suite"], findings: [] } })),
      /edited/,
    ],
    ["markup for a code", jsonl(withSubject(passing, { findings_omitted: { "`<b>": 1 } })), /findings_omitted/],
    ["a repeated key", jsonl(passing).replace('{"path"', '{"exit_code":5,"path"'), /repeat/],
    ["subjects that are no objects", JSON.stringify({ ...passing, subjects: [...passing.subjects, 0] }), /not a list/],
    ["deep nesting", `{"a":${"[".repeat(9999)}${"]".repeat(9999)}}`, /nested/],
    ["millions of lists", `{"a":[${"[],".repeat(4_000_000)}0]}`, /limit of 4,000,000 lists/],
    ["text after its end", `${jsonl(passing)}Killed\n`, /not a JSON object/],
    ["UTF-16", Buffer.from(`\ufeff${jsonl(passing)}`, "utf16le"), /UTF-16/],
    ["a log's lines", text(fixture("evidence/C4/events.jsonl")), /is no report of tallwright/],
  ])("with %s is exit 2, and does not stop the rest", async (_what, content, cause) => {
    const { exit_code, findings, subjects } = await report([fileOf(content), store(failing)]);
    expect([exit_code, subjects.at(-1).path]).toEqual([2, failing.subjects[1].path]);
    expect(findings.find(({ code }) => code.startsWith("input.")).message).toMatch(cause);
  });

  it("of another command is refused by its schema, and so is a folder", async () => {
    const { findings } = await report([fileOf(JSON.stringify({ schema: (await explain(`${tidy}/a`)).schema })), tidy]);
    expect(findings.map(({ message }) => message).join()).toMatch(/evidence-explanation.*is a folder/);
  });

  it("of a narrower command says so, and meets no suite", async () => {
    const file = store(await verify(tidy, { scope: "lifecycle" }));
    expect(codesOf(await report(file))).toEqual(["report.partial"]);
    expect(cli(["report", file]).stdout).toMatch(/^Exit 0: everything required holds, as far as lifecycle checked/);
    const suite = [{ scenario: "a", profile: "shut", outcome: "clean" }];
    expect(verdictOf(await report(file, { policy: policyOf({ suite }) }))).toEqual([3, "suite.unknown"]);
  });

  it("meets a policy's rules only if it was made under them, and is held to what the policy requires", async () => {
    const policy = policyOf({ rules: [{ id: "never", when: "action.name == 'never'" }] });
    expect(verdictOf(await report(store(passing), { policy }))).toEqual([3, "report.other-policy"]);
    expect(verdictOf(await report(store(await verify(tidy, { policy })), { policy }))).toEqual([0]);
    expect((await report(store(passing), { policy: policyOf({ require: ["trust"] }) })).exit_code).toBe(3);
  });

  it("lends its trust to no other", async () => {
    const pinned = await verify(`${tidy}/a`, { pins: [passing.subjects[0].final_hash] });
    expect((await report([store(pinned), store(failing)])).checked_against.pins).toEqual([]);
  });

  it.each(REPORT_FORMATS)("keeps its text as text in %s, masked, whatever its version", (format) => {
    const nasty = "<img src=x>\x1b[2J\n::error::forged [a](https://b) @c hunter2";
    const findings = [{ code: "from.the-future", verdict: null, severity: "error", message: nasty, file: nasty }];
    const stored = withSubject(
      { ...failing, tool_version: nasty },
      { path: nasty, scenario: nasty, profile: nasty, findings },
    );
    const policy = policyOf({ capture: { forbidden_values: ["hunter2"] } });
    const { status, stdout } = cli(["report", store(stored), "--policy", policy, "--format", format, "--verbose"]);
    expect([status, stdout]).toEqual([5, expect.stringContaining("from.the-future")]);
    expect(stdout).not.toMatch(/[^\n -~\xa0-\uffff]|^\s*::error::|hunter2/m);
    if (["markdown", "html", "junit"].includes(format)) expect(stdout).not.toContain("<img");
  });
});

describe("what release 0.1.0 stored", () => {
  const released = `${SHARED}/released/0.1.0`;

  it.skipIf(!hasShared)("opens whole, and serves as a baseline", async () => {
    const stored = JSON.parse(text(`${released}/runs.report.json`));
    expect(await report(`${released}/runs.report.json`)).toMatchObject({
      exit_code: 5,
      summary: stored.summary,
      subjects: stored.subjects.map((subject) => ({ ...subject, id: subject.run_id })),
    });
    const baseline = `${released}/published.report.jsonl`;
    expect((await report(baseline)).summary).toMatchObject({ subjects: 2, failed: 1 });
    expect((await verify(`${SHARED}/published`, { baseline })).exit_code).toBe(0);
  });

  it.skipIf(!hasShared).each([
    ["C1", 5],
    ["C4", 0],
  ])("still seals %s, under the policy and the key that were kept", async (name, exitCode) => {
    const options = { seal: `${released}/${name}.seal.json`, policy: `${released}/policy.json` };
    const { subjects } = await verify(`${SHARED}/published/${name}`, options);
    expect(subjects).toMatchObject([{ exit_code: exitCode, trust: "verified", sealed_by: "first" }]);
  });

  it("passes on no verdict that it required of a run and left null", async () => {
    const old = ({ command: _command, checked_against: _against, subjects, ...head }) =>
      store({
        ...head,
        subjects: subjects.map(({ format: _format, id: _id, ...subject }) => ({
          ...subject,
          required: ["evidence", "lifecycle", "outcome"],
        })),
      });
    const chained = old(await verify(tidy, { scope: "chain" }));
    expect((await report(chained)).exit_code).toBe(3);
    await expect(verify(tidy, { baseline: chained })).rejects.toThrow(/judges no outcome/);
    const directory = await report(old(await verify(fixture("cloud-proof/directory"))));
    expect([directory.exit_code, codesOf(directory)]).toEqual([0, ["report.partial"]]);
  });
});
