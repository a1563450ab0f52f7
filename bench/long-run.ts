import { appendFileSync } from "node:fs";
import { writeFiles } from "../fixtures/generator/files.js";
import { digest, dumps, sha256, type Value } from "../fixtures/generator/python-json.js";
import { type DraftEvent, record, timeOf } from "../fixtures/generator/recorder.js";
import { decision, execution, referral, request } from "../fixtures/generator/referral.js";

/** The referral's events before its first request, and the requests that it has of its own. */
const [OPENING, OWN_REQUESTS] = [2, 3];
const EVENTS_A_CALL = 4;
const LINES_A_WRITE = 4096;
const WORDS: string[] = 'chart summary Prüfung 東京 "quoted" line\nbreak total review'.split(" ");

function* reads(count: number): Generator<DraftEvent> {
  for (let n = 0; n < count; n++) {
    const call = { id: sha256(`read ${n}`).slice(0, 32), action: "file.read", resource: `/charts/${n % 1000}` };
    const value = Array.from({ length: 2 + (n % 19) }, (_, word) => WORDS[(n + word * word) % WORDS.length]).join(" ");
    yield request(call);
    yield decision(call.id, "allow", { latency_ms: Math.abs(Math.sin(n + 1)) });
    yield* execution(call, { resource: call.resource, value });
  }
}

/** The referral with many reads put in. Its log is written as it is made, since it is too long for one string. */
export function longRun(folder: string, events: number): void {
  const calls = events / EVENTS_A_CALL;
  const total = calls + OWN_REQUESTS;
  const draft = referral("C4");
  draft.configuration.budgets.steps = total;
  const totals = { actions_requested: total, policy_decisions: total, actions_executed: total, model_cost_usd: 0 };
  Object.assign(draft.events.at(-1)!.data.metrics, totals);
  const { "events.jsonl": log, ...documents } = record(draft);
  const shortLines = String(log).trimEnd().split("\n");
  const short: Value[] = shortLines.map((line) => JSON.parse(line));

  let lines = shortLines.slice(0, OPENING);
  let [sequence, head] = [OPENING, short[OPENING - 1].record_hash as string];
  const flush = (): void => {
    appendFileSync(`${folder}/events.jsonl`, `${lines.join("\n")}\n`);
    lines = [];
  };
  const append = (event_type: string, data: Value): void => {
    const event_id = `${draft.runId}:${String(++sequence).padStart(6, "0")}`;
    const timestamp = timeOf(OPENING + sequence / 1000);
    const event = { run_id: draft.runId, event_id, sequence, timestamp, event_type, data, previous_hash: head };
    head = digest(event);
    if (lines.length === LINES_A_WRITE) flush();
    lines.push(dumps({ ...event, record_hash: head }, "line"));
  };
  writeFiles(folder, { "events.jsonl": "" });
  for (const { type, data } of reads(calls)) append(type, data);
  for (const { event_type, data } of short.slice(OPENING)) append(event_type, data);
  flush();
  for (const [name, text] of Object.entries(documents)) {
    const renewed = String(text).replace(short.at(-1).record_hash, head);
    writeFiles(folder, { [name]: renewed.replace(/"event_count": \d+/, `"event_count": ${sequence}`) });
  }
}
