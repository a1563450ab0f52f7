import { Byte } from "./bytes.js";
import { type Canonical, Member } from "./canonical.js";
import { UNKNOWN_WORD, Vocabulary } from "./vocabulary.js";

export const NO_MEMBER = -1;

/** Finds the members at fixed dotted paths in what the scanner has just written. */
export class Selector {
  private readonly keys: Vocabulary;
  private readonly slots: number[];
  private readonly nested: (Selector | undefined)[];

  /** Each path comes with the slot in which its member is noted. */
  constructor(paths: readonly (readonly [path: string, slot: number])[]) {
    const keys = [...new Set(paths.map(([path]) => path.split(".")[0]!))];
    this.keys = new Vocabulary(keys);
    this.slots = keys.map((key) => paths.find(([path]) => path === key)?.[1] ?? NO_MEMBER);
    this.nested = keys.map((key) => {
      const inside = paths.filter(([path]) => path.startsWith(`${key}.`));
      return inside.length > 0
        ? new Selector(inside.map(([path, slot]) => [path.slice(key.length + 1), slot]))
        : undefined;
    });
  }

  /** Looks among the members `first..end` of one object. Slots of missing paths are left as they are. */
  select(output: Canonical, first: number, end: number, found: Int32Array): void {
    const { members, view, bytes } = output;
    for (let member = first; member < end; member = members[member + Member.Next]!) {
      const value = members[member + Member.Value]!;
      const key = this.keys.find(view, members[member + Member.Key]!, value - 1);
      if (key === UNKNOWN_WORD) continue;
      const slot = this.slots[key]!;
      if (slot !== NO_MEMBER) found[slot] = member;
      const nested = this.nested[key];
      if (nested !== undefined && bytes[value] === Byte.OpenObject) {
        nested.select(output, member + Member.Size, members[member + Member.Next]!, found);
      }
    }
  }
}
