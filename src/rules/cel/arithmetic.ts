import { joinBytes } from "../../json/bytes.js";
import { usageError } from "../../report/refusal.js";
import { stepsOf, tooCostly } from "./scope.js";
import { expectKind, type Plan, type Term } from "./term.js";
import { Time } from "./time.js";
import { aKind, isNumeric, isWhole, type Kind, kindOf, mistyped, type Numeric, Unknown } from "./values.js";

type Operator = "+" | "-" | "*" | "/" | "%";

const OPERATIONS = {
  "+": (a: number, b: number): number => a + b,
  "-": (a: number, b: number): number => a - b,
  "*": (a: number, b: number): number => a * b,
  "/": (a: number, b: number): number => a / b,
  "%": (a: number, b: number): number => a % b,
} as unknown as Record<Operator, <T extends Numeric>(a: T, b: T) => T>;

/** Besides numbers: what each operator takes, and what it then gives. */
const OTHER_KINDS: Record<string, Kind> = {
  "string + string": "string",
  "list + list": "list",
  "bytes + bytes": "bytes",
  "duration + duration": "duration",
  "duration - duration": "duration",
  "timestamp + duration": "timestamp",
  "duration + timestamp": "timestamp",
  "timestamp - duration": "timestamp",
  "timestamp - timestamp": "duration",
};

/** Two ints or two doubles go as in CEL. CEL cannot mix them; here that gives a double, or an exact whole number. */
function calculate(operator: Operator, a: Numeric, b: Numeric): Numeric | undefined {
  const operation = OPERATIONS[operator];
  if ((operator === "/" || operator === "%") && Number(b) === 0) return undefined;
  if (typeof a === "bigint" && typeof b === "bigint") return operation(a, b);
  const rough = operation(Number(a), Number(b));
  const isLarge = Math.max(Math.abs(Number(a)), Math.abs(Number(b)), Math.abs(rough)) > Number.MAX_SAFE_INTEGER;
  if (isLarge && typeof a !== typeof b && isWhole(a) && isWhole(b) && (operator !== "/" || !(BigInt(a) % BigInt(b)))) {
    const exact = operation(BigInt(a), BigInt(b));
    return Number.isSafeInteger(Number(exact)) ? Number(exact) : exact;
  }
  return Number.isFinite(rough) ? rough : undefined;
}

function resultOf(operator: Operator, a: unknown, b: unknown, kind: Kind): unknown {
  if (kind === "number") return calculate(operator, a as Numeric, b as Numeric);
  if (kind === "string") return `${a}${b}`;
  if (kind === "list") return (a as unknown[]).concat(b);
  if (kind === "bytes") return joinBytes([a, b] as Uint8Array[]);
  return Time.of(kind as Time["kind"], OPERATIONS[operator]((a as Time).nanoseconds, (b as Time).nanoseconds));
}

export function arithmetic(operator: Operator, left: Term, right: Term, text: string): Plan {
  const kindFrom = (a: Kind, b: Kind): Kind | undefined =>
    a === "number" && b === "number" ? "number" : OTHER_KINDS[`${a} ${operator} ${b}`];
  const clash = (a: Kind, b: Kind): string => `puts ${operator} between ${aKind(a)} and ${aKind(b)}`;
  let kind: Kind | undefined = left.kind === "number" || right.kind === "number" ? "number" : undefined;
  if (left.kind && right.kind) {
    kind = kindFrom(left.kind, right.kind);
    if (!kind) throw usageError(`${text} ${clash(left.kind, right.kind)}`);
  }
  return {
    kind,
    run(scope) {
      const a = left.run(scope);
      const b = right.run(scope);
      if (a instanceof Unknown) return a;
      if (b instanceof Unknown) return b;
      const gives = kindFrom(kindOf(a), kindOf(b));
      if (!gives) return new Unknown(text, clash(kindOf(a), kindOf(b)));
      if (!scope.afford(stepsOf(a) + stepsOf(b))) return tooCostly(text);
      return resultOf(operator, a, b, gives) ?? new Unknown(text, "divides by zero or overflows");
    },
  };
}

export function negative(term: Term): Plan {
  expectKind(term, "number");
  return {
    kind: "number",
    run(scope) {
      const value = term.run(scope);
      return isNumeric(value) ? -value : mistyped(term.text, value, "a number");
    },
  };
}
