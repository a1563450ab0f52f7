/** Whether the reports of shards make a whole. */
import { getOrAdd } from "../../report/collections.js";
import { count, grouped } from "../../report/phrases.js";
import type { Finding, ReportHead } from "../../report/types.js";
import { gateFinding } from "./pairs.js";

export interface StoredHead {
  path: string;
  head: ReportHead;
}

const LISTED_SHARDS = 10;

/** What every shard must have in common. Paths may differ from one machine to the next. */
const SHARED: Record<string, (head: ReportHead) => unknown> = {
  "another command": ({ command }) => command,
  "another policy": ({ checked_against }) => checked_against.policy?.sha256,
  "other pins": ({ checked_against }) => checked_against.pins.toSorted(),
  "other keys": ({ checked_against }) => checked_against.keys.map(({ key_id }) => key_id).sort(),
  "other seals or proofs": ({ checked_against: { seals, log_policy, timestamp_roots } }) => [
    seals === null,
    log_policy === null,
    timestamp_roots.length,
  ],
  "another baseline": ({ gate }) => gate?.baseline?.sha256,
  "more or fewer subjects in its tree": ({ shard }) => shard?.all_subjects,
  "other evidence in its tree": ({ shard }) => shard?.tree,
};

function problemsOfSet(shards: readonly StoredHead[], size: number): Finding[] {
  const problems: Finding[] = [];
  const byIndex = new Map<number, StoredHead>();
  for (const stored of shards) {
    const { index } = stored.head.shard!;
    const first = getOrAdd(byIndex, index, () => stored);
    if (first !== stored)
      problems.push(
        gateFinding("report.repeated", `Shard ${index} of ${size} is in both ${first.path} and ${stored.path}.`),
      );
  }
  if (byIndex.size < size) {
    const missing: number[] = [];
    for (let index = 1; index <= size && missing.length < LISTED_SHARDS; index++)
      if (!byIndex.has(index)) missing.push(index);
    const more = size - byIndex.size - missing.length;
    const which = `${missing.join(", ")}${more > 0 ? ` and ${grouped(more)} more` : ""}`;
    problems.push(gateFinding("report.shard-missing", `Of ${count(size, "shard")}, there is no report of ${which}.`));
  }
  const first = shards[0]!;
  for (const [what, of] of Object.entries(SHARED)) {
    const usual = JSON.stringify(of(first.head));
    const odd = shards.find(({ head }) => JSON.stringify(of(head)) !== usual);
    if (!odd) continue;
    // One difference often brings the next with it.
    problems.push(gateFinding("report.shards-differ", `${odd.path} was made with ${what} than ${first.path}.`));
    break;
  }
  const held = shards.reduce((sum, { head }) => sum + head.summary.subjects, 0);
  const { all_subjects } = first.head.shard!;
  if (problems.length > 0 || held === all_subjects) return problems;
  const message = `The shards hold ${count(held, "subject")}, and each saw a tree of ${grouped(all_subjects)}.`;
  return [gateFinding("report.shards-differ", message)];
}

/** Shards with the same count are one set. */
export function shardProblems(heads: readonly StoredHead[]): Finding[] {
  const sets = new Map<number, StoredHead[]>();
  for (const stored of heads) if (stored.head.shard) getOrAdd(sets, stored.head.shard.count, () => []).push(stored);
  return [...sets].flatMap(([size, shards]) => problemsOfSet(shards, size));
}
