/** Whether a log finished, and holds every run that its header promises. */
import { TextMap } from "../../report/collections.js";
import { brief, count } from "../../report/phrases.js";
import type { TraceAccount } from "../trace/account.js";
import type { Members } from "../trace/json.js";
import { listOf, objectOf, objectsOf, textOf } from "../trace/members.js";
import { isSampleId, sessionOf } from "./sample.js";

const MOST_NAMED = 20;

function numberOf(value: unknown): number {
  return typeof value === "number" || typeof value === "bigint" ? Number(value) : 0;
}

function setOf(texts: readonly string[]): TextMap<true> {
  const set = new TextMap<true>();
  for (const text of texts) set.set(text, true);
  return set;
}

/** Stops early, so that a header cannot ask for more work than the log's size. */
function* absentRuns(
  ids: readonly unknown[],
  epochs: number,
  isThere: (session: string) => boolean,
): Generator<string> {
  let named = 0;
  for (let epoch = 1; epoch <= epochs && ids.length > 0; epoch++) {
    for (const id of ids) {
      if (isThere(sessionOf(id, epoch))) continue;
      yield sessionOf(id, epoch);
      if (++named === MOST_NAMED) return;
    }
  }
}

/** Returns whether it found a run to be missing. */
function reportMissingRuns(header: Members, present: TextMap<true>, account: TraceAccount): boolean {
  const [spec, results] = [objectOf(header.eval), objectOf(header.results)];
  const config = objectOf(spec.config);
  if (config.log_samples === false && present.size === 0) {
    account.lacks("trace.missing-part", "the log was written with log_samples off, so it holds no calls");
    return true;
  }
  // Early stopping skips a run before it starts.
  const stops = objectsOf(objectOf(results.early_stopping).early_stops).filter(
    ({ id, epoch }) => isSampleId(id) && isSampleId(epoch),
  );
  const skipped = setOf(stops.map(({ id, epoch }) => sessionOf(id, epoch)));
  const ids = setOf(listOf(objectOf(spec.dataset).sample_ids).filter(isSampleId).map(String)).keys();
  const isThere = (session: string): boolean => present.has(session) || skipped.has(session);
  const absent = [...absentRuns(ids, Math.max(1, numberOf(config.epochs)), isThere)];
  for (const session of absent)
    account.lacks("trace.missing-part", `sample ${brief(session)} is not in the log, and may have run`, { session });
  if (absent.length > 0) return true;
  const promised = Math.max(numberOf(results.total_samples), numberOf(header.total_samples), 1) - skipped.size;
  if (present.size >= promised) return false;
  account.lacks(
    "trace.missing-part",
    `the log holds ${count(present.size, "run")} of samples, and should hold ${promised}`,
  );
  return true;
}

/** `hasGap` says that a sample is already known to lack something. */
export function checkCoverage(header: Members, present: TextMap<true>, hasGap: boolean, account: TraceAccount): void {
  const isLocated = reportMissingRuns(header, present, account) || hasGap;
  const status = textOf(header.status) ?? "started";
  if (status === "success") return;
  const why =
    status === "started"
      ? "the log has no end: it was killed, or is still running"
      : `the log's status is ${brief(status, 40)}`;
  // Where it is known which runs were cut, the others can still be judged in full.
  if (isLocated) account.report("trace.unfinished", why);
  else account.lacks("trace.unfinished", why);
}
