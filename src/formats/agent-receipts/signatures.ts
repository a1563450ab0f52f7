import type { Host } from "../../host/host.js";
import type { Job } from "../../host/jobs.js";
import { encodeText } from "../../json/bytes.js";
import { LIMITS } from "../../report/limits.js";
import { anyBase64 } from "../../signatures/base64.js";

export interface Signed {
  line: number;
  body: string;
  signature: string;
  key: Uint8Array;
}

export type Verifier = (signed: Signed) => boolean;

/** The curve's code is loaded only once there is a key to check with. */
export async function verifierOn(host: Host): Promise<Verifier> {
  const { verifyEd25519 } = await import("../../signatures/ed25519.js");
  return ({ body, signature, key }) => verifyEd25519(anyBase64(signature, host)!, encodeText(body), key, host);
}

async function stillInDoubt(batch: Signed[], host: Host): Promise<Signed[]> {
  if (!host.acceptsEd25519Later) return batch;
  const { acceptsLater } = await import("../../signatures/ed25519.js");
  const accepted = await Promise.all(
    batch.map(({ body, signature, key }) => acceptsLater(anyBase64(signature, host)!, encodeText(body), key, host)),
  );
  return batch.filter((_, at) => !accepted[at]);
}

/** Gives the lines whose signatures are bad. A bad one is slow to rule out, so it stops at as many as are reported. */
export const checkSignatures: Job<{ batch: Signed[] }, number[]> = {
  name: "receipts-signatures",
  async run({ batch }, { host }): Promise<number[]> {
    const holds = await verifierOn(host);
    const bad: number[] = [];
    for (const signed of await stillInDoubt(batch, host))
      if (bad.length < LIMITS.findingsPerCode && !holds(signed)) bad.push(signed.line);
    return bad;
  },
};
