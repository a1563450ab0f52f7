import { expect, it } from "vitest";
import { Column, Names, NONE, Shapes, Texts } from "../../../src/formats/otlp/columns.js";

it("columns give back what was pushed, across pages", () => {
  const items = Array.from({ length: 14_000 }, (_, at) => [
    at / 2,
    [`call_${at}`, undefined, at < 5000 ? `é😀${at}` : "a"][at % 3],
    { n: at % 7 },
  ]);
  const columns = [new Column(Float64Array), new Texts(), new Shapes(new Set())];
  for (const item of items) for (const [which, column] of columns.entries()) column.push(item[which]);
  expect(items.map((_, at) => columns.map((column) => column.at(at)))).toEqual(items);
});

it("shapes leave out what is kept elsewhere, and do not run fields together", () => {
  const shapes = new Shapes(new Set(["row"]));
  const pushed = [{ a: "1b 1 2" }, { a: "1", b: "2" }];
  for (const shape of pushed) shapes.push({ ...shape, row: 1 });
  expect([shapes.at(0), shapes.at(1)]).toEqual(pushed);
});

it("names number each text once, in the order in which they first came", () => {
  const names = new Names();
  const numbers = Array.from({ length: 30_000 }, (_, at) => at % 10_000);
  expect(numbers.map((number) => names.numberOf(`trace ${number}`))).toEqual(numbers);
  names.close();
  expect([names.size, names.at(4095), names.at(9999), names.at(NONE)]).toEqual([
    10_000,
    "trace 4095",
    "trace 9999",
    undefined,
  ]);
});
