/** A run under `agent-run/1`, as the core sees it. */
import type { Evidence } from "../../../evidence/evidence.js";
import type { Context, Subject } from "../../../evidence/format.js";
import type { CheckId } from "../../../report/checks.js";
import { worstLevel } from "../../../report/verdicts.js";
import { storedName } from "../../../source/stored.js";
import { handingOver } from "../excerpt.js";
import type { RequestCounts } from "../fields.js";
import { proofEndOf } from "../proof-end.js";
import { actionsOf } from "./actions.js";
import { type Call, fateOf } from "./calls.js";
import { checkRecorded } from "./check-recorded.js";
import { CONTENT, CONTRACT } from "./contract.js";
import type { Declared } from "./declared.js";

const CHECKS: readonly CheckId[] = ["chain", "content", "contract", "requests", "order", "recording", "effects"];

function tally(calls: readonly Call[]): RequestCounts {
  const executed = calls.filter((call) => fateOf(call) === "executed");
  const refused = calls.filter((call) => fateOf(call) === "refused").length;
  return {
    executed: executed.length,
    transformed: executed.filter(({ decision }) => decision?.decision === "transform").length,
    not_executed: refused,
    unknown: calls.length - executed.length - refused,
  };
}

export async function evidenceOf(subject: Subject, declared: Declared, context: Context): Promise<Evidence> {
  const { findings, workplace } = context;
  const run = await checkRecorded(subject, declared, context);
  const { chain, trail, logName, opened, hits } = run;
  const isContent = (file: string): boolean => file === storedName(subject.pack, CONTENT);
  const others = subject.pack.files.filter((file) => file !== storedName(subject.pack, logName) && !isContent(file));
  return {
    id: chain.runId,
    heads: chain.finalHash === undefined ? [] : [chain.finalHash],
    headName: "final hash",
    variant: CONTRACT,
    established: run.established,
    // It has no assertions of its own, so only the reader or a doubtful retry gives it an outcome.
    required: hits || findings.has("unknown") ? ["evidence", "lifecycle", "outcome"] : ["evidence", "lifecycle"],
    checks: CHECKS.concat(run.isHandover ? "handover" : [], hits ? "assertions" : []),
    attributes: trail.attributes,
    fields: {
      run_id: chain.runId ?? null,
      contract: CONTRACT,
      scenario: null,
      profile: null,
      event_count: trail.events,
      final_hash: chain.finalHash ?? null,
      task_completed: null,
      requests: trail.followsRequests ? tally(trail.calls.list) : null,
      level: hits
        ? (worstLevel([...hits.map(({ level }) => level), findings.has("unknown") ? null : "O0"]) ?? null)
        : null,
      assertion_hits: (hits ?? []).map(({ assertion_id, level, description, sources }) => ({
        assertion_id,
        level,
        description,
        sources,
      })),
      snapshots: trail.snapshots.map(({ name, commitment, openedAt }) => ({
        name: name!,
        state_digest: commitment,
        holds: openedAt !== undefined,
      })),
    },
    actions: actionsOf(trail, run.content, workplace.host),
    content: opened === undefined ? undefined : { opened, total: trail.commitments.all.length },
    notCovered: run.established.lifecycle ? others : [],
    proofEnds: proofEndOf(chain, logName, findings),
    binding: { file: logName, entries: trail.events, isDetachable: isContent },
    ...handingOver(run, subject.pack, !findings.has("invalid"), workplace.host),
    beyondPin: () => others,
    open: async (own, choice) => (await import("./opening.js")).openContent(run, own, choice, findings, workplace.host),
  };
}
