/** Makes actions of the calls. */
import { type Action, type Value, Withheld } from "../../evidence/action.js";
import { parseAccepted } from "../trace/json.js";
import { CUT, toValue } from "../trace/values.js";
import { type Call, fateOf } from "./calls.js";
import type { Content, Contents } from "./notes.js";
import { lengthsOf } from "./reading.js";
import type { SpanTable } from "./span-table.js";
import { MILLISECOND, type Placed } from "./timing.js";

const DECISIONS = { approved: "allow", changed: "transform", denied: "deny" } as const;

/** RFC 3339, to the microsecond. */
function timeOf(microseconds: number): string {
  const fraction = String(microseconds % MILLISECOND).padStart(3, "0");
  return new Date(Math.floor(microseconds / MILLISECOND)).toISOString().replace("Z", `${fraction}Z`);
}

export class ActionMaker {
  constructor(
    private readonly file: string,
    private readonly table: SpanTable,
    /** For each row, its agent's number in the table's names. */
    private readonly actors: Int32Array,
    private readonly cutLengths: ReadonlySet<number>,
  ) {}

  make({ call, session, asked, start, end }: Placed, contents: Contents | undefined, isTimed: boolean): Action {
    const { first, request, run, decision, by } = call;
    const { row } = run ?? first;
    const isChanged = run?.fingerprint && request?.fingerprint && run.fingerprint !== request.fingerprint;
    const action: Action = {
      session: this.table.sessionName(session),
      fate: fateOf(call),
      place: { file: this.file, line: this.table.line.at(row) },
      span: { start, end },
    };
    const [id, name, actor] = [run?.id ?? first.id, run?.name ?? first.name, this.table.names.at(this.actors[row]!)];
    const [given, result] = [this.argumentsOf(call, contents?.arguments), this.valueOf(contents?.result)];
    if (id !== undefined) action.id = id;
    if (isTimed && asked > 0) action.time = timeOf(asked);
    if (name !== undefined) action.name = name;
    if (actor !== undefined) action.actor = actor;
    if (given !== undefined) action.arguments = given;
    if (result !== undefined) action.result = result;
    // Other producers fill in defaults, so that arguments differ where nobody changed them.
    if (decision)
      action.decision =
        decision === "approved" && isChanged && run.scope === "pydantic-ai" ? "transform" : DECISIONS[decision];
    if (by !== undefined) action.decided_by = by;
    if (by !== undefined && decision !== "denied") action.approved_by = by;
    if (run?.error !== undefined) action.error = run.error;
    return action;
  }

  /** OpenInference writes a lone string without its name, which the model's request has. */
  private argumentsOf({ run, request }: Call, content: Content | undefined): Value | undefined {
    const value = this.valueOf(content);
    if (value === undefined || value instanceof Withheld) return value;
    const name = run && request?.loneName;
    if (run?.isBare)
      return name === undefined ? new Withheld("is recorded as one text, without names") : { [name]: value };
    const isLoneJson =
      name !== undefined && request!.loneFingerprint !== undefined && run!.fingerprint === request!.loneFingerprint;
    return isLoneJson && content?.json ? { [name]: toValue(content.json) } : value;
  }

  private valueOf(content: Content | undefined): Value | undefined {
    if (!content) return undefined;
    if (content.withheld !== undefined) return new Withheld(content.withheld);
    if (content.json !== undefined) return toValue(parseAccepted(content.json));
    const isAtLimit = this.cutLengths.size > 0 && lengthsOf(content.bare).some((length) => this.cutLengths.has(length));
    return isAtLimit ? CUT : toValue(content.bare);
  }
}
