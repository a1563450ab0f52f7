/** Checks one block of a session's log, on any thread, and hands back what the other blocks are needed for. */
import type { Host } from "../../host/host.js";
import type { Job } from "../../host/jobs.js";
import { decodeText } from "../../json/bytes.js";
import { Malformed } from "../../json/document.js";
import { type BlockInput, eachLine, linesOf } from "../../source/lines.js";
import type { Fault } from "../log/account.js";
import { BLANK_LINE, CUT_LINE, jsonOfLine } from "../log/lines.js";
import { isObject } from "../trace/json.js";
import { chainHash, leafHash } from "./hashes.js";
import { type Line, LinesAsWritten, lineOf } from "./line.js";
import { type Link, linkFault } from "./link.js";
import { grow, type Subtree } from "./merkle.js";

/** The types of event that may stand between a session's start and its end. */
const MIDDLE: ReadonlySet<string> = new Set([
  "network",
  "command_policy",
  "capability_decision",
  "url_open",
  "sandbox_runtime",
]);

export interface Given {
  name: string;
  /** Whether the summary has a copy of the network events, to hold them against. */
  wantsNetwork: boolean;
  wantsEvents: boolean;
}

export interface Event {
  line: number;
  type: string;
  text: string;
}

/** Lines are counted within the block. */
export interface CheckedBlock {
  size: number;
  newlines: number;
  count: number;
  first?: Link;
  /** `head` is its chain hash, recomputed. */
  last?: Link & { head: string };
  subtrees: Subtree[];
  faults: Fault[];
  /** Every event that was wanted, and always those that are not of a `MIDDLE` type. */
  events: Event[];
  network: { count: number; lines: number[]; leaves: string[] };
  /** How many lines have a hash that this scheme gives, and how many look like those of another scheme. */
  ofThisScheme: number;
  ofAnother: number;
  cutAt?: number;
}

const asWritten: LinesAsWritten = new LinesAsWritten();

function checkLine(read: Line, line: number, out: CheckedBlock, given: Given, host: Host): void {
  const { sequence, previous, chain, type, event } = read;
  const { faults, network } = out;
  const leaf = leafHash(event, host);
  const head = chainHash(previous, leaf, host);
  const link = { line, sequence, previous, chain, head };
  const broken = out.last && linkFault(out.last, link);
  if (broken) faults.push(broken);
  if (leaf !== read.leaf) {
    const why = "this event does not match its leaf_hash";
    faults.push({ code: "log.hash", why, line, expected: read.leaf, found: leaf });
  } else if (head !== chain) {
    const why = "this event does not match its chain_hash";
    faults.push({ code: "log.hash", why, line, expected: chain, found: head });
  }
  if (!read.isCopyTrue) faults.push({ code: "log.copy", why: "this line's event differs from its event_json", line });
  if (leaf === read.leaf || head === chain || chain === chainHash(previous, read.leaf, host)) out.ofThisScheme++;
  else out.ofAnother++;

  out.first ??= { line, sequence, previous, chain };
  out.last = link;
  grow(out.subtrees, { start: out.first.sequence + out.count++, size: 1, hash: leaf }, host);
  // A type that an edit made up is no sign of a newer version.
  if (MIDDLE.has(type) ? given.wantsEvents : leaf === read.leaf || type.startsWith("session_"))
    out.events.push({ line, type, text: decodeText(event) });
  if (type !== "network") return;
  network.count++;
  if (!given.wantsNetwork) return;
  network.lines.push(line);
  network.leaves.push(leaf);
}

function checkOddLine(json: unknown, line: number, out: CheckedBlock, given: Given, host: Host): void {
  if (json === BLANK_LINE) return;
  if (json === CUT_LINE) {
    out.cutAt = line;
    return;
  }
  const read = lineOf(json);
  if (!(read instanceof Malformed)) {
    checkLine(read, line, out, given, host);
    return;
  }
  if (isObject(json) && "leaf_hash" in json && "chain_hash" in json) out.ofAnother++;
  out.faults.push({ code: "log.malformed", why: `this line ${read.problem}`, line });
}

export const readBlock: Job<BlockInput<Given>, CheckedBlock> = {
  name: "nono-block",
  run({ block, given }, { host }): CheckedBlock {
    const bytes = linesOf(block, given.name);
    const isUtf8 = host.isUtf8(bytes);
    asWritten.load(bytes);
    const network = { count: 0, lines: [], leaves: [] };
    const counts = { size: block.size, newlines: 0, count: 0, ofThisScheme: 0, ofAnother: 0 };
    const out: CheckedBlock = { ...counts, subtrees: [], faults: [], events: [], network };
    out.newlines = eachLine(bytes, (start, end, line) => {
      const read = isUtf8 && asWritten.read(start, end);
      if (read) checkLine(read, line, out, given, host);
      else checkOddLine(jsonOfLine(bytes, start, end), line, out, given, host);
    });
    return out;
  },
};

export function isKnownType(type: string): boolean {
  return MIDDLE.has(type) || type === "session_started" || type === "session_ended";
}
