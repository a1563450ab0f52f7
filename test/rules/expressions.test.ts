import { evaluate } from "@marcbachmann/cel-js";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Withheld } from "../../src/evidence/action.js";
import { compileExpression } from "../../src/rules/cel/expression.js";
import { Scope } from "../../src/rules/cel/scope.js";
import { Unknown } from "../../src/rules/cel/values.js";
import { runs } from "../support/index.js";

const hidden = new Withheld("is redacted");

/** In these tests `$` is short for `action.arguments`. An unknown is given as its reason. */
async function compiled(text) {
  const expression = await compileExpression(text.replaceAll(/\$(?!')/g, "action.arguments"), "condition");
  return (args, fields = {}) => {
    const scope = new Scope({ approved_by: "is not kept by this format" });
    scope.action = { fate: "executed", name: "pay", arguments: args, ...fields };
    const truth = scope.evaluate(expression);
    return truth instanceof Unknown ? truth.reason.replaceAll("action.arguments", "$") : truth;
  };
}

function table(rows) {
  it.each(rows)("%s (%#)", async (text, args, expected, fields) =>
    expect((await compiled(text))(args, fields)).toBe(expected),
  );
}

describe("what is absent", () =>
  table([
    ["action.approved_by == 'boss'", {}, "action.approved_by is not kept by this format"],
    ["action.actor != 'x'", {}, "action.actor is not recorded"],
    ["has(action.result)", {}, "action.result is not recorded"],
    ["has(action.result)", {}, true, { result: null }],
    ["has(action.approved_by)", {}, true, { approved_by: "boss" }],
    [
      "has(action.approved_by)",
      {},
      "has(action.approved_by) does not ask for an approval; write action.approved_by != ''",
      { approved_by: "" },
    ],
    ["has(action.approved_by) && action.approved_by == ''", {}, true, { approved_by: "" }],
    ["has(action.result.ok)", {}, "action.result is not recorded"],
    ["'x' in action.labels", {}, "action.labels is not recorded"],
    ["action['name'] == 'pay'", {}, true],
    ["$.a > 1", {}, "$.a is absent"],
    ["$.a == null", {}, "$.a is absent"],
    ["$.a[2] == 1", { a: [1] }, "$.a[2] is absent"],
    ["$.a[-1] == 1", { a: [1] }, "$.a[-1] is absent"],
    ["has($.a)", {}, false],
    ["has($.a)", { a: null }, true],
    ["has($.a.b)", {}, "$.a is absent"],
    ["has($.a[0].b)", { a: [{ b: 1 }] }, true],
    ["'a' in $", {}, false],
    ["has($.a) && $.a > 1", {}, false],
    ["$.a > 1 && has($.a)", {}, false],
    ["$.a > 1 && action.name == 'other'", {}, false],
    ["$.a > 1 || action.name == 'pay'", {}, true],
    ["$.a > 1 || action.name == 'other'", {}, "$.a is absent"],
    ["!($.a > 1)", {}, "$.a is absent"],
    ["$.a ? false : false", {}, "$.a is absent"],
    ["(has($.a) ? $.a : 0) > 1", {}, false],
  ]));

describe("strings and times are as CEL defines them", () => {
  const [text, night] = [{ a: "😀é😀4111" }, { a: "2024-03-10T02:30:00Z" }];
  table([
    ["$.a.substring(size($.a) - 4) == '4111'", text, true],
    ["$.a.substring(1, 3) == 'é😀'", text, true],
    ["$.a.substring(8) == ''", text, "$.a.substring(8) fails on the value that it is given"],
    ["$.a.substring(0.5) == ''", text, "$.a.substring(0.5) fails on the value that it is given"],
    ["[$.a.indexOf('4'), $.a.indexOf('😀', 1), $.a.indexOf('x')] == [3, 2, -1]", text, true],
    ["[$.a.lastIndexOf('😀'), $.a.lastIndexOf('😀', 1), $.a.lastIndexOf('')] == [2, 0, 7]", text, true],
    [
      "[$.a.split('', 3), $.a.split('é'), $.a.split('é', 0)] == [['😀', 'é', '😀4111'], ['😀', '😀4111'], []]",
      text,
      true,
    ],
    ["$.a > $.b && $.b < $.a && $.a <= $.a && $.a < $.a + 'x'", { a: "😀", b: "\uff5e" }, true],
    ["[$.a.trim(), $.b.trim()] == ['x', $.b]", { a: "\u0085x\u00a0", b: "\ufeffx" }, true],
    ["$.a == '''x\r\ny'''", { a: "x\ny" }, true],
    [
      "string(bytes($.a) + b'\\xff') == ''",
      { a: "" },
      "string(bytes($.a) + b'\\xff') fails on the value that it is given",
    ],
    ["string(bytes($.a)) == $.a && size(bytes($.a)) == 5", { a: "\ufeffé" }, true],
    ["timestamp($.a) > timestamp('2024-03-10T02:30:00Z')", { a: "2024-03-10T02:30:00.000000001Z" }, true],
    ["timestamp($.a) + duration('1us') - timestamp($.a) == duration('1000ns')", night, true],
    ["duration($.a) + duration($.a) == duration('-3s') && duration($.a).getSeconds() == -1", { a: "-1.5s" }, true],
    [
      "duration($.a).getMinutes() == 90 && duration($.a).getHours() == 1 && duration('0') < duration($.a)",
      { a: "1h.5h" },
      true,
    ],
    ["duration($.a) > duration('0')", { a: "2562048h" }, "$.a is a string that duration() cannot read"],
    ["int(timestamp($.a)) == -1 && timestamp($.a).getMilliseconds() == 500", { a: "1969-12-31T23:59:59.5Z" }, true],
    [
      "timestamp($.a) + duration('1s') > timestamp(0)",
      { a: "9999-12-31T23:59:59Z" },
      "timestamp($.a) + duration('1s') divides by zero or overflows",
    ],
    [
      "cel.bind(t, timestamp($.a), [t.getFullYear(), t.getMonth(), t.getDayOfMonth(), t.getDayOfWeek(), t.getDayOfYear(), t.getSeconds()]) == [2024, 2, 9, 0, 69, 0]",
      night,
      true,
    ],
    // The Kelvin sign, and the long s.
    ["$.a.lowerAscii() == 'bank'", { a: "BAN\u212a" }, false],
    ["$.a.upperAscii() == 'SHOP'", { a: "\u017fhop" }, false],
    ["$.a.lowerAscii() + $.a.upperAscii() == 'aÉzAÉZ'", { a: "AÉz" }, true],
    ["timestamp($.a).getHours('-08:00') == 18 && timestamp($.a).getMinutes('+05:45') == 15", night, true],
    ["timestamp($.a).getHours('UTC') == 2 && timestamp($.a).getDate('America/New_York') == 9", night, true],
    ["timestamp($.a).getHours($.b) == 2", { ...night, b: "Nowhere" }, "$.b is no time zone"],
    ["timestamp($.a) == timestamp('1970-01-01T00:01:00Z')", { a: 60 }, true],
    ["timestamp($.a).getDate() == 1", { a: "2024-02-30T00:00:00Z" }, "$.a is a string that timestamp() cannot read"],
  ]);

  it("refuses to compare a string with a number that is worked out", () =>
    expect(compiled("action.name == size(action.id)")).rejects.toThrow("not a number"));

  it("refuses a zone that does not exist", () =>
    expect(compiled("timestamp($.a).getHours('Europe/Pariss') > 1")).rejects.toThrow("is no time zone"));
});

describe("what is withheld", () => {
  const partly = new Withheld("was partly kept", { a: 1 });
  table([
    ...[
      "has($.a)",
      "has($.a.b)",
      "$.a == 'x'",
      "$.a != null",
      "$.a == $.a",
      "$.a in ['x']",
      "$.a in []",
      "'x' in $.a",
      "size($.a) > 0",
      "string($.a) == ''",
      "type($.a) == map",
      "dyn($.a) == {}",
      "$.a.matches('')",
      "$.a + 'x' == 'x'",
      "-$.a < 0",
      "$.a.all(x, false)",
      "$.a.exists(x, true)",
      "$.a.filter(x, true) == []",
      "[$.a] == [1]",
      "{'k': $.a}.k == 1",
      "cel.bind(v, $.a, v == 1)",
      "$.a",
    ].map((text) => [text, { a: hidden }, "$.a is redacted"]),
    ...["'a' in $", "$ == {'a': 1}", "$ == {}", "size($) == 1", "$.exists(k, k == 'a')"].map((text) => [
      text,
      { a: hidden },
      "part of $ is redacted",
    ]),
    ...[
      "'y' in $.a",
      "size($.a) > 2",
      "$.a == ['x', 'y']",
      "$.a == ['x']",
      "$.a.join() == ''",
      "$.a.exists(v, v == 'y')",
      "$.a.all(v, v == 'x')",
      "$.a.exists_one(v, v == 'x')",
      "'y' in $.a.map(v, v)",
      "size($.a.filter(v, v == 'y')) > 0",
    ].map((text) => [text, { a: ["x", hidden] }, "part of $.a is redacted"]),
    ["'x' in $.a", { a: [hidden, "x"] }, true],
    ["$.a.exists(v, v == 'x')", { a: [hidden, "x"] }, true],
    ["$.a.all(v, v == 'y')", { a: [hidden, "x"] }, false],
    ["$.a.exists_one(v, v == 'x')", { a: [hidden, "x", "x"] }, false],
    ["$ == {'a': {'b': [1]}}", { a: { b: [hidden] } }, "part of $ is redacted"],
    ["$ == {'a': 1, 'b': 2}", { a: hidden, b: 3 }, false],
    ["action.destination.endsWith('.com')", {}, "action.destination is redacted", { destination: hidden }],
    ["$.a == 1 && has($.a) && 'a' in $ && $.exists(k, k == 'a')", partly, true],
    ...["has($.b)", "'b' in $", "$.b.a == 1", "size($) == 1", "$.all(k, k == 'a')", "$ == {'a': 1}"].map((text) => [
      text,
      partly,
      "$ was partly kept",
    ]),
  ]);
});

describe("what is of another type", () =>
  table([
    ["$.a == 124", { a: "124" }, "$.a is a string, not a number"],
    ["'124' != $.a", { a: 124 }, "$.a is a number, not a string"],
    ["$.a == true", { a: "true" }, "$.a is a string, not a bool"],
    ["$.a == 'x'", { a: null }, "$.a is null, not a string"],
    ["$.a == null", { a: "x" }, false],
    ["$.a == null", { a: null }, true],
    ["$.a > 100", { a: "500" }, "$.a is a string, not a number"],
    ["100 < $.a", { a: null }, "$.a is null, not a number"],
    ["$.a > 100", { a: Number.NaN }, "$.a is not a number"],
    ["$.a < $.b", { a: [], b: [] }, "$.a is a list, which has no order"],
    ["$.a in [1, 2]", { a: "1" }, "$.a is a string, not a number"],
    ["$.a in ['1']", { a: 1 }, "$.a is a number, not a string"],
    ["$.a in ['x', null]", { a: "y" }, false],
    ["$.a in ['x', null]", { a: null }, true],
    ["1 in $.a", { a: ["1"] }, "part of $.a is a string, not a number"],
    ["'x' in $.a", { a: "xyz" }, "$.a is a string, not a list or a map"],
    ["$.a in {'1': 0}", { a: 1 }, "$.a is a number, not a string"],
    ["$.a.contains('x')", { a: ["x"] }, "$.a is a list, where contains() takes a string"],
    ["'x'.startsWith($.a)", { a: 1 }, "$.a is a number, where startsWith() takes a string"],
    ["$.a.matches('1')", { a: 1 }, "$.a is a number, where matches() takes a string"],
    ["has($.a)", '{"a": 1}', "$ is a string, not a map"],
    ["has($.length)", [], "$ is a list, not a map"],
    ["$.a[0] == 'x'", { a: "x" }, "$.a is a string, not a list"],
    ["$.a.all(c, false)", { a: "" }, "$.a is a string, not a list or a map"],
    ["$ == {'a': [1]}", { a: ["1"] }, "part of $ is a string, not a number"],
    ["$.a + 1 > 0", { a: "1" }, "$.a + 1 puts + between a string and a number"],
    ["$.a", { a: "yes" }, "$.a is a string, not a bool"],
    ["!$.a", { a: 0 }, "$.a is a number, not a bool"],
    ["double($.a) > 100", { a: "500.5" }, true],
    ["string($.a) == '124'", { a: 124 }, true],
    ["int($.a) > 100", { a: "" }, "$.a is a string that int() cannot read"],
    ["double($.a) > 100", { a: "NaN" }, "$.a is a string that double() cannot read"],
    ["bool($.a)", { a: "secret" }, "$.a is a string that bool() cannot read"],
    ["type($.a) == string && $.a == 'x'", { a: 1 }, false],
    ["type($.a) == int && type($.a) == double", { a: 1 }, true],
    ["type($.a) == int", { a: 1.5 }, false],
  ]));

describe("numbers", () =>
  table([
    ["$.a == 5 && $.a == 5.0 && $.a in [5.0] && $.a > 4.5", { a: 5 }, true],
    ["$.a * 2 + 0.5 == 11.5 && -$.a < 0", { a: 5.5 }, true],
    ["$.a / 2 == 2.5 && $.a % 2 == 1 && int($.a) / 2 == 2 && size($) / 2 == 0", { a: 5 }, true],
    ["$.a / $.b > 1", { a: 1, b: 0 }, "$.a / $.b divides by zero or overflows"],
    ["$.a % $.b > 1", { a: 2n ** 60n, b: 0 }, "$.a % $.b divides by zero or overflows"],
    ["$.a == 9007199254740993", { a: 9007199254740992n }, false],
    ["$.a == 9007199254740993 && $.a - 1 == 9007199254740992.0", { a: 9007199254740993n }, true],
    ["$.a + 2 == 9007199254740993 && string($.a + 2) == '9007199254740993'", { a: 9007199254740991 }, true],
    ["$.a / 3 == 3002399751580331 && $.a > $.b", { a: 9007199254740993n, b: 9007199254740992n }, true],
    ["cel.bind(n, size($.a), n / 2) == 1 && $.a.map(x, int(x)).all(x, x / 2 == 3)", { a: [7, 7, 7] }, true],
    ["($.a + 1) / 2 == 2.5 && double(int($.a) + 1) / 2 == 2.5", { a: 4 }, true],
    ["$.a + $.b == 9007199254740992", { a: 9007199254740991, b: 2 }, true],
    ["int($.a) > 0", { a: 1e19 }, "int($.a) fails on the value that it is given"],
    ["int($.a) > 0", { a: "9223372036854775808" }, "$.a is a string that int() cannot read"],
    ["double($.a) > 0", { a: "1e999" }, "$.a is a string that double() cannot read"],
    ["$.a[$.i] == 'y'", { a: ["x", "y"], i: 1 }, true],
  ]));

describe("keys that JavaScript gives a meaning", () => {
  const own = JSON.parse('{"__proto__": {"a": 1}, "constructor": "c"}');
  table([
    ["has($.constructor) || 'toString' in $ || '__proto__' in $", {}, false],
    ["$.constructor == 'x'", {}, "$.constructor is absent"],
    ["$['__proto__'].a == 1 && $.__proto__.a == 1 && $.constructor == 'c' && !has($.a) && size($) == 2", own, true],
    ["$ == {'__proto__': {'a': 1}, 'constructor': 'c'}", own, true],
    ["$ == {'__proto__': {'a': 2}, 'constructor': 'c'}", own, false],
    ["$.a == 1", Object.assign(Object.create(null), { a: 1 }), true],
  ]);
});

describe("functions", () =>
  table([
    ["$.a.lowerAscii().split('@')[1] == 'b.com' && $.a.size() == 7", { a: "A@B.com" }, true],
    ["$.b == ($.a > 1) && $.b == // (\n (('(') in ['(']) && ($.b == true) in [true]", { a: 2, b: true }, true],
    ["$.a.matches('(?i)^a.c$') && !matches($.a, r'\\d')", { a: "ABC" }, true],
    ["$.a.substring(5) == ''", { a: "x" }, "$.a.substring(5) fails on the value that it is given"],
    ["$.a.map(x, x > 1, x * 2) + [0] == [4, 6, 0]", { a: [1, 2, 3] }, true],
    ["$.a.all(x, x.exists(x, x == 1) && size(x) == 2)", { a: [[0, 1]] }, true],
    ["timestamp(action.time).getHours() == 22", {}, true, { time: "2026-01-02T00:30:00.123456+02:00" }],
    [
      "timestamp($.a) - timestamp($.b) > duration('1h')",
      { a: "2026-01-01T02:00:00Z", b: "2026-01-01T00:59:00Z" },
      true,
    ],
    ["timestamp($.a).getHours() > 0", { a: "2026-01-02T00:30:00.123" }, "$.a is a string that timestamp() cannot read"],
    ["duration($.a) > duration('1s')", { a: "1".repeat(100_000) }, "$.a is a string that duration() cannot read"],
  ]));

describe("cost", () => {
  const long = Array.from({ length: 12_000 }, (_, at) => at);
  const limit = /takes more steps than the limit/;

  it.each([
    "$.a.exists(x, $.a.exists(y, x + y < 0))",
    "$.a.exists(x, -1 - x in $.a)",
    "$.a.all(x, size($.a) > 0)",
    "$.a.map(x, $.a) == $.a.map(x, $.a)",
    "$.a.exists(x, $.text.contains('b'))",
    "$.a.exists(x, $.text.matches('b'))",
    "$.a.exists(x, $.map.exists(k, false))",
    "$.a.map(x, 'x').join($.text) == ''",
    "$.a.map(x, $.text).join() == ''",
    "$.a.exists(x, size($.map) == 0)",
  ])("gives up on %s", async (text) => {
    const args = {
      a: long,
      text: "a".repeat(100_000),
      map: Object.fromEntries(long.slice(0, 500).map((at) => [`k${at}`, 0])),
    };
    expect((await compiled(text))(args)).toMatch(limit);
  });

  table([
    ["$.a.all(x, x >= 0) && $.a.map(x, x + 1).filter(x, x > 1).size() == 11999", { a: long }, true],
    ["$.a.all(x, $.a.exists_one(y, x == y))", { a: long.slice(0, 60) }, true],
    ["$.a.exists(x, $.a.exists(y, x + y < 0)) && action.name == 'other'", { a: long }, false],
    ["$.a.matches('^(a+)+$')", { a: `${"a".repeat(100_000)}!` }, false],
  ]);
});

describe("for any expression", () => {
  const join = (parts, form) => fc.tuple(...parts).map((each) => `(${form(...each)})`);
  const { bool } = fc.letrec((tie) => {
    const of = (...choices) => fc.oneof({ maxDepth: 3, depthIdentifier: "cel" }, ...choices);
    const [bool, number, text, list] = ["bool", "number", "text", "list"].map(tie);
    return {
      number: of(
        fc.constantFrom("$.n", "$.m.n", "$.l[0]", "1.0", "2.5"),
        join([number, fc.constantFrom("+", "-", "*"), number], (a, op, b) => `${a} ${op} ${b}`),
        join([list], (l) => `double(size(${l}))`),
        join([bool, number, number], (c, a, b) => `${c} ? ${a} : ${b}`),
      ),
      text: of(
        fc.constantFrom("$.s", "$.m.s", "'a'", "'n'"),
        join([text, text], (a, b) => `${a} + ${b}`),
        join([number], (n) => `string(${n})`),
      ),
      list: of(
        fc.constant("$.l"),
        join([number, number], (a, b) => `dyn([dyn(${a}), dyn(${b})])`),
        join([list, number], (l, n) => `dyn(${l}.filter(x, x < ${n}))`),
        join([list, number], (l, n) => `dyn(${l}.map(x, x * ${n}))`),
      ),
      bool: of(
        fc.constantFrom(
          "$.b",
          "has($.m.n)",
          "has($.m.z)",
          "($.m == {'n': dyn(1.0), 's': dyn('a')})",
          "$.m.all(k, k < 'o')",
        ),
        join([bool, fc.constantFrom("&&", "||", "==", "!="), bool], (a, op, b) => `${a} ${op} !${b}`),
        join([number, fc.constantFrom("<", ">=", "==", "!="), number], (a, op, b) => `${a} ${op} ${b}`),
        join([text, fc.constantFrom("contains", "endsWith"), text], (a, name, b) => `${a}.${name}(${b})`),
        join([text], (key) => `${key} in $.m`),
        join([number, list], (n, l) => `${n} in ${l}`),
        join([list, list], (a, b) => `${a} == ${b}`),
        join(
          [list, fc.constantFrom("all", "exists", "exists_one"), number],
          (l, name, n) => `${l}.${name}(x, x > ${n})`,
        ),
      ),
    };
  });
  const [n, s] = [fc.constantFrom(0, 1, 2.5, 3), fc.constantFrom("", "a", "n")];
  const plain = (fields) => fc.record(fields, { noNullPrototype: true });
  const args = plain({ n, s, b: fc.boolean(), l: fc.array(n, { minLength: 1, maxLength: 3 }), m: plain({ n, s }) });
  const path = fc.constantFrom(["n"], ["s"], ["b"], ["l"], ["l", 0], ["m"], ["m", "n"], ["m", "s"]);

  it("agrees with the library where all is known, and never changes its answer when a part is withheld", () =>
    fc.assert(
      fc.asyncProperty(bool, args, path, async (text, known, [first, second]) => {
        const run = await compiled(text);
        const answer = evaluate(text.replaceAll("$", "a"), { a: known });
        expect(run(known)).toBe(answer);
        const partly = structuredClone(known);
        if (second === undefined) partly[first] = hidden;
        else partly[first][second] = hidden;
        const truth = run(partly);
        if (truth !== answer) expect(truth).toMatch(/is redacted$/);
      }),
      runs(1000),
    ));
});
