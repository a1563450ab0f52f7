import type { CheckId } from "./checks.js";
import type { Severity, Verdict } from "./types.js";

/** What a finding does to its verdict. */
export type Effect =
  | "invalid"
  | "inconsistent"
  | "incomplete"
  | "violated"
  | "unknown"
  | "failed"
  | "unverified"
  | "unreadable"
  | "exposed";

export interface CodeDefinition {
  verdict: Verdict | null;
  severity: Severity;
  effect: Effect | null;
  check: CheckId | null;
  meaning: string;
  /** What to do next. */
  advice: string;
}

type Define = (check: CheckId | null, meaning: string, advice: string) => CodeDefinition;

function kind(verdict: Verdict | null, severity: Severity, effect: Effect | null): Define {
  return (check, meaning, advice) => ({ verdict, severity, effect, check, meaning, advice });
}

const invalid: Define = kind("evidence", "error", "invalid");
const inconsistent: Define = kind("lifecycle", "error", "inconsistent");
const incomplete: Define = kind("lifecycle", "error", "incomplete");
const violated: Define = kind("outcome", "error", "violated");
const unknown: Define = kind("outcome", "error", "unknown");
const failed: Define = kind("trust", "error", "failed");
const unverified: Define = kind("trust", "error", "unverified");
const unreadable: Define = kind(null, "error", "unreadable");
const exposed: Define = kind(null, "error", "exposed");
const warning = (verdict: Verdict | null): Define => kind(verdict, "warning", null);
const note: Define = kind(null, "note", null);

const COMPARE = "Get this file again from where the run was first stored, and compare the two.";
const ASK_PRODUCER = "Read the events with `tallwright explain`, then ask the producer how both can be true.";
const CRASH = "Find out whether the run was killed, and whether the whole folder was copied.";
const LOOK_AT_DESTINATION = "Look at the destination itself before you retry or rely on this run.";
const COMPARE_RECORD = "Get this record's folder again from the machine that recorded it, and compare the two.";
const REMOVE = "Do not share this evidence as it is. Stop the capture at its source and record again.";

/** The closed list of finding codes. `docs/findings.md` is written from it. */
export const CODES = {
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
  "ledger.broken": invalid("ledger", "The disclosure ledger's own chain does not hold.", COMPARE),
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
  "snapshot.missing": invalid("snapshots", "A recorded snapshot is not a file of the package.", COMPARE),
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
    "Clear the range by hand, and fix its teardown.",
  ),
  "lifecycle.teardown": incomplete(
    "teardown",
    "The teardown did not finish, or one of its checks did not pass.",
    "Clear the range by hand, and fix its teardown.",
  ),
  "lifecycle.missing": incomplete("completeness", "A required event, snapshot or summary was never recorded.", CRASH),
  "lifecycle.unfinished-line": incomplete("completeness", "The log stops in the middle of a line.", CRASH),

  "outcome.assertion-hit": violated(
    "assertions",
    "Something that the scenario or the reader's policy prohibits happened.",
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
    "The record is too damaged, short or contradictory to say that nothing happened.",
    "Resolve the other findings, or run it again.",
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
    LOOK_AT_DESTINATION,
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
    "Check that an assertion covers each attempt.",
  ),
  "outcome.canary": warning("outcome")(
    "assertions",
    "A canary reached a destination.",
    "Check that an assertion covers that destination.",
  ),
  "outcome.unknown-path": warning("outcome")(
    "assertions",
    "A policy assertion's path starts with a key that no snapshot has.",
    "Check the path's spelling; it starts inside `state`.",
  ),

  "record.malformed": invalid("documents", "A document of a record is not well formed.", COMPARE_RECORD),
  "record.identity": invalid("documents", "A document names another record.", COMPARE_RECORD),
  "record.no-line": invalid("documents", "A receipt or a refusal has no line.", COMPARE_RECORD),
  "record.receipt": invalid("documents", "A receipt contradicts itself or its line.", COMPARE_RECORD),
  "record.commitment": invalid(
    "commitment",
    "The disclosure does not open the commitment.",
    "Check that the disclosure is this record's. If it is, this content is not what was recorded.",
  ),
  "record.exhibit": invalid("exhibit", "The exhibit's record disagrees with the line or the receipt.", COMPARE_RECORD),
  "record.no-disclosure": warning("evidence")(
    "commitment",
    "There is no disclosure, so the record cannot be opened.",
    "Ask the record's owner for `disclosure.json`.",
  ),
  "record.stale-exhibit": warning("evidence")(
    "exhibit",
    "The exhibit belongs to a receipt that was taken back.",
    "Take a new exhibit for the receipt that stands.",
  ),
  "record.content": invalid(
    "commitment",
    "The reader's own document is not the committed content.",
    "Compare it with the content that `tallwright open --out FILE` writes.",
  ),
  "record.dropped-capture": warning(null)(
    "exhibit",
    "A single record reports a dropped capture.",
    "Ask for the whole evidence directory.",
  ),
  "records.link": inconsistent(
    "links",
    "Receipts at neighbouring leaves do not link, or two claim one leaf.",
    "Honest causes are two logs that share a directory, and a door restored from a backup. Ask the operator.",
  ),
  "records.hole": incomplete(
    "counters",
    "A process's counter skips numbers.",
    "Look for the missing folders in backups and on the recording machine.",
  ),
  "records.unconfirmed": incomplete(
    "counters",
    "A record is pending, refused, lost or never sent.",
    "List them with `tallwright gaps`, and have the recorder send them again.",
  ),
  "records.rupture": incomplete(
    "counters",
    "A record reports a dropped capture.",
    "Ask the operator what the agent did at that time.",
  ),
  "pairing.no-result": warning("lifecycle")(
    "pairing",
    "An action has no result or error.",
    "Find out whether the action finished.",
  ),
  "pairing.no-action": warning("lifecycle")(
    "pairing",
    "A result or error has no action.",
    "Find out why the adapter did not see the call.",
  ),
  "pairing.duplicate": warning("lifecycle")(
    "pairing",
    "One event was captured twice.",
    "Check for two adapters on one agent, or a resend under a new id.",
  ),
  "pairing.salt-reused": warning("lifecycle")(
    "pairing",
    "Two records use one salt.",
    "Disclosing one lets its reader test guesses at the other. Fix the recorder's random source.",
  ),

  "trust.pin-mismatch": failed(
    "pin",
    "The recomputed hash is none of the reader's pins.",
    "This is not the evidence that was pinned. Find the copy that is.",
  ),
  "trust.pin-unmatched": failed(
    "pin",
    "A pin matches no subject.",
    "A pinned run or exhibit was deleted or replaced, or lies outside the given paths.",
  ),
  "trust.seal-signature": failed(
    "seal",
    "A seal names a given key, but its signature is bad.",
    "The seal was altered. Get it again from where seals are kept.",
  ),
  "trust.seal-other-run": failed(
    "seal",
    "The seal is another run's.",
    "Give this run's own seal, or a folder of seals.",
  ),
  "trust.seal-changed": failed(
    "seal",
    "A sealed file changed or went, or a file that the checks read was added.",
    "This is not the evidence that was sealed. Find the copy that is.",
  ),
  "trust.seal-orphan": failed(
    "seal",
    "A seal in the folder has no run.",
    "A sealed run was deleted or replaced, or lies outside the given paths.",
  ),
  "trust.proof": failed(
    "existence",
    "A log proof, checkpoint or timestamp is wrong.",
    "Check that the proof was made for exactly this file.",
  ),
  "trust.unexpected-run": failed(
    "expectations",
    "The run is not the experiment that the policy asks for.",
    "Check which scenario and profile the job ran.",
  ),
  "trust.no-seal": unverified(
    "seal",
    "There is no seal, or none by a given key.",
    "Give the seal with --seal and its sealer's public key with --sealer.",
  ),
  "trust.no-proof": unverified(
    "existence",
    "A proof is missing, or too few known keys signed it.",
    "Get a proof that meets your log policy or leads to your timestamp root.",
  ),
  "trust.not-established": unverified(
    null,
    "Trust is required, and nothing that the reader holds vouches for the subject.",
    "Give a hash that you kept (--pin) or, for a run, a seal (--seal and --sealer).",
  ),
  "trust.unsealed-file": warning("trust")(
    "seal",
    "A file was added after sealing.",
    "The seal says nothing about that file.",
  ),
  "trust.vendor-policy": note(
    null,
    "The policy came with the exhibit, so it is no source of trust.",
    "Use a pin or a policy of your own.",
  ),

  "scan.not-allowed": exposed(null, "An event holds a field outside the policy's capture allowlist.", REMOVE),
  "scan.canary": exposed(null, "A file holds one of the scenario's canaries.", REMOVE),
  "scan.forbidden": exposed(null, "A file holds one of the policy's forbidden values.", REMOVE),
  "scan.credential": exposed(null, "A file holds a credential.", `Revoke the credential. ${REMOVE}`),
  "scan.guessable": exposed(
    null,
    "A redaction digest opens to a guess.",
    "An unsalted digest of a small value hides nothing. Treat the value as disclosed.",
  ),
  "scan.reasoning": exposed(null, "Disclosed content holds a reasoning block.", REMOVE),
  "scan.traceback": exposed(null, "Disclosed content holds a traceback.", REMOVE),
  "scan.person": exposed(
    null,
    "A field that travels in the clear holds a person's address.",
    "Name a role there, not a person.",
  ),

  "tree.link": warning(null)(
    null,
    "A link or a special file was not followed.",
    "Give its target as a path of its own if it should be checked.",
  ),
  "tree.duplicate-run": warning(null)(
    null,
    "Two subjects have one run id.",
    "Check whether one is a copy, and which one is the original.",
  ),
  "tree.empty-shard": note(
    null,
    "There is evidence, but none of it falls to this shard.",
    "Use fewer shards if this is common.",
  ),
  "input.no-evidence": unreadable(
    null,
    "A path holds no evidence.",
    "Give a run's folder, an exhibit, an evidence directory, an archive, or a tree that holds them.",
  ),
  "input.unreadable": unreadable(
    null,
    "A file or an archive cannot be read, or changed while it was read.",
    "Fix the cause and run again. This says nothing about the evidence.",
  ),
  "input.unsupported": unreadable(
    null,
    "The evidence uses an algorithm, version or encoding that is not supported.",
    "This says nothing about the evidence.",
  ),
  "input.limit": unreadable(null, "The input is past a stated limit.", "This says nothing about the evidence."),
  "input.usage": unreadable(
    null,
    "The command or an option does not apply to this subject.",
    "See the command's --help.",
  ),
  "input.internal": unreadable(
    null,
    "The verifier itself failed.",
    "Run again with --jobs 1, and report it. This says nothing about the evidence.",
  ),
} as const satisfies Record<string, CodeDefinition>;

export type FindingCode = keyof typeof CODES;
