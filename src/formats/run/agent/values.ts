import { type Value, Withheld } from "../../../evidence/action.js";
import { Malformed, strictText } from "../../../json/document.js";
import { type Content, Members, Numeral, WITHHELD_KEY, WITHHELD_REASONS } from "./content.js";
import { isInteger, parseContent } from "./parse-content.js";

/** Making a bigint takes more than linear time. */
const LONGEST_INTEGER = 4096;

function numberIn({ text }: Numeral): Value {
  if (isInteger(text)) return text.length <= LONGEST_INTEGER ? BigInt(text) : new Withheld("is too long a number");
  // Every comparison with NaN is false, which would read as a rule kept.
  return Number.isFinite(Number(text)) ? Number(text) : new Withheld("is not a finite number");
}

function valueIn(content: Content): Value {
  if (typeof content === "number")
    return Number.isSafeInteger(content) || !isInteger(String(content)) ? content : BigInt(String(content));
  if (content === null || typeof content !== "object") return content;
  if (content instanceof Numeral) return numberIn(content);
  if (!(content instanceof Members)) return content.map(valueIn);
  const members: Record<string, Value> = {};
  for (const [key, member] of content.entries) {
    if (key === "__proto__") Object.defineProperty(members, key, { value: valueIn(member), enumerable: true });
    else if (key !== WITHHELD_KEY) members[key] = valueIn(member);
  }
  if (content.get(WITHHELD_KEY) === undefined) return members;
  const reason = Object.entries(WITHHELD_REASONS).find(([name]) => name === content.get(WITHHELD_KEY));
  return new Withheld(reason?.[1] ?? "is marked as withheld", content.entries.length > 1 ? members : undefined);
}

/** Opened content, as rules see it. */
export function valueOfContent(bytes: Uint8Array): Value {
  const text = strictText(bytes);
  const parsed = text instanceof Malformed ? text : parseContent(text);
  return parsed instanceof Malformed ? new Withheld(parsed.problem) : valueIn(parsed.content);
}
