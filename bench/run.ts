/**
 * `npm run bench [-- PATTERN]` prints Markdown tables. The pattern picks rows by their table's name and their label.
 *
 * BENCH_DIR      where the inputs are kept
 * BENCH_ROUNDS   how many runs each median is of
 * BENCH_THROUGH  a pattern that picks the interfaces
 * BENCH_SCALE    multiplies the sizes of all but the targets
 * BENCH_CLOCK    `cpu` counts CPU time
 * BENCH_PYTHON   a Python that can run baselines.py
 * BENCH_NONO     nono's own program
 */
import { cpus } from "node:os";
import { messageOf } from "../src/report/refusal.js";
import { Written } from "./cache.js";
import { FORMATS, type Input, SHAPES } from "./inputs.js";
import { INTERFACES } from "./interfaces.js";
import { COUNTS_CPU, measure, processTrial, type Sample, type Trial } from "./measure.js";
import { TARGETS, type Target } from "./targets.js";

const { BENCH_ROUNDS, BENCH_SCALE = 1, BENCH_THROUGH = "" } = process.env;
const [ROUNDS, TARGET_ROUNDS] = [Number(BENCH_ROUNDS ?? 1), Number(BENCH_ROUNDS ?? 5)];
const PICK: RegExp = new RegExp(process.argv[2] ?? "", "i");
const NOT_IN_A_LABEL = / (--(output|key|timestamp\S*|where|action)|=) \S+| @\S*/g;
/** The floor: one thread lists, reads and hashes every file. */
const READ_AND_HASH = `
const fs = require("fs"), hash = require("crypto").createHash("sha256"), buffer = Buffer.alloc(1 << 20);
(function visit(path, entry) {
  if (entry.isDirectory())
    return fs.readdirSync(path, { withFileTypes: true }).forEach((child) => visit(path + "/" + child.name, child));
  const file = fs.openSync(path);
  for (let size; (size = fs.readSync(file, buffer)) > 0; ) hash.update(buffer.subarray(0, size));
  fs.closeSync(file);
})(process.argv[1], fs.statSync(process.argv[1]));`;

type Row = [label: string, cells: () => Promise<string[]>];

const time = ({ seconds }: Sample): string => seconds.toFixed(seconds < 0.1 ? 3 : seconds < 10 ? 2 : 1);
const factor = (ratio: number): string => `${ratio.toFixed(ratio < 2 ? 2 : 1)}×`;

function memory(samples: readonly Sample[]): string {
  return `${Math.round(Math.max(0, ...samples.map(({ megabytes = 0 }) => megabytes))) || ""}`;
}

/** A row that fails does not stop the others, but it does fail the benchmark. */
async function table(name: string, columns: string[], rows: Row[]): Promise<void> {
  const picked = rows.filter(([label]) => PICK.test(`${name} ${label.replaceAll("`", "")}`));
  if (picked.length > 0) console.log(`\n## ${name}\n\n| ${columns.join(" | ")} |\n|${"---|".repeat(columns.length)}`);
  for (const [label, cells] of picked) {
    const got = await cells().catch((error: unknown) => {
      console.error(messageOf(error));
      process.exitCode = 1;
      return ["**failed**"];
    });
    console.log(`| ${[label, ...got].join(" | ")} |`);
  }
}

function targetRow({ label, against, goal, isShort, trials }: Target): Row {
  async function cells(): Promise<string[]> {
    const both = await trials();
    if (!both[0]) return ["not run"];
    const [ours, theirs] = await measure(
      both.filter((trial) => trial !== undefined),
      TARGET_ROUNDS * (isShort ? 10 : 1),
    );
    const own = [time(ours!), memory([ours!]), against];
    if (!theirs) return [...own, "not run"];
    const speed = theirs.seconds / ours!.seconds;
    const say = (ratio: number): string => (goal < 1 ? `${factor(1 / ratio)} the time` : `${factor(ratio)} the speed`);
    return [...own, time(theirs), say(speed), `${say(goal).split(" ")[0]}, ${speed >= goal ? "met" : "**missed**"}`];
  }
  return [label, cells];
}

/** At the usual size and at ten times that. */
async function atBothSizes(
  name: string,
  input: Input,
  trialOf: (one: Written) => Trial | undefined,
): Promise<Sample[]> {
  const trials: Trial[] = [];
  for (const scale of [1, 10]) {
    const trial = trialOf(await Written.of(name, input, scale * Number(BENCH_SCALE)));
    if (trial) trials.push(trial);
  }
  return measure(trials, ROUNDS);
}

const pair = (samples: readonly Sample[]): string =>
  samples.length === 1 ? `${time(samples[0]!)} / –` : samples.map(time).join(" / ");

function rowsOf([name, input]: [string, Input], ways: string[]): Row[] {
  async function cells(line: string): Promise<string[]> {
    const all: Sample[][] = [];
    for (const way of ways) all.push(await atBothSizes(name, input, (one) => INTERFACES[way]!(one.job(line))));
    const growth = Math.max(...all.map(([usual, large]) => (large ? large.seconds / usual!.seconds : 0)));
    const page = all[ways.indexOf("Page")] ?? [];
    return [
      ...all.map(pair),
      growth > 0 ? factor(growth) : "",
      [memory(all.filter((one) => one !== page).flat()), memory(page)].filter(Boolean).join(", "),
    ];
  }
  return input.jobs.map((line) => [`${name}: \`${line.replace(NOT_IN_A_LABEL, "")}\``, () => cells(line)]);
}

function inputRow([name, input]: [string, Input]): Row {
  const floor = ({ evidence }: Written): Trial => processTrial([process.execPath, "-e", READ_AND_HASH, evidence]);
  const usual = `${(input.usual[0] * Number(BENCH_SCALE)).toLocaleString("en")} ${input.usual[1]}`;
  return [name, async () => [usual, pair(await atBothSizes(name, input, floor))]];
}

async function jobTable(name: string, inputs: Record<string, Input>, offered: string[]): Promise<void> {
  const ways = offered.filter((way) => new RegExp(BENCH_THROUGH, "i").test(way));
  const rows = Object.entries(inputs).flatMap((entry) => rowsOf(entry, ways));
  await table(name, ["Job", ...ways, "Growth", "MB"], rows);
}

console.log(`Node ${process.version} on ${cpus().length} cores of ${cpus()[0]?.model}.
Times are ${COUNTS_CPU ? "CPU " : ""}seconds: medians of ${TARGET_ROUNDS} for the targets, and of ${ROUNDS} elsewhere. "A / B" is the usual size, and ten times that.
Growth is the worst of any interface. MB is the highest peak of memory in Node and, after a comma, in the page's largest process.
The page is not given a folder of over 20,000 files.`);
// This table comes first, as it also brings the files into the system's cache.
await table(
  "Inputs",
  ["Input", "Usual size", "Read and hash"],
  Object.entries({ ...FORMATS, ...SHAPES }).map(inputRow),
);
await table("Targets", ["Job", "Time", "MB", "Against", "Its time", "Result", "Goal"], TARGETS.map(targetRow));
await jobTable("Commands", FORMATS, Object.keys(INTERFACES));
await jobTable("Shapes", SHAPES, ["Command line", "Page"]);
