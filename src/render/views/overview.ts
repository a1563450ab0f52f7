/** A report on many subjects: the conclusion and the totals, what failed, then scenario by profile. */
import { type Block, type Cell, cell, facts, heading, paragraph } from "../../report/blocks.js";
import { count, grouped, listed } from "../../report/phrases.js";
import { type PairChange, VERDICTS, type Verdict } from "../../report/types.js";
import { nameOf } from "../../verify/suite/pairs.js";
import type { Overview } from "../overview/overview.js";
import { causesView } from "./causes.js";
import { basisOf, conclusionOf, storedNote } from "./head.js";
import { matrixView } from "./matrix.js";
import { VERDICT_TONES, verdictCell } from "./subject.js";

/** How much of the overview an output has room for. */
export interface Room {
  /** In characters. */
  width: number;
  isRoomy: boolean;
}

const AMOUNTS = {
  tight: { variants: 20, places: 3, warnings: 5, rows: 40, columns: 12 },
  roomy: { variants: 200, places: 5, warnings: 50, rows: 500, columns: 48 },
} as const;
/** So few subjects each get a line. */
const FEW = 20;
const WORST_FIRST: readonly string[] = ["bad", "warn", "good"];

function totalsOf({ head, excused, unauthenticated }: Overview): Block {
  const { subjects, passed, failed, unreadable } = head.gate?.summary ?? head.summary;
  const pairs = (change: PairChange["change"]): number =>
    new Set(head.gate?.changes.filter((one) => one.change === change).map(nameOf)).size;
  const sentences = [
    `${count(subjects, "subject")}: ${grouped(passed)} passed, ${grouped(failed)} failed, ${grouped(unreadable)} unreadable.`,
    pairs("missing") > 0 && `${count(pairs("missing"), "pair has", "pairs have")} no run.`,
    pairs("worse") > 0 && `${count(pairs("worse"), "pair fails", "pairs fail")} more often than before.`,
    excused > 0 && `${grouped(excused)} passed only because that failure is expected.`,
    unauthenticated > 0 && `${count(unauthenticated, "is", "are")} consistent, but not authenticated.`,
    storedNote(head),
  ];
  return paragraph(sentences.filter(Boolean).join(" "), head.exit_code === 0 ? "good" : undefined);
}

export function verdictTotals({ verdicts, head }: Overview, verdict: Verdict): Cell {
  const rank = (word: string): number => WORST_FIRST.indexOf(VERDICT_TONES[word]!);
  const counts = Object.entries(verdicts[verdict]).sort(([a], [b]) => rank(a) - rank(b));
  const open = counts.reduce((left, [, amount]) => left - amount, head.summary.subjects);
  const all = open > 0 ? [...counts, ["not established", open] as const] : counts;
  return cell(
    all.map(([word, amount]) => `${grouped(amount)} ${word}`).join(", "),
    counts.length === 0 ? "dim" : undefined,
  );
}

function changesOf({ head }: Overview): Block[] {
  const named = (change: PairChange["change"]): string =>
    listed(head.gate?.changes.filter((one) => one.change === change).map(nameOf) ?? []);
  const rows = facts([
    ["new", named("new")],
    ["better", named("better")],
  ]);
  return rows.length > 0 ? [heading("Since the baseline"), ...rows] : [];
}

function linesOf({ lines, head }: Overview, { isRoomy }: Room): Block[] {
  const { subjects } = head.summary;
  if (subjects === 0 || (subjects > FEW && !isRoomy)) return [];
  const rows = lines.map((line) => [
    cell(String(line.exitCode), line.exitCode === 0 ? "good" : "bad"),
    ...VERDICTS.map((verdict) => verdictCell(line, verdict) ?? cell("-", "dim")),
    cell(line.path),
  ]);
  return [
    heading("Subjects"),
    { type: "table", columns: ["exit", ...VERDICTS, "path"], rows, unbroken: true },
    ...(subjects > lines.length
      ? [paragraph(`${count(subjects - lines.length, "more subject")} not listed.`, "dim")]
      : []),
  ];
}

export function overviewView(overview: Overview, room: Room): Block[] {
  const { head, failures, warnings, matrix } = overview;
  const amounts = AMOUNTS[room.isRoomy ? "roomy" : "tight"];
  const basis = facts(basisOf(head));
  const isUnjudged =
    head.command === "verify" && head.summary.passed > 0 && Object.keys(overview.verdicts.outcome).length === 0;
  return [
    { type: "title", text: conclusionOf(head) },
    totalsOf(overview),
    ...facts(VERDICTS.map((verdict) => [verdict, verdictTotals(overview, verdict)])),
    ...(isUnjudged
      ? [paragraph("No rule says what is prohibited. Give rules with --policy to get an outcome.", "dim")]
      : []),
    ...causesView(head.gate?.baseline ? "What is new or failed" : "What failed", failures, amounts),
    ...changesOf(overview),
    ...matrixView(matrix, head.gate !== undefined, { ...amounts, width: room.width }),
    ...causesView("Warnings and notes", warnings, { ...amounts, variants: amounts.warnings }),
    ...linesOf(overview, room),
    ...(basis.length > 0 ? [heading("Checked against"), ...basis] : []),
  ];
}
