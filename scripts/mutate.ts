/**
 * `npm run mutate -- [PATTERN]`: in the source files that match, switches off each report and refusal and changes each
 * condition, one at a time. A test must fail.
 *
 *   --only reports|conditions   one kind of mutant
 *   --sample N, --seed TEXT     so many of them, picked by the seed
 *   --budget MS                 the CPU time that the tests may spend on one mutant
 *   --tests PATTERN             only the test files that match
 *   --keep FOLDER               keeps the planted source, and what was learnt. The next run there takes the tests as they
 *                               are then, and tries what has not been killed
 */
import { execFileSync, spawn } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { FATES, type Fate, fatesIn, lessonsIn, type Plan } from "./mutation/journal.js";
import { type Mutant, withSwitches } from "./mutation/mutants.js";

/** The tests of `npm test`, but for the fuzzers, which keep one process from test to test. */
const TEST_FILE = /^test\/(?!browser|integration|fuzz).*\.test\.ts$/;
const CONFIG = {
  test: {
    include: ["scripts/mutation/trials.ts"],
    testTimeout: 0,
    bail: 1,
    dangerouslyIgnoreUnhandledErrors: true,
    silent: true,
  },
};
const LONGEST_SILENCE_MS = 300_000;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: "string" },
    sample: { type: "string" },
    seed: { type: "string", default: "1" },
    budget: { type: "string", default: "1000" },
    tests: { type: "string", default: "" },
    keep: { type: "string" },
  },
});
const folder: string = resolve(options.keep ?? mkdtempSync(join(tmpdir(), "tallwright-mutants-")));
const [copy, scratch] = [join(folder, "copy"), join(folder, "scratch")];
const paths: string[] = execFileSync("git", ["ls-files", "-co", "--exclude-standard", ":!node_modules"], {
  encoding: "utf8",
})
  .split("\n")
  .filter((path) => existsSync(path));

function plantCopy(): void {
  const tsx = (...args: string[]): unknown =>
    execFileSync(process.execPath, ["--import", "tsx", ...args], { cwd: copy });
  for (const path of paths) cpSync(path, join(copy, path));
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"));
  // The whole build would refuse the planted source for its types, so only the bundle that tests start is made again.
  tsx("scripts/build.ts");
  const mutants: Mutant[] = [];
  const switches = JSON.stringify(join(copy, "scripts/mutation/switches.js"));
  for (const path of paths.filter((path) => /^src\/.*\.ts$/.test(path))) {
    const planted = withSwitches(path, readFileSync(path, "utf8"), mutants);
    if (planted.includes("$switches"))
      writeFileSync(join(copy, path), `import { $switches } from ${switches};${planted}`);
  }
  tsx("--eval", 'import("./scripts/bundles.ts").then(({ bundleForNode }) => bundleForNode())');
  writeFileSync(join(copy, "vitest.config.ts"), `export default ${JSON.stringify(CONFIG)};`);
  writeFileSync(join(folder, "mutants.json"), JSON.stringify(mutants));
}

/** In the order of the seed, so that a run that is stopped early has still tried a fair sample. */
function chosenOf(mutants: readonly Mutant[]): (Mutant & { id: number })[] {
  return mutants
    .map((mutant, id) => ({ ...mutant, id, rank: hash("sha256", JSON.stringify([options.seed, mutant])) }))
    .filter(({ file, kind }) => file.match(positionals[0] ?? "") && kind === (options.only ?? kind))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .slice(0, Number(options.sample ?? Infinity));
}

function progress(): number {
  const sizeOf = (name: string): number => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
  return sizeOf("lessons.jsonl") + sizeOf("fates.jsonl");
}

/** Runs until the work is done, the process crashes or it falls silent. Whatever it started ends with it. */
async function runTrials(): Promise<void> {
  mkdirSync(scratch, { recursive: true });
  const vitest = spawn(process.execPath, ["node_modules/vitest/vitest.mjs", "run", "--reporter", "dot"], {
    cwd: copy,
    env: { ...process.env, TMPDIR: scratch, NO_COLOR: "1" },
    stdio: ["ignore", "ignore", "inherit"],
    detached: true,
  });
  const end = (): void => {
    try {
      process.kill(-vitest.pid!, "SIGKILL");
    } catch {
      // Nothing was left.
    }
  };
  let seen = progress();
  const watch = setInterval(() => {
    if (seen === progress()) end();
    seen = progress();
  }, LONGEST_SILENCE_MS);
  process.once("exit", end);
  await once(vitest, "exit");
  process.off("exit", end);
  clearInterval(watch);
  end();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}

/** Lists the mutants that were not killed, and counts all by folder. */
function printResults(chosen: readonly (Mutant & { id: number })[], fateOf: (id: number) => Fate): void {
  const counts: Record<string, Record<string, number>> = {};
  for (const { id, file, line, change } of chosen.toSorted((a, b) => a.id - b.id)) {
    if (fateOf(id) !== "killed") console.log(`${fateOf(id)}: ${file}:${line}  ${change}`);
    for (const row of ["all", /^src\/(?:formats\/)?[^/]+/.exec(dirname(file))?.[0] ?? "src"]) {
      counts[row] ??= Object.fromEntries(FATES.map((fate) => [fate, 0]));
      counts[row][fateOf(id)]!++;
    }
  }
  for (const [name, lesson] of lessonsIn(folder).entries)
    if (!lesson) console.log(`too slow or unsteady to use: ${name}`);
  console.table(counts);
}

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(2));
if (!options.keep) process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
if (!existsSync(join(folder, "mutants.json"))) plantCopy();
for (const path of paths) if (/^(?:test|fixtures)\//.test(path)) cpSync(path, join(copy, path));

const chosen = chosenOf(JSON.parse(readFileSync(join(folder, "mutants.json"), "utf8")));
// A file that mocks a module for itself would mock it for all.
const testFiles: string[] = paths.filter(
  (path) => TEST_FILE.test(path) && path.match(options.tests) && !readFileSync(path, "utf8").includes("vi.mock("),
);
const plan: Plan = { run: Date.now(), mutants: chosen, testFiles, budgetMs: Number(options.budget) };
writeFileSync(join(folder, "plan.json"), JSON.stringify(plan));

let fates = fatesIn(folder).entries;
while (chosen.some(({ id }) => fates.get(id)?.fate !== "killed" && fates.get(id)?.run !== plan.run)) {
  const before = progress();
  await runTrials();
  if (progress() === before) throw new Error("the tests could not be loaded");
  fates = fatesIn(folder).entries;
}
printResults(chosen, (id) => fates.get(id)!.fate);
process.exitCode = chosen.every(({ id }) => fates.get(id)!.fate === "killed") ? 0 : 1;
