import { type Content, type Member, Members, Numeral, withheld } from "../formats/run/agent/content.js";
import { CONTENT_DEPTH, MOST_VALUES, TOO_MANY_VALUES } from "../formats/run/agent/parse-content.js";
import { tooLarge } from "../report/limits.js";
import { Refusal } from "../report/refusal.js";
import { MESSAGE_LIMIT } from "./message.js";

/** Whether a getter or a value comes from the object's class or prototype, where `Object.entries` does not look. */
function inheritsData(value: object): boolean {
  const parent = Object.getPrototypeOf(value);
  if (parent === null || parent === Object.prototype) return false;
  const inherited = Object.entries(Object.getOwnPropertyDescriptors(parent));
  return (
    inherited.some(([key, { value }]) => key !== "__proto__" && typeof value !== "function") || inheritsData(parent)
  );
}

/**
 * A program's value as content. It follows `JSON.stringify`, except where that would throw or lose something in
 * silence: a bigint and NaN are kept, and a Map, a function, a cycle or what is inherited is marked as withheld.
 */
export function contentOf(whole: unknown): Content {
  const around = new Set<object>();
  let size = 0;
  let values = 0;

  const counted = (text: string): string => {
    size += Buffer.byteLength(text);
    if (size > MESSAGE_LIMIT) throw tooLarge("the message", MESSAGE_LIMIT);
    return text;
  };

  const inside = (value: object): Content => {
    if (Array.isArray(value)) return Array.from(value, convert);
    if (Object.prototype.toString.call(value) !== "[object Object]") return withheld("unreadable");
    const entries = Object.entries(value).filter(([, member]) => member !== undefined);
    const own = entries.map(([key, member]): Member => [counted(key), convert(member)]);
    return inheritsData(value) ? withheld("unreadable", own) : Members.sorting(own);
  };

  const convert = (given: unknown): Content => {
    const { toJSON } = Object(given);
    const value: unknown = typeof given === "object" && typeof toJSON === "function" ? toJSON.call(given) : given;
    if (++values > MOST_VALUES) throw new Refusal("input.limit", `the message ${TOO_MANY_VALUES.problem}`);
    if (value === null || value === undefined) return null;
    if (typeof value === "string") return counted(value);
    if (typeof value === "boolean") return value;
    if (typeof value === "number") return Number.isFinite(value) ? value : new Numeral(String(value));
    if (typeof value === "bigint") return new Numeral(String(value));
    if (typeof value !== "object" || around.has(value) || around.size >= CONTENT_DEPTH) return withheld("unreadable");
    around.add(value);
    const content = inside(value);
    around.delete(value);
    return content;
  };

  return convert(whole);
}

/** The first of a function's parameters. If it has more, a rule that looks for anything else is `unknown`. */
export function argumentsOf([first = {}, ...others]: readonly unknown[]): Content {
  const content = contentOf(first);
  if (others.every((other) => other === undefined)) return content;
  return content instanceof Members ? withheld("parameters", content.entries) : [content, withheld("parameters")];
}
