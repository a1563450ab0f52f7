/** Undoes what storage does to a file, or says why it cannot. */
import type { Host } from "../host/host.js";
import { Byte } from "../json/bytes.js";
import { LIMITS } from "../report/limits.js";
import { Refusal } from "../report/refusal.js";
import { damaged, Expansion } from "./archives/expansion.js";
import { BROTLI, packagingOf } from "./packaging.js";
import { collect, type EvidenceFile, fileOf, HEAD_SIZE, hasFile, type Package, within } from "./tree.js";

/** What compressors, and other tools that stand a file in for another, add to a name. Only gzip is read; the others are known so that the cause can be named. */
const SUFFIX = /\.(?:gz|zst|xz|bz2|lz4|lz|lzma|lzo|br|Z|zip|7z|age|gpg|dvc)$/;
const NOT_ASCII = /[^ -~]/;

/** The name of a file before it was compressed. */
export function plainName(name: string): string {
  return name.replace(SUFFIX, "");
}

/** macOS decomposes the accents in names, and other tools compose them again. */
function composed(name: string): string {
  return name.normalize("NFC");
}

/** The names that storage may have changed, by what they were. Of two candidates, the uncompressed one wins. */
function changedNames(files: readonly string[]): Map<string, string> {
  const names = new Map<string, string>();
  for (const file of files) if (SUFFIX.test(file)) names.set(composed(plainName(file)), file);
  for (const file of files) if (NOT_ASCII.test(file)) names.set(composed(file), file);
  return names;
}

/** The name under which a package holds a document: its own, in either Unicode form, or with a compressor's suffix. */
export function storedName(pack: Package, name: string): string | undefined {
  if (hasFile(pack, name)) return name;
  pack.compressed ??= changedNames(pack.files);
  return pack.compressed.size > 0 ? pack.compressed.get(composed(name)) : undefined;
}

/** What a gzip file holds. It may expand as far as an archive may, and counts towards an archive that it lies in. */
export function gunzipped(file: EvidenceFile, host: Host): EvidenceFile {
  async function* inflate(wanted?: number): AsyncGenerator<Uint8Array> {
    let [packed, size] = [0, 0];
    async function* counted(): AsyncGenerator<Uint8Array> {
      for await (const chunk of file.chunks()) {
        packed += chunk.length;
        yield chunk;
      }
    }
    try {
      for await (const chunk of host.decompress("gzip", counted(), wanted)) {
        size += chunk.length;
        if (wanted === undefined) file.unpacksTo?.(size);
        // A pipe's size is known only as far as it has been read.
        if (size > LIMITS.expansionFloor) new Expansion(file.name, Math.max(packed, file.size())).grow(size);
        yield chunk;
      }
    } catch (error) {
      throw damaged(file.name, error);
    }
  }
  let head: Promise<Uint8Array> | undefined;
  return {
    name: file.name,
    isSequential: true,
    unpacksTo: file.unpacksTo,
    size: () => file.size(),
    head(): Promise<Uint8Array> {
      head ??= collect(within(inflate(HEAD_SIZE), 0, HEAD_SIZE), file.name, HEAD_SIZE);
      return head;
    },
    read: (limit) => collect(inflate(), file.name, limit),
    chunks: (start, end) => within(inflate(), start, end),
  };
}

/** A file that should be text, as it was before it was stored. */
export async function contentOf(file: EvidenceFile, name: string, host: Host): Promise<EvidenceFile> {
  const head = await file.head();
  // Brotli alone has no magic number.
  const outer = packagingOf(head) ?? (name.endsWith(".br") && head[0] !== Byte.OpenObject ? BROTLI : undefined);
  if (!outer) return file;
  const content = outer.kind === "gzip" ? gunzipped(file, host) : file;
  const packaging = content === file ? outer : packagingOf(await content.head());
  if (!packaging) return content;
  const cause = "cause" in packaging ? packaging.cause : `is a ${packaging.kind} archive; unpack it in its place`;
  throw new Refusal("input.unsupported", `${name} ${cause}`, { file: name });
}

/** One of a package's own documents, or undefined if it has none of that name. */
export async function documentOf(pack: Package, name: string, host: Host): Promise<EvidenceFile | undefined> {
  const stored = storedName(pack, name) ?? name;
  const file = fileOf(pack, stored);
  return file && contentOf(file, stored, host);
}

/** Most documents are small JSON that is stored as it is, and waiting for one costs more than reading it. */
export function smallJsonOf(file: EvidenceFile): Uint8Array | undefined {
  const bytes = file.atHand?.();
  return bytes?.[0] === Byte.OpenObject && !packagingOf(bytes) ? bytes : undefined;
}

function ofDocument(
  pack: Package,
  name: string,
  host: Host,
  read: (content: EvidenceFile) => Promise<Uint8Array>,
): Uint8Array | undefined | Promise<Uint8Array> {
  const stored = storedName(pack, name) ?? name;
  const file = fileOf(pack, stored);
  return file && (smallJsonOf(file) ?? contentOf(file, stored, host).then(read));
}

/** The first bytes of `documentOf`. */
export function headOf(pack: Package, name: string, host: Host): Uint8Array | undefined | Promise<Uint8Array> {
  return ofDocument(pack, name, host, (content) => content.head());
}

/** All the bytes of `documentOf`. `limit` is at least `HEAD_SIZE`. */
export function bytesOf(
  pack: Package,
  name: string,
  limit: number,
  host: Host,
): Uint8Array | undefined | Promise<Uint8Array> {
  return ofDocument(pack, name, host, (content) => content.read(limit));
}
