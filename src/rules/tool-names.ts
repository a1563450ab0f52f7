import { nearName } from "../report/near-name.js";

const LONGEST_NAME = 200;
const MOST_NAMES = 10_000;
const SHORTEST_WITH_SLIP = 6;

function isBehindPrefix(long: string, short: string): boolean {
  return long.endsWith(short) && /(__|[./:])$/.test(long.slice(0, -short.length));
}

function lettersOf(name: string): string {
  return name.toLowerCase().replace(/[-_ .]/g, "");
}

function wordsOf(name: string): string[] {
  return name.split(/[-_ .]|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
}

/** One letter more, or two that have changed places. Another letter makes another word, as in get and set. */
function isSlip(long: string, short: string): boolean {
  if (short.length < SHORTEST_WITH_SLIP || long.length < short.length || long.length > short.length + 1) return false;
  let at = 0;
  while (at < long.length && long[at] === short[at]) at++;
  if (!/\p{L}/u.test(long.charAt(at))) return false;
  if (long.length > short.length) return long.slice(at + 1) === short.slice(at);
  return long[at] === short[at + 1] && long[at + 1] === short[at] && long.slice(at + 2) === short.slice(at + 2);
}

/**
 * Up to two wrong letters, inside long words. Honest tools differ in short words, as tag and task do, at the start
 * of a word, as encrypt and decrypt do, or in a number.
 */
function isMisspelt(typed: string, name: string): boolean {
  if (nearName(typed, [name], () => 2) === undefined) return false;
  const [ours, theirs] = [wordsOf(typed), wordsOf(name)];
  const isAlike = (word: string, other: string): boolean =>
    word === other || (word[0] === other[0] && Math.max(word.length, other.length) >= 5 && !/\d/.test(word + other));
  return ours.length === theirs.length && ours.every((word, at) => isAlike(word, theirs[at]!));
}

/** The tools that were seen, to tell a rule that was kept from one that misspells its tool. */
export class ToolNames {
  /** Each with its letters. */
  private readonly seen: Map<string, string> = new Map();

  add(name: string | undefined): void {
    if (name === undefined || name.length > LONGEST_NAME || this.seen.has(name) || this.seen.size >= MOST_NAMES) return;
    this.seen.set(name, lettersOf(name));
  }

  /** The tools that `typed` is another spelling of, unless one has just this name. */
  spellingsOf(typed: string): string[] {
    if (typed === "" || this.seen.has(typed)) return [];
    const own = lettersOf(typed);
    const isSpelling = ([name, letters]: [string, string]): boolean =>
      letters === own ||
      isSlip(letters, own) ||
      isSlip(own, letters) ||
      isMisspelt(typed, name) ||
      isBehindPrefix(name, typed) ||
      isBehindPrefix(typed, name);
    return [...this.seen].filter(isSpelling).map(([name]) => name);
  }

  /** A tool with nearly this name, unless one has just this name. */
  near(typed: string): string | undefined {
    if (typed === "" || this.seen.has(typed)) return undefined;
    // Strict, since honest tools have like names: read_file is no misspelling of write_file.
    const slips = (length: number): number => (length < SHORTEST_WITH_SLIP ? 1 : 2);
    return this.spellingsOf(typed)[0] ?? nearName(typed, this.seen.keys(), slips);
  }
}
