import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { base64 } from "@scure/base";
import { buf as crc32 } from "crc-32";
import type { Compression, Hasher, Host } from "../host/host.js";
import { charactersOf, encodeText } from "../json/bytes.js";
import { streamOf } from "../source/archives/streams.js";
import { gunzip, inflate } from "./inflate.js";
import { isUtf8 } from "./utf8.js";

async function* chunksOf(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
}

function decompress(
  format: Compression,
  chunks: AsyncIterable<Uint8Array>,
  wanted?: number,
): AsyncIterable<Uint8Array> {
  return format === "gzip"
    ? gunzip(chunks, wanted)
    : chunksOf(streamOf(chunks).pipeThrough(new DecompressionStream(format)));
}

const [BLANK, REUSED] = [sha256.create(), sha256.create()];
const DIGEST: Uint8Array = new Uint8Array(sha256.outputLen);

/** Good until the next call. A new state for each line of a log would cost a quarter of its hash. */
function digestOf(data: Uint8Array | string): Uint8Array {
  BLANK._cloneInto(REUSED)
    .update(typeof data === "string" ? encodeText(data) : data)
    .digestInto(DIGEST);
  return DIGEST;
}

type Bytes = Uint8Array<ArrayBuffer>;

const publicKeys: WeakMap<Uint8Array, Promise<CryptoKey>> = new WeakMap();

async function acceptsEd25519Later(signature: Bytes, message: Bytes, key: Bytes): Promise<boolean> {
  try {
    if (!publicKeys.has(key)) publicKeys.set(key, crypto.subtle.importKey("raw", key, "Ed25519", false, ["verify"]));
    return await crypto.subtle.verify("Ed25519", await publicKeys.get(key)!, signature, message);
  } catch {
    // An older browser has no Ed25519.
    return false;
  }
}

/** WebCrypto's digest is asynchronous, and on a line of a log fifteen times slower than this. */
export const WEB_HOST: Host = {
  sha256: (data) => bytesToHex(digestOf(data)),
  sha256Raw: (data) => charactersOf(digestOf(data)),
  hasher(): Hasher {
    const state = sha256.create();
    return { update: (bytes) => void state.update(bytes), hex: () => bytesToHex(state.digest()) };
  },
  isUtf8,
  base64(text: string): Uint8Array | undefined {
    try {
      return base64.decode(text);
    } catch {
      return undefined;
    }
  },
  acceptsEd25519Later,
  crc32: (bytes, soFar) => crc32(bytes, soFar) >>> 0,
  inflate,
  decompress,
};
