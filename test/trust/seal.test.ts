import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished } from "vitest";
import { replacing } from "../../fixtures/generator/all.js";
import { without } from "../../fixtures/generator/cloud-proof.js";
import { newKeyPair } from "../../fixtures/generator/key-pair.js";
import { inFolder } from "../../fixtures/generator/python-json.js";
import { envelope, publicPem, statementOf } from "../../fixtures/generator/sealing.js";
import { stamp } from "../../fixtures/generator/timestamp-authority.js";
import { testKey } from "../../fixtures/generator/witnessed-log.js";
import { seal, verify } from "../../src/index.js";
import { LIMITS } from "../../src/report/limits.js";
import {
  cli,
  codesOf,
  editing,
  errorsOf,
  fileOf,
  fixture,
  folderOf,
  hasShared,
  runWith,
  SHARED,
  subjectOf,
  text,
} from "../support/index.js";

const pem = (key) => fileOf(key.export({ type: "pkcs8", format: "pem" }));
const [ours, forgers] = [testKey("ours"), testKey("forger")];
const [key, sealers] = [pem(ours), [fileOf(publicPem(ours))]];
const withLedger = (...statuses) => ({
  ...runWith((draft) => Object.assign(draft, { ledger: statuses.map((status) => ({ status })) })),
  "notes.txt": "a\nb\n",
  "image.bin": "\0\n",
});
const run = withLedger("private");

async function sealOf(files, options = {}) {
  const output = `${folderOf()}/seal.json`;
  const { exit_code } = await seal(folderOf(files), { key, output, ...options });
  return exit_code === 0 ? output : [exit_code, existsSync(output)];
}
const sealed = await sealOf(run);

describe("seal", () => {
  it("writes the documented format, byte for byte", async () =>
    expect(text(await sealOf(runWith()))).toBe(envelope(statementOf(runWith()), ours)));

  it("seals a violated run, and an incomplete one only when told", async () => {
    const killed = runWith((draft) => draft.events.splice(9));
    expect(await sealOf(runWith(undefined, "C1"))).toMatch(/seal.json$/);
    expect(await sealOf(killed)).toEqual([4, false]);
    expect(await subjectOf(killed, { seal: await sealOf(killed, { allowIncomplete: true }), sealers })).toMatchObject({
      exit_code: 4,
      trust: "verified",
    });
  });

  it("refuses invalid evidence, a run that fails its pin, and a log with no event", async () => {
    expect(await sealOf(without(run, /after/), { allowIncomplete: true })).toEqual([1, false]);
    expect(await sealOf(run, { pins: ["0".repeat(64)] })).toEqual([1, false]);
    expect(await sealOf({ "events.jsonl": "" }, { allowIncomplete: true })).toEqual([4, false]);
  });

  it("never writes over a file, and leaves no draft", async () => {
    const folder = folderOf({ "seal.json": "mine" });
    expect((await seal(folderOf(run), { key, output: `${folder}/seal.json` })).exit_code).toBe(2);
    expect([readdirSync(folder), text(`${folder}/seal.json`)]).toEqual([["seal.json"], "mine"]);
  });

  it("never writes a seal that is too large to be read", async () => {
    const limit = LIMITS.seal;
    onTestFinished(() => Object.assign(LIMITS, { seal: limit }));
    LIMITS.seal = text(sealed).length;
    expect((await subjectOf(run, { seal: await sealOf(run), sealers })).trust).toBe("verified");
    expect(await sealOf({ ...run, "one-more.txt": "" })).toEqual([2, false]);
  });

  it("writes one that verifies whatever the attachments are called, and whatever they hold", async () => {
    const files = {
      ...run,
      ["__proto__"]: "a",
      "r\u00e9sum\u00e9.txt": "b",
      "notes.txt.gz": gzipSync("other notes"),
      "wide.json": Buffer.from("\ufeff{}", "utf16le"),
      "empty.json": "",
      "twice.json": '{"a": 1, "a": 2}',
      "deep.json": "[".repeat(600) + "]".repeat(600),
    };
    expect(await subjectOf(files, { seal: await sealOf(files), sealers })).toMatchObject({
      exit_code: 0,
      findings: [],
    });
  });

  it("writes one that verifies for every fixture that it takes", async () => {
    const { subjects } = await verify(fixture(""), { jobs: 1 });
    const trusts = new Set();
    // A ledger is not sealed. The sessions that it lists are, and come by themselves.
    for (const { path } of subjects.filter(({ path, kind }) => !path.includes("!") && kind !== "ledger")) {
      const output = `${folderOf()}/seal.json`;
      await seal(path, { key, output, allowIncomplete: true });
      if (existsSync(output)) trusts.add((await verify(path, { seal: output, sealers })).subjects[0].trust);
    }
    expect([...trusts]).toEqual(["verified"]);
  });

  it("says so when two subjects have one id", async () => {
    const tree = folderOf({ ...inFolder("a", run), ...inFolder("b", run) });
    const { exit_code, seals } = await seal(tree, { key, output: `${folderOf()}/seals/` });
    expect([exit_code, seals[1].refused]).toEqual([2, expect.stringContaining(`the id of ${tree}/a`)]);
  });

  it("names what is wrong with a key", async () => {
    await expect(sealOf(run, { key: sealers[0] })).rejects.toThrow(/not a private key/);
    await expect(sealOf(run, { key: pem(newKeyPair("ec", { namedCurve: "P-384" }).privateKey) })).rejects.toThrow(
      /neither an Ed25519 nor an ECDSA P-256 key/,
    );
    await expect(subjectOf(run, { seal: sealed, sealers: [key] })).rejects.toThrow(/is a private key/);
    await expect(
      subjectOf(run, { seal: sealed, sealers: [fileOf(publicPem(newKeyPair("x25519").privateKey))] }),
    ).rejects.toThrow(/neither an Ed25519 nor an ECDSA P-256 key/);
  });

  it("takes one public key from a file, and one seal's proofs", async () => {
    await expect(subjectOf(run, { sealers: [fileOf("nothing")] })).rejects.toThrow(/no public key/);
    await expect(subjectOf(run, { sealers: [fileOf(publicPem(ours) + publicPem(forgers))] })).rejects.toThrow(
      /more than one key/,
    );
    await expect(subjectOf(run, { seal: folderOf(), timestamp: key, timestampRoots: [key] })).rejects.toThrow(
      /of one seal/,
    );
  });

  it("works with keygen's pair, whose private key is its owner's alone", async () => {
    const name = `${folderOf()}/keys/ci`;
    expect([cli(["keygen", name]).status, cli(["keygen", name]).status]).toEqual([0, 2]);
    if (process.platform !== "win32") expect(statSync(`${name}.pem`).mode & 0o777).toBe(0o600);
    expect(
      (await subjectOf(run, { seal: await sealOf(run, { key: `${name}.pem` }), sealers: [`${name}.pub`] })).trust,
    ).toBe("verified");
  });
});

describe("a sealed run", () => {
  const crlf = Object.fromEntries(
    Object.entries(run).map(([name, content]) => [
      name,
      name.endsWith(".bin") ? content : content.replaceAll("\n", "\r\n"),
    ]),
  );

  it.each([
    ["as it was", run, []],
    ["checked out with CRLF", crlf, []],
    ["with a longer ledger", withLedger("private", "publishable"), ["trust.unsealed-file"]],
    ["with its log gzipped", { ...without(run, /events/), "events.jsonl.gz": gzipSync(run["events.jsonl"]) }, []],
    ["with a note added", { ...run, "later.txt": "" }, ["trust.unsealed-file"]],
  ])("is verified %s", async (_name, files, codes) => {
    const subject = await subjectOf(files, { seal: sealed, sealers: [fileOf(publicPem(forgers)), ...sealers] });
    expect([subject.exit_code, subject.trust, subject.sealed_by, codesOf(subject)]).toEqual([
      0,
      "verified",
      sealers[0],
      codes,
    ]);
  });

  it.each([
    ["events.jsonl", { ...run, ...runWith((draft) => draft.events.splice(16, 1)) }],
    ["events.jsonl", replacing(run, "events.jsonl", "knee", "hip")],
    ["result.json", editing(run, "result.json", (json) => Object.assign(json, { notes: "unhashed" }))],
    ["incident-brief.md", replacing(run, "incident-brief.md", "Synthetic", "Real")],
    ["notes.txt", without(run, /notes/)],
    ["image.bin", { ...run, "image.bin": "\0\r\n" }],
    ["disclosure.jsonl", withLedger("publishable")],
    ["disclosure.jsonl", without(run, /disclosure/)],
  ])("fails, naming %s, when that changes or goes", async (file, files) => {
    const subject = await subjectOf(files, { seal: sealed, sealers });
    expect([subject.exit_code, subject.trust]).toEqual([1, "failed"]);
    expect(subject.findings).toContainEqual(expect.objectContaining({ code: "trust.seal-changed", file }));
  });

  it("is verified with a name that macOS decomposed", async () => {
    const [before, after] = ["NFC", "NFD"].map((form) => ({ ...run, ["caf\u00e9.txt".normalize(form)]: "menu" }));
    expect(await subjectOf(after, { seal: await sealOf(before), sealers })).toMatchObject({
      exit_code: 0,
      findings: [],
    });
  });

  it("is matched by our digest where there is one, by sha256 where not, and by no digest that is unknown", async () => {
    const exitWith = async (change) => {
      const statement = statementOf(runWith());
      for (const subject of statement.subject.slice(1)) subject.digest = change(subject.digest);
      return (await subjectOf(runWith(), { seal: fileOf(envelope(statement, ours)), sealers })).exit_code;
    };
    const wrong = "0".repeat(64);
    expect(await exitWith((digest) => ({ ...digest, sha256: wrong, blake3: wrong }))).toBe(0);
    expect(await exitWith(({ sha256 }) => ({ sha256 }))).toBe(0);
    expect(await exitWith(() => ({ sha256: wrong }))).toBe(1);
    expect(await exitWith(() => ({ blake3: wrong }))).toBe(2);
  });

  it.runIf(hasShared)("by release 0.1.0 still verifies (needs ../shared)", async () => {
    const kept = `${SHARED}/released/0.1.0`;
    const report = await verify(`${SHARED}/published/C4`, {
      seal: `${kept}/C4.seal.json`,
      policy: `${kept}/policy.json`,
    });
    expect([report.exit_code, report.subjects[0].trust]).toEqual([0, "verified"]);
  });

  it("fails when a summary is added to make it look complete", async () => {
    const subject = await subjectOf(run, {
      seal: await sealOf(without(run, /result/), { allowIncomplete: true }),
      sealers,
    });
    expect(errorsOf(subject)).toEqual(["trust.seal-changed"]);
  });

  const written = JSON.parse(text(sealed));
  const statement = JSON.parse(Buffer.from(written.payload, "base64"));
  const altered = (fields) => fileOf(JSON.stringify({ ...written, ...fields }));
  it.each([
    [
      "another run's seal",
      { seal: fileOf(envelope(statementOf(runWith(undefined, "C1")), ours)) },
      1,
      "trust.seal-other-run",
    ],
    [
      "an altered payload",
      { seal: altered({ payload: Buffer.from(JSON.stringify({ ...statement, subject: [] })).toString("base64") }) },
      1,
      "trust.seal-signature",
    ],
    ["an altered payload type", { seal: altered({ payloadType: "text/plain" }) }, 1, "trust.seal-signature"],
    [
      "a forger's signature under our key id",
      {
        seal: altered({
          signatures: [
            { ...JSON.parse(envelope(statement, forgers)).signatures[0], keyid: written.signatures[0].keyid },
          ],
        }),
      },
      1,
      "trust.seal-signature",
    ],
    ["a forger's own seal", { seal: fileOf(envelope(statement, forgers)) }, 3, "trust.no-seal"],
    ["no signature", { seal: altered({ signatures: [] }) }, 3, "trust.no-seal"],
    ["no seal", {}, 3, "trust.no-seal"],
    ["no key", { seal: sealed, sealers: [] }, 3, "trust.no-seal"],
    [
      "a seal of a later version",
      { seal: fileOf(envelope({ ...statement, predicateType: "urn:tallwright:run-seal:v2" }, ours)) },
      2,
      "input.unsupported",
    ],
    ["a right seal and a wrong pin", { seal: sealed, pins: ["0".repeat(64)] }, 1, "trust.pin-mismatch"],
    [
      "roots and no timestamp",
      { seal: sealed, timestampRoots: [fixture("trust/timestamp-root.pem")] },
      3,
      "trust.no-proof",
    ],
    ["a log policy and no proof", { seal: sealed, logPolicy: fixture("trust/log-policy.txt") }, 3, "trust.no-proof"],
    [
      "another seal's timestamp",
      {
        seal: sealed,
        timestamp: fixture("trust/seal.json.tsr"),
        timestampRoots: [fixture("trust/timestamp-root.pem")],
      },
      1,
      "trust.proof",
    ],
  ])("is not verified with %s", async (_name, options, exitCode, code) => {
    const subject = await subjectOf(run, { sealers, ...options });
    expect([subject.exit_code, errorsOf(subject), subject.sealed_by]).toEqual([exitCode, [code], undefined]);
  });

  it("takes no key from inside the run", async () => {
    const folder = folderOf({ ...run, "key.pub": publicPem(ours) });
    expect((await verify(folder, { seal: sealed, sealers: [`${folder}/key.pub`] })).exit_code).toBe(3);
  });

  it("takes no signature under a key of small order", async () => {
    const identity = Buffer.concat([Buffer.of(1), Buffer.alloc(31)]);
    const weak = `-----BEGIN PUBLIC KEY-----\n${Buffer.concat([Buffer.from("302a300506032b6570032100", "hex"), identity]).toString("base64")}\n-----END PUBLIC KEY-----`;
    const trivial = altered({ signatures: [{ sig: Buffer.concat([identity, Buffer.alloc(32)]).toString("base64") }] });
    expect((await subjectOf(run, { seal: trivial, sealers: [fileOf(weak)] })).trust).toBe("unverified");
  });

  it("gives the time by which its seal existed, but a time alone is no trust", async () => {
    const { response, root } = stamp(Buffer.from(text(sealed)));
    const options = { seal: sealed, timestamp: fileOf(response), timestampRoots: [fileOf(root)] };
    expect(await subjectOf(run, { ...options, sealers })).toMatchObject({
      trust: "verified",
      existed_by: "2026-03-09T14:35:00Z",
    });
    expect(await subjectOf(run, options)).toMatchObject({ exit_code: 3, trust: "unverified" });
  });

  it("takes a key as people paste it", async () => {
    const pasted = fileOf(`\ufeffOur key:\r\n${publicPem(ours).replace(/^/gm, "   ").replaceAll("\n", " \r\n")}`);
    expect((await subjectOf(run, { seal: sealed, sealers: [pasted] })).trust).toBe("verified");
  });
});

it("a folder of seals shows a run that was deleted, or added", async () => {
  const tree = folderOf({
    ...inFolder("a", runWith(undefined, "C4", "one")),
    ...inFolder("b", runWith(undefined, "C4", "../two")),
  });
  const output = `${folderOf()}/seals`;
  await seal(tree, { key, output });
  expect(readdirSync(output)).toEqual(["one.seal.json", expect.stringMatching(/^run-[0-9a-f]{32}\.seal\.json$/)]);
  expect((await verify(tree, { seal: output, sealers })).exit_code).toBe(0);
  expect((await verify([tree, fixture("evidence/C4")], { seal: output, sealers })).exit_code).toBe(3);
  rmSync(`${tree}/a`, { recursive: true });
  const report = await verify(tree, { seal: output, sealers });
  expect([report.exit_code, codesOf(report)]).toEqual([1, ["trust.seal-orphan"]]);
});
