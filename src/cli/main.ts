import { existsSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { EXIT_MEANINGS } from "../report/exit-code.js";
import { withoutCredentials } from "../report/masking.js";
import { printable } from "../report/printable.js";
import { asRefusal, usageError } from "../report/refusal.js";
import { shellWord } from "../report/shell-word.js";
import type { ExitCode } from "../report/types.js";
import { VERSION } from "../report/version.js";
import { print, printError, printToStderr } from "./console.js";
import { groupOptions } from "./help-groups.js";
import { type CommandDefinition, withExamples } from "./options.js";

type Loader = () => Promise<CommandDefinition>;

const groups = (): Promise<typeof import("./commands/groups.js")> => import("./commands/groups.js");

/** The commands by the job that they do, as --help lists them. */
const JOBS: Record<string, Record<string, Loader>> = {
  "Verify:": {
    verify: async () => (await import("./commands/verify.js")).verify,
    report: async () => (await import("./commands/report.js")).report,
  },
  "Make one group of those checks:": {
    chain: async () => (await import("./commands/chain.js")).chain,
    snapshots: async () => (await groups()).snapshots,
    correlate: async () => (await groups()).correlate,
    lifecycle: async () => (await groups()).lifecycle,
    outcome: async () => (await groups()).outcome,
    gaps: async () => (await groups()).gaps,
  },
  "Investigate:": {
    explain: async () => (await import("./commands/explain.js")).explain,
    compare: async () => (await import("./commands/compare.js")).compare,
    scan: async () => (await import("./commands/scan.js")).scan,
  },
  "Audit:": {
    export: async () => (await import("./commands/export.js")).exportCommand,
    open: async () => (await import("./commands/open.js")).open,
    proof: async () => (await import("./commands/proof.js")).proof,
    page: async () => (await import("./commands/page.js")).page,
    "self-test": async () => (await import("./commands/self-test.js")).selfTest,
  },
  "Make evidence, and vouch for it:": {
    record: async () => (await import("./commands/record.js")).record,
    keygen: async () => (await import("./commands/keygen.js")).keygen,
    seal: async () => (await import("./commands/seal.js")).seal,
  },
};

function newProgram(): Command {
  const program = new Command("tallwright")
    .description("An offline verifier for the evidence that AI agents leave behind.")
    .version(VERSION)
    .commandsGroup("Help:")
    .helpCommand("help [command]", "show a command's options")
    .exitOverride()
    .hook("preAction", async (_program, command) => {
      const { output, report } = command.opts();
      if (output || report) await (await import("./overwrites.js")).refuseOverwrites(command);
    })
    .configureOutput({
      writeOut: print,
      writeErr: printToStderr,
      outputError: (message) =>
        printToStderr(
          `tallwright: ${withoutCredentials(message)
            .replace(/^error: /, "")
            .split("\n")
            .map(printable)
            .join("\n")}`,
        ),
    })
    .addHelpText(
      "after",
      `\nExit codes:\n${Object.entries(EXIT_MEANINGS)
        .map(([code, meaning]) => `  ${code}  ${meaning}`)
        .join("\n")}`,
    );
  withExamples(program, "verify fixtures/evidence/C4");
  return program;
}

/** Runs one command line, and gives its exit code. It never throws, and whatever is unforeseen ends in 2. */
export async function main(args: readonly string[]): Promise<ExitCode> {
  let exitCode: ExitCode = 2;
  try {
    const program = newProgram();
    // Only the command that is named gets loaded; help and a mistyped name need them all.
    const all = Object.entries(JOBS).flatMap(([job, loaders]) =>
      Object.entries(loaders).map(([name, load]) => ({ job, name, load })),
    );
    const named = all.filter(({ name }) => name === args[0]);
    for (const { job, name, load } of named.length > 0 ? named : all) {
      const command = program.command(name).helpGroup(job);
      (await load())(command, (code) => {
        exitCode = code;
      });
      groupOptions(command);
    }
    if (named.length === 0 && args[0] !== "help" && existsSync(args[0] ?? ""))
      throw usageError(`${args[0]} is not a command; to check it, use: tallwright verify ${shellWord(args[0]!)}`);
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    printError(asRefusal(error).message);
    return 2;
  }
}
