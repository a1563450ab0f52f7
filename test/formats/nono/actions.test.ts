import { describe, expect, it } from "vitest";
import { command, connection, session, usualEvents } from "../../../fixtures/generator/nono.js";
import { leafHash } from "../../../src/formats/nono/hashes.js";
import { grow, rootOf } from "../../../src/formats/nono/merkle.js";
import { verify } from "../../../src/index.js";
import { NODE_HOST as host } from "../../../src/node/host.js";
import { cli, folderOf, hasShared, SHARED, text } from "../../support/index.js";
import { actionsOf, outcomeOf } from "../log/support.js";

const sessionOf = (events) => folderOf(session("one", events));
const brief = ({ name, destination, decision, fate }) => [name, destination, decision, fate].filter(Boolean).join(" ");
const told = async (path) => (await actionsOf(path)).map(brief);

it("actions are in the order of their times, though connections are logged last", async () => {
  const path = sessionOf(usualEvents());
  expect(await told(path)).toEqual([
    "network api.example.com allow executed",
    "git allow executed",
    "network paste.example.net deny refused",
    "rm deny refused",
  ]);
  expect(await outcomeOf(path, { when: "action.name == 'git'", after: "action.name == 'network'" })).toBe("clean");
  expect(cli(["verify", path, "--format", "html"]).stdout).toContain("paste.example.net");
});

it("a command that was let through and never ended may have run", async () =>
  expect(await told(sessionOf([command(["git"], "invocation_allowed", 1), command(["ls"], "sandboxed", 2)]))).toEqual([
    "git allow unknown",
    "ls unknown",
  ]));

it("a command that is logged only as it exits may have begun before anything else", async () => {
  const path = sessionOf([command(["git"], "allowed", 9), connection("a.example", "allow", 1)]);
  expect(await outcomeOf(path, { when: "action.name == 'git'", after: "action.name == 'network'" })).toBe("unknown");
});

it("what nono logs as denied after it ran, or may have, is no refusal", async () => {
  const denied = (more) => ({ type: "command_policy", event: { ...command(["git"], "denied", 1).event, ...more } });
  const unfinished = (mode) => connection("a.example", "deny", 2, { mode, denial_category: "upstream_connect_failed" });
  const events = [
    denied({ reason: "stdio limit exceeded: stdout=9 bytes, stderr=0 bytes", stdio: { stdout: { total_bytes: 9 } } }),
    denied({ reason: "credential_capture_failed", exit_code: 1 }),
    denied({ reason: "Sandbox initialization failed: command-mediation Capture: output exceeds limit" }),
    denied({ reason: "Sandbox initialization failed: command-mediation brokered stdio stdout write failed: pipe" }),
    unfinished("connect_intercept"),
    unfinished("connect"),
  ];
  expect(await told(sessionOf(events))).toEqual([
    ...Array(4).fill("git allow executed"),
    "network a.example allow failed",
    "network a.example deny refused",
  ]);
});

it("an approval belongs to its one request", async () => {
  const steps = ["approve_requested", "approve_granted", "allow", "allow"];
  const events = steps.map((step, at) => connection("a.example", step, at, { approval_backend: "terminal" }));
  expect(await actionsOf(sessionOf(events))).toMatchObject([
    { approved_by: "terminal", labels: ["network", "approved"], fate: "executed" },
    { approved_by: "", labels: ["network"], fate: "executed" },
  ]);
});

const words = (amount) => Array.from({ length: amount }, (_, at) => `file-${at}`);
it.each([
  ["whole", ["git", "push"], "clean"],
  ["of exactly 16 words", ["git", ...words(15)], "clean"],
  ["cut after 16 words", ["git", ...words(15), "--force"], "unknown"],
  ["with a word that was cut", ["git", `${"x".repeat(128)}--force`], "unknown"],
  ["with a word that was redacted", ["git", "--token=[REDACTED]"], "unknown"],
  ["that breaks it", ["git", "--force"], "violated"],
])("a rule on a command line %s", async (_name, argv, outcome) => {
  const when = "action.arguments.argv.exists(word, word.endsWith('--force'))";
  expect(await outcomeOf(sessionOf([command(argv, "allowed", 1)]), { when })).toBe(outcome);
});

it("a full buffer of connections cannot show that there was no other", async () => {
  const events = Array.from({ length: 4096 }, () => connection("a.example", "allow", 1));
  const rule = { when: "action.destination == 'b.example'" };
  expect([await outcomeOf(sessionOf(events), rule), await outcomeOf(sessionOf(events.slice(1)), rule)]).toEqual([
    "unknown",
    "clean",
  ]);
});

describe.skipIf(!hasShared)("real sessions and vectors (need ../shared)", () => {
  const REAL = `${SHARED}/signed/nono/real`;
  const exitCodes = async (options) =>
    (await verify(`${REAL}/audit`, options)).subjects.map(({ exit_code }) => exit_code);

  it("get their verdicts: the ledger, then a signed, an unsigned, a killed and a signed one", async () => {
    expect(await exitCodes({})).toEqual([0, 0, 0, 4, 0]);
    expect(await exitCodes({ sealers: [`${REAL}/public.pem`] })).toEqual([0, 0, 3, 4, 0]);
    expect(await exitCodes({ sealers: [`${SHARED}/signed/agent-receipts/real/sdk/public.pem`] })).toEqual([
      0, 1, 3, 4, 1,
    ]);
  });

  it("give their decisions as actions", async () => {
    expect(await told(`${REAL}/audit/e7a27b555354b85a`)).toEqual([
      "cat deny refused",
      "cat deny refused",
      "rm deny refused",
    ]);
    expect(await told(`${REAL}/audit/3416797483284b9a`)).toEqual([
      "network 127.0.0.1 allow executed",
      "network 127.0.0.2 deny refused",
    ]);
  });

  it("give the golden hashes, and an action for each kind of decision", async () => {
    const { events, merkle } = JSON.parse(text(`${SHARED}/signed/nono/vectors/golden.json`));
    for (const { event_json, leaf_hash } of events) expect(leafHash(Buffer.from(event_json), host)).toBe(leaf_hash);
    const subtrees = [];
    for (const [start, hash] of merkle.leaves.entries()) grow(subtrees, { start, size: 1, hash }, host);
    expect(rootOf(subtrees, host)).toBe(merkle.root);
    expect((await told(sessionOf(events.slice(2).map(({ event_json }) => JSON.parse(event_json))))).sort()).toEqual([
      "capability deny refused",
      "git unknown",
      "network api.example.com deny refused",
      "url_open https://example.com/callback allow executed",
    ]);
  });
});
