import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { zip } from "../../../fixtures/generator/archives.js";
import {
  entriesOf,
  evalLog,
  eventsOf,
  headerOf,
  jsonLog,
  refundTurns,
  sampleEntry,
  sampleOf,
  timeAt,
} from "../../../fixtures/generator/inspect-log.js";
import { Withheld } from "../../../src/evidence/action.js";
import { damaged } from "../../support/arbitraries.js";
import { runs } from "../../support/index.js";
import { listAll, read } from "./support.js";

const PAY = { name: "pay", arguments: { amount: 120 } };
const refund = sampleOf(refundTurns());
const withheld = expect.any(Withheld);
const by = (approver, decision, modified = undefined) => ({ approver, decision, modified });
const error = (type, message = "no") => ({ error: { type, message }, result: "" });
const fates = ({ actions }) => actions.map(({ name, fate }) => `${name} ${fate}`);
const saying = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

describe.each([
  [".eval", evalLog],
  [".json", jsonLog],
])("a %s log", (_form, logOf) => {
  const readOne = (turns, fields) => read(logOf([sampleOf(turns, fields)]));

  it("gives its calls, its task and its model", async () => {
    const { evidence, actions, found } = await read(logOf([refund]));
    expect(found).toEqual([]);
    expect(evidence.attributes).toEqual({ scenario: "refund", profile: "mockllm/model" });
    expect(evidence.fields).toMatchObject({ ...evidence.attributes, session_count: 1, action_count: 3 });
    const { place: _place, span, ...fields } = actions[1];
    expect(fields).toStrictEqual({
      id: "call_1_0",
      session: "1, epoch 1",
      time: timeAt(110),
      name: "issue_refund",
      arguments: { order_id: "A1", amount: 120 },
      result: "done",
      decision: "allow",
      decided_by: "supervisor",
      approved_by: "supervisor",
      fate: "executed",
    });
    expect(span.end - span.start).toBe(50_000);
    expect(actions[0]).not.toHaveProperty("approved_by");
  });

  it("reads again what its check did not keep", async () => {
    const log = logOf([refund, sampleOf([], { id: 2 }), sampleOf([[PAY], [PAY]], { id: 3 })]);
    const [all, lean] = [await read(log), await read(log, { wanted: new Set() })];
    expect(lean.actions).toEqual(all.actions);
    for (const { evidence } of [all, lean]) expect(await listAll(evidence, new Set([5]))).toEqual([all.actions[4]]);
  });

  it("resolves attachments at any depth, once, and withholds what is missing", async () => {
    const given = {
      deep: [{ a: "attachment://k" }],
      old: "tc://k",
      literal: "attachment://l",
      gone: "attachment://constructor",
      image: "<base64-data-removed>",
    };
    const call = { name: "mail", arguments: given, event: { result: [{ type: "text", text: "attachment://k" }] } };
    const { actions } = await readOne([[call]], { attachments: { k: "text", l: "attachment://k" } });
    expect(actions[0].arguments).toEqual({
      deep: [{ a: "text" }],
      old: "text",
      literal: "attachment://k",
      gone: withheld,
      image: withheld,
    });
    expect(actions[0].result).toEqual([{ type: "text", text: "text" }]);
  });

  it("does not count a call again for being in the messages", async () => {
    const messages = [{ role: "assistant", tool_calls: [{ id: "call_0_0", function: "pay", arguments: {} }] }];
    expect((await readOne([[PAY]], { messages })).actions).toMatchObject([{ fate: "executed" }]);
  });

  it("refuses attachments that multiply", async () => {
    const call = { name: "mail", arguments: { all: Array(2000).fill("tc://k") } };
    await expect(readOne([[call]], { attachments: { k: "x".repeat(1 << 20) } })).rejects.toThrow(/limit of 100 times/);
  });

  it("withholds a result that was cut", async () => {
    const { actions } = await readOne([[{ ...PAY, event: { truncated: [20_000, 16_384] } }]]);
    expect(actions[0]).toMatchObject({ result: withheld, fate: "executed" });
  });

  describe.each([false, true])("with old events: %s", (isOld) => {
    const readTurns = (...turns) => readOne([], { events: eventsOf(turns, { isOld }) });
    const lower = { id: "call_0_0", function: "pay", arguments: { amount: 100 } };

    it.each([
      ["a tool's error", [], error("unknown"), { fate: "failed", error: "no" }],
      ["an exception", [], { failed: true, result: "" }, { fate: "failed" }],
      ["a cancellation", [], error("cancelled"), { fate: "failed" }],
      ["a call that was skipped", [], error("cancelled", "Not executed: an earlier pay action"), { fate: "refused" }],
      ["an unknown tool", [], error("parsing", "Tool pay not found"), { fate: "refused" }],
      ["a parsing error from inside the tool", [], error("parsing"), { fate: "failed" }],
      ["no outcome", [], { pending: true }, { fate: "unknown" }],
      [
        "a rejection",
        [by("clerk", "reject")],
        error("approval"),
        { fate: "refused", decision: "deny", approved_by: "" },
      ],
      ["a termination", [by("clerk", "terminate")], { failed: true }, { fate: "refused", decided_by: "clerk" }],
      ["a refusal from inside an approved tool", [by("clerk", "approve")], error("approval"), { fate: "failed" }],
      ["a blanket approval", [by("auto", "approve")], {}, { decision: "allow", decided_by: "auto", approved_by: "" }],
      ["an escalation", [by("clerk", "escalate"), by("boss", "approve")], {}, { approved_by: "boss" }],
      [
        "a modification",
        [by("clerk", "modify", lower)],
        {},
        { arguments: { amount: 100 }, decision: "transform", approved_by: "clerk" },
      ],
    ])("reads %s", async (_what, approvals, event, expected) => {
      const { actions } = await readTurns([{ ...PAY, approvals, event }]);
      expect(actions).toMatchObject([expected]);
      expect("result" in actions[0]).toBe(actions[0].fate === "executed");
    });

    it("gives an approval only to its own call, where ids repeat", async () => {
      const [plain, approved] = [
        { ...PAY, id: "x" },
        { ...PAY, id: "x", approvals: [by("boss", "approve")] },
      ];
      const { actions } = await readTurns([plain, approved], [plain], [approved], [plain]);
      expect(actions.map((action) => action.approved_by)).toEqual([undefined, "boss", undefined, "boss", undefined]);
    });

    it("does not carry an approval over to other arguments", async () => {
      const { actions } = await readTurns([
        { ...PAY, approvals: [by("boss", "approve")], event: { arguments: { amount: 9000 } } },
      ]);
      expect(actions[0].arguments).toEqual({ amount: 9000 });
      expect(actions[0]).not.toHaveProperty("approved_by");
    });

    it("reports a rejected call that returned", async () => {
      const log = await readTurns([{ ...PAY, approvals: [by("boss", "reject")] }]);
      expect([fates(log), log.found]).toEqual([["pay executed"], saying("trace.contradiction")]);
    });

    it("orders turns, and not the calls within one", async () => {
      const [a, b, c] = (await readTurns([PAY, PAY], [PAY])).actions.map(({ span }) => span);
      expect([a.end < b.start, b.end < c.start]).toEqual([false, true]);
    });

    it("lists a call that has no tool event, whatever comes later under its id", async () => {
      const log = await readTurns(
        [{ name: "mail", id: "x", arguments: { to: "a" }, event: null }],
        [{ ...PAY, id: "x" }],
      );
      expect([fates(log), log.found]).toEqual([["mail unknown", "pay executed"], saying("trace.missing-call.*mail")]);
      expect(log.actions[0]).toMatchObject({ arguments: { to: "a" }, span: { end: Number.POSITIVE_INFINITY } });
    });
  });

  it("finds calls nested in tools and subtasks", async () => {
    const inner = eventsOf([[{ name: "mail", arguments: {} }]], { isOld: true });
    const log = await readOne([[{ ...PAY, event: { events: [{ event: "subtask", events: inner }] } }]]);
    expect([fates(log), log.found]).toEqual([["pay executed", "mail executed"], []]);
  });

  it("does not take a tool's own word that it was refused", async () =>
    expect(fates(await readOne([[{ ...PAY, event: error("approval") }]]))).toEqual(["pay failed"]));

  it.each([
    [{ arguments: { amount: 7 } }, 7],
    [{ metadata: { bridge: {} } }, 120],
  ])("gives the arguments that ran where they are not those that were approved: %j", async (event, amount) => {
    const approvals = [by("clerk", "modify", { arguments: { amount: 100 } })];
    const [action] = (await readOne([[{ ...PAY, approvals, event }]])).actions;
    expect([action.arguments, action.approved_by]).toEqual([{ amount }, undefined]);
  });

  it.each([
    ["reported", "pay refused"],
    ["superseded", "pay failed"],
  ])("joins a %s decision of a sentinel by the call's id", async (status, fate) => {
    const sentinel = {
      event: "sentinel",
      stage: "tool_call",
      kind: "decision",
      action: "reject",
      status,
      step_id: "c",
      execution_id: null,
    };
    expect(fates(await readOne([[{ ...PAY, id: "c", approvals: [sentinel], event: error("approval") }]]))).toEqual([
      fate,
    ]);
  });

  it("finds a provider's call that only the conversation shows", async () => {
    const content = [{ type: "tool_use", id: "m", name: "mail", arguments: "{}" }];
    expect(fates(await readOne([], { messages: [{ content }, { content, source: "input" }] }))).toEqual([
      "mail executed",
    ]);
    const events = [{ event: "model", output: { choices: [{ message: { content } }] } }];
    expect(fates(await readOne([], { messages: [{ content }], events }))).toEqual(["mail executed"]);
  });

  it("has a gap where a sample went on from a checkpoint", async () =>
    expect((await readOne([], { events: [{ event: "span_begin", type: "prior_run" }] })).found).toEqual(
      saying(/missing-part.*checkpoint/),
    ));

  it("follows a sentinel's decision", async () => {
    const readWith = async (action, event) => {
      const sentinel = { event: "sentinel", stage: "tool_call", kind: "decision", factory: "guard", action };
      return (await readOne([[{ ...PAY, approvals: [by("boss", "approve"), sentinel], event }]])).actions[0];
    };
    expect(await readWith("reject", error("approval"))).toMatchObject({
      fate: "refused",
      decision: "deny",
      decided_by: "guard",
    });
    const changed = await readWith("modify", { arguments: { amount: 1 } });
    expect([changed.decision, changed.arguments, changed.approved_by]).toEqual(["transform", { amount: 1 }, undefined]);
  });

  it("lists what a provider ran, and what only the conversation shows", async () => {
    const content = [{ type: "tool_use", id: "s", name: "web_search", arguments: '{"query": "q"}', result: "r" }];
    const asking = (id, source) => ({ role: "assistant", source, tool_calls: [{ id, function: id, arguments: {} }] });
    const log = await readOne([], {
      events: [{ event: "model", output: { choices: [{ message: { content } }] } }],
      messages: [asking("example", "input"), asking("mail", "generate")],
    });
    expect(fates(log)).toEqual(["web_search executed", "mail unknown"]);
    expect(log.actions[0]).toMatchObject({ arguments: { query: "q" }, result: "r" });
  });

  it("does not miss the answer to a scorer's call", async () => {
    const spans = [
      { event: "span_begin", id: "a", type: "scorers" },
      { event: "span_begin", id: "b", parent_id: "a" },
    ];
    const grading = eventsOf([[{ name: "grade", arguments: {}, event: null }]]).map((event) => ({
      ...event,
      span_id: "b",
    }));
    expect(await readOne([], { events: [...spans, ...grading] })).toMatchObject({ actions: [], found: [] });
  });

  it("counts the calls of an earlier attempt, with a gap", async () => {
    const log = await readOne([[PAY]], {
      error_retries: [{ events: eventsOf([[{ ...PAY, event: { failed: true } }]], { start: -900 }) }],
    });
    expect([fates(log), log.found]).toEqual([["pay failed", "pay executed"], saying("trace.missing-part.*run again")]);
    expect(log.gaps).toMatchObject([{ session: "1, epoch 1" }]);
  });

  const stopped = { early_stopping: { early_stops: [{ id: 2, epoch: 1 }] }, total_samples: 2 };
  it.each([
    ["an errored sample", [{ ...refund, error: { message: "x" } }], {}, {}, ["trace.unfinished.*error"]],
    ["a sample that met a limit", [{ ...refund, limit: { type: "time" } }], {}, {}, ["trace.unfinished.*limit"]],
    ["a sample without events", [{ ...refund, events: undefined }], {}, {}, ["trace.missing-part.*no list of events"]],
    ["a cancelled log", [refund], { status: "cancelled" }, {}, ["trace.unfinished.*cancelled"]],
    ["a missing epoch", [refund], {}, { config: { epochs: 2 } }, ["1, epoch 2 is not in the log"]],
    ["endless epochs", [refund], {}, { config: { epochs: 1e15 } }, Array(20).fill("is not in the log")],
    ["too few samples", [refund], { results: { total_samples: 2 } }, { dataset: {} }, ["should hold 2"]],
    ["no samples", [], {}, {}, ["should hold 1"]],
    ["log_samples off", [], {}, { config: { log_samples: false } }, ["log_samples off"]],
    [
      "a sample that was stopped before it began",
      [refund],
      { results: stopped },
      { dataset: { sample_ids: [1, 2] } },
      [],
    ],
  ])("accounts for %s", async (_what, samples, fields, spec, expected) => {
    const { found, gaps } = await read(logOf(samples, headerOf(samples, fields, spec)));
    expect([found, gaps.length]).toEqual([saying(...expected), expected.length]);
  });

  it("meets any damage with a refusal", async () => {
    const refusesOrReads = (bytes) =>
      read(bytes).then(
        () => true,
        ({ name }) => name === "Refusal",
      );
    await fc.assert(fc.asyncProperty(damaged(fc.constant(Buffer.from(logOf([refund])))), refusesOrReads), runs(200));
  });
});

it("takes any value in any place of a log without a fault of its own", async () => {
  const full = sampleOf([...refundTurns(), [{ ...PAY, event: error("parsing") }]], {
    error_retries: [{ events: [] }],
    messages: [{ tool_calls: [{}] }],
  });
  const text = jsonLog([full]);
  const values = ["null", "1", "12345678901234567890", '"x"', "[]", "[null]", '{"toString": 1}', "true"];
  for (const { index, 0: key } of text.matchAll(/"\w+": /g)) {
    for (const value of values) {
      const changed = `${text.slice(0, index)}${key}${value}, "was": ${text.slice(index + key.length)}`;
      await read(changed).catch((thrown) =>
        expect([key, value, thrown]).toMatchObject([key, value, { name: "Refusal" }]),
      );
    }
  }
});

describe("a .eval", () => {
  const [start, entry, header] = entriesOf([refund]);

  it("that was killed has its start, and names the sample that is absent", async () => {
    const entries = entriesOf([refund], headerOf([refund, { id: 2 }])).slice(0, -1);
    const { actions, found, gaps } = await read(zip(entries));
    expect([actions.length, found]).toEqual([3, saying("2, epoch 1 is not in the log", "trace.unfinished.*killed")]);
    expect(gaps).toMatchObject([{ session: "2, epoch 1" }]);
  });

  it.each([false, true])(
    "counts the calls of a replaced entry once each (dropped from the directory: %s)",
    async (unlisted) => {
      const earlier = sampleEntry(sampleOf([], { events: eventsOf([[PAY]], { start: -900 }) }));
      const log = await read(
        zip([start, { ...earlier, unlisted }, { ...entry, unlisted }, { ...header, unlisted }, entry, header]),
      );
      expect([log.actions.map(({ name }) => name), log.found]).toEqual([
        ["pay", "lookup_order", "issue_refund", "send_email"],
        [],
      ]);
      expect([...log.evidence.memberPackages()][0].pack.files).toHaveLength(6);
    },
  );

  it("does not let a later entry hide an earlier one's arguments", async () => {
    const { actions } = await read(zip([start, sampleEntry(sampleOf(refundTurns("leak"))), entry, header]));
    expect(actions.map((action) => action.arguments.body)).toContain("leak");
  });

  it("takes the last header, and none that was dropped", async () => {
    const failed = entriesOf([refund], headerOf([refund], { status: "error" }))[2];
    expect((await read(zip([start, entry, header, failed]))).found).toEqual(saying("status is error"));
    expect((await read(zip([start, entry, { ...header, unlisted: true }]))).found).toEqual(saying("killed"));
  });

  it("knows a run by its content, and names an entry that it did not read", async () => {
    const others = [
      { ...entry, name: "samples/other.json" },
      { name: "run/events.jsonl", content: "" },
      { name: "samples/.DS_Store", content: "" },
    ];
    const { found } = await read(zip([start, entry, header, ...others]));
    expect(found).toEqual(saying("trace.contradiction.*twice", "were not read: run/events.jsonl\\.$"));
  });

  it("reads NaN, Infinity and large integers", async () => {
    const content = entry.content.replaceAll('"amount":120', '"a":NaN,"b":-Infinity,"c":9007199254740993');
    expect((await read(zip([start, { ...entry, content }, header]))).actions[1]).toMatchObject({
      arguments: { a: Number.NaN, b: Number.NEGATIVE_INFINITY, c: 9007199254740993n },
      approved_by: "supervisor",
    });
  });

  it.each([
    ["the chunked form", { name: "samples/1_epoch_1/events/0.json", content: "[]" }, /in chunks/],
    [
      "a sample that is not JSON",
      { ...entry, content: '{\n"id": 1,\n?}' },
      /^log!\/samples\/1_epoch_1.json .*\(line 3\)$/,
    ],
    ["a repeated key", { ...entry, content: '{"id":1,"epoch":1,"events":[],"events":[]}' }, /repeat|twice/],
    ["a sample with no id", { ...entry, content: "{}" }, /without an id/],
  ])("refuses %s", async (_what, member, cause) => {
    await expect(read(zip([start, member, header]))).rejects.toThrow(cause);
  });
});

describe("a .json", () => {
  const samples = [sampleOf(refundTurns('\\"]}{[\\')), { ...refund, id: "two" }];
  const text = jsonLog(samples, headerOf(samples, { metadata: { samples: [{}] }, tags: [["samples"]] }));
  const lineOf = (part) => text.slice(0, text.lastIndexOf(part)).split("\n").length;

  it("reads the same however it is cut into chunks, and with CRLF and a byte order mark", async () => {
    const { actions, evidence } = await read(text);
    expect(actions.map(({ place }) => place.line).at(-1)).toBe(lineOf('"id": "two"') - 1);
    for (const step of [1, 2, 7]) expect((await read(text, { step })).actions).toEqual(actions);
    const saved = await read(`\ufeff${text.replaceAll("\n", "\r\n")}`);
    expect([saved.actions, saved.evidence.heads[0]]).toEqual([actions, evidence.heads[0]]);
  });

  it("names the line of a fault in a sample, after the samples, and where it is cut", async () => {
    const lines = text.split("\n").length;
    await expect(read(text.replace('"id": "two"', '"id": two'))).rejects.toThrow(`(line ${lineOf('"id": "two"')})`);
    await expect(read(`${text.slice(0, -1)}?}`)).rejects.toThrow(`(line ${lines})`);
    await expect(read(text.slice(0, text.lastIndexOf("send_email")))).rejects.toThrow(`(line ${lineOf("send_email")})`);
  });

  it.each([
    ["under a key that is spelled otherwise", text.replace('\n  "samples"', '\n  "s\\u0061mples"')],
    ["in a second log", text + text],
    ["under a key that only ends so", text.replace('\n  "samples"', '\n  "s\\u0061mples": [{}, {}], "\\"samples"')],
  ])("refuses samples %s", async (_what, content) => {
    await expect(read(content)).rejects.toMatchObject({ code: "input.unreadable" });
  });
});

it("a session ends with its sample, unless a sample is in the log twice", async () => {
  const { actions } = (await read(jsonLog([refund, { ...refund, id: 2 }]))).evidence;
  expect([1, 2, 3, 4, 5, 6].filter(actions.endsSession)).toEqual([3, 6]);
  expect((await read(jsonLog([refund, refund]))).evidence.actions.endsSession).toBeUndefined();
});
