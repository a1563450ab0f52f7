import { sign } from "node:crypto";
import { p256 } from "@noble/curves/nist.js";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { newKeyPair } from "../../fixtures/generator/key-pair.js";
import { NODE_HOST } from "../../src/node/host.js";
import { verifyP256 } from "../../src/signatures/p256.js";
import { WEB_HOST } from "../../src/web/host.js";
import { runs } from "../support/index.js";

const { privateKey, publicKey } = newKeyPair("ec", { namedCurve: "P-256" });
const point = new Uint8Array(publicKey.export({ type: "spki", format: "der" }).subarray(-65));
const message = Buffer.from("what was signed");
const signed = (dsaEncoding) => sign("sha256", message, { key: privateKey, dsaEncoding });

describe.each([
  ["natively", NODE_HOST],
  ["on the page", WEB_HOST],
])("P-256, checked %s", (_name, host) => {
  it("takes DER and side-by-side numbers, with s high or low", async () => {
    const { r, s } = p256.Signature.fromBytes(signed("der"), "der");
    for (const either of [s, p256.Point.Fn.ORDER - s]) {
      for (const form of ["der", "compact"])
        expect(await verifyP256(new p256.Signature(r, either).toBytes(form), message, point, host)).toBe(true);
    }
  });

  it("refuses any changed bit of the signature, the message or the key", () =>
    fc.assert(
      fc.asyncProperty(fc.constantFrom("der", "ieee-p1363"), fc.nat(2), fc.nat(), async (form, which, bit) => {
        const parts = [signed(form), message, point].map((part) => new Uint8Array(part));
        // A key's first byte is checked when the key is read.
        const changed = parts[which].subarray(which === 2 ? 1 : 0);
        changed[(bit >> 3) % changed.length] ^= 1 << (bit & 7);
        expect(await verifyP256(...parts, host)).toBe(false);
      }),
      runs(40),
    ));

  it("refuses zeros, and nothing at all", async () => {
    for (const signature of [new Uint8Array(64), new Uint8Array(0), Buffer.from("3006020100020100", "hex")])
      expect(await verifyP256(signature, message, point, host)).toBe(false);
  });
});
