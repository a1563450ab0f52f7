/** Writes a zip (PKWARE's APPNOTE 4.3) of less than 4 GiB, with any number of entries. */
import { encodeText, joinBytes } from "../../json/bytes.js";

export const ZIP_METHODS = { stored: 0, deflate: 8 } as const;

export interface WrittenEntry {
  name: Uint8Array;
  method: number;
  packed: Uint8Array;
  /** Of the content before it was packed. */
  size: number;
  crc: number;
  unixMode: number;
  flags?: number;
  /** In the form of MS-DOS. */
  date?: number;
  extra?: Uint8Array;
}

const UTF8_NAMES = 0x800;
const MADE_ON_UNIX = 0x0314;
/** 1 January 1980, the first day that a zip can name: the same files always give the same bytes. */
const NO_DATE = 0x0021;
const MOST_PLAIN_ENTRIES = 0xffff;

/** Little-endian fields of `widths` bytes. */
export function fields(widths: string, ...values: number[]): Uint8Array {
  const bytes: number[] = [];
  for (const [at, value] of values.entries())
    for (let left = Number(widths[at]), rest = value; left > 0; left--, rest = Math.floor(rest / 256))
      bytes.push(rest % 256);
  return new Uint8Array(bytes);
}

function description({
  name,
  method,
  packed,
  size,
  crc,
  flags = UTF8_NAMES,
  date = NO_DATE,
}: WrittenEntry): Uint8Array {
  return fields("222224442", 20, flags, method, 0, date, crc, packed.length, size, name.length);
}

/** It comes before the entry's packed bytes. */
export function localHeader(entry: WrittenEntry): Uint8Array {
  return joinBytes([encodeText("PK\x03\x04"), description(entry), fields("2", 0), entry.name]);
}

export function directoryRecord(entry: WrittenEntry, offset: number): Uint8Array {
  const { name, unixMode, extra = new Uint8Array(0) } = entry;
  const tail = fields("2222224", extra.length, 0, 0, 0, 0, unixMode, offset);
  return joinBytes([fields("42", 0x02014b50, MADE_ON_UNIX), description(entry), tail, name, extra]);
}

/** The directory, which begins at `offset`, and what ends the zip. */
export function zipEnd(records: readonly Uint8Array[], offset: number, total: number = records.length): Uint8Array {
  const directory = joinBytes(records);
  const size = directory.length;
  const stated = Math.min(total, MOST_PLAIN_ENTRIES);
  const zip64 = [
    fields("4822448888", 0x06064b50, 44, MADE_ON_UNIX, 45, 0, 0, total, total, size, offset),
    fields("4484", 0x07064b50, 0, offset + size, 1),
  ];
  const end = fields("4422442", 0x06054b50, 0, stated, stated, size, offset, 0);
  return joinBytes([directory, ...(total >= MOST_PLAIN_ENTRIES ? zip64 : []), end]);
}

/** Small pieces are joined, since a buffer or a write for each costs more than the piece. */
const BATCH = { entries: 1024, bytes: 1 << 20 } as const;

export function* zipOf(entries: Iterable<WrittenEntry>): Generator<Uint8Array> {
  const [directory, records, parts]: [Uint8Array[], Uint8Array[], Uint8Array[]] = [[], [], []];
  let [total, offset, written] = [0, 0, 0];
  for (const entry of entries) {
    const header = localHeader(entry);
    records.push(directoryRecord(entry, offset));
    offset += header.length + entry.packed.length;
    parts.push(header);
    if (++total % BATCH.entries === 0) directory.push(joinBytes(records.splice(0)));
    if (offset - written < BATCH.bytes) parts.push(entry.packed);
    else {
      yield* [joinBytes(parts.splice(0)), entry.packed];
      written = offset;
    }
  }
  yield* [joinBytes(parts), zipEnd([...directory, ...records], offset, total)];
}
