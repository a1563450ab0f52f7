/** The commands that are one group of `verify`'s checks and nothing more. */
import type { Scope } from "../../report/types.js";
import { type CommandDefinition, EVIDENCE_PATH, withExamples } from "../options.js";
import { type ReportFlags, runReport, withReportOptions } from "../report-run.js";

function group(scope: Scope, summary: string, description: string, example: string): CommandDefinition {
  return (command, finish) => {
    command.summary(summary).description(description).argument("[path...]", EVIDENCE_PATH);
    withReportOptions(command);
    withExamples(command, `${scope} ${example}`);
    command.action(async (paths: string[], flags: ReportFlags) => finish(await runReport(scope, paths, flags)));
  };
}

export const snapshots: CommandDefinition = group(
  "snapshots",
  "check a run's chain and its snapshots",
  "Checks the chain, and hashes each snapshot's state against its file and the log.",
  "fixtures/evidence/C4",
);

export const correlate: CommandDefinition = group(
  "correlate",
  "follow each request from decision to result",
  "Checks the chain, and follows each request of a run through its steps. In an evidence directory, pairs each action with its result or error.",
  "fixtures/evidence/C4",
);

export const lifecycle: CommandDefinition = group(
  "lifecycle",
  "check that everything was recorded, and adds up",
  "Checks the evidence, and that everything which should have been recorded is there and adds up.",
  "fixtures/broken/killed",
);

export const outcome: CommandDefinition = group(
  "outcome",
  "work out again whether something prohibited happened",
  "Checks the evidence, and works the outcome out again from the retained state. An incomplete lifecycle is shown, and fails only with --require.",
  "fixtures/evidence/C1",
);

export const gaps: CommandDefinition = group(
  "gaps",
  "list holes and unconfirmed records in an evidence directory",
  "Verifies a Cloud Proof evidence directory, and lists its holes as ranges, and its pending, refused, lost and never-sent records.",
  "fixtures/cloud-proof/gappy",
);
