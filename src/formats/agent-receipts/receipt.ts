/** A receipt, and the bytes that are hashed and signed for it. */
import { isObject, type Members } from "../trace/json.js";

export const VERSIONS: ReadonlySet<unknown> = new Set(["0.1.0", "0.2.0", "0.2.1", "0.3.0", "0.4.0", "0.5.0", "0.6.0"]);
export const PROOF_TYPE = "Ed25519Signature2020";
export const DAEMON_STOPPED = "agent_receipts.chain_interrupted";

type Text = string | null | undefined;

export interface Rotation {
  old_algorithm: string;
  new_algorithm: string;
  new_public_key: string;
  old_key_fingerprint: string;
  new_key_fingerprint: string;
}

/** The members that are read. Any other is hashed as it is found. */
export interface Receipt {
  id: string;
  issuer: { id: string; model: Text };
  credentialSubject: {
    principal: { id: string };
    action: {
      id: Text;
      type: string;
      tool_name: Text;
      risk_level: Text;
      timestamp: Text;
      idempotency_key: Text;
      parameters_hash: Text;
      parameters_disclosure?: Members | null;
      target?: { system: Text; resource: Text } | null;
      emitter_metadata?: { drop_count?: number | null } | null;
    };
    outcome: { status: string; error: Text };
    chain: {
      sequence: number;
      previous_receipt_hash: string | null;
      chain_id: string;
      terminal?: boolean | null;
      status: Text;
    };
    correlation_id: Text;
    keyRotation?: Rotation | null;
  };
  proof: { created: Text; verificationMethod: Text; proofValue: string };
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters that JSON escapes
const NEEDS_ESCAPE = /["\\\0-\x1f\ud800-\udfff]/;

function quoted(text: string): string {
  return NEEDS_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`;
}

/**
 * RFC 8785, less the members of an object that `drops`. An integer past 2^53 keeps its digits, as the Python SDK
 * signs it: rounded, its last digits could be changed under the signature.
 */
export function canonical(value: unknown, drops: (object: Members, key: string) => boolean): string {
  if (typeof value === "string") return quoted(value);
  if (typeof value !== "object" || value === null) return String(value);
  let members = "";
  if (Array.isArray(value)) {
    // `join` would copy a long text again at each level that it is nested in.
    for (const item of value) members += `${members && ","}${canonical(item, drops)}`;
    return `[${members}]`;
  }
  for (const key of Object.keys(value).sort()) {
    if (!drops(value as Members, key))
      members += `${members && ","}${quoted(key)}:${canonical((value as Members)[key], drops)}`;
  }
  return `{${members}}`;
}

/** The receipt without its proof and its null members, except for a null link to the receipt before. */
export function signedText(receipt: Members): string {
  const { credentialSubject } = receipt;
  const chain = isObject(credentialSubject) && credentialSubject.chain;
  return canonical(receipt, (object, key) =>
    object[key] === null ? object !== chain || key !== "previous_receipt_hash" : object === receipt && key === "proof",
  );
}
