/** The one file that Vitest runs in the planted copy. It collects the tests, and then calls them itself in a warm process. */
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import fc from "fast-check";
import { describe, it, type RunnerTask, type RunnerTestCase } from "vitest";
import { attempt } from "./attempt.js";
import { type Fate, fatesIn, lessonsIn, type Plan } from "./journal.js";

interface Test {
  name: string;
  file: string;
  task: RunnerTestCase;
  costMs: number;
}

/** The first mocks a module, so it must load before that module does. The second's hook must belong to no one file. */
const LOADED_FIRST: readonly string[] = ["test/verify/in-process.ts", "test/support/index.ts"];
const SLOWEST_TEST_MS = 3000;

const plan: Plan = JSON.parse(readFileSync("../plan.json", "utf8"));
const [lessons, fates] = [lessonsIn(".."), fatesIn("..")];
const testsReaching: Map<number, Test[]> = new Map(plan.mutants.map(({ id }) => [id, []]));
/** A source file and a test that has killed one of its mutants. */
const killers: Set<string> = new Set();

function testsIn(task: RunnerTask): RunnerTestCase[] {
  if (task.mode === "skip" || task.mode === "todo") return [];
  return task.type === "test" ? [task] : task.tasks.flatMap(testsIn);
}

async function learn(file: string, task: RunnerTestCase, place: number): Promise<void> {
  const name = `${task.fullTestName} #${place}`;
  const known = lessons.entries.get(name);
  if (known === undefined || known?.isSuspect) {
    // This stands if the test ends the process.
    lessons.set(name, null);
    if (known) await attempt(task, { cpuLimitMs: SLOWEST_TEST_MS });
    const { result, ...lesson } = await attempt(task, { cpuLimitMs: SLOWEST_TEST_MS, isLearning: true });
    if (result === "passed") lessons.set(name, lesson);
  }
  const { costMs = 0, reached = [] } = lessons.entries.get(name) ?? {};
  const test = { name, file, task, costMs };
  for (const id of reached) testsReaching.get(id)?.push(test);
}

/** Cheap tests first, but sooner if they have killed in this source file or lie beside it, and not all from one file. */
function likeliestFirst(tests: readonly Test[], source: string): Test[] {
  const taken = new Map<string, number>();
  const scored = tests
    .toSorted((a, b) => a.costMs - b.costMs)
    .map((test) => {
      taken.set(test.file, (taken.get(test.file) ?? 0) + 1);
      const isNear = source.startsWith(dirname(test.file).replace("test", "src"));
      const weight = killers.has(source + test.name) ? 0.1 : taken.get(test.file)! * (isNear ? 0.1 : 1);
      return { test, score: test.costMs * weight };
    });
  return scored.sort((a, b) => a.score - b.score).map(({ test }) => test);
}

async function fateOf(mutant: number, source: string): Promise<{ fate: Fate; by?: string }> {
  const tests = likeliestFirst(testsReaching.get(mutant)!, source);
  let fate: Fate = tests.length > 0 ? "survived" : "not reached";
  let leftMs = plan.budgetMs;
  for (const test of tests) {
    if (test.costMs > leftMs) {
      fate = "over budget";
      continue;
    }
    const cpuLimitMs = 1000 + 4 * test.costMs;
    const { result, costMs } = await attempt(test.task, { mutant, cpuLimitMs });
    leftMs -= costMs;
    if (result === "timed out") return { fate: result, by: test.name };
    if (result === "passed") {
      // It is quicker once it is warm.
      test.costMs = Math.min(test.costMs, costMs);
      continue;
    }
    if ((await attempt(test.task, { cpuLimitMs: SLOWEST_TEST_MS + cpuLimitMs })).result !== "passed") {
      // A mutant has spoiled a cache, or the test cannot be run twice. A new process finds out which.
      lessons.set(test.name, { costMs: test.costMs, reached: [], isSuspect: true });
      throw new Error(`${test.name} fails with no mutant on`);
    }
    killers.add(source + test.name);
    return { fate: "killed", by: test.name };
  }
  return { fate };
}

for (const path of LOADED_FIRST) await import(resolve(path));
fc.configureGlobal({ ...fc.readConfigureGlobal(), endOnFailure: true });

it("every mutant", async ({ task }) => {
  for (const suite of task.file.tasks.slice(1)) {
    for (const [place, test] of testsIn(suite).entries()) await learn(suite.name, test, place);
  }
  for (const { id, file } of plan.mutants) {
    const before = fates.entries.get(id);
    if (before?.fate === "killed" || before?.run === plan.run) continue;
    fates.set(id, { run: plan.run, fate: "crashed" });
    fates.set(id, { run: plan.run, ...(await fateOf(id, file)) });
  }
  for (const suite of task.file.tasks.slice(1)) suite.mode = "skip";
});

for (const file of plan.testFiles) describe(file, () => import(resolve(file)));
