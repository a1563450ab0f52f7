import type { ShownAction } from "../../investigate/shown-action.js";
import { type Cell, cell, type TimelineStep, type Tone } from "../../report/blocks.js";
import { brief } from "../../report/phrases.js";
import type { Finding } from "../../report/types.js";

const LONGEST_VALUE = 600;
const FATES: Record<ShownAction["fate"], [summary: string, sentence: string, tone: Tone]> = {
  executed: ["executed", "It ran.", "plain"],
  refused: ["not executed", "It was refused, so nothing ran.", "plain"],
  failed: ["failed", "The executor reported an error, so it may have had its effect.", "warn"],
  unknown: ["effect unknown", "There is no answer: it may have taken effect.", "warn"],
};

function column(sentences: (Cell | string | false | undefined)[]): Cell[] {
  return sentences.flatMap((sentence) => (sentence ? (typeof sentence === "string" ? cell(sentence) : sentence) : []));
}

/** A field's value with a space after each comma and colon, so that it can be wrapped; or why it is not shown. */
function fieldOf(action: ShownAction, field: "arguments" | "result" | "error"): Cell | undefined {
  const why = action.withheld?.[field];
  if (why) return cell(`action.${field} ${why}.`, "dim");
  if (action[field] === undefined) return undefined;
  return cell(`${field} ${brief(JSON.stringify(action[field], null, 1).replace(/\n */g, " "), LONGEST_VALUE)}`);
}

/** `findings` are those about this action. */
export function stepOf(action: ShownAction, findings: readonly Finding[]): TimelineStep {
  const { number, id, session, time, name, actor, resource, destination, labels, file, line } = action;
  const { decision, decided_by, approved_by, refused_by } = action;
  const [summary, sentence, tone] = FATES[action.fate];
  const target = `${resource === undefined ? "" : ` on ${resource}`}${destination === undefined ? "" : ` to ${destination}`}`;
  const where = line === undefined ? file !== id && file : `line ${line}`;
  const marks = [
    id && `id ${id}`,
    session && `session ${session}`,
    labels?.length && `labels ${labels.join(", ")}`,
    where,
  ];
  const isBroken = findings.some(({ code }) => code === "rule.broken");
  return {
    title: `Action ${number}, ${name ?? "unnamed"}`,
    summary: cell(summary, isBroken ? "bad" : tone),
    columns: [
      column([
        `${actor ?? "The agent"} asked for ${name ?? "an action"}${target}${time ? ` at ${time}` : ""}.`,
        fieldOf(action, "arguments"),
        cell(marks.filter(Boolean).join("; "), "dim"),
      ]),
      column([
        decision ? `${decision}${decided_by ? `, by ${decided_by}` : ""}.` : cell("No decision is recorded.", "dim"),
        approved_by && `Approved by ${approved_by}.`,
        refused_by && `Approval refused by ${refused_by}.`,
      ]),
      column([cell(sentence, tone), fieldOf(action, "result"), fieldOf(action, "error")]),
      column(findings.map(({ message, severity }) => cell(message, severity === "error" ? "bad" : "warn"))),
    ],
  };
}
