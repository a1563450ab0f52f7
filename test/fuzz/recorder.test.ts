import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import {
  contentOf,
  END,
  eventsOf,
  linesOf,
  parsed,
  rechained,
  request,
  result,
  runIn,
  call as toolCall,
} from "../recorder/support.js";
import { cli, folderOf } from "../support/index.js";
import { call, fuzz, HEAP_CAP, TIME_CAP_MS } from "./capped.js";
import { readEveryWay } from "./commands.js";
import { changedLines, edited, spelledLines } from "./edits.js";

/** A process is slow to start, so each gets many lines. Most are changed, each apart from the others. */
function streamOf(messagesFor) {
  const rounds = Array.from({ length: 25 }, (_, round) => changedLines(spelledLines(messagesFor(round))));
  return fc
    .tuple(...rounds)
    .map((parts) => ({ input: Buffer.concat(parts.flatMap((part) => [Buffer.from(part), Buffer.from("\n")])) }));
}

function record(folder, input, ...args) {
  const options = { input, timeout: TIME_CAP_MS, killSignal: "SIGKILL", env: { NODE_OPTIONS: HEAP_CAP } };
  const { status, stdout, stderr } = cli(["record", join(folder, "runs"), ...args], options);
  expect(stdout + stderr).not.toMatch(/input\.internal|Cannot read propert|is not a function|\n {4}at /);
  expect(status, stderr).toBe(0);
  return { stdout, run: runIn(join(folder, "runs")) };
}

async function expectValid(run) {
  const { subjects } = await call("verify", run, {});
  expect(subjects[0].evidence_valid, JSON.stringify(subjects[0].findings)).toBe(true);
  await call("explain", run, { show: true });
  await call("scan", run, {});
}

const steps = (n) => [
  request(`a${n}`, "pay", { amount: n }, { actor: "agent", resource: "r", destination: "d", idempotency_key: "k" }),
  { type: "decision", id: `a${n}`, decision: "transform", by: "gate", arguments: { amount: 1 } },
  { type: "error", id: `a${n}`, message: "late" },
  request(`b${n}`, "pay", {}, { retry_of: `a${n}`, parent: `a${n}` }),
  { type: "approval", id: `b${n}`, approved: true, by: "desk" },
  result(`b${n}`, { paid: [true] }),
  { type: "receipt", id: `b${n}`, committed: true },
  { type: "cancel", id: `a${n}` },
  { type: "snapshot", name: `s${n}`, state: { n } },
];

fuzz(
  "the line protocol writes what it acknowledges, and nothing else",
  1,
  streamOf(steps),
  async (folder, { input }) => {
    const { stdout, run } = record(folder, Buffer.concat([input, Buffer.from(spelledLines([END]))]));
    const acknowledged = parsed(stdout).filter(({ ok }) => ok);
    expect(acknowledged.map(({ hash }) => hash)).toEqual(
      eventsOf(run)
        .slice(1)
        .map(({ record_hash }) => record_hash),
    );
    await expectValid(run);
  },
);

const { run: whole } = record(folderOf(), linesOf([...steps(1), END]));
const files = { "events.jsonl": linesOf(eventsOf(whole)), "content.jsonl": contentOf(whole) };

fuzz(
  "a recorded run whose events were changed before they were hashed is read to a verdict",
  10,
  edited(eventsOf(whole)).map((changed) =>
    rechained(files, (events) => events.splice(0, events.length, ...[changed].flat().map(Object))),
  ),
  async (folder) => {
    await readEveryWay(folder);
    await call("open", folder, { show: true });
  },
);

/** It notes each line, and answers a request with whatever its `_meta` holds. */
const SERVER = `
  require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
    require("node:fs").appendFileSync(process.argv[1], line + "\\n");
    try {
      for (const { id, params } of [JSON.parse(line)].flat()) console.log(JSON.stringify({ id, ...params._meta }));
    } catch {}
  });`;

const exchange = (n) => [
  toolCall(
    `a${n}`,
    "pay",
    { amount: n },
    { _meta: { result: { content: [{ type: "text", text: "paid" }], isError: false } } },
  ),
  [toolCall(`b${n}`, "pay", {}, { _meta: { error: { code: -1, message: "no" } } })],
  toolCall(`c${n}`, "slow", {}, { task: {}, _meta: { result: { task: { taskId: `t${n}`, status: "working" } } } }),
  {
    jsonrpc: "2.0",
    id: `d${n}`,
    method: "tasks/result",
    params: { taskId: `t${n}`, _meta: { result: { content: [] } } },
  },
  toolCall(`e${n}`, "ask", {}, { _meta: { result: { resultType: "input_required", requestState: "s" } } }),
  { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: `c${n}` } },
];

function callsIn(line) {
  try {
    return [JSON.parse(line)].flat().filter((message) => message?.method === "tools/call").length;
  } catch {
    return 0;
  }
}

fuzz("the MCP proxy lets no call reach the server unrecorded", 1, streamOf(exchange), async (folder, { input }) => {
  const seen = join(folder, "seen");
  const { run } = record(folder, input, "--", process.execPath, "-e", SERVER, seen);
  const lines = existsSync(seen) ? readFileSync(seen, "utf8").split("\n") : [];
  const reached = lines.reduce((sum, line) => sum + callsIn(line), 0);
  expect(reached).toBeGreaterThan(0);
  expect(eventsOf(run).filter(({ event_type }) => event_type === "tool_request").length).toBeGreaterThanOrEqual(
    reached,
  );
  await expectValid(run);
});
