import { agent as validateEvent } from "../../../generated/events.js";
import { Malformed } from "../../../json/document.js";
import { conform } from "../../../json/schema.js";
import type { Findings } from "../../../report/findings.js";
import { brief } from "../../../report/phrases.js";
import { LOG } from "../files.js";
import { Calls } from "./calls.js";
import { Commitments, type Piece } from "./commitments.js";
import { type AgentEvent, CONTRACT, type Recorded } from "./contract.js";

/** One line of the log. */
export interface Entry {
  sequence: number;
  timestamp: string;
  event_type: string;
  data: object;
}

const DECLARED: Partial<Record<AgentEvent["type"], Recorded>> = { policy_decision: "decisions", approval: "approvals" };

/** What the events of a recorded run say, taken in order. */
export class Trail {
  runId = "";
  events = 0;
  records: readonly Recorded[] = [];
  attributes: Record<string, string> | undefined = undefined;
  isCompleted = false;
  /** The first line of each: a message that went unrecorded, an event outside the contract. */
  gapAt: number | undefined = undefined;
  breachAt: number | undefined = undefined;
  /** How many events there are of each type. */
  readonly counts: Map<string, number> = new Map();
  readonly snapshots: Piece[] = [];
  readonly commitments: Commitments = new Commitments();
  readonly calls: Calls;

  /** Unless it follows requests, it judges nothing, and only notes what the events commit to. */
  constructor(
    private readonly findings: Findings,
    readonly followsRequests: boolean,
  ) {
    this.calls = new Calls(findings);
  }

  breach(what: string, line: number): void {
    if (!this.followsRequests) return;
    this.breachAt ??= line;
    this.findings.add("contract.event", `Under ${CONTRACT}, ${what}.`, { file: LOG, line });
  }

  take({ sequence, timestamp, event_type: type, data }: Entry, line: number): void {
    const { findings } = this;
    const place = { file: LOG, line };
    const event = { type, data } as AgentEvent;
    const pieces = this.commitments.add(event, sequence);
    const { isCompleted } = this;
    const isFirst = ++this.events === 1;
    if (type === "run_completed") this.isCompleted = true;
    if (type === "state_snapshot" && typeof pieces.state?.name === "string") this.snapshots.push(pieces.state);
    if (!this.followsRequests) return;
    if (isCompleted) findings.add("lifecycle.order", "The log goes on after run_completed.", place);
    const checked = conform(validateEvent, { event_type: type, data });
    if (checked instanceof Malformed) {
      this.breach(`this ${brief(type)} ${brief(checked.problem, 300)}`, line);
      return;
    }
    this.counts.set(type, (this.counts.get(type) ?? 0) + 1);
    const needed = DECLARED[event.type];
    if (needed && !this.records.includes(needed))
      this.breach(`this ${type} needs "${needed}" in the data.records of run_started`, line);
    switch (event.type) {
      case "run_started":
        if (isFirst) this.records = event.data.records;
        else findings.add("lifecycle.order", "run_started is repeated.", place);
        break;
      case "recording_gap":
        this.gapAt ??= line;
        findings.add("lifecycle.gap", "A message that could not be recorded was passed on to the server.", place);
        break;
      case "state_snapshot":
      case "run_completed":
        break;
      case "tool_request":
        this.calls.request(event.data, pieces, line, timestamp);
        break;
      default:
        this.calls.step(event, pieces, line);
    }
  }
}
