import type { Action, ActionField, Actions } from "../../evidence/action.js";
import type { Evidence } from "../../evidence/evidence.js";
import type { Context, Subject } from "../../evidence/format.js";
import type { Workplace } from "../../host/jobs.js";
import { TextMap } from "../../report/collections.js";
import { brief, listed } from "../../report/phrases.js";
import { Refusal } from "../../report/refusal.js";
import { packagingOf } from "../../source/packaging.js";
import { TraceAccount } from "../trace/account.js";
import { TraceFile } from "../trace/file.js";
import { objectOf, textOf } from "../trace/members.js";
import { actionOf } from "./actions.js";
import { checkCoverage } from "./coverage.js";
import { unreadable } from "./documents.js";
import { openEvalLog } from "./eval-log.js";
import { openJsonLog } from "./json-log.js";
import type { Log } from "./log.js";
import { type Kept, SAMPLE_JOB, type Sample, type StoredSample } from "./sample.js";

const NO_APPROVAL = "is not recorded: the log has no approval of this call, as it ran";

function keptOf(wanted: ReadonlySet<ActionField> | undefined): Kept {
  return { arguments: wanted?.has("arguments") ?? false, result: wanted?.has("result") ?? false };
}

function readSamples(
  log: Log,
  kept: Kept,
  workplace: Workplace,
  needs = (_at: number): boolean => true,
): AsyncIterable<Sample> {
  async function* inputs(): AsyncGenerator<{ stored: StoredSample; kept: Kept }> {
    let at = 0;
    for await (const stored of log.samples()) if (needs(at++)) yield { stored, kept };
  }
  return workplace.spread(SAMPLE_JOB, inputs());
}

/** Arguments and results are most of a log. Those that the check did not keep are read again, from the samples that are needed. */
function listerOf(log: Log, samples: readonly Sample[], held: Kept, workplace: Workplace): Actions["list"] {
  return async function* list(wanted, only): AsyncGenerator<Action[]> {
    const kept = keptOf(wanted);
    let number = 0;
    const chosen = samples.map(({ readings }) => readings.map(() => only?.has(++number) ?? true));
    const needs = (at: number): boolean => chosen[at]?.includes(true) ?? false;
    const isHeld = (held.arguments || !kept.arguments) && (held.result || !kept.result);
    const picks = chosen.filter((_, at) => needs(at));
    let at = 0;
    for await (const sample of isHeld ? samples.filter((_, n) => needs(n)) : readSamples(log, kept, workplace, needs)) {
      const pick = picks[at++]!;
      yield sample.readings.filter((_, n) => pick[n]).map((reading) => actionOf(reading, sample.session, sample.place));
    }
  };
}

export async function checkLog(subject: Subject, context: Context): Promise<Evidence> {
  if (subject.onlyFile === undefined) {
    const remedy = "give the .eval file, or make one with `zip -r ../log.eval .` in this folder";
    throw new Refusal("input.unsupported", `this is an unpacked Inspect log, which is not read; ${remedy}`);
  }
  const { workplace } = context;
  const { host } = workplace;
  const file = await TraceFile.open(subject, host);
  const isEval = packagingOf(await file.content.head())?.kind === "zip";
  const log = isEval ? await openEvalLog(file, host) : openJsonLog(file);
  const account = new TraceAccount(file, context);
  const held = keptOf(context.wanted);

  const samples: Sample[] = [];
  const sessions = new TextMap<true>();
  /** The number of each sample's last action. */
  const ends = new Set<number>();
  let actionCount = 0;
  for await (const sample of readSamples(log, held, workplace)) {
    const { session, flaws, place } = sample;
    if (sessions.has(session)) flaws.push({ code: "trace.contradiction", what: "is in the log twice" });
    for (const { code, what } of flaws)
      account.lacks(code, `sample ${brief(session)} ${what}`, { session, line: place.line });
    sessions.set(session, true);
    samples.push(sample);
    actionCount += sample.readings.length;
    ends.add(actionCount);
  }

  const header = await log.header();
  const spec = objectOf(header.eval);
  const [task, model] = [textOf(spec.task), textOf(spec.model)];
  if (task === undefined) throw unreadable({ file: file.name }, "is not an Inspect log: its `eval` names no task");
  checkCoverage(
    header,
    sessions,
    samples.some(({ flaws }) => flaws.length > 0),
    account,
  );
  if (log.unread.length > 0)
    account.lacks(
      "trace.missing-part",
      `the log has entries that are no part of its format, and were not read: ${listed(log.unread)}`,
    );

  const evidence = await account.evidence({
    origin: JSON.stringify(["inspect", isEval, task, ...[spec.eval_id, spec.run_id, spec.task_id].map(textOf)]),
    scenario: task,
    profile: model,
    sessionCount: sessions.size,
    actionCount,
    actions: {
      list: listerOf(log, samples, held, workplace),
      // A sample that is in the log twice is one session.
      endsSession: sessions.size === samples.length ? (number) => ends.has(number) : undefined,
      unrecorded: { decision: NO_APPROVAL, decided_by: NO_APPROVAL, approved_by: NO_APPROVAL },
    },
    finished: "the log's status is success",
  });
  const { contents } = log;
  return contents ? { ...evidence, memberPackages: () => [{ name: `${file.name}!`, pack: contents() }] } : evidence;
}
