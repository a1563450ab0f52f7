import { type Command, InvalidArgumentError, Option } from "commander";
import type { Options } from "../index.js";
import { usageError } from "../report/refusal.js";
import type { ExitCode, Requirement } from "../report/types.js";
import type { ProofOptions } from "../verify/options.js";
import { progressDisplay } from "./console.js";
import { tunerForMany } from "./tuning.js";

/** Sets a command up, and has it hand its exit code to `finish`. */
export type CommandDefinition = (command: Command, finish: (code: ExitCode) => void) => void;

export interface OutputFlags<Format extends string> {
  format: Format;
  output?: string;
  quiet?: boolean;
  verbose?: boolean;
}

export interface ProofFlags extends Omit<ProofOptions, "timestampRoots" | "timestampCerts"> {
  timestampRoot?: string[];
  timestampCert?: string[];
}

export interface ReaderFlags extends ProofFlags {
  require?: string[];
  pin?: string[];
  pins?: string[];
  policy?: string;
  disclosure?: string;
  seal?: string;
  sealer?: string[];
  exclude?: string[];
  reveal?: boolean;
  jobs?: number;
  quiet?: boolean;
}

export const EVIDENCE_PATH = "evidence: a file, a folder or an archive";

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** A second value would silently switch the first one's checks off. */
export function once(value: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError("The option can be given only once.");
  return value;
}

export function wholeNumber(value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value)) throw new InvalidArgumentError("It must be a whole number from 1.");
  return Number(value);
}

export function withExamples(command: Command, ...lines: string[]): void {
  command.addHelpText(
    "after",
    `\n${lines.length > 1 ? "Examples" : "Example"}:\n${lines.map((line) => `  tallwright ${line}`).join("\n")}`,
  );
}

export function withOutput(command: Command, formats: readonly string[]): void {
  command
    .addOption(new Option("-f, --format <format>", "how to write the report").choices(formats).default("text"))
    .option("-o, --output <file>", "write the report to a file, not to standard output");
}

export function withPins(command: Command): void {
  command
    .option("--pin <hash>", "a hash that you kept, such as a run's final hash; repeatable", repeated)
    .option("--pins <file>", "a file of pins, one a line", repeated)
    .option("--policy <file>", "your policy: rules, what is required, and whom you trust", once);
}

export function withExclude(command: Command): void {
  command.option("--exclude <glob>", "leave out the files and folders that match; repeatable", repeated);
}

export function withReveal(command: Command): void {
  command.option("--reveal", "show canaries, forbidden values and credentials, which are otherwise masked");
}

export function withJobs(command: Command): void {
  command.option("-j, --jobs <n>", "threads to use (default: the cores, up to 8)", wholeNumber);
}

export function withDisclosure(command: Command): void {
  command.option("--disclosure <path>", "a disclosure, or a folder or an archive of them", once);
}

export function withProofs(command: Command): void {
  command
    .option("--log-proof <file>", "a C2SP tlog-proof", once)
    .option("--log-policy <file>", "a C2SP tlog-policy: the logs and witnesses you trust", once)
    .option("--kept-checkpoint <file>", "a checkpoint that the newer one must extend", once)
    .option("--consistency <file>", "the proof of that: one base64 hash a line", once)
    .option("--timestamp <file>", "an RFC 3161 timestamp: a response or its token", once)
    .option("--timestamp-root <file>", "root certificates you trust; repeatable", repeated)
    .option("--timestamp-cert <file>", "certificates that the token leaves out", repeated);
}

/** Everything that decides `verify`'s exit code. */
export function withRequirements(command: Command): void {
  command.option(
    "--require <verdicts>",
    "what must hold, of evidence, lifecycle, outcome, trust and content",
    repeated,
  );
  withPins(command);
  command
    .option("--seal <path>", "a seal, or a folder of seals", once)
    .option("--sealer <key>", "a public key whose seals and signed logs you trust; repeatable", repeated);
  withProofs(command);
}

export function proofOptions({
  logProof,
  logPolicy,
  timestamp,
  timestampRoot,
  timestampCert,
  keptCheckpoint,
  consistency,
}: ProofFlags): ProofOptions {
  return {
    logProof,
    logPolicy,
    timestamp,
    timestampRoots: timestampRoot,
    timestampCerts: timestampCert,
    keptCheckpoint,
    consistency,
  };
}

export function libraryOptions(flags: ReaderFlags): Options {
  const { policy, disclosure, seal, exclude, reveal, jobs } = flags;
  // An unset shell variable must not read as "no seal was asked for".
  for (const [name, value] of Object.entries(flags))
    if ([value].flat().includes("")) throw usageError(`an option (${name}) is empty`);
  const options: Options = {
    ...proofOptions(flags),
    policy,
    disclosure,
    seal,
    exclude,
    reveal,
    jobs,
    pins: flags.pin,
    pinFiles: flags.pins,
    sealers: flags.sealer,
  };
  if (flags.require)
    options.require = flags.require
      .join()
      .toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean) as Requirement[];
  const [tune, display] = [tunerForMany(), flags.quiet ? undefined : progressDisplay()];
  options.onProgress = (unit, amount) => {
    tune(unit, amount);
    display?.(unit, amount);
  };
  return options;
}
