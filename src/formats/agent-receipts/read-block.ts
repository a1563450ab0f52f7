/** Reads and hashes the receipts of one block, on any thread. What takes two receipts to judge is left to `Chains`. */
import { receipt as validateReceipt } from "../../generated/logs.js";
import type { Host } from "../../host/host.js";
import type { Job } from "../../host/jobs.js";
import { Malformed } from "../../json/document.js";
import { conform } from "../../json/schema.js";
import { type BlockInput, eachLine, linesOf } from "../../source/lines.js";
import type { Step } from "../log/calls.js";
import { BLANK_LINE, CUT_LINE, jsonOfLine } from "../log/lines.js";
import { isObject, type Members } from "../trace/json.js";
import { DAEMON_STOPPED, PROOF_TYPE, type Receipt, type Rotation, signedText, VERSIONS } from "./receipt.js";
import { type Disclosed, disclosedBy, stepOf } from "./step.js";

const END_STATUSES: ReadonlySet<unknown> = new Set(["complete", "interrupted"]);

export interface Row {
  line: number;
  id: string;
  issuer: string;
  model: string | undefined;
  chain: string;
  sequence: number;
  previous: string | null;
  /** How it ends its chain, if it does. The daemon's own `interrupted`, which any stop gives, is `stopped` here. */
  end: string | undefined;
  /** The text that is hashed and signed. */
  body: string;
  hash: string;
  /** In base64url. */
  signature: string;
  /** The rest of its proof, which is not signed. */
  created: string;
  method: string;
  rotation: Rotation | undefined;
  /** How many actions the signer knows that it missed. */
  dropped: number;
  idempotencyKey: string | undefined;
  step: Step | undefined;
  disclosed: Disclosed | undefined;
}

/** A line that gives no receipt. */
export interface Unread {
  line: number;
  problem?: string;
  unknown?: [what: string, value: unknown];
  isCut?: boolean;
}

export interface Rows {
  rows: (Row | Unread)[];
  newlines: number;
  size: number;
}

function unknownIn({ version, proof, credentialSubject }: Members): Unread["unknown"] {
  const { chain, keyRotation } = isObject(credentialSubject) ? credentialSubject : ({} as Members);
  if (typeof version === "string" && chain && !VERSIONS.has(version)) return ["version", version];
  if (isObject(proof) && typeof proof.type === "string" && proof.type !== PROOF_TYPE) return ["proof type", proof.type];
  if (isObject(chain) && chain.status != null && !END_STATUSES.has(chain.status)) return ["end status", chain.status];
  const algorithms = isObject(keyRotation) ? [keyRotation.old_algorithm, keyRotation.new_algorithm] : [];
  const algorithm = algorithms.find((name) => typeof name === "string" && name !== "ed25519");
  return algorithm === undefined ? undefined : ["key algorithm", algorithm];
}

function rowOf(json: unknown, line: number, host: Host): Row | Unread {
  if (json === CUT_LINE) return { line, isCut: true };
  const unknown = isObject(json) && unknownIn(json);
  if (unknown) return { line, unknown };
  const receipt = conform<Receipt>(validateReceipt, json);
  if (receipt instanceof Malformed) return { line, problem: receipt.problem };
  const { id, issuer, credentialSubject, proof } = receipt;
  const { chain, action, keyRotation } = credentialSubject;
  const body = signedText(json as Members);
  const status = action.type === DAEMON_STOPPED ? "stopped" : (chain.status ?? "complete");
  return {
    line,
    id,
    issuer: issuer.id,
    model: issuer.model ?? undefined,
    chain: chain.chain_id,
    sequence: chain.sequence,
    previous: chain.previous_receipt_hash,
    end: chain.terminal ? status : undefined,
    body,
    hash: host.sha256(body),
    signature: proof.proofValue.slice(1),
    created: proof.created ?? "",
    method: proof.verificationMethod ?? "",
    rotation: keyRotation ?? undefined,
    dropped: action.emitter_metadata?.drop_count ?? 0,
    idempotencyKey: action.idempotency_key || undefined,
    step: stepOf(receipt, host),
    disclosed: disclosedBy(receipt, host),
  };
}

/** `given` is the file's name. */
export const readBlock: Job<BlockInput<string>, Rows> = {
  name: "receipts-block",
  run({ block, given }, { host }): Rows {
    const bytes = linesOf(block, given);
    const rows: Rows["rows"] = [];
    const newlines = eachLine(bytes, (start, end, line) => {
      const json = jsonOfLine(bytes, start, end);
      if (json !== BLANK_LINE) rows.push(rowOf(json, line, host));
    });
    return { rows, newlines, size: block.size };
  },
};
