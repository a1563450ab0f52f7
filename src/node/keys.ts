import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign } from "node:crypto";
import { LIMITS, tooLarge } from "../report/limits.js";
import { count } from "../report/phrases.js";
import { usageError } from "../report/refusal.js";
import { IN_TOTO, preAuthenticationEncoding } from "../signatures/dsse.js";
import type { KeyType } from "../signatures/spki.js";
import type { Statement } from "../trust/seal/statement.js";
import { requireAbsent, writeAtomically } from "./atomic-file.js";
import { NODE_HOST } from "./host.js";
import { READER_FILES } from "./named-paths.js";
import { parsePrivateKey } from "./private-key.js";

/** PEM or a JWK; or base64 or hex of at least a seed's length, which has no dot as most paths do. */
const KEY_ITSELF = /PRIVATE KEY|"kty"|\n|^(?=.*\d)[A-Za-z\d+/]{43,}={0,2}$/;
const HALF_A_PAIR = /\p{Surrogate}/u;

export interface SigningKey {
  privateKey: KeyObject;
  keyId: string;
}

export interface KeyFiles {
  privateKey: string;
  publicKey: string;
  keyId: string;
}

function keyIdOf(privateKey: KeyObject): string {
  // By way of a JWK, a point that was stored compressed gets its usual form.
  const publicKey = createPublicKey({ format: "jwk", key: createPublicKey(privateKey).export({ format: "jwk" }) });
  return NODE_HOST.sha256(publicKey.export({ type: "spki", format: "der" }));
}

/** As text: Node deadlocks if it collects the job that made a key object while that key is being exported as a JWK. */
function generatePems(type: KeyType): { privateKey: string; publicKey: string } {
  const privateKeyEncoding = { type: "pkcs8", format: "pem" } as const;
  const publicKeyEncoding = { type: "spki", format: "pem" } as const;
  return type === "p256"
    ? generateKeyPairSync("ec", { namedCurve: "P-256", privateKeyEncoding, publicKeyEncoding })
    : generateKeyPairSync("ed25519", { privateKeyEncoding, publicKeyEncoding });
}

/** Writes NAME.pem, which only its owner can read, and NAME.pub. Neither may exist. */
export function writeKeyPair(name: string, type: KeyType = "ed25519"): KeyFiles {
  const stem = name.replace(/\.(pem|pub)$/, "");
  const { privateKey, publicKey } = generatePems(type);
  const files = { privateKey: `${stem}.pem`, publicKey: `${stem}.pub`, keyId: keyIdOf(createPrivateKey(privateKey)) };
  requireAbsent(files.publicKey);
  writeAtomically(files.privateKey, privateKey, { mode: 0o600, durable: true });
  writeAtomically(files.publicKey, publicKey, { durable: true });
  return files;
}

export async function readSigningKey(path: string): Promise<SigningKey> {
  if (KEY_ITSELF.test(path) && !READER_FILES.exists(path))
    throw usageError('--key takes the path of a key, not the key itself; give a variable as --key <(echo "$KEY")');
  const privateKey = parsePrivateKey(path, await READER_FILES.read(path, LIMITS.trustFile));
  return { privateKey, keyId: keyIdOf(privateKey) };
}

/**
 * A DSSE envelope. It has no line end at all, so no checkout can change the bytes that a timestamp covers.
 * It throws rather than give a seal that we would refuse to read.
 */
export function signStatement(statement: Statement, { privateKey, keyId }: SigningKey): string {
  const { predicate, subject } = statement;
  if (HALF_A_PAIR.test(predicate.run_id) || subject.some(({ name }) => HALF_A_PAIR.test(name)))
    throw usageError("its id, or the name of one of its files, is not Unicode text");
  const payload = Buffer.from(JSON.stringify(statement));
  const digest = privateKey.asymmetricKeyType === "ec" ? "sha256" : null;
  const signature = sign(digest, preAuthenticationEncoding(IN_TOTO, payload), privateKey);
  const text = JSON.stringify({
    payload: payload.toString("base64"),
    payloadType: IN_TOTO,
    signatures: [{ keyid: keyId, sig: signature.toString("base64") }],
  });
  if (text.length > LIMITS.seal) throw tooLarge(`the seal of its ${count(subject.length, "file")}`, LIMITS.seal);
  return text;
}
