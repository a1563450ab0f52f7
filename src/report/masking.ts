/** Hides canaries, forbidden values and credentials in whatever leaves the core. */
import { memo } from "./collections.js";
import { CREDENTIAL, CREDENTIAL_NAME, CREDENTIAL_START, NAMED_CREDENTIAL } from "./credentials.js";
import { asRefusal, Refusal } from "./refusal.js";
import { beginningsOf, placesOf, replaceUnescaped, spellingsOf, unescaped } from "./spellings.js";

const MASKS = { canary: "[canary]", forbidden: "[hidden]", credential: "[credential]" } as const;
/** A short value turns up in a digest by chance, and masking it there would only spoil the digest. */
const DIGEST = /^(?:f1220)?[0-9a-f]{64}$/;
const SHORTEST_IN_DIGEST = 8;
const LONGEST_REMEMBERED = 400;

export interface Secrets {
  canaries: readonly string[];
  forbidden: readonly string[];
}

/** What a text is, as far as credentials go. */
interface Look {
  holdsOne: boolean;
  namesOne: boolean;
}

/** Most of a report's wording recurs in every subject. */
const looks = memo<string, Look>(4096);

function lookAt(text: string): Look {
  const look = (): Look => ({ holdsOne: CREDENTIAL_START.test(text), namesOne: CREDENTIAL_NAME.test(text) });
  return text.length > LONGEST_REMEMBERED ? look() : looks(text, look);
}

export class Masker {
  /** The longest first, so that a value which holds another is masked whole. */
  private readonly spellings: { spelling: string; plain: string; mask: string }[];
  /** Whether the object that is being walked has named a credential. */
  private sawName = false;
  /** Frozen objects that had nothing to mask. Such an object holds no other. */
  private readonly clean: WeakSet<object> = new WeakSet();

  /** `ownWords` are whole values that the report takes from a closed list, which a short secret must not rewrite. */
  constructor(
    { canaries, forbidden }: Secrets,
    private readonly ownWords: ReadonlySet<string> = new Set(),
  ) {
    const spelled = (secrets: readonly string[], mask: string) =>
      secrets.flatMap(spellingsOf).map((spelling) => ({ spelling, plain: unescaped(spelling), mask }));
    this.spellings = [...spelled(canaries, MASKS.canary), ...spelled(forbidden, MASKS.forbidden)].sort(
      (a, b) => b.spelling.length - a.spelling.length,
    );
  }

  text(text: string): string {
    if (this.ownWords.has(text)) return text;
    const { holdsOne, namesOne } = lookAt(text);
    this.sawName ||= namesOne;
    let result = holdsOne ? text.replace(CREDENTIAL, MASKS.credential) : text;
    if (namesOne) result = result.replace(NAMED_CREDENTIAL, MASKS.credential);
    if (this.spellings.length === 0) return result;
    const isCut = result.includes("…");
    const plainText = result.includes("\\") ? unescaped(result) : "";
    for (const { spelling, plain, mask } of this.spellings) {
      if (result.includes(spelling) && !(spelling.length < SHORTEST_IN_DIGEST && DIGEST.test(text)))
        result = result.replaceAll(spelling, () => mask);
      if (plainText.includes(plain)) result = replaceUnescaped(result, (it) => placesOf(plain, it), mask);
      if (isCut) result = replaceUnescaped(result, (it) => beginningsOf(plain, it), mask);
    }
    return result;
  }

  /** A report with its strings masked. It is the very same object if there was nothing to mask. */
  report<T>(value: T): T {
    return this.walk(value, false) as T;
  }

  /** Below `arguments` and `result`, keys and numbers are the evidence's too. */
  private walk(value: unknown, isRecorded: boolean): unknown {
    if (typeof value === "string") return this.text(value);
    if (typeof value === "number" && isRecorded) {
      const masked = this.text(String(value));
      return masked === String(value) ? value : masked;
    }
    if (typeof value !== "object" || value === null || this.clean.has(value)) return value;
    const outer = this.sawName;
    this.sawName = false;
    let shown = Array.isArray(value) ? this.list(value, isRecorded) : this.object(value, isRecorded);
    if (this.sawName) shown = withoutNamed(shown);
    this.sawName = outer;
    if (shown === value && Object.isFrozen(value)) this.clean.add(value);
    return shown;
  }

  private list(items: readonly unknown[], isRecorded: boolean): object {
    let copy: unknown[] | undefined;
    for (let index = 0; index < items.length; index++) {
      const item = this.walk(items[index], isRecorded);
      if (Object.is(item, items[index])) continue;
      copy ??= [...items];
      copy[index] = item;
    }
    return copy ?? items;
  }

  private object(value: object, isRecorded: boolean): object {
    const object = value as Record<string, unknown>;
    let entries: [string, unknown][] | undefined;
    let index = 0;
    for (const key in object) {
      const name = isRecorded ? this.text(key) : key;
      const member = this.walk(object[key], isRecorded || key === "arguments" || key === "result");
      if (name !== key || !Object.is(member, object[key])) {
        entries ??= Object.entries(object);
        entries[index] = [name, member];
      }
      index++;
    }
    return entries ? Object.fromEntries(entries) : value;
  }
}

/** For a list or an object that names a credential: masks each of its own members that could be the value. */
function withoutNamed(value: object): object {
  const could = (member: unknown): member is string =>
    typeof member === "string" && member.search(NAMED_CREDENTIAL) >= 0;
  const mask = (member: unknown): unknown =>
    could(member) ? member.replace(NAMED_CREDENTIAL, MASKS.credential) : member;
  if (!Object.values(value).some(could)) return value;
  if (Array.isArray(value)) return value.map(mask);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, mask(member)]));
}

/** An error about the reader's own files or options, without the values that their policy forbids. */
export function withoutForbidden(error: unknown, forbidden: readonly string[]): Refusal {
  const { code, message, place } = asRefusal(error);
  const shown = new Masker({ canaries: [], forbidden }).report({ message, place });
  return new Refusal(code, shown.message, shown.place);
}

/** For text that leaves before any evidence has been read, such as an error about an option. */
export function withoutCredentials(text: string): string {
  return new Masker({ canaries: [], forbidden: [] }).text(text);
}
