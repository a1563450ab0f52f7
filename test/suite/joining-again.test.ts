import { symlinkSync } from "node:fs";
import { expect, it } from "vitest";
import { report, verify } from "../../src/index.js";
import { clean, shardsOf, store, treeOf, verdictOf } from "./support.js";

const tree = treeOf({ one: clean("a", "shut"), two: clean("b", "shut"), three: clean("c", "shut") });

it.each([
  [[0], "2, 3"],
  [[1], "1, 3"],
  [[0, 2], "2"],
])("of three shards, %j leave out %s", async (given, absent) => {
  const shards = await shardsOf(tree);
  const { exit_code, findings } = await report(given.map((at) => store(shards[at])));
  expect([exit_code, findings[0].message]).toEqual([2, expect.stringContaining(`no report of ${absent}.`)]);
});

it("a shard that is given twice fails, even one that holds nothing", async () => {
  const shards = await shardsOf(tree, {}, 4);
  const empty = shards.find(({ subjects }) => subjects.length === 0);
  expect(verdictOf(await report([...shards, empty].map(store)))).toEqual([2, "report.repeated"]);
});

it("shards that together hold fewer subjects than each saw fail", async () => {
  const shards = await shardsOf(tree, {}, 2);
  for (const { shard } of shards) shard.all_subjects++;
  expect(verdictOf(await report(shards.map(store)))[1]).toBe("report.shards-differ");
});

it("a link into a folder whose name only begins like the tree's leads outside it", async () => {
  const both = treeOf({ "runs/one": clean("a", "shut"), "runs-old/two": clean("b", "shut") });
  symlinkSync(`${both}/runs-old/two`, `${both}/runs/two`);
  expect((await verify(`${both}/runs`)).exit_code).toBe(2);
});
