import { createPublicKey, sign } from "node:crypto";
import { describe, expect, it } from "vitest";
import { without } from "../../../fixtures/generator/cloud-proof.js";
import { auditFolder, between, bundleOf, logLines, session, usualEvents } from "../../../fixtures/generator/nono.js";
import { sha256 } from "../../../fixtures/generator/python-json.js";
import { jsonLines } from "../../../fixtures/generator/receipts.js";
import { publicPem } from "../../../fixtures/generator/sealing.js";
import { verify } from "../../../src/index.js";
import { codesOf, editing, fileOf, folderOf } from "../../support/index.js";
import { CONSISTENT, verdictsOf } from "../log/support.js";
import { BUNDLE, good, LEDGER, LOG, ours, SUMMARY, theirs } from "./support.js";

const trusting = { sealers: [fileOf(publicPem(ours))] };
const events = between(usualEvents());
const lines = logLines(events);
const logAlone = (log) => ({ [LOG]: jsonLines(log) });
const summary = (change) => editing(good, SUMMARY, change);

function signing(change, key = ours) {
  const statement = JSON.parse(Buffer.from(JSON.parse(good[BUNDLE]).dsseEnvelope.payload, "base64"));
  change(statement);
  return { ...good, [BUNDLE]: bundleOf(statement, key) };
}

function signedAs(payloadType) {
  return editing(good, BUNDLE, ({ dsseEnvelope }) => {
    const payload = Buffer.from(dsseEnvelope.payload, "base64");
    const signed = Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${payload.length} ${payload}`);
    Object.assign(dsseEnvelope, {
      payloadType,
      signatures: [{ sig: sign("sha256", signed, ours).toString("base64") }],
    });
  });
}

describe("a session", () => {
  const theirKey = createPublicKey(theirs).export({ type: "spki", format: "der" }).toString("base64");
  const swapped = editing(
    signing(() => {}, theirs),
    SUMMARY,
    (it) => (it.audit_attestation.public_key = theirKey),
  );
  it.each([
    [
      "a last chain_hash that is not its own",
      logAlone(lines.with(-1, { ...lines.at(-1), chain_hash: sha256("") })),
      "log.hash",
    ],
    ["a second start", logAlone(logLines(events.toSpliced(2, 0, events[0]))), "log.link"],
    ["a bundle that is a list", { ...good, [BUNDLE]: "[]" }, "log.signature"],
    ["a bundle that holds bad base64", editing(good, BUNDLE, (it) => (it.dsseEnvelope.payload = "!")), "log.signature"],
    ["a signed statement with no subject", signing((it) => delete it.subject), "log.signature"],
    [
      "a statement that names another signer",
      signing((it) => (it.predicate.signer.key_id = sha256(""))),
      "log.signature",
    ],
    ["another's key and signature under its key id", swapped, "log.signature"],
    ["another start in its summary", summary((it) => (it.started = it.ended)), "log.summary"],
    ["another end in its summary", summary((it) => (it.ended = it.started)), "log.summary"],
    ["another count in its summary", summary((it) => it.audit_event_count++), "log.summary"],
    ["another head in its statement", signing((it) => (it.predicate.audit_log.chain_head = sha256(""))), "log.summary"],
  ])("with %s is invalid", async (_name, files, code) => {
    const [exitCode, isValid, , , ...codes] = await verdictsOf(folderOf(files));
    expect([exitCode, isValid, codes]).toEqual([1, false, expect.arrayContaining([code])]);
  });

  it("that names the reader's key, is signed by another and has no summary is invalid", async () => {
    const forged = without(
      signing(() => {}, theirs),
      /session/,
    );
    expect((await verdictsOf(folderOf(forged), trusting)).slice(0, 2)).toEqual([1, false]);
  });

  it.each([
    ["no start", logAlone(logLines(events.slice(1))), "log.missing-part"],
    ["half a line after its end", { ...good, [LOG]: `${good[LOG]}{"sequence":7,` }, "log.unfinished"],
  ])("with %s is not complete", async (_name, files, code) =>
    expect(await verdictsOf(folderOf(files))).toEqual(expect.arrayContaining(["incomplete", code])),
  );

  it.each([
    ["payload", signedAs("application/other")],
    ["attestation", summary((it) => (it.audit_attestation.predicate_type = "https://nono.sh/beta"))],
  ])("with an unknown type of %s is neither passed nor called altered", async (_name, files) =>
    expect((await verify(folderOf(files))).exit_code).toBe(2),
  );

  it("with an event far longer than the others holds", async () => {
    const long = { type: "sandbox_runtime", note: "é".repeat(100_000) };
    expect(await verdictsOf(folderOf(session("one", [long])))).toEqual(CONSISTENT);
  });
});

describe("a ledger", () => {
  const folder = auditFolder([session("one", []), session("two", [])]);
  const withLedger = (change) => ({ ...folder, [LEDGER]: change(folder[LEDGER]) });
  const ofSecond = (change) => editing(folder, `two/${SUMMARY}`, change);
  it.each([
    ["an empty line", withLedger((text) => text.replace("\n", "\n\n")), 0],
    ["a line that is no entry", withLedger((text) => `${text}{"note":1}\n`), 1, "log.malformed"],
    ["half a last line", withLedger((text) => `${text}{"sequence":2,`), 4, "log.unfinished"],
    [
      "the hashes of another scheme",
      withLedger((text) => text.replaceAll(/(?<="chain_hash":")\w+/g, sha256)),
      2,
      "input.unsupported",
    ],
    ["a session whose program was taken out", ofSecond((it) => (it.executable_identity = null)), 1, "log.ledger"],
    [
      "a session of a newer version",
      ofSecond((it) => Object.assign(it, { snapshot_count: 1, newer: 1 })),
      2,
      "input.unsupported",
    ],
  ])("with %s", async (_name, files, ...expected) => {
    const { subjects } = await verify(folderOf(files));
    const ledger = subjects.toSorted((a, b) => a.path.length - b.path.length)[0];
    expect([ledger.exit_code, ...codesOf(ledger)]).toEqual(expected);
  });
});
