export function getOrAdd<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  let value = map.get(key);
  if (value === undefined && !map.has(key)) {
    value = make();
    map.set(key, value);
  }
  return value as Value;
}

/** Orders numbers by value, and strings by code unit, so that no locale has a say. */
export function ascending<T extends string | number | bigint>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Remembers what `make` gave for each key. Past `most`, it forgets them all, so it stays small. */
export function memo<Key, Value>(most: number): (key: Key, make: () => Value) => Value {
  const known = new Map<Key, Value>();
  return (key, make) => {
    if (known.size > most) known.clear();
    return getOrAdd(known, key, make);
  };
}

/** V8 hashes a longer string by its length alone, so a plain Map of many such strings takes quadratic time. */
const LONGEST_HASHED = 16_000;

/** Stands for a long text. */
interface LongKey {
  text?: string;
  /** By the next piece of the text. */
  longer?: Map<string, LongKey>;
}

/** A Map for text from the evidence. A long key is looked up a piece at a time. Its order is that of insertion. */
export class TextMap<Value> {
  private readonly map: Map<string | LongKey, Value> = new Map();
  private longKeys: LongKey | undefined = undefined;

  get size(): number {
    return this.map.size;
  }

  get(key: string): Value | undefined {
    return this.map.get(this.keyFor(key, false));
  }

  has(key: string): boolean {
    return this.map.has(this.keyFor(key, false));
  }

  set(key: string, value: Value): void {
    this.map.set(this.keyFor(key, true), value);
  }

  getOrAdd(key: string, make: () => Value): Value {
    return getOrAdd(this.map, this.keyFor(key, true), make);
  }

  keys(): string[] {
    return [...this.map.keys()].map(textOfKey);
  }

  values(): Value[] {
    return [...this.map.values()];
  }

  *[Symbol.iterator](): Generator<[string, Value]> {
    for (const [key, value] of this.map) yield [textOfKey(key), value];
  }

  private keyFor(text: string, isAdded: boolean): string | LongKey {
    if (text.length <= LONGEST_HASHED) return text;
    this.longKeys ??= {};
    let key = this.longKeys;
    for (let at = 0; at < text.length; at += LONGEST_HASHED) {
      const piece = text.slice(at, at + LONGEST_HASHED);
      if (!isAdded && !key.longer?.has(piece)) return {};
      key.longer ??= new Map();
      key = getOrAdd(key.longer, piece, (): LongKey => ({}));
    }
    key.text ??= text;
    return key;
  }
}

function textOfKey(key: string | LongKey): string {
  return typeof key === "string" ? key : key.text!;
}

/** The first item of each key, in order. */
export function distinct<T>(items: readonly T[], keyOf: (item: T) => string = JSON.stringify): T[] {
  const seen = new TextMap<T>();
  for (const item of items) seen.getOrAdd(keyOf(item), () => item);
  return seen.values();
}
