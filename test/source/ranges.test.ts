import fc from "fast-check";
import { expect, it } from "vitest";
import { Ranges } from "../../src/source/archives/ranges.js";
import { bytesFile } from "../../src/source/tree.js";
import { runs } from "../support/index.js";

it("a range of a large zip is the same whatever was read before it", async () => {
  const bytes = Buffer.from(Uint32Array.from({ length: 100_000 }, (_, at) => at).buffer);
  const parts = fc.array(fc.tuple(fc.nat(410_000), fc.oneof(fc.nat(100), fc.nat(300_000))));
  const property = fc.asyncProperty(parts, async (wanted) => {
    const ranges = new Ranges(bytesFile("a.zip", bytes));
    for (const [start, length] of wanted.flatMap(([at, size]) => [
      [at, size],
      [at + 7, size],
    ]))
      expect(bytes.subarray(start, start + length).equals(await ranges.range(start, start + length))).toBe(true);
  });
  await fc.assert(property, runs(30));
});
