/** What a reader with no terminal needs of the page. */
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { receipts } from "../../bench/formats.js";
import { inFolder } from "../../fixtures/generator/python-json.js";
import { Recorder } from "../../src/index.js";
import { hostileRun } from "../support/hostile.js";
import { cli, fileOf, fixture, folderOf, policyOf, runWith, text } from "../support/index.js";
import {
  add,
  addPin,
  click,
  DISCLOSURE,
  EXHIBIT,
  headline,
  inPage,
  isChromium,
  listed,
  pinOf,
  remove,
  report,
  saved,
  tab,
  textOf,
  textsOf,
  typeInto,
  waitFor,
} from "./support.js";

const VOUCHER = "cloud-proof/voucher.json";
const CONTENT = Buffer.from(JSON.parse(text(fixture(DISCLOSURE))).payload_b64, "base64").toString();

it("answers for an exhibit in the first sentence, and then says what to add", async () => {
  await add(EXHIBIT, DISCLOSURE);
  const answer = "The content is what the record commits to.";
  expect(await headline()).toMatchObject({
    tone: "warn",
    answer,
    all: expect.stringMatching(/Still unproven.*Add a pin/),
  });
  await addPin(` ${pinOf(EXHIBIT).toUpperCase()} `);
  expect(await headline()).toMatchObject({ tone: "good", answer });
});

it("gives the record's action, authority and time, and its content only on request", async () => {
  const { record } = JSON.parse(
    cli(["open", fixture(EXHIBIT), "--disclosure", fixture(DISCLOSURE), "--format", "json"]).stdout,
  );
  await add(EXHIBIT, DISCLOSURE);
  await headline();
  expect(await textOf("#report > dl")).toContain(
    `action${record.action_type}authority${record.actor_authority}time${record.timestamp}`,
  );
  expect([await textsOf("pre"), (await saved("html")).text.includes("<pre>")]).toEqual([[], false]);
  await click("#content");
  await headline();
  expect(await textOf("pre")).toBe(CONTENT);
  await add(VOUCHER);
  await headline();
  expect(await textsOf("pre")).toEqual([]);
});

it("shows no content that does not open", async () => {
  await add(EXHIBIT, "cloud-proof/altered/disclosure.json");
  expect([(await headline()).tone, await textsOf("#content")]).toEqual(["bad", []]);
});

it("holds the reader's own copy against the content", async () => {
  await add(VOUCHER, EXHIBIT, DISCLOSURE);
  await addPin(pinOf(EXHIBIT));
  expect(await headline()).toMatchObject({
    tone: "good",
    all: expect.stringContaining("Your copy voucher.json matches"),
  });
  expect(await listed()).toContain("trusted: Your own copy: voucher.json");
  await remove("voucher.json");
  await add(
    fileOf(
      CONTENT.replace(/\d/, (digit) => (Number(digit) + 1) % 10),
      "mine.json",
    ),
  );
  expect(await headline()).toMatchObject({
    tone: "bad",
    answer: expect.stringMatching(/^Your file mine.json does not match/),
  });
  expect(await report()).toMatchObject({ exit_code: 1, findings: [{ code: "record.content" }] });
});

it("finds a copy among the many commitments of a recorded run", async () => {
  const recorder = await Recorder.start(folderOf());
  await recorder.wrap("mail", () => "sent")({ to: "ann" });
  const { folder: run } = await recorder.end();
  await add(run, fileOf('{ "to": "ann" }\n', "mail.json"));
  expect((await headline()).all).toContain("Your copy mail.json matches");
  expect(await textOf("#report")).not.toContain('"ann"');
  await click("#content");
  await headline();
  expect(await textOf("#report")).toContain('"ann"');
  await add(fileOf('{ "to": "bob" }', "other.json"));
  expect((await headline()).tone).toBe("bad");
});

it("shows the action that a long run's handover discloses, and more actions on request", async () => {
  const recorder = await Recorder.start(folderOf());
  await Promise.all(Array.from({ length: 60 }, (_, n) => recorder.wrap("mail", () => "sent")({ to: `ann-${n}` })));
  const [{ folder }, zip] = [await recorder.end(), `${folderOf()}/handover.zip`];
  cli(["export", folder, "--where", "action.arguments.to == 'ann-59'", "--output", zip]);
  await add(zip);
  await headline();
  await click("#content");
  await headline();
  expect(await textOf("#report")).toContain('"ann-59"');
  expect(await textsOf(".timeline tbody")).toHaveLength(50);
  await click("#more-actions");
  await headline();
  expect([(await textsOf(".timeline tbody")).length, await textsOf("#more-actions")]).toEqual([60, []]);
});

it("gives a long log's actions after its verdicts, although that is work for several workers", async () => {
  const files = folderOf(receipts(8000));
  await add(`${files}/signer`, `${files}/receipts.jsonl`);
  await waitFor('#report[aria-busy="false"]');
  expect([(await headline()).tone, (await textsOf(".timeline tbody")).length]).toEqual(["good", 50]);
});

it("gives many subjects as totals, a matrix, and rows that open, the worst first", async () => {
  const leaks = Array.from({ length: 60 }, (_, n) => inFolder(`runs/leak-${n}`, runWith(undefined, "C1", `leak-${n}`)));
  await add(`${folderOf(Object.assign(inFolder("runs/a-clean", runWith()), ...leaks))}/runs`);
  expect((await headline()).answer).toBe("Something prohibited happened in 60 of 61 runs.");
  expect(await textOf("#report")).toMatch(/Totals.*60 violated, 1 clean.*Scenario by profile/s);
  expect((await textsOf(".row .path")).at(-1)).toBe("runs/a-clean");
  await click(".row > summary", 59);
  await waitFor(".row-body");
  expect(await textOf(".row-body")).toMatch(/What happened.*Then the observer saw O3/s);
  await typeInto("#filter", "clean");
  expect(await textsOf(".row .path")).toEqual(["runs/a-clean"]);
  await click("#hide-passed");
  expect(await textOf("#shown")).toBe("Showing 0 of 61 subjects.");
  expect((await saved("html")).text.match(/What happened<\/h3>/g)).toHaveLength(61);
});

it("marks the action behind a hit that the run did not report", async () => {
  await add("broken/hidden-leak");
  await headline();
  expect(await textsOf(".timeline th .bad")).toEqual(["executed"]);
  expect(await textOf(".timeline tbody:has(th .bad)")).toMatch(
    /network.send.*accounts for O3 referral.chart-at-billing/s,
  );
});

it("saves a report that stands alone", async () => {
  const pin = pinOf("evidence/C1");
  await add("evidence/C1");
  await addPin(pin);
  const { name, text: html } = await saved("html");
  const { timestamp } = JSON.parse(
    text(fixture("evidence/C1/events.jsonl"))
      .split("\n")
      .find((line) => line.includes('"tool_request"')),
  );
  expect(name).toBe("evidence-report-C1-failed.html");
  for (const part of [
    "<title>Evidence report on C1: failed</title>",
    (await headline()).answer,
    `tallwright ${cli(["--version"]).stdout.trim()}`,
    pin,
    timestamp,
    "What was given",
    "O0 to O4",
  ])
    expect(html).toContain(part);
  expect(html).not.toContain("<script");
});

it.runIf(isChromium)("downloads it", async () => {
  await add("evidence/C4");
  await headline();
  const [download] = await Promise.all([tab.page.waitForEvent("download"), tab.page.click("#save-html")]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual([
    "evidence-report-C4-passed.html",
    expect.stringContaining("agrees with its hashes"),
  ]);
});

it("masks canaries and forbidden values, in the names of files too", async () => {
  const canary = "MRN-7741-CANARY";
  await add(
    "evidence/C1",
    fileOf("", `${canary}.txt`),
    fileOf("", "codeword-x.txt"),
    policyOf({ capture: { forbidden_values: ["codeword-x"] } }),
  );
  const shown = [(await saved("html")).text, (await saved("json")).text, await textOf("main")];
  for (const output of shown)
    expect([output.includes(canary), output.includes("codeword-x"), output.includes("[canary]")]).toEqual([
      false,
      false,
      true,
    ]);
});

it("keeps text from the evidence as text", async () => {
  await add(`${folderOf(inFolder("<img src=x>", hostileRun))}/<img src=x>`);
  await headline();
  expect(await textOf("#report")).toContain("<script>alert(1)</script>");
  expect(await textsOf("main :is(script, img, a, [onerror])")).toEqual([]);
});

it("shows progress with a total, and can be cancelled", async () => {
  const notes = Array.from({ length: 20_000 }, () => ({ type: "note", data: { text: "x".repeat(500) } }));
  const run = runWith((draft) => draft.events.splice(16, 0, ...notes));
  await inPage(() => {
    const observer = new MutationObserver(() => {
      window.seen = document.getElementById("progress")?.textContent;
      if (!window.seen) return;
      observer.disconnect();
      document.getElementById("cancel").click();
    });
    observer.observe(document.body, { subtree: true, childList: true });
  });
  await add(`${folderOf(inFolder("run", run))}/run`);
  await waitFor("#retry");
  expect([await inPage(() => window.seen), await textsOf("#report")]).toEqual([
    expect.stringMatching(/^\d+ of 1\d MB read/),
    [],
  ]);
  await click("#retry");
  expect((await headline()).tone).toBe("good");
  await waitFor(".timeline");
});

it.runIf(isChromium)("keeps the case when text is dropped", async () => {
  await tab.drop([fixture("evidence/C1")]);
  const before = await headline();
  await tab.drop([], [{ mimeType: "text/plain", data: "ab".repeat(32) }]);
  expect([await headline(), await listed(), await textOf("#notice")]).toEqual([
    before,
    ["evidence: Evidence: C1"],
    expect.stringMatching(/held no file/),
  ]);
});

it.runIf(isChromium)("works by keyboard", async () => {
  const { keyboard } = tab.page;
  const chooser = tab.page.waitForEvent("filechooser");
  await keyboard.press("Tab", { delay: 200 });
  await keyboard.press("Enter");
  await (await chooser).setFiles(fixture("evidence/C4"));
  await headline();
  const reached = [];
  for (let n = 0; n < 6; n++) {
    await keyboard.press("Tab");
    reached.push(await inPage(() => document.activeElement.id));
  }
  expect(reached).toEqual(["choose-files", "pin", "add-pin", "clear", "remove-1", "save-html"]);
  await keyboard.press("Shift+Tab");
  await keyboard.press("Enter");
  expect([await textsOf("#given"), await inPage(() => document.activeElement.id)]).toEqual([[], "choose-folder"]);
});

it("forbids every request by its policy", async () => {
  expect(await inPage(() => document.querySelector("meta[http-equiv]").content)).toMatch(
    /^default-src 'none'; script-src 'sha256-[^']+'; style-src 'sha256-[^']+'; worker-src blob:; base-uri 'none'; form-action 'none'$/,
  );
});
