import fc from "fast-check";
import { expect, it } from "vitest";
import { pickLines, wholeLines } from "../../src/source/lines.js";
import { bytesFile } from "../../src/source/tree.js";
import { runs } from "../support/index.js";

it("the ends of an earlier pass give the same lines, and only the blocks that hold them are read", async () => {
  const lines = fc.array(fc.constantFrom("", "a", "\ufeffb", "a longer line\r"), { maxLength: 30 });
  const same = async (texts, step, numbers) => {
    const file = bytesFile("log", Buffer.from(texts.join("\n")));
    async function* inSteps() {
      for (let at = 0; at < file.size(); at += step) yield* file.chunks(at, Math.min(at + step, file.size()));
    }
    const ends = [];
    for await (const { bytes } of wholeLines(inSteps(), "log")) {
      const { lines = 0, bytes: before = 0 } = ends.at(-1) ?? {};
      ends.push({ lines: lines + String(Buffer.from(bytes)).split(/(?<=\n)/).length, bytes: before + bytes.length });
    }
    let reads = 0;
    const seekable = { ...file, isSeekable: true, chunks: (...range) => ++reads && file.chunks(...range) };
    const wanted = new Set(numbers);
    expect(await pickLines(seekable, wanted, ends)).toEqual(await pickLines(file, wanted));
    expect(reads).toBeLessThanOrEqual(wanted.size);
  };
  const numbers = fc.array(fc.integer({ min: 1, max: 32 }), { maxLength: 5 });
  await fc.assert(fc.asyncProperty(lines, fc.integer({ min: 1, max: 40 }), numbers, same), runs(500));
});
