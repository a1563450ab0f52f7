import { describe, expect, it } from "vitest";
import { nearName, suggestion } from "../../src/report/near-name.js";
import { compileRules } from "../../src/rules/index.js";

const when = "action.name == 'pay'";

async function refusal(...rules) {
  const error = await compileRules(rules.map((rule) => ({ id: "r", when, ...rule }))).catch((thrown) => thrown);
  expect(error.code).toBe("input.usage");
  return error.message;
}

it("wants the fields that rules read, and those that name an action", async () => {
  const { wanted } = await compileRules([
    { id: "r", when, at_most: 1, per: "action.resource", same: "action['result']" },
  ]);
  expect([...wanted].sort()).toEqual(["fate", "id", "name", "resource", "result", "session"]);
});

it("tells `same` from `per` by all of their text", async () => {
  const long = `action.arguments.${"a".repeat(100)}`;
  expect((await compileRules([{ id: "r", when, at_most: 1, per: `${long}.x`, same: `${long}.y` }])).list).toHaveLength(
    1,
  );
});

it("refuses a repeated id", async () => expect(await refusal({}, {})).toBe('rule "r": two rules have this id'));

it.each([
  [{ id: "" }, "rule 1: it needs an id"],
  [{ when: undefined }, 'it needs "when"'],
  [{ atmost: 1 }, 'rule "r": unknown key "atmost"; did you mean "at_most"?'],
  [{ level: "O1" }, '"level" must be one of O2, O3, O4'],
  [{ at_most: -1 }, '"at_most" must be a whole number'],
  [{ at_most: 1.5 }, '"at_most" must be a whole number'],
  [{ per: "action.actor" }, '"per" splits a count or an order'],
  [{ per: "action.actor", require: when }, '"per" splits a count or an order'],
  [{ same: "action.id", after: when }, 'it needs "at_most"'],
  [{ at_most: 1, per: "action.id", same: "action.id" }, '"same" equals "per"'],
  [{ at_most: 1, same: "'order_id'" }, 'rule "r", "same": it reads no field of action'],
  [{ at_most: 1, per: "order_id" }, 'rule "r", "per": unknown name "order_id"'],
  [{ require: "true" }, 'rule "r", "require": it reads no field of action'],
  [{ when: "false", at_most: 1 }, "it reads no field of action"],
  [{ after: "action.name" }, 'rule "r", "after": action.name is a string, not a bool'],
  [{ never_after: "action.decision == 'deny'" }, '"never_after": it matches only actions that were refused'],
  [{ when: `${when} && action.fate == 'refused'`, at_most: 3 }, "it matches only actions that were refused"],
  [{ never_after: 5 }, 'rule "r", "never_after": it must be an expression'],
])("refuses the rule %j", async (rule, message) => expect(await refusal(rule)).toContain(message));

it.each([
  ["", "it is not CEL"],
  ["action.name = 'pay'", "it is not CEL at character 13: to compare, write =="],
  [`${when} and true`, "write && for and"],
  ["action.name == ‘pay’", "with straight quotes"],
  [String.raw`action.name.matches('\bpay')`, "a pattern holds a backspace"],
  ["action.name.lowerAscii().contains('Pay')", "action.name.lowerAscii() never holds the letter P"],
  ["action.name.upperAscii() in ['PAY', 'Mail']", "never holds the letter a"],
  ["true", "it reads no field of action"],
  ["action.nmae == 'pay'", 'action has no field "nmae"; did you mean "name"?'],
  ["has(action.argument.to)", 'did you mean "arguments"?'],
  ["has(action.constructor)", 'action has no field "constructor"'],
  ["action.span == 1", 'action has no field "span"'],
  ["action[action.name] == 1", "must be named outright"],
  ["'result' in action", "action is read a field at a time"],
  ["name == 'pay'", 'did you mean "action.name"?'],
  ["actoin.name == 'pay'", 'did you mean "action"?'],
  ["action.arguments.urgent == True", 'did you mean "true"?'],
  ["action.name == send_email", "text needs quotes"],
  ["amount > 100", "an argument is action.arguments.amount"],
  ["action.fate == 'execute'", 'action.fate is never "execute"; did you mean "executed"?'],
  ["'denied' != action.decision", 'action.decision is never "denied"; known are allow, deny, transform'],
  ["action.decision in ['allow', 'block']", 'action.decision is never "block"'],
  ["action.name == 5", "action.name is a string, not a number"],
  ["action.approved_by != null", "action.approved_by is a string, not null"],
  ["action.name in [1]", "action.name is a string, not a number"],
  ["action.name in 'pay'", "'pay' is a string, not a list or a map"],
  ["action.time > 5", "5 is a number, not a string"],
  ["action.name.first == 'x'", "action.name is a string, not a map"],
  ["action.name - 1 > 0", "puts - between a string and a number"],
  ["action.name && true", "action.name is a string, not a bool"],
  ["size(action.name)", "is a number, not a bool"],
  ["action.labels.contains('x')", "write 'x' in action.labels"],
  ["action.name.startswith('x')", 'unknown function "startswith"; did you mean "startsWith"?'],
  ["contains(action.name, 'x')", "contains is written as string.contains(string)"],
  ["action.labels.exists('x')", "exists is written as list.exists(x,"],
  ["action.labels.exists(action, true)", "names its variable"],
  ["has(action.arguments['a'])", "has() takes a field"],
  ["action.name.matches('(')", "a pattern is not in RE2's syntax"],
  ["action.name.matches('(?=a)')", "a pattern is not in RE2's syntax"],
  ["action.name.matches(action.arguments.pattern)", "takes its pattern as a string in quotes"],
  ["timestamp(action.time) > timestamp('today')", "'today' is a string that timestamp() cannot read"],
  ["action.arguments.a == action.name in ['x']", 'a comparison with "in" follows == or !='],
  ["(action.arguments.a) != (size(action.name)) < (2)", 'a comparison with "<" follows == or !='],
  ["action.arguments.a == 5u", "5u is unsigned"],
  ["bytes(action.name) == b'é'", "holds more than ASCII"],
  [String.raw`action.name == r'\' || action.name == r\''`, "is a raw string that holds its own quote"],
  ["duration(action.id).getMilliseconds() > 1500", "is a duration, where getMilliseconds() takes a timestamp"],
  [`${"!".repeat(50_000)}true`, "nested too deeply"],
  ["action.arguments == {'a': 1, 'a': 2}", "the same key twice"],
  [`${"(".repeat(5000)}true${")".repeat(5000)}`, "past the limit of 250 levels of brackets"],
  [`action.id in [${"'',".repeat(10_001)}]`, "past the limit of 10,000 items in a list"],
  [Array(5000).fill(when).join(" || "), "nested past the limit"],
])("refuses the expression %#", async (text, message) => {
  const said = await refusal({ when: text });
  expect(said).toContain('rule "r", "when": ');
  expect(said).toContain(message);
});

describe("near names", () => {
  it("finds the nearest, whatever the case", () => {
    expect(nearName("REQUIER", ["trust", "required_events", "require"])).toBe("require");
    expect(nearName("zzzzzz", ["trust"])).toBeUndefined();
    expect(nearName("x".repeat(1e6), ["x".repeat(1e6)])).toBeUndefined();
  });

  it("lists a bounded number of names when none is near", () => {
    const many = Array.from({ length: 1000 }, (_, at) => `n${at}`);
    expect(suggestion("something", many)).toMatch(/^; known are n0, .*n29 and 970 more$/);
    expect(suggestion("something", [])).toBe("");
  });
});
