/** The library parses. What it would read otherwise than CEL does is refused here. */
import { type ASTNode, Environment, ParseError } from "@marcbachmann/cel-js";
import { brief, grouped } from "../../report/phrases.js";
import { messageOf, usageError } from "../../report/refusal.js";

/** By the library's names. */
const LIMITS: Record<string, [most: number, of: string]> = {
  maxAstNodes: [100_000, "parts"],
  maxDepth: [250, "levels of brackets"],
  maxListElements: [10_000, "items in a list"],
  maxMapEntries: [10_000, "keys in a map"],
};
const parser: Environment = new Environment({
  limits: Object.fromEntries(Object.entries(LIMITS).map(([name, [most]]) => [name, most])),
});
const HINTS: [mistake: RegExp, hint: string][] = [
  [/^=/, "to compare, write =="],
  [/^(and|or|not)\b/i, "write && for and, || for or, and ! for not"],
  [/^\P{ASCII}/u, "outside a string, write only ASCII, with straight quotes and plain spaces"],
];
const STRINGS_AND_COMMENTS: RegExp = /\/\/[^\n]*|('''|"""|'|")(?:\\.|[^\\])*?\1/gs;

export function parse(text: string): ASTNode {
  const source = text.replace(/\r\n?/g, "\n");
  try {
    return parser.parse(source).ast;
  } catch (error) {
    if (error instanceof RangeError) throw usageError("it is nested too deeply");
    const limit = LIMITS[/^Exceeded (max\w+)/.exec(messageOf(error))?.[1] ?? ""];
    if (limit) throw usageError(`it is past the limit of ${grouped(limit[0])} ${limit[1]}`);
    if (!(error instanceof ParseError && error.range)) throw usageError(`it is not CEL: ${brief(messageOf(error))}`);
    const { start } = error.range;
    const hint = HINTS.find(([mistake]) => mistake.test(source.slice(start)))?.[1];
    throw usageError(`it is not CEL at character ${start + 1}: ${hint ?? brief(error.summary)}`);
  }
}

export function literalOf({ args: value, input, start, end }: Extract<ASTNode, { op: "value" }>): unknown {
  const written = input.slice(start, end);
  const refusal = (why: string): Error => usageError(`${brief(written, 80)} ${why}`);
  if (/^\d\w*u$/i.test(written)) throw refusal("is unsigned, which is not supported; leave out the u");
  if (value instanceof Uint8Array && /\P{ASCII}/u.test(written))
    throw refusal("holds more than ASCII; write it as bytes('…')");
  // The library lets a backslash escape the quote even in a raw string.
  const quote = /^r('''|"""|'|")/i.exec(written)?.[1];
  if (quote && (value as string).includes(quote)) throw refusal("is a raw string that holds its own quote");
  return value;
}

/** CEL reads `a == b < c` as `(a == b) < c`, and the library as `a == (b < c)`. Its tree keeps no brackets. */
export function requireOneReading(left: ASTNode, right: ASTNode): void {
  if (!["<", "<=", ">", ">=", "in"].includes(right.op)) return;
  const between = right.input.slice(left.end, (right.args as ASTNode[])[1]!.start);
  const brackets = between.replace(STRINGS_AND_COMMENTS, "").replace(/^[\s)]*/, "");
  const toOperator = brackets.slice(0, brackets.lastIndexOf(right.op));
  if (toOperator.split("(").length <= toOperator.split(")").length)
    throw usageError(`a comparison with "${right.op}" follows == or !=; put one of the two in brackets`);
}
