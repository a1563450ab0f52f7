/**
 * Reads a zip's central directory (PKWARE APPNOTE 4.3). General zip libraries either accept archives that read two
 * ways or, when strict, take over a millisecond an entry; evidence archives have tens of thousands.
 */
import CRC32 from "crc-32";
import { decodeText, equalBytes, viewOf } from "../../json/bytes.js";
import { brief } from "../../report/phrases.js";
import { Refusal } from "../../report/refusal.js";
import { CHUNK_SIZE, type Entry } from "../tree.js";
import { nameOf } from "./names.js";
import { unpaddedLength } from "./padding.js";

export type Method = "stored" | "deflate" | "zstd";

export interface ZipEntry {
  name: string;
  /** The name as both headers spell it, until they have been compared. */
  rawName: Uint8Array;
  kind: Entry["kind"];
  method: Method;
  crc: number;
  packedSize: number;
  size: number;
  /** Where the local header begins and, once that has been read, the data. */
  offset: number;
  isUnlisted?: boolean;
}

const END_RECORD = 0x06054b50;
const ZIP64_LOCATOR = 0x07064b50;
const ZIP64_END_RECORD = 0x06064b50;
const CENTRAL_HEADER = 0x02014b50;
const LOCAL_HEADER = 0x04034b50;
const IN_ZIP64 = 0xffffffff;
const LONGEST_DATA_DESCRIPTOR = 24;
const METHODS: Record<number, Method> = { 0: "stored", 8: "deflate", 93: "zstd" };
const OTHER_METHODS: Record<number, string> = { 9: "Deflate64", 12: "bzip2", 14: "LZMA", 95: "xz", 98: "PPMd" };
const MS_DOS_FOLDER = 0x10;
const NO_NAME: Uint8Array = new Uint8Array(0);
const HAS_DATA_DESCRIPTOR = 1 << 3;

type ReadRange = (start: number, end: number) => Uint8Array | Promise<Uint8Array>;

function uint64(view: DataView, at: number): number {
  return Number(view.getBigUint64(at, true));
}

/** Where the zeros at the end of a file begin. */
async function startOfPadding(read: ReadRange, size: number): Promise<number> {
  for (let end = size; end > 0; end -= CHUNK_SIZE) {
    const start = Math.max(0, end - CHUNK_SIZE);
    const length = unpaddedLength(await read(start, end));
    if (length > 0) return start + length;
  }
  return 0;
}

async function locateDirectory(
  read: ReadRange,
  size: number,
  archive: string,
): Promise<{ start: number; end: number }> {
  const padding = await startOfPadding(read, size);
  const tailStart = Math.max(0, padding - (20 + 22 + 0xffff));
  const tail = viewOf(await read(tailStart, Math.min(size, padding + 22)));
  const endsTheZip = (at: number): boolean => {
    const end = tailStart + at + 22 + tail.getUint16(at + 20, true);
    return tail.getUint32(at, true) === END_RECORD && end >= padding && end <= size;
  };
  let at = tail.byteLength - 22;
  while (at >= 0 && !endsTheZip(at)) at--;
  if (at < 0) throw new Error("it does not end in a zip directory");
  if (![0, 0xffff].includes(tail.getUint16(at + 4, true)))
    throw new Refusal("input.unsupported", `${archive} is one part of a split zip; join the parts with \`zip -s 0\``);
  let [length, start, end] = [tail.getUint32(at + 12, true), tail.getUint32(at + 16, true), tailStart + at];
  if (at >= 20 && tail.getUint32(at - 20, true) === ZIP64_LOCATOR) {
    end = uint64(tail, at - 12);
    const record = viewOf(await read(end, end + 56));
    if (record.getUint32(0, true) !== ZIP64_END_RECORD) throw new Error("its zip64 directory is missing");
    [length, start] = [uint64(record, 40), uint64(record, 48)];
  }
  if (start + length !== end) throw new Error("its directory is not where it says");
  return { start, end };
}

/** `attributes` has MS-DOS's in its low byte, and the Unix mode in its high half. */
function kindOf({ name, size }: ZipEntry, attributes: number): Entry["kind"] {
  const type = attributes >>> 28;
  if (type === 0xa) return "link";
  if (!(name.endsWith("/") || name.endsWith("\\")))
    return size === 0 && (type === 0x4 || attributes & MS_DOS_FOLDER) ? "folder" : "file";
  if (size > 0) throw new Error(`the folder ${brief(name)} has content`);
  return "folder";
}

/** Info-ZIP's Unicode path (4.6.9). Some unzippers prefer it, so it may only respell what the plain name cannot hold. */
function unicodeName(field: Uint8Array, rawName: Uint8Array, archive: string): string {
  const name = nameOf(field.length > 5 ? field.subarray(5) : rawName, archive);
  const [parts, plainParts] = [name.split("/"), decodeText(rawName).split("/")];
  if (parts.length !== plainParts.length || parts.some((part, at) => part !== plainParts[at] && /^[ -~]*$/.test(part)))
    throw new Error(`${brief(plainParts.join("/"))} has two names`);
  // A field that was made for another name is left over from before a renaming.
  return viewOf(field).getInt32(1, true) === CRC32.buf(rawName) ? name : "";
}

function applyExtraFields(entry: ZipEntry, extra: Uint8Array, archive: string): void {
  const view = viewOf(extra);
  for (let at = 0; at + 4 <= extra.length; at += 4 + view.getUint16(at + 2, true)) {
    const id = view.getUint16(at, true);
    if (id === 0x0001) {
      let next = at + 4;
      for (const field of ["size", "packedSize", "offset"] as const) {
        if (entry[field] !== IN_ZIP64) continue;
        entry[field] = uint64(view, next);
        next += 8;
      }
    } else if (id === 0x7075 && view.getUint16(at + 2, true) >= 5) {
      entry.name = unicodeName(extra.subarray(at + 4, at + 4 + view.getUint16(at + 2, true)), entry.rawName, archive);
    }
  }
}

function methodOf(number: number, flags: number, rawName: Uint8Array, archive: string): Method {
  const method = METHODS[number];
  if (method && (flags & 1) === 0) return method;
  const how =
    flags & 1
      ? "encrypted; unpack the archive with its password"
      : `compressed by ${OTHER_METHODS[number] ?? `method ${number}`}, which is not read; unpack the archive, or use deflate`;
  throw new Refusal("input.unsupported", `${brief(decodeText(rawName))} in ${archive} is ${how}`);
}

function parseDirectory(bytes: Uint8Array, archive: string): ZipEntry[] {
  const view = viewOf(bytes);
  const entries: ZipEntry[] = [];
  for (let at = 0; at < bytes.length; ) {
    if (view.getUint32(at, true) !== CENTRAL_HEADER) throw new Error("its directory is damaged");
    const nameEnd = at + 46 + view.getUint16(at + 28, true);
    const extraEnd = nameEnd + view.getUint16(at + 30, true);
    const rawName = bytes.subarray(at + 46, nameEnd);
    const entry: ZipEntry = {
      name: "",
      rawName,
      kind: "file",
      method: methodOf(view.getUint16(at + 10, true), view.getUint16(at + 8, true), rawName, archive),
      crc: view.getUint32(at + 16, true),
      packedSize: view.getUint32(at + 20, true),
      size: view.getUint32(at + 24, true),
      offset: view.getUint32(at + 42, true),
    };
    if (extraEnd > nameEnd) applyExtraFields(entry, bytes.subarray(nameEnd, extraEnd), archive);
    entry.name ||= nameOf(rawName, archive);
    entry.kind = kindOf(entry, view.getUint32(at + 38, true));
    entries.push(entry);
    at = extraEnd + view.getUint16(at + 32, true);
  }
  return entries;
}

/** The entry whose local header is at `offset`, if there is one that states its size. */
async function unlistedAt(read: ReadRange, offset: number, archive: string): Promise<ZipEntry | undefined> {
  const header = viewOf(await read(offset, offset + 30));
  if (header.getUint32(0, true) !== LOCAL_HEADER || header.getUint16(6, true) & HAS_DATA_DESCRIPTOR) return undefined;
  const [nameLength, extraLength] = [header.getUint16(26, true), header.getUint16(28, true)];
  const rest = await read(offset + 30, offset + 30 + nameLength + extraLength);
  const rawName = rest.subarray(0, nameLength);
  const entry: ZipEntry = {
    name: nameOf(rawName, archive),
    rawName,
    kind: "file",
    method: methodOf(header.getUint16(8, true), header.getUint16(6, true), rawName, archive),
    crc: header.getUint32(14, true),
    packedSize: header.getUint32(18, true),
    size: header.getUint32(22, true),
    offset: offset + 30 + nameLength + extraLength,
    isUnlisted: true,
  };
  applyExtraFields(entry, rest.subarray(nameLength), archive);
  entry.name ||= nameOf(rawName, archive);
  return entry;
}

/** Moves `entry.offset` past its local header, which must agree with the directory. */
async function passHeader(entry: ZipEntry, read: ReadRange): Promise<void> {
  const bytes = await read(entry.offset, entry.offset + 30 + entry.rawName.length);
  const header = viewOf(bytes);
  const nameLength = header.getUint16(26, true);
  // Where a data descriptor follows, or the size is in a zip64 field, the header does not state these.
  const packedSize = header.getUint32(18, true);
  const statesSize = (header.getUint16(6, true) & HAS_DATA_DESCRIPTOR) === 0 && packedSize !== IN_ZIP64;
  const agrees =
    (!statesSize || (packedSize === entry.packedSize && header.getUint32(14, true) === entry.crc)) &&
    header.getUint32(0, true) === LOCAL_HEADER &&
    METHODS[header.getUint16(8, true)] === entry.method &&
    nameLength === entry.rawName.length &&
    equalBytes(bytes.subarray(30), entry.rawName);
  if (!agrees) throw new Error(`the header of ${brief(entry.name)} disagrees with the directory`);
  entry.offset += 30 + nameLength + header.getUint16(28, true);
}

/**
 * The entries, once they are known to tile the archive: nothing overlaps, and nothing hides between them.
 * `findsUnlisted` is for a writer that replaces an entry by dropping it from the directory, and leaves its bytes.
 */
export async function readZipDirectory(
  read: ReadRange,
  size: number,
  archive: string,
  findsUnlisted: boolean,
): Promise<ZipEntry[]> {
  const directory = await locateDirectory(read, size, archive);
  const listed = parseDirectory(await read(directory.start, directory.end), archive).sort(
    (a, b) => a.offset - b.offset,
  );
  const entries: ZipEntry[] = [];
  let covered = 0;
  const add = (entry: ZipEntry): void => {
    entry.rawName = NO_NAME;
    entries.push(entry);
    covered = entry.offset + entry.packedSize;
  };
  for (const entry of [...listed, undefined]) {
    const next = entry?.offset ?? directory.start;
    while (next > covered + LONGEST_DATA_DESCRIPTOR) {
      const unlisted = findsUnlisted && (await unlistedAt(read, covered, archive));
      if (!unlisted) throw new Error("it holds data that its directory does not list");
      add(unlisted);
    }
    if (next < covered) throw new Error("its entries overlap");
    if (!entry) break;
    await passHeader(entry, read);
    add(entry);
  }
  return entries;
}
