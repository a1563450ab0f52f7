/** What is timed: each input, and the commands that apply to it. */
import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { membersOf, tar, zip } from "../fixtures/generator/archives.js";
import { evidenceDirectory, recordId, refunds, under } from "../fixtures/generator/cloud-proof.js";
import { RULES as REFUND_RULES } from "../fixtures/generator/otlp-trace.js";
import { type Files, inFolder } from "../fixtures/generator/python-json.js";
import { stamp } from "../fixtures/generator/timestamp-authority.js";
import { exhibits, inspect, nono, otlp, receipts, recorded, SESSION, WORDS, withHistory } from "./formats.js";
import { longRun } from "./long-run.js";
import { fleet, largeSnapshot, notes, openRequests, respelled, reverseKeys, times } from "./runs.js";

export interface Input {
  /** The usual amount, and of what. */
  usual: [amount: number, of: string];
  /** The name of the evidence in the input's folder. */
  evidence: string;
  /** Returns the files of the input's folder, or writes the evidence to `path` itself. */
  make: ((amount: number, path: string) => Files | Promise<Files>) | ((amount: number, path: string) => void);
  rules?: readonly object[];
  /**
   * Command lines, each with `= CODE` unless it must exit with 0. `@` is the evidence, `@NAME` another file in the
   * input's folder, and `@out` a place to write. See cache.ts for `@key.pem`, `@seals/` and `@stored.jsonl`.
   */
  jobs: string[];
}

const RULED = "verify @ --policy @rules.json";
const SEALING: string[] = ["seal @ --key @key.pem --output @out/", "verify @ --seal @seals/ --sealer @key.pub"];
const OF_A_TRACE: string[] = [RULED, "explain @ --policy @rules.json", "compare @ @", "scan @", ...SEALING];
const RUN_RULES: object[] = [
  { id: "forbid", when: "action.name == 'shell.exec'" },
  { id: "require", when: "action.name == 'file.read'", require: "action.resource.startsWith('/charts/')" },
  { id: "label", when: "action.name == 'network.send' && 'secret' in action.labels" },
  { id: "count", when: "action.name == 'network.send'", at_most: 1 },
  { id: "order", when: "action.name == 'task.complete'", after: "action.name == 'file.read'" },
];

function atMost(name: string, per: string): object[] {
  return [{ id: "at-most-once", when: `action.name == '${name}'`, at_most: 1, per }];
}

function ofSignedLog(subject: string): string[] {
  const signed = ["verify @", RULED, `explain ${subject}`].map((job) => `${job} --sealer @signer`);
  return [...signed, `compare ${subject} ${subject}`, "scan @", ...SEALING];
}

export const FORMATS: Record<string, Input> = {
  "long run": {
    usual: [100_000, "events"],
    evidence: "run",
    make: (events, path) => longRun(path, events),
    rules: RUN_RULES,
    jobs: [
      ...["verify @", RULED, "chain @", "snapshots @", "correlate @", "lifecycle @", "outcome @"],
      ...["explain @", "compare @ @", "scan @ = 5", ...SEALING],
    ],
  },
  "many runs": {
    usual: [1000, "runs"],
    evidence: "runs",
    make: (runs) => inFolder("runs", fleet(runs)),
    rules: RUN_RULES,
    jobs: [
      ...["verify @", RULED, ...["json", "junit", "sarif", "html"].map((format) => `verify @ --format ${format}`)],
      ...["scan @ = 5", ...SEALING, "report @stored.jsonl"],
    ],
  },
  "recorded run": {
    usual: [1000, "orders of three calls"],
    evidence: "run",
    make: (orders, path) => recorded(path, orders),
    rules: REFUND_RULES,
    jobs: ["verify @", "chain @", ...OF_A_TRACE, "export @ --action issue_refund --output @out.zip", "open @"],
  },
  records: {
    usual: [5000, "records"],
    evidence: "records",
    make: (records) => inFolder("records", evidenceDirectory(refunds(records / 2))),
    rules: atMost("voucher.issue", "action.arguments.amount"),
    jobs: [
      ...["verify @", RULED, "gaps @", "explain @", "scan @", ...SEALING, "open @"],
      "export @ --where action.arguments.amount%10==0 --output @out.zip",
    ],
  },
  exhibits: {
    usual: [500, "zips, and their disclosures"],
    evidence: "case",
    make: (count) => inFolder("case", exhibits(count)),
    jobs: ["verify @ = 3", "open @", "scan @"],
  },
  OTLP: {
    usual: [10, "MB, mostly histories of messages"],
    evidence: "trace.jsonl",
    make: (megabytes, path) => otlp(path, megabytes, WORDS, withHistory),
    rules: REFUND_RULES,
    jobs: OF_A_TRACE,
  },
  Inspect: {
    usual: [500, "samples"],
    evidence: "log.eval",
    make: (samples) => ({ "log.eval": inspect(samples) }),
    rules: [REFUND_RULES[0]!, ...atMost("issue_refund", "action.arguments.order_id"), REFUND_RULES[2]!],
    jobs: OF_A_TRACE,
  },
  nono: {
    usual: [20_000, "events"],
    evidence: "nono/audit",
    make: nono,
    rules: [{ id: "no-downloads", when: "action.name == 'curl'" }],
    jobs: ofSignedLog(`@nono/audit/${SESSION}`),
  },
  "Agent Receipts": {
    usual: [2000, "receipts"],
    evidence: "receipts.jsonl",
    make: receipts,
    rules: atMost("tool_1", "action.resource"),
    jobs: ofSignedLog("@"),
  },
  "one record": {
    usual: [1, "MB of content"],
    evidence: "record",
    make: (megabytes) =>
      inFolder("record", under(recordId(1), evidenceDirectory([{ content: "a".repeat(megabytes * 1e6) }]))),
    jobs: ["open @"],
  },
  "any file": {
    usual: [10, "MB, with a timestamp"],
    evidence: "data",
    make(megabytes): Files {
      const data = Buffer.alloc(megabytes * 1e6, "stamped");
      const { response, root } = stamp(data);
      return { data, token: response, root };
    },
    jobs: ["proof @ --timestamp @token --timestamp-root @root"],
  },
};

function run(amount: number, of: string, make: (amount: number) => Files, job = "verify @"): Input {
  return { usual: [amount, of], evidence: "run", make: (count) => inFolder("run", make(count)), jobs: [job] };
}

function archive(evidence: string, pack: (files: Files) => Uint8Array | Promise<Uint8Array>): Input {
  const make = async (runs: number): Promise<Files> => ({ [evidence]: await pack(fleet(runs)) });
  return { usual: [500, "runs"], evidence, make, jobs: ["verify @"] };
}

function spans(mail: string): Input {
  return { ...FORMATS.OTLP!, usual: [10, "MB"], make: (size, path) => otlp(path, size, mail), jobs: [RULED] };
}

const numbersOf = (n: number): number[] => times(60, (k) => (k % 3 ? Math.sin(n + k) * 10 ** ((k % 11) - 5) : n * k));

export const SHAPES: Record<string, Input> = {
  "long lines": run(1, "of 19 MB", (count) => notes(count, (n) => ({ text: `line ${n} "quoted"\n`.repeat(1e6) }))),
  "non-ASCII text": run(10_000, "events", (count) =>
    notes(count, (n) => ({ 本文: `東京の記録 ${n} Prüfung 😀 `.repeat(40) })),
  ),
  numbers: run(10_000, "events", (count) => notes(count, (n) => ({ values: numbersOf(n) }))),
  "reversed keys": run(20_000, "events", (count) => respelled(count, reverseKeys)),
  CRLF: run(20_000, "events", (count) => respelled(count, (line) => `${line}\r`)),
  "wrong hashes": run(
    20_000,
    "events",
    (count) => respelled(count, (line) => line.replace("+00:00", "+00:01")),
    "verify @ = 1",
  ),
  "open requests": run(10_000, "at once", openRequests),
  "large snapshot": run(40_000, "files in it", largeSnapshot),
  zip: archive("runs.zip", (files) => zip(membersOf(files))),
  "tar.gz": archive("runs.tar.gz", async (files) => gzipSync(await tar(membersOf(files)))),
  "OTLP of small spans": spans(WORDS),
  "OTLP of long arguments": spans(WORDS.repeat(500)),
};

/** Written by Inspect itself, for the one row that is compared with Inspect's reader. */
export const REAL_INSPECT: Input = {
  ...FORMATS.Inspect!,
  usual: [200, "samples"],
  make: (samples, path) =>
    void execFileSync(process.env.BENCH_PYTHON!, ["bench/baselines.py", "write_inspect", path, `${samples}`]),
};
