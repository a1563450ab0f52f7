/** What is left of content once all that must not be written is taken out. Each cut leaves a marker in its place. */

import { REASONING_KEYS, REASONING_TYPES } from "../evidence/reasoning.js";
import { type Allowed, allowsAll, below } from "../formats/run/agent/allowlist.js";
import { type Content, type Member, Members, spell, withheld } from "../formats/run/agent/content.js";

/** Positions in a list are no part of a path. Not even the key of a dropped member is kept. */
function onlyAllowed(content: Content, allowed: Allowed): Content {
  if (allowsAll(allowed)) return content;
  if (allowed.length > 0 && Array.isArray(content)) return content.map((item) => onlyAllowed(item, allowed));
  if (allowed.length === 0 || !(content instanceof Members)) return withheld("allowlist");
  const kept = content.entries.flatMap(([key, value]): Member[] => {
    const inside = below(allowed, key);
    const leadsOn = allowsAll(inside) || (inside.length > 0 && (value instanceof Members || Array.isArray(value)));
    return leadsOn ? [[key, onlyAllowed(value, inside)]] : [];
  });
  return kept.length === content.entries.length ? new Members(kept) : withheld("allowlist", kept);
}

function holdsText(content: Content): boolean {
  if (content instanceof Members) return content.entries.some(([, value]) => holdsText(value));
  return Array.isArray(content) ? content.some(holdsText) : typeof content === "string" && content !== "";
}

/** Takes out the blocks and fields in which model APIs pass reasoning on. Gemini's are parts with `thought: true`. */
function withoutReasoning(content: Content): Content {
  if (Array.isArray(content)) return content.map(withoutReasoning);
  if (!(content instanceof Members)) return content;
  if (REASONING_TYPES.has(content.get("type") as string) || content.get("thought") === true)
    return withheld("reasoning");
  return new Members(
    content.entries.map(([key, value]) => {
      if (!REASONING_KEYS.has(key)) return [key, withoutReasoning(value)];
      return [key, holdsText(value) ? withheld("reasoning") : value];
    }),
  );
}

const REASONING_WORD: RegExp = new RegExp(`"(?:${[...REASONING_TYPES, ...REASONING_KEYS, "thought"].join("|")})"`);

/** What may be written of `content`, given as `spell` has it. Most is kept whole, and needs no second spelling. */
export function captured(content: Content, spelled: string, allowed: Allowed | undefined): string {
  // Reasoning goes first: the allowlist may drop the `type` by which a block of it is known.
  const told = REASONING_WORD.test(spelled) ? withoutReasoning(content) : content;
  const kept = allowed ? onlyAllowed(told, allowed) : told;
  return kept === content ? spelled : spell(kept);
}
