/** A line of `content.jsonl`. It is JSON in one fixed layout, so that the committed bytes stand in it as they are. */
import type { Host } from "../../../host/host.js";
import { Byte, decodeText } from "../../../json/bytes.js";
import type { ContentField } from "./contract.js";

/** With a free length, the front of the content could move into the salt and the commitment would still open. */
export const SALT_BYTES = 32;
/** The longest id, name or role, in UTF-16 units. These stand in the clear. */
export const LONGEST_NAME = 1024;

/** Says whose content a line holds, so that it can be found and deleted with ordinary tools. */
export interface Label {
  sequence: number;
  request_id?: string | undefined;
  name?: string | undefined;
  field: ContentField;
}

export interface ContentLine {
  /** As `spellLabel` gives it. */
  label: string;
  salt: Uint8Array;
  content: Uint8Array;
}

/** Two names, in which each character may be an escape of six bytes, and the rest. */
const LONGEST_LABEL: number = 2 * 6 * 2 * LONGEST_NAME + 256;
const BEFORE_SEQUENCE = '{"sequence":';
const BEFORE_SALT = ',"salt":"';
const AFTER_SALT = '","content":';
const SALT_CHARACTERS = 44;
/** A new buffer for each small commitment would cost more than its hash. */
const scratch: Uint8Array = new Uint8Array(1 << 14);

/** The multihash of SHA-256 over salt ‖ content, as Cloud Proof writes it. */
export function commitmentTo(salt: Uint8Array, content: Uint8Array, host: Host): string {
  const size = salt.length + content.length;
  const joined = size <= scratch.length ? scratch.subarray(0, size) : new Uint8Array(size);
  joined.set(salt);
  joined.set(content, salt.length);
  return `f1220${host.sha256(joined)}`;
}

export function spellLabel({ sequence, request_id, name, field }: Label): string {
  const id = request_id === undefined ? "" : `,"request_id":${JSON.stringify(request_id)}`;
  return `{"sequence":${sequence}${id}${name === undefined ? "" : `,"name":${JSON.stringify(name)}`},"field":"${field}"`;
}

/** All of a line that comes before its content. `CONTENT_LINE_END` comes after. */
export function headOfLine(label: Label, saltInBase64: string): string {
  return `${spellLabel(label)}${BEFORE_SALT}${saltInBase64}${AFTER_SALT}`;
}

export const CONTENT_LINE_END = "}\n";

function holdsAt(line: Uint8Array, start: number, ascii: string): boolean {
  for (let at = 0; at < ascii.length; at++) if (line[start + at] !== ascii.charCodeAt(at)) return false;
  return true;
}

/** The event that a line belongs to, even if the line is cut short. */
export function sequenceOf(line: Uint8Array): number | undefined {
  if (!holdsAt(line, 0, BEFORE_SEQUENCE)) return undefined;
  let [at, sequence] = [BEFORE_SEQUENCE.length, 0];
  for (; line[at]! >= Byte.Zero && line[at]! <= Byte.Nine; at++) sequence = 10 * sequence + line[at]! - Byte.Zero;
  return line[at] === Byte.Comma ? sequence : undefined;
}

/** `line` is without its line end. Undefined if it does not have the layout. */
export function readContentLine(line: Uint8Array, host: Host): ContentLine | undefined {
  let labelEnd = 0;
  // Inside a name, a quote is escaped.
  while (line[labelEnd] !== Byte.Comma || !holdsAt(line, labelEnd, BEFORE_SALT))
    if (++labelEnd > Math.min(line.length, LONGEST_LABEL)) return undefined;
  const saltEnd = labelEnd + BEFORE_SALT.length + SALT_CHARACTERS;
  if (!holdsAt(line, saltEnd, AFTER_SALT) || line[line.length - 1] !== Byte.CloseObject) return undefined;
  const head = decodeText(line.subarray(0, saltEnd));
  const salt = host.base64(head.slice(-SALT_CHARACTERS));
  if (salt?.length !== SALT_BYTES) return undefined;
  const label = head.slice(0, -SALT_CHARACTERS - BEFORE_SALT.length);
  return { label, salt, content: line.subarray(saltEnd + AFTER_SALT.length, -1) };
}
