/** All that the page knows. A result belongs to one question, and is gone as soon as the question changes. */
import type { CaseView, SubjectView } from "../../render/plain/case.js";
import type { Headline } from "../../render/plain/headline.js";
import type { Answer, Given, Listed, Progress, Question } from "../messages.js";

/** One line of the list. A folder has no `given` until it has been listed. */
export interface Entry {
  id: number;
  name: string;
  given?: Given;
  /** Why a folder could not be listed. */
  problem?: string;
}

export type Outcome =
  | { type: "none" }
  | { type: "checking"; progress?: Progress }
  | { type: "cancelled" }
  | { type: "refusal"; headline: Headline }
  | { type: "result"; view: CaseView; isPartial: boolean; opened: ReadonlyMap<number, SubjectView> };

export interface State {
  entries: readonly Entry[];
  showsContent: boolean;
  mostActions: number;
  /** What is being answered, or was. Undefined while the list is empty or unfinished, and after Cancel. */
  question: Question | undefined;
  /** What each entry was taken for, by its id. */
  listed: ReadonlyMap<number, Listed>;
  outcome: Outcome;
  /** By their places among all rows. */
  openRows: ReadonlySet<number>;
  filter: { text: string; hidesPassed: boolean; most: number };
  notice: string | undefined;
}

export type Action =
  | { type: "add"; entries: Entry[] }
  | { type: "settle"; id: number; given?: Given; problem?: string }
  | { type: "remove"; id: number }
  | { type: "clear" | "cancel" | "retry" | "more-actions" }
  | { type: "show-content"; showsContent: boolean }
  | { type: "answer"; question: Question; answer: Answer }
  | { type: "toggle-row"; row: number; isOpen: boolean }
  | { type: "filter"; filter: Partial<State["filter"]> }
  | { type: "notice"; notice: string };

export const ROWS_AT_A_TIME = 100;
/** A page with more than the last is too long to draw. */
export const ACTIONS = { atFirst: 50, growth: 10, most: 5000 } as const;

export const EMPTY: State = {
  entries: [],
  showsContent: false,
  mostActions: ACTIONS.atFirst,
  question: undefined,
  listed: new Map(),
  outcome: { type: "none" },
  openRows: new Set(),
  filter: { text: "", hidesPassed: false, most: ROWS_AT_A_TIME },
  notice: undefined,
};

function waitingOutcome(entries: readonly Entry[]): Outcome {
  const more = entries.flatMap(({ problem }) => problem ?? []);
  if (more.length === 0) return { type: "checking" };
  const headline: Headline = {
    tone: "warn",
    label: "Not checked",
    answer: "A folder could not be read.",
    more,
    next: ["Remove it, and add a zip of it."],
  };
  return { type: "refusal", headline };
}

/** The one way to a new question. */
function ask(state: State): State {
  const { entries, showsContent, mostActions } = state;
  if (entries.length === 0) return EMPTY;
  const given = entries.flatMap((entry) => entry.given ?? []);
  const question = given.length === entries.length ? { given, showsContent, mostActions } : undefined;
  return { ...state, question, outcome: waitingOutcome(entries), notice: undefined };
}

/** Content is shown only for the very list that it was asked of, and no filter hides what a new list brings. */
function withEntries(state: State, entries: readonly Entry[]): State {
  return ask({ ...EMPTY, listed: state.listed, entries });
}

function answered(state: State, answer: Answer): State {
  const { outcome, entries } = state;
  if (answer.type === "saved") return state;
  if (answer.type === "opened")
    return outcome.type === "result"
      ? { ...state, outcome: { ...outcome, opened: new Map(outcome.opened).set(answer.row, answer.view) } }
      : state;
  const listed = answer.listed ? new Map(answer.listed.map((one, at) => [entries[at]!.id, one])) : state.listed;
  if (answer.type === "progress") return { ...state, listed, outcome: { type: "checking", progress: answer.progress } };
  if (answer.type === "refusal") return { ...state, listed, outcome: { type: "refusal", headline: answer.headline } };
  const { view, isPartial } = answer;
  return { ...state, listed, outcome: { type: "result", view, isPartial, opened: new Map() } };
}

/** A note may be of a result, as "It matches" is, so none outlives its list. */
function withoutNotes({ listed, ...state }: State): State {
  return { ...state, listed: new Map([...listed].map(([id, one]) => [id, { ...one, note: undefined }])) };
}

export function reduce(state: State, action: Action): State {
  const { entries } = state;
  switch (action.type) {
    case "add":
      return action.entries.length > 0 ? withEntries(withoutNotes(state), [...entries, ...action.entries]) : state;
    case "remove":
      return withEntries(
        withoutNotes(state),
        entries.filter(({ id }) => id !== action.id),
      );
    case "settle": {
      const { id, given, problem } = action;
      const at = entries.findIndex((entry) => entry.id === id);
      if (at < 0) return state;
      const settled = entries.with(at, { ...entries[at]!, given, problem });
      return state.outcome.type === "cancelled" ? { ...state, entries: settled } : withEntries(state, settled);
    }
    case "clear":
      return EMPTY;
    case "cancel":
      return { ...state, question: undefined, outcome: { type: "cancelled" } };
    case "retry":
      return ask(state);
    case "show-content":
      return ask({ ...state, showsContent: action.showsContent });
    case "more-actions":
      return ask({ ...state, mostActions: state.mostActions * ACTIONS.growth });
    case "answer":
      return action.question === state.question ? answered(state, action.answer) : state;
    case "toggle-row": {
      const others = [...state.openRows].filter((row) => row !== action.row);
      return { ...state, openRows: new Set(action.isOpen ? [...others, action.row] : others) };
    }
    case "filter":
      return { ...state, filter: { ...state.filter, most: ROWS_AT_A_TIME, ...action.filter } };
    case "notice":
      return { ...state, notice: action.notice };
  }
}
