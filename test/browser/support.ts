/** The page as a reader uses it, in Chromium or, with BROWSER=firefox, in Firefox. */
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";
import { cli, fixture, folderOf } from "../support/index.js";
import { launchChromium } from "./chromium.js";
import { launchFirefox } from "./firefox.js";

export const isChromium = process.env.BROWSER !== "firefox";
export const EXHIBIT = "cloud-proof/exhibit.zip";
export const DISCLOSURE = "cloud-proof/handover/disclosure.json";
export const WRONG_PIN = "ab".repeat(32);

const pagePath = `${folderOf()}/verifier.html`;
let browser;
export let tab;

beforeAll(async () => {
  cli(["page", "--output", pagePath]);
  browser = await (isChromium ? launchChromium() : launchFirefox(folderOf()));
});
afterAll(() => browser?.close());
beforeEach(async () => {
  tab = await browser.open(pathToFileURL(pagePath).href);
});
afterEach(async () => {
  await tab.close();
  expect(tab.trouble).toEqual([]);
});

/** Goes on in a tab that shows another file. */
export async function visit(path) {
  await tab.close();
  tab = await browser.open(pathToFileURL(path).href);
}

export const inPage = (work, ...args) => tab.evaluate(`(${work})(...${JSON.stringify(args)})`);
export const textsOf = (selector) =>
  inPage((all) => [...document.querySelectorAll(all)].map(({ textContent }) => textContent), selector);
export const textOf = async (selector) => (await textsOf(selector)).join("\n");
export const waitFor = (selector) => expect.poll(() => textsOf(selector), { timeout: 90_000 }).not.toEqual([]);
export const click = (selector, nth = 0) =>
  inPage((all, at) => document.querySelectorAll(all)[at].click(), selector, nth);
export const pathOf = (name) => resolve(fixture(""), name);

export async function add(...names) {
  for (const path of names.map(pathOf))
    await (statSync(path).isDirectory() ? tab.chooseFolder(path) : tab.chooseFiles([path]));
}

export async function typeInto(selector, text) {
  await inPage((one) => document.querySelector(one).focus(), selector);
  await tab.type(text);
}

export const addPin = (pin) => typeInto("#pin", `${pin}\n`);

export async function remove(name) {
  await headline();
  await click("#given li button", (await textsOf("#given li .name")).indexOf(name));
}

/** Waits for the check to end. */
export async function headline() {
  await waitFor('[data-outcome="result"], [data-outcome="refusal"]');
  return inPage(() => {
    const box = document.querySelector(".headline");
    return { tone: box.classList[1], answer: box.querySelector("h2").textContent, all: box.textContent };
  });
}

/** Each line of the list, as "group: role: name". */
export async function listed() {
  await headline();
  return inPage(() =>
    [...document.querySelectorAll("#given li")].map((line) =>
      [
        line.closest(".group").classList[1],
        ...[".role", ".name"].map((part) => line.querySelector(part).textContent),
      ].join(": "),
    ),
  );
}

/** What the page would download. */
export async function saved(form) {
  await headline();
  return inPage(async (id) => {
    let content;
    URL.createObjectURL = (blob) => {
      content = blob;
      return "#";
    };
    const name = await new Promise((resolve) => {
      HTMLAnchorElement.prototype.click = function () {
        resolve(this.download);
      };
      document.getElementById(id).click();
    });
    return { name, text: await content.text() };
  }, `save-${form}`);
}

export const report = async () => JSON.parse((await saved("json")).text);
export const cliReport = (args, cwd = fixture("")) =>
  JSON.parse(cli(["verify", ...args, "--format", "json"], { cwd }).stdout);
export const pinOf = (name) => {
  const [{ final_hash, record_hash }] = cliReport([name]).subjects;
  return final_hash ?? record_hash;
};
