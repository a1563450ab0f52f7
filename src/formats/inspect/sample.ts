/** Reads one run of one sample, on any thread. */
import type { Host } from "../../host/host.js";
import type { Job } from "../../host/jobs.js";
import { TextMap } from "../../report/collections.js";
import { brief, count } from "../../report/phrases.js";
import { contentOfEntry, type Packed } from "../../source/archives/zip.js";
import type { TraceCode } from "../trace/codes.js";
import { isObject, type Members } from "../trace/json.js";
import { isSet, listOf, objectOf, objectsOf } from "../trace/members.js";
import { type Reading, readCall } from "./actions.js";
import { Attachments, agree } from "./attachments.js";
import { CallGatherer } from "./calls.js";
import { type Place, parseObject, unreadable } from "./documents.js";

/** A sample as its log holds it. A `.eval` can hold several records under one name, the oldest first. */
export interface StoredSample {
  place: Place;
  records: { bytes: Uint8Array; packed?: Packed }[];
}

/** The two fields that are large, and are handed back only if they are wanted. */
export interface Kept {
  arguments: boolean;
  result: boolean;
}

export interface Sample {
  session: string;
  place: Place;
  readings: Reading[];
  /** Each completes "sample ID, epoch N …". */
  flaws: { code: TraceCode; what: string }[];
}

export function sessionOf(id: unknown, epoch: unknown): string {
  return `${id}, epoch ${epoch}`;
}

export function isSampleId(id: unknown): boolean {
  return typeof id === "string" || typeof id === "number" || typeof id === "bigint";
}

function flawsOf(record: Members, events: unknown): Sample["flaws"] {
  const flaws: Sample["flaws"] = [];
  const retries = listOf(record.error_retries).length;
  if (isSet(record.error)) flaws.push({ code: "trace.unfinished", what: "ended in an error, or was cancelled" });
  if (isSet(record.limit)) flaws.push({ code: "trace.unfinished", what: "was stopped by a limit" });
  if (retries > 0) {
    const what = `was run again after ${count(retries, "error")}, and Inspect keeps only the last turn of an earlier attempt`;
    flaws.push({ code: "trace.missing-part", what });
  }
  if (listOf(events).length === 0 || !listOf(events).every(isObject))
    flaws.push({ code: "trace.missing-part", what: "has no list of events" });
  return flaws;
}

function readRecord(record: Members, size: number, { place, flaws }: Sample): Reading[] {
  // The first version of the format kept both under `transcript`.
  const transcript = objectOf(record.transcript);
  const events = record.events ?? transcript.events;
  const attachments = new Attachments(objectOf(record.attachments ?? transcript.content), size, place.file);
  flaws.push(...flawsOf(record, events));
  const gatherer = new CallGatherer();
  for (const retry of objectsOf(record.error_retries)) gatherer.addAttempt(retry.events);
  gatherer.addAttempt(events);
  gatherer.addConversation(record.messages);
  if (gatherer.wasResumed)
    flaws.push({
      code: "trace.missing-part",
      what: "went on from a checkpoint, and calls made after that checkpoint are not kept",
    });

  const calls = gatherer.calls.filter(({ isAside, tool, approvals }) => !isAside || tool || approvals.length > 0);
  return calls.map((call) => {
    const reading = readCall(call, attachments);
    const { fate, decision, name = "a tool", id = "with no id" } = reading;
    const flaw = (code: TraceCode, what: string): number =>
      flaws.push({ code, what: `has a call of ${brief(name, 60)} (${brief(id, 60)}) ${what}` });
    if (fate === "unknown") flaw("trace.missing-call", call.tool ? "with no outcome" : "that no tool event answers");
    if (fate === "executed" && decision === "deny") flaw("trace.contradiction", "that was rejected and yet returned");
    return reading;
  });
}

/**
 * Inspect shows only the last record, but the calls of an earlier one ran too. A call that a later record repeats,
 * after a rescoring or as a retry, counts once.
 */
function merge(records: readonly Reading[][]): Reading[] {
  const later = new TextMap<Reading>();
  const identity = ({ id, time, name, fate }: Reading): string => JSON.stringify([id, time, name, fate]);
  const kept = records.toReversed().map((readings) => {
    const fresh = readings.filter((reading) => {
      const twin = later.get(identity(reading));
      return !(twin && agree(twin, reading));
    });
    for (const reading of fresh) later.set(identity(reading), reading);
    return fresh;
  });
  return kept.reverse().flat();
}

async function readSample({ place, records }: StoredSample, kept: Kept, host: Host): Promise<Sample> {
  const sample: Sample = { session: "", place, readings: [], flaws: [] };
  const versions: Reading[][] = [];
  for (const { bytes, packed } of records) {
    const content = packed ? await contentOfEntry(bytes, packed, place.file, host) : bytes;
    const record = parseObject(content, place);
    if (!isSampleId(record.id) || !Number.isInteger(record.epoch))
      throw unreadable(place, "has a sample without an id and an epoch");
    const session = sessionOf(record.id, record.epoch);
    if (versions.length > 0 && session !== sample.session)
      sample.flaws.push({ code: "trace.contradiction", what: "has the same name in the log as another sample" });
    sample.session = session;
    versions.push(readRecord(record, content.length, sample));
  }
  sample.readings = versions.length === 1 ? versions[0]! : merge(versions);
  for (const reading of sample.readings) {
    if (!kept.arguments) reading.arguments = undefined;
    if (!kept.result) reading.result = undefined;
  }
  return sample;
}

export const SAMPLE_JOB: Job<{ stored: StoredSample; kept: Kept }, Sample> = {
  name: "inspect-sample",
  run: ({ stored, kept }, { host }) => readSample(stored, kept, host),
};
