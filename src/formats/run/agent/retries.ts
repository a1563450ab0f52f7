import type { Host } from "../../../host/host.js";
import type { Findings } from "../../../report/findings.js";
import { LOG } from "../files.js";
import { type Call, describe, fateOf } from "./calls.js";
import type { Piece } from "./commitments.js";
import { holdsMarker } from "./content.js";

/** Its caller never learned that it worked, and it may have. */
function invitesRetry(call: Call): boolean {
  return (call.answer !== "tool_result" || call.isAbandoned === true) && fateOf(call) !== "refused";
}

function mayHaveEffect(call: Call): boolean {
  return !call.read_only && fateOf(call) !== "refused";
}

function shareKey(a: Call, b: Call): boolean {
  return a.idempotency_key !== undefined && a.idempotency_key === b.idempotency_key && a.action === b.action;
}

/** For each attempt in doubt, the first later one that succeeded under its key: the effect then happened once. */
export function findSettlers(calls: readonly Call[]): Map<Call, Call> {
  const settlers = new Map<Call, Call>();
  const next = new Map<string, Call>();
  for (const call of calls.toReversed()) {
    if (call.idempotency_key === undefined) continue;
    const key = JSON.stringify([call.action, call.idempotency_key]);
    if (invitesRetry(call) && next.has(key)) settlers.set(call, next.get(key)!);
    if (fateOf(call) === "executed") next.set(key, call);
  }
  return settlers;
}

interface SameCalls {
  note(piece: Piece, content: Uint8Array): void;
  /** The same for calls whose opened arguments are equal, if one of them invites a retry. */
  of(call: Call): string | undefined;
}

/** Finds equal calls in opened content, for a writer that leaves `repeats` out. */
export function sameCalls(calls: readonly Call[], host: Host): SameCalls {
  const doubted = calls.filter(invitesRetry);
  const [names, sequences] = [
    new Set(doubted.map(({ action }) => action)),
    new Set(doubted.map(({ asked }) => asked?.sequence)),
  ];
  const digests: string[] = [];
  const inDoubt = new Set<string | undefined>();
  return {
    note({ field, name, sequence }, content): void {
      if (field !== "arguments" || !names.has(name!)) return;
      digests[sequence] = host.sha256Raw(content);
      if (sequences.has(sequence) && !holdsMarker(content)) inDoubt.add(digests[sequence]);
    },
    of({ asked, action }): string | undefined {
      const digest = asked && digests[asked.sequence];
      return inDoubt.has(digest) ? digest + action : undefined;
    },
  };
}

/** Two attempts under different keys stand for any number: no retry can share the key of both. */
function distinct(attempts: readonly Call[]): Call[] {
  const [first] = attempts;
  const other = attempts.find((attempt) => attempt !== first && !shareKey(attempt, first!));
  return [first, other].filter((attempt) => attempt !== undefined);
}

/**
 * Reports each retry that may have repeated an effect. It is judged when the log has ended, since a late receipt can
 * show that the attempt before it was never committed.
 */
export function checkRetries(
  calls: readonly Call[],
  settlers: ReadonlyMap<Call, Call>,
  sameArguments: SameCalls["of"],
  findings: Findings,
): void {
  const behind = new Map<Call, Call[]>();
  const lastInDoubt = new Map<string, Call>();
  const through = (earlier: Call | undefined): Call[] =>
    earlier ? [...(behind.get(earlier) ?? []), ...(mayHaveEffect(earlier) ? [earlier] : [])] : [];
  for (const call of calls) {
    const same = sameArguments(call);
    if (same === undefined && !call.repeats && !call.retryOf) continue;
    // Unless it says so, a call is no retry of one that is known to have worked.
    const implied = [call.repeats, same === undefined ? undefined : lastInDoubt.get(same)]
      .flatMap(through)
      .filter((attempt) => invitesRetry(attempt) && (settlers.get(attempt)?.line ?? Infinity) >= call.line);
    const attempts = distinct([...through(call.retryOf), ...implied]);
    if (attempts.length > 0) behind.set(call, attempts);
    if (same !== undefined && invitesRetry(call)) lastInDoubt.set(same, call);
    const repeated = fateOf(call) === "refused" ? undefined : attempts.find((attempt) => !shareKey(attempt, call));
    if (!repeated) continue;
    const state = fateOf(repeated) === "executed" ? "which took effect" : "which may have taken effect";
    findings.add(
      "outcome.double-effect",
      `${describe(call)} repeats the attempt on line ${repeated.line}, ${state}, without the same idempotency key: a possible double effect.`,
      { file: LOG, line: call.line },
    );
  }
}
