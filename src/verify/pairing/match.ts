/** Which parts open which subjects. It takes time in proportion to their number. */
import type { Part, Stray } from "../../evidence/parts.js";
import { packageOf } from "../../source/folders.js";
import { MemoryTree } from "../../source/memory-tree.js";
import { joinPath } from "../../source/tree.js";
import { formatOf } from "../catalogue.js";
import type { Located } from "../search/found.js";
import type { Offer } from "./offer.js";

export interface Matching {
  /** The subjects that must be checked again, with these. */
  partsFor: Map<Offer, Part[]>;
  /** Those that only held parts, each with a subject for any of them that fits nothing. */
  replaced: Map<Offer, Located[]>;
}

const NAMED_UNOPENED = 3;

/** One subject and one part are a pair in any case, however many copies there are of the part. */
function onlyPair(takers: readonly Offer[], parts: readonly Part[]): Offer | undefined {
  const [taker] = takers;
  const isOnePart = parts.every(
    ({ commitment, name }) => (commitment ?? name) === (parts[0]!.commitment ?? parts[0]!.name),
  );
  return takers.length === 1 && isOnePart && taker!.wants.length === 1 && !taker!.hasMembers ? taker : undefined;
}

function strayOf(holder: Offer, part: Part, stray: Stray): Located {
  const format = formatOf(holder)!;
  const pack = packageOf(new MemoryTree(part.name), "", []);
  const key = joinPath(holder.key, part.name.slice(holder.path.length + 1));
  return {
    path: part.name,
    key,
    root: holder.root,
    format,
    subject: { kind: format.partKind!, pack, parts: [part], stray },
  };
}

/** `unread` is how many subjects could not be read. */
export function match(offers: readonly Offer[], unread: number): Matching {
  const matching: Matching = { partsFor: new Map(), replaced: new Map() };
  const holders = offers.filter(({ parts }) => parts.length > 0);
  const takers = offers.filter(({ parts }) => parts.length === 0);
  if (holders.length === 0 || takers.length + unread === 0) return matching;

  const parts = holders.flatMap((holder) => holder.parts);
  const only = holders.every(({ hasMembers }) => !hasMembers) && onlyPair(takers, parts);
  if (only) {
    matching.partsFor.set(only, parts.slice(0, 1));
    for (const holder of holders) matching.replaced.set(holder, []);
    return matching;
  }

  const byCommitment = new Map(parts.map((part) => [part.commitment, part]));
  const unopened: string[] = [];
  for (const taker of takers) {
    const found = taker.wants.flatMap((commitment) => byCommitment.get(commitment) ?? []);
    if (found.length > 0) matching.partsFor.set(taker, found);
    if (found.length < taker.wants.length) unopened.push(taker.path);
  }

  const known = new Set<string | undefined>(takers.flatMap(({ commitments }) => commitments));
  const stray: Stray = { commitments: known.size, unopened: unopened.length <= NAMED_UNOPENED ? unopened : [], unread };
  for (const holder of holders) {
    const left = holder.parts.filter(({ commitment }) => !known.has(commitment));
    if (holder.hasMembers && left.length === holder.parts.length) continue;
    matching.replaced.set(
      holder,
      left.map((part) => strayOf(holder, part, stray)),
    );
  }
  return matching;
}

export function withParts(located: Located, parts: readonly Part[]): Located {
  return { ...located, subject: { ...located.subject, parts } };
}

/** The parts that no subject was given: each repeats one that was, or one that its subject has beside it. */
export function spareParts({ partsFor, replaced }: Matching): Part[] {
  const strays = [...replaced.values()].flat().flatMap(({ subject }) => subject.parts!);
  const given = new Set([...partsFor.values(), strays].flat());
  return [...replaced.keys()].flatMap(({ parts }) => parts.filter((part) => !given.has(part)));
}
