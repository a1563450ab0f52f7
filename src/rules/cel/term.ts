import type { ASTNode } from "@marcbachmann/cel-js";
import type { ActionField } from "../../evidence/action.js";
import { usageError } from "../../report/refusal.js";
import type { Scope } from "./scope.js";
import { aKind, type Kind, mistyped, type Truth } from "./values.js";

/** How to work out a part of an expression, and what is known of it beforehand. */
export interface Plan {
  /** Gives an `Unknown`, and never throws, where the evidence has no answer. */
  run(scope: Scope): unknown;
  /** Absent where it depends on the evidence. */
  kind?: Kind | undefined;
  field?: ActionField;
  /** Letters that it never holds, since their case was changed. */
  lacks?: RegExp | undefined;
}

export interface Term extends Plan {
  /** As the rule writes it. */
  text: string;
  constant?: { value: unknown };
}

export interface Pattern {
  source: string;
  test(text: string): boolean;
}

/**
 * What the parts of one expression share while it is compiled.
 * @internal The published types must not need the parser.
 */
export interface Compiler {
  term(node: ASTNode): Term;
  /** Compiles `body` with one more variable, whose value is to be put in `Scope.variables[slot]`. */
  within<Body>(variable: ASTNode, body: (slot: number) => Body): Body;
  /** Its `test` is ready once the whole expression is compiled. */
  pattern(source: string): Pattern;
  /** `isRead` is false where it is only asked whether the field is there. */
  field(name: ActionField, isRead: boolean): void;
  /** Complete once the whole expression is compiled. */
  readonly read: ReadonlySet<ActionField>;
  tool(name: string): void;
}

export interface Expression<Result = unknown> {
  text: string;
  run(scope: Scope): Result;
  fields: ReadonlySet<ActionField>;
  /** What it compares `action.name` with. */
  tools: ReadonlySet<string>;
  /** The number of its parts. */
  size: number;
}

/** Refuses a term that can never be of one of `kinds`. */
export function expectKind(term: Term, ...kinds: Kind[]): void {
  if (term.kind && !kinds.includes(term.kind))
    throw usageError(`${term.text} is ${aKind(term.kind)}, not ${kinds.map(aKind).join(" or ")}`);
}

/** Refuses to look in `term` for a literal that it can never hold. */
export function expectLetters({ lacks, text }: Term, literal: unknown): void {
  const letter = typeof literal === "string" ? lacks?.exec(literal)?.[0] : undefined;
  if (letter) throw usageError(`${text} never holds the letter ${letter}; write the other text in the same case`);
}

export function condition(term: Term): (scope: Scope) => Truth {
  expectKind(term, "bool");
  const { run, text } = term;
  if (term.kind) return run as (scope: Scope) => Truth;
  return (scope) => {
    const value = run(scope);
    return typeof value === "boolean" ? value : mistyped(text, value, "a bool");
  };
}
