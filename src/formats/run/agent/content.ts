/** Content as it was sent. `JSON.parse` would round its numbers, and keep one value of a repeated key. */
import { decodeText } from "../../../json/bytes.js";
import { ascending } from "../../../report/collections.js";

/** A number that RFC 8785 would change or cannot hold, as it was spelled. */
export class Numeral {
  constructor(readonly text: string) {}
}

export type Member = readonly [key: string, value: Content];

/** An object. Its members are in the order of RFC 8785; a list, since a Map is slow with long keys. */
export class Members {
  constructor(readonly entries: readonly Member[]) {}

  static sorting(entries: Member[]): Members {
    return new Members(entries.sort(([a], [b]) => ascending(a, b)));
  }

  get(key: string): Content | undefined {
    for (const member of this.entries) if (member[0] === key) return member[1];
    return undefined;
  }
}

export type Content = null | boolean | number | string | Numeral | Members | readonly Content[];

export function memberOf(content: Content | undefined, key: string): Content | undefined {
  return content instanceof Members ? content.get(key) : undefined;
}

/** An object with this key was only partly kept. With no other key, it stands for a value of any type. */
export const WITHHELD_KEY = "[withheld]";

/** The values of that key, each with what completes "action.arguments …". */
export const WITHHELD_REASONS = {
  allowlist: "was left out by the capture allowlist",
  reasoning: "is the model's reasoning, which is never recorded",
  unreadable: "could not be recorded as JSON that reads one way",
  parameters: "may be in a further parameter of the tool, which wrap's last parameter can add to the arguments",
  size: "was too large to record",
} as const;

export function holdsMarker(spelled: Uint8Array): boolean {
  return decodeText(spelled).includes(`"${WITHHELD_KEY}"`);
}

export function withheld(reason: keyof typeof WITHHELD_REASONS, kept: readonly Member[] = []): Members {
  return Members.sorting([...kept.filter(([key]) => key !== WITHHELD_KEY), [WITHHELD_KEY, reason]]);
}

/** The RFC 8785 form, in which a `Numeral` keeps its spelling and half a surrogate pair is escaped. */
export function spell(whole: Content): string {
  // Joining each container's parts would copy a text once for each level above it, and millions of parts fill the memory.
  let [done, parts] = ["", [] as string[]];
  const write = (before: string, content: Content): void => {
    if (parts.length > 4096) [done, parts] = [done + parts.join(""), []];
    if (content === null || typeof content !== "object") parts.push(before, JSON.stringify(content));
    else if (content instanceof Numeral) parts.push(before, content.text);
    else if (content instanceof Members) {
      parts.push(before, "{");
      content.entries.forEach((member, at) => {
        parts.push(at > 0 ? "," : "", JSON.stringify(member[0]));
        write(":", member[1]);
      });
      parts.push("}");
    } else {
      parts.push(before, "[");
      for (let at = 0; at < content.length; at++) write(at > 0 ? "," : "", content[at]!);
      parts.push("]");
    }
  };
  write("", whole);
  return done + parts.join("");
}
