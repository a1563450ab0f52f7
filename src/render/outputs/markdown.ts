import { encodeText } from "../../json/bytes.js";
import { type Block, type Cell, type FindingItem, STEP_HEADINGS } from "../../report/blocks.js";
import { printable } from "../../report/printable.js";
import { casesOf } from "./finding-details.js";

const ENTITIES: Record<string, string> = { "<": "&lt;", ">": "&gt;", "&": "&amp;", "|": "&#124;", "@": "@&#8288;" };

/** Leaves nothing that could begin markup, HTML, a link or a mention. */
function inline(text: string): string {
  return printable(text)
    .trim()
    .replace(
      /[<>&|@\\`*[\]~#$]|(?<![a-z0-9])_|_(?![a-z0-9])|:(?=\/\/|[\w+-]+:)|(?<=www)\.|^[-+=]|[.)](?<=^\d+[.)])/gi,
      (character) => ENTITIES[character] ?? `\\${character}`,
    );
}

function toned({ text, tone }: Cell): string {
  return tone === "bad" && text.trim() !== "" ? `**${inline(text)}**` : inline(text);
}

function table(columns: readonly string[], rows: string[][]): string {
  return [columns.map(inline), columns.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function finding(item: FindingItem): string {
  const { severity, code, place, advice, cases } = item;
  const title = `- **${severity}** \`${code}\``;
  const indent = cases ? "    " : "  ";
  const told = casesOf(item).flatMap(({ message, details }) => [
    cases ? `  - ${inline(message)}` : `${title} ${place && `${inline(place)}: `}${inline(message)}`,
    ...details.map(([label, value]) => `${indent}- ${label}: ${inline(value)}`),
  ]);
  return [
    ...(cases ? [`${title} ${inline(place)}`.trimEnd()] : []),
    ...told,
    ...(advice ? [`  - next: ${advice}`] : []),
  ].join("\n");
}

function render(block: Block): string {
  switch (block.type) {
    case "title":
      return `## ${inline(block.text)}${block.note ? `\n\n${inline(block.note)}` : ""}`;
    case "heading":
      return `### ${inline(block.text)}`;
    case "text":
      return toned(block);
    case "verdicts":
      return table(
        ["Verdict", "Value", "Reason"],
        block.rows.map(({ name, value, tone, reason }) => [name, toned({ text: value, tone }), inline(reason)]),
      );
    case "facts":
      return block.rows.map(([label, value]) => `- ${inline(label)}: ${toned(value)}`).join("\n");
    case "table":
      return table(
        block.columns,
        block.rows.map((row) => row.map(toned)),
      );
    case "findings":
      return block.items.map(finding).join("\n");
    case "timeline":
      return block.steps
        .map(({ title, summary, columns }) => {
          const told = columns.flatMap((column, at) =>
            column.length > 0
              ? `- ${STEP_HEADINGS[at]}\n${column.map((sentence) => `  - ${toned(sentence)}`).join("\n")}`
              : [],
          );
          return `#### ${inline(title)}: ${toned(summary)}\n\n${told.join("\n")}`;
        })
        .join("\n\n");
    case "code": {
      const text = block.lines.map(printable).join("\n");
      const fence = "`".repeat(
        (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3),
      );
      return `${fence}text\n${text}\n${fence}`;
    }
  }
}

export function renderMarkdown(blocks: readonly Block[]): string {
  return `${blocks.map(render).join("\n\n")}\n`;
}

/** GitHub takes 65,536 characters in a comment. Bytes are never fewer, and the rest is left for the poster's own words. */
const COMMENT_BYTES = 64_000;
/** No one list may crowd out what follows it. */
const BLOCK_BYTES = COMMENT_BYTES / 3;
const CUT_NOTE = "Some of this report is left out, so that it fits a comment. The text and HTML reports have more.";

function sizeOf(text: string): number {
  return encodeText(text).length + 2;
}

/** Whole lines only, so that no escape is cut in two. A fence cannot lose its end. */
function shortened(block: Block, room: number): string {
  const text = render(block);
  if (sizeOf(text) <= room) return text;
  let left = room;
  const fits = (line: string): boolean => {
    left -= sizeOf(line);
    return left >= 0;
  };
  return block.type === "code" ? "" : text.split("\n").filter(fits).join("\n");
}

/** Markdown that fits a pull request comment. It keeps its beginning, and `conclusion` if it is cut. */
export function renderComment(blocks: readonly Block[], conclusion: Block): string {
  const whole = renderMarkdown(blocks);
  if (sizeOf(whole) <= COMMENT_BYTES) return whole;
  const ending = [CUT_NOTE, render(conclusion)];
  const parts: string[] = [];
  let left = COMMENT_BYTES - sizeOf(ending.join("\n\n"));
  for (const block of blocks) {
    // What is left could hold only a scrap.
    if (left < COMMENT_BYTES / 100) break;
    const part = shortened(block, Math.min(left, BLOCK_BYTES));
    if (part !== "") parts.push(part);
    left -= sizeOf(part);
  }
  return `${[...parts, ...ending].join("\n\n")}\n`;
}
