/** The four ways to do a job. Each gives no trial for a job that it does not offer. */
import { mkdirSync, rmSync } from "node:fs";
import { SCOPES } from "../src/report/types.js";
import { CLI, type Job, SCRATCH } from "./cache.js";
import { processTrial, type Trial } from "./measure.js";
import { pageTrial } from "./page.js";

export const EXECUTABLE = "dist/binary/tallwright";
const LISTS: Record<string, string> = { sealer: "sealers", "timestamp-root": "timestampRoots" };
const CALLER = `
import * as library from "tallwright";
const [name, ...args] = JSON.parse(process.argv[1]);
const result = await library[name](...args);
process.exitCode = (result.report ?? result).exit_code ?? 99;`;

/** In a job, the paths come first and every option has a value. */
function parse({ args: [command, ...rest] }: Job): { command: string; paths: string[]; options: [string, string][] } {
  const paths = rest.filter((word, at) => !word.startsWith("--") && !rest[at - 1]?.startsWith("--"));
  const options = rest.flatMap((word, at): [string, string][] =>
    word.startsWith("--") ? [[word.slice(2), rest[at + 1]!]] : [],
  );
  return { command: command!, paths, options };
}

function inProcess(command: string[], { exitCode }: Job): Trial {
  const trial = processTrial(command, exitCode);
  return async () => {
    mkdirSync(SCRATCH);
    try {
      return await trial();
    } finally {
      rmSync(SCRATCH, { recursive: true });
    }
  };
}

export function commandLine(job: Job): Trial {
  return inProcess([...CLI, ...job.args], job);
}

function library(job: Job): Trial | undefined {
  if (job.args.includes("--format")) return undefined;
  const { command, paths, options } = parse(job);
  const given = Object.fromEntries(options.map(([key, value]) => (LISTS[key] ? [LISTS[key], [value]] : [key, value])));
  const opensMany = command === "open" && /\/(records|case)$/.test(paths[0]!);
  const name = opensMany ? "register" : command.replace("export", "exportHandover");
  const call = SCOPES.some((scope) => scope === command)
    ? ["verify", ...paths, { ...given, scope: command }]
    : [name, ...paths, given];
  return inProcess([process.execPath, "--input-type=module", "-e", CALLER, JSON.stringify(call)], job);
}

function page(job: Job): Trial | undefined {
  if (job.args[0] !== "verify" || job.args.includes("--format")) return undefined;
  const { paths, options } = parse(job);
  return pageTrial([...options.map(([, path]) => path), ...paths], job.exitCode);
}

export const INTERFACES: Record<string, (job: Job) => Trial | undefined> = {
  "Command line": commandLine,
  Library: library,
  Executable: (job) => inProcess([EXECUTABLE, ...job.args], job),
  Page: page,
};
