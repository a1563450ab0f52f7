import type { ProgressUnit } from "../host/jobs.js";
import type { ExitCode } from "../report/types.js";

export interface Dropped {
  /** From the top of what was dropped. */
  path: string;
  file: File;
}

/** What the page asks of its worker. */
export interface Question {
  evidence: Dropped[];
  pins: string;
  disclosure: File[];
  seals: File[];
  sealers: File[];
  /** The policy, and the files that it names. */
  policy: File[];
}

export type Answer =
  | { type: "progress"; done: Record<ProgressUnit, number> }
  | { type: "report"; exitCode: ExitCode; body: string; document: string; json: string }
  | { type: "refusal"; message: string };
