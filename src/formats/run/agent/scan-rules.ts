import type { FileRules, ScalarRule } from "../../../evidence/scan-rules.js";
import { Malformed } from "../../../json/document.js";
import { plainName } from "../../../source/stored.js";
import { type Allowed, Allowlist, allowsAll, below } from "./allowlist.js";
import { type Content, Members, memberOf, WITHHELD_KEY, WITHHELD_REASONS } from "./content.js";
import { CONTENT, type ContentField } from "./contract.js";
import { parseContent } from "./parse-content.js";

function* outside(content: Content, allowed: Allowed, path: readonly string[]): Generator<readonly string[]> {
  if (allowsAll(allowed)) return;
  if (Array.isArray(content) && allowed.length > 0) for (const item of content) yield* outside(item, allowed, path);
  else if (!(content instanceof Members)) yield path;
  else
    for (const [key, value] of content.entries) {
      if (key === WITHHELD_KEY && typeof value === "string" && Object.hasOwn(WITHHELD_REASONS, value)) continue;
      const inside = below(allowed, key);
      if (inside.length === 0) yield [...path, key];
      else yield* outside(value, inside, [...path, key]);
    }
}

/** Holds a line of `content.jsonl` to the allowlist, as the recorder would have. */
function* exposuresIn(text: string, allowlist: Allowlist): Generator<[name: string, place: readonly string[]]> {
  // Lines that hold half a surrogate pair come several at a time.
  for (const line of text.split("\n").filter((candidate) => candidate.trim() !== "")) {
    const parsed = parseContent(line);
    const members = parsed instanceof Malformed ? null : parsed.content;
    const [name, field] = [memberOf(members, "name"), memberOf(members, "field")].map((value) =>
      typeof value === "string" ? value : undefined,
    );
    // What cannot be read cannot be shown to be allowed.
    const allowed = field === undefined ? [] : allowlist.of(name, field as ContentField);
    for (const place of outside(memberOf(members, "content") ?? null, allowed, [field ?? "content"]))
      yield [name ?? "a call with no name", place];
  }
}

/** The contract leaves only names in the log, so the allowlist is about the content alone. */
export function recordedRules(name: string, allow: readonly string[] | undefined): FileRules {
  if (!allow || plainName(name) !== CONTENT) return {};
  const allowlist = new Allowlist(allow);
  return {
    ruleFor(text): ScalarRule {
      const exposures = exposuresIn(text, allowlist);
      // The generator runs out at the first scalar.
      return (_path, _text, expose) => {
        for (const [what, place] of exposures) expose("scan.not-allowed", what, place);
      };
    },
  };
}
