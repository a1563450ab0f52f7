import { expect, it } from "vitest";
import {
  checkpoint,
  consistencyPath,
  logProof,
  ORIGIN,
  pathLines,
  signer,
  treeRoot,
} from "../../fixtures/generator/witnessed-log.js";
import { proof, Refusal } from "../../src/index.js";
import { fileOf } from "../support/index.js";

const leaves = Array.from({ length: 7 }, (_, n) => Buffer.from(`leaf ${n}`));
const [log, witness] = [signer(ORIGIN, 1), signer("w", 4, 1000)];
const POLICY = `log ${log.vkey}\nwitness w ${witness.vkey}\nquorum w\n`;
const sound = logProof(4, leaves, [log, witness]);

function refusedOr(error) {
  if (!(error instanceof Refusal) || error.code === "input.internal") throw error;
  return 2;
}
const exitOf = (path, options) => proof(path, options).then(({ exit_code }) => exit_code, refusedOr);
const logged = (content, policy = POLICY) =>
  exitOf(fileOf(leaves[4]), { logProof: fileOf(content), logPolicy: fileOf(policy) });
const cutTo = (length) =>
  sound.replace(/(?<=— w )\S+/, (text) => Buffer.from(text, "base64").toString("base64", 0, length));

it.each([
  ["another key under a known name", logProof(4, leaves, [log, signer("w", 4, 1, "other"), witness]), 0],
  ["a known key id under another name", sound + witness.sign("other\n").replace("— w", "— v"), 0],
  [
    "as many signatures as the limit",
    logProof(4, leaves, [
      log,
      witness,
      ...Array.from({ length: 98 }, (_, n) => ({ sign: () => `— s${n} AAAAAAA=\n` })),
    ]),
    0,
  ],
  ["a cosignature too short for its time", cutTo(8), 1],
  ["a cosignature at 2^63 seconds", logProof(4, leaves, [log, signer("w", 4, 2n ** 63n)]), 1],
  ["another version", sound.replace("@v1", "@v2"), 2],
  ["an index of 2^64", sound.replace("index 4", `index ${2n ** 64n}`), 2],
  ["an extra line that is not base64", sound.replace("index", "extra AAA\nindex"), 2],
  ["a hyphen for the dash", sound.replace("— w", "- w"), 2],
  ["a fourth field on a signature line", `${sound.trimEnd()} more\n`, 2],
  ["a signature line with no name", `${sound}—  AAAAAAAA\n`, 2],
  ["a signature line with no signature", `${sound}— x\n`, 2],
  ["no signature lines", logProof(4, leaves, []), 2],
])("a log proof with %s", async (_name, content, exitCode) => expect(await logged(content)).toBe(exitCode));

it("a time past the year 9999 dates nothing", async () => {
  const content = logProof(4, leaves, [log, signer("w", 4, 253402300800)]);
  const report = await proof(fileOf(leaves[4]), { logProof: fileOf(content), logPolicy: fileOf(POLICY) });
  expect([report.exit_code, report.existed_by]).toEqual([0, null]);
});

it.each([
  ["a log with its address", log.vkey, `${log.vkey} https://log.example`, 0],
  ["a log with a field too many", log.vkey, `${log.vkey} a b`, 2],
  ["a log with no key", log.vkey, "", 2],
  ["a key with no id", log.vkey, ORIGIN, 2],
  ["a witness with a field too many", witness.vkey, `${witness.vkey} a b`, 2],
  ["a witness with no key", witness.vkey, "", 2],
  ["a group of nobody", "quorum w", "group g all\nquorum g", 2],
  ["a misspelt group", "quorum w", "grope g all w\nquorum g", 2],
  ["two names for the quorum", "quorum w", "quorum none w", 2],
])("a log policy that has %s", async (_name, from, to, exitCode) =>
  expect(await logged(sound, POLICY.replace(from, to))).toBe(exitCode),
);

const [first, spare] = [leaves.slice(0, 3), treeRoot(leaves)];
it.each([
  ["the same tree, with a path", leaves, [spare]],
  ["a smaller tree, with an empty path", first, []],
  ["a smaller tree, with a hash too many", first, [...consistencyPath(3, leaves), spare]],
  ["a smaller tree, with a hash too few", first, consistencyPath(3, leaves).slice(0, -1)],
  ["an empty tree", [], [spare]],
])("a checkpoint is not shown to extend %s", async (_name, kept, path) => {
  const options = {
    logPolicy: fileOf(POLICY),
    checkpoint: fileOf(checkpoint(leaves, [log, witness])),
    keptCheckpoint: fileOf(checkpoint(kept, [log])),
    consistency: fileOf(pathLines(path)),
  };
  expect(await exitOf(undefined, options)).toBe(1);
});
