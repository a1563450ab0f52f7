import { sign } from "node:crypto";
import { base58 } from "@scure/base";
import { expect, it } from "vitest";
import { bodyOf, call, chainOf, jsonLines, rawKey, rotation } from "../../../fixtures/generator/receipts.js";
import { publicPem } from "../../../fixtures/generator/sealing.js";
import { testKey } from "../../../fixtures/generator/witnessed-log.js";
import { fileOf } from "../../support/index.js";
import { actionsOf, CONSISTENT, outcomeOf, VERIFIED, verdictsOf } from "../log/support.js";

const key = testKey("ours");
const fileWith = (receipts) => fileOf(jsonLines(receipts), "receipts.jsonl");
const check = (receipts) => verdictsOf(fileWith(receipts), { sealers: [fileOf(publicPem(key))] });

function alone(link) {
  const [receipt] = chainOf([call("pay")], key);
  Object.assign(receipt.credentialSubject.chain, link);
  receipt.proof.proofValue = `u${sign(null, Buffer.from(bodyOf(receipt)), key).toString("base64url")}`;
  return [receipt];
}

it.each(['"', "\\", "\n", "\x01", "\x7f", "\u2028", "😀"])("a receipt that holds %j is verified", async (text) =>
  expect(await check(chainOf([call("pay", "success", { [`a${text}`]: text }), call("mail")], key))).toEqual(VERIFIED),
);

it("a null member of the link, which the Python SDK writes, is not among the signed bytes", async () =>
  expect(await check(alone({ status: null }))).toEqual(VERIFIED));

it.each([
  ["the first, which links to one before it", { previous_receipt_hash: `sha256:${"0".repeat(64)}` }, 1],
  ["the second, which links to none", { sequence: 2 }, 4],
])("a chain does not pass if its only receipt is %s", async (_name, link, exitCode) =>
  expect((await check(alone(link)))[0]).toBe(exitCode),
);

it.each(["uAAAA", "z6Mk", "u"])("a change to the key %s is invalid", async (new_public_key) => {
  const change = rotation(key, key);
  Object.assign(change.keyRotation, { new_public_key });
  expect((await check(chainOf([change, call("pay")], key))).slice(0, 2)).toEqual([1, false]);
});

it.each(["agent.key.rotate", "agent_receipts.chain_interrupted", "agent_receipts.events_dropped"])(
  "a call cannot hide from the rules under the type %s",
  async (type) => {
    const file = fileWith(chainOf([call("pay", "success", {}, { type }), call("mail")], key));
    expect(await outcomeOf(file, { when: "action.name == 'pay'" })).toBe("violated");
  },
);

it("an action with no tool name goes by its type", async () => {
  const file = fileWith(chainOf([call("pay", "success", {}, { tool_name: undefined })], key));
  expect(await actionsOf(file)).toMatchObject([{ name: "mcp.shop.pay" }]);
});

it("a chain that names its key is checked with it, though the reader gave none", async () => {
  const method = `did:key:z${base58.encode(Buffer.concat([Buffer.of(0xed, 0x01), rawKey(key)]))}`;
  const receipts = chainOf([call("pay")], key, { method });
  expect(await verdictsOf(fileWith(receipts))).toEqual(CONSISTENT);
  receipts[0].credentialSubject.outcome.status = "failure";
  expect((await verdictsOf(fileWith(receipts))).slice(0, 2)).toEqual([1, false]);
});
