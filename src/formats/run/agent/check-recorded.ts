import type { Context, Subject } from "../../../evidence/format.js";
import { HANDOVER_LIST } from "../../../evidence/handover.js";
import { TextMap } from "../../../report/collections.js";
import type { Findings } from "../../../report/findings.js";
import { brief, count, grouped, listed } from "../../../report/phrases.js";
import { Refusal } from "../../../report/refusal.js";
import type { Verdict } from "../../../report/types.js";
import { storedName } from "../../../source/stored.js";
import type { EvidenceFile, Package } from "../../../source/tree.js";
import type { Chain } from "../chain.js";
import { labDocumentsIn } from "../detect.js";
import { LOG } from "../files.js";
import type { FoundHit } from "../hits.js";
import { type Call, describe, hasEnded } from "./calls.js";
import { checkContent, contentFile } from "./check-content.js";
import type { Piece } from "./commitments.js";
import { CONTRACT } from "./contract.js";
import type { Declared } from "./declared.js";
import { readTrail } from "./read-trail.js";
import { checkRetries, findSettlers, sameCalls } from "./retries.js";
import type { Trail } from "./trail.js";

/** A run under `agent-run/1`, once it has been checked. */
export interface RecordedRun {
  logName: string;
  chain: Chain;
  trail: Trail;
  established: Partial<Record<Verdict, string>>;
  content?: EvidenceFile | undefined;
  /** How many commitments were opened; undefined if the command does not open them. */
  opened?: number;
  /** Whether it has the list of a handover. */
  isHandover?: boolean;
  /** Of the reader's assertions; undefined if there are none. */
  hits?: FoundHit[];
}

/** A contract that was edited in place is damage, which the chain has reported. */
function requireKnown(contract: unknown, chain: Chain, file: string): void {
  if (contract === CONTRACT || chain.brokenAt === 1) return;
  const message = `the run declares the contract ${brief(JSON.stringify(contract))}; only ${CONTRACT} is supported`;
  throw new Refusal("input.unsupported", message, { file, line: 1 });
}

function checkLogEnd({ chain, trail, logName }: RecordedRun, findings: Findings): void {
  const { unfinished } = chain;
  if (unfinished && trail.isCompleted)
    chain.fail("chain.malformed", `The last line ${unfinished.problem}.`, unfinished.line);
  else if (unfinished) {
    const message = `The last line has no end, as when its writer is killed, and ${unfinished.problem}.`;
    findings.add("lifecycle.unfinished-line", message, { file: logName, line: unfinished.line });
  }
  findings.checked("chain", `${count(trail.events, "event")} hashed, each linked to the one before`);
}

function checkRequests({ calls }: Trail, settlers: ReadonlyMap<Call, Call>, findings: Findings): void {
  for (const call of calls.list) {
    if (hasEnded(call) || settlers.has(call)) continue;
    findings.add("request.unfinished", () => `${describe(call)} never gets a result.`, { file: LOG, line: call.line });
  }
  findings.checked("requests", `${count(calls.list.length, "request")} followed to the end`);
}

async function checkCompleteness(trail: Trail, pack: Package, { asked, findings, workplace }: Context): Promise<void> {
  const required = new Set(["run_completed", ...(asked.take("required_events") ?? [])]);
  const missing = [...required].filter((type) => !trail.counts.has(type)).map((type) => `a ${type} event`);
  if (missing.length > 0) findings.add("lifecycle.unrecorded", `The run lacks ${listed(missing, 12)}.`, { file: LOG });
  for (const file of await labDocumentsIn(pack, workplace.host))
    findings.add("contract.lab-file", `The log declares ${CONTRACT}, but ${file} is a laboratory run's.`, { file });
  findings.checked("contract", `every event is one that ${CONTRACT} allows`);
  findings.checked("order", "the start, the requests and the completion come in order");
  findings.checked("recording", "the run was completed, with no gap");
}

/** Every check of the contract, in order. A narrower scope leaves steps out, and establishes no verdict that needs them. */
export async function checkRecorded(
  { pack, onlyFile }: Subject,
  { log, contract }: Declared,
  context: Context,
): Promise<RecordedRun> {
  const { scope, asked, findings, workplace } = context;
  const { host } = workplace;
  const logName = onlyFile ?? LOG;
  const { chain, trail } = await readTrail(log, logName, context);
  const run: RecordedRun = { logName, chain, trail, established: {} };
  const agreed = count(trail.events, "event agrees with its hash", "events agree with their hashes");
  requireKnown(contract, chain, logName);
  checkLogEnd(run, findings);
  if (onlyFile) run.established.evidence = `${agreed}; only this log was read`;
  if (scope === "chain") return run;

  const same = sameCalls(trail.calls.list, host);
  const states = new TextMap<Uint8Array>();
  const onOpened = (piece: Piece, content: Uint8Array): void => {
    same.note(piece, content);
    if (typeof piece.name === "string" && piece.field === "state" && asked.has("assertions"))
      states.set(piece.name, content);
  };
  run.content = await contentFile(pack, findings, host);
  run.opened = await checkContent(run.content, trail, chain.brokenAt === undefined, onOpened, findings, host);
  if (!trail.followsRequests) return run;

  const calls = trail.calls.list;
  const settlers = findSettlers(calls);
  checkRequests(trail, settlers, findings);
  if (scope === "correlate") return run;

  if (storedName(pack, HANDOVER_LIST) && chain.brokenAt === undefined)
    run.isHandover = await (await import("./check-handover.js")).checkHandover(pack, calls, findings, host);
  await checkCompleteness(trail, pack, context);
  run.established.evidence = `${agreed}; ${grouped(run.opened)} of ${count(trail.commitments.all.length, "commitment")} opened`;
  run.established.lifecycle = `started, ${count(calls.length, "request")} ended, completed`;
  if (scope === "lifecycle") return run;

  checkRetries(calls, settlers, same.of, findings);
  const reads = calls.filter(({ read_only }) => read_only).length;
  const taken = reads > 0 ? `, of which ${grouped(reads)} declared read-only` : "";
  findings.checked("effects", `no unprotected retry among ${count(calls.length, "request")}${taken}`);
  const assertions = asked.take("assertions");
  if (!assertions) return run;
  run.hits = (await import("./assertions.js")).checkAssertions(assertions, states, trail, findings);
  run.established.outcome = `no hit on ${count(assertions.length, "assertion")}`;
  return run;
}
