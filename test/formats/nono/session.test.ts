import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { membersOf, zip } from "../../../fixtures/generator/archives.js";
import { without } from "../../../fixtures/generator/cloud-proof.js";
import {
  auditFolder,
  between,
  bundleOf,
  command,
  connection,
  logLines,
  merkleRoot,
  session,
  usualEvents,
} from "../../../fixtures/generator/nono.js";
import { inFolder, sha256 } from "../../../fixtures/generator/python-json.js";
import { jsonLines } from "../../../fixtures/generator/receipts.js";
import { publicPem } from "../../../fixtures/generator/sealing.js";
import { LinesAsWritten, lineOf } from "../../../src/formats/nono/line.js";
import { grow, rootOf } from "../../../src/formats/nono/merkle.js";
import { parseJson } from "../../../src/formats/trace/json.js";
import { explain, scan, verify } from "../../../src/index.js";
import { NODE_HOST as host } from "../../../src/node/host.js";
import { cli, editing, fileOf, folderOf, policyOf, runs } from "../../support/index.js";
import { CONSISTENT, VERIFIED, verdictsOf, withByte } from "../log/support.js";
import { BUNDLE, good, LEDGER, LOG, ours, SUMMARY, theirs } from "./support.js";

const trusting = { sealers: [fileOf(publicPem(ours), "nono.pub")] };
const unsigned = session("two", usualEvents());
const lines = logLines(between(usualEvents()));
const check = (files, options = {}) => verdictsOf(folderOf(files), options);
const invalid = (...codes) => [1, false, "complete", "unverified", ...codes];
const withLog = (log) => ({ ...good, [LOG]: Array.isArray(log) ? jsonLines(log) : log });
const statement = () => JSON.parse(Buffer.from(JSON.parse(good[BUNDLE]).dsseEnvelope.payload, "base64"));
const sorted = (value) =>
  JSON.stringify(value, (_, part) =>
    part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort()) : part,
  );

function signing(change, key = ours) {
  const changed = statement();
  change(changed);
  return { ...good, [BUNDLE]: bundleOf(changed, key) };
}

describe("a finished session", () => {
  const each = (change) => Object.fromEntries(Object.entries(good).map(change));
  it.each([
    ["as it was written", good],
    ["with CRLF and byte order marks", each(([name, text]) => [name, `\ufeff${text.replaceAll("\n", "\r\n")}`])],
    ["gzipped", each(([name, text]) => [`${name}.gz`, gzipSync(text)])],
    ["with its lines' keys sorted", withLog(`${lines.map(sorted).join("\n\n")}`)],
    ["with its summary's keys sorted", { ...good, [SUMMARY]: sorted(JSON.parse(good[SUMMARY])) }],
    ["in a zip", { "a.zip": zip(membersOf(inFolder("one", good))) }],
  ])("is verified %s", async (_name, files) =>
    expect(await check(files, { ...trusting, pins: [lines.at(-1).chain_hash] })).toEqual(VERIFIED),
  );

  it("gets no trust from its own key, from another's, or from a key in its folder", async () => {
    expect(await check(good)).toEqual(CONSISTENT);
    const rebuilt = session("one", usualEvents().slice(0, 2), theirs);
    expect(await check(rebuilt, trusting)).toEqual([1, true, "complete", "failed", "trust.other-signer"]);
    expect(await check(unsigned, trusting)).toEqual([3, true, "complete", "unverified", "trust.unsigned"]);
    const folder = folderOf({ ...rebuilt, "key.pub": publicPem(theirs) });
    expect(await verdictsOf(folder, { sealers: [`${folder}/key.pub`] })).toEqual([
      3,
      true,
      "complete",
      "unverified",
      "trust.no-seal",
    ]);
  });

  it("needs no hashes in its summary, nor a second copy of its connections", async () => {
    expect(await check(editing(unsigned, SUMMARY, (summary) => (summary.audit_integrity = null)))).toEqual(CONSISTENT);
    expect(await check(editing(good, SUMMARY, (summary) => (summary.network_events = [])))).toEqual([
      ...CONSISTENT,
      "log.no-copy",
    ]);
  });

  it("shows what is hashed for a line", () =>
    expect(sha256(cli(["chain", folderOf(good), "--canonical", "2"]).stdout)).toBe(lines[1].leaf_hash));

  it("is scanned", async () => {
    const policy = policyOf({ version: 1, capture: { forbidden_values: ["paste.example.net"] } });
    const { exit_code, scanned } = await scan(folderOf(good), { policy });
    expect([exit_code, [...new Set(scanned[0].findings.map(({ file }) => file))]]).toEqual([5, [LOG, SUMMARY]]);
  });
});

describe("a session that was changed", () => {
  const summary = (change) => editing(good, SUMMARY, change);
  const allowed = good[LOG].replace('"decision":"deny"', '"decision":"allow"');
  it.each([
    ["an event and its copy", withLog(good[LOG].replaceAll("paste.", "taste.")), "log.hash"],
    ["the copy alone", withLog(allowed), "log.copy"],
    ["a removed event", withLog(lines.toSpliced(3, 1)), "log.link"],
    ["a line that is no event", withLog(lines.toSpliced(3, 0, { note: 1 })), "log.malformed"],
    [
      "a member that is not hashed",
      withLog(lines.with(6, { ...lines[6], note: 1 }).toSpliced(6, 0, lines[6])),
      "log.malformed",
    ],
    ["a chain made again", withLog(logLines(between(usualEvents().with(2, usualEvents()[0])))), "log.summary"],
    ["an event after the end", withLog(logLines([...between(usualEvents()), usualEvents()[0]])), "log.after-end"],
    ["a chain and summary made again", { ...session("one", [], ours), [BUNDLE]: good[BUNDLE] }, "log.summary"],
    ["its exit code", summary((it) => (it.exit_code = 1)), "log.summary"],
    ["its command", summary((it) => it.command.pop()), "log.summary"],
    ["its id", summary((it) => (it.session_id = "other")), "log.summary"],
    ["its root", summary((it) => (it.audit_integrity.merkle_root = sha256(""))), "log.summary"],
    ["a copied connection", summary((it) => (it.network_events[1].decision = "allow")), "log.summary"],
    ["a dropped connection", summary((it) => it.network_events.pop()), "log.summary"],
    ["a summary that is not JSON", { ...good, [SUMMARY]: "{" }, "log.summary"],
    ["a summary that hides the signature", summary((it) => (it.audit_attestation = null)), "log.summary"],
    ["a signed subject", signing((it) => (it.subject[0].digest.sha256 = sha256(""))), "log.summary"],
    ["a removed bundle", without(good, /bundle/), "log.signature"],
    ["another's signature under its key id", signing(() => {}, theirs), "log.signature"],
  ])("by %s is invalid", async (_name, files, code) => expect(await check(files)).toEqual(invalid(code)));

  it("by a cut tail is incomplete, and contradicts its summary", async () =>
    expect(await check(withLog(lines.slice(0, -1)))).toEqual([
      1,
      false,
      "incomplete",
      "unverified",
      "log.unfinished",
      "log.summary",
    ]));

  it("in any one byte of its log or its envelope never passes", () => {
    const envelope = JSON.stringify({ ...JSON.parse(good[BUNDLE]), verificationMaterial: undefined });
    const texts = { [LOG]: good[LOG].trimEnd(), [BUNDLE]: envelope };
    return fc.assert(
      fc.asyncProperty(
        fc.constantFrom(LOG, LOG, BUNDLE),
        fc.nat(),
        fc.integer({ min: 1, max: 255 }),
        async (name, at, step) => {
          const changed = withByte(texts[name], at, step);
          // DSSE takes base64 in either alphabet.
          const standard = (text) => String(text).replaceAll("-", "+").replaceAll("_", "/");
          fc.pre(name === LOG || standard(changed) !== standard(envelope));
          const [exitCode, , , , ...codes] = await check({ ...good, [name]: changed }, trusting);
          expect([1, 2]).toContain(exitCode);
          expect(codes).not.toContain("input.internal");
        },
      ),
      runs(400),
    );
  });
});

describe("a session that did not finish", () => {
  it("is incomplete and never invalid, wherever its log stops", () => {
    const bytes = Buffer.from(good[LOG]);
    return fc.assert(
      fc.asyncProperty(fc.nat(bytes.length), async (length) => {
        const [exitCode, isValid, lifecycle] = await check({ [LOG]: bytes.subarray(0, length) }, trusting);
        expect([exitCode, isValid === false, lifecycle]).toEqual([4, false, "incomplete"]);
      }),
      { ...runs(80), examples: [[0], [1], [5], [20], [bytes.length]] },
    );
  });

  it("between its signature and its summary is still signed", async () =>
    expect(await check(without(good, /session.json/), trusting)).toEqual([
      4,
      true,
      "incomplete",
      "verified",
      "log.unfinished",
    ]));

  it("or that lost its log is vouched for by nothing", async () => {
    const folder = folderOf(without(good, /ndjson/));
    const [exitCode, , , trust, code] = await verdictsOf(folder, { ...trusting, require: ["trust"] });
    expect([exitCode, trust, code, cli(["chain", folder]).status]).toEqual([3, "unverified", "log.missing-part", 2]);
  });
});

it.each([
  ["scheme", { [LOG]: jsonLines(logLines(between([]), "beta")) }],
  ["log without event_json", { [LOG]: jsonLines(lines.map(({ event_json, ...rest }) => rest)) }],
  ["type of event", session("one", [{ type: "file_write" }])],
  ["hash algorithm", editing(good, SUMMARY, (it) => (it.audit_integrity.hash_algorithm = "blake3"))],
  ["predicate type", signing((it) => (it.predicateType = it.predicateType.replace("alpha", "beta")))],
  ["predicate version", signing((it) => (it.predicate.version = 2))],
  ["bundle version", editing(good, BUNDLE, (it) => (it.mediaType = it.mediaType.replace("0.3", "0.4")))],
])("an unknown %s is exit 2", async (_name, files) =>
  expect(await check(files, trusting)).toEqual([2, null, null, null, "input.unsupported"]),
);

it("other tools' files of the same names are not evidence", async () => {
  const files = { [LOG]: '{"user":"a"}\n', [SUMMARY]: '{"session_id":"a"}', [LEDGER]: '{"amount":1}\n' };
  expect((await verify(folderOf(files))).findings).toMatchObject([{ code: "input.no-evidence" }]);
});

describe("a ledger", () => {
  const audit = auditFolder([good, session("two", [], ours)]);
  const entries = audit[LEDGER].split(/(?<=\n)/);
  const rules = policyOf({ version: 1, rules: [{ id: "no-curl", when: "action.name == 'curl'" }] });

  it("leaves keys, rules and pins to its sessions", async () => {
    const report = await verify(folderOf(audit), { ...trusting, policy: rules, require: ["outcome", "trust"] });
    expect(report.subjects.map(({ kind, trust }) => `${kind} ${trust}`)).toEqual([
      "ledger null",
      "log verified",
      "log verified",
    ]);
    const pins = [JSON.parse(entries[0]).chain_hash, ...report.subjects.slice(1).map(({ log_hash }) => log_hash)];
    expect([report.exit_code, (await verify(folderOf(audit), { pins })).exit_code]).toEqual([0, 0]);
  });

  it.each([
    ["a session is gone", without(audit, /^two/), 4, "log.session-gone"],
    ["every session is gone", without(audit, /\//), 4, "log.session-gone"],
    ["its last line is gone", { ...audit, [LEDGER]: entries[0] }, 4, "log.session-unlisted"],
    ["it is gone", { ...without(audit, /^ledger/), "ledger.lock": "" }, 4, "log.session-unlisted"],
    ["it is emptied", { ...audit, [LEDGER]: "" }, 4, "log.session-unlisted"],
    ["a session is gone with its line", { ...without(audit, /^one/), [LEDGER]: entries[1] }, 1, "log.link"],
    ["a line is edited", { ...audit, [LEDGER]: audit[LEDGER].replace("14:01", "14:02") }, 1, "log.hash"],
    ["a path is edited", editing(audit, `one/${SUMMARY}`, (it) => it.tracked_paths.pop()), 1, "log.ledger"],
    ["a session is swapped", { ...audit, ...inFolder("two", session("two", usualEvents(), ours)) }, 1, "log.ledger"],
  ])("fails, whatever is required, if %s", async (_name, files, exitCode, code) => {
    const verdicts = await check(files, { ...trusting, require: ["trust"] });
    expect([verdicts[0], verdicts.slice(4)]).toEqual([exitCode, [code]]);
  });

  it("refuses a summary's paths, and a line's nesting, past their limits", async () => {
    const paths = editing(audit, `one/${SUMMARY}`, (it) => it.tracked_paths.push("a".repeat(4 << 20)));
    const deep = { ...good, [LOG]: `${good[LOG]}${"[".repeat(513)}\n` };
    for (const files of [paths, deep]) expect(await check(files)).toEqual([2, null, null, null, "input.limit"]);
  });

  it("is missed in a folder named audit once a session has ended, unless the sessions are given", async () => {
    const home = `${folderOf(inFolder("audit", without(audit, /^ledger/)))}/audit`;
    for (const path of [home, `${home}/.`, `${home}/one/..`])
      expect((await verdictsOf(path))[4]).toBe("log.session-unlisted");
    expect((await verify([`${home}/one`, `${home}/two`])).exit_code).toBe(0);
    const running = await verify(folderOf({ [`audit/one/${LOG}`]: good[LOG] }));
    expect(running.subjects.map(({ kind }) => kind)).toEqual(["log"]);
  });

  it("is explained by the actions of its sessions, each with its findings", async () => {
    const both = auditFolder([good, session("two", [command(["curl"], "allowed", 9)], ours)]);
    const report = await explain(folderOf(both), { policy: rules, action: "curl" });
    const place = { session: "two", file: `two/${LOG}`, line: 2 };
    expect([report.exit_code, report.findings, report.actions]).toMatchObject([5, [], [{ number: 5, ...place }]]);
    expect(report.subjects[2].findings).toMatchObject([{ code: "rule.broken", action: 5 }]);
  });

  it("is not sealed with its sessions, whose seals then hold", () => {
    const cwd = folderOf(inFolder("audit", audit));
    const run = (...args) => cli(args, { cwd }).status;
    expect([run("keygen", "ci", "--type", "p256"), run("seal", "audit", "--key", "ci.pem", "-o", "seals")]).toEqual([
      0, 0,
    ]);
    expect([run("verify", "audit", "--seal", "seals", "--sealer", "ci.pub"), run("scan", "audit")]).toEqual([0, 0]);
    expect(run("verify", "audit/one", "--seal", "seals", "--sealer", "ci.pub")).toBe(1);
  }, 60_000);
});

describe("the fast paths", () => {
  it("give the root of the plain tree, however the leaves are cut into blocks", () =>
    fc.assert(
      fc.property(fc.array(fc.integer({ min: 1, max: 20 }), { minLength: 1, maxLength: 8 }), (sizes) => {
        const [leaves, whole] = [[], []];
        for (const size of sizes) {
          const block = [];
          while (block.reduce((sum, subtree) => sum + subtree.size, 0) < size)
            grow(
              block,
              { start: leaves.length, size: 1, hash: leaves[leaves.push(sha256(`${leaves.length}`)) - 1] },
              host,
            );
          for (const subtree of block) grow(whole, subtree, host);
        }
        expect(rootOf(whole, host)).toBe(merkleRoot(leaves));
      }),
      runs(100),
    ));

  it("read a line as the plain reader does, or leave it to that", () => {
    const reader = new LinesAsWritten();
    const fast = (bytes) => {
      reader.load(bytes);
      return host.isUtf8(bytes) ? reader.read(0, bytes.length) : undefined;
    };
    const events = fc.record(
      { type: fc.constant("network"), text: fc.string({ unit: "binary" }), more: fc.jsonValue() },
      { noNullPrototype: true },
    );
    fc.assert(
      fc.property(events, fc.nat(), fc.nat(255), (event, at, step) => {
        const text = JSON.stringify(logLines([event])[0]);
        expect(fast(Buffer.from(text))).toEqual(lineOf(parseJson(Buffer.from(text))));
        const bytes = withByte(text, at, step);
        const read = bytes.includes(10) ? undefined : fast(bytes);
        const isHex = read && /^[0-9a-f]*$/.test(read.leaf + read.chain);
        if (isHex) expect(read).toEqual(lineOf(parseJson(bytes)));
      }),
      runs(500),
    );
    const many = Array.from({ length: 40 }, (_, at) => `"k${at}":0`).join();
    const repeats = [
      '"a":1,"a":2',
      '"":1,"b":1,"":2',
      '"a":1,"\\u0061":2',
      '"x":{"b":{},"a":1,"b":2}',
      `${many},"k39":1`,
    ];
    for (const event of [...repeats.map((members) => `{"type":"network",${members}}`), '{"type":"network"},"b":{}']) {
      const line = JSON.stringify({ ...lines[0], event_json: event, event: 0 }).replace(/0}$/, `${event}}`);
      expect(fast(Buffer.from(line))).toBeUndefined();
    }
  });

  it("join a long log's blocks", async () => {
    const events = Array.from({ length: 3000 }, (_, at) => connection(`host-${at}.example`, "allow", at));
    const long = session("long", events, ours);
    expect(await check(long, trusting)).toEqual(VERIFIED);
    const { subjects } = await verify(folderOf({ ...long, [LOG]: long[LOG].replaceAll("host-2500.", "host-x.") }));
    expect(subjects[0].findings).toMatchObject([{ code: "log.hash", line: 2502 }]);
  });
});
