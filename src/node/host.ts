import { isUtf8 } from "node:buffer";
import { createHash, createPublicKey, hash, type KeyObject, verify } from "node:crypto";
import type { Compression, Hasher, Host } from "../host/host.js";
import { CHUNK_SIZE } from "../source/tree.js";

const publicKeys: WeakMap<Uint8Array, KeyObject> = new WeakMap();

/** Loaded on first use: most calls read no archive, and start-up is most of their time. */
function zlib(): typeof import("node:zlib") {
  return process.getBuiltinModule("node:zlib");
}

export const NODE_HOST: Host = {
  sha256: (data) => hash("sha256", data, "hex"),
  sha256Raw: (data) => hash("sha256", data, "binary"),
  hasher(): Hasher {
    const state = createHash("sha256");
    return { update: (bytes) => void state.update(bytes), hex: () => state.digest("hex") };
  },
  isUtf8,
  base64(text: string): Uint8Array | undefined {
    // Node's decoder takes nearly anything; only the canonical spelling survives a round trip.
    const bytes = Buffer.from(text, "base64");
    return bytes.toString("base64") === text ? bytes : undefined;
  },
  acceptsEd25519(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array): boolean {
    if (!publicKeys.has(publicKey)) {
      publicKeys.set(
        publicKey,
        createPublicKey({
          format: "jwk",
          key: { kty: "OKP", crv: "Ed25519", x: Buffer.from(publicKey).toString("base64url") },
        }),
      );
    }
    return verify(null, message, publicKeys.get(publicKey)!, signature);
  },
  // zlib answers 0 for an empty buffer, whatever came before.
  crc32: (bytes, soFar) => (bytes.length === 0 ? soFar : zlib().crc32(bytes, soFar)),
  inflate: async (bytes, size) =>
    zlib().inflateRawSync(bytes, { maxOutputLength: size + 1, chunkSize: Math.max(64, size + 1) }),
  decompress(format: Compression, chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    const options = { chunkSize: 4 * CHUNK_SIZE, highWaterMark: 16 * CHUNK_SIZE };
    const inflater = format === "gzip" ? zlib().createGunzip(options) : zlib().createInflateRaw(options);
    // An error on either side destroys the inflater, and so reaches whoever reads it.
    return process.getBuiltinModule("node:stream").pipeline(chunks, inflater, () => {});
  },
};
