import stringify from "fast-json-stable-stringify";
import { getOrAdd } from "../report/collections.js";
import type { Check, Report, SubjectReport } from "../report/types.js";
import { printableJson } from "./printable.js";

const MOST_REMEMBERED = 4096;
/** Checks are most of a report's bytes, and the same few recur in every subject. */
const writtenChecks: Map<string, string> = new Map();

function checkJson(check: Check): string {
  if (writtenChecks.size === MOST_REMEMBERED) writtenChecks.clear();
  return getOrAdd(writtenChecks, `${check.id} ${check.status} ${check.observation}`, () => jsonLine(check));
}

/** One line, with its keys in a fixed order. */
export function subjectLine({ checks, ...rest }: SubjectReport): string {
  return `${printableJson(stringify(rest)).slice(0, -1)},"checks":[${checks.map(checkJson).join(",")}]}`;
}

export function jsonLine(value: object): string {
  return printableJson(stringify(value));
}

/** Indented, for a person to read too. */
export function renderJson(value: object): string {
  return `${printableJson(JSON.stringify(JSON.parse(stringify(value)), null, 2))}\n`;
}

/** A report of many subjects gives each one line. */
export function renderReportJson(report: Report): string {
  const { subjects, ...head } = report;
  return subjects.length <= 1
    ? renderJson(report)
    : `${jsonLine(head).slice(0, -1)},"subjects":[\n${subjects.map(subjectLine).join(",\n")}\n]}\n`;
}
