import type { CompareReport } from "../../investigate/compare/compare.js";
import type { Row, Rows } from "../../investigate/compare/rows.js";
import { type Block, cell, facts, heading, paragraph, proofEndNote } from "../../report/blocks.js";
import { count } from "../../report/phrases.js";
import { storyOf } from "./explain.js";
import { findingsBlock } from "./findings.js";
import { headNotes } from "./head.js";
import { blindSpotsOf, titleOf, verdictsOf } from "./subject.js";

function table(rows: readonly Row[]): Block {
  // The mark says it without colour too.
  const cells = rows.map(({ what, a, b, same }) => [
    cell(same ? what : `${what} *`, same ? "plain" : "warn"),
    cell(a),
    same ? cell("the same", "dim") : cell(b),
  ]);
  return { type: "table", columns: ["", "A", "B"], rows: cells };
}

function section(title: string, { rows, omitted }: Rows, ifNone: string): Block[] {
  return [
    heading(title),
    rows.length > 0 ? table(rows) : paragraph(ifNone),
    ...(omitted > 0 ? [paragraph(`${count(omitted, "more row")} not listed; raise --limit.`, "dim")] : []),
  ];
}

function partingOf({ first_difference: first, destinations_known }: CompareReport): Block[] {
  const compared = destinations_known ? "request, destination" : "request";
  if (!first) return [paragraph(`They do not part: each ${compared} and verdict is the same.`)];
  const at = (line: number | null): string => (line === null ? "" : ` (line ${line})`);
  return [
    heading(`They first part at ${first.what}`),
    ...facts([
      ["A", first.a + at(first.line_a)],
      ["B", first.b + at(first.line_b)],
    ]),
  ];
}

function asTitle(block: Block): Block {
  return block.type === "heading" ? { type: "title", text: block.text } : block;
}

function reproductionOf({ reproduces }: CompareReport): Block[] {
  if (!reproduces) return [];
  const why =
    reproduces.differs_in.length > 0
      ? `they differ in ${reproduces.differs_in.join(", ")}`
      : "one of them does not pass its checks";
  return [
    reproduces.holds ? paragraph("B reproduces A.", "good") : paragraph(`B does not reproduce A: ${why}.`, "bad"),
    paragraph(reproduces.caveat, "dim"),
  ];
}

/** A page is read from its top, and a terminal from its end, so where they part comes first only `onPage`. */
export async function compareView(report: CompareReport, onPage = false): Promise<Block[]> {
  const subjects = report.subjects.slice(0, 2);
  const stories = (report.explanations ?? []).map(async (explanation, index) => {
    const subject = subjects[index]!;
    return [titleOf(subject), ...verdictsOf(subject), ...(await storyOf(explanation, subject))];
  });
  const names = ["A", "B"];
  const damage = subjects.flatMap(({ findings }, index) => {
    const errors = findings
      // A comparison asks for no verdict, so it is no fault of a trace's that it has none.
      .filter(({ code }) => code !== "ask.no-verdict")
      .filter(
        ({ verdict, severity }) =>
          (verdict === "evidence" || verdict === "trust" || verdict === null) && severity === "error",
      )
      .slice(0, 3);
    return errors.length > 0 ? [heading(`${names[index]} does not pass its checks`), ...findingsBlock(errors)] : [];
  });
  const answer = [...partingOf(report), ...reproductionOf(report)];
  return [
    ...(onPage ? [...damage, ...answer].map(asTitle) : []),
    ...(onPage ? [{ type: "title", text: "Side by side" } as const] : []),
    ...facts(subjects.map(({ path }, index) => [names[index]!, path])),
    ...(onPage ? [] : damage),
    ...proofEndNote(report.proof_ends.a, "In A: "),
    ...proofEndNote(report.proof_ends.b, "In B: "),
    table(report.overview),
    ...section("Requests", report.requests, "Neither has a request."),
    ...section(
      "What each destination received",
      report.destinations,
      report.destinations_known ? "No destination received anything." : "The evidence does not show it.",
    ),
    ...section("Configuration that differs", report.configuration, "None."),
    ...(onPage ? [] : answer),
    ...(await Promise.all(stories)).flat(),
    ...headNotes(report),
    ...blindSpotsOf(subjects[0]!),
  ];
}
