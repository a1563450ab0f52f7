/**
 * Turns the library's syntax tree into closures. Its own evaluator has two truth values and takes `"124" == 124` for
 * false, so it cannot say that the evidence has no answer.
 */
import type { ASTNode } from "@marcbachmann/cel-js";
import { ACTION_FIELDS, type ActionField } from "../../evidence/action.js";
import { nearName } from "../../report/near-name.js";
import { brief } from "../../report/phrases.js";
import { messageOf, usageError } from "../../report/refusal.js";
import { listOf, mapOf, select } from "./access.js";
import { arithmetic, negative } from "./arithmetic.js";
import { equality, membership, ordering } from "./comparisons.js";
import { call } from "./functions.js";
import { choice, connective, negation } from "./logic.js";
import { macro } from "./macros.js";
import { Scope } from "./scope.js";
import { literalOf, parse, requireOneReading } from "./syntax.js";
import { type Compiler, condition, type Expression, type Pattern, type Plan, type Term } from "./term.js";
import { kindOf, TypeValue, Unknown } from "./values.js";

const DEEPEST = 500;
const TYPES: readonly string[] = ["int", "double", "string", "bool", "list", "map", "bytes", "null_type"];

class Compilation implements Compiler {
  readonly fields: Set<ActionField> = new Set();
  readonly read: Set<ActionField> = new Set();
  readonly tools: Set<string> = new Set();
  readonly patterns: Pattern[] = [];
  size = 0;
  private readonly variables: string[] = [];
  private depth = 0;
  /** Counts what cannot be worked out yet. A term that adds none is a constant. */
  private open = 0;

  term(node: ASTNode): Term {
    if (++this.depth > DEEPEST) throw usageError(`it is nested past the limit of ${DEEPEST} levels`);
    const open = this.open;
    const text = brief(node.input.slice(node.start, node.end), 80);
    const plan = this.plan(node, text);
    this.depth--;
    this.size++;
    if (this.open > open) return { ...plan, text };
    const value = plan.run(new Scope());
    if (value instanceof Unknown) throw usageError(value.reason);
    return { ...plan, text, kind: kindOf(value), constant: { value }, run: () => value };
  }

  within<Body>(variable: ASTNode, body: (slot: number) => Body): Body {
    if (variable.op !== "id" || variable.args === "action")
      throw usageError("a macro's first argument names its variable, as in list.exists(x, x > 0)");
    const compiled = body(this.variables.push(variable.args) - 1);
    this.variables.pop();
    return compiled;
  }

  pattern(source: string): Pattern {
    this.open++;
    const pattern = { source } as Pattern;
    this.patterns.push(pattern);
    return pattern;
  }

  field(name: ActionField, isRead: boolean): void {
    this.open++;
    this.fields.add(name);
    if (isRead) this.read.add(name);
  }

  tool(name: string): void {
    this.tools.add(name);
  }

  private plan(node: ASTNode, text: string): Plan {
    const terms = (nodes: readonly ASTNode[]): Term[] => nodes.map((each) => this.term(each));
    switch (node.op) {
      case "value":
        return { run: () => literalOf(node) };
      case "id":
        return this.identifier(node.args);
      case ".":
      case "[]":
        return select(node, text, this);
      case ".?":
      case "[?]":
        throw usageError("optional fields are not supported; ask with has()");
      case "list":
        return listOf(terms(node.args));
      case "map":
        return mapOf(node.args.map(terms) as [Term, Term][]);
      case "call":
        return macro(node, text, this) ?? call(node.args[0], false, terms(node.args[1]), text, this);
      case "rcall":
        return macro(node, text, this) ?? call(node.args[0], true, terms([node.args[1], ...node.args[2]]), text, this);
      case "!_":
        return negation(this.term(node.args));
      case "-_":
        return negative(this.term(node.args));
      case "?:":
        return choice(...(terms(node.args) as [Term, Term, Term]));
    }
    if (node.op === "==" || node.op === "!=") requireOneReading(...node.args);
    const [left, right] = terms(node.args) as [Term, Term];
    switch (node.op) {
      case "&&":
      case "||":
        return connective(node.op === "||", left, right);
      case "==":
        return equality(left, right, this);
      case "!=":
        return negation({ ...equality(left, right, this), text });
      case "in":
        return membership(left, right, this);
      case "<":
      case "<=":
      case ">":
      case ">=":
        return ordering(node.op, left, right);
      default:
        return arithmetic(node.op, left, right, text);
    }
  }

  private identifier(name: string): Plan {
    const slot = this.variables.lastIndexOf(name);
    if (slot >= 0) {
      this.open++;
      return { run: (scope) => scope.variables[slot] };
    }
    if (TYPES.includes(name)) return { run: () => new TypeValue([name]) };
    if (name === "action") throw usageError("action is read a field at a time, as in action.name");
    const near = nearName(name, ["action", ...this.variables, "true", "false", "null"], () => 2);
    const meant = ACTION_FIELDS.includes(name as ActionField) ? `action.${name}` : near;
    throw usageError(
      `unknown name "${brief(name)}"; ${meant ? `did you mean "${meant}"?` : `text needs quotes, and an argument is action.arguments.${brief(name)}`}`,
    );
  }
}

/** RE2 takes time in proportion to the text, where JavaScript's own patterns can backtrack without end. */
async function compilePatterns(patterns: readonly Pattern[]): Promise<void> {
  const { RE2JS } = await import("re2js");
  for (const pattern of patterns) {
    try {
      const compiled = RE2JS.compile(pattern.source);
      pattern.test = (text) => compiled.test(text);
    } catch (error) {
      throw usageError(`a pattern is not in RE2's syntax: ${brief(messageOf(error))}`);
    }
  }
}

export async function compileExpression(text: string, gives: "condition" | "value"): Promise<Expression> {
  const compilation = new Compilation();
  const term = compilation.term(parse(text));
  const run = gives === "condition" ? condition(term) : term.run;
  const { fields, tools, patterns, size } = compilation;
  if (patterns.length > 0) await compilePatterns(patterns);
  return { text: brief(text.trim(), 80), run, fields, tools, size };
}
