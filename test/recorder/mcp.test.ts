import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { MESSAGE_LIMIT } from "../../src/recorder/message.js";
import { folderOf, text } from "../support/index.js";
import {
  actionsAt,
  COMPLETE,
  call,
  contentOf,
  eventsOf,
  INCOMPLETE,
  linesOf,
  record,
  runIn,
  SERVER,
  start,
  typesOf,
  verdictsAt,
} from "./support.js";

const ask = (id, method, params = {}) => ({ jsonrpc: "2.0", id, method, params });
const cancel = (requestId) => ({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });
const fatesAt = async (run) => (await actionsAt(run)).map(({ name, fate }) => `${name} ${fate}`);

/** `seen` is what reached the server. */
function proxy(messages, flags = []) {
  const file = join(folderOf(), "seen");
  const done = record(messages, [...flags, "--", ...SERVER, file]);
  return Object.assign(done, { seen: existsSync(file) ? readFileSync(file, "latin1") : "" });
}

/** Waits for an answer to each message before the next. Gives the run. */
async function talk(messages, flags = []) {
  const session = start([...flags, "--", ...SERVER]);
  for (const message of messages) await session.ask(message);
  await session.finish();
  return runIn(session.parent);
}

describe("the MCP proxy", () => {
  it("passes every byte on unchanged, in both directions", async () => {
    const banner = ["a banner, which is not JSON", '{ "method":"notifications/progress", "params":{"progress":1.0}}\r'];
    const input = linesOf([
      '{ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {"n": 1.0, "s": "\\u00e9", "n": 2} }\r',
      "",
      `{"id":1,"method":"tools\\/call","params":{"name":"t","arguments":{"n":12345678901234567890,"s":"\\ud800","first":${JSON.stringify(banner)}}}}`,
    ]);
    const { seen, stdout, run, status } = proxy(Buffer.from(input));
    expect([seen, status]).toEqual([input, 0]);
    expect(stdout).toContain(linesOf(banner));
    expect(contentOf(run)).toContain('"n":12345678901234567890,"s":"\\ud800"');
    expect(await verdictsAt(run)).toEqual(COMPLETE);
  });

  it("has a call on disk before the server sees it, and its result before the client does", async () => {
    const session = start(["--", ...SERVER]);
    const { result } = await session.ask(call(1, "look", { log: session.parent }));
    expect(result.content[0].text).toContain('"action":"look"');
    expect(typesOf(runIn(session.parent))).toEqual(["run_started", "tool_request", "tool_result"]);
    expect(await session.finish()).toBe(0);
  });

  it('pairs concurrent calls with their answers, where 1, "1" and a request from the server differ', async () => {
    const theServers = [ask(1, "roots/list"), ask("1", "ping")];
    const { run } = proxy([
      call(1, "slow", { after: 100, result: { is: "number" }, first: theServers }),
      call("1", "quick", { result: { is: "string" } }),
      { jsonrpc: "2.0", id: 1, result: { roots: [] } },
      call(2, "wrong", { error: "no such tool" }),
      call(3, "broken", { result: { isError: true, content: [{ type: "text", text: "it broke" }] } }),
      '{"id":9007199254740993,"method":"tools/call","params":{"name":"rounded"}}',
    ]);
    expect(await actionsAt(run)).toMatchObject([
      { name: "slow", fate: "executed", result: { is: "number" } },
      { name: "quick", fate: "executed", result: { is: "string" } },
      { name: "wrong", fate: "failed", error: "no such tool" },
      { name: "broken", fate: "failed", error: "it broke" },
      { name: "rounded", fate: "executed", arguments: {} },
    ]);
    expect(await verdictsAt(run)).toEqual(COMPLETE);
  });

  it("declares that it sees no decision or approval", async () => {
    const { run } = proxy([call(1, "refund")]);
    const rules = [{ id: "approved", when: "action.name == 'refund'", require: "action.approved_by == 'boss'" }];
    expect(await verdictsAt(run, { rules })).toEqual([true, "complete", "unknown", 3]);
  });

  it("ends a cancelled call, and one with no id, with the fate unknown", async () => {
    const { run } = proxy([
      call(1, "a", { silent: true }),
      call(2, "b", { after: 50 }),
      cancel(1),
      cancel(2),
      cancel(9),
      call(undefined, "c"),
    ]);
    expect([await fatesAt(run), await verdictsAt(run)]).toEqual([["a unknown", "b unknown", "c unknown"], COMPLETE]);
  });

  it("lets an id be used again once it is answered, and not before", async () => {
    const session = start(["--", ...SERVER]);
    await session.ask(call(1, "a"));
    await session.ask(call(1, "b"));
    session.send(call(2, "c", { silent: true }), ask(3, "ping", { silent: true }));
    for (const clash of [call(2, "d"), ask(2, "ping"), call(3, "e")])
      expect((await session.ask(clash)).error.message).toContain("still unanswered");
    await session.finish();
    expect(await fatesAt(runIn(session.parent))).toEqual(["a executed", "b executed", "c unknown"]);
  });

  it("keeps an id taken until the last answer under it has come, even after a cancellation", async () => {
    const session = start(["--", ...SERVER]);
    const silent = { silent: true };
    const late = (id) => session.ask({ method: "say", params: { first: [{ id, result: { is: "late" } }] } });
    session.send(call(1, "a", silent), cancel(1), ask(2, "ping", silent), cancel(2));
    session.send(ask(3, "ping", silent), ask(3, "ping", silent));
    await late(3);
    for (const id of [1, 2, 3]) {
      expect((await session.ask(call(id, "early"))).error.message).toContain("still unanswered");
      await late(id);
      await session.ask(call(id, `t${id}`, { result: { is: "own" } }));
    }
    await session.finish();
    const results = (await actionsAt(runIn(session.parent))).map(({ result }) => result?.is);
    expect(results).toEqual([undefined, "own", "own", "own"]);
  });

  const listing = (id, readOnlyHint, name = "t") =>
    ask(id, "tools/list", { result: { tools: [{ name, annotations: { readOnlyHint, idempotentHint: true } }] } });
  const changed = { method: "say", params: { first: [{ method: "notifications/tools/list_changed" }] } };

  it.each([
    ["was listed as read-only, on any page", 0, [listing(7, true), listing(8, false, "other")]],
    ["was listed so by a server that nobody vouches for", 3, [listing(7, true)], []],
    ["was never listed", 3, [listing(7, true, "other")]],
    ["is only idempotent", 3, [listing(7, undefined)]],
    ["has a hint that is not true", 3, [listing(7, "false")]],
    ["was listed again without the hint", 3, [listing(7, true), listing(8, false)]],
    ["may have changed since it was listed", 3, [listing(7, true), changed]],
  ])("gives the retry of a tool that %s the exit code %i", async (_, code, before, flags = ["--trust-read-only"]) => {
    const run = await talk([...before, call(1, "t", { error: "no" }), call(2, "t", { error: "no" })], flags);
    expect((await verdictsAt(run))[3]).toBe(code);
    expect(await verdictsAt(run, { rules: [{ id: "r", when: "action.name == 't'" }] })).toContain("unknown");
  });

  it.each([
    [{ code: -32042, data: { elicitations: [{ mode: "url" }] } }, ["pay executed"], 0],
    [{ code: -32022, data: { supported: ["2026-07-28"] } }, ["pay executed"], 0],
    [{ code: -32042 }, ["pay failed", "pay executed"], 3],
  ])("takes the call after the error %j for another round only if MCP asks for one", async (error, fates, code) => {
    const run = await talk([call(1, "pay", {}, { _meta: { error } }), call(2, "pay")]);
    expect([await fatesAt(run), (await verdictsAt(run))[3]]).toEqual([fates, code]);
  });

  it("takes no result of an unknown type for a success", async () => {
    const calls = ["complete", null, "deferred"].map((resultType, id) => call(id, "t", { result: { resultType } }));
    expect(await fatesAt(await talk(calls))).toEqual(["t executed", "t executed", "t failed"]);
  });

  it("ends a task by its state wherever that is told, and follows one that outlives its cancellation", async () => {
    const old = (taskId, more) => call(taskId, taskId, { result: { task: { taskId, ...more } } }, { task: {} });
    const run = await talk([
      old("at once", { status: "failed", statusMessage: "no quota" }),
      old("listed"),
      ask(1, "tasks/list", { result: { tasks: [{ taskId: "listed", status: "cancelled" }] } }),
      call(2, "stubborn", { result: { resultType: "task", taskId: "s" } }),
      ask(3, "tasks/result", { taskId: "s", error: "Method not found" }),
      ask(4, "tasks/cancel", { taskId: "s", result: {} }),
      ask(5, "tasks/get", { taskId: "s", result: { status: "completed", result: { n: 1 } } }),
    ]);
    expect([await actionsAt(run), await verdictsAt(run)]).toMatchObject([
      [{ fate: "failed", error: "no quota" }, { fate: "unknown" }, { fate: "executed", result: { n: 1 } }],
      COMPLETE,
    ]);
  });

  it.skipIf(process.platform === "win32")("closes the input of a server that closes its output", async () => {
    const session = start(["--", "sh", "-c", "exec cat > /dev/null"]);
    expect([(await session.closed)[0], await verdictsAt(runIn(session.parent))]).toEqual([0, COMPLETE]);
  });

  it("records each call of a batch", async () => {
    const { run, answers } = proxy([[call(1, "a"), ask(2, "ping"), call(3, "b")]]);
    expect([await fatesAt(run), answers[0].length]).toEqual([["a executed", "b executed"], 3]);
  });

  it("follows a call through a round of input, as one action", async () => {
    const session = start(["--", ...SERVER]);
    const _meta = { result: { resultType: "input_required", requestState: "s" } };
    await session.ask(call(1, "pay", { n: 1 }, { _meta }));
    await session.ask(call(2, "pay", { n: 2 }, { requestState: "s" }));
    await session.ask(call(3, "pay", { n: 1 }, { requestState: "s", inputResponses: { a: "SECRET" } }));
    await session.ask(call(4, "left", {}, { _meta }));
    await session.finish();
    const run = runIn(session.parent);
    expect([await fatesAt(run), await verdictsAt(run)]).toEqual([
      ["pay executed", "pay executed", "left unknown"],
      COMPLETE,
    ]);
    expect(typesOf(run)).toContain("tool_resumed");
    expect(contentOf(run)).not.toContain("SECRET");
  });

  it("takes a task's result, not its handle, for the call's", async () => {
    const session = start(["--", ...SERVER]);
    const handle = (taskId) => ({ result: { resultType: "task", taskId } });
    for (const message of [
      call(1, "old", { result: { task: { taskId: "o" } } }, { task: {} }),
      ...["new", "failed", "dropped", "forgotten"].map((name) => call(name, name, handle(name))),
      ask(2, "tasks/get", { taskId: "o", result: { status: "completed" } }),
      ask(3, "tasks/result", { taskId: "o", result: { n: 1 } }),
      ask(4, "tasks/get", { taskId: "new", result: { status: "working" } }),
      ask(5, "tasks/get", { taskId: "new", result: { status: "completed", result: { n: 2 } } }),
      ask(6, "tasks/get", { taskId: "failed", result: { status: "failed", error: { message: "no" } } }),
      ask(7, "tasks/cancel", { taskId: "dropped", result: {} }),
    ])
      await session.ask(message);
    await session.finish();
    const run = runIn(session.parent);
    expect((await actionsAt(run)).map(({ fate, result }) => [fate, result])).toEqual([
      ["executed", { n: 1 }],
      ["executed", { n: 2 }],
      ...["failed", "unknown", "unknown"].map((fate) => [fate, undefined]),
    ]);
    expect(await verdictsAt(run)).toEqual(INCOMPLETE);
  });

  it("takes a task's result from a notice too", async () => {
    const first = [
      { id: 1, result: { resultType: "task", taskId: "t" } },
      { method: "notifications/tasks", params: { taskId: "t", status: "completed", result: { n: 1 } } },
    ];
    const { run } = proxy([call(1, "pushed", { silent: true, first })]);
    expect(await actionsAt(run)).toMatchObject([{ fate: "executed", result: { n: 1 } }]);
  });

  it("marks what it cannot read of an answer, and passes that on", async () => {
    const answers = ['{"id":1,"result":{"a":1,"a":2}}', `{"result":${"[".repeat(600)}${"]".repeat(600)},"id":2}`];
    const { run, stdout } = proxy(answers.map((line, at) => call(at + 1, `t${at}`, { silent: true, first: [line] })));
    expect([stdout, await fatesAt(run)]).toEqual([linesOf(answers), ["t0 executed", "t1 failed"]]);
    expect(contentOf(run)).toContain('{"a":{"[withheld]":"unreadable"}}');
  });

  const inner = JSON.stringify(call(1, "SECRET"));
  const params = '"params":{"name":"SECRET"}';
  const AMBIGUOUS = [
    `{"id":1,"method":"ping","method":"tools/call",${params}}`,
    `{"id":1,"method":"tools/call","method":"ping",${params}}`,
    `{"id":1,"method":"ping","Method":"tools/call",${params}}`,
    `{"id":1,"method\\u0000":"tools/call",${params}}`,
    `{"id":1,"method":"tools/call","params":{"name":"a"},"param\\u017f":{"name":"SECRET"}}`,
    '{"id":1,"method":"tools/call","params":{"name":"a","NAME":"SECRET"}}',
    '{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"p":"a","p":"SECRET"}}}',
    '{"id":1,"method":"tools/call","params":{"name":["SECRET"]}}',
    '{"id":1,"method":"tools/call","params":["SECRET",{}]}',
    `{"id":1,"method":["tools/call"],${params}}`,
    `{"id":1,"method":"Tools/Call ",${params}}`,
    `{"id":1,"method":"tools/\xffcall",${params}}`,
    `{"id":1,"__proto__":${inner}}`,
    `{"id":1,"method":"ping","params":\r${inner}\r}`,
    `{"id":1,"method":"ping"}${inner}`,
    `\xef\xbb\xbf${inner}`,
    `[[${inner}]]`,
    `[${inner},${inner}]`,
    `/**/${inner}`,
    '{"id":1,"method":',
    `"tools/call",${params}}`,
  ];
  const ambiguous = Buffer.from(linesOf(AMBIGUOUS), "latin1");

  it("refuses whatever a server might read as another call, and goes on", async () => {
    const last = linesOf([call(2, "fine")]);
    const { seen, answers, stdout, stderr, run } = proxy(Buffer.concat([ambiguous, Buffer.from(last)]));
    expect(seen).toBe(last);
    expect(answers.map((answer) => "error" in [answer].flat()[0])).toEqual([...AMBIGUOUS.map(() => true), false]);
    expect([answers[0].id, stdout.includes('"id":null')]).toEqual([1, false]);
    expect(stdout + stderr).not.toContain("SECRET");
    expect([await fatesAt(run), await verdictsAt(run)]).toEqual([["fine executed"], COMPLETE]);
  });

  it("passes those on under --best-effort, and the run is incomplete", async () => {
    const { seen, stderr, run } = proxy(ambiguous, ["--best-effort"]);
    expect(seen).toBe(ambiguous.toString("latin1"));
    expect(stderr).toContain("passed on without a record");
    expect(stderr).not.toContain("SECRET");
    expect(typesOf(run).filter((type) => type === "recording_gap")).toHaveLength(AMBIGUOUS.length);
    expect(await verdictsAt(run, { rules: [{ id: "none", when: "action.name == 'SECRET'" }] })).toEqual([
      true,
      "incomplete",
      "unknown",
      4,
    ]);
  });

  const oversized = () => [
    { method: "tools/call", params: { name: "up", arguments: { text: '"}'.padEnd(MESSAGE_LIMIT) } }, id: "last" },
    call(2, "down", { size: MESSAGE_LIMIT }),
    call(3, "large", { size: 5_000_000, after: 10 }),
  ];
  const sizesOf = (answers) =>
    answers.map(({ id, result, error }) => [id, error?.message ?? result.content[0].text.length]);

  it("refuses a message past the limit from either side, and the run goes on", async () => {
    const { answers, run } = proxy(oversized());
    expect(sizesOf(answers)).toEqual([
      ["last", "tallwright: the message is over the limit of 32 MiB"],
      [2, "tallwright: the server's message is over the limit of 32 MiB"],
      [3, 5_000_000],
    ]);
    expect([await fatesAt(run), await verdictsAt(run)]).toEqual([["down failed", "large executed"], COMPLETE]);
  });

  it("passes a message past the limit on under --best-effort", async () => {
    const { answers, run } = proxy(oversized(), ["--best-effort"]);
    expect(Object.fromEntries(sizesOf(answers))).toEqual({ last: 4, 2: MESSAGE_LIMIT, 3: 5_000_000 });
    expect(await verdictsAt(run)).toEqual(INCOMPLETE);
  });

  it.each([
    [{ exit: 7 }, 7],
    [{ signal: "SIGKILL" }, 137],
  ])("passes on the stderr and the exit code of a server that dies by %j", async (how, code) => {
    const session = start(["--", ...SERVER]);
    session.send(call(1, "fatal", { ...how, stderr: "last words\n" }));
    expect([(await session.closed)[0], session.stderr]).toEqual([code, expect.stringMatching(/^last words\n/)]);
    expect(await verdictsAt(runIn(session.parent))).toEqual(INCOMPLETE);
  });

  it.each([
    [0, COMPLETE],
    [1, INCOMPLETE],
  ])("completes the run only if a server that leaves between calls leaves with 0: %i", async (exit, verdicts) => {
    const session = start(["--", ...SERVER]);
    session.send(ask(1, "ping", { exit }));
    expect([(await session.closed)[0], await verdictsAt(runIn(session.parent))]).toEqual([exit, verdicts]);
  });

  it.each([
    [{}, 143],
    [{ linger: true }, 137],
  ])("ends the run and the server on a signal, with a server that has %j", async (args, code) => {
    const session = start(["--", ...SERVER]);
    await session.ask(call(1, "t", args));
    session.child.kill("SIGTERM");
    expect([(await session.closed)[0], await verdictsAt(runIn(session.parent))]).toEqual([code, COMPLETE]);
  });

  it("ends the run when the client closes, though the server lingers", async () => {
    const session = start(["--", ...SERVER]);
    await session.ask(call(1, "t", { linger: true }));
    session.child.stdin.end();
    await expect.poll(() => session.stderr, { timeout: 20_000 }).toContain(eventsOf(runIn(session.parent))[0].run_id);
    expect(text(join(runIn(session.parent), "events.jsonl"))).toContain("run_completed");
    session.child.kill("SIGTERM");
    await session.closed;
  });
});
