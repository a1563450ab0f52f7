/** Reads the recorder's options before the run starts, so that a mistake in one costs no evidence. */
import { accessSync, constants, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Allowlist } from "../formats/run/agent/allowlist.js";
import { LOG } from "../formats/run/files.js";
import { writeAtomically } from "../node/atomic-file.js";
import { cannot } from "../node/errors.js";
import { NODE_HOST } from "../node/host.js";
import { READER_FILES } from "../node/named-paths.js";
import { LIMITS } from "../report/limits.js";
import { brief } from "../report/phrases.js";
import { usageError } from "../report/refusal.js";
import { A_NAME, isName } from "./message.js";
import type { Setup } from "./recording.js";
import type { RecordOptions } from "./types.js";

async function readPolicy(path: string): Promise<Setup> {
  const bytes = await READER_FILES.read(path, LIMITS.exhibitFile);
  const { capture = {}, ...rest } = (await import("../trust/policy.js")).parsePolicy(bytes, path);
  // As under every command, a rule that does not compile is found where it is written.
  if (rest.rules?.length) await (await import("../rules/index.js")).compileRules(rest.rules);
  const { allow, forbidden_values } = capture;
  const others = Object.entries({ ...rest, "capture.forbidden_values": forbidden_values ?? [] });
  const notApplied = [
    ...others.filter(([, value]) => Object.keys(value).length > 0).map(([key]) => key),
    ...(allow ?? []).filter((entry) => !Allowlist.reads(entry)).map((entry) => `capture.allow's "${brief(entry)}"`),
  ];
  return { allowlist: allow && new Allowlist(allow), stated: { policy_digest: NODE_HOST.sha256(bytes) }, notApplied };
}

/** It signs what the writer wrote, and reads nothing back: a log that someone has changed meanwhile fails its seal. */
async function sealer(key: string, seals: string): Promise<Setup["seal"]> {
  const { readSigningKey, signStatement } = await import("../node/keys.js");
  const signingKey = await readSigningKey(key);
  try {
    mkdirSync(seals, { recursive: true });
    accessSync(seals, constants.W_OK);
  } catch (error) {
    throw cannot("write", seals, error);
  }
  return ({ runId, last, logDigest }) => {
    const path = join(seals, `${runId}.seal.json`);
    const seal = signStatement(
      {
        _type: "https://in-toto.io/Statement/v1",
        predicateType: "urn:tallwright:run-seal:v1",
        subject: [{ name: LOG, digest: { sha256Chain: last.hash, sha256: logDigest!.hex() } }],
        predicate: { run_id: runId, event_count: last.sequence, final_hash: last.hash, ledger: null },
      },
      signingKey,
    );
    writeAtomically(path, seal, { durable: true });
    return path;
  };
}

export async function loadSetup(parent: string, options: RecordOptions): Promise<Setup> {
  const { policy, key, seals, scenario, profile, ...unknown } = options;
  for (const name of Object.keys(unknown)) throw usageError(`the recorder has no option "${brief(name)}"`);
  // An unset shell variable must not read as "none was asked for".
  for (const [name, value] of Object.entries({ "the run's folder": parent, policy, key, seals }))
    if (value === "") throw usageError(`an option (${name}) is empty`);
  for (const [name, value] of Object.entries({ scenario, profile }))
    if (value !== undefined && !isName(value)) throw usageError(`--${name} must be ${A_NAME}`);
  if ((key === undefined) !== (seals === undefined)) throw usageError("give --key and --seals together, or neither");
  if (policy === "-" || key === "-") throw usageError("standard input carries the run, so it cannot carry a file too");
  const setup: Setup = policy === undefined ? { stated: {}, notApplied: [] } : await readPolicy(policy);
  Object.assign(setup.stated, { scenario, profile });
  return key === undefined ? setup : { ...setup, seal: await sealer(key, seals!) };
}
