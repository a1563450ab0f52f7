import type { Command } from "commander";

const GROUPS: Record<string, string> = {
  "Choose actions:": "request action decision actor since until where",
  "What must hold:": "policy require baseline",
  "What you trust:": "pin pins seal sealer",
  "Proof that something existed:":
    "log-proof log-policy checkpoint kept-checkpoint consistency timestamp timestamp-root timestamp-cert",
  "What is read:": "disclosure exclude paths-from shard jobs",
  "Output:": "format output report verbose quiet reveal",
};
const FEW_OPTIONS = 12;

/** Has --help list a long row of options under headings. */
export function groupOptions(command: Command): void {
  if (command.options.length <= FEW_OPTIONS) return;
  command.helpOption(false).optionsGroup("Help:").helpOption(true);
  for (const [heading, names] of Object.entries(GROUPS)) {
    const members = names.split(" ");
    for (const option of command.options) if (members.includes(option.name())) option.helpGroup(heading);
  }
}
