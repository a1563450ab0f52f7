/** Joins the blocks of a session's log. */
import type { Workplace } from "../../host/jobs.js";
import { Refusal } from "../../report/refusal.js";
import { spreadOverBlocks } from "../../source/lines.js";
import type { EvidenceFile } from "../../source/tree.js";
import type { LogAccount } from "../log/account.js";
import type { Reading } from "../log/calls.js";
import { CUT_SHORT } from "../log/lines.js";
import { notKnown } from "../log/unknown.js";
import { type Members, parseAccepted } from "../trace/json.js";
import type { SessionActions } from "./actions.js";
import { type Link, linkFault } from "./link.js";
import { grow, rootOf, type Subtree } from "./merkle.js";
import { type CheckedBlock, type Event, type Given, isKnownType, readBlock } from "./read-block.js";

export interface Marker {
  line: number;
  event: Members;
}

export class SessionLog implements Reading {
  count = 0;
  /** The recomputed hashes: of the chain after its first event and after its last, and of the tree. */
  origin: string | undefined;
  head: string | undefined;
  root: string | undefined;
  last: Link | undefined;
  started: Marker | undefined;
  ended: Marker | undefined;
  actions: Reading["actions"];
  readonly network: CheckedBlock["network"] = { count: 0, lines: [], leaves: [] };
  private readonly subtrees: Subtree[] = [];
  private firstLine: number | undefined;
  private unknown: Event | undefined;

  constructor(
    private readonly account: LogAccount,
    private readonly workplace: Workplace,
  ) {}

  async read(file: EvidenceFile, wantsNetwork: boolean, wantsEvents: boolean): Promise<this> {
    const { account, workplace } = this;
    const given: Given = { name: account.file, wantsNetwork, wantsEvents };
    const actions = wantsEvents
      ? new (await import("./actions.js")).SessionActions(account, workplace.host)
      : undefined;
    let [before, ofThisScheme, ofAnother] = [0, 0, 0];
    for await (const block of spreadOverBlocks(file, readBlock, given, workplace)) {
      this.add(block, before, actions);
      before += block.newlines;
      ofThisScheme += block.ofThisScheme;
      ofAnother += block.ofAnother;
      workplace.progress("bytes", block.size);
    }
    // A log does not name its scheme. An edit leaves some hash that holds, and another scheme leaves none.
    if (ofThisScheme === 0 && ofAnother > 0) {
      const message = `no line of ${account.file} is hashed by nono's scheme "alpha", the only one that this version of tallwright knows`;
      throw new Refusal("input.unsupported", message, { file: account.file });
    }
    if (this.unknown && !account.proofEnds)
      throw notKnown(account.file, "type of event", this.unknown.type, this.unknown.line);
    this.root = rootOf(this.subtrees, workplace.host);
    this.checkEnds();
    this.actions = actions?.finish();
    return this;
  }

  private add(block: CheckedBlock, before: number, actions: SessionActions | undefined): void {
    const { account, network } = this;
    const { first, last, faults, cutAt } = block;
    const broken = first && linkFault(this.last, first);
    for (const fault of broken ? [broken, ...faults].sort((a, b) => a.line! - b.line!) : faults)
      account.fault({ ...fault, line: before + fault.line! });
    if (cutAt !== undefined) account.lacks("log.unfinished", CUT_SHORT, before + cutAt);
    if (!first || !last) return;
    this.firstLine ??= before + first.line;
    this.origin ??= first.chain;
    this.last = { ...last, line: before + last.line };
    this.head = last.head;
    this.count += block.count;
    for (const subtree of block.subtrees) grow(this.subtrees, subtree, this.workplace.host);
    network.count += block.network.count;
    for (const line of block.network.lines) network.lines.push(before + line);
    for (const leaf of block.network.leaves) network.leaves.push(leaf);
    for (const event of block.events) this.take({ ...event, line: before + event.line }, actions);
  }

  private take(found: Event, actions: SessionActions | undefined): void {
    const { line, type } = found;
    const event = parseAccepted(found.text) as Members;
    if (!isKnownType(type)) this.unknown ??= found;
    else if (type === "session_ended") this.ended ??= { line, event };
    else if (type !== "session_started") actions?.add(type, event, line);
    else if (line === this.firstLine) this.started = { line, event };
    else this.account.fault({ code: "log.link", why: "a session starts here, in the middle of the log", line });
  }

  private checkEnds(): void {
    const { account, started, ended, last } = this;
    if (last && !started) account.lacks("log.missing-part", "the log does not begin with session_started");
    if (!ended) {
      const why = "the log has no session_ended, nor the network events that are written with it";
      account.lacks("log.unfinished", why, last?.line);
    } else if (ended.line !== last!.line) {
      const why = `the session had ended at line ${ended.line}`;
      account.fault({ code: "log.after-end", why, line: last!.line }, ended.line + 1);
    }
  }
}
