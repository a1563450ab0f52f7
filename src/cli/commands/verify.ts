import { type CommandDefinition, EVIDENCE_PATH, withDisclosure, withExamples } from "../options.js";
import { type ReportFlags, runReport, withBaseline, withReportOptions } from "../report-run.js";

export const verify: CommandDefinition = (command, finish) => {
  command
    .summary("check everything, and give four verdicts")
    .description(
      "Checks all the evidence at or under the paths, in archives too, and gives four verdicts: evidence, lifecycle, outcome and trust.",
    )
    .argument("[path...]", EVIDENCE_PATH);
  withReportOptions(command);
  withBaseline(command);
  withDisclosure(command);
  withExamples(
    command,
    "verify fixtures/evidence/C4",
    "verify runs/ --pins pins.txt --report junit=results.xml",
    "verify runs/one --seal seal.json --sealer ci.pub",
    "verify runs/ --baseline last-night.json --report json=tonight.json",
  );
  command.action(async (paths: string[], flags: ReportFlags) => finish(await runReport("verify", paths, flags)));
};
