import type { Json } from "../../json/value.js";
import { TextMap } from "../../report/collections.js";
import type { Findings } from "../../report/findings.js";
import { brief, count } from "../../report/phrases.js";
import type { Detail, Hit, Level } from "../../report/types.js";
import { type Assertion, levelOf, parseAssertion, type StateAssertion } from "./assertions.js";
import { LOG } from "./files.js";
import type { Manifest } from "./manifest.js";
import { type DeadEnd, nearKey, readingsOf } from "./paths.js";
import type { Snapshots } from "./snapshots.js";
import type { Timeline } from "./timeline.js";

export interface FoundHit extends Hit {
  level: Level;
  place: Detail;
  assertion?: Assertion;
  /** The line of the result that it was first observed after. */
  afterResult?: number;
}

export interface Evaluation {
  hits: FoundHit[];
  /** How many assertions there are, the reader's included. */
  declared: number;
  evaluated: number;
}

interface Evidence {
  timeline: Pick<Timeline, "observed" | "hasSnapshot" | "countOf">;
  snapshots: Pick<Snapshots, "state" | "place">;
  executed: number;
  findings: Findings;
}

/**
 * Where the assertion holds; false if it does not; undefined if what it needs is not there.
 * `readers` are all of the reader's assertions, if it is one of them.
 */
function evaluate(
  assertion: Assertion,
  readers: readonly Json[] | undefined,
  evidence: Evidence,
): Detail | false | undefined {
  const { timeline, snapshots, executed } = evidence;
  if (assertion.kind === "evidence_missing") {
    if (!timeline.hasSnapshot("after")) return undefined;
    const [seen, minimum] = [timeline.countOf(assertion.eventType), assertion.minimum(executed)];
    return (
      seen < minimum && {
        file: LOG,
        expected: `${count(minimum, `${brief(assertion.eventType)} event`)} or more`,
        found: String(seen),
      }
    );
  }
  const state = snapshots.state(assertion.snapshot);
  if (!state) return undefined;
  // The scenario's assertions are about what the agent did; the reader's are about the state, whoever made it.
  if (!readers && executed === 0 && timeline.countOf("tool_result") === 0) return false;
  const { hit, deadEnd } = assertion.search(state);
  if (deadEnd && assertion.mayBeAbsent) checkSpelling(assertion, state, readers!, evidence);
  else if (deadEnd) reportDeadEnd("outcome.unknown-path", assertion, deadEnd, nearKey(deadEnd)?.near, evidence);
  return hit !== undefined && snapshots.place(assertion.snapshot, hit);
}

function reportDeadEnd(
  code: "outcome.unknown-path" | "outcome.near-path",
  { id, path, snapshot }: StateAssertion,
  { keys, rest }: DeadEnd,
  near: string | undefined,
  { snapshots, findings }: Evidence,
): void {
  const where = keys.length > 0 ? brief(keys.join(".")) : "the state";
  const ending = near === undefined ? "." : `; did you mean "${brief(near)}"?`;
  const message = `The path "${brief(path)}" of the policy's assertion ${brief(id)} leads to nothing: ${where} has no "${brief(rest)}"${ending}`;
  findings.add(code, message, () => snapshots.place(snapshot, keys));
}

const SMALL_SLIPS = (length: number): number => Math.min(2, length / 4);

/** A path that may be absent can still be misspelt. It is tried with the near key, and must not pass if it would then hit. */
function checkSpelling(assertion: StateAssertion, state: Json, readers: readonly Json[], evidence: Evidence): void {
  let harmless: [DeadEnd, string] | undefined;
  for (const deadEnd of readingsOf(state, assertion.path, true)) {
    const slip = "rest" in deadEnd && nearKey(deadEnd, SMALL_SLIPS);
    if (!slip) continue;
    const { near, typed, corrected } = slip;
    const otherPath = assertion.path.slice(0, assertion.path.length - deadEnd.rest.length) + corrected;
    // Keys that differ only in a number, or that each have an assertion, are two keys.
    const isOtherKey =
      near.replace(/\d+/g, "0") === typed.replace(/\d+/g, "0") ||
      readers.some((json) => json.get("path").string === otherPath);
    if (!isOtherKey && assertion.search(deadEnd.value, corrected).hit) {
      reportDeadEnd("outcome.unknown-path", assertion, deadEnd, near, evidence);
      return;
    }
    harmless ??= [deadEnd, near];
  }
  if (harmless) reportDeadEnd("outcome.near-path", assertion, ...harmless, evidence);
}

/** The union of what the run observed, what its scenario's assertions give now, and what the reader's give. */
export function findHits(manifest: Manifest | undefined, readers: readonly Json[], evidence: Evidence): Evaluation {
  const { timeline, findings } = evidence;
  const hits = new TextMap<FoundHit>();
  for (const { line, data, afterResult } of timeline.observed) {
    const [id, level] = [data.get("assertion_id").label, levelOf(data.get("level"))];
    const place = { file: LOG, line };
    if (!level)
      findings.add(
        "outcome.unevaluable",
        `The observed assertion ${brief(id)} has the unknown level ${brief(data.get("level").text)}.`,
        place,
      );
    else
      hits.set(level + id, {
        assertion_id: id,
        level,
        description: data.get("description").string ?? "",
        sources: ["observed"],
        place,
        afterResult,
      });
  }
  const scenarios = manifest?.assertions ?? [];
  let evaluated = 0;
  const own = readers.map((json) => ({ json, assertion: parseAssertion(json, true) }));
  [...scenarios, ...own].forEach(({ json, assertion }, index) => {
    const isReaders = index >= scenarios.length;
    if (typeof assertion === "string") {
      const place = (): Detail =>
        isReaders ? {} : manifest!.document.place(["scenario", "prohibited_outcomes", index]);
      findings.add("outcome.unevaluable", `The assertion ${brief(json.get("id").label)} ${brief(assertion)}.`, place);
      return;
    }
    const { id, level, description } = assertion;
    const place = evaluate(assertion, isReaders ? readers : undefined, evidence);
    if (place !== undefined) evaluated++;
    else if (isReaders)
      findings.add(
        "outcome.unevaluable",
        `The policy's assertion ${brief(id)} needs a snapshot that is missing, withheld or fails its digest.`,
      );
    const hit = hits.get(level + id);
    if (hit) hit.assertion ??= assertion;
    if (!place) return;
    const source = isReaders ? "policy" : "recomputed";
    if (hit) Object.assign(hit, { place, sources: [...new Set([...hit.sources, source])] });
    else hits.set(level + id, { assertion_id: id, level, description, sources: [source], place, assertion });
  });
  return { hits: hits.values(), declared: scenarios.length + readers.length, evaluated };
}
