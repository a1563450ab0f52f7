/** `open` for a run under `agent-run/1`. */
import type { Choice, Opened } from "../../../evidence/capabilities.js";
import type { Host } from "../../../host/host.js";
import { encodeText, equalBytes, joinBytes, withoutByteOrderMark } from "../../../json/bytes.js";
import { Malformed, strictText } from "../../../json/document.js";
import { Findings } from "../../../report/findings.js";
import { LIMITS, tooLarge } from "../../../report/limits.js";
import { suggestion } from "../../../report/near-name.js";
import { brief, count } from "../../../report/phrases.js";
import { usageError } from "../../../report/refusal.js";
import { shellWord } from "../../../report/shell-word.js";
import { joinPath, type NamedBytes } from "../../../source/tree.js";
import type { RecordedRun } from "./check-recorded.js";
import { AGENT_CODES } from "./codes.js";
import type { Piece } from "./commitments.js";
import { spell } from "./content.js";
import { CONTENT_LINE_END, type ContentLine, spellLabel } from "./content-line.js";
import { CONTENT, CONTENT_FIELDS } from "./contract.js";
import { parseContent } from "./parse-content.js";

const CHOOSE = "choose one with --request and --field";

/** A snapshot is chosen by its name, and any content by its event's sequence where an id and a field leave two. */
function choose(all: readonly Piece[], { request, field }: Choice): Piece[] {
  if (field !== undefined && !CONTENT_FIELDS.some((known) => known === field))
    throw usageError(`--field cannot be "${brief(field)}"${suggestion(field, CONTENT_FIELDS)}`);
  const isNamed = ({ request_id, name, sequence }: Piece): boolean =>
    request === undefined || request === (request_id ?? name) || request === `#${sequence}`;
  const chosen = all.filter((piece) => isNamed(piece) && (field === undefined || piece.field === field));
  if (chosen.length > 0) return chosen;
  throw usageError(all.length === 0 ? "the run has no commitment" : "the run has no commitment that fits the choice");
}

/** A JSON document is the same however it is laid out. */
function matchOf({ bytes }: NamedBytes, contents: readonly Uint8Array[]): "exact-bytes" | "rfc8785" | "differs" {
  const isAmong = (form: Uint8Array): boolean => contents.some((content) => equalBytes(form, content));
  if (isAmong(bytes)) return "exact-bytes";
  const text = strictText(withoutByteOrderMark(bytes));
  const parsed = text instanceof Malformed ? text : parseContent(text);
  if (parsed instanceof Malformed || parsed.repeatsKeyAt) return "differs";
  return isAmong(encodeText(spell(parsed.content))) ? "rfc8785" : "differs";
}

/** Several pieces, as the lines of `content.jsonl` without their salts. */
function asLines(openings: ReadonlyMap<Piece, ContentLine>): Uint8Array {
  const end = encodeText(CONTENT_LINE_END);
  return joinBytes(
    [...openings].flatMap(([piece, { content }]) => [encodeText(`${spellLabel(piece)},"content":`), content, end]),
  );
}

function worksheetOf({ commitment, openedAt }: Piece, folder: string | undefined): string[] {
  return [
    "# Check this opening without tallwright: paste these lines into a POSIX shell.",
    "# (On macOS, use `shasum -a 256` for sha256sum.)",
    `line() { sed -n ${openedAt}p < ${shellWord(joinPath(folder ?? "", CONTENT))} | tr -d '\\r\\n'; }`,
    "",
    "# The salt, then the content, must hash to the commitment without its f1220:",
    `#    ${commitment.slice(5)}`,
    `{ line | awk '{ printf "%s", substr($0, index($0, ",\\"salt\\":\\"") + 9, 44) }' | base64 -d`,
    `  line | awk '{ rest = substr($0, index($0, ",\\"salt\\":\\"") + 65); printf "%s", substr(rest, 1, length(rest) - 1) }'`,
    "} | sha256sum",
  ];
}

export async function openContent(
  { trail, content: file }: RecordedRun,
  own: NamedBytes | undefined,
  choice: Choice,
  checked: Findings,
  host: Host,
): Promise<Opened> {
  const chosen = choose(trail.commitments.all, choice);
  const wanted = new Set(chosen.filter(({ openedAt }) => openedAt !== undefined));
  const isValid = !checked.has("invalid");
  if (wanted.size === 0 && isValid)
    throw usageError(`the content was deleted or withheld: ${CONTENT} does not hold it`);
  const [only] = chosen.length === 1 ? chosen : [];
  if (own && !only && !choice.any)
    throw usageError(`--content needs one of the ${count(chosen.length, "commitment")}; ${CHOOSE}`);

  const openings = new Map<Piece, ContentLine>();
  let size = 0;
  for await (const readings of file && isValid
    ? trail.commitments.read(file, host, (piece) => wanted.has(piece))
    : []) {
    for (const reading of readings) {
      if (!reading.piece || !wanted.delete(reading.piece)) continue;
      size += reading.opening.content.length;
      if (size > LIMITS.document) throw tooLarge(`the chosen content (${CHOOSE})`, LIMITS.document);
      openings.set(reading.piece, reading.opening);
    }
  }
  const opens = isValid && wanted.size === 0;
  const { salt, content } = openings.get(only!) ?? { salt: new Uint8Array(0), content: asLines(openings) };
  const match =
    own && opens
      ? matchOf(
          own,
          [...openings.values()].map((line) => line.content),
        )
      : null;
  const findings = new Findings(AGENT_CODES);
  if (match === "differs") findings.add("content.differs", `${own!.name} is not the committed content.`);
  return {
    opening: {
      opens,
      content_bytes: size,
      content_match: match,
      commitments: chosen.map(({ sequence, request_id, name, field, commitment, openedAt }) => ({
        sequence,
        // An event outside the contract may hold anything here.
        request_id: typeof request_id === "string" ? request_id : null,
        name: typeof name === "string" ? name : null,
        field,
        commitment,
        opened: openedAt !== undefined,
      })),
    },
    findings: findings.list,
    disclosure: { salt, content },
    documents: {},
    worksheet(folder): string[] {
      if (!only || !opens) throw usageError(`--worksheet needs one commitment that opens; ${CHOOSE}`);
      return worksheetOf(only, folder);
    },
  };
}
