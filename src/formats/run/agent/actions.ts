import { type Action, type ActionField, type Actions, type Gap, Withheld } from "../../../evidence/action.js";
import type { Host } from "../../../host/host.js";
import type { EvidenceFile } from "../../../source/tree.js";
import { LOG } from "../files.js";
import { type Call, fateOf } from "./calls.js";
import type { Piece } from "./commitments.js";
import { CONTENT } from "./contract.js";
import type { Trail } from "./trail.js";
import { valueOfContent } from "./values.js";

const COMMITTED = ["arguments", "result", "resource", "destination", "error"] as const;
const BATCH = 1024;
const GONE: Withheld = new Withheld(`was deleted or withheld: no line of ${CONTENT} opens it`);
const NOT_TEXT: Withheld = new Withheld("is not a string");

/** An approval is of the arguments as they then were. */
function approverOf({ approval, decision }: Call): string | undefined {
  if (!approval?.approved) return "";
  return decision?.decision === "transform" && decision.line > approval.line ? undefined : approval.by;
}

function actionOf(call: Call, trail: Trail): Action {
  const action: Action = {
    id: call.id,
    session: trail.runId,
    time: call.time,
    name: call.action,
    fate: fateOf(call),
    place: { file: LOG, line: call.line },
    span: { start: call.line, end: call.endLine ?? Number.POSITIVE_INFINITY },
  };
  if (call.actor !== undefined) action.actor = call.actor;
  if (call.decision) [action.decision, action.decided_by] = [call.decision.decision, call.decision.by];
  if (call.approval?.approved === false) action.refused_by = call.approval.by;
  const approver = trail.records.includes("approvals") ? approverOf(call) : undefined;
  if (approver !== undefined) action.approved_by = approver;
  return action;
}

/** Content is read again, and opened again, so that only that of calls which overlap is in memory at once. */
async function* list(
  trail: Trail,
  file: EvidenceFile | undefined,
  host: Host,
  wanted: ReadonlySet<ActionField>,
  only: ReadonlySet<number> | undefined,
): AsyncGenerator<Action[]> {
  const calls = only ? trail.calls.list.filter((_, index) => only.has(index + 1)) : trail.calls.list;
  const fields = COMMITTED.filter((field) => wanted.has(field === "error" ? "result" : field));
  const chosen = only && new Set(calls.flatMap(({ pieces }) => Object.values(pieces)));
  const wants = (piece: Piece): boolean => (fields as string[]).includes(piece.field) && (chosen?.has(piece) ?? true);
  /** By the line that first opened it. */
  const contents = new Map<number | undefined, Uint8Array>();

  const filled = (call: Call): Action => {
    const action = actionOf(call, trail);
    for (const field of fields) {
      const piece = call.pieces[field];
      if (!piece) continue;
      const content = contents.get(piece.openedAt);
      const value = content ? valueOfContent(content) : GONE;
      contents.delete(piece.openedAt);
      if (field === "arguments" || field === "result") action[field] = value;
      else action[field] = typeof value === "string" || value instanceof Withheld ? value : NOT_TEXT;
    }
    return action;
  };

  let next = 0;
  function* readyBy(line: number): Generator<Action[]> {
    const isReady = (call: Call | undefined): boolean =>
      call !== undefined && fields.every((field) => (call.pieces[field]?.openedAt ?? 0) <= line);
    while (isReady(calls[next])) {
      const batch: Action[] = [];
      while (batch.length < BATCH && isReady(calls[next])) batch.push(filled(calls[next++]!));
      yield batch;
    }
  }

  yield* readyBy(0);
  for await (const readings of next < calls.length ? trail.commitments.read(file!, host, wants) : []) {
    for (const reading of readings)
      if (reading.piece && wants(reading.piece) && reading.piece.openedAt === reading.line)
        contents.set(reading.line, reading.opening.content);
    yield* readyBy(readings.at(-1)?.line ?? 0);
    if (next === calls.length) return;
  }
  yield* readyBy(Number.POSITIVE_INFINITY);
}

function gapsOf({ isCompleted, gapAt, breachAt }: Trail): Gap[] {
  return [
    !isCompleted && "the run was not completed",
    gapAt !== undefined && `a message went to the server unrecorded at line ${gapAt}`,
    breachAt !== undefined && `line ${breachAt} does not keep the contract`,
  ].flatMap((why) => (why ? { why } : []));
}

export function actionsOf(trail: Trail, file: EvidenceFile | undefined, host: Host): Actions {
  const unseen = "is not recorded: the run declares that its recorder sees";
  const noDecision = trail.records.includes("decisions") ? "is not recorded for this action" : `${unseen} no decisions`;
  return {
    list: (wanted, only) => list(trail, file, host, wanted, only),
    unrecorded: {
      decision: noDecision,
      decided_by: noDecision,
      approved_by: trail.records.includes("approvals")
        ? "is not known: the arguments were changed after the approval"
        : `${unseen} no approvals`,
    },
    gaps: gapsOf(trail),
    committed: COMMITTED,
    lacksContent: (number) => !Object.values(trail.calls.list[number - 1]!.pieces).some((piece) => piece?.openedAt),
  };
}
