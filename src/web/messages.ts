/** What the page and its worker say to each other. */
import type { CaseView, SubjectView } from "../render/plain/case.js";
import type { Headline } from "../render/plain/headline.js";

export interface GivenFile {
  kind: "file";
  file: File;
}

export interface GivenFolder {
  kind: "folder";
  name: string;
  /** By their paths inside it. */
  files: Map<string, File>;
  /** Undefined where the browser does not tell of them. */
  emptyFolders: string[] | undefined;
  /** Chromium leaves out of a dropped folder, in silence, each name that Windows would refuse. */
  mayLackNames?: boolean;
}

export interface GivenPins {
  kind: "pins";
  text: string;
}

export type Given = GivenFile | GivenFolder | GivenPins;

/** Everything that a result depends on. */
export interface Question {
  given: Given[];
  showsContent: boolean;
  /** Of each subject. */
  mostActions: number;
}

/** What one thing that was given is taken for. */
export interface Listed {
  name: string;
  group: "evidence" | "trusted" | "unused";
  role: string;
  note?: string;
}

export interface Progress {
  bytes: number;
  totalBytes: number;
  subjects: number;
}

export type SavedForm = "html" | "json";

/** A worker is asked one question, and then only about its result. `script` is its own, to start helpers from. */
export type Request =
  | { type: "check"; question: Question; script: Blob }
  | { type: "open"; row: number }
  | { type: "save"; form: SavedForm };

/** `listed` is in the order of the question's `given`. A partial result lacks the actions, and the whole one follows. */
export type Answer =
  | { type: "progress"; progress: Progress; listed?: Listed[] }
  | { type: "result"; listed: Listed[]; view: CaseView; isPartial: boolean }
  | { type: "refusal"; listed?: Listed[]; headline: Headline }
  | { type: "opened"; row: number; view: SubjectView }
  | { type: "saved"; name: string; content: Blob };
