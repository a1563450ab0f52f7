import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import stringify from "fast-json-stable-stringify";
import { explain, verify } from "../../src/index.js";
import { BIN, cli, folderOf, policyOf, text } from "../support/index.js";

export const SERVER = [process.execPath, join(import.meta.dirname, "server.mjs")];

export const linesOf = (messages) =>
  messages.map((message) => `${typeof message === "string" ? message : JSON.stringify(message)}\n`).join("");
export const parsed = (lines) =>
  lines
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

export const runIn = (parent) => join(parent, readdirSync(parent)[0]);
export const eventsOf = (run) => parsed(text(join(run, "events.jsonl")));
export const typesOf = (run) => eventsOf(run).map(({ event_type }) => event_type);
export const contentOf = (run) => text(join(run, "content.jsonl"));

export const request = (id, name = "read", args = {}, more = {}) => ({
  type: "request",
  id,
  name,
  arguments: args,
  ...more,
});
export const result = (id, value = "done") => ({ type: "result", id, result: value });
export const END = { type: "end" };
export const call = (id, name, args = {}, more = {}) => ({
  jsonrpc: "2.0",
  id,
  method: "tools/call",
  params: { name, arguments: args, ...more },
});

/** With every hash worked out again. */
export function rechained(files, change) {
  const events = parsed(files["events.jsonl"]);
  const [{ run_id }] = events;
  change(events);
  let previous_hash = "0".repeat(64);
  const lines = events.map(({ record_hash, ...event }, at) => {
    const body = {
      ...event,
      previous_hash,
      sequence: at + 1,
      event_id: `${run_id}:${`${at + 1}`.padStart(6, "0")}`,
    };
    previous_hash = createHash("sha256").update(stringify(body)).digest("hex");
    return { ...body, record_hash: previous_hash };
  });
  return { ...files, "events.jsonl": linesOf(lines) };
}

/** Gives all of the input at once. */
export function record(messages, args = []) {
  const parent = folderOf();
  const done = cli(["record", parent, ...args], { input: Array.isArray(messages) ? linesOf(messages) : messages });
  return {
    ...done,
    run: readdirSync(parent).length > 0 ? runIn(parent) : undefined,
    get answers() {
      return parsed(done.stdout);
    },
  };
}

/** A recorder to talk to. `before` is a command that starts it. */
export function start(args = [], { parent = folderOf(), before = [] } = {}) {
  const [program, ...rest] = [...before, process.execPath, BIN, "record", parent, ...args];
  const child = spawn(program, rest);
  const session = { child, parent, heard: "", stderr: "", closed: once(child, "close") };
  let [taken, wake] = [0, () => {}];
  child.stdin.on("error", () => {});
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    session.heard += chunk;
    wake();
  });
  child.stderr.on("data", (chunk) => {
    session.stderr += chunk;
  });
  const send = (...messages) => child.stdin.write(linesOf(messages));
  const next = async () => {
    while (!session.heard.includes("\n", taken)) await new Promise((resolve) => (wake = resolve));
    const from = taken;
    taken = session.heard.indexOf("\n", from) + 1;
    return JSON.parse(session.heard.slice(from, taken));
  };
  return Object.assign(session, {
    send,
    next,
    ask(message) {
      send(message);
      return next();
    },
    async finish() {
      child.stdin.end();
      return (await session.closed)[0];
    },
  });
}

export async function subjectAt(run, { rules, ...options } = {}) {
  return (await verify(run, { jobs: 1, ...options, ...(rules && { policy: policyOf({ rules }) }) })).subjects[0];
}

export async function verdictsAt(run, options) {
  const { evidence_valid, lifecycle, outcome, exit_code } = await subjectAt(run, options);
  return [evidence_valid, lifecycle, outcome, exit_code];
}

export const COMPLETE = [true, "complete", null, 0];
export const INCOMPLETE = [true, "incomplete", null, 4];

export async function actionsAt(run) {
  return (await explain(run, { show: true, limit: 1000 })).actions;
}
