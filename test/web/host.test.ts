import { isUtf8 } from "node:buffer";
import { sign } from "node:crypto";
import { deflateRawSync } from "node:zlib";
import fc from "fast-check";
import { expect, it } from "vitest";
import { rawKey } from "../../fixtures/generator/receipts.js";
import { testKey } from "../../fixtures/generator/witnessed-log.js";
import { checkSignatures } from "../../src/formats/agent-receipts/signatures.js";
import { NODE_HOST } from "../../src/node/host.js";
import { WEB_HOST } from "../../src/web/host.js";
import { GZIP_CASES, gunzipInSteps, stepsFor } from "../support/gzip-cases.js";
import { runs } from "../support/index.js";

it.each(GZIP_CASES)("the page reads gzip as Node does: $what", async ({ bytes, expected }) => {
  const result = typeof expected === "string" ? expected : { problem: expect.stringMatching(expected) };
  for (const step of stepsFor(bytes)) expect(await gunzipInSteps(WEB_HOST, bytes, step)).toEqual(result);
});

it("the page inflates an entry, or refuses it, as Node does, whatever came before", async () => {
  const outcome = (host, bytes, size) =>
    (async () => host.inflate(bytes, size))().then(
      (content) => content.length === size && Buffer.from(content).toString("hex"),
      () => false,
    );
  const edits = fc.constantFrom(
    (bytes) => bytes,
    (bytes) => Buffer.concat([bytes, Buffer.alloc(1)]),
    (bytes, at) => bytes.subarray(0, at % bytes.length),
    (bytes, at) => bytes.with(at % bytes.length, bytes[at % bytes.length] ^ (1 << (at % 8))),
  );
  const agrees = async (text, times, edit, at, off) => {
    const content = Buffer.from(text.repeat(times));
    const [bytes, size] = [edit(deflateRawSync(content), at), Math.max(0, content.length + off)];
    expect(await outcome(WEB_HOST, bytes, size)).toBe(await outcome(NODE_HOST, bytes, size));
  };
  const wrongBy = fc.constantFrom(0, 0, 0, 1, -1);
  await fc.assert(fc.asyncProperty(fc.string(), fc.nat(40), edits, fc.nat(), wrongBy, agrees), runs(2000));
});

it("the page's native Ed25519 finds the same bad receipts, and is not asked about a key of small order", async () => {
  const key = testKey("page");
  const good = { body: "a", signature: sign(null, Buffer.from("a"), key).toString("base64url"), key: rawKey(key) };
  const identity = Buffer.from("01".padEnd(64, "0"), "hex");
  const trivial = {
    body: "a",
    signature: Buffer.concat([identity, Buffer.alloc(32)]).toString("base64url"),
    key: identity,
  };
  const batch = [good, { ...good, body: "b" }, trivial, good].map((signed, line) => ({ ...signed, line }));
  expect(await WEB_HOST.acceptsEd25519Later(Buffer.from(good.signature, "base64url"), Buffer.from("a"), good.key)).toBe(
    true,
  );
  for (const host of [NODE_HOST, WEB_HOST]) expect(await checkSignatures.run({ batch }, { host })).toEqual([1, 2]);
});

it("the page tells UTF-8 as Node does, at every edge of the table and at every place in a word", () => {
  const edges = [0x41, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc2];
  const tails = [
    [],
    ...edges.flatMap((second) => [
      [second],
      ...[0x7f, 0x80, 0xbf, 0xc0].flatMap((third) => [
        [second, third],
        [second, third, 0x80],
        [second, 0x80, third],
      ]),
    ]),
  ];
  const disagreements = [];
  for (let lead = 0x7f; lead <= 0xff; lead++)
    for (const [at, tail] of tails.entries()) {
      const ascii = (length) => Array(length).fill(0x61);
      const bytes = Uint8Array.from([0xff, ...ascii((lead + at) % 19), lead, ...tail, ...ascii((at % 2) * 9)]).subarray(
        1,
      );
      if (WEB_HOST.isUtf8(bytes) !== isUtf8(bytes)) disagreements.push(bytes);
    }
  expect(disagreements).toEqual([]);
});
