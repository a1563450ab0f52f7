/** `npm run mutate [-- PATTERN]`: switches off, one at a time, each statement that reports or refuses. A test must fail. */
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** The tests that import each folder's code, the likeliest first. Those that start the bundle would not see a change. */
const TESTS: Record<string, string[]> = {
  run: ["test/run/checks", "test/run/retries test/trust/policy"],
  record: ["test/record/directory", "test/record/open"],
  trust: ["test/trust/proofs", "test/trust/seal test/trust/policy"],
  source: ["test/source/archives", "test/source/trees test/run/threads test/run/checks"],
  verify: [
    "test/trust/policy test/trust/seal test/source/trees",
    "test/record test/trust/proofs test/investigate/explain",
  ],
};
const REPORTS =
  /\b(?:(?:\w+\.)*findings\.add|(?:this|chain)\.(?:fail|about|break|report|outOfOrder|require\w+)|documents\.requireAgreement|agree|report|require(?:Intact|Next))\((?![^\n]*\): )/g;
const REFUSES =
  /\b(?:throw(?= (?:new (?:BadText|Error|Refusal)|usageError|this\.\w+|too\w+|lineTooLong|expansion\.\w+)\()|return(?= (?:wrongProof|shortOfProof)\())/g;

const pick: RegExp = new RegExp(process.argv[2] ?? "");
const copy: string = mkdtempSync(join(tmpdir(), "tallwright-mutants-"));
const tracked: string[] = execFileSync("git", ["ls-files"], { encoding: "utf8" }).trim().split("\n");
for (const path of [...tracked, "src/generated", "dist/bundle"]) cpSync(path, join(copy, path), { recursive: true });
symlinkSync(resolve("node_modules"), join(copy, "node_modules"));

function testsFail(filters: string): boolean {
  const args = ["node_modules/vitest/vitest.mjs", "run", "--project", "unit", "--bail", "1", ...filters.split(" ")];
  return spawnSync(process.execPath, args, { cwd: copy, timeout: 120_000 }).status !== 0;
}

let [killed, survived] = [0, 0];
for (const [folder, suites] of Object.entries(TESTS)) {
  const files = readdirSync(`src/${folder}`)
    .map((name) => `src/${folder}/${name}`)
    .filter((file) => pick.test(file));
  if (files.length > 0 && suites.some(testsFail)) throw new Error(`the tests of ${folder} fail before any change`);
  for (const file of files) {
    const source = readFileSync(file, "utf8");
    for (const { 0: match, index } of [...source.matchAll(REPORTS), ...source.matchAll(REFUSES)]) {
      if (source.slice(0, index).endsWith("function ")) continue;
      writeFileSync(
        join(copy, file),
        `${source.slice(0, index)}false && ${source.slice(index + (match.endsWith("(") ? 0 : match.length))}`,
      );
      if (suites.some(testsFail)) killed++;
      else {
        survived++;
        console.log(`survived: ${file}:${source.slice(0, index).split("\n").length}`);
      }
    }
    writeFileSync(join(copy, file), source);
  }
}
rmSync(copy, { recursive: true });
console.log(`${killed} killed, ${survived} survived`);
process.exitCode = survived > 0 ? 1 : 0;
