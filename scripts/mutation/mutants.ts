/** The small faults that `npm run mutate` plants. All go into a file at once, each behind a switch. */
import { parseAst } from "rolldown/parseAst";

export interface Mutant {
  file: string;
  line: number;
  /** A report gives a finding or refuses input. */
  kind: "reports" | "conditions";
  change: string;
}

/** As much of ESTree as is read here. */
interface Node extends Partial<Record<"test" | "left" | "right" | "callee" | "body" | "expression", Node>> {
  type: string;
  start: number;
  end: number;
  operator?: string;
}

const REPORT =
  /(?:^|\.)(?:(?:findings|flaws|faults|gaps|problems)\.(?:add|push)|lacks|report|reportDoubt|offence|doubt|gap|noteGap|fail|fault|faultIn|account\.note|about|break|outOfOrder|expose|agree|differs|refuse\w*|warn(?:Of\w+)?|require[A-Z]\w*)$/;
const LOOP = /^(?:For|ForIn|ForOf|While|DoWhile)Statement$/;
/** Whether these are true never varies. */
const CONSTANT = /^(?:Literal|TemplateLiteral|(?:Object|Array|New|ArrowFunction)Expression)$/;
const BOUNDARIES: Readonly<Record<string, string>> = { "<": "<=", "<=": "<", ">": ">=", ">=": ">" };

function childrenOf(value: object): Node[] {
  const members = Object.values(value).filter((member) => typeof member === "object" && member !== null);
  return members.flatMap((member) => ("type" in member ? [member as Node] : childrenOf(member)));
}

/** The source with its switches in. A mutant's number is its place in `mutants`, to which those of this file are added. */
export function withSwitches(file: string, source: string, mutants: Mutant[]): string {
  function plant({ start, end }: Node, kind: Mutant["kind"], replacement: string): number {
    const change = `${source.slice(start, end).replace(/\s+/g, " ").slice(0, 100)}  ->  ${replacement}`;
    return mutants.push({ file, line: source.slice(0, start).split("\n").length, kind, change }) - 1;
  }

  const forced = (node: Node, value: boolean, code: string): string =>
    `$switches.force(${plant(node, "conditions", String(value))}, ${value}, (${code}))`;

  function rewriteChild(parent: Node, child: Node): string {
    const { type, operator = "??" } = parent;
    const code = rewrite(child);
    if (LOOP.test(type) && child === parent.body) return `{ $switches.tick(); ${code} }`;
    if ((type === "IfStatement" || type === "ConditionalExpression") && child === parent.test)
      return forced(child, true, forced(child, false, code));
    // Each operand of a chain in turn is made to count for nothing.
    if (type === "LogicalExpression" && operator !== "??" && child.operator !== operator && !CONSTANT.test(child.type))
      return forced(child, operator === "&&", code);
    return code;
  }

  function rewrite(node: Node): string {
    const { type, operator = "", left, right, callee } = node;
    if (type === "BinaryExpression" && operator in BOUNDARIES) {
      const id = plant(node, "conditions", BOUNDARIES[operator]!);
      return `$switches.compare(${id}, (${rewrite(left!)}), "${operator}", (${rewrite(right!)}))`;
    }
    let [code, at] = ["", node.start];
    for (const child of childrenOf(node).sort((a, b) => a.start - b.start)) {
      // Some nodes overlap: a shorthand property is both its key and its value.
      if (child.start < at) continue;
      const rewritten = rewriteChild(node, child);
      if (rewritten === source.slice(child.start, child.end)) continue;
      code += source.slice(at, child.start) + rewritten;
      at = child.end;
    }
    code += source.slice(at, node.end);
    if (type === "ThrowStatement") return `{ if (!$switches.isOn(${plant(node, "reports", "nothing")})) ${code} }`;
    if (type === "CallExpression" && REPORT.test(source.slice(callee!.start, callee!.end)))
      return `($switches.isOn(${plant(node, "reports", "nothing")}) ? undefined : ${code})`;
    return code;
  }

  return rewrite(parseAst(source, { lang: "ts" }) as unknown as Node);
}
