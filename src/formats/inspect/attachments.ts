/** Inspect moves each long string in an event to the sample's `attachments`, and leaves a reference in its place. */
import { type Value, Withheld } from "../../evidence/action.js";
import { TextMap } from "../../report/collections.js";
import { LIMITS } from "../../report/limits.js";
import { Refusal } from "../../report/refusal.js";
import type { Members } from "../trace/json.js";
import { mapLeaves, toValue } from "../trace/values.js";

const REFERENCE: RegExp = /^(?:attachment|tc):\/\//;
const REMOVED_MEDIA = "<base64-data-removed>";
const NOT_KEPT: Withheld = new Withheld("is an attachment that the log does not hold");

/** JSON with its attachments in place. One that is missing is `MISSING`, which can pass between threads as a class cannot. */
export type Resolved = unknown;
const MISSING: Date = new Date(0);

/** A text is boxed, so that however often it is used it passes between threads once, and is searched for markers once. */
const valuesOfBoxes: WeakMap<object, Value> = new WeakMap();

export function unboxed(resolved: Resolved): unknown {
  return resolved instanceof String ? resolved.valueOf() : resolved;
}

export class Attachments {
  private readonly boxes: TextMap<object> = new TextMap();
  private left: number;

  constructor(
    private readonly texts: Members,
    sampleSize: number,
    private readonly file: string,
  ) {
    this.left = LIMITS.expansionRatio * sampleSize;
  }

  resolve(json: unknown): Resolved {
    return mapLeaves(json, (leaf) => {
      const text = typeof leaf === "string" && REFERENCE.test(leaf) ? this.textAt(leaf.replace(REFERENCE, "")) : leaf;
      return unboxed(text) === REMOVED_MEDIA ? MISSING : text;
    });
  }

  private textAt(key: string): object {
    const text = this.texts[key];
    if (typeof text !== "string") return MISSING;
    this.left -= text.length;
    if (this.left >= 0) return this.boxes.getOrAdd(key, () => Object(text));
    const problem = `has calls whose attachments come to more than the limit of ${LIMITS.expansionRatio} times its size`;
    throw new Refusal("input.limit", `${this.file} ${problem}`, { file: this.file });
  }
}

function valueOfLeaf(leaf: unknown): Value {
  if (!(leaf instanceof String)) return leaf instanceof Date ? NOT_KEPT : toValue(leaf);
  if (!valuesOfBoxes.has(leaf)) valuesOfBoxes.set(leaf, toValue(leaf.valueOf()));
  return valuesOfBoxes.get(leaf)!;
}

export function resolvedValue(resolved: Resolved): Value {
  return mapLeaves(resolved, valueOfLeaf) as Value;
}

/** Whether nothing shows the two to differ. */
export function agree(one: Resolved, other: Resolved): boolean {
  const [a, b] = [unboxed(one), unboxed(other)];
  if (a === MISSING || b === MISSING) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b || Object.is(a, b);
  const members = Object.entries(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    members.length === Object.keys(b).length &&
    members.every(([key, member]) => Object.hasOwn(b, key) && agree(member, (b as Members)[key]))
  );
}
