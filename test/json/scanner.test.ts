import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { JsonDocument, Malformed, parsePlain } from "../../src/json/document.js";
import { formatDouble } from "../../src/json/doubles.js";
import { jcs } from "../../src/json/jcs.js";
import { differences, Json } from "../../src/json/value.js";
import { lineOfPath } from "../../src/json/walk.js";
import { damaged, jsonText, numberText } from "../support/arbitraries.js";
import { has, hasShared, runs, SHARED, text } from "../support/index.js";
import { naiveCanonical } from "../support/naive-json.js";

const parse = (input) => JsonDocument.parse(Buffer.from(input), "a.json");
const canonical = (input) => parse(input).json?.text;

describe("the canonical form", () => {
  it.each([
    ['{"b": 0.00e0, "a": -0}', '{"a":0,"b":0.0}'],
    [
      "[1e15, 1e16, 0.0001, 0.00001, 1.5E-7, -0.0, 1e999, NaN]",
      "[1000000000000000.0,1e+16,0.0001,1e-05,1.5e-07,-0.0,Infinity,NaN]",
    ],
    [
      "[9007199254740993, 0.1000000000000000055511151231257827, 0.30000000000000004]",
      "[9007199254740993,0.1,0.30000000000000004]",
    ],
    ['"\\u00e9\\/\\u000A\\u001F\\ud83d\\ude00\\u007f"', '"é/\\n\\u001f😀\x7f"'],
    ['{"😀":1,"\uffff":2,"9":3,"10":4,"__proto__":5}', '{"10":4,"9":3,"__proto__":5,"\uffff":2,"😀":1}'],
    ['{"a\\"":1,"a!":2,"a":3,"a\\n":4,"a ":5}', '{"a":3,"a\\n":4,"a ":5,"a!":2,"a\\"":1}'],
    ['\ufeff{\r\n"a" : [ ] }\r\n', '{"a":[]}'],
  ])("of %s", (input, expected) => expect(canonical(input)).toBe(expected));

  it("is the naive twin's for any spelling", () => {
    fc.assert(
      fc.property(jsonText, (input) => canonical(input) === naiveCanonical(Buffer.from(input))),
      runs(3000),
    );
  });

  it("is refused or accepted as by the naive twin after any damage", () => {
    const agrees = (bytes) => (bytes[0] >= 0xfe ? true : canonical(bytes) === naiveCanonical(bytes));
    fc.assert(fc.property(damaged(jsonText.map((input) => Buffer.from(input))), agrees), runs(4000));
  });

  it("spells decimals of 16 and 17 digits, and their neighbours, as formatting them would", () => {
    const nearly = fc.tuple(
      fc.nat(2 ** 30),
      fc.nat(2 ** 23),
      fc.integer({ min: -4, max: 15 }),
      fc.constantFrom(16, 17),
      fc.integer({ min: -2, max: 2 }),
    );
    fc.assert(
      fc.property(nearly, ([high, low, power, digits, nudge]) => {
        const near = ((1 + high / 2 ** 30 + low / 2 ** 53) * 10 ** power).toPrecision(digits);
        const input = near.slice(0, -1) + ((Number(near.at(-1)) + 10 + nudge) % 10);
        return !input.includes(".") || canonical(input) === formatDouble(Number(input));
      }),
      runs(30000),
    );
  });

  it("survives outgrowing its buffers", () => {
    const members = Array.from(
      { length: 30000 },
      (_, n) => `"k${(n * 7919) % 30011}":[1e15,1e15,1e15,{"b":1,"a":1e15}]`,
    );
    const input = `{${members.join(",")}}`;
    expect(canonical(input)).toBe(naiveCanonical(Buffer.from(input)));
  });

  it.runIf(has("python3"))("is that of Python's json", () => {
    const inputs = [...fc.sample(jsonText, 1500), ...fc.sample(numberText, 3000)].filter(
      (input) => canonical(input) !== undefined,
    );
    const program =
      "import json,sys; print(json.dumps([json.dumps(json.loads(t), sort_keys=True, separators=(',',':'), ensure_ascii=False) for t in json.loads(sys.stdin.buffer.read())]))";
    const { stdout } = spawnSync("python3", ["-c", program], {
      input: JSON.stringify(inputs),
      encoding: "utf8",
      maxBuffer: 1 << 26,
    });
    expect(inputs.length).toBeGreaterThan(3500);
    expect(inputs.map(canonical)).toEqual(JSON.parse(stdout));
  });
});

describe("what is refused", () => {
  it.each([
    ["[1 00]", /not JSON/],
    ["[01]", /not JSON/],
    ["[1.]", /not JSON/],
    ["[1,]", /not JSON/],
    ['{"a":1,\n}', /a comma comes before/],
    ["// why\n{}", /no comments/],
    ["{}\r{}", /CR alone/],
    ["[tru e]", /not JSON/],
    ["{} x", /text follows/],
    ['"\\x41"', /bad escape/],
    ['"a\tb"', /control character/],
    ['"\\ud800"', /surrogate/],
    ['{"a":1,"\\u0061":1}', /repeats a key/],
    ['{"a":1,"b":2,"a":1}', /repeats a key/],
    ["", /is empty/],
    [Buffer.from([0x22, 0xc3, 0x22]), /not UTF-8/],
    [Buffer.from([0x22, 0xed, 0xa0, 0x80, 0x22]), /not UTF-8/],
  ])("%s", (input, problem) => expect(parse(input).problem).toMatch(problem));

  it("names the line", () => expect(parse('{\n"a": 1,\n"b": x\n}').line).toBe(3));

  it("stops at 512 levels, and at 128 in a Cloud Proof document", () => {
    const nested = (depth) => Buffer.from("[".repeat(depth) + "]".repeat(depth));
    expect(canonical(nested(512))).toHaveLength(1024);
    expect(() => parse(nested(513))).toThrow(/limit of 512 levels/);
    expect(parsePlain(nested(128), "a")).toHaveLength(1);
    expect(() => parsePlain(nested(129), "a")).toThrow(/limit of 128 levels/);
  });

  it("takes NaN only in a run's documents", () =>
    expect(parsePlain(Buffer.from("[NaN]"), "a")).toBeInstanceOf(Malformed));
});

describe("values", () => {
  it("come apart into the members and items that were put in", () => {
    const rebuilt = (json) => {
      if (json.kind === "list") return `[${json.items.map(rebuilt)}]`;
      return json.kind === "object"
        ? `{${[...json.members.keys()].map((key) => `${JSON.stringify(key)}:${rebuilt(new Json(json.text).get(key))}`)}}`
        : json.text;
    };
    const sound = jsonText.map(canonical).filter(Boolean);
    fc.assert(
      fc.property(sound, (input) => rebuilt(new Json(input)) === input),
      runs(1500),
    );
  });

  it("tell a missing key from null", () => {
    const found = [...differences(new Json('{"a":null,"b":{"c":1}}'), new Json('{"b":{"c":1.0},"d":2}'))];
    expect(found.map(({ path }) => path.join("."))).toEqual(["a", "b.c", "d"]);
  });

  it("are found by line", () => {
    const input = '{\n"a": [\n{},\n{"b":\n1}],\n"b": 2\n}';
    expect([["a", 1, "b"], ["b"], ["a", 7], ["z"]].map((path) => lineOfPath(input, path))).toEqual([4, 6, 2, 1]);
  });
});

describe("RFC 8785", () => {
  it.runIf(hasShared)("vectors pass (needs ../shared)", () => {
    const names = readdirSync(`${SHARED}/vectors/jcs/input`);
    expect(names).toHaveLength(6);
    for (const name of names)
      expect(jcs(parsePlain(Buffer.from(text(`${SHARED}/vectors/jcs/input/${name}`)), name))).toBe(
        text(`${SHARED}/vectors/jcs/output/${name}`),
      );
  });

  it("has no form for a lone surrogate or an infinite number", () =>
    expect([jcs(["\ud800"]), jcs(JSON.parse("[1e999]"))]).toEqual([undefined, undefined]));
});
