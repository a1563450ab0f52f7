import { type Value, Withheld } from "../../../evidence/action.js";
import { Malformed, strictText } from "../../../json/document.js";
import { type Content, Members, Numeral, WITHHELD_KEY, WITHHELD_REASONS } from "./content.js";
import { isInteger, parseContent } from "./parse-content.js";

/** Making a bigint takes more than linear time. */
const LONGEST_INTEGER = 4096;
/** V8 hashes a longer key by its length alone, so many of them take quadratic time. */
const LONGEST_KEY = 16_383;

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
  let why: string | undefined;
  for (const [key, member] of content.entries) {
    if (key === WITHHELD_KEY)
      why = Object.entries(WITHHELD_REASONS).find(([name]) => name === member)?.[1] ?? "is marked as withheld";
    else if (key.length > LONGEST_KEY) why ??= "has too long a key";
    else if (key === "__proto__") Object.defineProperty(members, key, { value: valueIn(member), enumerable: true });
    else members[key] = valueIn(member);
  }
  return why === undefined ? members : new Withheld(why, Object.keys(members).length > 0 ? members : undefined);
}

/** Opened content, as rules see it. */
export function valueOfContent(bytes: Uint8Array): Value {
  const text = strictText(bytes);
  const parsed = text instanceof Malformed ? text : parseContent(text);
  return parsed instanceof Malformed ? new Withheld(parsed.problem) : valueIn(parsed.content);
}
