/** Reads one line of a session's log. */
import { nonoLine } from "../../generated/logs.js";
import { Byte, decodeText, encodeText, sameText, viewOf } from "../../json/bytes.js";
import { JsonDocument, Malformed } from "../../json/document.js";
import { Fault } from "../../json/faults.js";
import { Scanner, stringEnders } from "../../json/scanner.js";
import { conform } from "../../json/schema.js";
import { jsonText } from "../trace/json.js";
import { Unsorted } from "./unsorted.js";

export interface Line {
  sequence: number;
  previous: string | null;
  leaf: string;
  chain: string;
  /** The bytes that are hashed, which are a JSON object with no repeated key. */
  event: Uint8Array;
  type: string;
  /** Whether the unhashed `event` has the value of the hashed one. */
  isCopyTrue: boolean;
}

interface Written {
  sequence: number;
  prev_chain: string | null;
  leaf_hash: string;
  chain_hash: string;
  event_json: string;
  event: unknown;
}

/** Whether some JSON text has this plain value, however each is ordered and spaced. */
export function hasValue(text: Uint8Array, value: unknown): boolean {
  const [a, b] = [text, encodeText(jsonText(value))].map((json) => JsonDocument.parse(json, "an event"));
  return a instanceof JsonDocument && b instanceof JsonDocument && a.json.text === b.json.text;
}

/** `json` is the line's plain value. */
export function lineOf(json: unknown): Line | Malformed {
  const written = conform<Written>(nonoLine, json);
  if (written instanceof Malformed) return written;
  const { sequence, prev_chain: previous, leaf_hash: leaf, chain_hash: chain, event_json } = written;
  const event = encodeText(event_json);
  const hashed = JsonDocument.parse(event, "an event");
  if (hashed instanceof Malformed) return new Malformed(`has an event_json that ${hashed.problem}`);
  const type = hashed.json.get("type").string;
  if (type === undefined || event_json[0] === "\ufeff") return new Malformed("has an event_json that is no event");
  return { sequence, previous, leaf, chain, event, type, isCopyTrue: hasValue(event, written.event) };
}

/** One range, written out, is the fastest to match. A stated hash that is not hex equals no computed one, so it fails. */
const HEX: string = `"(${"[0-f]".repeat(64)})"`;
const BEGINNING: RegExp = new RegExp(
  String.raw`^\{"sequence":(0|[1-9]\d{0,14}),"prev_chain":(?:null|${HEX}),"leaf_hash":${HEX},"chain_hash":${HEX},` +
    String.raw`"event_json":"(?=\{\\"type\\":\\"([a-z_]+)\\")`,
);
const LONGEST_BEGINNING = 330;
const COPY: DataView = viewOf(encodeText('","event":'));

/** Gives what `lineOf` would, for a line that is spelled as nono spells it and has its two events alike. */
export class LinesAsWritten {
  /** Its own, since `lineOf` uses the shared one. */
  private readonly scanner: Scanner = new Scanner(new Unsorted());
  private bytes: Uint8Array = new Uint8Array(0);
  private view: DataView = viewOf(this.bytes);
  private event: Uint8Array = new Uint8Array(0);
  private eventView: DataView = viewOf(this.event);

  /** `bytes` are UTF-8. */
  load(bytes: Uint8Array): void {
    this.scanner.load(bytes);
    [this.bytes, this.view] = [bytes, viewOf(bytes)];
    if (this.event.length < bytes.length) this.event = new Uint8Array(2 * bytes.length);
    this.eventView = viewOf(this.event);
  }

  /** Undefined for any other line. The result's `event` is good until the next call. */
  read(start: number, end: number): Line | undefined {
    const { bytes, view, event, eventView, scanner } = this;
    const found = BEGINNING.exec(decodeText(bytes.subarray(start, Math.min(end, start + LONGEST_BEGINNING))));
    if (!found) return undefined;
    let at = start + found[0].length;
    let length = 0;
    // Four bytes at a time, up to the next quote, backslash or control character.
    while (at + 4 <= end) {
      const word = view.getInt32(at, true);
      eventView.setInt32(length, word, true);
      const marks = stringEnders(word);
      const plain = marks === 0 ? 4 : (31 - Math.clz32(marks & -marks)) >> 3;
      at += plain;
      length += plain;
      if (marks === 0) continue;
      const escaped = bytes[at + 1];
      if (bytes[at] !== Byte.Backslash || (escaped !== Byte.Quote && escaped !== Byte.Backslash)) break;
      event[length++] = escaped;
      at += 2;
    }
    const copy = at + COPY.byteLength;
    const closing = end - (bytes[end - 1] === Byte.Return ? 2 : 1);
    const isAsWritten =
      copy + length === closing &&
      bytes[closing] === Byte.CloseObject &&
      sameText(view, at, COPY, 0, COPY.byteLength) &&
      sameText(view, copy, eventView, 0, length) &&
      scanner.scanLine(copy) === Fault.TrailingText &&
      scanner.position === closing;
    if (!isAsWritten) return undefined;
    const [sequence, previous] = [Number(found[1]), found[2] ?? null];
    const hashed = event.subarray(0, length);
    return { sequence, previous, leaf: found[3]!, chain: found[4]!, event: hashed, type: found[5]!, isCopyTrue: true };
  }
}
