/** Calls of functions: which overload is meant, what it costs, and what is said when it has no answer. */
import { suggestion } from "../../report/near-name.js";
import { brief } from "../../report/phrases.js";
import { usageError } from "../../report/refusal.js";
import { MACROS } from "./macros.js";
import { type Scope, stepsOf, tooCostly } from "./scope.js";
import { OVERLOADS, type Overload } from "./standard.js";
import { type Compiler, expectLetters, type Pattern, type Plan, type Term } from "./term.js";
import { CALENDAR, zoneNamed } from "./time.js";
import { aKind, type Kind, kindOf, Unknown, withheldAmong } from "./values.js";

const CASES: Partial<Record<string, RegExp>> = { lowerAscii: /[A-Z]/, upperAscii: /[a-z]/ };

function fits({ takes }: Overload, kinds: readonly (Kind | undefined)[]): boolean {
  for (let at = 0; at < kinds.length; at++) if (kinds[at] && takes[at] && kinds[at] !== takes[at]) return false;
  return true;
}

/** The first argument that leaves no overload, and the kinds that it might have been. */
function misfit(overloads: readonly Overload[], kinds: readonly (Kind | undefined)[], terms: Term[]): Unknown {
  let left = overloads;
  const at = kinds.findIndex((_, place) => {
    const fitting = left.filter((overload) => fits(overload, kinds.slice(0, place + 1)));
    if (fitting.length > 0) left = fitting;
    return fitting.length === 0;
  });
  const expected = [...new Set(left.map(({ takes }) => aKind(takes[at]!)))].join(" or ");
  return new Unknown(terms[at]!.text, `is ${aKind(kinds[at]!)}, where ${left[0]!.name}() takes ${expected}`);
}

function overloadsOf(name: string, method: boolean, terms: Term[]): Overload[] {
  const named = OVERLOADS.filter((overload) => overload.name === name);
  if (named.length === 0) {
    const names = [...new Set([...OVERLOADS.map((overload) => overload.name), ...MACROS])];
    throw usageError(`unknown function "${brief(name)}"${suggestion(name, names)}`);
  }
  const shaped = named.filter((overload) => overload.method === method && overload.takes.length === terms.length);
  if (shaped.length === 0) throw usageError(`${name} is written as ${named.map(({ form }) => form).join(" or ")}`);
  const kinds = terms.map(({ kind }) => kind);
  const fitting = shaped.filter((overload) => fits(overload, kinds));
  if (fitting.length > 0) return fitting;
  const hint = name === "contains" && kinds[0] === "list" ? `; write ${terms[1]!.text} in ${terms[0]!.text}` : "";
  throw usageError(`${misfit(shaped, kinds, terms).reason}${hint}`);
}

function patternOf({ constant }: Term, compiler: Compiler): Pattern {
  if (!constant) throw usageError("matches() takes its pattern as a string in quotes");
  const source = constant.value as string;
  // JSON and CEL each make a backspace of \b, and the pattern would then match nothing.
  if (source.includes("\b"))
    throw usageError(String.raw`a pattern holds a backspace; for a word's edge write r'\b', which in JSON is r'\\b'`);
  return compiler.pattern(source);
}

/** Why the call is not made: it is too costly, or it would count or join members that are withheld. */
function obstacle({ name, takes }: Overload, [first, second]: unknown[], scope: Scope, text: string, subject: string) {
  if (takes[0] === "list" || takes[0] === "map") {
    const members = Array.isArray(first) ? first : Object.values(first as object);
    let steps = members.length;
    if (name === "join") for (const member of members) steps += stepsOf(member) + stepsOf(second);
    return scope.afford(steps) ? withheldAmong(members, subject) : tooCostly(text);
  }
  // To look for a long string in another can take the product of their lengths.
  const steps = takes[0] ? stepsOf(first) * (typeof second === "string" ? 1 + (second.length >> 8) : 1) : 0;
  return scope.afford(steps) ? undefined : tooCostly(text);
}

/** The receiver of a method is the first of `terms`. */
export function call(name: string, method: boolean, terms: Term[], text: string, compiler: Compiler): Plan {
  const overloads = overloadsOf(name, method, terms);
  const subject = terms[0]!.text;
  const pattern = name === "matches" ? patternOf(terms[1]!, compiler) : undefined;
  if (["contains", "startsWith", "endsWith"].includes(name)) expectLetters(terms[0]!, terms[1]!.constant?.value);
  const zone = Object.hasOwn(CALENDAR, name) ? terms[1] : undefined;
  if (zone?.constant && !zoneNamed(zone.constant.value as string))
    throw usageError(`${zone.text} is no time zone, as 'Europe/Paris' and '-08:00' are`);
  const failure = (first: unknown): Unknown => {
    if (zone) return new Unknown(zone.text, "is no time zone");
    if (!method && typeof first === "string") return new Unknown(subject, `is a string that ${name}() cannot read`);
    return new Unknown(text, "fails on the value that it is given");
  };
  return {
    kind: overloads[0]!.gives,
    lacks: CASES[name],
    run(scope) {
      const values = terms.map((term) => term.run(scope));
      for (const value of values) if (value instanceof Unknown) return value;
      const kinds = values.map(kindOf);
      const overload = overloads.find((each) => fits(each, kinds));
      if (!overload) return misfit(overloads, kinds, terms);
      const result =
        obstacle(overload, values, scope, text, subject) ??
        (pattern ? pattern.test(values[0] as string) : overload.run!(...(values as never[])));
      return result === undefined ? failure(values[0]) : result;
    },
  };
}
