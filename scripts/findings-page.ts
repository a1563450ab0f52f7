import type { CodeDefinition, Effect } from "../src/report/code-table.js";
import { ascending, getOrAdd } from "../src/report/collections.js";
import { LIMITS } from "../src/report/limits.js";
import { CODES } from "../src/verify/catalogue.js";

/** The codes of each effect or, where they have none, of each severity. */
const SECTIONS: Record<Effect | "warning" | "note", string> = {
  invalid: "The evidence is invalid",
  inconsistent: "The lifecycle is inconsistent",
  incomplete: "The lifecycle is incomplete",
  violated: "The outcome is violated",
  unknown: "The outcome is unknown",
  failed: "Trust failed",
  unverified: "Trust is unverified",
  unreadable: "Something could not be checked (exit 2)",
  unchecked: "Something that you asked for is not established (exit 3)",
  exposed: "`scan` found something (exit 5)",
  warning: "Warnings",
  note: "Notes",
};

/** Advice that this many codes of a section share is given once, above a table of their own. */
const SHARED_BY = 3;

type Entry = [string, CodeDefinition];

function table(entries: readonly Entry[], withAdvice: boolean): string {
  const rows = entries.map(
    ([code, { meaning, advice }]) => `| \`${code}\` | ${meaning}${withAdvice ? ` ${advice}` : ""} |\n`,
  );
  return `| Code | Meaning${withAdvice ? ", and what to do" : ""} |\n|---|---|\n${rows.join("")}`;
}

function section(title: string, entries: readonly Entry[]): string {
  const byAdvice = new Map<string, Entry[]>();
  for (const entry of entries) getOrAdd(byAdvice, entry[1].advice, (): Entry[] => []).push(entry);
  const alone = entries.filter(([, { advice }]) => byAdvice.get(advice)!.length < SHARED_BY);
  const shared = [...byAdvice]
    .filter(([, group]) => group.length >= SHARED_BY)
    .map(([advice, group]) => `**For each code in the next table:** ${advice}\n\n${table(group, false)}`);
  return [`## ${title}\n`, ...(alone.length > 0 ? [table(alone, true)] : []), ...shared].join("\n");
}

/** The text of `docs/findings.md`. */
export function findingsPage(): string {
  const entries = Object.entries(CODES).sort(([a], [b]) => ascending(a, b));
  const sections = Object.entries(SECTIONS).map(([kind, title]) =>
    section(
      title,
      entries.filter(([, { effect, severity }]) => (effect ?? severity) === kind),
    ),
  );
  const introduction = `# Finding codes

Look up here what a finding in a report means, and what to do about it. Each code is listed under its effect on
[the verdicts](verdicts.md). A warning or a note changes no verdict by itself, and every other finding is an error. A report
keeps the first ${LIMITS.findingsPerCode} findings of each code for each subject, and counts the rest in \`findings_omitted\`.

<!-- \`npm run docs\` writes this page from the tables of codes in the source. -->
`;
  return [introduction, ...sections].join("\n");
}
