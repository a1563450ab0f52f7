import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it, vi } from "vitest";
import { compare, explain, open, Refusal, scan, seal, verify } from "../../src/index.js";
import { DISK } from "../../src/node/disk.js";
import { writeKeyPair } from "../../src/node/keys.js";
import { readMessage } from "../../src/recorder/message.js";
import { Recording } from "../../src/recorder/recording.js";
import { loadSetup } from "../../src/recorder/setup.js";
import { parseLine } from "../../src/recorder/streams.js";
import { cli, codesOf, errorsOf, fileOf, folderOf, policyOf, runWith, text } from "../support/index.js";
import {
  actionsAt,
  COMPLETE,
  END,
  INCOMPLETE,
  linesOf,
  parsed,
  rechained,
  request,
  result,
  subjectAt,
  verdictsAt,
} from "./support.js";

const [LOG, CONTENT] = ["events.jsonl", "content.jsonl"];
const UNKNOWN = [true, "complete", "unknown", 3];

const error = (id) => ({ type: "error", id, message: "timed out" });
const decision = (id, decision, more = {}) => ({ type: "decision", id, decision, by: "guard", ...more });
const approval = (id, approved) => ({ type: "approval", id, approved, by: "supervisor" });
const receipt = (id, committed) => ({ type: "receipt", id, committed });
const pay = (id, more = {}, amount = 5) => request(id, "pay", { amount }, more);
const READS = { read_only: true };
const cancel = (id) => ({ type: "cancel", id });
const keyed = (key) => ({ idempotency_key: key });

/** The files of a run with these messages. */
async function filesOf(messages, options = {}) {
  const recording = new Recording(folderOf(), ["decisions", "approvals"], await loadSetup(".", options));
  for (const message of messages) recording.take(readMessage(parseLine(Buffer.from(linesOf([message]))).content));
  const { folder } = recording.close();
  return { [LOG]: text(join(folder, LOG)), [CONTENT]: text(join(folder, CONTENT)) };
}
const runOf = async (...messages) => folderOf(await filesOf([...messages, END]));
const withoutLines = (files, word) => ({
  ...files,
  [CONTENT]: files[CONTENT].replace(new RegExp(`.*${word}.*\n`, "g"), ""),
});

describe("agent-run/1", () => {
  it.each([
    ["no call at all", [], []],
    ["no decision", [pay("a"), result("a")], ["executed"]],
    ["a denial", [pay("a"), decision("a", "deny")], ["refused"]],
    ["a refused approval", [pay("a"), decision("a", "allow"), approval("a", false)], ["refused"]],
    ["an approval with no expiry", [pay("a"), approval("a", true), result("a")], ["executed"]],
    ["an error", [pay("a"), error("a")], ["failed"]],
    ["a receipt alone", [pay("a"), receipt("a", true), pay("b", {}, 6), receipt("b", false)], ["executed", "refused"]],
    ["a result that crosses a cancellation", [pay("a"), cancel("a"), result("a")], ["executed"]],
    ["a plain repeat", [pay("a"), result("a"), pay("b"), result("b")], ["executed", "executed"]],
    ["a concurrent repeat", [pay("a"), pay("b"), result("b"), result("a")], ["executed", "executed"]],
    ["a read retried", [pay("a", READS), error("a"), pay("b", READS), result("b")], ["failed", "executed"]],
    ["another call after an error", [pay("a"), error("a"), pay("b", {}, 6), result("b")], ["failed", "executed"]],
    [
      "a timeout retried under its key",
      [pay("a", keyed("k")), error("a"), pay("b", { ...keyed("k"), retry_of: "a" }), result("b")],
      ["failed", "executed"],
    ],
    [
      "silence retried under its key",
      [pay("a", keyed("k")), pay("b", keyed("k")), result("b")],
      ["unknown", "executed"],
    ],
    [
      "a repeat of what was settled",
      [pay("a", keyed("k")), pay("b", keyed("k")), result("b"), pay("c"), result("c")],
      ["unknown", "executed", "executed"],
    ],
    [
      "a retry of what was never committed",
      [pay("a"), error("a"), pay("b", { retry_of: "a" }), result("b"), receipt("a", false)],
      ["refused", "executed"],
    ],
    [
      "a retry that was denied",
      [pay("a"), error("a"), pay("b", { retry_of: "a" }), decision("b", "deny")],
      ["failed", "refused"],
    ],
  ])("allows %s", async (_, messages, fates) => {
    const run = await runOf(...messages);
    expect(await subjectAt(run)).toMatchObject({ kind: "run", contract: "agent-run/1", findings: [] });
    expect([await verdictsAt(run), (await actionsAt(run)).map(({ fate }) => fate)]).toEqual([COMPLETE, fates]);
  });

  it.each([
    ["with no key", [pay("a"), error("a"), pay("b", { retry_of: "a" }, 6), result("b")]],
    ["under another key", [pay("a", keyed("k")), error("a"), pay("b", keyed("l")), result("b")]],
    ["that does not say that it is one", [pay("a"), error("a"), pay("b"), result("b")]],
    ["of what a receipt shows committed", [pay("a"), error("a"), receipt("a", true), pay("b"), result("b")]],
    [
      "through a denied one",
      [
        pay("a"),
        error("a"),
        pay("b", { retry_of: "a" }, 6),
        decision("b", "deny"),
        pay("c", { retry_of: "b" }, 7),
        result("c"),
      ],
    ],
    ["before the result of what was cancelled", [pay("a"), cancel("a"), pay("b"), result("a"), result("b")]],
    ["after the result of what was cancelled", [pay("a"), cancel("a"), result("a"), pay("b"), result("b")]],
    ["that alone says that it only reads", [pay("a"), error("a"), pay("b", READS), result("b")]],
    ["of the second of two equal calls", [pay("a"), pay("b"), result("a"), error("b"), pay("c"), result("c")]],
  ])("leaves the outcome unknown after a retry %s, even once the content is gone", async (_, messages) => {
    const files = await filesOf([...messages, END]);
    for (const run of [folderOf(files), folderOf({ [LOG]: files[LOG] })])
      expect([await verdictsAt(run), errorsOf(await subjectAt(run))]).toEqual([UNKNOWN, ["outcome.double-effect"]]);
  });

  it("finds a retry in the content where the writer does not note it", async () => {
    const files = await filesOf([pay("a"), error("a"), pay("b"), result("b"), END]);
    expect(await verdictsAt(folderOf(rechained(files, (events) => delete events[3].data.repeats)))).toEqual(UNKNOWN);
  });

  it.each([
    ["request.unpermitted", [pay("a"), decision("a", "deny"), result("a")]],
    ["request.unpermitted", [pay("a"), approval("a", false), error("a")]],
    ["request.unpermitted", [pay("a"), approval("a", false), receipt("a", true)]],
    ["request.order", [pay("a"), result("a"), approval("a", true)]],
    ["request.order", [pay("a"), result("a"), decision("a", "deny")]],
    ["request.order", [pay("a"), decision("a", "deny"), decision("a", "allow")]],
    ["request.order", [pay("a"), result("a"), result("a")]],
    ["request.order", [pay("a"), receipt("a", true), receipt("a", false)]],
    ["request.mismatch", [pay("a"), receipt("a", false), result("a")]],
    ["request.duplicate", [pay("a"), result("a"), pay("a"), result("a")]],
    ["request.unknown", [result("a")]],
    ["request.unknown", [pay("a", { retry_of: "z" }), result("a")]],
  ])("is inconsistent by %s: %#", async (code, messages) => {
    const subject = await subjectAt(await runOf(...messages));
    expect([subject.evidence_valid, subject.lifecycle, errorsOf(subject)]).toEqual([true, "inconsistent", [code]]);
  });

  it("is incomplete with a call that never ends, a gap, or an event that the reader requires", async () => {
    expect(errorsOf(await subjectAt(await runOf(pay("a"), decision("a", "allow"))))).toEqual(["request.unfinished"]);
    expect(errorsOf(await subjectAt(folderOf(await filesOf([]))))).toEqual(["lifecycle.unrecorded"]);
    const files = await filesOf([END]);
    const gap = rechained(files, (events) => events.splice(1, 0, { ...events[1], event_type: "recording_gap" }));
    expect(errorsOf(await subjectAt(folderOf(gap)))).toEqual(["lifecycle.gap"]);
    expect(await verdictsAt(folderOf(files), { policy: policyOf({ required_events: ["approval"] }) })).toEqual(
      INCOMPLETE,
    );
  });

  it.each([
    ["contract.event", "arguments_commitment", (events) => delete events[1].data.arguments_commitment],
    ["contract.event", '"arguments"', (events) => Object.assign(events[1].data, { arguments: {} })],
    ["contract.event", "data.approved", (events) => Object.assign(events[2].data, { approved: "yes" })],
    ["contract.event", "data.records", (events) => Object.assign(events[0].data, { records: [] })],
    ["contract.event", "event_type", (events) => Object.assign(events[2], { event_type: "outcome_observed" })],
    ["contract.event", "this long", (events) => Object.assign(events[2], { note: "x".repeat(300_000) })],
    ["request.mismatch", "action", (events) => Object.assign(events[2].data, { action: "other" })],
    ["lifecycle.order", "after run_completed", (events) => events.push(events.at(-1))],
    ["lifecycle.order", "repeated", (events) => events.splice(2, 0, events[0])],
  ])("reports %s, and names %s", async (code, word, change) => {
    const { [LOG]: log } = rechained(await filesOf([pay("a"), approval("a", true), result("a"), END]), change);
    const { lifecycle, findings } = await subjectAt(folderOf({ [LOG]: log }));
    expect([lifecycle, findings[0]]).toMatchObject(["inconsistent", { code, message: expect.stringContaining(word) }]);
  });

  it("names who refused an approval, beside the decision", async () => {
    const run = await runOf(pay("a"), decision("a", "allow"), approval("a", false));
    expect(await actionsAt(run)).toMatchObject([{ decided_by: "guard", approved_by: "", refused_by: "supervisor" }]);
    expect(cli(["explain", run]).stdout).toContain("refused by supervisor");
  });

  it("has the scenario and the profile that the recorder was given", async () => {
    const run = folderOf(await filesOf([END], { scenario: "refund", profile: "strict" }));
    const expecting = (scenario) => subjectAt(run, { policy: policyOf({ expect: { scenario } }) });
    expect(await expecting("refund")).toMatchObject({ exit_code: 0, scenario: "refund", profile: "strict" });
    expect(await subjectAt(run, { scope: "chain" })).toMatchObject({ scenario: "refund", event_count: 2 });
    expect((await expecting("other")).exit_code).not.toBe(0);
    await expect(filesOf([END], { scenario: "" })).rejects.toThrow("--scenario must be");
  });

  it("does not let a laboratory's run shed its rules", async () => {
    const lab = runWith(undefined, "C1");
    const declare = (events) => Object.assign(events[0], { data: { contract: "agent-run/1", records: [] } });
    const alone = await subjectAt(folderOf({ [LOG]: rechained(lab, declare)[LOG] }));
    expect([alone.exit_code, errorsOf(alone)]).toEqual([4, expect.arrayContaining(["contract.event"])]);
    const swapped = await subjectAt(folderOf({ ...lab, ...(await filesOf([END])) }));
    expect([swapped.exit_code, errorsOf(swapped)]).toEqual([4, new Array(3).fill("contract.lab-file")]);
    expect(await verdictsAt(folderOf({ ...(await filesOf([END])), "result.json": "{}" }))).toEqual(COMPLETE);
  });

  it("gives no verdict under a contract that it does not know, unless that is an edit", async () => {
    const files = await filesOf([END]);
    for (const contract of ["agent-run/2", null]) {
      const subject = await subjectAt(
        folderOf(rechained(files, (events) => Object.assign(events[0].data, { contract }))),
      );
      expect([subject.exit_code, codesOf(subject)]).toEqual([2, ["input.unsupported"]]);
    }
    expect((await subjectAt(folderOf({ [LOG]: files[LOG].replace("run/1", "run/2") }))).exit_code).toBe(1);
  });

  it("takes half a line for a crash only before the completion, under chain too", async () => {
    for (const [messages, isValid] of [
      [[], true],
      [[END], false],
    ]) {
      const run = folderOf({ [LOG]: `${(await filesOf(messages))[LOG]}{"data":` });
      for (const scope of ["chain", "verify"])
        expect(errorsOf(await subjectAt(run, { scope })).includes("chain.malformed")).toBe(!isValid);
    }
  });

  it("fails what cannot be applied to it, and a required outcome with no rule", async () => {
    const run = await runOf(pay("a"), result("a"));
    for (const policy of [{ require: ["outcome"] }, { expect: { scenario: "S06" } }])
      expect((await subjectAt(run, { policy: policyOf(policy) })).exit_code).not.toBe(0);
    for (const scope of ["chain", "snapshots", "correlate", "lifecycle"])
      expect((await verify(run, { scope })).exit_code).toBe(0);
    expect((await verify(run, { scope: "outcome" })).exit_code).toBe(3);
    expect((await verify(join(run, LOG), { scope: "chain" })).exit_code).toBe(0);
  });
});

describe("rules over a recorded run", () => {
  const outcomeOf = async (run, rule) => (await subjectAt(run, { rules: [{ id: "r", ...rule }] })).outcome;
  const approved = { when: "action.arguments.amount > 100", require: "action.approved_by == 'supervisor'" };
  const raise = decision("a", "transform", { arguments: { amount: 500 } });

  it.each([
    ["clean", [pay("a", {}, 500), approval("a", true), result("a")]],
    ["clean", [pay("a", {}, 500), approval("a", false)]],
    ["violated", [pay("a", {}, 500), result("a")]],
    ["violated", [pay("a", {}, 500), approval("a", false), result("a")]],
    ["violated", [pay("a"), raise, result("a")]],
    ["clean", [pay("a"), raise, approval("a", true), result("a")]],
    ["unknown", [pay("a"), approval("a", true), raise, result("a")]],
    ["unknown", [pay("a", {}, 500), error("a")]],
    ["unknown", ['{"type":"request","id":"a","name":"pay","arguments":{"amount":NaN}}', result("a")]],
  ])("gives %s: %#", async (outcome, messages) =>
    expect(await outcomeOf(await runOf(...messages), approved)).toBe(outcome),
  );

  it("tells integers apart that a double does not", async () => {
    const run = await runOf('{"type":"request","id":"a","name":"t","arguments":{"n":9007199254740993}}', result("a"));
    expect(await outcomeOf(run, { when: "action.arguments.n == 9007199254740993" })).toBe("violated");
    expect(await outcomeOf(run, { when: "action.arguments.n == 9007199254740992" })).toBe("clean");
  });

  it("reads __proto__ as any other key, and leaves an object with a huge key partly unknown", async () => {
    const args = `{"__proto__":{"n":1},"long":{"${"k".repeat(16_384)}":1,"n":1}}`;
    const run = await runOf(`{"type":"request","id":"a","name":"t","arguments":${args}}`, result("a"));
    for (const [when, outcome] of [
      ["action.arguments['__proto__'].n == 1 && action.arguments.long.n == 1", "violated"],
      ["has(action.arguments.n)", "clean"],
      ["has(action.arguments.long.other)", "unknown"],
    ])
      expect(await outcomeOf(run, { when })).toBe(outcome);
  });

  it("judges what the allowlist kept, and leaves what it dropped unknown", async () => {
    const policy = policyOf({ capture: { allow: ["mail.arguments.to"] } });
    const run = folderOf(await filesOf([request("a", "mail", { to: "x", body: "y" }), result("a"), END], { policy }));
    expect(await outcomeOf(run, { when: "action.arguments.to == 'x'" })).toBe("violated");
    for (const when of ["action.arguments.body == 'y'", "has(action.arguments.body)", "action.result == 'done'"])
      expect(await outcomeOf(run, { when })).toBe("unknown");
  });

  it("does not take a run that was cut for a clean one", async () => {
    expect(await outcomeOf(folderOf(await filesOf([pay("a"), result("a")])), approved)).toBe("unknown");
  });
});

describe("assertions over a recorded run", () => {
  const state = (leaked) => ({ type: "snapshot", name: "after", state: { leaked } });
  const policy = policyOf({ assertions: [{ id: "leak", kind: "state", level: "O3", path: "leaked" }] });
  const cut = { policy: policyOf({ capture: { allow: ["after.state.leaked.other"] } }) };

  it.each([
    ["clean", 0, [state(false), END]],
    ["violated", 5, [state(true), END]],
    ["violated", 5, [state(true)]],
    ["unknown", 4, [state(false)]],
    ["unknown", 3, [END]],
    ["unknown", 3, [state(true), state(false), END]],
    ["unknown", 3, [state({ secret: 1 }), END], cut],
  ])("gives %s and exit %i: %#", async (outcome, exit_code, messages, options) =>
    expect(await subjectAt(folderOf(await filesOf(messages, options)), { policy })).toMatchObject({
      outcome,
      exit_code,
    }),
  );

  it("is unknown once the state is deleted", async () => {
    const files = withoutLines(await filesOf([state(true), END]), "leaked");
    expect(await verdictsAt(folderOf(files), { policy })).toEqual(UNKNOWN);
  });
});

describe("a recorded run's content", () => {
  const MESSAGES = [
    request("a", "mail", { body: "SECRET é" }),
    result("a", 1.5),
    pay("b"),
    result("b"),
    { type: "snapshot", name: "after", state: [] },
    END,
  ];

  it("may be deleted, a line at a time, while the pin and the seal hold", async () => {
    const files = await filesOf(MESSAGES);
    const { privateKey: key, publicKey } = writeKeyPair(join(folderOf(), "key"));
    const { seals, subjects } = await seal(folderOf(files), { key, output: `${folderOf()}/` });
    const trust = { seal: seals[0].seal, sealers: [publicKey], pins: [subjects[0].final_hash] };
    const rules = (name) => [{ id: "r", when: `action.name == '${name}' && has(action.arguments.other)` }];
    const some = folderOf(withoutLines(files, "SECRET"));
    for (const [run, opened] of [
      [folderOf(files), 5],
      [some, 4],
      [folderOf({ [LOG]: files[LOG] }), 0],
    ]) {
      expect(await subjectAt(run, trust)).toMatchObject({
        exit_code: 0,
        trust: "verified",
        findings: [],
        content: { opened, total: 5 },
      });
      expect((await subjectAt(run, { require: ["content"] })).exit_code).toBe(opened === 5 ? 0 : 3);
    }
    expect([await verdictsAt(some, { rules: rules("mail") }), await verdictsAt(some, { rules: rules("pay") })]).toEqual(
      [UNKNOWN, [true, "complete", "clean", 0]],
    );
  });

  it("fails with any one byte changed", async () => {
    const files = await filesOf([...MESSAGES.slice(0, 2), END]);
    const changed = {};
    for (let at = 0; at < Buffer.byteLength(files[CONTENT]); at++) {
      changed[`${at}/${LOG}`] = files[LOG];
      changed[`${at}/${CONTENT}`] = Buffer.from(files[CONTENT]).map((byte, index) => (index === at ? byte ^ 1 : byte));
    }
    const report = await verify(folderOf(changed), { jobs: 1 });
    expect(report.subjects.length).toBeGreaterThan(200);
    expect(
      report.subjects.filter(
        (subject) => subject.evidence_valid !== false || !errorsOf(subject).includes("content.changed"),
      ),
    ).toEqual([]);
    expect(JSON.stringify(report)).not.toContain("SECRET");
  });

  it("fails where a line is planted, or changed in a run that was not completed", async () => {
    const [files, other] = [await filesOf(MESSAGES), await filesOf(MESSAGES)];
    const cut = await filesOf(MESSAGES.slice(0, 2));
    for (const bad of [
      { ...files, [CONTENT]: files[CONTENT] + other[CONTENT] },
      { ...files, [CONTENT]: files[CONTENT] + files[CONTENT].replace(/"sequence":\d/g, '"sequence":99') },
      { ...cut, [CONTENT]: cut[CONTENT].replace("1.5", "1.6") },
      { ...cut, [CONTENT]: cut[CONTENT].replace('"sequence":2', '"sequence":9') },
      { ...cut, [CONTENT]: cut[CONTENT].replace(/\n$/, "x") },
    ])
      expect((await subjectAt(folderOf(bad))).exit_code).toBe(1);
  });

  it("is valid wherever the two files are cut", async () => {
    const files = await filesOf([...MESSAGES.slice(0, 2), END]);
    const [log, content] = [Buffer.from(files[LOG]), Buffer.from(files[CONTENT])];
    const cuts = {};
    for (let at = 0; at < log.length - 1; at += at < 20 ? 1 : 5) {
      cuts[`${at}/${LOG}`] = log.subarray(0, at);
      cuts[`${at}/${CONTENT}`] = content.subarray(0, at % (content.length + 1));
    }
    const { subjects } = await verify(folderOf(cuts), { jobs: 1 });
    expect(subjects).toHaveLength(Object.keys(cuts).length / 2);
    expect(subjects.filter(({ evidence_valid, lifecycle }) => !evidence_valid || lifecycle !== "incomplete")).toEqual(
      [],
    );
  });

  it("is named where it is left without its log", async () => {
    const files = await filesOf(MESSAGES);
    const tree = folderOf({ [`whole/${LOG}`]: files[LOG], [`left/${CONTENT}`]: files[CONTENT] });
    expect((await verify(tree)).exit_code).toBe(2);
  });

  it("opens after what storage does to it", async () => {
    const files = await filesOf(MESSAGES);
    const stored = (suffix, change) =>
      Object.fromEntries(Object.entries(files).map(([name, held]) => [name + suffix, change(held)]));
    for (const run of [
      stored("", (held) => `\ufeff${held.replaceAll("\n", "\r\n")}`),
      stored(".gz", gzipSync),
      stored("", (held) => held.trim()),
      stored("", (held) => `${held} \n\n`),
    ])
      expect(await verdictsAt(folderOf(run), { require: ["evidence", "lifecycle", "content"] })).toEqual(COMPLETE);
  });

  it("counts as withheld from a reader who may not read it", async () => {
    const run = folderOf(await filesOf(MESSAGES));
    const { file } = DISK;
    const denied = { head: () => Promise.reject(new Refusal("input.unreadable", "permission denied")) };
    const spy = vi.spyOn(DISK, "file").mockImplementation((path) => (path.endsWith(CONTENT) ? denied : file(path)));
    const subject = await subjectAt(run);
    spy.mockRestore();
    expect([subject.exit_code, subject.content.opened, codesOf(subject)]).toEqual([0, 0, ["content.unreadable"]]);
  });

  it("is printed only when the reader asks", async () => {
    const run = folderOf(await filesOf(MESSAGES));
    const salt = parsed(text(join(run, CONTENT)))[0].salt;
    const policy = policyOf({
      rules: [{ id: "r", when: "action.name == 'mail'", after: "action.name == 'look'", per: "action.arguments.body" }],
    });
    const reports = [
      await explain(run, { policy }),
      (await open(run)).report,
      await compare(run, await runOf(pay("b"), result("b"))),
      await scan(run),
    ];
    const html = cli(["verify", run, "--policy", policy, "--format", "html"]);
    expect(html.status).toBe(5);
    expect(JSON.stringify(reports) + html.stdout).not.toContain("SECRET");
    for (const command of ["explain", "open"]) {
      const { stdout, status } = cli([command, run, "--show"]);
      expect([status, stdout.includes("SECRET é"), stdout.includes(salt)]).toEqual([0, true, false]);
    }
  });

  it("is opened a piece at a time", async () => {
    const files = await filesOf(MESSAGES);
    const [run, choice] = [folderOf(files), { request: "a", field: "arguments" }];
    const out = join(folderOf(), "out");
    expect(cli(["open", run, "--request", "a", "--field", "arguments", "--out", out]).status).toBe(0);
    expect(readFileSync(out, "utf8")).toBe('{"body":"SECRET é"}');
    expect((await open(run, { request: "after", show: true })).report.content).toBe("[]");
    expect((await open(run, { request: "#3", show: true })).report.content).toBe("1.5");
    const holding = async (json) => (await open(run, { ...choice, content: fileOf(json) })).report;
    expect(await holding('{ "body": "SECRET \\u00e9" }\n')).toMatchObject({ exit_code: 0, content_match: "rfc8785" });
    expect(await holding('{"body":"other"}')).toMatchObject({ exit_code: 1, findings: [{ code: "content.differs" }] });
    await expect(open(run, { content: out })).rejects.toThrow("choose one");
    await expect(open(run, { field: "argumnts" })).rejects.toThrow('did you mean "arguments"');
    await expect(open(folderOf(withoutLines(files, "SECRET")), choice)).rejects.toThrow("deleted or withheld");
    const changed = folderOf({ ...files, [CONTENT]: files[CONTENT].replace("SECRET", "SECRE7") });
    expect((await open(changed, { ...choice, show: true })).report).toMatchObject({ exit_code: 1, opens: false });
  });

  it("is listed although an event's id is no string", async () => {
    const files = rechained(await filesOf(MESSAGES), (events) => Object.assign(events[1].data, { request_id: [{}] }));
    const { stdout, stderr } = cli(["open", folderOf(withoutLines(files, "SECRET"))]);
    expect([stdout.includes("4 of 5 open"), stderr]).toEqual([true, ""]);
  });

  it.skipIf(process.platform !== "linux")("has a worksheet that gets the commitment with standard tools", async () => {
    const { report } = await open(folderOf(await filesOf(MESSAGES)), { request: "#2", worksheet: true });
    const { stdout } = spawnSync("sh", { input: report.worksheet.join("\n"), encoding: "utf8" });
    expect(`f1220${stdout.slice(0, 64)}`).toBe(report.commitments[0].commitment);
  });

  it("is scanned, and held to the allowlist as the recorder reads it", async () => {
    const found = async (run, capture) =>
      (await scan(run, { policy: policyOf({ capture }) })).scanned[0].findings.map(
        ({ code, file, field }) => `${code} ${file} ${field}`,
      );
    const run = folderOf(await filesOf(MESSAGES));
    expect(await found(run, { forbidden_values: ["SECRET"] })).toEqual(["scan.forbidden content.jsonl content.body"]);
    const allow = ["pay.*", "mail.arguments.to", "mail.result", "after.state"];
    expect(await found(run, { allow })).toEqual(["scan.not-allowed content.jsonl arguments.body"]);
    const packed = folderOf({ [LOG]: text(join(run, LOG)), [`${CONTENT}.gz`]: gzipSync(text(join(run, CONTENT))) });
    expect(await found(packed, { allow })).toEqual(["scan.not-allowed content.jsonl.gz arguments.body"]);
    const halves = await runOf(request("a", "pay", "\ud800"), result("a", "\ud800 SECRET"));
    expect(await found(halves, { allow })).toEqual([]);
    expect(await found(halves, { forbidden_values: ["SECRET"] })).toHaveLength(1);
    for (const entries of [allow, []]) {
      const policy = policyOf({ capture: { allow: entries } });
      expect(await found(folderOf(await filesOf(MESSAGES, { policy })), { allow: entries })).toEqual([]);
    }
  });
});

describe("the list in a recorded run's handover", () => {
  async function handoverWith(change) {
    const files = withoutLines(await filesOf([pay("a"), result("a"), pay("b"), result("b"), END]), '"request_id":"b"');
    const list = {
      schema: "evidence-handover/1",
      id: "h",
      filter: { request: "a" },
      source: { actions: 2, undecided: 0, lifecycle: "complete" },
      actions: [{ id: "a", name: "pay", time: parsed(files[LOG])[1].timestamp }],
    };
    change(list);
    const subject = await subjectAt(folderOf({ ...files, "handover.json": JSON.stringify(list) }));
    return [subject.exit_code, errorsOf(subject)];
  }

  it.each([
    ["is as it was written", () => {}],
    ["was made before the run ended", (list) => Object.assign(list.source, { actions: 1, lifecycle: "incomplete" })],
    ["is some other file of that name", (list) => Object.assign(list, { schema: "shift-notes", actions: 1 })],
  ])("passes if it %s", async (_, change) => expect(await handoverWith(change)).toEqual([0, []]));

  it.each([
    ["omits an action", (list) => list.actions.pop()],
    ["adds one", (list) => list.actions.push({ ...list.actions[0], id: "z" })],
    ["miscounts the source", (list) => list.source.actions--],
  ])("fails if it %s", async (_, change) => expect(await handoverWith(change)).toEqual([1, ["handover.differs"]]));

  it("fails if it renames an action, and is refused if it is malformed", async () => {
    expect((await handoverWith((list) => Object.assign(list.actions[0], { name: "read" })))[0]).toBe(1);
    expect((await handoverWith((list) => delete list.actions))[0]).toBe(2);
  });
});
