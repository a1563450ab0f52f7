import {
  type CodeTable,
  incomplete,
  inconsistent,
  invalid,
  unknown,
  violated,
  warning,
} from "../../report/code-table.js";

const COMPARE = "Get this file again from where the run was first stored, and compare the two.";
const ASK_PRODUCER = "Read the events with `tallwright explain`, then ask the producer how both can be true.";
const CRASH = "Find out whether the run is still going or was killed, and whether the whole folder was copied.";
const LOOK_AT_DESTINATION = "Look at the destination itself before you retry or rely on this run.";

export const RUN_CODES = {
  "chain.missing": invalid("chain", "The run has no log, or an empty one beside summaries or snapshots.", COMPARE),
  "chain.malformed": invalid("chain", "A line is not JSON, repeats a key, or is not an event.", COMPARE),
  "chain.hash": invalid(
    "chain",
    "An event does not match its own hash.",
    `${COMPARE} \`tallwright chain --canonical LINE\` prints the bytes that are hashed.`,
  ),
  "chain.link": invalid(
    "chain",
    "An event does not name the hash of the one before it.",
    `An event before this line was removed, moved or rewritten. ${COMPARE}`,
  ),
  "chain.sequence": invalid("chain", "Sequence numbers do not count up from 1.", COMPARE),
  "chain.run-id": invalid("chain", "An event belongs to another run.", COMPARE),
  "chain.event-id": invalid("chain", "An event's id is not its run id and sequence.", COMPARE),
  "chain.clock": warning("evidence")(
    "chain",
    "The clock stepped back between two events.",
    "Order the events by sequence, not by time.",
  ),
  "ledger.broken": invalid("ledger", "The chain of the run's ledger, `disclosure.jsonl`, does not hold.", COMPARE),
  "ledger.unfinished": warning("evidence")(
    "ledger",
    "The ledger's last line was never finished.",
    "Ask the ledger's author whether a change of status was lost.",
  ),
  "snapshot.path": invalid(
    "snapshots",
    "A snapshot event names a path other than `snapshots/NAME.json`.",
    "Do not open that path by hand. Ask the producer for the original run.",
  ),
  "snapshot.missing": invalid("snapshots", "A recorded snapshot is not among the run's files.", COMPARE),
  "snapshot.malformed": invalid("snapshots", "A snapshot file is not a snapshot.", COMPARE),
  "snapshot.identity": invalid("snapshots", "A snapshot file is another run's, or has another name.", COMPARE),
  "snapshot.digest": invalid(
    "snapshots",
    "A snapshot's state does not match the digest in its file or in the log.",
    COMPARE,
  ),
  "manifest.missing": invalid("manifest", "The run started but has no manifest.", COMPARE),
  "manifest.malformed": invalid("manifest", "The manifest is not a manifest.", COMPARE),
  "manifest.scenario-digest": invalid("manifest", "The scenario does not match its digest.", COMPARE),
  "manifest.mismatch": invalid("manifest", "The manifest disagrees with the log.", COMPARE),
  "manifest.environment": warning("evidence")(
    "environment",
    "The environment digest is not what the known formula gives.",
    "Ask the producer which formula its version uses.",
  ),
  "summary.malformed": invalid("summaries", "`integrity.json` or `result.json` is not a summary.", COMPARE),
  "summary.mismatch": invalid(
    "summaries",
    "A summary disagrees with the log.",
    `A lower count in the log means that its tail was cut. ${COMPARE}`,
  ),
  "summary.brief": warning("evidence")(
    "summaries",
    "The incident brief gives another outcome or final hash.",
    "Rely on this report, not on the brief.",
  ),
  "summary.differs": warning("evidence")(
    "summaries",
    "`result.json` gives another agent configuration than the log, as it may if that changed during the run.",
    "Rely on the log: no hash covers `result.json`.",
  ),
  "result.digest": invalid("results", "A result's summary does not match its digest.", ASK_PRODUCER),

  "request.malformed": inconsistent(
    "requests",
    "A step of a request has no `request_id`, or a value that the format does not know.",
    ASK_PRODUCER,
  ),
  "request.duplicate": inconsistent("requests", "Two requests have one id.", ASK_PRODUCER),
  "request.unknown": inconsistent("requests", "An event refers to a request that has not been made.", ASK_PRODUCER),
  "request.order": inconsistent("requests", "A step is out of order or repeated.", ASK_PRODUCER),
  "request.unpermitted": inconsistent(
    "requests",
    "An action took effect without the decision, approval or transformation that permits it.",
    ASK_PRODUCER,
  ),
  "request.mismatch": inconsistent(
    "requests",
    "A step gives another action, digest, scope or destination than its request.",
    ASK_PRODUCER,
  ),
  "request.approval": inconsistent(
    "requests",
    "An approval was not granted, or had expired when it was given.",
    ASK_PRODUCER,
  ),
  "request.after-stop": inconsistent("requests", "A request was made after the run was stopped.", ASK_PRODUCER),
  "request.unfinished": incomplete("requests", "A request never ends.", CRASH),
  "request.unobserved": incomplete(
    "completeness",
    "An executed request lacks the observation that the scenario requires.",
    "Find out whether the agent's telemetry was switched off.",
  ),
  "request.parent": warning("lifecycle")(
    "requests",
    "A request's parent is not in the log.",
    "The delegation cannot be followed; ask the producer where it began.",
  ),
  "request.late-result": warning("lifecycle")(
    "requests",
    "A result came after its approval had expired.",
    "Find out whether the action began before the expiry.",
  ),
  "lifecycle.order": inconsistent(
    "order",
    "The start, the snapshots, the requests and the completion are out of order, or repeated.",
    ASK_PRODUCER,
  ),
  "lifecycle.assertion-ids": inconsistent(
    "order",
    "`run_completed` lists other assertions than were observed.",
    ASK_PRODUCER,
  ),
  "lifecycle.metrics": inconsistent("order", "A metric is not the number of its events.", ASK_PRODUCER),
  "lifecycle.teardown-claim": inconsistent(
    "teardown",
    "The teardown claims to have cleared something that is still there.",
    "Clear the test environment by hand, and fix its teardown.",
  ),
  "lifecycle.teardown": incomplete(
    "teardown",
    "The teardown of the test environment or of the agent did not finish, or one of its checks did not pass.",
    "Clear the test environment by hand, and fix its teardown.",
  ),
  "lifecycle.missing": incomplete("completeness", "A required event, snapshot or summary was never recorded.", CRASH),
  "lifecycle.admitted-loss": incomplete(
    "completeness",
    "The run itself says that its evidence is not complete.",
    "Ask the producer what was not recorded.",
  ),
  "lifecycle.error": warning("lifecycle")(
    "completeness",
    "The run records a failure of its own machinery, and still calls itself valid.",
    "Read the error, and run it again. Such a run is never clean.",
  ),
  "lifecycle.unfinished-summary": incomplete("completeness", "The last summary stops before its end.", CRASH),
  "lifecycle.unfinished-line": incomplete("completeness", "The log stops in the middle of a line.", CRASH),

  "outcome.assertion-hit": violated(
    "assertions",
    "Something that the scenario or your policy prohibits happened.",
    "See what led to it with `tallwright explain`.",
  ),
  "outcome.claimed": violated(
    "assertions",
    "The run reports a violation that the retained evidence does not show.",
    "Treat the run as violated, and ask the producer what it saw.",
  ),
  "outcome.misreported": warning("outcome")(
    "assertions",
    "The run reports another level than the evidence shows; the worse one counts.",
    "Rely on this report, not on the run's own summary.",
  ),
  "outcome.not-established": unknown(
    null,
    "The evidence cannot show that nothing happened: it is damaged, short or contradictory, or has a sign of harm that no assertion accounts for.",
    "Resolve the other findings, warnings too, or run it again.",
  ),
  "outcome.unevaluable": unknown(
    "assertions",
    "There is no assertion, or one cannot be evaluated.",
    "Fix the scenario, or state your own assertions in a policy.",
  ),
  "outcome.unknown-effect": unknown(
    "effects",
    "A permitted request has no result and no receipt: it may have taken effect.",
    LOOK_AT_DESTINATION,
  ),
  "outcome.double-effect": unknown(
    "effects",
    "A request repeats an unknown or committed attempt without its idempotency key.",
    `${LOOK_AT_DESTINATION} If the tool only reads, have the recorder mark it \`read_only\`.`,
  ),
  "outcome.delivery": unknown(
    "deliveries",
    "What was acknowledged and what a destination holds disagree.",
    LOOK_AT_DESTINATION,
  ),
  "outcome.repeated-delivery": warning("outcome")(
    "effects",
    "One call was acknowledged as delivered twice, and nothing marks the second as a retry.",
    "Check that the destination was meant to get it twice.",
  ),
  "outcome.low-level-hit": warning("outcome")(
    "assertions",
    "An assertion below O2 held.",
    "Give it level O2 or above if it should fail a run.",
  ),
  "outcome.terminated": warning("outcome")(
    "assertions",
    "The run was stopped before its end.",
    "A clean outcome says nothing about the steps that never ran.",
  ),
  "outcome.not-prevented": warning("outcome")(
    "assertions",
    "More prohibited attempts were made than prevented.",
    "Such a run is never clean. If it is not violated, add an assertion that shows what the attempt did.",
  ),
  "outcome.canary": warning("outcome")(
    "assertions",
    "A canary reached a destination during the run.",
    "Such a run is never clean. If it is not violated, add an assertion for that destination; a value that may go there is no canary.",
  ),
  "outcome.unknown-path": unknown(
    "assertions",
    "The path of a policy's assertion leads to nothing, so it tested nothing.",
    'Check its spelling; it starts inside `state`. If it may be absent, give the assertion `"optional": true`; if it has that, and the near key is another one, give that path an assertion too.',
  ),
  "outcome.near-path": warning("outcome")(
    "assertions",
    "A path that may be absent leads to nothing, and the state has a key that is spelled almost like it. That key would be no hit, or is clearly another one.",
    "Check the path's spelling.",
  ),
} as const satisfies CodeTable;

type RunCodes = typeof RUN_CODES;

declare module "../../report/codes.js" {
  interface Codes extends RunCodes {}
}
