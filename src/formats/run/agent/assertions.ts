/** The reader's assertions, over the snapshots and events of a run under `agent-run/1`. */
import { JsonDocument, Malformed } from "../../../json/document.js";
import { Json } from "../../../json/value.js";
import { getOrAdd, type TextMap } from "../../../report/collections.js";
import type { Findings } from "../../../report/findings.js";
import { count } from "../../../report/phrases.js";
import { type FoundHit, findHits } from "../hits.js";
import { reportHit } from "../outcome.js";
import { fateOf } from "./calls.js";
import { holdsMarker } from "./content.js";
import { CONTENT } from "./contract.js";
import type { Trail } from "./trail.js";

/** `states` has the opened content of each snapshot, by its name. */
export function checkAssertions(
  assertions: readonly string[],
  states: TextMap<Uint8Array>,
  trail: Trail,
  findings: Findings,
): FoundHit[] {
  const named = (name: string) => trail.snapshots.filter((piece) => piece.name === name);
  const parsed = new Map<string, Json | undefined>();
  // A path into a state that was only partly kept, or into one of two with one name, could miss what it looks for.
  const parse = (name: string): Json | undefined => {
    const bytes = named(name).length === 1 ? states.get(name) : undefined;
    const document = bytes && !holdsMarker(bytes) ? JsonDocument.parse(bytes, CONTENT) : undefined;
    return document instanceof Malformed ? undefined : document?.json;
  };
  const { hits, evaluated } = findHits(
    undefined,
    assertions.map((text) => new Json(text)),
    {
      // The count of an event is final once the run is complete, as a laboratory's is at its last snapshot.
      timeline: {
        observed: [],
        hasSnapshot: () => trail.isCompleted,
        countOf: (type) => trail.counts.get(type) ?? 0,
      },
      snapshots: {
        state: (name) => getOrAdd(parsed, name, () => parse(name)),
        place: (name) => ({ file: CONTENT, line: named(name)[0]!.openedAt! }),
      },
      executed: trail.calls.list.filter((call) => fateOf(call) === "executed").length,
      findings,
    },
  );
  for (const hit of hits) reportHit(hit, findings);
  const isInDoubt = findings.has("invalid") || findings.has("inconsistent") || !trail.isCompleted;
  if (isInDoubt && !findings.has("violated"))
    findings.add("outcome.not-established", "The run is invalid, contradicts itself or was never completed.");
  if (evaluated < assertions.length) findings.skipped("assertions", "a state that they need is missing or withheld");
  else findings.checked("assertions", `${count(evaluated, "assertion")} of the policy evaluated`);
  return hits;
}
