import type { Host } from "../host/host.js";
import { Findings } from "../report/findings.js";
import { LIMITS } from "../report/limits.js";
import { usageError } from "../report/refusal.js";
import type { ExitCode, Finding } from "../report/types.js";
import { VERSION } from "../report/version.js";
import { checkProofs } from "../trust/proofs.js";
import { loadAuthorities, loadProofs } from "./given-proofs.js";
import type { ProofOptions, ReaderFiles } from "./options.js";

export interface ProveOptions extends ProofOptions {
  /** A newer checkpoint by itself, in place of the one in a log proof. */
  checkpoint?: string;
}

export interface ProofReport {
  schema: "evidence-proof/1";
  tool_version: string;
  exit_code: ExitCode;
  path: string | null;
  status: "holds" | "wrong" | "not-established";
  existed_by: string | null;
  observations: string[];
  findings: Finding[];
}

/** `path` is absent where only two checkpoints are compared. */
export async function prove(
  path: string | undefined,
  options: ProveOptions,
  files: ReaderFiles,
  host: Host,
): Promise<ProofReport> {
  const { logProof, timestamp, checkpoint, keptCheckpoint } = options;
  const isAboutFile = (logProof ?? timestamp) !== undefined;
  if (checkpoint !== undefined && logProof !== undefined)
    throw usageError("a log proof holds its own checkpoint; leave --checkpoint out");
  if (path === undefined && isAboutFile) throw usageError("give the FILE that the proof is of");
  if (path !== undefined && !isAboutFile) throw usageError("give a proof of the file: --log-proof or --timestamp");
  if (path === undefined && (checkpoint === undefined || keptCheckpoint === undefined))
    throw usageError("give a FILE and its proof, or --checkpoint and --kept-checkpoint");
  const authorities = await loadAuthorities(options, files);
  const bytes = path === undefined ? undefined : await files.read(path, LIMITS.heldInMemory);
  const { problems, observations, existedBy } = await checkProofs(
    bytes,
    await loadProofs(options, files),
    authorities,
    host,
  );
  const findings = new Findings();
  for (const { code, message } of problems) findings.add(code, message);
  const [status, exitCode] = findings.has("failed")
    ? (["wrong", 1] as const)
    : findings.has("unverified")
      ? (["not-established", 3] as const)
      : (["holds", 0] as const);
  return {
    schema: "evidence-proof/1",
    tool_version: VERSION,
    exit_code: exitCode,
    path: path ?? null,
    status,
    existed_by: existedBy ?? null,
    observations,
    findings: findings.list,
  };
}
