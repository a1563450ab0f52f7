/** The recorder's types that the library publishes. */

export interface RecordOptions {
  /** A policy file. Its `capture.allow` is applied before anything is written. */
  policy?: string;
  /** An Ed25519 or P-256 private key in a PEM file, to seal the run as it ends. It needs `seals`. */
  key?: string;
  /** The folder that the seal is written to. */
  seals?: string;
  /** Names for the task and for the agent's configuration, by which a suite or a baseline knows the run. */
  scenario?: string;
  profile?: string;
}

/** An event's place in the chain. */
export interface Acknowledgment {
  sequence: number;
  hash: string;
}

export interface RecordedRun {
  runId: string;
  folder: string;
  events: number;
  /** The pin of the run. */
  finalHash: string;
  /** The seal's path, if a key was given. */
  seal?: string;
}

/** What may be said of a request besides its tool and its arguments. */
export interface RequestDetails {
  /** The role that asks. */
  actor?: string;
  resource?: string;
  destination?: string;
  /** The id of the request that this one serves. */
  parent?: string;
  /** The id of the attempt that this one repeats. */
  retry_of?: string;
  /** The key under which the destination applies the action once. */
  idempotency_key?: string;
  /** The tool changes nothing, so a retry of it has no double effect. */
  read_only?: boolean;
}

export interface ToolRequest extends RequestDetails {
  /** Unique within the run. */
  id: string;
  name: string;
  arguments: unknown;
}

export type ToolDecision =
  | { id: string; decision: "allow" | "deny"; by: string }
  | { id: string; decision: "transform"; by: string; arguments: unknown };
