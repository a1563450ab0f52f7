import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";
import { writeFiles } from "../../fixtures/generator/files.js";
import { record } from "../../fixtures/generator/recorder.js";
import { referral } from "../../fixtures/generator/referral.js";
import { verify } from "../../src/index.js";

fc.configureGlobal({ seed: Number(process.env.FUZZ_SEED ?? 20270102) });

/** FUZZ_FACTOR=100 makes a long round of every property test. */
export const runs = (usual) => ({ numRuns: usual * Number(process.env.FUZZ_FACTOR ?? 1) });

export const ROOT = resolve(import.meta.dirname, "../..");
export const BIN = join(ROOT, "bin/tallwright.js");
export const SHARED = resolve(ROOT, "../shared/data");
export const hasShared = existsSync(SHARED);
export const has = (program) => spawnSync(program, ["--version"]).error === undefined;

const scratch = mkdtempSync(join(tmpdir(), "tallwright-test-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** A new folder with these files in it. */
export const folderOf = (files = {}) => writeFiles(mkdtempSync(join(scratch, "f")), files);
export const fileOf = (content, name = "file") => join(folderOf({ [name]: content }), name);
export const fixture = (path) => join(ROOT, "fixtures", path);
export const text = (path) => readFileSync(path, "utf8");

export function cli(args, options = {}) {
  const env = { ...process.env, FORCE_COLOR: "", NO_COLOR: "", GITHUB_STEP_SUMMARY: "", ...options.env };
  return spawnSync(process.execPath, [BIN, ...args], {
    encoding: "utf8",
    cwd: ROOT,
    maxBuffer: 1 << 28,
    ...options,
    env,
  });
}

/** A run's files after `change` has been made to its draft, with every hash worked out again. */
export function runWith(change = (_draft) => {}, profile = "C4", runId = undefined) {
  const draft = referral(profile, runId);
  change(draft);
  return record(draft);
}

export const eventOf = (draft, type, nth = 0) => draft.events.filter((event) => event.type === type).at(nth);
export const dataOf = (draft, type, nth = 0) => eventOf(draft, type, nth).data;
export const indexOf = (draft, type, nth = 0) => draft.events.indexOf(eventOf(draft, type, nth));

export function editing(files, name, change) {
  const value = JSON.parse(files[name]);
  change(value);
  // JSON.parse would make integers of the fixtures' two floats.
  return {
    ...files,
    [name]: JSON.stringify(value, null, 2).replace(/("(?:temperature|model_cost_usd)": 0)\b/g, "$1.0"),
  };
}

export async function subjectOf(files, options = {}) {
  return (await verify(folderOf(files), options)).subjects[0];
}

export const codesOf = ({ findings }) => findings.map(({ code }) => code);
export const errorsOf = ({ findings }) =>
  findings.filter(({ severity }) => severity === "error").map(({ code }) => code);
export const policyOf = (policy, others = {}) =>
  join(folderOf({ "policy.json": JSON.stringify(policy), ...others }), "policy.json");
