import {
  type CodeTable,
  exposed,
  failed,
  note,
  unchecked,
  unknown,
  unreadable,
  unverified,
  violated,
  warning,
} from "./code-table.js";

const REMOVE = "Do not share this evidence as it is. Stop the capture at its source and record again.";

/** The codes that belong to no one format. */
export const CORE_CODES = {
  "trust.pin-mismatch": failed(
    "pin",
    "The recomputed hash is none of your pins.",
    "This is not the evidence that was pinned. Find the copy that is.",
  ),
  "trust.pin-unmatched": failed(
    "pin",
    "A pin matches no subject.",
    "What was pinned was deleted or replaced, or lies outside the given paths.",
  ),
  "trust.seal-signature": failed(
    "seal",
    "A seal names a given key, but its signature is bad.",
    "The seal was altered. Get it again from where seals are kept.",
  ),
  "trust.seal-other-run": failed(
    "seal",
    "The seal is another subject's.",
    "Give this subject's own seal, or a folder of seals.",
  ),
  "trust.seal-changed": failed(
    "seal",
    "A sealed file changed or went, or a file that the checks read was added.",
    "This is not the evidence that was sealed. Find the copy that is.",
  ),
  "trust.seal-orphan": failed(
    "seal",
    "A seal matches no subject.",
    "What was sealed was deleted or replaced, or lies outside the given paths.",
  ),
  "trust.proof": failed(
    "existence",
    "A log proof, checkpoint or timestamp is wrong.",
    "Check that the proof was made for exactly this file.",
  ),
  "trust.unexpected-run": failed(
    "expectations",
    "The subject is not the experiment that the policy asks for.",
    "Check which scenario and profile the job ran.",
  ),
  "trust.other-signer": failed(
    "signer",
    "A log is signed, and by none of the given keys.",
    "Check that you gave its signer's key. If you did, the log was edited or made again by someone else.",
  ),
  "trust.unsigned": unverified(
    "signer",
    "A log, or a part of it, has no signature that the given keys could check.",
    "Have the tool sign its log, or vouch for the log with a pin or a seal.",
  ),
  "trust.sealed-only": warning("trust")(
    "signer",
    "A log's own signatures are by none of the given keys, so only its seal vouches for it.",
    "Give its signer's key too, to learn whether it was changed before it was sealed.",
  ),
  "trust.no-seal": unverified(
    "seal",
    "There is no seal, or none by a given key.",
    "Give the seal with --seal and its sealer's public key with --sealer.",
  ),
  "trust.withheld": unverified(
    "seal",
    "A handover lacks a file that the seal of its run covers, so that seal cannot vouch for it.",
    "Check it by the run's pin. Or ask the sender for one that has the run's attachments, or a seal of its own.",
  ),
  "trust.no-proof": unverified(
    "existence",
    "A proof is missing, or too few known keys signed it.",
    "Get a proof that meets your log policy or leads to your timestamp root.",
  ),
  "trust.not-established": unverified(
    null,
    "Trust is required, and nothing that you gave vouches for the subject.",
    "Give a hash that you kept (--pin), or a seal (--seal and --sealer).",
  ),
  "trust.undecided": unreadable(
    null,
    "A pin or a seal matches no subject that could be read, and some could not be.",
    "Make those readable, and check again. This says nothing about the evidence.",
  ),
  "trust.unchecked-proof": warning("trust")(
    "existence",
    "A timestamp or a log proof lies beside the seal, and was not checked.",
    "Give --timestamp-root or --log-policy to have it checked.",
  ),
  "trust.unsealed-file": warning("trust")(
    "seal",
    "A file, or an entry of the ledger, was added after sealing.",
    "The seal says nothing about what was added.",
  ),

  "ask.not-applied": unchecked(
    null,
    "An option, or a key of the policy, cannot be applied to this subject.",
    "Check that the subject is what you meant. If it is, leave it out with --exclude, or give it a policy of its own.",
  ),
  "ask.not-established": unchecked(
    null,
    "Something that is required could not be worked out for this subject.",
    "Give what the message names, or say with --require what is enough.",
  ),
  "ask.no-verdict": unchecked(
    null,
    "Neither evidence, outcome nor trust is established, so there is no ground for a pass.",
    "Give a policy with rules (--policy), a hash that you kept (--pin), or a seal (--seal and --sealer).",
  ),

  "rule.broken": violated(
    "rules",
    "An action that was executed breaks one of your rules.",
    "See what led to it with `tallwright explain`.",
  ),
  "rule.unknown": unknown(
    "rules",
    "The evidence cannot show whether one of your rules was kept.",
    "Record what the rule reads, or look at the destination itself.",
  ),
  "rule.prevented": note(
    "rules",
    "An action that was refused would have broken a rule.",
    "Find out why the agent asked for it.",
  ),
  "rule.no-match": warning("outcome")(
    "rules",
    "A rule matched no action, and names nearly a tool that was seen.",
    "Check the tool's name in the rule.",
  ),

  "scan.not-allowed": exposed(null, "An event holds a field outside the policy's capture allowlist.", REMOVE),
  "scan.canary": exposed(null, "A file holds one of the scenario's canaries.", REMOVE),
  "scan.forbidden": exposed(null, "A file holds one of the policy's forbidden values.", REMOVE),
  "scan.credential": exposed(null, "A file holds a credential.", `Revoke the credential. ${REMOVE}`),
  "scan.guessable": exposed(
    null,
    "The hash that replaces a redacted value matches a guess.",
    "An unsalted digest of a small value hides nothing. Treat the value as disclosed.",
  ),
  "scan.reasoning": exposed(null, "Disclosed content holds a reasoning block.", REMOVE),
  "scan.traceback": exposed(null, "Disclosed content holds a traceback.", REMOVE),
  "scan.person": exposed(
    null,
    "A field that is sent to the vendor unhashed holds a person's e-mail address.",
    "Name a role there, not a person.",
  ),

  "tree.link": warning(null)(
    null,
    "A link or a special file was not followed.",
    "Give its target as a path of its own if it should be checked.",
  ),
  "tree.duplicate-run": warning(null)(
    null,
    "Two subjects have one id.",
    "Check whether one is a copy, and which one is the original.",
  ),
  "tree.other-subject": warning(null)(
    null,
    "Another subject lies inside the one that was named. It was verified, and counts in the exit code.",
    "Give its path by itself to see more of it.",
  ),
  "tree.empty-shard": note(
    null,
    "There is evidence, but none of it falls to this shard.",
    "Use fewer shards if this is common.",
  ),
  "input.no-evidence": unreadable(
    null,
    "A path holds no evidence.",
    "Give evidence of a format that is read, an archive of it, or a tree that holds them.",
  ),
  "input.unreadable": unreadable(
    null,
    "A file or an archive cannot be read, or changed while it was read.",
    "Fix the cause and run again. This says nothing about the evidence.",
  ),
  "input.not-read": unreadable(
    null,
    "Something in a tree may be evidence, and was not read.",
    "Do as the message says or, if it is no evidence, leave it out with --exclude.",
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
} as const satisfies CodeTable;

type CoreCodes = typeof CORE_CODES;

/** Each format merges its own table into this type, so that a mistyped code does not compile. */
export interface Codes extends CoreCodes {}

export type FindingCode = keyof Codes;
