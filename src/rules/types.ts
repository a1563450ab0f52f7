import type { ActionField } from "../evidence/action.js";
import type { RuleResult, SessionCounts } from "../report/types.js";
import type { Expression } from "./cel/term.js";

/** A rule as a policy writes it. It is plain data, since each thread compiles its own. */
export interface RuleSource {
  id: string;
  when: string;
  require?: string;
  at_most?: number;
  per?: string;
  same?: string;
  after?: string;
  never_after?: string;
  level?: "O2" | "O3" | "O4";
  description?: string;
}

export interface Rule {
  source: RuleSource;
  when: Expression;
  require: Expression | undefined;
  per: Expression | undefined;
  same: Expression | undefined;
  after: Expression | undefined;
  never_after: Expression | undefined;
  /** What its expressions compare `action.name` with. */
  tools: readonly string[];
}

export interface Rules {
  list: readonly Rule[];
  /** The fields that the rules read, and those by which a message names an action. */
  wanted: ReadonlySet<ActionField>;
  tools: ReadonlySet<string>;
}

export interface RuleHit {
  assertion_id: string;
  level: "O2" | "O3" | "O4";
  description: string;
}

export interface Judgement {
  hits: RuleHit[];
  /** Whether an action that was refused would have broken a rule. */
  prevented: boolean;
  results: RuleResult[];
  /** Of all the rules together. */
  sessions?: SessionCounts;
}
