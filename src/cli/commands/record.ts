import { loadSetup } from "../../recorder/setup.js";
import type { Ends } from "../../recorder/streams.js";
import type { RecordedRun, RecordOptions } from "../../recorder/types.js";
import { count } from "../../report/phrases.js";
import { usageError } from "../../report/refusal.js";
import type { ExitCode } from "../../report/types.js";
import { printError } from "../console.js";
import { type CommandDefinition, once, withExamples } from "../options.js";

interface Flags extends RecordOptions {
  bestEffort?: boolean;
  trustReadOnly?: boolean;
}

const STOP_SIGNALS: readonly NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP"];

function announce({ folder, events, finalHash, seal }: RecordedRun): void {
  printError(`recorded ${count(events, "event")} in ${folder}, final hash ${finalHash}${seal ? `, seal ${seal}` : ""}`);
}

async function run(parent: string, command: string[], flags: Flags): Promise<number> {
  const { bestEffort = false, trustReadOnly = false, ...options } = flags;
  // Without the dashes, a second path would be run as a program, and a server's options taken for ours.
  const hasDashes = process.argv.at(-command.length - 1) === "--";
  if (hasDashes !== command.length > 0)
    throw usageError("give one folder and then, for an MCP server, its command after --");
  if (command.length === 0 && bestEffort)
    throw usageError("--best-effort needs a server's command; without one, the client decides what an error means");
  if (command.length === 0 && trustReadOnly)
    throw usageError('--trust-read-only needs a server\'s command; without one, give a request "read_only"');
  const setup = await loadSetup(parent, options);
  if (setup.notApplied.length > 0) printError(`not applied by record: the policy's ${setup.notApplied.join(", ")}`);
  const ends: Ends = {
    input: process.stdin,
    output: process.stdout,
    log: printError,
    onSignal(stop): void {
      for (const signal of STOP_SIGNALS) process.on(signal, stop);
    },
  };
  if (command.length > 0) {
    const { serveProxy } = await import("../../recorder/mcp/proxy.js");
    return serveProxy(parent, setup, { command, bestEffort, trustReadOnly, onEnd: announce }, ends);
  }
  announce(await (await import("../../recorder/line-protocol.js")).serveLines(parent, setup, ends));
  return 0;
}

export const record: CommandDefinition = (command, finish) => {
  command
    .summary("record an agent's tool calls as a run")
    .description(
      "Makes one run in a new folder. It reads a JSON object a line, and answers each once its event is on disk. Given a command, it stands in front of that MCP server on stdio, and has each call on disk before the server sees it.",
    )
    .usage("[options] <dir> [-- command...]")
    .argument("<dir>", "the folder in which the run's own folder is made")
    .argument("[command...]", "an MCP server and its arguments")
    .option("--policy <file>", "a policy whose capture.allow says what may be written", once)
    .option("--key <file>", "an Ed25519 or P-256 private key, to seal the run as it ends", once)
    .option("--seals <dir>", "the folder for that seal", once)
    .option("--scenario <name>", "the task, by which a suite or a baseline knows the run", once)
    .option("--profile <name>", "the agent's configuration, likewise", once)
    .option("--trust-read-only", "take the server's word on which tools only read, so that they may be retried")
    .option("--best-effort", "let a call that cannot be recorded go on to the server");
  withExamples(command, "record runs < messages.jsonl", "record runs --key sealer.pem --seals seals -- node server.js");
  // A server's exit code passes through, whatever it is.
  command.action(async (parent: string, server: string[], flags: Flags) =>
    finish((await run(parent, server, flags)) as ExitCode),
  );
};
