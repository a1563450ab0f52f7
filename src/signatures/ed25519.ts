import { ed25519 } from "@noble/curves/ed25519.js";
import type { Host } from "../host/host.js";

const soundKeys: Map<string, boolean> = new Map();

/** Native code accepts a trivial signature under a key of small order, so it is asked about no such key. */
function isSound(publicKey: Uint8Array): boolean {
  const name = publicKey.join();
  if (!soundKeys.has(name))
    soundKeys.set(
      name,
      ed25519.utils.isValidPublicKey(publicKey, false) && !ed25519.Point.fromBytes(publicKey).isSmallOrder(),
    );
  return soundKeys.get(name)!;
}

/** RFC 8032, with the same answer on every host: under a sound key, what native code accepts noble accepts too. */
export function verifyEd25519(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array, host: Host): boolean {
  if (signature.length !== 64 || !isSound(publicKey)) return false;
  return (
    host.acceptsEd25519?.(signature, message, publicKey) ||
    ed25519.verify(signature, message, publicKey, { zip215: false })
  );
}

/** For many signatures at once. A yes is `verifyEd25519`'s too; a no says nothing. */
export async function acceptsLater(
  signature: Uint8Array,
  message: Uint8Array,
  key: Uint8Array,
  host: Host,
): Promise<boolean> {
  return signature.length === 64 && isSound(key) && host.acceptsEd25519Later!(signature, message, key);
}
