import { Option } from "commander";
import type { ExportOptions } from "../../index.js";
import { exportHandover } from "../../node/library.js";
import { exportView } from "../../render/views/export.js";
import { printError } from "../console.js";
import { emitDocument } from "../emit.js";
import {
  type CommandDefinition,
  libraryOptions,
  once,
  type ReaderFlags,
  withDisclosure,
  withExamples,
  withExclude,
  withJobs,
  withPins,
  withReveal,
} from "../options.js";
import { filterOf, withFilters } from "./filters.js";

export const exportCommand: CommandDefinition = (command, finish) => {
  command
    .summary("write a zip of some actions, and nothing else")
    .description(
      "Verifies the evidence, and writes the chosen actions with their results, a list of them, a note for the recipient and the offline page. No file is ever overwritten.",
    )
    .argument("<path>", "an evidence directory, or a recorded run")
    .requiredOption("-o, --output <file>", "the zip to write", once);
  withFilters(command);
  command
    .option("--key <file>", "seal the handover with this private key", once)
    .option("--attachments", "hand over a recorded run's other files too, whatever they hold")
    .addOption(
      new Option("-f, --format <format>", "how to print what was done").choices(["text", "json"]).default("text"),
    );
  withPins(command);
  withDisclosure(command);
  withExclude(command);
  withReveal(command);
  withJobs(command);
  withExamples(
    command,
    "export fixtures/cloud-proof/directory --output march.zip \\\n    --since 2026-03-01 --until 2026-03-31 --where 'action.arguments.amount > 40'",
  );
  command.action(async (path: string, flags: ReaderFlags & ExportOptions & { format: "text" | "json" }) => {
    const { output, key, attachments, format } = flags;
    const report = await exportHandover(path, {
      ...libraryOptions(flags),
      ...filterOf(flags),
      output,
      key,
      attachments,
    });
    await emitDocument({ format }, report, () => exportView(report));
    if (report.refused !== null) printError(`nothing was exported: ${report.refused}`);
    finish(report.exit_code);
  });
};
