/** The scanner's naive twin: a recursive parser into values, which the generator's `dumps` then writes. */
import { dumps, Float } from "../../fixtures/generator/python-json.js";

const WORDS = {
  true: true,
  false: false,
  null: null,
  NaN: new Float(Number.NaN),
  Infinity: new Float(Infinity),
  "-Infinity": new Float(-Infinity),
};

function parse(text) {
  let at = 0;
  const take = (pattern) => {
    const sticky = new RegExp(`[ \\t\\r\\n]*(${pattern.source})`, "y");
    sticky.lastIndex = at;
    const match = sticky.exec(text);
    if (match) at = sticky.lastIndex;
    return match?.[1];
  };
  const need = (pattern) => take(pattern) ?? assert(false);
  const assert = (holds) => {
    if (!holds) throw new SyntaxError();
  };
  const string = () => {
    const value = JSON.parse(need(/"(?:[^"\\]|\\.)*"/));
    assert(value.isWellFormed());
    return value;
  };
  const until = (close, each) => {
    if (take(close)) return;
    do each();
    while (take(/,/));
    need(close);
  };
  const value = () => {
    if (take(/\[/)) {
      const items = [];
      until(/\]/, () => items.push(value()));
      return items;
    }
    if (take(/\{/)) {
      const members = new Map();
      until(/\}/, () => {
        const key = string();
        assert(!members.has(key));
        need(/:/);
        members.set(key, value());
      });
      return members;
    }
    const word = take(/true|false|null|NaN|-?Infinity/);
    if (word) return WORDS[word];
    const number = take(/-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/);
    if (number) return /[.eE]/.test(number) ? new Float(Number(number)) : BigInt(number);
    return string();
  };
  const result = value();
  need(/$/);
  return result;
}

/** Canonical text, or undefined for anything that is not JSON with a digest. */
export function naiveCanonical(bytes) {
  try {
    return dumps(parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes)));
  } catch {
    return undefined;
  }
}
