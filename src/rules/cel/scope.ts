import { type ActionFields, type Actions, Withheld } from "../../evidence/action.js";
import type { Expression } from "./term.js";
import { Unknown } from "./values.js";

/** An expression may take FREE_STEPS on an action, and (STEPS_A_VALUE + its own size) for each value that it can read. */
const FREE_STEPS = 10_000;
const STEPS_A_VALUE = 32;
const CHARACTERS_A_STEP = 16;

export function stepsOf(value: unknown): number {
  if (Array.isArray(value)) return value.length;
  if (typeof value === "bigint") return Number.isFinite(Number(value)) ? 0 : stepsOf(value.toString(16));
  return typeof value === "string" || value instanceof Uint8Array ? value.length / CHARACTERS_A_STEP : 0;
}

function weigh(values: unknown[]): number {
  let weight = 0;
  while (values.length > 0) {
    const value = values.pop();
    weight += 1 + stepsOf(value);
    if (value instanceof Withheld) values.push(value.known);
    else if (typeof value === "object" && value !== null)
      for (const member of Array.isArray(value) ? value : Object.entries(value).flat()) values.push(member);
  }
  return weight;
}

export function tooCostly(subject: string): Unknown {
  return new Unknown(subject, "takes more steps than the limit for an action of this size");
}

/** What an expression is evaluated in: one action, the variables of its macros, and the steps that it has left. */
export class Scope {
  action: ActionFields = { fate: "unknown" };
  readonly variables: unknown[] = [];
  private left: number = FREE_STEPS;
  /** The expression in hand, until the action has been weighed for it. Few ever need that. */
  private unweighed: Expression | undefined;

  constructor(readonly unrecorded: NonNullable<Actions["unrecorded"]> = {}) {}

  evaluate<Result>(expression: Expression<Result>): Result {
    this.left = FREE_STEPS;
    this.unweighed = expression;
    return expression.run(this);
  }

  afford(steps: number): boolean {
    this.left -= steps;
    if (this.left < 0 && this.unweighed) {
      const { fields, size } = this.unweighed;
      this.left += (STEPS_A_VALUE + size) * weigh([...fields].map((field) => this.action[field]));
      this.unweighed = undefined;
    }
    return this.left >= 0;
  }
}
