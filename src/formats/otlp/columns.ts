/** A gigabyte may hold millions of spans, so what is kept of each lies in typed arrays, and not in objects. */
import { decodeText, encodeText } from "../../json/bytes.js";
import { TextMap } from "../../report/collections.js";

export const NONE = -1;

const PAGE_BITS = 12;
const PAGE_SIZE: number = 1 << PAGE_BITS;

/** A multiplicative hash of 32 bits. It tells texts apart, and is no defence against a forger. */
export function hashOf(text: string, seed = 0): number {
  let hash = seed ^ text.length;
  for (let at = 0; at < text.length; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}

/** The first index below `length` at which `holds` does, or else `length`. It must hold for all that follow. */
export function firstWhere(length: number, holds: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** A list of numbers that grows by pages, so that it is never copied. A page is packed once it is full. */
export class Column<Item extends number | bigint = number> {
  size = 0;
  private readonly pages: ArrayLike<Item>[] = [];
  private open: Item[] = [];

  constructor(private readonly Page: new (items: Item[]) => ArrayLike<Item>) {}

  at(index: number): Item {
    const page = index >> PAGE_BITS;
    return page < this.pages.length ? this.pages[page]![index & (PAGE_SIZE - 1)]! : this.open[index & (PAGE_SIZE - 1)]!;
  }

  push(item: Item): void {
    this.open[this.size++ & (PAGE_SIZE - 1)] = item;
    if ((this.size & (PAGE_SIZE - 1)) === 0) this.pages.push(new this.Page(this.open));
  }

  clear(): void {
    this.pages.length = this.open.length = this.size = 0;
  }
}

/** A list of plain objects without their `others`, so that most are equal to an earlier one. */
export class Shapes<Shape extends object> {
  private readonly shapes: Shape[] = [];
  private readonly numbers: TextMap<number> = new TextMap();
  private readonly column: Column = new Column(Int32Array);

  constructor(private readonly others: ReadonlySet<string>) {}

  at(index: number): Shape {
    return this.shapes[this.column.at(index)]!;
  }

  push(whole: Shape): void {
    let key = "";
    for (const name in whole) {
      const value = whole[name];
      if (value === undefined || this.others.has(name)) continue;
      const text = typeof value === "string" ? value : JSON.stringify(value);
      key += `${name} ${text.length} ${text}`;
    }
    const shape = (): Shape =>
      Object.fromEntries(Object.entries(whole).filter(([name]) => !this.others.has(name))) as Shape;
    this.column.push(this.numbers.getOrAdd(key, () => this.shapes.push(shape()) - 1));
  }
}

/** A list of short texts that seldom repeat. An empty one reads as none. */
export class Texts {
  /** As bytes where each is one character, which keeps them off the collected heap. */
  private readonly pages: (Uint8Array | string)[] = [];
  private readonly ends: Column = new Column(Int32Array);
  private open: string[] = [];

  at(index: number): string | undefined {
    const page = this.pages[index >> PAGE_BITS];
    if (page === undefined) return this.open[index % PAGE_SIZE] || undefined;
    const [start, end] = [index % PAGE_SIZE === 0 ? 0 : this.ends.at(index - 1), this.ends.at(index)];
    if (start === end) return undefined;
    return typeof page === "string" ? page.slice(start, end) : decodeText(page.subarray(start, end));
  }

  push(text = ""): void {
    this.ends.push((this.open.length === 0 ? 0 : this.ends.at(this.ends.size - 1)) + text.length);
    if (this.open.push(text) < PAGE_SIZE) return;
    const joined = this.open.join("");
    const bytes = encodeText(joined);
    this.pages.push(bytes.length === joined.length ? bytes : joined);
    this.open = [];
  }
}

/** Numbers for texts, each of which is then held once. A Map would take thrice the memory, and ends at 2^24 keys. */
export class Names {
  size = 0;
  private readonly texts: Texts = new Texts();
  private readonly hashes: Column = new Column(Int32Array);
  /** Open addressing, at most half full. A slot has a text's number plus one. */
  private slots: Int32Array = new Int32Array(16);
  /** So that no file can be made to collide. The numbers do not depend on it. */
  private readonly seed: number = Math.random() * 2 ** 32;
  private last: { text?: string; number: number } = { number: NONE };

  at(number: number): string | undefined {
    if (number === NONE) return undefined;
    if (number !== this.last.number) this.last = { text: this.texts.at(number), number };
    return this.last.text;
  }

  numberOf(text: string | undefined): number {
    if (text === undefined) return NONE;
    if (text === this.last.text) return this.last.number;
    const hash = hashOf(text, this.seed);
    const slot = this.slotOf(hash, (number) => this.hashes.at(number) === hash && this.texts.at(number) === text);
    if (this.slots[slot] === 0) {
      this.texts.push(text);
      this.hashes.push(hash);
      this.slots[slot] = ++this.size;
    }
    this.last = { text, number: this.slots[slot]! - 1 };
    if (2 * this.size > this.slots.length) {
      this.slots = new Int32Array(2 * this.slots.length);
      for (let number = 0; number < this.size; number++) this.slots[this.slotOf(this.hashes.at(number))] = number + 1;
    }
    return this.last.number;
  }

  /** No more texts will come. */
  close(): void {
    this.hashes.clear();
    this.slots = new Int32Array(0);
  }

  private slotOf(hash: number, isSame?: (number: number) => boolean): number {
    const { slots } = this;
    let slot = hash & (slots.length - 1);
    while (slots[slot] !== 0 && !isSame?.(slots[slot]! - 1)) slot = (slot + 1) & (slots.length - 1);
    return slot;
  }
}
