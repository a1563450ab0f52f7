import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { chromium, type Page } from "playwright-core";
import { COUNTS_CPU, type Trial } from "./measure.js";

const CHROMIUM: string =
  process.env.CHROMIUM ?? spawnSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).stdout.trim();
/** A browser takes minutes to list a larger folder, so its reader would be given a zip. */
const MOST_FILES = 20_000;
const IS_WHOLE = '#report[aria-busy="false"], [data-outcome="refusal"]';

async function exitCodeOf(page: Page): Promise<number | string> {
  if (!(await page.isVisible("#report"))) return page.innerText("#status");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save-json")]);
  return JSON.parse(readFileSync(await download.path(), "utf8")).exit_code;
}

function peakMegabytes(pid: number): number {
  const status = `/proc/${pid}/status`;
  return existsSync(status) ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync(status, "utf8"))?.[1] ?? 0) / 1024 : 0;
}

/** From the choice of the last path until the whole result shows, actions included, in a page that has just loaded. */
export function pageTrial(paths: string[], exitCode: number): Trial | undefined {
  const folders = paths.filter((path) => statSync(path).isDirectory());
  if (!CHROMIUM || folders.some((folder) => readdirSync(folder, { recursive: true }).length > MOST_FILES))
    return undefined;
  return async () => {
    const browser = await chromium.launch({ executablePath: CHROMIUM });
    try {
      const [page, session] = [await browser.newPage(), await browser.newBrowserCDPSession()];
      const processes = async (): Promise<{ id: number; cpuTime: number }[]> =>
        (await session.send("SystemInfo.getProcessInfo")).processInfo;
      page.setDefaultTimeout(600_000);
      await page.goto(pathToFileURL("dist/bundle/verifier.html").href);
      await page.evaluate('addEventListener("change", () => performance.mark("chosen"), true)');
      const before = await processes();
      for (const [at, path] of paths.entries()) {
        await page.setInputFiles(folders.includes(path) ? "#folder" : "#files", path);
        await page.waitForSelector(`#remove-${at + 1}`);
      }
      await page.evaluate(`new Promise(function poll(done) {
        document.querySelector('${IS_WHOLE}') ? done() : setTimeout(poll, 10, done) })`);
      const milliseconds = await page.evaluate<number>('performance.measure("all", "chosen").duration');
      const after = await processes();
      const cpu = (all: typeof after): number => all.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
      const megabytes = Math.max(...after.map(({ id }) => peakMegabytes(id)));
      const got = await exitCodeOf(page);
      if (got !== exitCode) throw new Error(`the page gave ${got}, not ${exitCode}, for ${paths.join(" ")}`);
      return { seconds: COUNTS_CPU ? cpu(after) - cpu(before) : milliseconds / 1000, megabytes };
    } finally {
      await browser.close();
    }
  };
}
