/** What is kept of a span. It is plain data, so that any thread can make it. */

/** Arguments or a result: JSON text, a string as it was written, or why there is neither. */
export type Content =
  | { json: string; bare?: undefined; withheld?: undefined }
  | { json?: undefined; bare: string; withheld?: undefined }
  | { json?: undefined; bare?: undefined; withheld: string };

export interface Contents {
  arguments?: Content;
  result?: Content;
}

interface Noted {
  /** When it took effect: its span's start or end. */
  time: number;
  /** Its span's place in the file, counted from 0. A block counts from its own first span. */
  row: number;
  /** Its own place in the file, once it is in the table of notes. */
  number?: number;
}

export interface CallNote extends Noted {
  id: string | undefined;
  name: string | undefined;
  /** Equal for equal arguments. Undefined if they are not recorded. */
  fingerprint: number | undefined;
  contents?: Contents;
  /** About how much memory `contents` takes. */
  size?: number;
}

/** A model asked for a call. */
export interface Request extends CallNote {
  kind: "request";
  /** If its only argument is a string: that argument's name, which OpenInference leaves out of the tool's span. */
  loneName?: string;
  /** The fingerprint that such a span has if the string happens to be JSON. */
  loneFingerprint?: number;
  excuse?: Excuse;
  /** It is the span of a handoff, which answers the model's request for one, or else stands for it. */
  isHandoff?: boolean;
  /** It is in an agent's summary of its run, and so repeats a model's span, unless that was lost. */
  isEcho?: boolean;
}

/** A tool's span. `silent` is one with no result, from a producer that `pausesSilently`. */
export interface Run extends CallNote {
  kind: "run";
  ending: "returned" | "failed" | "invalid" | "paused" | "silent" | "unended";
  scope: string;
  error?: string;
  /** LangGraph's id of the interrupt that paused it. */
  interrupt?: string;
  /** Its arguments are one string without a name. */
  isBare?: boolean;
  /** Its producer `resumesFirst`. */
  mayResume?: boolean;
}

/** Why a call has no span. `invalid`: the framework would not run it. `hosted`: the model's provider ran it. `answer`: it only carried the run's answer. */
export type Excuse = "invalid" | "hosted" | "hosted-failed" | "answer";
export type Saying = "waiting" | "approved" | "changed" | "denied" | Excuse;

/** What the framework says of a call. */
export interface Word extends Noted {
  kind: "word";
  id: string;
  says: Saying;
  by?: string;
  /** The tool, where the word is an event of its own, and not a part of a history. */
  name?: string;
}

/** LangGraph stopped outside any tool, to ask about the calls of these tools. */
export interface Interrupt extends Noted {
  kind: "interrupt";
  tools: string[];
}

/** LangGraph went on, with an answer for each call, for each interrupt by its id, or for whichever is waiting. */
export interface Resume extends Noted {
  kind: "resume";
  decisions?: (Saying | undefined)[];
  byInterrupt: [string, Saying | undefined][];
  answer?: Saying;
}

/**
 * `turn`: a model was called. `blind`: it asked for calls that are not recorded. `mute`: its answer is not recorded.
 * `strange`: the span may be a call that we cannot read.
 */
export interface Sign extends Noted {
  kind: "turn" | "blind" | "mute" | "strange";
  /** For `strange`: the span's name, the tool that it names, and what is the matter with it. */
  name?: string;
  tool?: string;
  why?: string;
}

export type Note = Request | Run | Word | Interrupt | Resume | Sign;
