import { Byte } from "./bytes.js";
import { endOfString, unquote } from "./value.js";

export type Path = readonly (string | number)[];

export interface Visitor {
  /** A member or a list item begins; `path` ends in its key or index. Return true to stop the walk. */
  enter?(path: Path, line: number): boolean | undefined;
  /** A string, number or word, as it is written. */
  scalar?(path: Path, token: string, line: number): void;
}

function endsWord(c: number): boolean {
  return !(c > Byte.Space) || c === Byte.Comma || c === Byte.CloseObject || c === Byte.CloseList;
}

/** Visits JSON text that the scanner has accepted, as it is laid out in its file. `path` is reused between calls. */
export function walkJson(text: string, visitor: Visitor): void {
  const path: (string | number)[] = [];
  let line = 1;
  let expecting: "key" | "item" | "value" = "value";
  for (let at = 0; at < text.length; ) {
    const c = text.charCodeAt(at);
    let end = at + 1;
    if (c <= Byte.Space || c === Byte.Colon) {
      if (c === Byte.Newline) line++;
    } else if (c === Byte.CloseObject || c === Byte.CloseList) {
      path.pop();
    } else if (c === Byte.Comma) {
      expecting = typeof path[path.length - 1] === "number" ? "item" : "key";
    } else if (expecting === "key") {
      end = endOfString(text, at);
      path[path.length - 1] = unquote(text.slice(at, end));
      if (visitor.enter?.(path, line)) return;
      expecting = "value";
    } else {
      if (expecting === "item") {
        (path[path.length - 1] as number)++;
        if (visitor.enter?.(path, line)) return;
      }
      if (c === Byte.OpenObject || c === Byte.OpenList) {
        path.push(c === Byte.OpenObject ? "" : -1);
        expecting = c === Byte.OpenObject ? "key" : "item";
      } else {
        if (c === Byte.Quote) end = endOfString(text, at);
        else while (!endsWord(text.charCodeAt(end))) end++;
        visitor.scalar?.(path, text.slice(at, end), line);
      }
    }
    at = end;
  }
}

/** The line on which `wanted` begins or, if it is missing, the deepest part of it that is there. */
export function lineOfPath(text: string, wanted: Path): number {
  let found = 1;
  let matched = 0;
  walkJson(text, {
    enter(path: Path, line: number): boolean {
      if (path.length <= matched) return true;
      if (path.length === matched + 1 && String(path[matched]) === String(wanted[matched])) {
        found = line;
        matched++;
      }
      return matched === wanted.length;
    },
  });
  return found;
}
