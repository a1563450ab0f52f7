import stringify from "fast-json-stable-stringify";
import { printableJson } from "../../report/printable.js";
import type { Check, Report, ReportHead, SubjectReport } from "../../report/types.js";

/** Checks are most of a report's bytes, and most subjects share theirs. */
const written: WeakMap<Check, string> = new WeakMap();

function checkLine(check: Check): string {
  if (!written.has(check)) written.set(check, jsonLine(check));
  return written.get(check)!;
}

/** One line, with its keys in a fixed order. */
export function subjectLine({ checks, ...rest }: SubjectReport): string {
  return `${jsonLine(rest).slice(0, -1)},"checks":[${checks.map(checkLine).join(",")}]}`;
}

export function jsonLine(value: object): string {
  return printableJson(stringify(value));
}

/** Indented, for a person to read too. */
export function renderJson(value: object): string {
  return `${printableJson(JSON.stringify(JSON.parse(stringify(value)), null, 2))}\n`;
}

/** A report of many subjects gives each one line. This is what stands around those. */
export function listFrame(head: ReportHead): { opening: string; closing: string } {
  return { opening: `${jsonLine(head).slice(0, -1)},"subjects":[\n`, closing: "\n]}\n" };
}

export function renderReportJson(report: Report): string {
  const { subjects, ...head } = report;
  if (subjects.length <= 1) return renderJson(report);
  const { opening, closing } = listFrame(head);
  return opening + subjects.map(subjectLine).join(",\n") + closing;
}
