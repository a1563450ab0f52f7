import { isUtf8 } from "node:buffer";
import { createHash, createPublicKey, hash, type JsonWebKey, type KeyObject, verify } from "node:crypto";
import type { Zlib } from "node:zlib";
import type { Compression, Hasher, Host } from "../host/host.js";
import { DATA_AFTER_END } from "../source/archives/padding.js";
import { CHUNK_SIZE } from "../source/tree.js";
import { inflateAll } from "./decompress.js";

const publicKeys: WeakMap<Uint8Array, KeyObject> = new WeakMap();

/** Loaded on first use: most calls read no archive, and start-up is most of their time. */
function zlib(): typeof import("node:zlib") {
  return process.getBuiltinModule("node:zlib");
}

function base64url(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString("base64url");
}

/** A JWK is the form that OpenSSL imports fastest. */
function imported(publicKey: Uint8Array, webKey: () => JsonWebKey): KeyObject {
  if (!publicKeys.has(publicKey)) publicKeys.set(publicKey, createPublicKey({ format: "jwk", key: webKey() }));
  return publicKeys.get(publicKey)!;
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
    const key = imported(publicKey, () => ({ kty: "OKP", crv: "Ed25519", x: base64url(publicKey) }));
    return verify(null, message, key, signature);
  },
  acceptsP256(signature: Uint8Array, message: Uint8Array, point: Uint8Array, isDer: boolean): boolean {
    try {
      const key = imported(point, () => ({
        kty: "EC",
        crv: "P-256",
        x: base64url(point.subarray(1, 33)),
        y: base64url(point.subarray(33)),
      }));
      return verify("sha256", message, { key, dsaEncoding: isDer ? "der" : "ieee-p1363" }, signature);
    } catch {
      // The point is not on the curve.
      return false;
    }
  },
  // zlib answers 0 for an empty buffer, whatever came before.
  crc32: (bytes, soFar) => (bytes.length === 0 ? soFar : zlib().crc32(bytes, soFar)),
  inflate(bytes: Uint8Array, size: number): Uint8Array {
    const options = { maxOutputLength: size + 1, chunkSize: Math.max(64, size + 1), info: true };
    const { buffer, engine } = zlib().inflateRawSync(bytes, options) as unknown as { buffer: Buffer; engine: Zlib };
    if (engine.bytesWritten < bytes.length) throw new Error(DATA_AFTER_END);
    return buffer;
  },
  decompress(format: Compression, chunks: AsyncIterable<Uint8Array>, wanted?: number): AsyncIterable<Uint8Array> {
    const options = { chunkSize: wanted ?? 4 * CHUNK_SIZE, highWaterMark: wanted ? 1 : 16 * CHUNK_SIZE };
    const inflater = format === "gzip" ? zlib().createGunzip(options) : zlib().createInflateRaw(options);
    return inflateAll(inflater, chunks, format === "gzip");
  },
};
