/**
 * The library's functions, which the command line calls too. Each returns the report that its command prints with
 * `--format json`. A verdict is never an exception; a `Refusal` is thrown only where the command would print no report.
 */
import type { CompareOptions, CompareReport } from "../investigate/compare/compare.js";
import type { ExplainOptions, ExplainReport, Explanation } from "../investigate/explain.js";
import type { ExportReport } from "../investigate/export/report.js";
import type { ScanReport } from "../investigate/scan/scan.js";
import { LIMITS } from "../report/limits.js";
import { usageError } from "../report/refusal.js";
import { type Report, SCOPES, type Scope, type SubjectReport } from "../report/types.js";
import type { Opening, OpenOptions } from "../verify/open.js";
import type { ReaderOptions } from "../verify/options.js";
import type { ProofReport, ProveOptions } from "../verify/prove.js";
import type { RegisterReport } from "../verify/register.js";
import { verifyRoots } from "../verify/verification.js";
import type { ExportOptions } from "./export.js";
import { NODE_HOST } from "./host.js";
import { READER_FILES, rootAt, rootsAt } from "./named-paths.js";
import type { ReportOptions } from "./report.js";
import type { SealOptions, SealReport } from "./seal.js";
import type { ThreadOptions } from "./session.js";
import { COMMON_OPTIONS, guarded, PROOF_OPTIONS, requireKnown, withSession } from "./with-session.js";

export interface Options extends ReaderOptions, ThreadOptions {}

export interface VerifyOptions extends Options {
  /** One group of checks, as the command of that name makes. All of them by default. */
  scope?: Scope;
  /** "I/N": only the subjects that fall to shard I of N. */
  shard?: string;
  /** A stored report. A pair of scenario and profile that it has then fails only if it is worse than it was. */
  baseline?: string;
  /** Takes each subject as it is ready, in place of the report, so that memory does not grow with their number. */
  onSubject?: (subject: SubjectReport) => void;
  /** Takes what `explain` says of up to 25 subjects that pass and 25 that do not. */
  onExplanation?: (subject: SubjectReport, explanation: Explanation) => void;
}

const FILTERS = ["request", "action", "decision", "actor", "since", "until", "where"] as const;

function requireOptions(options: object, ...own: string[]): Promise<void> {
  return requireKnown(options, [...COMMON_OPTIONS, ...own]);
}

/** Verifies all the evidence at or under the paths, in archives too. */
export async function verify(paths: string | readonly string[], options: VerifyOptions = {}): Promise<Report> {
  await requireOptions(options, "scope", "shard", "baseline", "onSubject", "onExplanation");
  const { scope = "verify", onSubject, onExplanation } = options;
  if (!SCOPES.includes(scope)) throw usageError(`"${scope}" is no scope; they are ${SCOPES.join(", ")}`);
  return withSession(scope, options, async (session) => {
    const roots = rootsAt([paths].flat());
    if (!onExplanation) return verifyRoots(roots, session, onSubject && ((subject) => onSubject(subject)));
    return (await import("../investigate/explain-each.js")).verifyAndExplain(roots, session, onExplanation, onSubject);
  });
}

/** Joins stored reports, such as those of shards. It repeats their results, and checks no evidence. */
export async function report(files: string | readonly string[], options: ReportOptions = {}): Promise<Report> {
  return (await import("./report.js")).reportOn([files].flat(), options);
}

/** What an agent asked for, what policy decided, what executed, and what changed. */
export async function explain(path: string, options: Options & ExplainOptions = {}): Promise<ExplainReport> {
  await requireOptions(options, ...FILTERS, "limit", "show");
  const { explainRoot } = await import("../investigate/explain.js");
  return withSession("explain", options, (session) => explainRoot(rootAt(path), options, session));
}

/** Two subjects side by side. */
export async function compare(a: string, b: string, options: Options & CompareOptions = {}): Promise<CompareReport> {
  await requireOptions(options, "reproduces", "limit", "explained");
  const { compareRoots } = await import("../investigate/compare/compare.js");
  return withSession("compare", options, (session) => compareRoots(rootAt(a), rootAt(b), options, session));
}

/** What the evidence holds that should not be kept or shared, by place and never by value. */
export async function scan(paths: string | readonly string[], options: Options = {}): Promise<ScanReport> {
  await requireOptions(options);
  const { scanRoots } = await import("../investigate/scan/scan.js");
  return withSession("scan", options, (session) => scanRoots(rootsAt([paths].flat()), session));
}

/** Opens the commitment of a record or an exhibit, or those of a recorded run. `content` is a document to check against it. */
export async function open(path: string, options: Options & OpenOptions & { content?: string } = {}): Promise<Opening> {
  await requireOptions(options, "content", "show", "worksheet", "request", "field");
  const { openRoot } = await import("../verify/open.js");
  const { content: name } = options;
  return withSession("open", options, async (session) => {
    const own = name === undefined ? undefined : { name, bytes: await READER_FILES.read(name, LIMITS.document) };
    return openRoot(rootAt(path), own, options, session);
  });
}

/** Opens every record at or under the paths, and gives a line for each. */
export async function register(paths: string | readonly string[], options: Options = {}): Promise<RegisterReport> {
  await requireOptions(options);
  const { registerRoots } = await import("../verify/register.js");
  return withSession("open", options, (session) => registerRoots(rootsAt([paths].flat()), session));
}

/** Verifies, and writes a zip of the chosen actions and nothing else. It is the command `export`. */
export async function exportHandover(path: string, options: Options & ExportOptions): Promise<ExportReport> {
  await requireOptions(options, ...FILTERS, "output", "key", "attachments");
  const { exportRoot } = await import("./export.js");
  return withSession("export", options, (session) => exportRoot(rootAt(path), options, session));
}

/** Verifies each subject, and writes a signed seal of it. */
export async function seal(paths: string | readonly string[], options: Options & SealOptions): Promise<SealReport> {
  await requireOptions(options, "key", "output", "allowIncomplete");
  const { sealRoots } = await import("./seal.js");
  return withSession("seal", options, (session) => sealRoots(rootsAt([paths].flat()), options, session));
}

/** Checks a log proof or a timestamp of a file; with no file, that one checkpoint extends another. */
export async function proof(path: string | undefined, options: ProveOptions): Promise<ProofReport> {
  await requireKnown(options, [...PROOF_OPTIONS, "checkpoint"]);
  const { prove } = await import("../verify/prove.js");
  return guarded(() => prove(path, options, READER_FILES, NODE_HOST));
}
