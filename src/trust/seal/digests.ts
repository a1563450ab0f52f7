/** The digests of a sealed file. Ours survive what a checkout does to text; plain `sha256` is for other tools. */
import type { Host } from "../../host/host.js";
import { Byte, withoutByteOrderMark } from "../../json/bytes.js";
import { JsonDocument, Malformed } from "../../json/document.js";
import { LIMITS } from "../../report/limits.js";
import { Refusal } from "../../report/refusal.js";
import type { EvidenceFile } from "../../source/tree.js";

/** `sha256Json` is H of the value; `sha256Text` is of the bytes with CRLF as LF and no byte order mark. */
export type DigestKind = "sha256Json" | "sha256Text" | "sha256";
export type Digests = Partial<Record<DigestKind | "sha256Chain", string>>;

export async function sha256Of(file: EvidenceFile, host: Host): Promise<string> {
  const small = file.atHand?.();
  if (small) return host.sha256(small);
  const hasher = host.hasher();
  for await (const chunk of file.chunks()) hasher.update(chunk);
  return hasher.hex();
}

/** Undefined for a file that is too large to hold. */
function bytesOf(file: EvidenceFile): Uint8Array | Promise<Uint8Array> | undefined {
  return file.atHand?.() ?? (file.size() > LIMITS.document ? undefined : file.read(LIMITS.document));
}

function jsonDigest(bytes: Uint8Array, host: Host): string | undefined {
  try {
    const document = JsonDocument.parse(bytes, "");
    return document instanceof Malformed ? undefined : host.sha256(document.json.text);
  } catch (error) {
    // Past a limit of the JSON reader it is still a file that can be sealed.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Git's rule: a file with no NUL byte is text, and may have its line ends changed on checkout. */
function textDigest(bytes: Uint8Array, host: Host): string | undefined {
  if (bytes.includes(0)) return undefined;
  const text = withoutByteOrderMark(bytes);
  const hasher = host.hasher();
  let start = 0;
  for (let at = text.indexOf(Byte.Return); at >= 0; at = text.indexOf(Byte.Return, at + 1)) {
    if (text[at + 1] !== Byte.Newline) continue;
    hasher.update(text.subarray(start, at));
    start = at + 1;
  }
  hasher.update(text.subarray(start));
  return hasher.hex();
}

/** The digests to seal a file by: `sha256`, and the first of ours that fits. */
export async function digestsOf(name: string, file: EvidenceFile, host: Host): Promise<Digests> {
  const bytes = await bytesOf(file);
  if (!bytes) return { sha256: await sha256Of(file, host) };
  const sha256 = host.sha256(bytes);
  const sha256Json = name.endsWith(".json") && jsonDigest(bytes, host);
  if (sha256Json) return { sha256, sha256Json };
  const sha256Text = textDigest(bytes, host);
  return sha256Text ? { sha256, sha256Text } : { sha256 };
}

/** The digests that decide: ours where there are any, or else `sha256`. In-toto has the others ignored. */
export function decidingKinds(digests: Digests): DigestKind[] {
  const ours = (["sha256Json", "sha256Text"] as const).filter((kind) => digests[kind] !== undefined);
  return ours.length === 0 && digests.sha256 !== undefined ? ["sha256"] : ours;
}

/** Undefined if the file is not of that kind. */
export async function digestOf(kind: DigestKind, file: EvidenceFile, host: Host): Promise<string | undefined> {
  if (kind === "sha256") return sha256Of(file, host);
  const bytes = await bytesOf(file);
  return bytes && (kind === "sha256Json" ? jsonDigest : textDigest)(bytes, host);
}
