import type { ActionField } from "../../evidence/action.js";
import { suggestion } from "../../report/near-name.js";
import { brief } from "../../report/phrases.js";
import { usageError } from "../../report/refusal.js";
import { holds } from "./access.js";
import { equal } from "./equal.js";
import { stepsOf, tooCostly } from "./scope.js";
import { type Compiler, expectKind, expectLetters, type Plan, type Term } from "./term.js";
import { compareText } from "./text.js";
import { aKind, isNumeric, type Kind, kindOf, mistyped, type Truth, taken, Unknown } from "./values.js";

const CHOICES: Partial<Record<ActionField, readonly string[]>> = {
  fate: ["executed", "refused", "failed", "unknown"],
  decision: ["allow", "deny", "transform"],
};

const ORDERED: Kind[] = ["number", "string", "timestamp", "duration"];

const ORDERS = {
  "<": (a: number, b: number): boolean => a < b,
  "<=": (a: number, b: number): boolean => a <= b,
  ">": (a: number, b: number): boolean => a > b,
  ">=": (a: number, b: number): boolean => a >= b,
};

/** Refuses a literal that `term` can never equal, and notes the tools that a rule names. */
function checkLiteral(term: Term, literal: unknown, compiler: Compiler): void {
  expectKind(term, kindOf(literal));
  expectLetters(term, literal);
  if (typeof literal !== "string" || !term.field) return;
  if (term.field === "name") compiler.tool(literal);
  const choices = CHOICES[term.field];
  if (choices && !choices.includes(literal))
    throw usageError(`${term.text} is never "${brief(literal)}"${suggestion(literal, choices)}`);
}

export function equality(left: Term, right: Term, compiler: Compiler): Plan {
  if (left.constant && !right.constant) return equality(right, left, compiler);
  const { run, text } = left;
  const literal = right.constant?.value;
  if (right.constant) checkLiteral(left, literal, compiler);
  else if (right.kind) expectKind(left, right.kind);
  // Nearly every rule begins so, and for most actions nothing else of it is run.
  if (left.field === "name" && typeof literal === "string")
    return {
      kind: "bool",
      run: (scope) => (scope.action.name === undefined ? run(scope) : scope.action.name === literal),
    };
  // To compare with a null that is written out is to ask for the type, so any other value is plainly unequal.
  if (typeof literal === "string" || literal === null) {
    return {
      kind: "bool",
      run(scope) {
        const value = run(scope);
        if (typeof value === "string" || (literal === null && !(value instanceof Unknown))) return value === literal;
        return mistyped(text, value, "a string");
      },
    };
  }
  const subject = right.constant ? text : `${text}, or ${right.text},`;
  return { kind: "bool", run: (scope) => equal(run(scope), right.run(scope), subject, scope) };
}

export function ordering(operator: keyof typeof ORDERS, left: Term, right: Term): Plan {
  expectKind(left, ...ORDERED);
  expectKind(right, ...(left.kind ? [left.kind] : ORDERED));
  const compare = ORDERS[operator];
  return {
    kind: "bool",
    run(scope) {
      const a = left.run(scope);
      const b = right.run(scope);
      if (isNumeric(a) && isNumeric(b)) return compare(a as number, b as number);
      if (a instanceof Unknown) return a;
      if (b instanceof Unknown) return b;
      const kind = kindOf(a);
      if (kind !== kindOf(b))
        return left.kind ? mistyped(right.text, b, aKind(kind)) : mistyped(left.text, a, aKind(kindOf(b)));
      if (!ORDERED.includes(kind)) return new Unknown(left.text, `is ${aKind(kind)}, which has no order`);
      if (!scope.afford(stepsOf(a))) return tooCostly(left.text);
      return kind === "string" ? compare(compareText(a as string, b as string), 0) : compare(a as number, b as number);
    },
  };
}

export function membership(item: Term, container: Term, compiler: Compiler): Plan {
  expectKind(container, "list", "map");
  if (container.field === "labels" || container.kind === "map") expectKind(item, "string");
  const written = Array.isArray(container.constant?.value) ? container.constant.value : undefined;
  for (const literal of written ?? []) checkLiteral(item, literal, compiler);
  const strings = written?.every((literal) => typeof literal === "string") ? new Set(written) : undefined;
  const allowsNull = written?.includes(null) ?? false;
  const part = `part of ${container.text}`;
  return {
    kind: "bool",
    run(scope) {
      const value = item.run(scope);
      if (strings && typeof value === "string") return strings.has(value);
      if (value instanceof Unknown) return value;
      const within = container.run(scope);
      if (!Array.isArray(within)) {
        const isMap = within instanceof Unknown ? within.known : kindOf(within) === "map";
        if (!isMap) return mistyped(container.text, within, "a list or a map");
        return typeof value === "string"
          ? holds(within, value, container.text, part)
          : mistyped(item.text, value, "a string");
      }
      if (allowsNull && value === null) return true;
      let result: Truth = false;
      for (const member of within) {
        if (allowsNull && member === null) continue;
        const same = written ? equal(value, member, item.text, scope) : equal(taken(member, part), value, part, scope);
        if (same === true) return true;
        if (result === false) result = same;
        if (!scope.afford(0)) return tooCostly(container.text);
      }
      return result;
    },
  };
}
