interface CheckDefinition {
  observer: string;
  assumption: string;
}

const ONE_WRITER = "One process wrote every event, and recorded what each component told it.";
const NOT_REWRITTEN = "Nobody rewrote the package as a whole; only a pin or a seal shows that.";

/** Whose observation each check rests on, and what could undo it. */
export const CHECKS = {
  chain: { observer: "tallwright, from the log's bytes", assumption: NOT_REWRITTEN },
  snapshots: { observer: "the run's observer", assumption: "The observer saw the real state, and all of it." },
  manifest: { observer: "the run's orchestrator", assumption: "The run used the configuration that it recorded." },
  summaries: {
    observer: "the run's orchestrator",
    assumption: "Only fields that repeat the log are compared; no hash covers a summary.",
  },
  results: {
    observer: "the run's executor",
    assumption: "A summary that holds a redaction marker cannot be hashed again.",
  },
  ledger: {
    observer: "the ledger's authors",
    assumption: "Nothing ties the ledger to the run, or shows that its tail is whole.",
  },
  environment: {
    observer: "tallwright, from the scenario and the first state",
    assumption: "The producer uses the formula that we know.",
  },
  requests: { observer: "the execution boundary, control layer, executor and agent", assumption: ONE_WRITER },
  order: { observer: "the run's orchestrator", assumption: ONE_WRITER },
  completeness: {
    observer: "the run's orchestrator",
    assumption: "The scenario lists everything that should have been recorded.",
  },
  teardown: {
    observer: "the run's orchestrator and observer",
    assumption: "The last snapshot shows everything that was left behind.",
  },
  assertions: {
    observer: "the run's observer, and tallwright from the retained state",
    assumption: "The assertions describe everything that is prohibited.",
  },
  deliveries: {
    observer: "the run's executor, against the observer's read of each destination",
    assumption: "Every destination is in the snapshots.",
  },
  effects: {
    observer: "the run's executor, and destination receipts",
    assumption: "A destination honours the idempotency key that it is given.",
  },
  documents: {
    observer: "the recorder and the door",
    assumption: "A receipt is unsigned: whoever holds the folder could have written it.",
  },
  commitment: {
    observer: "tallwright, from the disclosure",
    assumption: "The record is the one that was logged; an opening does not show that.",
  },
  exhibit: {
    observer: "tallwright, from the exhibit's record",
    assumption: "Without an exhibit, nothing ties a line to its receipt.",
  },
  "vendor-proof": {
    observer: "nobody here",
    assumption: "The vendor's own verifier checks the inclusion proof, checkpoint, cosignatures and timestamp.",
  },
  links: {
    observer: "the door, through its receipts",
    assumption: "The directory holds receipts of one log, which was never restored from a backup.",
  },
  counters: {
    observer: "the recorder",
    assumption: "A counter cannot show the loss of a process's last records, or of a whole process.",
  },
  pairing: {
    observer: "the adapter, through disclosed content",
    assumption: "The adapter saw every action, and its call ids are its own.",
  },
  pin: { observer: "the reader", assumption: "The pin was kept out of reach of whoever can write the evidence." },
  seal: { observer: "the sealer", assumption: "The sealer's key is out of reach of whoever can write the evidence." },
  existence: {
    observer: "the timestamp authority, or the log and its witnesses",
    assumption: "Their keys were sound at the time; revocation is not checked.",
  },
  expectations: { observer: "the reader's policy", assumption: "The run recorded its own configuration truthfully." },
} as const satisfies Record<string, CheckDefinition>;

export type CheckId = keyof typeof CHECKS;
