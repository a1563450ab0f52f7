import { gzipSync } from "node:zlib";
import { base58 } from "@scure/base";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { p256Key } from "../../../fixtures/generator/nono.js";
import { sha256 } from "../../../fixtures/generator/python-json.js";
import {
  bodyOf,
  call,
  chainOf,
  jsonLines,
  rawKey,
  refundCalls,
  rotation,
} from "../../../fixtures/generator/receipts.js";
import { publicPem } from "../../../fixtures/generator/sealing.js";
import { testKey } from "../../../fixtures/generator/witnessed-log.js";
import { seal, verify } from "../../../src/index.js";
import { cli, fileOf, folderOf, runs } from "../../support/index.js";
import { actionsOf, CONSISTENT, outcomeOf, VERIFIED, verdictsOf, withByte } from "../log/support.js";

const [ours, theirs, next] = ["ours", "theirs", "next"].map((name) => testKey(name));
const keysOf = (...keys) => ({ sealers: keys.map((key) => fileOf(publicPem(key), "key.pub")) });
const trusting = keysOf(ours);
const good = chainOf(refundCalls(), ours);
const logOf = (content) => fileOf(Array.isArray(content) ? jsonLines(content) : content, "receipts.jsonl");
const check = (content, options = trusting) => verdictsOf(logOf(content), options);
const invalid = (...codes) => [1, false, "complete", "unverified", ...codes, "trust.not-established"];
const STRANGER = [1, true, "complete", "failed", "trust.other-signer"];

function edited(at, change, receipts = good) {
  const copy = structuredClone(receipts);
  change(copy.at(at), copy.at(at).credentialSubject);
  return copy;
}

describe("a whole chain", () => {
  const indented = (value) => JSON.stringify(value, null, 2);
  it.each([
    ["one to a line", jsonLines(good)],
    ["with no last newline", jsonLines(good).trimEnd()],
    ["with CRLF, blank lines and a byte order mark", `\ufeff${jsonLines(good).replaceAll("\n", "\r\n\r\n")}`],
    ["gzipped", gzipSync(jsonLines(good))],
    ["as an array", JSON.stringify(good)],
    ["as an indented array", `\ufeff${indented(good)}\n`],
    ["indented one after another", good.map(indented).join("\n")],
    ["with escapes", jsonLines(good).replaceAll("é", "\\u00e9")],
    ["with null members", jsonLines(edited(1, (_, subject) => Object.assign(subject, { intent: null })))],
  ])("is verified, with one hash, %s", async (_name, content) => {
    const { log_hash } = (await verify(logOf(good))).subjects[0];
    expect(await check(content, { ...trusting, pins: [log_hash] })).toEqual(VERIFIED);
  });

  it("says that without a key no signature was checked", async () => {
    const [subject] = (await verify(logOf(good))).subjects;
    expect(subject).toMatchObject({ format: "agent-receipts", kind: "log", exit_code: 0, trust: "unverified" });
    expect(subject.checks.find(({ id }) => id === "log-signatures").status).toBe("not-checked");
  });

  it("shows what is signed for a line", () =>
    expect(cli(["chain", logOf(good), "--canonical", "2"]).stdout).toBe(bodyOf(good[1])));

  it("of one receipt establishes nothing without a key", async () => {
    const lone = JSON.stringify(chainOf([call("look")], ours)[0], null, 1);
    expect(await check(lone, {})).toEqual([3, null, "complete", "unverified", "trust.not-established"]);
    expect(await check(lone)).toEqual(VERIFIED);
  });

  it("is complete if its daemon was stopped between calls, and not if it was interrupted otherwise", async () => {
    const stop = call("", "success", {}, { type: "agent_receipts.chain_interrupted" });
    const ending = (calls) => check(chainOf(calls, ours, { end: "interrupted" }));
    const incomplete = [4, true, "incomplete", "verified", "log.unfinished"];
    expect(await ending([...refundCalls(), stop])).toEqual([...VERIFIED, "log.interrupted"]);
    expect(await ending([call("kill", "pending"), stop])).toEqual([...incomplete, "log.unanswered"]);
    expect(await ending(refundCalls())).toEqual(incomplete);
  });

  it("is complete if a call was never answered, and says so", async () => {
    expect(await check(chainOf([call("a", "pending"), call("b")], ours))).toEqual([...VERIFIED, "log.unanswered"]);
  });
});

describe("a chain that was changed", () => {
  const other = chainOf([call("other")], theirs)[0].proof.proofValue;
  it.each([
    ["a value", edited(1, (_, { action }) => (action.risk_level = "low")), invalid("log.link", "log.signature")],
    ["the last value", edited(-1, (_, { outcome }) => (outcome.status = "success")), invalid("log.signature")],
    ["an added member", edited(-1, (_, { outcome }) => (outcome.approved = true)), invalid("log.signature")],
    ["a nested proof", edited(-1, (_, subject) => (subject.proof = 1)), invalid("log.signature")],
    ["the first signature", edited(0, ({ proof }) => (proof.proofValue = other)), invalid("log.signature")],
    ["a removed receipt", good.toSpliced(1, 1), [...invalid("log.link", "log.unanswered")]],
    ["a removed beginning", good.slice(1), invalid("log.link")],
    ["a repeated end", [...good, good.at(-1)], invalid("log.after-end")],
  ])("by %s is invalid", async (_name, receipts, expected) => expect(await check(receipts)).toEqual(expected));

  it.each([
    ["a member in its proof", jsonLines(edited(2, ({ proof }) => (proof.note = "x")))],
    ["no proof", jsonLines(edited(2, (receipt) => delete receipt.proof))],
    ["a repeated key", jsonLines(good).replace('"status":"failure"', '"status":"success","status":"failure"')],
    ["another line", `${jsonLines(good)}{}\n`],
    ["a damaged first line", `x${jsonLines(good)}`],
    ["a number in its array", JSON.stringify([...good, 1])],
    ["no commas in its array", `[${good.map((receipt) => JSON.stringify(receipt)).join(" ")}]`],
    ["a raw newline in a string", JSON.stringify(good).replace("mail server", "mail\nserver")],
  ])("to have %s is malformed", async (_name, content) => {
    const verdicts = await check(content);
    expect([verdicts[0], verdicts.includes("log.malformed")]).toEqual([1, true]);
  });

  it("is caught in the last digit of an integer past 2^53", async () => {
    const signed = jsonLines(chainOf([call("a"), call("b", "success", { total: 2 ** 53 })], ours));
    expect(await check(signed)).toEqual(VERIFIED);
    expect(await check(signed.replace("9007199254740992", "9007199254740993"))).toEqual(invalid("log.signature"));
  });

  it("in any one byte but those that are not signed never passes", () => {
    const text = jsonLines(good);
    const unsigned = [
      ...Buffer.from(text)
        .toString("latin1")
        .matchAll(/(?<="(?:created|verificationMethod)":")[^"]*/g),
    ];
    const isSigned = (at) => !unsigned.some(({ index, 0: { length } }) => at >= index && at < index + length);
    const places = fc.nat(Buffer.byteLength(text) - 2).filter(isSigned);
    return fc.assert(
      fc.asyncProperty(places, fc.integer({ min: 1, max: 255 }), async (at, step) => {
        const { exit_code, subjects } = await verify(logOf(withByte(text, at, step)), trusting);
        expect([1, 2]).toContain(exit_code);
        expect(subjects[0].findings[0].code).not.toBe("input.internal");
      }),
      runs(400),
    );
  });

  it("names the line in an indented array", async () => {
    const text = JSON.stringify(
      edited(-1, (_, { outcome }) => (outcome.error = "")),
      null,
      1,
    );
    const [{ findings }] = (await verify(logOf(text), trusting)).subjects;
    expect(findings[0].line).toBe(text.split("\n").lastIndexOf(" {") + 1);
  });
});

describe("a chain that lacks a part", () => {
  it.each([
    ["lines", jsonLines(good)],
    ["an array", JSON.stringify(good, null, 1)],
  ])("is incomplete and never invalid, wherever %s stop", (_name, text) => {
    const bytes = Buffer.from(text.trimEnd());
    return fc.assert(
      fc.asyncProperty(fc.integer({ min: 600, max: bytes.length - 1 }), async (length) => {
        const [exitCode, , lifecycle, , ...codes] = await check(bytes.subarray(0, length));
        expect([exitCode, lifecycle, codes.includes("log.unfinished")]).toEqual([4, "incomplete", true]);
      }),
      runs(80),
    );
  });

  it("can show a violation, and never that there was none", async () => {
    const cut = logOf(good.slice(0, 3));
    expect(await outcomeOf(cut, { when: "action.name == 'issue_refund'" })).toBe("violated");
    expect(await outcomeOf(cut, { when: "action.name == 'delete_order'" })).toBe("unknown");
    expect(await outcomeOf(logOf(good), { when: "action.name == 'delete_order'" })).toBe("clean");
    expect(cli(["chain", cut]).status).toBe(0);
  });

  it.each([
    ["is one receipt from the middle", good.slice(-1)],
    ["dropped actions", chainOf([call("a", "success", {}, { emitter_metadata: { drop_count: 2 } })], ours)],
  ])("is incomplete if it %s", async (_name, receipts) =>
    expect(await check(receipts)).toEqual([4, true, "incomplete", "verified", "log.missing-part"]),
  );
});

describe("keys", () => {
  const rotating = chainOf([call("a"), rotation(ours, next), call("b")], ours);
  const did = (key) => `did:key:z${base58.encode(Buffer.concat([Buffer.of(0xed, 1), rawKey(key)]))}`;

  it("fail a chain that was made again under another key, whatever key it names", async () => {
    for (const method of [undefined, did(theirs)])
      expect(await check(chainOf(refundCalls(), theirs, { method }))).toEqual(STRANGER);
    expect(await check(chainOf(refundCalls(), theirs, { method: did(ours) }))).toEqual(invalid("log.signature"));
    expect(await check(good, keysOf(p256Key("sandbox")))).toEqual(STRANGER);
  });

  it("that a chain names show an edit, and give no trust", async () => {
    const named = chainOf(refundCalls(), ours, { method: `${did(ours)}#key` });
    expect(await check(named, {})).toEqual(CONSISTENT);
    const changed = edited(-1, (_, { outcome }) => (outcome.status = "success"), named);
    expect(await check(changed, {})).toEqual([1, false, "complete", "unverified", "log.signature"]);
  });

  it("are followed through a rotation, from the first alone", async () => {
    expect(await check(rotating)).toEqual(VERIFIED);
    expect(await check(rotating, keysOf(next))).toEqual([3, true, "complete", "unverified", "trust.unsigned"]);
  });

  it("are not lent to a stranger who rotates to them", async () => {
    const [exitCode, , , trust] = await check(chainOf([call("a"), rotation(theirs, ours)], theirs));
    expect([exitCode, trust]).toEqual([3, "unverified"]);
  });

  it("are given up by a rotation", async () => {
    const keeping = chainOf([{ ...rotation(ours, next), next: ours }, call("b")], ours);
    expect(await check(keeping)).toEqual(invalid("log.signature"));
  });

  it.each(["old_key_fingerprint", "new_key_fingerprint", "new_public_key"])(
    "must match a rotation's %s",
    async (name) => {
      const wrong = rotation(ours, next);
      wrong.keyRotation[name] = rotation(theirs, theirs).keyRotation[name];
      expect(await check(chainOf([call("a"), wrong], ours))).toEqual(invalid("log.rotation"));
    },
  );
});

describe("several chains in a file", () => {
  const mixed = (second) => good.flatMap((receipt, at) => [receipt, ...second.slice(at, at + 1)]);
  const second = (key, end = "complete") => chainOf([call("issue_refund"), call("b")], key, { id: "second", end });
  const finalOf = (receipts) => `sha256:${sha256(bodyOf(receipts.at(-1)))}`;

  it("each need a given key, and an end", async () => {
    expect(await check(mixed(second(theirs)), keysOf(ours, theirs))).toEqual(VERIFIED);
    expect(await check(mixed(second(theirs)))).toEqual(STRANGER);
    expect(await check(mixed(second(ours, null)))).toEqual([4, true, "incomplete", "verified", "log.unfinished"]);
  });

  it("each need a pin of their last receipt", async () => {
    const pins = [finalOf(good), finalOf(second(ours))];
    expect(await check(mixed(second(ours)), { pins })).toEqual(VERIFIED);
    expect((await check(mixed(second(ours)), { pins: [pins[0]] })).slice(3)).toEqual(["failed", "trust.pin-mismatch"]);
  });

  it("are judged apart", async () =>
    expect(await outcomeOf(logOf(mixed(second(ours))), { when: "action.name == 'issue_refund'", at_most: 1 })).toBe(
      "clean",
    ));
});

describe("what is not read", () => {
  it.each([
    [edited(1, (receipt) => (receipt.version = "0.7.0")), /version "0.7.0"/],
    [edited(1, ({ proof }) => (proof.type = "DataIntegrityProof")), /proof type/],
    [chainOf([call("a")], ours, { end: "paused" }), /end status/],
    [
      edited(0, (_, { keyRotation }) => (keyRotation.new_algorithm = "ml-dsa"), chainOf([rotation(ours, next)], ours)),
      /ml-dsa/,
    ],
    [JSON.stringify({ receipts: good }), /inside something else/],
    [Buffer.from(`\ufeff${jsonLines(good)}`, "utf16le"), /UTF-16/],
    [
      "SQLite format 3\0 CREATE TABLE receipts (receipt_json TEXT)",
      /sqlite3 -readonly 'receipts.jsonl' 'SELECT receipt_json/,
    ],
  ])("is exit 2, also in a tree: %#", async (content, message) => {
    const text = Array.isArray(content) ? jsonLines(content) : content;
    const { exit_code, subjects } = await verify(folderOf({ "good.json": jsonLines(good), "receipts.jsonl": text }));
    expect([exit_code, subjects[1].findings[0].message]).toEqual([2, expect.stringMatching(message)]);
  });

  it("is passed over if it is another credential, another database or a page about receipts", async () => {
    const others = {
      "diploma.json": JSON.stringify({ type: ["VerifiableCredential"], credentialSubject: {}, proof: {} }),
      "shop.db": "SQLite format 3\0 CREATE TABLE orders",
      "README.md": `\`\`\`json\n${jsonLines(good)}\`\`\`\n`,
    };
    expect((await verify(folderOf({ ...others, log: jsonLines(good) }))).summary).toMatchObject({
      subjects: 1,
      passed: 1,
    });
  });
});

describe("actions", () => {
  it("join a pending receipt with its result, and leave out the signer's own entries", async () => {
    const actions = await actionsOf(
      logOf(chainOf([...refundCalls(), rotation(ours, next), call("late", "pending")], ours)),
    );
    expect(actions.map(({ name, fate }) => [name, fate])).toEqual([
      ["lookup_order", "executed"],
      ["issue_refund", "executed"],
      ["send_email", "failed"],
      ["late", "unknown"],
    ]);
    expect(actions[1]).toMatchObject({
      id: "call-2",
      session: "refunds",
      actor: "did:user:support",
      resource: "orders/café-1042",
      destination: "shop",
      labels: ["type:mcp.shop.issue_refund", "risk:high"],
    });
  });

  it("do not let a result for another resource answer a call", async () => {
    const on = (resource, status) => call("read", status, { correlation_id: "1" }, { target: { resource } });
    const actions = await actionsOf(logOf(chainOf([on("secret", "pending"), on("notes", "success")], ours)));
    expect(actions.map(({ resource, fate }) => `${resource} ${fate}`)).toEqual(["secret unknown", "notes executed"]);
  });

  const disclosure = { parameters_disclosure: { to: "desk" } };
  const whole = { ...disclosure, parameters_hash: `sha256:${sha256('{"to":"desk"}')}` };
  it.each([
    [{}, "action.arguments.to == 'desk'", "unknown"],
    [{}, "action.decision == 'deny'", "unknown"],
    [disclosure, "action.arguments.to == 'desk'", "violated"],
    [disclosure, "has(action.arguments.cc)", "unknown"],
    [whole, "has(action.arguments.cc)", "clean"],
    [{ ...whole, parameters_disclosure: { to: "desk", cc: null } }, "has(action.arguments.cc)", "clean"],
  ])("with %j make %s %s", async (action, when, outcome) =>
    expect(
      await outcomeOf(logOf(chainOf([call("a"), call("send", "success", {}, action)], ours)), {
        when: `action.name == 'send' && ${when}`,
      }),
    ).toBe(outcome),
  );

  it("that share an idempotency key are a warning", async () => {
    const tries = ["failure", "success", "success"].map((status) => call("pay", status, {}, { idempotency_key: "k" }));
    const { subjects } = await verify(logOf(chainOf(tries, ours)));
    expect(subjects[0].findings).toMatchObject([{ code: "log.retry", line: 2 }]);
  });
});

it("a seal binds the receipts and their proofs, and does not stand in for their signer", async () => {
  const sealer = p256Key("sealer");
  const output = `${folderOf()}/seal.json`;
  await seal(logOf(good), { key: fileOf(sealer.export({ type: "pkcs8", format: "pem" })), output });
  const sealed = (...keys) => ({ ...keysOf(sealer, ...keys), seal: output });
  expect(await check(JSON.stringify(good), sealed(ours))).toEqual(VERIFIED);
  expect(await check(good, sealed())).toEqual([...VERIFIED, "trust.sealed-only"]);
  const redated = edited(0, ({ proof }) => (proof.created = "2020-01-01T00:00:00Z"));
  expect(await check(redated, sealed(ours))).toEqual([1, true, "complete", "failed", "trust.seal-changed"]);
  expect(await check(good, { ...trusting, seal: folderOf() })).toEqual([
    3,
    true,
    "complete",
    "unverified",
    "trust.no-seal",
  ]);
});

it("a long file gives the same report on any number of threads, in either layout", () => {
  const calls = Array.from({ length: 2500 }, (_, at) => (at === 900 ? rotation(ours, next) : call(`tool_${at % 7}`)));
  const receipts = chainOf(calls, ours);
  for (const at of [5, 1700]) receipts[at].proof.proofValue = receipts[0].proof.proofValue;
  for (const [text, offset] of [
    [jsonLines(receipts), 1],
    [`[\n${receipts.map((one) => JSON.stringify(one)).join(",\n")}]`, 2],
  ]) {
    const args = ["verify", logOf(text), "--sealer", trusting.sealers[0], "--format", "json", "--jobs"];
    const [one, three] = ["1", "3"].map((jobs) => cli([...args, jobs]).stdout);
    expect(three).toBe(one);
    expect(JSON.parse(one).subjects[0].findings.map(({ line }) => line)).toEqual([
      5 + offset,
      1700 + offset,
      undefined,
    ]);
  }
}, 60_000);
