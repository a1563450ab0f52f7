/** A handover: some actions of a subject, for a reader who should get nothing else. See docs/auditing.md. */
import type { Lifecycle } from "../report/types.js";
import type { NamedBytes } from "../source/tree.js";
import type { StatedFilter } from "./capabilities.js";

export const HANDOVER_SCHEMA = "evidence-handover/1";
/** The list of what was chosen. It lies beside the evidence. */
export const HANDOVER_LIST = "handover.json";
/** Its seal, which is checked like any other against the reader's keys. */
export const CARRIED_SEAL = "handover.seal.json";

/** All of it is the sender's word. */
export interface HandoverList {
  schema: typeof HANDOVER_SCHEMA;
  id: string;
  /** The folders of the records, where the evidence has one for each. */
  records?: string[];
  filter: StatedFilter;
  /** What it was chosen from, and for how many of those actions the filter could not be evaluated. */
  source: { actions: number; undecided: number; lifecycle: Lifecycle | null };
  actions: { id: string | null; name: string | null; time: string | null }[];
}

/** Something that belongs with a chosen action, or lies with it, and is not handed over. */
export interface LeftOut {
  name: string;
  /** Completes a sentence that begins with the name. */
  why: string;
}

export interface Excerpt {
  /** Named as in the subject's package. */
  files: NamedBytes[];
  records?: string[];
  /** Files of the package that the format did not write. They go along only if the sender asks. */
  attachments?: string[];
  left_out: LeftOut[];
  /** For the recipient: what the files are, and what they show of the actions that were not chosen. */
  note: string;
}

/** `chosen` are numbers of actions, counted from 1. */
export type Exporter = (chosen: readonly number[]) => Promise<Excerpt>;
