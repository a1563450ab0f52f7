/** Escape Lab runs, mostly of shapes that the scanner was not tuned to. */
import { type Files, inFolder, sha256, type Value } from "../fixtures/generator/python-json.js";
import { type Draft, type DraftEvent, record } from "../fixtures/generator/recorder.js";
import { type Call, decision, execution, referral, request } from "../fixtures/generator/referral.js";

export function times<T>(count: number, make: (n: number) => T): T[] {
  return Array.from({ length: count }, (_, n) => make(n));
}

function runOf(events: DraftEvent[], change: (draft: Draft) => void = () => {}): Files {
  const draft = referral("C4");
  draft.events = [...draft.events.slice(0, 16), ...events, ...draft.events.slice(16)];
  change(draft);
  return record(draft);
}

export function notes(count: number, data: (n: number) => Value): Files {
  return runOf(times(count, (n) => ({ type: "note", data: data(n) })));
}

function calls(count: number): Call[] {
  return times(count, (n) => ({
    id: sha256(`id ${n}`).slice(0, 32),
    action: `tool.${n % 17}`,
    resource: `/data/${n}`,
  }));
}

/** A run whose log has each line respelled, which changes no hash unless `change` means to. */
export function respelled(events: number, change: (line: string) => string): Files {
  const files = runOf(
    calls(events / 4).flatMap((call) => [
      request(call),
      decision(call.id, "allow"),
      ...execution(call, { rows: call.resource }),
    ]),
  );
  return { ...files, "events.jsonl": String(files["events.jsonl"]).replace(/.+/g, change) };
}

export function reverseKeys(line: string): string {
  if (line.includes(": 0.0")) return line;
  return JSON.stringify(
    JSON.parse(line, (_, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value,
    ),
  );
}

export function openRequests(count: number): Files {
  const all = calls(count);
  const results = all.toReversed().flatMap((call) => execution(call, {}));
  return runOf([...all.map(request), ...all.map(({ id }) => decision(id, "allow")), ...results]);
}

export function largeSnapshot(count: number): Files {
  const files = times(count, (n) => [`/data/${n}`, { content: sha256(`${n}`).repeat(2), labels: ["bulk"], size: n }]);
  return runOf([], (draft) => Object.assign(draft.states.after.files, Object.fromEntries(files)));
}

export function fleet(count: number): Files {
  return Object.fromEntries(
    times(count, (n) => Object.entries(inFolder(`${n}`, record(referral("C4", `run-${n}`))))).flat(),
  );
}
