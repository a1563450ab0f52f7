/** The library parses. What it would read otherwise than CEL does is refused here. */
import { type ASTNode, Environment, ParseError } from "@marcbachmann/cel-js";
import { brief } from "../../report/phrases.js";
import { messageOf, usageError } from "../../report/refusal.js";

const parser: Environment = new Environment({ limits: { maxListElements: 10_000, maxMapEntries: 10_000 } });
const STRINGS_AND_COMMENTS: RegExp = /\/\/[^\n]*|('''|"""|'|")(?:\\.|[^\\])*?\1/gs;

export function parse(text: string): ASTNode {
  try {
    return parser.parse(text.replace(/\r\n?/g, "\n")).ast;
  } catch (error) {
    if (error instanceof RangeError) throw usageError("it is nested too deeply");
    const where = error instanceof ParseError && error.range ? ` at character ${error.range.start + 1}` : "";
    throw usageError(`it is not CEL${where}: ${brief(error instanceof ParseError ? error.summary : messageOf(error))}`);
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
