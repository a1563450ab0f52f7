/** Reading fields, members and items, and writing lists and maps. */
import type { ASTNode } from "@marcbachmann/cel-js";
import { ACTION_FIELDS, type ActionField } from "../../evidence/action.js";
import { suggestion } from "../../report/near-name.js";
import { brief } from "../../report/phrases.js";
import { usageError } from "../../report/refusal.js";
import { type Compiler, expectKind, type Plan, type Term } from "./term.js";
import { kindOf, type Members, memberOf, mistyped, type Truth, taken, Unknown } from "./values.js";

type Selection = Extract<ASTNode, { op: "." | "[]" }>;

function isAction(node: ASTNode): boolean {
  return node.op === "id" && node.args === "action";
}

function field(name: unknown, compiler: Compiler, isRead = true): Plan {
  const field = ACTION_FIELDS.find((known) => known === name) as ActionField;
  if (typeof name !== "string") throw usageError("a field of action must be named outright, as in action.name");
  if (!field) throw usageError(`action has no field "${brief(name)}"${suggestion(name, ACTION_FIELDS)}`);
  compiler.field(field, isRead);
  const text = `action.${field}`;
  return {
    field,
    kind: field === "arguments" || field === "result" ? undefined : field === "labels" ? "list" : "string",
    run(scope) {
      const value = scope.action[field];
      return value === undefined ? new Unknown(text, scope.unrecorded[field] ?? "is not recorded") : taken(value, text);
    },
  };
}

/** The member of a map, or undefined if the map truly lacks it. */
function lookUp(map: unknown, key: string, mapText: string, text: string): unknown {
  const partly = map instanceof Unknown;
  if (partly ? !map.known : kindOf(map) !== "map") return mistyped(mapText, map, "a map");
  const member = memberOf(partly ? map.known! : (map as Members), key);
  if (member !== undefined) return taken(member, text);
  return partly ? new Unknown(map.subject, map.why) : undefined;
}

/** A marker may have been put where there was nothing, so a member that is withheld is not known to be there. */
export function holds(map: unknown, key: string, mapText: string, text: string): Truth {
  const member = lookUp(map, key, mapText, text);
  return member instanceof Unknown ? member : member !== undefined;
}

export function select(node: Selection, text: string, compiler: Compiler): Plan {
  const [from, by] = node.args;
  const key: Term =
    typeof by === "string" ? { text, kind: "string", constant: { value: by }, run: () => by } : compiler.term(by);
  if (isAction(from)) return field(key.constant?.value, compiler);
  const container = compiler.term(from);
  expectKind(key, "string", "number");
  if (key.kind) expectKind(container, key.kind === "string" ? "map" : "list");
  return {
    run(scope) {
      const value = container.run(scope);
      const at = key.run(scope);
      if (typeof at === "string") return taken(lookUp(value, at, container.text, text), text);
      if (at instanceof Unknown || kindOf(at) !== "number") return mistyped(key.text, at, "a key or an index");
      return Array.isArray(value) ? taken(value[Number(at)], text) : mistyped(container.text, value, "a list");
    },
  };
}

export function has(node: ASTNode, compiler: Compiler): Plan {
  if (node.op !== ".") throw usageError(`has() takes a field, as in has(action.arguments.cc); or write 'cc' in a map`);
  const [from, key] = node.args;
  if (isAction(from)) {
    const { run } = field(key, compiler, false);
    return {
      kind: "bool",
      run(scope) {
        const value = run(scope);
        // An empty role says that none approved. To ask only whether there is one is to mean something else.
        if (key === "approved_by" && value === "" && !compiler.read.has(key))
          return new Unknown("has(action.approved_by)", `does not ask for an approval; write action.approved_by != ''`);
        return value instanceof Unknown ? value : true;
      },
    };
  }
  const map = compiler.term(from);
  expectKind(map, "map");
  const text = `${map.text}.${key}`;
  return { kind: "bool", run: (scope) => holds(map.run(scope), key, map.text, text) };
}

export function listOf(items: readonly Term[]): Plan {
  return { kind: "list", run: (scope) => items.map((item) => item.run(scope)) };
}

export function mapOf(entries: readonly [Term, Term][]): Plan {
  const keys = entries.map(([{ constant, text }]) => {
    if (typeof constant?.value !== "string") throw usageError(`the key ${text} of a map must be a string in quotes`);
    return constant.value;
  });
  if (new Set(keys).size < keys.length) throw usageError("a map has the same key twice");
  return {
    kind: "map",
    run: (scope) => Object.fromEntries(entries.map(([, value], at) => [keys[at], value.run(scope)])),
  };
}
