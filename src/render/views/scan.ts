import type { ScanReport } from "../../investigate/scan/scan.js";
import { type Block, cell, facts, paragraph, proofEndNote } from "../../report/blocks.js";
import { count } from "../../report/phrases.js";
import { CODES } from "../../verify/catalogue.js";
import { findingsBlock, placeOf } from "./findings.js";
import { exitNote, headNotes } from "./head.js";
import { titleOf, verdictsOf } from "./subject.js";

const LISTED_SUBJECTS = 100;

function omittedPlaces(omitted: number): Block[] {
  return omitted > 0 ? [paragraph(`${count(omitted, "more place")} not listed.`, "dim")] : [];
}

function summaryOf({ subjects, loose, summary, findings }: ScanReport, total: number): string {
  const found = total > 0 ? `${count(total, "place")} that should not be shared` : "Nothing found";
  const files = count(loose.files, subjects.length > 0 ? "other file" : "file");
  const where = [subjects.length > 0 && count(subjects.length, "subject"), loose.files > 0 && files].filter(Boolean);
  const isPartial = summary.unreadable > 0 || findings.some(({ code }) => CODES[code].effect === "unreadable");
  return `${found} in ${where.join(" and ") || files}.${isPartial ? " The scan is not complete: see above." : ""}`;
}

export function scanView(report: ScanReport): Block[] {
  const { subjects, scanned, loose } = report;
  const notable = subjects.flatMap((subject, index) => {
    const result = scanned[index]!;
    return subjects.length === 1 || result.findings.length > 0 || subject.exit_code === 1 || subject.exit_code === 2
      ? { subject, ...result }
      : [];
  });
  const listed = notable
    .slice(0, LISTED_SUBJECTS)
    .flatMap(({ subject, findings, omitted, proof_ends }): Block[] => [
      titleOf(subject),
      ...verdictsOf(subject),
      ...findingsBlock(
        subject.findings
          .filter(
            ({ code }) =>
              ["invalid", "failed", "unreadable"].includes(CODES[code].effect ?? "") || code === "ask.not-applied",
          )
          .slice(0, 3),
      ),
      ...proofEndNote(proof_ends),
      ...facts(findings.map((finding) => [placeOf(finding), cell(finding.message)])),
      ...omittedPlaces(omitted),
    ]);
  const codes = new Set([...scanned, loose].flatMap(({ findings }) => findings.map(({ code }) => code)));
  const total = [...scanned, loose].reduce((sum, { findings, omitted }) => sum + findings.length + omitted, 0);
  return [
    ...listed,
    ...(notable.length > LISTED_SUBJECTS
      ? [paragraph(`--format json lists ${count(notable.length - LISTED_SUBJECTS, "more subject")}.`, "dim")]
      : []),
    ...facts(loose.findings.map((finding) => [placeOf(finding), cell(finding.message)])),
    ...omittedPlaces(loose.omitted),
    ...headNotes(report),
    ...facts([...codes].map((code) => [code, CODES[code].advice])),
    paragraph(summaryOf(report, total), report.exit_code === 0 ? "good" : "bad"),
    // "Nothing found" must not be the last word on evidence that fails.
    ...(report.exit_code === 1 || report.exit_code === 3 ? [exitNote(report)] : []),
    paragraph(
      `${report.checked_allowlist ? "" : "No policy gave a capture allowlist, so that was not checked. "}A scan finds only what its rules know.`,
      "dim",
    ),
  ];
}
