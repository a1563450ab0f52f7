import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../fixtures/generator/python-json.js";
import { BIN, cli, fileOf, fixture, folderOf, text } from "../support/index.js";

const C4 = "fixtures/evidence/C4";
const log = text(fixture("evidence/C4/events.jsonl"));
const commands = cli(["--help"]).stdout.match(/(?<=^ {2})[a-z-]+(?= \[options)/gm);

it.each(commands)("%s --help has an example, within 80 columns", (command) => {
  const { status, stdout } = cli([command, "--help"]);
  expect([status, stdout]).toEqual([0, expect.stringMatching(new RegExp(`Examples?:\n  tallwright ${command}`))]);
  expect(stdout.split("\n").filter(({ length }) => length > 80)).toEqual([]);
});

it.each([
  [[]],
  [["verfiy", C4]],
  [["verify"]],
  [["verify", ""]],
  [["verify", C4, "--format", "yaml"]],
  [["verify", C4, "--require", "outcom"]],
  [["verify", C4, "--require", ""]],
  [["verify", C4, "--pin", ""]],
  [["verify", C4, "--seal", ""]],
  [["verify", C4, "--policy", "fixtures/trust/policy.json", "--policy", "fixtures/trust/policy.json"]],
  [["verify", C4, "--jobs", "0"]],
  [["verify", C4, "--report", "junit"]],
  [["verify", C4, "--output", "fixtures"]],
  [["gaps", C4]],
  [["chain", C4, "--canonical", "99"]],
])("%j is wrong usage: exit 2, a message, and no stack trace", (args) => {
  const { status, stdout, stderr } = cli(args);
  expect([status, stdout, stderr.length > 10, /\n\s+at |internal error/.test(stderr)]).toEqual([2, "", true, false]);
});

it.each([
  [[C4], `use: tallwright verify '${C4}'`],
  [["verify", "fixtures/traces/clean.jsonl", "fixtures/traces/policy.json"], "give it with --policy"],
])("%j is told what was meant", (args, advice) =>
  expect(cli(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(advice) }),
);

it("chain --canonical prints exactly what is hashed", () => {
  for (const line of [1, 20]) {
    const { record_hash } = JSON.parse(log.split("\n")[line - 1]);
    for (const path of [C4, "fixtures/archives/C4.zip", "-"])
      expect(sha256(cli(["chain", path, "--canonical", String(line)], { input: log }).stdout)).toBe(record_hash);
  }
});

it("chain reads standard input", () => {
  expect([log, log.replace("knee", "hip")].map((input) => cli(["chain", "-"], { input }).status)).toEqual([0, 1]);
});

it("takes paths from a list", () => {
  const { status, stdout } = cli(["verify", "--paths-from", "-", "--format", "json"], {
    input: `\ufeff${C4}\r\n\r\nfixtures/evidence/C1/ \r${C4}\r\n`,
  });
  expect([status, JSON.parse(stdout).subjects.map(({ path }) => path)]).toEqual([5, [C4, "fixtures/evidence/C1"]]);
  expect(cli(["verify", "--paths-from", fileOf("\n")]).status).toBe(2);
});

it("writes several formats while it prints text, or nothing when quiet", () => {
  const folder = folderOf({ "a.junit": "old" });
  const formats = ["html", "json", "jsonl", "junit", "markdown", "sarif"];
  const { status, stdout } = cli([
    "verify",
    "fixtures/evidence",
    ...formats.flatMap((format) => ["--report", `${format}=${folder}/a.${format}`]),
  ]);
  expect([status, stdout, readdirSync(folder)]).toEqual([
    5,
    cli(["verify", "fixtures/evidence"]).stdout,
    formats.map((format) => `a.${format}`),
  ]);
  for (const format of formats)
    expect(text(`${folder}/a.${format}`)).toBe(cli(["verify", "fixtures/evidence", "--format", format]).stdout);
  expect(cli(["verify", "fixtures/evidence", "--quiet"])).toMatchObject({ status: 5, stdout: "" });
});

it("self-test passes", () =>
  expect(cli(["self-test"])).toMatchObject({ status: 0, stdout: expect.stringMatching(/\d\d passed, 0 failed/) }));

describe.runIf(process.platform === "linux")("trouble", () => {
  it("a closed pipe is quiet, and the exit code is still the verdict", async () => {
    const child = spawn(process.execPath, [BIN, "verify", fixture("evidence"), "--format", "jsonl"]);
    child.stdout.destroy();
    const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
    expect([status, stderr]).toEqual([5, []]);
  });

  it("a full disk is exit 2", () => {
    expect(cli(["verify", C4, "--output", "/dev/full"])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/disk is full/),
    });
    expect(
      spawnSync("sh", ["-c", '"$@" > /dev/full', "", process.execPath, BIN, "verify", fixture("evidence/C4")]).status,
    ).toBe(2);
  });

  it("a write that fails half-way leaves the old report, and no draft", () => {
    const folder = folderOf({ "report.json": "old" });
    const args = [
      process.execPath,
      BIN,
      "verify",
      fixture("evidence/C4"),
      "--format",
      "json",
      "--output",
      `${folder}/report.json`,
    ];
    expect(spawnSync("sh", ["-c", 'ulimit -f 1; "$@"', "", ...args]).status).toBe(2);
    expect([readdirSync(folder), text(`${folder}/report.json`)]).toEqual([["report.json"], "old"]);
  });

  it("Ctrl-C that also ends the input is not taken for its end", async () => {
    const folder = folderOf();
    const child = spawn(process.execPath, [BIN, "chain", "-", "--format", "jsonl", "--output", `${folder}/out`]);
    child.stdin.write(log);
    while (readdirSync(folder).length === 0) await setTimeout(10);
    await setTimeout(300);
    child.kill("SIGINT");
    child.stdin.end();
    expect([(await once(child, "exit"))[1], readdirSync(folder)]).toEqual(["SIGINT", []]);
  });

  it("Ctrl-C is not exit 0, and leaves no report", async () => {
    const folder = folderOf();
    const endless = spawn("yes", [log.split("\n")[0]]);
    const child = spawn(process.execPath, [BIN, "chain", "-", "--format", "jsonl", "--output", `${folder}/out`], {
      stdio: [endless.stdout, "ignore", "ignore"],
    });
    while (readdirSync(folder).length === 0) await setTimeout(10);
    await setTimeout(300);
    child.kill("SIGINT");
    const [, signal] = await once(child, "exit");
    endless.kill();
    expect([signal, existsSync(`${folder}/out`), readdirSync(folder)]).toEqual(["SIGINT", false, []]);
  });
});
