import type { ExplainOptions } from "../../index.js";
import { DEFAULT_LIMIT } from "../../investigate/selection.js";
import { explain as explainRun } from "../../node/library.js";
import { DOCUMENT_FORMATS, type DocumentFormat } from "../../render/outputs/formats.js";
import { explainView } from "../../render/views/explain.js";
import { emitDocument } from "../emit.js";
import {
  type CommandDefinition,
  libraryOptions,
  type OutputFlags,
  type ReaderFlags,
  wholeNumber,
  withDisclosure,
  withExamples,
  withExclude,
  withJobs,
  withOutput,
  withRequirements,
  withReveal,
} from "../options.js";
import { filterOf, withFilters } from "./filters.js";

export const explain: CommandDefinition = (command, finish) => {
  command
    .summary("tell what was requested, decided, executed and changed")
    .description(
      "Verifies one subject, and tells for each action what was asked for, what policy decided, what executed and what changed. Exit codes are verify's.",
    )
    .argument("<path>", "a run, a trace, a signed log, a folder of nono sessions, or an evidence directory");
  withFilters(command);
  command
    .option("--limit <n>", `how many requests to tell in full (default: ${DEFAULT_LIMIT})`, wholeNumber)
    .option("--show", "show content that lies behind salted commitments")
    .option("-v, --verbose", "every finding and every check");
  withOutput(command, DOCUMENT_FORMATS);
  withRequirements(command);
  withDisclosure(command);
  withExclude(command);
  withReveal(command);
  withJobs(command);
  withExamples(command, "explain fixtures/evidence/C4", "explain fixtures/evidence/C1 --format html --output C1.html");
  command.action(async (path: string, flags: ReaderFlags & ExplainOptions & OutputFlags<DocumentFormat>) => {
    const { limit, show } = flags;
    const report = await explainRun(path, { ...libraryOptions(flags), ...filterOf(flags), limit, show });
    await emitDocument(flags, report, () => explainView(report, flags.verbose ?? flags.format === "html"));
    finish(report.exit_code);
  });
};
