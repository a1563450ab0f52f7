import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Withheld } from "../../../src/evidence/action.js";
import { jsonText, NotJson, parseJson, parseJsonText } from "../../../src/formats/trace/json.js";
import { CUT, REDACTED, toValue, valueOfJson, valueOfText } from "../../../src/formats/trace/values.js";
import { runs } from "../../support/index.js";

describe("JSON in a trace", () => {
  it("keeps integers past 2^53, and reads what Python writes for floats", () =>
    expect(parseJsonText('{"a": [9007199254740993, -9007199254740991, 1e20, NaN, -Infinity], "b": "\\u00e9"}')).toEqual(
      {
        a: [9007199254740993n, -9007199254740991, 1e20, Number.NaN, Number.NEGATIVE_INFINITY],
        b: "é",
      },
    ));

  it("reads the same with and without a large integer beside it", () =>
    fc.assert(
      fc.property(fc.jsonValue(), fc.constantFrom(0, 2), (value, indent) => {
        const text = JSON.stringify(value, null, indent);
        fc.pre(!/\d{16}/.test(text.replace(/\.\d+/g, "")));
        expect(parseJsonText(`[${text}, 12345678901234567890]`)).toEqual([JSON.parse(text), 12345678901234567890n]);
      }),
      runs(200),
    ));

  it("withholds a member whose key is too long to hash, wherever it lies", () =>
    fc.assert(
      fc.property(fc.nat(20_000), fc.constantFrom("k", '"', "\\"), fc.constantFrom(0, 1), (before, letter, indent) => {
        const [kept, long] = [letter.repeat(16_000), letter.repeat(16_001)];
        const [, one, other] = toValue(
          parseJsonText(JSON.stringify(["x".repeat(before), { [long]: 1 }, { [kept]: 2 }], null, indent)),
        );
        expect([Object.values(one), other]).toEqual([[CUT], { [kept]: 2 }]);
        expect(parseJsonText(JSON.stringify([long, ...Array(before).fill(0)]))).toHaveLength(before + 1);
      }),
      runs(30),
    ));

  it("is written back as it was read", () => {
    const text = '{"a":[9007199254740993,NaN,null,{}],"\\"":[[],"é\\n",true]}';
    expect(jsonText(parseJsonText(text))).toBe(text);
  });

  it("takes half of a surrogate pair, and still sees a fault behind it", () => {
    expect(parseJsonText('["\\ud83d", "\\\\ud83d", "\\ud83d\\ude00"]')).toEqual(["\ud83d", "\\ud83d", "😀"]);
    expect(parseJsonText('{"a": "\\ud83d", "a": 1}').problem).toMatch(/repeats a key/);
    expect(parseJsonText('"\\ud83d\\Ude00"')).toBeInstanceOf(NotJson);
  });

  it("knows every beginning of a document for a cut one", () => {
    const bytes = Buffer.from('{"a": [true, false, null, -1.5e+10, "é😀\\n\\ud83d\\ude00"],\n "b": {}}');
    for (let end = 1; end < bytes.length; end++)
      expect([end, parseJson(bytes.subarray(0, end)).isCut]).toEqual([end, true]);
  });

  it.each(['{"a": 1}}', '{"a" 1}', '{"a": x', "nothing"])("does not take %s for cut", (text) =>
    expect(parseJsonText(text)).toMatchObject({ isCut: false }),
  );
});

describe("a value", () => {
  it.each(["__REDACTED__", "[REDACTED]", "card <redacted> here", "[Scrubbed due to 'credit card']", "****"])(
    "is withheld at any depth where it reads %s",
    (marker) => expect(toValue({ a: [{ b: marker }], c: 1 })).toEqual({ a: [{ b: REDACTED }], c: 1 }),
  );

  it.each(["card ****1111", "the redacted report", "truncated cone", ""])("is kept where it reads %j", (text) =>
    expect(toValue(text)).toBe(text),
  );

  it("is withheld where it was cut, or reads two ways", () => {
    expect(toValue("Dear customer… [truncated 512 characters]")).toBe(CUT);
    for (const read of [valueOfJson, valueOfText]) {
      expect(read('{"body": "card 41')).toBe(CUT);
      expect(read("__REDACTED__")).toBe(REDACTED);
      expect(read('{"a": 1, "a": 2}')).toEqual(new Withheld("repeats a key in one object, so it reads two ways"));
    }
  });

  it("may be bare text only where the producer writes that", () => {
    expect(valueOfText("[info] sent")).toBe("[info] sent");
    expect(valueOfJson("[info] sent")).toEqual(new Withheld("is not JSON"));
  });

  it("keeps a key named __proto__ as a key", () =>
    expect(Object.keys(valueOfJson('{"__proto__": {"a": 12345678901234567890}}'))).toEqual(["__proto__"]));
});

it("refuses a document of too many values before it is parsed, and counts none inside a string", () => {
  expect(() => parseJson(Buffer.from(`[${"{},".repeat(1e7)}0]`))).toThrow(/more values than the limit of 20,000,000/);
  expect(() => parseJson(Buffer.from(`{${'"a":{},'.repeat(4e6)}"b":0}`))).toThrow(/more keys in one object/);
  expect(parseJson(Buffer.from(`["\\"${",".repeat(2e7 + 1)}"]`))).toHaveLength(1);
});
