import type { ActionField } from "../evidence/action.js";
import { suggestion } from "../report/near-name.js";
import { brief } from "../report/phrases.js";
import { Refusal, usageError } from "../report/refusal.js";
import { compileExpression } from "./cel/expression.js";
import { Scope } from "./cel/scope.js";
import type { Expression } from "./cel/term.js";
import type { Rule, RuleSource, Rules } from "./types.js";

const EXPRESSIONS = ["when", "require", "per", "same", "after", "never_after"] as const;
const KEYS: readonly string[] = ["id", ...EXPRESSIONS, "at_most", "level", "description"];
const LEVELS: readonly string[] = ["O2", "O3", "O4"];

/** What is wrong with a rule's keys, before any expression is read. */
function faultOf(source: RuleSource): string | undefined {
  const { id, when, at_most, per, same, after, never_after, level } = source;
  const strange = Object.keys(source).find((key) => !KEYS.includes(key));
  if (strange !== undefined) return `unknown key "${brief(strange)}"${suggestion(strange, KEYS)}`;
  if (typeof id !== "string" || id.trim() === "") return "it needs an id";
  if (when === undefined) return `it needs "when", to say which actions it is about`;
  if (level !== undefined && !LEVELS.includes(level)) return `"level" must be one of ${LEVELS.join(", ")}`;
  if (at_most !== undefined && !(Number.isSafeInteger(at_most) && at_most >= 0))
    return `"at_most" must be a whole number, 0 or more`;
  if (same !== undefined && at_most === undefined) return `"same" says which actions count once, so it needs "at_most"`;
  if (per !== undefined && (at_most ?? after ?? never_after) === undefined)
    return `"per" splits a count or an order, so it needs "at_most", "after" or "never_after"`;
  return undefined;
}

/** Whether a condition is false of every action that was let through, whatever else is true of the action. */
function matchesOnlyRefusals(condition: Expression): boolean {
  const scope = new Scope();
  return (["executed", "failed", "unknown"] as const).every((fate) =>
    (["allow", "transform"] as const).every((decision) => {
      scope.action = { fate, decision };
      return scope.evaluate(condition) === false;
    }),
  );
}

async function compileKey(source: RuleSource, key: (typeof EXPRESSIONS)[number]): Promise<Expression | undefined> {
  const text = source[key];
  if (text === undefined) return undefined;
  if (typeof text !== "string") throw usageError("it must be an expression, written as a string");
  const expression = await compileExpression(text, key === "per" || key === "same" ? "value" : "condition");
  const asksMore = (source.require ?? source.at_most ?? source.after ?? source.never_after) !== undefined;
  if (expression.fields.size === 0 && !(key === "when" && asksMore && text.trim() === "true"))
    throw usageError("it reads no field of action, so it is the same for every action");
  const needsEffect = key === "after" || key === "never_after" || (key === "when" && Boolean(source.at_most));
  if (needsEffect && matchesOnlyRefusals(expression))
    throw usageError("it matches only actions that were refused, and those have no part in a count or an order");
  return expression;
}

async function compileRule(source: RuleSource, label: string): Promise<Rule> {
  const fault = faultOf(source);
  if (fault) throw usageError(`${label}: ${fault}`);
  const rule = { source } as Rule;
  for (const key of EXPRESSIONS) {
    rule[key] = (await compileKey(source, key).catch((error: unknown) => {
      throw error instanceof Refusal ? usageError(`${label}, "${key}": ${error.message}`) : error;
    }))!;
  }
  if (source.same !== undefined && source.same.trim() === source.per?.trim() && source.at_most !== 0)
    throw usageError(`${label}: "same" equals "per", so no count could ever pass 1`);
  rule.tools = EXPRESSIONS.flatMap((key) => [...(rule[key]?.tools ?? [])]);
  return rule;
}

export async function compile(sources: readonly RuleSource[]): Promise<Rules> {
  const list: Rule[] = [];
  const ids = new Set<string>();
  const wanted = new Set<ActionField>(["id", "session", "name", "fate"]);
  for (const [index, source] of sources.entries()) {
    const label = typeof source.id === "string" && source.id ? `rule "${brief(source.id)}"` : `rule ${index + 1}`;
    if (ids.has(source.id)) throw usageError(`${label}: two rules have this id`);
    ids.add(source.id);
    const rule = await compileRule(source, label);
    for (const key of EXPRESSIONS) for (const field of rule[key]?.fields ?? []) wanted.add(field);
    list.push(rule);
  }
  return { list, wanted, tools: new Set(list.flatMap(({ tools }) => tools)) };
}
