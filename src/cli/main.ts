import { Command, CommanderError } from "commander";
import { printable } from "../render/printable.js";
import { EXIT_MEANINGS } from "../report/exit-code.js";
import { asRefusal } from "../report/refusal.js";
import type { ExitCode } from "../report/types.js";
import { VERSION } from "../report/version.js";
import { print, printError, printToStderr } from "./console.js";
import { type CommandDefinition, withExamples } from "./options.js";

const COMMANDS: ReadonlyMap<string, () => Promise<CommandDefinition>> = new Map([
  ["verify", async () => (await import("./commands/verify.js")).verify],
  ["chain", async () => (await import("./commands/chain.js")).chain],
  ["snapshots", async () => (await import("./commands/groups.js")).snapshots],
  ["correlate", async () => (await import("./commands/groups.js")).correlate],
  ["lifecycle", async () => (await import("./commands/groups.js")).lifecycle],
  ["outcome", async () => (await import("./commands/groups.js")).outcome],
  ["explain", async () => (await import("./commands/explain.js")).explain],
  ["compare", async () => (await import("./commands/compare.js")).compare],
  ["scan", async () => (await import("./commands/scan.js")).scan],
  ["open", async () => (await import("./commands/open.js")).open],
  ["gaps", async () => (await import("./commands/groups.js")).gaps],
  ["keygen", async () => (await import("./commands/keygen.js")).keygen],
  ["seal", async () => (await import("./commands/seal.js")).seal],
  ["proof", async () => (await import("./commands/proof.js")).proof],
  ["page", async () => (await import("./commands/page.js")).page],
  ["self-test", async () => (await import("./commands/self-test.js")).selfTest],
]);

function newProgram(): Command {
  const program = new Command("tallwright")
    .description("An offline verifier for the evidence that AI agents leave behind.")
    .version(VERSION)
    .exitOverride()
    .configureOutput({
      writeOut: print,
      writeErr: printToStderr,
      outputError: (message) =>
        printToStderr(
          `tallwright: ${message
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
    for (const name of COMMANDS.has(args[0]!) ? [args[0]!] : COMMANDS.keys()) {
      const define = await COMMANDS.get(name)!();
      define(program.command(name), (code) => {
        exitCode = code;
      });
    }
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    printError(asRefusal(error).message);
    return 2;
  }
}
