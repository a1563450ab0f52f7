/** Runs one test that Vitest has collected, as often as is asked. */
import { setMaxListeners } from "node:events";
import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { performance } from "node:perf_hooks";
import { type RunnerTestCase, TestRunner, vi } from "vitest";
import { readLines } from "./journal.js";
import { $switches, cpuMs, type Note, type Trial } from "./switches.js";

export interface Attempt {
  result: "passed" | "failed" | "timed out";
  costMs: number;
  reached: number[];
}

const NOTES: string = resolve("../notes.jsonl");
/** The CPU time of another process is not ours to read. */
const PROCESS_COST_MS = 200;
const LONGEST_WAIT_MS = 15_000;

const idleMs = (): number => performance.eventLoopUtilization().idle;

export async function attempt(test: RunnerTestCase, trial: Trial): Promise<Attempt> {
  const notes: Note[] = [];
  const [cpuBefore, idleBefore] = [cpuMs(), idleMs()];
  let watch: NodeJS.Timeout | undefined;
  const stalled = new Promise<void>((giveUp) => {
    watch = setInterval(() => {
      if (idleMs() - idleBefore < LONGEST_WAIT_MS && cpuMs() - cpuBefore < trial.cpuLimitMs) return;
      notes.push("timed out");
      giveUp();
    }, 200);
  });
  // Each call of a test adds a listener to its signal.
  setMaxListeners(0, test.context.signal);
  process.env.MUTATION_TRIAL = JSON.stringify({ ...trial, notes: NOTES });
  $switches.begin(trial, (note) => notes.push(note));
  let result: Attempt["result"] = "passed";
  try {
    await Promise.race([TestRunner.getTestFn(test)(), stalled]);
  } catch (error) {
    result = /^Test timed out|^Matcher did not succeed in time/.test((error as Error)?.message)
      ? "timed out"
      : "failed";
  }
  clearInterval(watch);
  $switches.begin({ cpuLimitMs: Infinity }, () => {});
  const { onFinished = [] } = TestRunner.getCurrentTest() as { onFinished?: (() => unknown)[] };
  for (const finish of onFinished.splice(0)) await finish();
  vi.restoreAllMocks();
  const all = notes.concat(readLines<Note>(NOTES));
  rmSync(NOTES, { force: true });
  return {
    result: all.includes("timed out") ? "timed out" : result,
    costMs: cpuMs() - cpuBefore + PROCESS_COST_MS * all.filter((note) => note === "started").length,
    reached: [...new Set(all.filter((note) => typeof note === "number"))],
  };
}
