import { statSync } from "node:fs";
import { join } from "node:path";
import { TextMap } from "../report/collections.js";
import { worse } from "../report/exit-code.js";
import { asRefusal, usageError } from "../report/refusal.js";
import type { ExitCode, SubjectReport } from "../report/types.js";
import type { Root } from "../source/folders.js";
import { type Statement, statementOf } from "../trust/seal/statement.js";
import { Account } from "../verify/account.js";
import { kindOf } from "../verify/catalogue.js";
import { concludeUnreadable } from "../verify/conclude.js";
import { floorOf } from "../verify/requirements.js";
import { type SearchJob, searchJob } from "../verify/search/job.js";
import type { Session, Settings } from "../verify/settings.js";
import type { Investigation } from "../verify/single.js";
import { exitCodeOfFindings } from "../verify/standing.js";
import { checkAll } from "../verify/verification.js";
import { AtomicFile } from "./atomic-file.js";
import { NODE_HOST } from "./host.js";
import { readSigningKey, signStatement } from "./keys.js";

export interface SealOptions {
  /** An Ed25519 or P-256 private key, in a PEM file. */
  key: string;
  /** The seal of one subject, ending in .json, or a folder for a seal of each. */
  output: string;
  /** Seal a run whose lifecycle is not complete, as that of a killed run is. */
  allowIncomplete?: boolean;
}

export interface SealResult {
  path: string;
  exit_code: ExitCode;
  /** The file that was written, or null with the reason in `refused`. */
  seal: string | null;
  refused: string | null;
}

export interface SealReport extends Investigation {
  schema: "evidence-sealing/1";
  key_id: string;
  /** One for each of `subjects`. */
  seals: SealResult[];
}

/** A trip to the disk takes longer than a signature, and files that wait at the same time share one. */
const WRITTEN_TOGETHER = 64;

/** `version` is there for a subject whose id others may share. */
interface Draft {
  statement: Statement;
  version: string | undefined;
}

export const sealJob: SearchJob<Draft> = searchJob({
  name: "seal",
  async run({ conclusion, evidence, located }, { host, settings }) {
    if (!evidence?.binding || conclusion.evidence_valid === false || evidence.heads.length === 0) return {};
    try {
      return {
        unmasked: { statement: await statementOf(evidence, located!.subject.pack, host), version: evidence.version },
      };
    } catch (error) {
      return { conclusion: concludeUnreadable(conclusion, asRefusal(error), settings) };
    }
  },
});

/** What was violated is sealed like anything else: that is when evidence matters. */
function objection(
  report: SubjectReport,
  statement: Statement | undefined,
  allowIncomplete: boolean,
  settings: Settings,
): [ExitCode, string] | undefined {
  const { exit_code, findings, reasons, lifecycle } = report;
  const errors = findings.filter(({ severity }) => severity === "error");
  if (exit_code === 2) return [2, errors.find(({ code }) => code.startsWith("input."))!.message];
  if (kindOf(report)!.isIndex) return [exit_code, errors[0]!.message];
  if (!report.checks.some(({ id }) => id === "seal")) return [2, `${kindOf(report)!.noun} cannot be sealed`];
  if (report.evidence_valid === false) return [1, `the evidence is invalid: ${reasons.evidence}`];
  if (report.trust === "failed") return [1, `trust failed: ${reasons.trust}`];
  if (!statement) return [4, "the log holds no event, so there is nothing to bind"];
  if (lifecycle !== null && lifecycle !== "complete" && !allowIncomplete)
    return [4, `the lifecycle is ${lifecycle}: ${reasons.lifecycle} --allow-incomplete seals it as it is.`];
  const floor = floorOf(report, settings);
  return floor === 0 ? undefined : [floor, errors.at(-1)!.message];
}

async function writeSeal(path: string, text: string): Promise<void> {
  const file = new AtomicFile(path, {});
  file.write(text);
  await file.flush();
  file.commit();
}

/** An id is text from the evidence, so only a plain one becomes a file's name. */
function fileNameOf(id: string): string {
  return /^[A-Za-z0-9][\w.-]{0,150}$/.test(id)
    ? `${id}.seal.json`
    : `run-${NODE_HOST.sha256(id).slice(0, 32)}.seal.json`;
}

export async function sealRoots(
  roots: readonly Root[],
  { key, output, allowIncomplete = false }: SealOptions,
  session: Session,
): Promise<SealReport> {
  const signingKey = await readSigningKey(key);
  const account = new Account(session);
  const results: ({ report: SubjectReport } & Partial<Draft>)[] = [];
  await checkAll(roots, sealJob, account, session, {
    subject(report, draft): void {
      // An index grows, and what it lists is sealed one by one. It matters here only if it fails.
      if (!kindOf(report)?.isIndex || report.exit_code !== 0) results.push({ report, ...draft });
    },
  });
  const head = account.finish();

  const existing = statSync(output, { throwIfNoEntry: false });
  // A tree that happens to hold one run today still gets a folder.
  const isTree = results.length !== 1 || results[0]!.report.path !== roots[0]!.path;
  const isFolder = existing ? existing.isDirectory() : /[/\\]$/.test(output) || (isTree && !output.endsWith(".json"));
  if (!isFolder && results.length > 1)
    throw usageError(`${results.length} subjects were found; give --output a folder`);
  const sealed = new TextMap<{ path: string; written: Promise<void> }>();
  const write = async ({ report, statement, version }: (typeof results)[number]): Promise<SealResult> => {
    const { path } = report;
    const [exitCode, refused] = objection(report, statement, allowIncomplete, session.settings) ?? [];
    if (exitCode) return { path, exit_code: exitCode, seal: null, refused: refused! };
    try {
      const text = signStatement(statement!, signingKey);
      const name = statement!.predicate.run_id + (version === undefined ? "" : `-${version.slice(0, 32)}`);
      const seal = isFolder ? join(output, fileNameOf(name)) : output;
      const first = sealed.get(name)?.path;
      if (first !== undefined && version === undefined)
        throw usageError(`it has the id of ${first}, and a folder holds one seal for each id; seal it by itself`);
      // Copies of one version, such as a file and its gzip, share a seal.
      await sealed.getOrAdd(name, () => ({ path, written: writeSeal(seal, text) })).written;
      return { path, exit_code: 0, seal, refused: null };
    } catch (error) {
      return { path, exit_code: 2, seal: null, refused: asRefusal(error).message };
    }
  };
  const seals: SealResult[] = [];
  for (let at = 0; at < results.length; at += WRITTEN_TOGETHER)
    seals.push(...(await Promise.all(results.slice(at, at + WRITTEN_TOGETHER).map(write))));
  const general = exitCodeOfFindings(head.findings);
  const exitCode = seals.reduce((code: ExitCode, seal) => worse(code, seal.exit_code), general);
  const own = { schema: "evidence-sealing/1", exit_code: exitCode, key_id: signingKey.keyId, seals } as const;
  return account.release({ ...head, ...own }, { subjects: results.map(({ report }) => report) });
}
