import { Withheld } from "../../evidence/action.js";
import type { Host } from "../../host/host.js";
import { brief } from "../../report/phrases.js";
import { jsonText, NotJson, parseJsonText } from "../trace/json.js";
import { toValue, valueOfJson, valueOfText } from "../trace/values.js";
import { hashOf } from "./columns.js";
import type { CallNote, Content, Contents, Note } from "./notes.js";
import { stringOf } from "./spans.js";

export interface Wanted {
  arguments: boolean;
  result: boolean;
}

const LONGEST_LABEL = 1024;
/** About what the object around a text takes, in bytes. */
const OVERHEAD = 120;

/** Both ways to count a text's characters: an SDK's limit on them is in one or the other. */
export function lengthsOf(text: string): number[] {
  return [text.length, text.replace(/[\ud800-\udbff][\udc00-\udfff]/g, " ").length];
}

export function textIn(content: Content): string {
  return content.json ?? content.bare ?? content.withheld!;
}

function sizeOf(content: Content | undefined): number {
  return content ? OVERHEAD + textIn(content).length : 0;
}

/** What the readers of one block's spans share. */
export class Reading {
  readonly notes: Note[] = [];
  /** The lengths of attributes that were cut. They tell the limit, by which cut text that is not JSON is known. */
  readonly cutLengths: Set<number> = new Set();
  /** The span that is being read. */
  row = 0;

  constructor(
    private readonly host: Host,
    readonly wanted: Wanted,
  ) {}

  /** A name or an id, short enough to be a key. One that is redacted is none. */
  readonly label = (value: unknown): string | undefined => {
    const text = typeof value === "number" || typeof value === "bigint" ? String(value) : stringOf(value);
    if (text === undefined || toValue(text) instanceof Withheld) return undefined;
    return text.length <= LONGEST_LABEL ? text : `${brief(text)}${this.host.sha256(text)}`;
  };

  /** An attribute that holds JSON, as text or already as a structure. */
  parse(value: unknown): unknown {
    if (typeof value !== "string") return value;
    const json = parseJsonText(value);
    if (json instanceof NotJson && json.isCut) for (const length of lengthsOf(value)) this.cutLengths.add(length);
    return json;
  }

  /** `mayBeBare` is for a producer that writes a string as it is. `json` is what `parse` gave, if it was called. */
  contentOf(value: unknown, mayBeBare: boolean, json?: unknown): Content {
    if (mayBeBare && typeof value === "string" && !/^\s*[-[{\dtfn]/.test(value)) return { bare: value };
    json ??= this.parse(value);
    if (!(json instanceof NotJson)) return { json: jsonText(json) };
    const read = (mayBeBare ? valueOfText : valueOfJson)(value as string);
    return read instanceof Withheld ? { withheld: read.why } : { bare: value as string };
  }

  /** 32 bits, never all zero. That is enough to tell apart the few texts that are ever compared. */
  fingerprintOf(content: Content | undefined): number | undefined {
    return content?.json === undefined ? undefined : hashOf(content.json) || 1;
  }

  /** What requests and runs have in common. */
  callOf<Kind>(kind: Kind, time: number, id: unknown, name: unknown, contents: Contents): CallNote & { kind: Kind } {
    const fingerprint = this.fingerprintOf(contents.arguments);
    if (!this.wanted.arguments) contents.arguments = undefined;
    if (!this.wanted.result) contents.result = undefined;
    const size = sizeOf(contents.arguments) + sizeOf(contents.result);
    const held = size > 0 ? contents : undefined;
    return { kind, time, row: this.row, id: this.label(id), name: this.label(name), fingerprint, contents: held, size };
  }
}
