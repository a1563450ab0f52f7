/** One subject in full, for a reader who has no terminal. */
import type { Opening } from "../../evidence/capabilities.js";
import type { Explanation } from "../../investigate/explain.js";
import { type Block, type Cell, cell, facts, heading, paragraph } from "../../report/blocks.js";
import { brief, count } from "../../report/phrases.js";
import type { SubjectReport } from "../../report/types.js";
import { formatOf } from "../../verify/catalogue.js";
import { actionsView, storyOf } from "../views/explain.js";
import { findingsBlock, subjectFindings } from "../views/findings.js";
import { blindSpotsOf, checksOf, factsOf, verdictsOf } from "../views/subject.js";
import { plainBlocks, withoutCommands } from "./advice.js";
import { isLone } from "./points.js";

const LONGEST_CONTENT = 200_000;

/** What was learned of a subject besides its report, already masked. */
export interface Learned {
  explanation?: Explanation;
  opening?: Opening;
  /** What its one commitment opens to, where that was asked for; null if that is not text. */
  content?: string | null;
  /** Whether these were left out for want of room. */
  isUntold?: boolean;
  /** Whether the explanation is still to come. */
  isPending?: boolean;
}

export interface SubjectView {
  blocks: Block[];
  /** What few readers want. */
  folded: Block[];
  hasMoreActions: boolean;
}

function contentOf({ content, opening }: Learned): Block[] {
  if (content === undefined) return [];
  const size = count(opening!.content_bytes, "byte");
  if (content === null)
    return [
      heading("The content"),
      paragraph(`It is ${size}, and is not text. Add your own copy to have the two compared.`),
    ];
  return [
    heading("The content"),
    { type: "code", lines: brief(content, LONGEST_CONTENT).split(/\r?\n/) },
    ...(content.length > LONGEST_CONTENT ? [paragraph(`This is the beginning of ${size}.`, "dim")] : []),
  ];
}

/** A format's own story knows nothing of the reader's rules, and may give no times. */
async function markedStory(explanation: Explanation, subject: SubjectReport): Promise<Block[]> {
  const story = await storyOf(explanation, subject);
  const { actions } = explanation;
  const steps = story.flatMap((block) => (block.type === "timeline" ? block.steps : []));
  if (steps.length === 0 && actions.length > 0) return [...story, ...actionsView(explanation, subject)];
  for (const [at, step] of steps.length === actions.length ? steps.entries() : []) {
    const seen = step.columns.at(-1)!;
    for (const { action, severity, message } of subject.findings) {
      if (action !== actions[at]!.number || severity !== "error" || seen.some(({ text }) => text === message)) continue;
      seen.push(cell(message, "bad"));
      step.summary = { ...step.summary, tone: "bad" };
    }
  }
  return story;
}

function maskNote(blocks: readonly Block[]): Block[] {
  const note = "[canary], [hidden] and [credential] are this tool's masks. The evidence holds the real values.";
  return /\[(?:canary|hidden|credential)\]/.test(JSON.stringify(blocks)) ? [paragraph(note, "dim")] : [];
}

async function happenedIn(subject: SubjectReport, { explanation, isUntold, isPending }: Learned): Promise<Block[]> {
  if (isPending) return [heading("What happened"), paragraph("Its actions are being read…", "dim")];
  if (isUntold) return [paragraph("Check this one by itself to see its actions.", "dim")];
  if (!explanation) return [];
  if (!isLone(subject)) return [heading("What happened"), ...(await markedStory(explanation, subject))];
  const [action] = explanation.actions;
  if (!action) return [];
  const stated = facts([
    ["action", action.name],
    ["authority", action.actor ?? "none is stated"],
    ["time", action.time],
  ]);
  return [heading("What the record says"), ...stated];
}

export async function subjectView(subject: SubjectReport, learned: Learned): Promise<SubjectView> {
  const opened = learned.opening && (await formatOf(subject)!.openingView?.(learned.opening, subject));
  const fields = isLone(subject) && opened?.find(({ type }) => type === "facts");
  const findings = plainBlocks(subjectFindings(subject, false));
  const shown = findings[0]?.type === "findings" ? findings[0].items.length : 0;
  const happened = plainBlocks(await happenedIn(subject, learned));
  const standing = [
    ...plainBlocks([
      ...verdictsOf(subject),
      ...factsOf(subject, { command: "explain", verbose: true }),
      ...findingsBlock(subject.gate?.findings ?? []),
    ]),
    ...findings,
  ];
  const content = contentOf(learned);
  const spots = blindSpotsOf(subject);
  return {
    blocks: [
      ...standing,
      ...happened,
      ...content,
      ...maskNote([...standing, ...happened, ...content]),
      ...(spots.length > 0 ? [heading("What is not proven"), ...spots] : []),
    ],
    folded: plainBlocks([
      ...(fields ? [heading("Every field of the record"), fields] : []),
      ...(shown < subject.findings.length ? [heading("Every finding"), ...subjectFindings(subject, true)] : []),
      ...checksOf(subject, true).map(withPlainObservations),
    ]),
    hasMoreActions:
      learned.explanation !== undefined && learned.explanation.matching > learned.explanation.actions.length,
  };
}

/** Why a check did not run may name the command that makes it. */
function withPlainObservations(block: Block): Block {
  if (block.type !== "table") return block;
  const plain = (text: string): string => withoutCommands(text) || text;
  const isSkipped = (row: Cell[]): boolean => row[1]!.tone === "dim";
  return { ...block, rows: block.rows.map((row) => (isSkipped(row) ? row.with(2, cell(plain(row[2]!.text))) : row)) };
}
