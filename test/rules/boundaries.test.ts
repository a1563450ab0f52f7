import { expect, it } from "vitest";
import { Withheld } from "../../src/evidence/action.js";
import { judged } from "./support.js";

const hidden = new Withheld("is redacted");
const STATUS = { true: "broken", false: "kept", unknown: "unknown" };
const spelled = (text) => text.replaceAll("$", "action.arguments");

it.each([
  ["$.a < 100", { a: 100 }, false],
  ["$.a <= 100", { a: 100 }, true],
  ["$.a > 100", { a: 100 }, false],
  ["$.a >= 100", { a: 100 }, true],
  ["1 < $.a", { a: hidden }, "unknown"],
  ["1 + $.a > 0", { a: hidden }, "unknown"],
  ["$.a == $.b", { a: [1], b: [hidden] }, "unknown"],
  ["$.a == $.b", { a: [1], b: [1, 2] }, false],
  ["$.a == $.b", { a: [hidden, 1], b: [1, 1] }, "unknown"],
  ["$.a == $.b", { a: [hidden, 1], b: [1, 2] }, false],
  ["$.a == $.b", { a: { x: hidden, y: 1 }, b: { x: 1, y: 1 } }, "unknown"],
  ["$.a == $.b", { a: { x: 1 }, b: { y: 1 } }, false],
  ["1 in $.a", { a: [hidden, 2] }, "unknown"],
  ["$.a in [null, 1]", { a: 1 }, true],
  ["$.a[$.b] == 1", { a: [0, 1], b: true }, "unknown"],
  ["$.a[$.b] == 1", { a: [0, 1], b: hidden }, "unknown"],
  ["-$.a < 0", { a: 2n ** 60n }, true],
  ["$.a * 0.5 > 1", { a: 2n ** 60n }, true],
  ["0.5 * $.a > 1", { a: 2n ** 60n }, true],
  ["$.a + 1 == 9007199254740993", { a: 2n ** 53n }, true],
  ["($.a ? 1 : 2) == 1", { a: true }, true],
  ["($.a ? 3 : 3.0) / 2 > 1", { a: false }, true],
  ["type($.a) == string", { a: "x" }, true],
  ["type($.a) == null_type", { a: null }, true],
  ["type($.a) == int", { a: 2n ** 60n }, true],
  ["size(bytes($.a)) == 2", { a: "é" }, true],
  ["$.a.filter(x, x > 1).size() == 0", { a: [hidden] }, "unknown"],
  ["$.a.substring(1, 1) == ''", { a: "abc" }, true],
  ["$.a.substring(1, 2) == '😀'", { a: "a😀c" }, true],
  ["$.a.substring(0, 4) == 'abc'", { a: "abc" }, "unknown"],
  ["$.a.substring(-1) == 'c'", { a: "abc" }, "unknown"],
  ["$.a.split(',', 3) == ['a', 'b']", { a: "a,b" }, true],
])("%s (%#)", async (when, given, truth) =>
  expect((await judged({ when: spelled(when) }, [{ name: "pay", arguments: given }])).status).toBe(STATUS[truth]),
);

it.each([
  "$.?a.hasValue()",
  "has($.a, $.b)",
  "{1: 'a'}[1] == 'a'",
  "exists(x, true)",
  "$.a.all(x, true, false)",
  "$.a.all(x.y, true)",
])("%s is refused", (when) =>
  expect(judged({ when: spelled(when) }, [])).rejects.toMatchObject({ code: "input.usage" }),
);

const long = "x".repeat(20_000);
it.each([
  ["[$.a]", 1, 2, "kept"],
  ["[$.a]", 1, 1, "broken"],
  ["$.a", [1, 2], [2, 1], "kept"],
  ["$.a", { x: 1, y: 2 }, { y: 2, x: 1 }, "broken"],
  ["$.a", 0.5, 1.5, "kept"],
  ["$.a", true, false, "kept"],
  ["$.a", `${long}1`, `${long}2`, "kept"],
  ["$.a", `${long}1`, `${long}1`, "broken"],
  ["bytes($.a)", "x", "y", "kept"],
])("a count per %s tells equal keys from others (%#)", async (per, one, other, status) => {
  const calls = [one, other].map((a) => ({ name: "pay", arguments: { a } }));
  expect((await judged({ when: "true", at_most: 1, per: spelled(per) }, calls)).status).toBe(status);
});
