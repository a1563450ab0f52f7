import { CARRIED_SEAL } from "../evidence/handover.js";
import { LIMITS } from "../report/limits.js";
import { parseEnvelope } from "../signatures/dsse.js";
import { bytesOf } from "../source/stored.js";
import type { Package } from "../source/tree.js";
import type { GivenSeal } from "../trust/seal/check-seals.js";
import type { Session } from "./settings.js";

/** The seal that a handover brings along. Whoever asks for a seal's timestamp or log proof must give that seal. */
export async function carriedSeal(pack: Package, { settings, host }: Session): Promise<GivenSeal | undefined> {
  const { seals, log_policy, timestamp_roots } = settings.checkedAgainst;
  if (seals !== null || log_policy !== null || timestamp_roots.length > 0) return undefined;
  const bytes = await bytesOf(pack, CARRIED_SEAL, LIMITS.seal, host);
  return bytes && { file: CARRIED_SEAL, envelope: parseEnvelope(bytes, CARRIED_SEAL, host), unchecked: [] };
}
