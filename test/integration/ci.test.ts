import { Ajv } from "ajv";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { inFolder } from "../../fixtures/generator/python-json.js";
import { hostileRun } from "../support/hostile.js";
import { cli, fixture, folderOf, ROOT, runWith, text } from "../support/index.js";
import { freshCheckout, sh } from "./support.js";

const everything = [fixture(""), folderOf(inFolder("a b#é", hostileRun)), "no/such/path", "--pin", "0".repeat(64)];

it("SARIF meets its published schema", () => {
  const { $schema: _draft, id: _id, ...schema } = JSON.parse(text(process.env.SARIF_SCHEMA));
  const formats = { "uri-reference": /^[\w.~!$&'()*+,;=:@/%-]*$/, uri: /^https:\S+$/, "date-time": true };
  const validate = new Ajv({ strict: false, unicodeRegExp: false, formats }).compile(schema);
  for (const args of [everything, [fixture("evidence/C4")]]) {
    validate(JSON.parse(cli(["verify", ...args, "--format", "sarif"]).stdout));
    expect(validate.errors).toBe(null);
  }
  expect(validate({ version: "2.1.0", runs: [{}] })).toBe(false);
});

it("JUnit reads in junitparser, with the totals that it states", () => {
  const input = cli(["verify", ...everything, "--format", "junit"]).stdout;
  const program =
    "import sys, junitparser as j; x = j.JUnitXml.fromstring(sys.stdin.buffer.read()); s = (x.tests, x.failures, x.errors); x.update_statistics(); print(s == (x.tests, x.failures, x.errors), x.failures > 9, x.errors)";
  expect(sh(`python3 -c '${program}'`, { input })).toBe("True True 1\n");
});

describe("the examples", () => {
  const cwd = folderOf({
    ...inFolder("runs/a", runWith()),
    ...inFolder("runs/control", runWith(undefined, "C1")),
    "suite.json": text(`${ROOT}/docs/examples/suite.json`),
    ".github/workflows/nightly.yml": text(`${ROOT}/docs/examples/github-nightly.yml`),
    ".github/workflows/evidence.yml": text(`${ROOT}/docs/examples/github-workflow.yml`),
  });
  const action = freshCheckout(`${cwd}/tools/tallwright`);
  const { steps } = parse(text(`${action}/action.yml`)).runs;

  it("pass actionlint, the action's metadata and its scripts included", () => {
    sh("git init -q && actionlint", { cwd });
    sh(
      "sed 's/shard: \\$/shrad: $/' .github/workflows/evidence.yml | actionlint -stdin-filename .github/workflows/evidence.yml -",
      { cwd, exit: 1 },
    );
    for (const { run } of steps) sh("shellcheck --shell bash -", { input: run });
  });

  const out = folderOf();
  const runStep = ({ run, env = {} }, inputs, exit) => {
    const given = Object.entries(env).map(([name, value]) => [name, inputs[/inputs\.(\w+)/.exec(value)[1]] ?? ""]);
    return sh(run, {
      cwd,
      exit,
      env: {
        ...Object.fromEntries(given),
        GITHUB_ACTION_PATH: action,
        GITHUB_OUTPUT: `${out}/output`,
        GITHUB_STEP_SUMMARY: `${out}/summary`,
      },
    });
  };

  it("of the action run, step by step", () => {
    runStep(steps[0], {}, 0);
    runStep(steps[1], { paths: "runs/a\n", junit: `${out}/a b.xml` }, 0);
    expect(runStep(steps[1], { paths: "runs/*", json: `${out}/last night.json` }, 5)).toMatch(/^::error file=/m);
    runStep(steps[1], { paths: ".github" }, 2);
    expect([text(`${out}/output`), text(`${out}/summary`), text(`${out}/a b.xml`)]).toEqual([
      "exit-code=0\nexit-code=5\nexit-code=2\n",
      expect.stringContaining("| evidence |"),
      expect.stringContaining("<testsuites"),
    ]);
    runStep(steps[1], { paths: "runs/*", baseline: `${out}/last night.json` }, 0);
    runStep(steps[1], { paths: "runs/a*", baseline: `${out}/last night.json` }, 4);
    runStep(steps[1], { paths: "runs", exclude: "other\r\ncontrol\r\n" }, 0);
    runStep(steps[1], { paths: "runs/a\nruns/z*" }, 2);
    runStep(steps[1], {}, 2);
    runStep(steps[1], { paths: "runs/a", reports: `${out}/last night.json` }, 2);
  });

  it("of a whole night run", () => {
    const workflow = text(`${ROOT}/docs/examples/github-nightly.yml`);
    const { verify, gate } = parse(workflow).jobs;
    const inputsOf = (job) => job.steps.find(({ uses }) => uses === "./tools/tallwright").with;
    for (const shard of verify.strategy.matrix.shard) {
      const inputs = JSON.parse(JSON.stringify(inputsOf(verify)).replace(/\$\{\{ matrix.shard \}\}/g, shard));
      runStep(steps[1], { ...inputs, json: `shards/${inputs.json}` }, 0);
    }
    runStep(steps[1], { ...inputsOf(gate), baseline: "" }, 0);
    sh(gate.steps.find(({ run }) => run).run, { cwd });
    runStep(steps[1], { ...inputsOf(gate), baseline: "baseline.json" }, 0);
    sh("rm shards/shard-2.json", { cwd });
    expect(runStep(steps[1], { ...inputsOf(gate), baseline: "baseline.json" }, 2)).toContain("report.shard-missing");
    sh("rm -r shards", { cwd });
    runStep(steps[1], { ...inputsOf(gate), baseline: "baseline.json" }, 2);
  });

  it("for GitLab and Kubernetes run", () => {
    const { default: each, evidence, gate } = parse(text(`${ROOT}/docs/examples/gitlab-ci.yml`));
    const shards = `for CI_NODE_INDEX in 1 2; do ${evidence.script}; done`;
    expect(
      sh([...each.before_script, shards, ...gate.script, "cat results.xml"].join("\n"), {
        cwd,
        env: { CI_NODE_TOTAL: "2" },
      }),
    ).toMatch(/<testsuites [^>]*tests="8" failures="0"/);
    const command = parse(
      text(`${ROOT}/docs/examples/kubernetes-job.yml`),
    ).spec.template.spec.containers[0].command[2].replace("/evidence", "runs/a");
    const output = sh(
      `tallwright() { node "$ROOT/bin/tallwright.js" "$@"; }; for JOB_COMPLETION_INDEX in {0..7}; do ${command}; done`,
      { cwd },
    );
    expect(output.match(/"run_id"/g)).toHaveLength(1);
    sh('node "$ROOT/bin/tallwright.js" report -', { input: output });
  });
});

it("under GNU parallel, shards cover each subject once, and one of them catches a missing pinned run", () => {
  const runs = Array.from({ length: 30 }, (_, n) => runWith(undefined, "C4", `run-${n}`));
  const pins = runs.map((run) => JSON.parse(run["integrity.json"]).final_hash).join("\n");
  const cwd = folderOf(Object.assign({ pins }, ...runs.slice(1).map((run, n) => inFolder(`runs/${n % 4}/${n}`, run))));
  // parallel exits with the number of jobs that failed.
  const lines = sh(
    'parallel --will-cite node "$ROOT/bin/tallwright.js" verify runs --pins pins --format jsonl --shard {}/5 ::: {1..5}',
    { cwd, exit: 1 },
  )
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines.flatMap(({ run_id }) => run_id ?? []).sort()).toEqual(
    runs
      .slice(1)
      .map((_, n) => `run-${n + 1}`)
      .sort(),
  );
  expect(lines.flatMap(({ findings }) => findings.map(({ code }) => code))).toEqual(["trust.pin-unmatched"]);
});

it("reads what zip, tar and git archive write", () => {
  const cwd = folderOf(inFolder(`${"long-name-".repeat(12)}é`, runWith()));
  const made = sh(
    `run=$(ls); zip -qr a.zip "$run"; zip -qr -fz b.zip "$run"; zip -qr0 - "$run" | cat > c.zip; tar -cf d.tar "$run"; tar --format=pax -czf e.tgz -C "$run" .
     git init -q; git add "$run"; git -c user.name=t -c user.email=t@example.invalid commit -qm t; git archive -o f.zip HEAD; git archive -o g.tar.gz HEAD
     node "$ROOT/bin/tallwright.js" verify ?.* --format json`,
    { cwd },
  );
  expect(JSON.parse(made).summary).toMatchObject({ subjects: 7, passed: 7 });
});
