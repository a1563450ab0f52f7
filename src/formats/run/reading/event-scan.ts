import type { ActionField } from "../../../evidence/action.js";
import type { Host } from "../../../host/host.js";
import type { Job } from "../../../host/jobs.js";
import { Byte, textOf } from "../../../json/bytes.js";
import type { Canonical } from "../../../json/canonical.js";
import { describeFault, Fault } from "../../../json/faults.js";
import { type Scanner, scannerFor } from "../../../json/scanner.js";
import { LIMITS } from "../../../report/limits.js";
import { type BlockInput, linesOf } from "../../../source/lines.js";
import type { LineBlock } from "../../../source/tree.js";
import { Key } from "../envelope.js";
import { EventType, Field } from "../event-fields.js";
import { faultsOf, type Link, LinkFault } from "../links.js";
import { LONGEST_RESPELLED } from "../respelling.js";
import { judgeResultDigest } from "../result-digest.js";
import { type Batch, BatchWriter, type Remark } from "./batch.js";
import { EventLine } from "./event-line.js";
import { pickedMember, typeOf, writeFields } from "./field-picker.js";
import { keep, newKeptLink } from "./kept-link.js";
import { spellsDigest } from "./spells-digest.js";
import { type Stamp, stampOf } from "./stamp.js";

/** `chain` notes only each event's type, and the start's data; `snapshots` adds the snapshots' data; `ledger` stamps every line. */
export type ScanMode = "ledger" | "chain" | "snapshots" | "events";

export interface ScanOrder {
  name: string;
  mode: ScanMode;
  /** The fields of actions that rules will read. */
  wanted: readonly ActionField[];
}

const writer: BatchWriter = new BatchWriter();
/** The line that was just scanned, and the one before it. */
const current: Link = newKeptLink();
const kept: Link = newKeptLink();

/** Hashes each line of a block, and keeps of it only what the checks need. No line depends on another block. */
class BlockScan {
  private readonly scanner: Scanner;
  private readonly output: Canonical;
  private readonly event: EventLine;
  private readonly remarks: Remark[] = [];
  private editedLines = 0;
  private line = 0;
  private redactedResults = 0;
  private lastStamped: Stamp | undefined = undefined;
  private lastWasFaultless = false;
  private lastIsKept = false;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly mode: ScanMode,
    private readonly wanted: readonly ActionField[],
    private readonly host: Host,
  ) {
    this.scanner = scannerFor(bytes);
    this.output = this.scanner.output;
    this.event = new EventLine(this.output);
  }

  run(size: number): Batch {
    const { bytes, scanner, host } = this;
    const isText = host.isUtf8(bytes);
    for (let start = 0; start < bytes.length; ) {
      this.line++;
      let fault = scanner.scanLine(start);
      let end = scanner.position;
      if (fault !== Fault.None) {
        end = bytes.indexOf(Byte.Newline, end);
        if (end < 0) end = bytes.length;
      }
      if (!isText && !host.isUtf8(bytes.subarray(start, end))) fault = Fault.NotUtf8;
      if (fault === Fault.None) this.takeEvent();
      else if (fault !== Fault.Blank) this.takeFault(fault, end);
      start = end + 1;
    }
    const { line: lines, remarks, redactedResults } = this;
    const { rows, values } = writer.take();
    return {
      size,
      lines,
      rows,
      values,
      remarks,
      last: this.lastWasFaultless ? stampOf(kept) : this.lastStamped,
      redactedResults,
    };
  }

  private takeFault(fault: Fault, end: number): void {
    if (fault === Fault.TooDeep) {
      this.remarks.push({ line: this.line, kind: "too-deep" });
      return;
    }
    // A cut inside an escaped surrogate pair leaves half of it too, but no closing brace.
    const isJson =
      fault === Fault.RepeatedKey ||
      (fault === Fault.LoneSurrogate && this.bytes.includes(Byte.CloseObject, this.scanner.position));
    this.malformed(describeFault(fault, this.bytes, this.scanner.position), end === this.bytes.length && !isJson);
  }

  private malformed(problem: string, unfinished: boolean): void {
    if (this.lastWasFaultless) this.lastStamped = stampOf(kept);
    this.lastWasFaultless = false;
    this.lastIsKept = false;
    this.remarks.push({ line: this.line, kind: "malformed", problem, unfinished });
  }

  private takeEvent(): void {
    const { event, output } = this;
    const isLedger = this.mode === "ledger";
    const problem = event.read(isLedger);
    if (problem !== undefined) {
      this.malformed(`is not ${isLedger ? "a ledger entry" : "an event"}: ${problem}`, false);
      return;
    }
    output.detach(event.found[Key.RecordHash]!);
    const isIntact = spellsDigest(output, event.found[Key.RecordHash]!, this.host.sha256Raw(output.content()));
    if (isLedger) {
      writer.beginEvent(this.line, EventType.Other, 0);
      this.stamp(isIntact, true);
    } else {
      this.takeFields(isIntact);
      this.takeLink(isIntact);
    }
  }

  /** Only a line with a fault, or with no intact line before it in this block, is passed on. */
  private takeLink(isIntact: boolean): void {
    const { event } = this;
    current.sequence = event.sequence;
    current.isIntact = isIntact;
    current.hasOwnId = event.hasOwnEventId();
    event.point(current.statedHash, Key.RecordHash);
    event.point(current.previousHash, Key.PreviousHash);
    event.point(current.runId, Key.RunId);
    event.point(current.timestamp, Key.Timestamp);
    const isFaultless = this.lastIsKept && faultsOf(current, kept) === LinkFault.None;
    if (!isFaultless) this.stamp(isIntact, current.hasOwnId);
    if (isIntact) keep(current, kept, isFaultless);
    this.lastWasFaultless = isFaultless;
    this.lastIsKept = isIntact;
  }

  private stamp(isIntact: boolean, hasOwnId: boolean): void {
    const { event, output } = this;
    const isLedger = this.mode === "ledger";
    const statedHash = event.string(Key.RecordHash);
    const mayBeQuoted = !isIntact && output.length <= LONGEST_RESPELLED && this.editedLines++ < LIMITS.findingsPerCode;
    const stamp: Stamp = {
      statedHash,
      computedHash: isIntact ? statedHash : this.host.sha256(output.content()),
      previousHash: event.string(Key.PreviousHash),
      sequence: event.sequence,
      runId: isLedger ? "" : event.string(Key.RunId),
      timestamp: isLedger ? "" : event.string(Key.Timestamp),
      wrongEventId: hasOwnId ? undefined : event.string(Key.EventId),
      hashed: mayBeQuoted ? textOf(output.view, 0, output.length) : undefined,
    };
    const before = this.lastWasFaultless ? stampOf(kept) : undefined;
    this.remarks.push({ line: this.line, kind: "stamp", stamp, before });
    this.lastStamped = stamp;
  }

  private takeFields(isIntact: boolean): void {
    const { event, mode, line } = this;
    const type = typeOf(event);
    if (
      mode === "events" ||
      type === EventType.RunStarted ||
      (mode === "snapshots" && type === EventType.StateSnapshot)
    )
      writeFields(event, type, line, this.wanted, writer);
    else writer.beginEvent(line, type, 0);
    // On a line that fails its own hash, a wrong result digest would only follow from that.
    if (mode !== "events" || type !== EventType.ToolResult || !isIntact) return;
    const summary = pickedMember(type, Field.Summary);
    const result = judgeResultDigest(this.output, summary, pickedMember(type, Field.ResultDigest), this.host);
    if (result === "redacted") this.redactedResults++;
    else if (result !== "holds") this.remarks.push({ line, kind: "result-digest", ...result });
  }
}

export function scanLines(block: LineBlock, { name, mode, wanted }: ScanOrder, host: Host): Batch {
  return new BlockScan(linesOf(block, name), mode, wanted, host).run(block.bytes!.length);
}

export const scanBlock: Job<BlockInput<ScanOrder>, Batch> = {
  name: "run-block",
  run: ({ block, given }, { host }) => scanLines(block, given, host),
};
