/** Our own words for a reader who has no terminal: no options, commands or exit codes. */

import type { Block, Cell, FindingItem } from "../../report/blocks.js";
import type { Effect } from "../../report/code-table.js";
import type { FindingCode } from "../../report/codes.js";
import { capitalised } from "../../report/phrases.js";
import { definitionOf } from "../../verify/standing.js";

const ADD_TRUST =
  "Add a pin that you got by another route than the evidence or, if it was sealed or signed, the signer's public key and any seal.";

const ADVICE: Partial<Record<FindingCode, string>> = {
  "trust.pin-mismatch": "This is not the evidence that was pinned. If the pin is for other evidence, leave it out.",
  "trust.pin-unmatched": "Add what was pinned or, if the pin is for other evidence, leave it out.",
  "trust.seal-orphan": "Add what was sealed or, if the seal is for other evidence, leave it out.",
  "trust.no-seal": "Add the seal, and the public key of whoever sealed it.",
  "trust.not-established": ADD_TRUST,
  "trust.unchecked-proof": "Add the certificate of a timestamp authority, or a log policy, that you trust.",
  "ask.not-applied": "Check that this is the evidence that you meant. If it is, leave out what does not apply to it.",
  "ask.not-established": "Add what is named here.",
  "ask.no-verdict": `Add a policy with rules that say what is prohibited. ${ADD_TRUST}`,
  "input.no-evidence": "Leave it out.",
  "input.not-read": "If it is not evidence, leave it out.",
  "input.unreadable": "Get a sound copy, and check again.",
  "input.usage": "",
  "input.internal": "Please report this. It says nothing about the evidence.",
};

const OPTION =
  "--(?:action|content|consistency|disclosure|exclude|limit|log-\\w+|out|pin|policy|request|require|seal|sealer|show|timestamp(?:-\\w+)?|verbose)\\b";
const OF_A_TERMINAL: RegExp = new RegExp(
  `${OPTION}|\`(?:tallwright|openssl|git|curl) |\\bexit code\\b|\\bcommand for it\\b`,
);
const GIVE_WITH: RegExp = new RegExp(`(?<=\\bgive\\b[^.;]{0,60}) with ${OPTION}`, "gi");
const REWORDINGS: readonly [RegExp, string][] = [
  [/with `tallwright explain`/g, "under “What happened”"],
  [new RegExp(` \\([^()]*(?:${OPTION}|openssl |ssh-keygen )[^()]*\\)`, "g"), ""],
  [GIVE_WITH, ""],
];

/** Rewords what it can, and then drops each clause that is still of use only in a terminal. */
export function withoutCommands(text: string): string {
  const reworded = REWORDINGS.reduce((soFar, [pattern, words]) => soFar.replace(pattern, words), text);
  if (!OF_A_TERMINAL.test(reworded)) return reworded;
  const sentences = reworded.split(/(?<=\.) (?=[A-Z`])/).flatMap((whole) => {
    const clauses = whole.split(/(?=; |, (?:or|which) )/);
    const cut = clauses.findIndex((clause) => OF_A_TERMINAL.test(clause));
    if (cut < 0) return whole;
    return cut === 0 ? [] : clauses.slice(0, cut).join("") + (whole.endsWith(".") ? "." : "");
  });
  return sentences.join(" ");
}

/** Ends in a full stop. A file's name at its start keeps its case. */
export function sentence(text: string): string {
  const begun = text.replace(
    /^(?:the|this|that|it|its|an?|no|nothing|one|add|each|there|rule|\w+ed)(?= )/,
    capitalised,
  );
  return /[.?…]$/.test(begun) ? begun : `${begun}.`;
}

export function adviceFor(code: FindingCode): string {
  return ADVICE[code] ?? withoutCommands(definitionOf(code).advice).replaceAll("`", "");
}

/** A message under another verdict names no option, and may quote the evidence, so it stays as it is. */
export function messageFor({ code, message }: { code: string; message: string }): string {
  return /^(?:input|ask|tree|trust|report)\./.test(code) ? withoutCommands(message) || message : message;
}

/** These accuse nobody, so they are not shown in red. */
const UNSETTLING: readonly (Effect | null)[] = ["incomplete", "unknown", "unverified", "unreadable", "unchecked"];

function plainFinding(item: FindingItem): FindingItem {
  const { code, advice, cases } = item;
  const isOpen = UNSETTLING.includes(definitionOf(code as FindingCode).effect);
  return {
    ...item,
    ...(isOpen && { severity: "not settled", tone: "warn" }),
    message: messageFor(item),
    cases: cases?.map((one) => ({ ...one, message: messageFor({ code, message: one.message }) })),
    advice: (advice && adviceFor(code as FindingCode)) || undefined,
  };
}

function plainSentence(sentence: Cell): Cell {
  return sentence.tone === "dim"
    ? { ...sentence, text: sentence.text.replace(/, which --show prints\.$/, ".") }
    : sentence;
}

/** The same blocks that the command line prints, less what is of use only there. */
export function plainBlocks(blocks: readonly Block[]): Block[] {
  return blocks.flatMap((block): Block | [] => {
    if (block.type === "findings") return { ...block, items: block.items.map(plainFinding) };
    if (block.type === "facts")
      return {
        ...block,
        rows: block.rows.map(([label, value]) => [label, { ...value, text: value.text.replace(GIVE_WITH, "") }]),
      };
    if (block.type === "code") return block.lines.some((line) => OF_A_TERMINAL.test(line)) ? [] : block;
    if (block.type === "timeline")
      return {
        ...block,
        steps: block.steps.map((step) => ({
          ...step,
          columns: step.columns.map((column) => column.map(plainSentence)),
        })),
      };
    // What is marked as bad may quote the evidence, and is never cut.
    if (block.type !== "text" || block.tone === "bad") return block;
    // So may any sentence but the last, which is where advice stands.
    const last = block.text.lastIndexOf(". ") + 1;
    const text = `${block.text.slice(0, last)} ${withoutCommands(block.text.slice(last).trim())}`.trim();
    return text === "" ? [] : { ...block, text };
  });
}
