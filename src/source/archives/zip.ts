import type { Host } from "../../host/host.js";
import { memo } from "../../report/collections.js";
import { LIMITS, tooLarge } from "../../report/limits.js";
import { brief } from "../../report/phrases.js";
import { MemoryTree } from "../memory-tree.js";
import { bytesFile, CHUNK_SIZE, type EvidenceFile, HEAD_SIZE, type Tree, within } from "../tree.js";
import { EntryFile } from "./entry-file.js";
import { damaged, type Expansion } from "./expansion.js";
import { Ranges } from "./ranges.js";
import { readZipDirectory, type ZipEntry } from "./zip-directory.js";

/** Up to this size an archive is read once, which spares two reads for each entry. */
const READ_WHOLE = 64 << 20;
const RECENT_ENTRIES = 32;

/** What it takes to unpack an entry. */
export type Packed = Pick<ZipEntry, "name" | "method" | "size" | "crc">;

type Unzstd = typeof import("./zstd.js").unzstd;

interface Zip {
  file: EvidenceFile;
  read: Ranges;
  host: Host;
  expansion: Expansion;
  recent: ReturnType<typeof memo<ZipEntry, Uint8Array>>;
}

function requireIntact(entry: Packed, size: number, crc: number): void {
  if (size !== entry.size || crc !== entry.crc)
    throw new Error(`${brief(entry.name)} does not match its size and checksum`);
}

function unpack(packed: Uint8Array, entry: Packed, archive: string, host: Host, unzstd?: Unzstd): Uint8Array {
  const { method, size } = entry;
  try {
    const bytes = method === "stored" ? packed : method === "zstd" ? unzstd!(packed, size) : host.inflate(packed, size);
    requireIntact(entry, bytes.length, host.crc32(bytes, 0));
    return bytes;
  } catch (error) {
    throw damaged(archive, error);
  }
}

/** An entry's content, from its bytes in the archive. */
export async function contentOfEntry(
  packed: Uint8Array,
  entry: Packed,
  archive: string,
  host: Host,
): Promise<Uint8Array> {
  return unpack(packed, entry, archive, host, entry.method === "zstd" ? (await import("./zstd.js")).unzstd : undefined);
}

async function inflateWhole({ file, read, host }: Zip, entry: ZipEntry): Promise<Uint8Array> {
  return contentOfEntry(await read.range(entry.offset, entry.offset + entry.packedSize), entry, file.name, host);
}

async function* inflateInChunks(zip: Zip, entry: ZipEntry): AsyncGenerator<Uint8Array> {
  if (entry.size <= CHUNK_SIZE) return yield inflateWhole(zip, entry);
  if (entry.method === "zstd") {
    if (entry.size > LIMITS.heldInMemory) throw tooLarge(`${brief(entry.name)}, in Zstandard,`, LIMITS.heldInMemory);
    return yield* bytesFile(entry.name, await inflateWhole(zip, entry)).chunks();
  }
  const { file, host } = zip;
  try {
    const packed = file.chunks(entry.offset, entry.offset + entry.packedSize);
    let size = 0;
    let crc = 0;
    for await (const chunk of entry.method === "deflate" ? host.decompress("deflate-raw", packed) : packed) {
      size += chunk.length;
      if (size > entry.size) break;
      crc = host.crc32(chunk, crc);
      yield chunk;
    }
    requireIntact(entry, size, crc);
  } catch (error) {
    throw damaged(file.name, error);
  }
}

class ZipFile extends EntryFile {
  constructor(
    private readonly zip: Zip,
    private readonly entry: ZipEntry,
  ) {
    super(entry.name, entry.size, zip.expansion);
  }

  /** Each part of an entry costs all that comes before it, which matters once it is too large to read whole. */
  get isSequential(): boolean {
    return this.size() > READ_WHOLE;
  }

  /** A small file is recognised by its head and then read, with few others between. */
  atHand(): Uint8Array | undefined {
    const { entry, zip } = this;
    const { offset, packedSize, size, method } = entry;
    const packed = size < HEAD_SIZE && method !== "zstd" ? zip.read.atHand(offset, offset + packedSize) : undefined;
    return packed && zip.recent(entry, () => unpack(packed, entry, zip.file.name, zip.host));
  }

  chunks(start?: number, end?: number): AsyncIterable<Uint8Array> {
    const chunks = inflateInChunks(this.zip, this.entry);
    return start === undefined ? chunks : within(chunks, start, end);
  }

  protected whole(): Promise<Uint8Array> {
    return inflateWhole(this.zip, this.entry);
  }
}

/** A zip's entries in the order in which they were written, with any names that repeat. */
export interface ZipListing {
  entries: ZipEntry[];
  fileOf(entry: ZipEntry): EvidenceFile;
  /** For `contentOfEntry`, on this thread or another. */
  packedBytes(entry: ZipEntry): Uint8Array | Promise<Uint8Array>;
}

export async function listZip(
  archive: EvidenceFile,
  expansion: Expansion,
  host: Host,
  { findsUnlisted = false } = {},
): Promise<ZipListing> {
  const whole = archive.size() <= READ_WHOLE ? await archive.read(READ_WHOLE) : undefined;
  const file = whole ? bytesFile(archive.name, whole) : archive;
  const zip: Zip = { file, read: new Ranges(file, whole), host, expansion, recent: memo(RECENT_ENTRIES) };
  try {
    const entries = await readZipDirectory(
      (start, end) => zip.read.range(start, end),
      file.size(),
      archive.name,
      findsUnlisted,
    );
    for (const { size } of entries) expansion.spend(size);
    return {
      entries,
      fileOf: (entry) => new ZipFile(zip, entry),
      packedBytes: ({ offset, packedSize }) => zip.read.range(offset, offset + packedSize),
    };
  } catch (error) {
    throw damaged(archive.name, error);
  }
}

export async function openZip(archive: EvidenceFile, expansion: Expansion, host: Host): Promise<Tree> {
  const { entries, fileOf } = await listZip(archive, expansion, host);
  const tree = new MemoryTree(archive.name);
  for (const entry of entries) tree.add(entry.name, entry.kind, fileOf(entry));
  return tree;
}
