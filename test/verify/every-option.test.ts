/**
 * Every command, with every option and policy key, on every kind of subject. Each is given a value that a subject which
 * passes cannot meet, so it must fail the call, be refused, or be listed as not applied. None may go unnoticed.
 */
import { cpSync, existsSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { describe, expect, it } from "vitest";
import { recordId, under } from "../../fixtures/generator/cloud-proof.js";
import { explain, verify } from "../../src/index.js";
import { FORMATS } from "../../src/verify/catalogue.js";
import { exported } from "../handover/support.js";
import { quiet } from "../investigate/support.js";
import { END, record, request, result } from "../recorder/support.js";
import { fileOf, fixture, folderOf, policyOf, ROOT, runWith, text } from "../support/index.js";
import { commands, run } from "./in-process.js";
import { clean, directory, exhibit, key, pinOf, sealers, sealOf, TOKEN } from "./support.js";

const COMMANDS = await commands();
/** These judge no subject, and have tests of their own. */
const OTHERS = ["proof", "page", "self-test", "record", "keygen"];

const WRONG_PIN = "7".repeat(64);
const strangersSeal = sealOf(runWith(undefined, "C4", "stranger"));
const [logPolicy, root] = [fixture("trust/log-policy.txt"), fixture("trust/timestamp-root.pem")];
const stored = async (...args) =>
  fileOf((await run("verify", ...args, "--format=json", "--reveal", "--jobs=1")).stdout);
const baseline = await stored(fixture("evidence"));
const fresh = () => `${folderOf()}/new`;

const fails = ({ status }) => status !== 0;
const differs = ({ stdout }, before) => stdout !== before.stdout;
const writes = (option, prefix = "") => {
  const file = fresh();
  return { args: [option, prefix + file], effect: () => existsSync(file) };
};
const finds = (value) => ({ value, effect: (after, before) => fails(after) || differs(after, before) });

/** For each option: its value, and how its effect shows, which is by a failure unless it says otherwise. */
const OPTIONS = {
  "--require": () => ({ value: "evidence,lifecycle,outcome,trust,content" }),
  "--pin": () => ({ value: WRONG_PIN }),
  "--pins": () => ({ value: fileOf(WRONG_PIN) }),
  "--policy": () => ({ value: policyOf({ misspelt: true }) }),
  "--seal": () => ({ value: strangersSeal }),
  "--sealer": () => ({ value: sealers[0] }),
  "--log-proof": () => ({ value: fixture("trust/seal.json.tlog-proof") }),
  "--log-policy": () => ({ value: logPolicy }),
  "--kept-checkpoint": () => ({ value: logPolicy }),
  "--consistency": () => ({ value: logPolicy }),
  "--timestamp": () => ({ value: fixture("trust/seal.json.tsr") }),
  "--timestamp-root": () => ({ value: root }),
  "--timestamp-cert": () => ({ value: root }),
  "--disclosure": () => ({ value: fixture("cloud-proof/altered/disclosure.json") }),
  "--content": () => ({ value: fileOf("another document") }),
  "--key": () => ({ value: sealers[0] }),
  "--paths-from": () => ({ value: fileOf(fixture("broken/edited")) }),
  "--baseline": () => finds(baseline),
  "--jobs": () => ({ value: "999" }),
  "--exclude": (path) => finds(basename(path)),
  "--shard": () => finds("1/999999"),
  "--canonical": () => finds("1"),
  "--request": () => finds("no-such"),
  "--action": () => finds("no-such"),
  "--decision": () => finds("no-such"),
  "--actor": () => finds("no-such"),
  "--since": () => finds("2999-01-01"),
  "--until": () => finds("1999-01-01"),
  "--where": () => finds("action.name == 'no-such'"),
  "--field": () => finds("no-such"),
  "--limit": (path) => ({
    value: "1",
    effect: async (after, before) => differs(after, before) || (await explain(path, { jobs: 1 })).matching === 1,
  }),
  "--format": () => ({ value: "json", effect: differs }),
  "--verbose": () => ({ effect: differs }),
  "--quiet": () => ({ effect: ({ stdout }) => stdout === "" }),
  "--reveal": () => ({ effect: ({ stdout }) => stdout.includes(TOKEN) }),
  "--reproduces": () => ({ effect: differs }),
  "--worksheet": () => ({ effect: differs }),
  "--output": () => writes("--output"),
  "--out": () => writes("--out"),
  "--report": () => writes("--report", "json="),
  // These lift a restriction and ask for no check. A subject that passes without them has nothing more to give.
  "--show": () => ({ effect: ({ stdout }) => !stdout.includes("--show") }),
  "--allow-incomplete": () => ({ effect: ({ status }) => status === 0 }),
  "--attachments": () => ({ effect: ({ status, stdout }) => status === 2 || !stdout.includes("--attachments") }),
};

/** For each key of the schema: a value that cannot be met. Those that only describe the file have none. */
const POLICY_KEYS = {
  $schema: undefined,
  version: undefined,
  description: undefined,
  require: ["evidence", "lifecycle", "outcome", "trust", "content"],
  "trust.pins": [WRONG_PIN],
  "trust.sealers": [{ name: "ours", key: sealers[0] }],
  "trust.seals": strangersSeal,
  "trust.log_policy": logPolicy,
  "trust.timestamp_roots": [root],
  "trust.timestamp_certs": [root],
  "expect.scenario": "another",
  "expect.profile": "another",
  "expect.scenario_digest": "another",
  "expect.environment_digest": "another",
  required_events: ["heartbeat"],
  assertions: [{ id: "own", kind: "evidence_missing", level: "O3", event_type: "heartbeat" }],
  rules: [{ id: "own", when: 'action.fate != "refused"' }],
  suite: [{ scenario: "another", profile: "another", outcome: "clean" }],
  "capture.allow": [],
  "capture.forbidden_values": ["e"],
};

const POLICIES = Object.entries(POLICY_KEYS)
  .filter(([, value]) => value !== undefined)
  .map(([name, value]) => [name, policyOf(name.split(".").reduceRight((inner, part) => ({ [part]: inner }), value))]);

/** The subjects of each kind among the fixtures, each copied to a folder whose name has to be masked. */
async function subjectsByKind() {
  const recorded = record([request("1"), result("1"), request("2"), result("2"), END]).run;
  const paths = [
    recorded,
    folderOf((await exported(folderOf(directory))).evidence),
    folderOf(quiet()),
    folderOf(exhibit),
    fixture("cloud-proof/altered/disclosure.json"),
    fixture(""),
  ];
  // One at a time, so that the exhibit and the disclosure stay alone.
  const subjects = [];
  for (const path of paths) subjects.push(...(await verify(path, { jobs: 1, pins: [WRONG_PIN] })).subjects);
  const kinds = {};
  for (const { path, format, kind, findings } of subjects) {
    if (format === null || path.includes("!")) continue;
    const copy = `${folderOf()}/${TOKEN}/${basename(path)}`;
    cpSync(path, copy, { recursive: true });
    const head = findings.find(({ code, found }) => code === "trust.pin-mismatch" && /[0-9a-f]{64}/.test(found))?.found;
    const pinned = head ? [["--pin", head]] : [];
    const ways = [
      [],
      ...(kind === "selection" ? [["--pin", pinOf(under(recordId(4), directory))]] : []),
      ...pinned,
      ...pinned.map((pin) => [...pin, "--require", "trust"]),
    ];
    // A recorded run is a run under another contract, to which other options apply.
    const name = `${format} ${kind}${path === recorded ? ", recorded" : ""}`;
    kinds[name] ??= [];
    kinds[name].push(...ways.map((enough) => ({ path: copy, enough })));
  }
  return kinds;
}
const KINDS = await subjectsByKind();

/** A command line, to which `more` adds what is not there, and replaces what can be given only once. */
function lineOf(command, { path, enough }, more = []) {
  const { options } = COMMANDS[command];
  const usual = { "--jobs": "1", ...(options.includes("--key") && { "--key": key, "--output": fresh() }) };
  const kept = Object.entries(usual).filter(([option]) => options.includes(option) && !more.includes(option));
  return [command, path, ...(command === "compare" ? [path] : []), ...enough, ...kept.flat(), ...more];
}

/** A subject of the kind that the command passes, or the exit codes that it gives them all. */
async function passing(command, subjects) {
  const statuses = [];
  for (const given of subjects) {
    const subject = command === "report" ? { path: await stored(given.path, ...given.enough), enough: [] } : given;
    const before = await run(lineOf(command, subject));
    if (before.status === 0) return { subject, before };
    statuses.push(before.status);
  }
  return { statuses };
}

async function unnoticedKeys(command, subject) {
  const unnoticed = [];
  for (const [name, policy] of POLICIES) {
    const { status, stdout } = await run(lineOf(command, subject, ["--policy", policy, "--format", "json"]));
    if (status !== 0) continue;
    const { not_applied, subjects } = JSON.parse(stdout);
    const [{ outcome, lifecycle, required }] = subjects;
    // It took effect on a verdict that is shown, and that the command or --require leaves out of the exit code.
    const decides = (verdict) => command !== "compare" && required.includes(verdict);
    const isShown =
      (["violated", "unknown"].includes(outcome) && !decides("outcome")) ||
      (lifecycle === "incomplete" && !decides("lifecycle"));
    if (!isShown && !not_applied.some(({ key }) => `${name}.`.startsWith(`${key}.`))) unnoticed.push(name);
  }
  return unnoticed;
}

async function unnoticedOptions(command, subject, before) {
  const unnoticed = [];
  for (const option of COMMANDS[command].options) {
    const { value = [], args = [option, value].flat(), effect = fails } = OPTIONS[option](subject.path);
    const after = await run(lineOf(command, subject, args));
    expect(after.stderr + after.stdout).not.toContain("internal error");
    if (after.status !== 2 && !(await effect(after, before))) unnoticed.push(option);
  }
  return unnoticed;
}

const JUDGES = Object.keys(COMMANDS).filter((command) => !OTHERS.includes(command));

describe.each(JUDGES)("%s", (command) => {
  it("has no option that this test does not know", () =>
    expect(COMMANDS[command].options.filter((option) => !(option in OPTIONS))).toEqual([]));

  it("lets no option or key go unnoticed", async () => {
    const unnoticed = [];
    let passed = 0;
    for (const [kind, subjects] of Object.entries(KINDS)) {
      const { subject, before, statuses } = await passing(command, subjects);
      if (statuses) {
        // It does not apply to this kind, or cannot pass it without a disclosure.
        expect([kind, statuses.filter((status) => status !== 2 && status !== 3)]).toEqual([kind, []]);
        continue;
      }
      passed++;
      const names = [...(await unnoticedOptions(command, subject, before)), ...(await unnoticedKeys(command, subject))];
      unnoticed.push(...names.map((name) => `${name} on ${kind}`));
    }
    expect([unnoticed, passed > 0]).toEqual([[], true]);
  });
});

it("no proof or authority goes unnoticed beside a seal that holds", async () => {
  const subject = { path: folderOf(clean), enough: ["--seal", sealOf(clean), "--sealer", sealers[0]] };
  expect((await run(lineOf("verify", subject))).status).toBe(0);
  const passed = [];
  for (const option of COMMANDS.proof.options.filter((option) => /log|timestamp|kept|consistency/.test(option))) {
    const { status } = await run(lineOf("verify", subject, [option, OPTIONS[option]().value]));
    if (status === 0) passed.push(option);
  }
  expect(passed).toEqual([]);
});

it("every kind of subject is among the fixtures", () => {
  const kinds = FORMATS.flatMap(({ id, kinds }) => Object.keys(kinds).map((kind) => `${id} ${kind}`));
  expect(Object.keys(KINDS).sort()).toEqual([...kinds, "run run, recorded"].sort());
});

it("no policy here is refused for a mistake of its own, which would prove nothing", async () => {
  const refused = [];
  for (const [name, policy] of POLICIES)
    if ((await run("verify", folderOf(clean), "--policy", policy)).status === 2) refused.push(name);
  // Certificates are of no use without a root, and the refusal says so.
  expect(refused).toEqual(["trust.timestamp_certs"]);
});

it("every key of the policy's schema is tried", () => {
  const keysOf = ({ properties }) =>
    Object.entries(properties).flatMap(([name, schema]) =>
      schema.properties ? keysOf(schema).map((inner) => `${name}.${inner}`) : name,
    );
  const schema = JSON.parse(text(`${ROOT}/schemas/policy.schema.json`));
  expect(Object.keys(POLICY_KEYS).sort()).toEqual(keysOf(schema).sort());
});

it("every option of a command that judges no subject is given in some other test", () => {
  const tests = readdirSync(`${ROOT}/test`, { recursive: true })
    .filter((name) => name.endsWith(".ts") && !name.includes("every-option"))
    .map((name) => text(`${ROOT}/test/${name}`))
    .join();
  const inLibrary = (option) => option.slice(2).replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  const options = OTHERS.flatMap((command) => COMMANDS[command].options);
  expect(options.filter((option) => !tests.includes(option) && !tests.includes(inLibrary(option)))).toEqual([]);
});
