export interface Hasher {
  update(bytes: Uint8Array): void;
  hex(): string;
}

export type Compression = "gzip" | "deflate-raw";

/** The primitives that Node has natively and a browser gets from libraries. The checks are given them. */
export interface Host {
  /** SHA-256 in lower-case hex. Text is hashed as UTF-8. */
  sha256(data: Uint8Array | string): string;
  /** SHA-256 as 32 characters, one for each byte: the cheapest form that native code can hand back. */
  sha256Raw(data: Uint8Array | string): string;
  hasher(): Hasher;
  isUtf8(bytes: Uint8Array): boolean;
  /** Decodes standard padded base64; undefined for anything but the one canonical spelling. */
  base64(text: string): Uint8Array | undefined;
  /** A native Ed25519 check, ten times faster than the portable one. Only its yes is relied on. */
  acceptsEd25519?(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array): boolean;
  /** The same, where native code answers only later, as a browser's does. */
  acceptsEd25519Later?(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array): Promise<boolean>;
  /** The same for ECDSA P-256 with SHA-256, under an uncompressed point. */
  acceptsP256?(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array, isDer: boolean): boolean;
  crc32(bytes: Uint8Array, soFar: number): number;
  /** Inflates raw deflate data; fails rather than produce more than `size` bytes, or leave some of `bytes` unread. */
  inflate(bytes: Uint8Array, size: number): Uint8Array;
  /**
   * Reads every member of a gzip file, and allows zeros after the last. Fails on any other data past the end.
   * `wanted` says that the caller will stop after so many bytes.
   */
  decompress(format: Compression, chunks: AsyncIterable<Uint8Array>, wanted?: number): AsyncIterable<Uint8Array>;
}
