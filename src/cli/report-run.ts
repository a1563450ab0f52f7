/** What `verify` and the commands that make one group of its checks have in common. */
import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import type { VerifyOptions } from "../index.js";
import { cannot } from "../node/errors.js";
import { verify } from "../node/library.js";
import { REPORT_FORMATS, type ReportFormat, type ReportWriter } from "../render/outputs/formats.js";
import { usageError } from "../report/refusal.js";
import type { ExitCode, Report, Scope, SubjectReport } from "../report/types.js";
import { exitCodeOfFinding } from "../verify/standing.js";
import { printError } from "./console.js";
import { emit, emitPieces } from "./emit.js";
import type { LineStream } from "./line-stream.js";
import {
  libraryOptions,
  type OutputFlags,
  once,
  type ReaderFlags,
  repeated,
  withExclude,
  withJobs,
  withOutput,
  withRequirements,
  withReveal,
} from "./options.js";
import { PersonReport } from "./person-report.js";

export interface ReportFlags extends ReaderFlags, OutputFlags<ReportFormat> {
  report?: string[];
  shard?: string;
  baseline?: string;
  pathsFrom?: string[];
}

interface Target {
  format: ReportFormat;
  file?: string;
}

const MOST_ERRORS = 10;

const WRITERS: Partial<Record<ReportFormat, () => Promise<ReportWriter>>> = {
  json: async () => new (await import("./json-writer.js")).JsonWriter(),
  junit: async () => (await import("../render/outputs/junit.js")).junitWriter(),
  sarif: async () => (await import("../render/outputs/sarif.js")).sarifWriter(),
  github: async () => (await import("../render/outputs/github.js")).githubWriter(),
};
const FOR_A_PERSON: readonly ReportFormat[] = ["text", "markdown", "html", "github"];

export function withReportOutputs(command: Command): void {
  withOutput(command, REPORT_FORMATS);
  command
    .option("--report <format=file>", "write another format to a file too; repeatable", repeated)
    .option("-v, --verbose", "list every finding and every check, with what it rests on")
    .option("-q, --quiet", "print no report; the exit code tells");
}

export function withBaseline(command: Command): void {
  command.option(
    "--baseline <report>",
    "an earlier JSON report; what failed there fails now only if it is worse",
    once,
  );
}

export function withReportOptions(command: Command): void {
  withReportOutputs(command);
  withRequirements(command);
  withExclude(command);
  withReveal(command);
  withJobs(command);
  command
    .option("--shard <I/N>", "check only part I of N, to share the work among jobs", once)
    .option("--paths-from <file>", "more paths, one a line; - is standard input", repeated);
}

function targetsOf({ format, output, quiet, report = [] }: ReportFlags): Target[] {
  const others = report.map((given): Target => {
    const [, name, file] = /^([^=]*)=(.+)$/s.exec(given) ?? [];
    const known = REPORT_FORMATS.find((candidate) => candidate === name);
    if (!known) throw usageError(`--report ${given} is not FORMAT=FILE with one of ${REPORT_FORMATS.join(", ")}`);
    return { format: known, file };
  });
  const targets = quiet && output === undefined ? others : [...others, { format, file: output }];
  if (new Set(targets.map(({ file = "-" }) => (file === "-" ? file : resolve(file)))).size < targets.length)
    throw usageError("two reports would be written to the same place");
  return targets;
}

/** Says on stderr why something could not be checked, whatever the format. */
function errorPrinter(): (path: string | undefined, findings: SubjectReport["findings"]) => void {
  let printed = 0;
  return (path, findings) => {
    for (const finding of findings) {
      const { message } = finding;
      if (exitCodeOfFinding(finding) === 2 && printed++ < MOST_ERRORS)
        printError(path === undefined || message.includes(path) ? message : `${path}: ${message}`);
    }
  };
}

async function appendJobSummary(markdown: () => Promise<string>): Promise<void> {
  const file = process.env.GITHUB_STEP_SUMMARY;
  if (!file) return;
  const text = await markdown();
  try {
    appendFileSync(file, text);
  } catch (error) {
    throw cannot("write", file, error);
  }
}

/** Writes each report that was asked for, of the subjects that `produce` hands over. */
export async function writeReports(
  command: Scope,
  flags: ReportFlags,
  produce: (takers: Pick<VerifyOptions, "onSubject" | "onExplanation">) => Promise<Report>,
): Promise<ExitCode> {
  const targets = targetsOf(flags);
  const formats = new Set(targets.map(({ format }) => format));
  const person = new PersonReport(
    { command, verbose: flags.verbose ?? false },
    targets.some(({ format }) => format === "html"),
  );
  const isForPerson = FOR_A_PERSON.some((format) => formats.has(format));
  const writers = new Map<Target, ReportWriter>();
  const streams: LineStream[] = [];
  try {
    for (const target of targets) {
      if (target.format === "jsonl") streams.push(new (await import("./line-stream.js")).LineStream(target.file));
      else if (target.format in WRITERS) writers.set(target, await WRITERS[target.format]!());
    }
    const takers = [...streams, ...writers.values(), ...(isForPerson ? [person] : [])];
    const printErrors = errorPrinter();
    const draws = command === "verify" && formats.has("html");
    const { subjects: _handedOver, ...head } = await produce({
      onExplanation: draws ? (subject, explanation) => person.explanations.set(subject, explanation) : undefined,
      onSubject(subject): void {
        printErrors(subject.path, subject.findings);
        for (const taker of takers) taker.subject(subject);
      },
    });
    printErrors(undefined, head.findings);
    for (const stream of streams) await stream.end(head);
    for (const target of targets) {
      const { format, file } = target;
      if (writers.has(target)) emitPieces(file, writers.get(target)!.end(head));
      if (format === "github") await appendJobSummary(() => person.markdown(head));
      if (format === "text" && file === undefined && person.isOnlyErrors(head)) continue;
      if (format === "text" || format === "markdown" || format === "html")
        await emit(file, (terminal) => person[format](head, terminal));
    }
    return head.exit_code;
  } finally {
    for (const stream of streams) stream.close();
  }
}

export async function runReport(scope: Scope, given: string[], flags: ReportFlags): Promise<ExitCode> {
  if (given.length === 0 && !flags.pathsFrom) throw usageError("give at least one PATH");
  const paths = await allPaths(given, flags);
  const { shard, baseline } = flags;
  return writeReports(scope, flags, (takers) =>
    verify(paths, { ...libraryOptions(flags), scope, shard, baseline, ...takers }),
  );
}

export async function allPaths(given: string[], { pathsFrom }: ReportFlags): Promise<string[]> {
  return pathsFrom ? given.concat(await (await import("./path-lists.js")).pathsFrom(pathsFrom)) : given;
}
