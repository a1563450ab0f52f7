import type { ProofEnd } from "../../evidence/evidence.js";
import { worse } from "../../report/exit-code.js";
import { asRefusal } from "../../report/refusal.js";
import type { SubjectReport } from "../../report/types.js";
import type { Root } from "../../source/folders.js";
import { bytesFile, joinPath, lastName } from "../../source/tree.js";
import { Account } from "../../verify/account.js";
import { CODES } from "../../verify/catalogue.js";
import type { Checked } from "../../verify/check-subject.js";
import { type Conclusion, concludeUnreadable } from "../../verify/conclude.js";
import { holdsOnePart } from "../../verify/pairing/among.js";
import { type SearchJob, searchJob } from "../../verify/search/job.js";
import type { Session, Settings } from "../../verify/settings.js";
import type { Investigation } from "../../verify/single.js";
import { checkAll } from "../../verify/verification.js";
import { Listing, type ScanFinding, type Unscanned } from "./listing.js";
import { scanSubject, sweep, type Target } from "./subject.js";

export { scanMembers } from "./subject.js";

export interface Scanned {
  path: string;
  proof_ends: ProofEnd | null;
  findings: ScanFinding[];
  omitted: number;
}

export interface ScanReport extends Investigation {
  schema: "evidence-scan/1";
  /** One for each of `subjects`. */
  scanned: Scanned[];
  /** The files that belong to no subject. A finding's `file` is its whole path. */
  loose: { files: number; findings: ScanFinding[]; omitted: number };
  checked_allowlist: boolean;
}

/** A scan's report is meant to be shared, so the verdicts' findings keep their places and lose what they quote. */
function withoutQuotes(conclusion: Conclusion): Conclusion {
  const findings = conclusion.findings.map(({ code, verdict, severity, message, file, line }) => ({
    code,
    verdict,
    severity,
    message: CODES[code].verdict === null && severity === "error" ? message : CODES[code].meaning,
    file,
    line,
  }));
  const checks = conclusion.checks.map((check) =>
    check.status === "failed" ? { ...check, observation: "see the findings" } : check,
  );
  const hits = conclusion.assertion_hits?.map((hit) => ({ ...hit, description: "" }));
  return { ...conclusion, findings, checks, reasons: {}, assertion_hits: hits };
}

/** A disclosure with nothing to open can be scanned, unless the reader asked for something that needs its record. */
function conclusionOf(checked: Checked, { asks, disclosure }: Settings): Conclusion {
  const { conclusion, evidence } = checked;
  if (!evidence || !holdsOnePart(checked)) return conclusion;
  if (disclosure !== undefined || asks.pins || asks.seals || Object.keys(asks.expect ?? {}).length > 0)
    return conclusion;
  const findings = conclusion.findings.filter(({ code }) => code !== "input.usage");
  return findings.length < conclusion.findings.length ? { ...conclusion, findings, exit_code: 3 } : conclusion;
}

export const scanJob: SearchJob<Omit<Scanned, "path"> & { unscanned: Unscanned[] }> = searchJob({
  name: "scan",
  takesLooseFiles: true,
  async run(checked, session) {
    let conclusion = conclusionOf(checked, session.settings);
    const listing = new Listing();
    try {
      if (checked.evidence) await scanSubject(checked, listing, session);
    } catch (error) {
      conclusion = concludeUnreadable(conclusion, asRefusal(error), session.settings);
    }
    const { findings, omitted, unscanned } = listing;
    const extra = { proof_ends: checked.evidence?.proofEnds ?? null, findings, omitted, unscanned };
    return { conclusion: withoutQuotes(conclusion), extra };
  },
});

function reportUnscanned(unscanned: readonly Unscanned[], folder: string, { findings }: Account): void {
  for (const { file, code, message } of unscanned)
    findings.add(code, `${joinPath(folder, file)} was not scanned: ${message}`);
}

/** They come last, so that every subject's canaries are known. */
async function scanLoose(targets: readonly Target[], account: Account, session: Session): Promise<ScanReport["loose"]> {
  const listing = new Listing();
  const scan = {
    format: null,
    canaries: [...account.canaries],
    forbidden: session.settings.forbidden,
    allow: undefined,
  };
  for (const target of targets) listing.add(await sweep([target], scan, session));
  reportUnscanned(listing.unscanned, "", account);
  return { files: targets.length, findings: listing.findings, omitted: listing.omitted };
}

export async function scanRoots(roots: readonly Root[], session: Session): Promise<ScanReport> {
  const account = new Account(session);
  const subjects: SubjectReport[] = [];
  const scanned: Scanned[] = [];
  const targets: Target[] = [];
  await checkAll(roots, scanJob, account, session, {
    subject(report, result): void {
      const { unscanned, ...found } = result!;
      subjects.push(report);
      scanned.push({ ...found, path: report.path });
      reportUnscanned(unscanned, report.folder ?? report.path, account);
    },
    loose: ({ tree, base, path, key }) =>
      targets.push({ file: path, name: key || lastName(path), open: () => tree.file(base) }),
    spare: ({ name, bytes }) => targets.push({ file: name, name: lastName(name), open: () => bytesFile(name, bytes) }),
  });
  const loose = await scanLoose(targets, account, session);
  const head = account.finish(targets.length === 0);
  const isExposed = [loose, ...scanned].some(({ findings }) => findings.length > 0);
  const own = {
    schema: "evidence-scan/1",
    exit_code: worse(account.floor, isExposed ? 5 : 0),
    loose,
    checked_allowlist: session.settings.asks["capture.allow"] !== undefined,
  } as const;
  return account.release({ ...head, ...own }, { subjects, scanned });
}
