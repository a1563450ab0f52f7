import { readAsset } from "../../node/assets.js";
import { emit } from "../emit.js";
import { type CommandDefinition, withExamples } from "../options.js";

export const page: CommandDefinition = (command, finish) => {
  command
    .summary("write the offline verifier page")
    .description("Writes one HTML file that makes the same checks in a browser, from file://, with no network.")
    .requiredOption("-o, --output <file>", "the file to write; - is standard output");
  withExamples(command, "page --output verifier.html");
  command.action(async ({ output }: { output: string }) => {
    await emit(output, () => readAsset("verifier.html"));
    finish(0);
  });
};
