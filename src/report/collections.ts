export function getOrAdd<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

/** Orders numbers by value, and strings by code unit, so that no locale has a say. */
export function ascending<T extends string | number | bigint>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Remembers what `make` gave for each key. When it has `most`, it forgets them all, so it stays small. */
export function memo<Key, Value>(most: number): (key: Key, make: () => Value) => Value {
  const known = new Map<Key, Value>();
  return (key, make) => {
    if (known.size >= most && !known.has(key)) known.clear();
    return getOrAdd(known, key, make);
  };
}
