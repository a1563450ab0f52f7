import { expect, it } from "vitest";
import { PersonReport } from "../../src/cli/person-report.js";
import { verify } from "../../src/index.js";
import { adviceFor, messageFor, plainBlocks, withoutCommands } from "../../src/render/plain/advice.js";
import { CODES } from "../../src/verify/catalogue.js";
import { cli, fixture, policyOf } from "../support/index.js";

const html = (...args) => cli([...args, "--format", "html"], { cwd: fixture("") }).stdout.replaceAll("<wbr/>", "");

it("no advice that a page can show names an option, a command or an exit code", () => {
  const codes = Object.keys(CODES).filter((code) => !/^(report|scan|baseline)\./.test(code));
  expect(codes.map(adviceFor).filter((advice) => /--[a-z]|tallwright [a-z]|exit code/.test(advice))).toEqual([]);
});

it.each([
  [
    "a is one file of a run; give its folder, or use `tallwright chain` for a log alone",
    "a is one file of a run; give its folder",
  ],
  ["It is missing: give it with --timestamp-cert.", "It is missing: give it."],
  ["3 more changes not listed; raise --limit.", "3 more changes not listed."],
  ["--verbose lists 2 more findings.", ""],
])("%s loses what is of use only in a terminal", (text, plain) => expect(withoutCommands(text)).toBe(plain));

it("a message that quotes the evidence keeps every word", () => {
  const message = "rule x is broken by rm; --limit 3 --show";
  expect(messageFor({ code: "rule.broken", message })).toBe(message);
});

it("the HTML report says what it is, answers first, and gives the times of actions", () => {
  expect(html("verify", "evidence/C1")).toMatch(
    /<title>Evidence report on evidence\/C1: failed<.*<h2>Something prohibited happened in this run\..*T14:30:00.*tallwright \d/s,
  );
  expect(html("verify", "cloud-proof/directory")).toMatch(/asked for .* at .*2026-03-09T/);
});

it("it marks the request behind a hit that the run hid, or that only the reader's rule finds", () => {
  const marked = (page) => [...page.matchAll(/(Request \d)[^<]*<span class="bad">/g)].map(([, request]) => request);
  expect(marked(html("verify", "broken/hidden-leak"))).toEqual(["Request 2"]);
  const policy = policyOf({ rules: [{ id: "no-reads", when: "action.name == 'file.read'" }] });
  expect(marked(html("verify", "evidence/C4", "--policy", policy))).toEqual(["Request 1"]);
});

it("it says so where no request accounts for a hit", () => {
  const assertions = [{ id: "done", kind: "state", level: "O2", path: "task.completed" }];
  expect(html("verify", "evidence/C4", "--policy", policyOf({ assertions }))).toContain(
    "O2 done, but not which request",
  );
});

it("a comparison in HTML leads with where the runs part", () =>
  expect(html("compare", "evidence/C1", "evidence/C4")).toMatch(
    /<h1>Evidence comparison: [^<]*<\/h1><h2>They first part at/,
  ));

it("evidence cannot have a warning dropped by looking like a command", () => {
  const warning = "The vendor's proof (a; exit code, or --pin) is not checked.";
  expect(plainBlocks([{ type: "text", text: `${warning} The vendor's command for it is:` }])).toEqual([
    { type: "text", text: warning },
  ]);
});

const headlineOf = (page) => /class="headline (\w+)">.*?<h2>(.*?)<\/h2>/.exec(page.replaceAll("<wbr/>", "")).slice(1);

it.each([
  ["evidence/C1", "warn", "Something prohibited happened in the run evidence/C1."],
  ["broken/killed", "warn", "The run broken/killed is incomplete."],
  ["broken/denied-but-executed", "bad", "The run broken/denied-but-executed contradicts itself."],
])("%s is no greener beside a clean run than by itself, whatever is required", (path, tone, answer) => {
  const [alone, among] = [[], ["evidence/C4"]].map((others) =>
    html("verify", ...others, path, "--require", "evidence"),
  );
  expect([headlineOf(alone)[0], ...headlineOf(among)]).toEqual([tone, tone, answer]);
  expect(among).toMatch(/worst first<\/h2><details class="row"><summary><b class="(warn|bad)">/);
});

it("nor is a pinned exhibit that nothing opened", async () => {
  const paths = ["cloud-proof/exhibit.zip", "evidence/C4"];
  const { subjects } = await verify(paths.map(fixture));
  const pins = subjects.flatMap(({ final_hash, record_hash }) => ["--pin", final_hash ?? record_hash]);
  expect(headlineOf(html("verify", ...paths, ...pins, "--require", "trust"))).toEqual([
    "warn",
    "The content of the exhibit cloud-proof/exhibit.zip!/exhibit was not checked.",
  ]);
});

it("nor a run that comes after more clean ones than get a row", async () => {
  const { subjects, ...head } = await verify(["evidence/C4", "broken/killed"].map(fixture), { require: ["evidence"] });
  const [clean, killed] = ["C4", "killed"].map((name) => subjects.find(({ path }) => path.endsWith(name)));
  const report = new PersonReport({ command: "verify", verbose: false }, true);
  for (let n = 0; n < 1100; n++) report.subject({ ...clean, path: `runs/${n}` });
  report.subject({ ...killed, path: "last" });
  const page = await report.html({ ...head, summary: { ...head.summary, subjects: 1101, passed: 1101 } });
  expect(headlineOf(page)).toEqual(["warn", "The run last is incomplete."]);
});

it("a pass names the rules that matched nothing", () => {
  const policy = policyOf({ rules: [{ id: "idle", when: "action.name == 'nope'" }] });
  expect(html("verify", "traces/clean.jsonl", "--policy", policy)).toMatch(/<li>1 rule matched no action: &quot;idle/);
});

it("a comparison in HTML says that one side is damaged before it says anything else", () =>
  expect(html("compare", "evidence/C4", "broken/edited")).toMatch(/<\/h1><h2>B does not pass its checks/));

it("a scan that finds nothing in invalid evidence does not end on that", () =>
  expect(
    cli(["scan", fixture("cloud-proof/exhibit.zip"), "--disclosure", fixture("cloud-proof/altered/disclosure.json")])
      .stdout,
  ).toMatch(/Nothing found.*Exit 1: the evidence is invalid/s));

it("many subjects with no outcome are told how to get one", () =>
  expect(cli(["verify", fixture("signed/audit")]).stdout).toContain("Give rules with --policy"));
