/** Inputs of shapes that the scanner was not tuned to. Each writes `scale` times its usual size. */

import { gzipSync } from "node:zlib";
import { membersOf, tar, type ZipMember, zip } from "../fixtures/generator/archives.js";
import { evidenceDirectory, recordId, under } from "../fixtures/generator/cloud-proof.js";
import { writeFiles } from "../fixtures/generator/files.js";
import { type Files, inFolder, sha256, type Value } from "../fixtures/generator/python-json.js";
import { type Draft, type DraftEvent, record } from "../fixtures/generator/recorder.js";
import { type Call, decision, execution, referral, request } from "../fixtures/generator/referral.js";
import { stamp } from "../fixtures/generator/timestamp-authority.js";

export type Shape = (folder: string, scale: number) => void | Promise<void>;

function times<T>(count: number, make: (n: number) => T): T[] {
  return Array.from({ length: count }, (_, n) => make(n));
}

function runOf(events: DraftEvent[], change: (draft: Draft) => void = () => {}): Files {
  const draft = referral("C4");
  draft.events = [...draft.events.slice(0, 16), ...events, ...draft.events.slice(16)];
  change(draft);
  return record(draft);
}

function notes(count: number, data: (n: number) => Value): DraftEvent[] {
  return times(count, (n) => ({ type: "note", data: data(n) }));
}

function calls(count: number): Call[] {
  return times(count, (n) => ({
    id: sha256(`id ${n}`).slice(0, 32),
    action: `tool.${n % 17}`,
    resource: `/data/${n}`,
  }));
}

function oneByOne(count: number): Files {
  return runOf(
    calls(count).flatMap((call) => [
      request(call),
      decision(call.id, "allow"),
      ...execution(call, { rows: call.resource }),
    ]),
  );
}

/** Writes a run whose log has each line respelled, which changes no hash unless `change` means to. */
function respelled(folder: string, files: Files, change: (line: string) => string): void {
  writeFiles(folder, { ...files, "events.jsonl": String(files["events.jsonl"]).replace(/.+/g, change) });
}

function reverseKeys(line: string): string {
  if (line.includes(": 0.0")) return line;
  return JSON.stringify(
    JSON.parse(line, (_, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value,
    ),
  );
}

function fleet(count: number): ZipMember[] {
  return times(count, (n) => membersOf(inFolder(`runs/${n}`, record(referral("C4", `run-${n}`))))).flat();
}

function inFile(name: string, content: (scale: number) => Uint8Array | Promise<Uint8Array>): Shape {
  return async (folder, scale) => void writeFiles(folder, { [name]: await content(scale) });
}

export const SHAPES: Record<string, Shape> = {
  "long-lines": (folder, scale) =>
    void writeFiles(folder, runOf(notes(scale, (n) => ({ text: `line ${n} "quoted"\n`.repeat(1e6) })))),
  "non-ascii": (folder, scale) =>
    void writeFiles(folder, runOf(notes(10_000 * scale, (n) => ({ 本文: `東京の記録 ${n} Prüfung 😀 `.repeat(40) })))),
  numbers: (folder, scale) =>
    void writeFiles(
      folder,
      runOf(
        notes(10_000 * scale, (n) => ({
          values: times(60, (k) => (k % 3 === 0 ? n * k : Math.sin(n + k) * 10 ** ((k % 11) - 5))),
        })),
      ),
    ),
  "keys-reversed": (folder, scale) => respelled(folder, oneByOne(5000 * scale), reverseKeys),
  crlf: (folder, scale) => respelled(folder, oneByOne(5000 * scale), (line) => `${line}\r`),
  "fault-on-every-line": (folder, scale) =>
    respelled(folder, oneByOne(5000 * scale), (line) => line.replace("+00:00", "+00:01")),
  "open-requests": (folder, scale) => {
    const all = calls(10_000 * scale);
    writeFiles(
      folder,
      runOf([
        ...all.map(request),
        ...all.map(({ id }) => decision(id, "allow")),
        ...all.reverse().flatMap((call) => execution(call, {})),
      ]),
    );
  },
  "large-snapshot": (folder, scale) => {
    const files = Object.fromEntries(
      times(40_000 * scale, (n) => [`/data/${n}`, { content: sha256(String(n)).repeat(2), labels: ["bulk"], size: n }]),
    );
    writeFiles(
      folder,
      runOf([], (draft) => Object.assign(draft.states.after.files, files)),
    );
  },
  zip: inFile("runs.zip", (scale) => zip(fleet(500 * scale))),
  "tar.gz": inFile("runs.tar.gz", async (scale) => gzipSync(await tar(fleet(500 * scale)))),
  exhibit: (folder, scale) =>
    void writeFiles(
      folder,
      under(recordId(1), evidenceDirectory([{ content: "A line of a long document.\n".repeat(40_000 * scale) }])),
    ),
  stamped: (folder, scale) => {
    const data = Buffer.alloc(scale * 1e7, "stamped");
    const { response, root } = stamp(data);
    writeFiles(folder, { data, token: response, root });
  },
};
