import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import canonicalize from "canonicalize";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { spell } from "../../src/formats/run/agent/content.js";
import { parseContent } from "../../src/formats/run/agent/parse-content.js";
import { Malformed } from "../../src/json/document.js";
import { MESSAGE_LIMIT } from "../../src/recorder/message.js";
import { cli, fileOf, folderOf, policyOf, runs, text } from "../support/index.js";
import { contentOf, END, eventsOf, linesOf, parsed, record, request, result, typesOf } from "./support.js";

const keptOf = (run) => parsed(contentOf(run)).map(({ content }) => content);

describe("the line protocol", () => {
  it("answers each line with its event's place in the chain, and keeps content out of the log", () => {
    const { answers, run, status, stderr } = record([
      request("a", "send", { to: "SECRET" }, { actor: "clerk", resource: "SECRET", destination: "SECRET" }),
      { type: "decision", id: "a", decision: "transform", by: "guard", arguments: { to: "SECRET 2" } },
      { type: "approval", id: "a", approved: true, by: "supervisor" },
      { type: "error", id: "a", message: "SECRET" },
      { type: "receipt", id: "a", committed: true },
      { type: "snapshot", name: "after", state: { SECRET: 1 } },
      END,
    ]);
    expect(status).toBe(0);
    expect(answers).toEqual(
      eventsOf(run)
        .slice(1)
        .map(({ sequence, record_hash }) => ({ ok: true, sequence, hash: record_hash })),
    );
    expect(answers).toHaveLength(7);
    expect(text(join(run, "events.jsonl")) + stderr).not.toContain("SECRET");
    if (process.platform !== "win32") expect(statSync(join(run, "content.jsonl")).mode & 0o777).toBe(0o600);
  });

  it("commits to a new salt of 32 bytes and then the RFC 8785 form", () => {
    const args = { b: [0.000015, 1e21, "é\n"], "\u{1f600}": 1, "\uffff": 2, 10: 3, 9: 4 };
    const { run } = record([request("a", "t", args), request("b", "t", args)]);
    const salts = parsed(contentOf(run)).map(({ salt }) => Buffer.from(salt, "base64"));
    expect(salts.map(({ length }) => length)).toEqual([32, 32]);
    expect(salts[0]).not.toEqual(salts[1]);
    expect(eventsOf(run).map(({ data }) => data.arguments_commitment)).toEqual([
      undefined,
      ...salts.map((salt) => `f1220${createHash("sha256").update(salt).update(canonicalize(args)).digest("hex")}`),
    ]);
  });

  it("refuses a malformed message, names the field, quotes no value, and changes nothing", () => {
    const bad = [
      ["SECRET", "is not JSON"],
      ["", "is empty"],
      ['["SECRET"]', "not a JSON object"],
      ['{"type":"end"} {"type":"end"}', "text follows"],
      [{ type: "SECRET" }, '"type" must be one of'],
      [{ type: "constructor" }, '"type" must be one of'],
      [{ type: "request", id: "a", arguments: "SECRET" }, 'needs the field "name"'],
      [{ type: "request", id: "a", name: "t" }, 'needs the field "arguments"'],
      [request({ SECRET: 1 }), '"id" must be'],
      [request(1.5), '"id" must be'],
      [request("a", "SECRET\ud800"), '"name" must be'],
      [request("a", "SECRET".repeat(200)), '"name" must be'],
      [request("a", "t", {}, { idempotencyKey: "SECRET" }), 'cannot have the field "idempotencyKey"'],
      [request("a", "t", {}, { reasoning: "SECRET" }), 'cannot have the field "reasoning"'],
      [request("a", "t", {}, { "the SECRET": 1 }), "cannot have one of these fields"],
      ['{"type":"request","id":"a","name":"t","arguments":{"SECRET":1,"\\u0053ECRET":1}}', "repeats a key"],
      [`{"type":"result","id":"a","result":${"[".repeat(100_000)}`, "nested past the limit"],
      [{ type: "decision", id: "a", decision: "transform", by: "g" }, '"arguments"'],
      [{ type: "decision", id: "a", decision: "allow", by: "g", arguments: {} }, '"arguments"'],
      [{ type: "decision", id: "a", decision: "SECRET", by: "g" }, '"decision" must be'],
      [{ type: "approval", id: "a", approved: "SECRET", by: "g" }, '"approved" must be'],
      [`{"type":"result","id":"a","result":[${"0,".repeat(2_000_000)}0]}`, "limit of 2,000,000 values"],
      [{ type: "receipt", id: "a", committed: 1 }, '"committed" must be'],
    ];
    const input = Buffer.concat([
      Buffer.from(linesOf(bad.map(([message]) => message))),
      Buffer.from('"\xff"\n', "latin1"),
    ]);
    const { answers, run, stdout, stderr } = record(input);
    expect(answers).toEqual(
      [...bad.map(([, error]) => error), "not UTF-8"].map((error) => ({
        ok: false,
        error: expect.stringContaining(error),
      })),
    );
    expect(stdout + stderr).not.toContain("SECRET");
    expect(stderr).toContain(`refused ${answers.length} messages`);
    expect([typesOf(run), contentOf(run)]).toEqual([["run_started"], ""]);
  });

  it("takes a byte order mark, CRLF, integer ids, null for an optional field, and no last newline", () => {
    const lines = [request(7, "t", {}, { actor: null }), result(7), END].map((message) => JSON.stringify(message));
    const { answers, run } = record(`\ufeff${lines.join("\r\n")}`);
    expect(answers.map(({ ok }) => ok)).toEqual([true, true, true]);
    expect(eventsOf(run)[2].data).toMatchObject({ request_id: "7", action: "t" });
  });

  it("refuses a message past the limit, and goes on", () => {
    const sized = (size) => JSON.stringify(request("a")).padEnd(size);
    const { answers } = record([sized(MESSAGE_LIMIT + 1), sized(MESSAGE_LIMIT), END]);
    expect(answers).toMatchObject([
      { error: "the message is over the limit of 32 MiB" },
      { sequence: 2 },
      { sequence: 3 },
    ]);
  });

  it("writes nothing after the end", () => {
    const { answers, run } = record([END, request("late")]);
    expect([answers[1], typesOf(run)]).toEqual([
      { ok: false, error: "the run has ended" },
      ["run_started", "run_completed"],
    ]);
  });

  it.each([
    [["--key", "k.pem"], "--key and --seals together"],
    [["--seals", "s"], "--key and --seals together"],
    [["--key", "/no/such.pem", "--seals", "s"], "cannot read /no/such.pem"],
    [["--policy", ""], "is empty"],
    [["--policy", "-"], "standard input"],
    [["--policy", policyOf({ captur: {} })], 'did you mean "capture"'],
    [["--policy", policyOf({ rules: [{ id: "r", when: "action.nmae == 1" }] })], 'rule "r"'],
    [["--best-effort"], "needs a server's command"],
    [["--trust-read-only"], "needs a server's command"],
    [["--"], "after --"],
    [["second-folder"], "after --"],
    [["--", "/no/such/server"], "cannot start /no/such/server"],
  ])("starts no run with %j", (args, message) => {
    expect(record([END], args)).toMatchObject({ status: 2, run: undefined, stderr: expect.stringContaining(message) });
  });

  it("says so if the folder cannot be made", () => {
    const { status, stderr } = cli(["record", join(fileOf(""), "runs")], { input: "" });
    expect([status, stderr]).toEqual([2, expect.stringContaining("cannot write")]);
  });

  it("makes the folders that are missing", () => {
    const parent = join(folderOf(), "a/b");
    expect([cli(["record", parent], { input: linesOf([END]) }).status, readdirSync(parent).length]).toEqual([0, 1]);
  });
});

describe("content", () => {
  const respelled = (json) => spell(parseContent(json).content);

  it("has the RFC 8785 form of whatever has one", () => {
    fc.assert(
      fc.property(fc.jsonValue({ stringUnit: "binary" }), (value) => {
        const plain = JSON.parse(JSON.stringify(value));
        expect(respelled(JSON.stringify(value, null, 1))).toBe(canonicalize(plain));
      }),
      runs(500),
    );
  });

  it("is refused exactly where JSON.parse refuses it", () => {
    const token = fc.constantFrom(...'{ } [ ] , : "a" "b" " \\ 0 1 - . e true null'.split(" "), " ", "\t", "\v");
    fc.assert(
      fc.property(fc.array(token, { maxLength: 7 }), (tokens) => {
        const json = tokens.join("");
        if (parseContent(json) instanceof Malformed) expect(() => JSON.parse(json)).toThrow();
        else expect(() => JSON.parse(json)).not.toThrow();
      }),
      runs(5000),
    );
  });

  it.each([
    ..."9007199254740993 18446744073709551616 100000000000000000000000 0.10000000000000001 1e999 1e-999 NaN -Infinity"
      .split(" ")
      .map((number) => [number, number]),
    ["[1.0,1.5e-05,-0,-0.0,1E2,0e5]", "[1,0.000015,0,0,100,0]"],
    ['"\\uD800 \\ud83d\\ude00"', '"\\ud800 \u{1f600}"'],
    ['{"__proto__":1}', '{"__proto__":1}'],
    ['{"a":1,"b":2,"a":3,"a":4}', '{"a":{"[withheld]":"unreadable"},"b":2}'],
  ])("keeps %s as %s", (json, kept) => expect(respelled(json)).toBe(kept));

  it("never holds reasoning", () => {
    const blocks = [
      { type: "thinking", thinking: "SECRET", signature: "SECRET" },
      { thought: true, text: "SECRET" },
      { type: "text", text: "hello" },
    ];
    const { run } = record([request("a", "t", { reasoning: "SECRET", thinking: true, to: "x" }), result("a", blocks)]);
    const gone = { "[withheld]": "reasoning" };
    expect(keptOf(run)).toEqual([{ reasoning: gone, thinking: true, to: "x" }, [gone, gone, blocks[2]]]);
  });

  it("holds nothing that the allowlist excludes, and says where it was cut", () => {
    const allow = [
      "mail.send.arguments.to",
      "mail.send.arguments.files.name",
      "*.result.ok",
      "s.state",
      "tool_request.actor",
    ];
    const args = { to: "x", SECRET: 1, files: [{ name: "n", data: "SECRET" }, { name: "m" }, "SECRET"] };
    const { run, stderr } = record(
      [
        request("a", "mail.send", args, { resource: "SECRET", destination: "SECRET" }),
        result("a", { ok: true, body: "SECRET" }),
        request("b", "other", { to: "SECRET" }),
        { type: "decision", id: "b", decision: "transform", by: "g", arguments: { to: "SECRET" } },
        { type: "error", id: "b", message: "SECRET" },
        { type: "snapshot", name: "s", state: [1] },
        { type: "snapshot", name: "t", state: "SECRET" },
      ],
      ["--policy", policyOf({ capture: { allow, forbidden_values: ["x"] }, require: ["evidence"] })],
    );
    const cut = { "[withheld]": "allowlist" };
    expect(keptOf(run)).toEqual([
      { ...cut, to: "x", files: [{ ...cut, name: "n" }, { name: "m" }, cut] },
      ...[cut, cut, { ...cut, ok: true }, cut, cut, cut, [1], cut],
    ]);
    expect(stderr).toContain(`the policy's require, capture.forbidden_values, capture.allow's "tool_request.actor"`);
  });

  it("gives a result under a reused id neither tool's allowance", () => {
    const policy = policyOf({ capture: { allow: ["open.result"] } });
    const { run } = record([request("a", "closed"), request("a", "open"), result("a", "SECRET")], ["--policy", policy]);
    expect(contentOf(run)).not.toContain("SECRET");
  });
});
