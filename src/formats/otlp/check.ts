import type { ActionField, Actions } from "../../evidence/action.js";
import type { Evidence } from "../../evidence/evidence.js";
import type { Context, Subject } from "../../evidence/format.js";
import { ascending } from "../../report/collections.js";
import { count, listed } from "../../report/phrases.js";
import { Refusal } from "../../report/refusal.js";
import { TraceAccount } from "../trace/account.js";
import { TraceFile } from "../trace/file.js";
import { ActionMaker } from "./actions.js";
import { CallTable } from "./call-table.js";
import { firstWhere } from "./columns.js";
import { Forest } from "./forest.js";
import { Holes } from "./holes.js";
import { fromFile, fromMemory, HELD_CONTENT, type Listed } from "./listing.js";
import { NoteTable } from "./note-table.js";
import { Role } from "./producers.js";
import type { BlockSpans } from "./read-block.js";
import { blocksOf } from "./read-file.js";
import type { Wanted } from "./reading.js";
import { sessionsOf } from "./sessions.js";
import { SpanTable } from "./span-table.js";
import { placeCalls } from "./timing.js";

const UNRECORDED: Actions["unrecorded"] = {
  arguments: "is not recorded; turn on the instrumentation's capture of content",
  approved_by: "is not recorded: the trace names no approver",
  decision: "is not recorded: the trace has no approval for this call",
};

/** All that the first reading of the file leaves. */
class Gathered {
  readonly table: SpanTable = new SpanTable();
  readonly notes: NoteTable;
  readonly services: Set<string> = new Set();
  readonly models: Set<string> = new Set();
  readonly cutLengths: Set<number> = new Set();
  cutAt: number | undefined = undefined;
  doubt: BlockSpans["doubt"] = undefined;
  readonly roles: Set<Role> = new Set();

  constructor(held: number) {
    this.notes = new NoteTable(this.table, held);
  }

  add({ rows, notes, services, models, cutLengths, doubt, fault }: BlockSpans): void {
    for (const note of notes) note.row += this.table.size;
    for (const row of rows) {
      this.table.add(row);
      this.roles.add(row.role);
    }
    for (const note of notes) this.notes.add(note);
    for (const service of services) this.services.add(service);
    for (const model of models) this.models.add(model);
    for (const length of cutLengths) this.cutLengths.add(length);
    this.doubt ??= doubt;
    this.cutAt ??= fault?.line;
  }
}

function nothingToJudge(file: string, { table, cutAt }: Gathered): Refusal {
  if (table.size === 0 && cutAt !== undefined)
    return new Refusal("input.unreadable", `${file} is cut short before the end of its first batch of spans`, {
      file,
      line: cutAt,
    });
  const message =
    table.size === 0
      ? "is OTLP with no spans; logs and metrics are not read, so export the agent's traces"
      : `has ${count(table.size, "span")}, none in the GenAI conventions, OpenInference, OpenLLMetry or Vercel's attributes; turn on the framework's instrumentation`;
  return new Refusal("input.unsupported", `${file} ${message}`, { file });
}

function wantedOf(fields: ReadonlySet<ActionField> | undefined): Wanted {
  return { arguments: fields?.has("arguments") === true, result: fields?.has("result") === true };
}

/** All of them, so that a policy which expects one is not met by a file that has others too. */
function together(names: ReadonlySet<string>): string | undefined {
  return names.size === 0 ? undefined : listed([...names].sort(ascending));
}

/** `held` is how many characters of content may be kept in memory. */
export async function checkOtlp(subject: Subject, context: Context, held: number = HELD_CONTENT): Promise<Evidence> {
  const { workplace } = context;
  const file = await TraceFile.open(subject, workplace.host);
  const wanted = wantedOf(context.wanted);
  const gathered = new Gathered(held);
  for await (const block of blocksOf(file, wanted, workplace)) gathered.add(block);
  const { table, notes, roles, cutAt, doubt } = gathered;
  const hasWork = roles.has(Role.Agent) || roles.has(Role.Model) || roles.has(Role.Tool);
  if (!hasWork && !roles.has(Role.Step)) throw nothingToJudge(file.name, gathered);

  const origin = `otlp ${table.traces.at(0)} ${table.id.at(0)} ${table.start.at(0)}`;
  const forest = new Forest(table);

  const account = new TraceAccount(file, context);
  if (cutAt !== undefined)
    account.lacks("trace.unfinished", "the file ends in the middle of a batch, whose spans are not read", {
      line: cutAt,
    });
  if (doubt) account.lacks("trace.missing-part", doubt.why, { line: doubt.line });
  // A framework may write a whole trace as it builds an agent, so such a file can have no orphan.
  if (!hasWork) account.lacks("trace.missing-part", "no span is of an agent's run, a model's turn or a tool's call");
  const holes = new Holes(table, account, roles.has(Role.Tool));
  holes.inTrees(forest);
  table.forgetLinks();
  const calls = new CallTable(notes);
  let sessionCount = 0;
  for (const session of sessionsOf(notes, table, forest)) {
    sessionCount++;
    holes.inSession(session);
    calls.addSession(placeCalls(session, table));
  }
  holes.inTheRest();

  const order = calls.inOrder();
  const maker = new ActionMaker(file.name, table, forest.actor, gathered.cutLengths);
  const list: Actions["list"] = (fields, only) => {
    const chosen = only ? order.filter((_, at) => only.has(at + 1)) : order;
    const asked: Listed = {
      length: chosen.length,
      sourceOf: (at) => calls.sourceOf(chosen[at]!),
      firstNoteFrom: (line) => firstWhere(notes.size, (note) => notes.lineOf(note) >= line),
      sizeOf: (note) => notes.contentSize.at(note),
      make: (at, contents) => maker.make(calls.at(chosen[at]!), contents, fields.has("time")),
    };
    const needed = wantedOf(fields);
    const isAtHand = (part: keyof Wanted): boolean => !needed[part] || (wanted[part] && notes.contents !== undefined);
    if (isAtHand("arguments") && isAtHand("result")) return fromMemory(asked, notes.contents);
    const lines = chosen.map((call) => notes.lineOf(calls.sourceOf(call))).sort();
    const needs = (first: number, last: number): boolean =>
      (lines[firstWhere(lines.length, (at) => lines[at]! >= first)] ?? Number.POSITIVE_INFINITY) <= last;
    return fromFile(asked, () => blocksOf(file, needed, workplace, needs), held);
  };
  return account.evidence({
    origin,
    scenario: together(forest.topAgents) ?? together(gathered.services),
    profile: together(gathered.models),
    sessionCount,
    actionCount: order.length,
    actions: { list, unrecorded: UNRECORDED, endsSession: (number) => calls.endsSession(order[number - 1]!) },
    finished: "every span has ended and has its parent",
  });
}
