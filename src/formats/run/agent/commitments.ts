import type { Host } from "../../../host/host.js";
import { Byte } from "../../../json/bytes.js";
import { eachLine, linesOf, wholeLines } from "../../../source/lines.js";
import type { EvidenceFile } from "../../../source/tree.js";
import { type ContentLine, commitmentTo, type Label, readContentLine, sequenceOf, spellLabel } from "./content-line.js";
import { type AgentEvent, CONTENT, CONTENT_FIELDS, type ContentField, ownerOf } from "./contract.js";

/** One commitment in the log. */
export interface Piece extends Label {
  commitment: string;
  /** The line of `content.jsonl` that opens it. */
  openedAt: number | undefined;
}

export type Reading = { line: number } & (
  | { piece: Piece; opening: ContentLine }
  /** `sequence` is what the line says, if it says any. A line that was cut is the last, and has no line end. */
  | { piece?: undefined; problem: string; sequence: number | undefined; isCut: boolean }
);

const FIELDS_BY_KEY: ReadonlyMap<string, ContentField> = new Map(
  CONTENT_FIELDS.map((field) => [`${field}_commitment`, field]),
);

/** The log's commitments, and the way from each to its content. */
export class Commitments {
  readonly all: Piece[] = [];
  /** Where each event's pieces begin in `all`, by its sequence. A Map of this size is several times slower. */
  private readonly starts: number[] = [];

  /** The event need not keep the contract: its content must not look forged for that. */
  add(event: AgentEvent, sequence: number): Partial<Record<ContentField, Piece>> {
    const pieces: Partial<Record<ContentField, Piece>> = {};
    const { request_id, name } = ownerOf(event);
    const start = this.all.length;
    for (const key in event.data) {
      const field = FIELDS_BY_KEY.get(key);
      const commitment = field && event.data[key as `${ContentField}_commitment`];
      if (!field || typeof commitment !== "string") continue;
      pieces[field] = { sequence, request_id, name, field, commitment, openedAt: undefined };
      this.all.push(pieces[field]);
    }
    this.starts[sequence] = start;
    return pieces;
  }

  private of(sequence: number | undefined): Piece[] {
    const start = this.starts[sequence!] ?? this.all.length;
    let end = start;
    while (end < this.all.length && this.all[end]!.sequence === sequence) end++;
    return this.all.slice(start, end);
  }

  /** Holds each line against the log, a block of lines at a time. With `wants`, the others are not even hashed. */
  async *read(file: EvidenceFile, host: Host, wants?: (piece: Piece) => boolean): AsyncGenerator<Reading[]> {
    let before = 0;
    for await (const block of wholeLines(file.chunks(), CONTENT)) {
      const bytes = linesOf(block, CONTENT);
      const readings: Reading[] = [];
      before += eachLine(bytes, (start, end, inBlock) => {
        const text = bytes.subarray(start, end > start && bytes[end - 1] === Byte.Return ? end - 1 : end);
        const line = before + inBlock;
        const sequence = sequenceOf(text);
        const pieces = this.of(sequence);
        if (text.every(isSpace) || (wants && !pieces.some(wants))) return;
        const found = open(text, line, pieces, host);
        if (typeof found !== "string") {
          readings.push(found);
          return;
        }
        // A whole line whose line end became another byte was changed, not cut.
        const isCut = end === bytes.length && typeof open(text.subarray(0, -1), line, pieces, host) === "string";
        readings.push({ line, problem: found, sequence, isCut });
      });
      yield readings;
    }
  }
}

function isSpace(byte: number): boolean {
  return byte === Byte.Space || byte === Byte.Tab;
}

/** What the line opens or, to complete "The line …", why it opens nothing. That never quotes it. */
function open(text: Uint8Array, line: number, pieces: readonly Piece[], host: Host): Reading | string {
  const opening = readContentLine(text, host);
  if (!opening) return "does not have the layout of a line of content, as when a JSON formatter has rewritten it";
  const piece = pieces.find((candidate) => spellLabel(candidate) === opening.label);
  if (!piece) return "has a sequence, request_id, name or field that no commitment in the log has";
  return commitmentTo(opening.salt, opening.content, host) === piece.commitment
    ? { line, piece, opening }
    : `does not open the ${piece.field}_commitment of event ${piece.sequence}`;
}
