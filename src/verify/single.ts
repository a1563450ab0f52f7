import type { Evidence } from "../evidence/evidence.js";
import { EXIT_MEANINGS } from "../report/exit-code.js";
import { listed } from "../report/phrases.js";
import { Refusal, type RefusalCode } from "../report/refusal.js";
import type { ReportHead, SubjectReport } from "../report/types.js";
import type { Root } from "../source/folders.js";
import { Account } from "./account.js";
import { kindOf } from "./catalogue.js";
import { type Checked, checkSubject } from "./check-subject.js";
import { holdsOnePart, holdsParts, pairAmong } from "./pairing/among.js";
import { partRoots } from "./pairing/offer.js";
import type { Found, Located } from "./search/found.js";
import { exclusionFor, isUnread } from "./search/job.js";
import { Roots } from "./search/roots.js";
import { Search } from "./search/search.js";
import type { Session } from "./settings.js";

/** Nothing here is masked yet. */
export interface Single {
  located: Located;
  evidence: Evidence;
  report: SubjectReport;
  /** What else lies inside it. */
  others: SubjectReport[];
  /** For an index: those of the others that it lists, and that could be read. */
  listed: Pick<Single, "evidence" | "report">[];
}

/** What a command's own report has in common with `verify`'s. */
export interface Investigation extends Omit<ReportHead, "schema"> {
  subjects: SubjectReport[];
}

/** Hands everything at a root to `take`, on this thread, until that throws. */
export async function searchRoot(
  root: Root,
  account: Account,
  session: Session,
  take: (found: Found) => Promise<readonly string[] | undefined>,
): Promise<void> {
  const roots = new Roots([root], account);
  const [place] = roots.places();
  if ("refusal" in place!) throw place.refusal;
  const search = new Search(
    session,
    {
      subject: take,
      async passed(what): Promise<void> {
        const unreadable = await roots.pass(what);
        if (unreadable) await take(unreadable);
      },
    },
    await exclusionFor(session),
  );
  await search.visit(place!);
}

function liesBelow({ key }: Found, outer: Located): boolean {
  return outer.key === "" || key.startsWith(`${outer.key}/`);
}

function refusalOf({ conclusion: { path, findings } }: Checked): Refusal {
  const { code, message } = findings.find((finding) => finding.code.startsWith("input.")) ?? {
    code: "input.usage",
    message: findings[0]!.message,
  };
  return new Refusal(code as RefusalCode, message.includes(path) ? message : `${path}: ${message}`);
}

/** For a command that can also take many. */
export class ManySubjects extends Refusal {
  constructor(root: Root, paths: readonly string[]) {
    super("input.usage", `${root.path} holds more than one subject (${listed(paths)}); give one`);
  }
}

/** The subject at `root` and what lies inside it, each with the disclosures that open it. */
async function checkPaired(root: Root, account: Account, session: Session): Promise<readonly Checked[]> {
  const all: Checked[] = [];
  let outer: Located | undefined;
  const take = async (found: Found, mayBeOuter: boolean): Promise<readonly string[] | undefined> => {
    const checked = await checkSubject(found, session);
    all.push(checked);
    for (const canary of checked.canaries) account.canaries.add(canary);
    if (!mayBeOuter && !checked.evidence && found.key === "") throw refusalOf(checked);
    if (mayBeOuter && !holdsParts(checked)) {
      if (outer && !liesBelow(found, outer)) throw new ManySubjects(root, [outer.path, found.path]);
      if (!outer && !checked.evidence) throw refusalOf(checked);
      outer ??= checked.located;
    }
    return checked.evidence?.unsearched;
  };
  await searchRoot(root, account, session, (found) => take(found, true));
  if (all.length === 0) throw new Refusal("input.no-evidence", `${root.path} holds no evidence of a kind that is read`);
  for (const parts of partRoots(session)) {
    const before = all.length;
    await searchRoot(parts, account, session, (found) => take(found, false));
    if (all.length === before) throw new Refusal("input.no-evidence", `${parts.path} holds no disclosure`);
  }
  return pairAmong(all, session);
}

/** Verifies the one subject at `root`, for a command that goes on to use what the checks learned. */
export async function checkSingle(root: Root, account: Account, session: Session): Promise<Single> {
  let single: Single | undefined;
  for (const checked of await checkPaired(root, account, session)) {
    const { conclusion, evidence, located, matchedPins, canaries } = checked;
    const result = {
      conclusion,
      id: evidence?.id,
      version: evidence?.version,
      matchedPins,
      isUnread: isUnread(checked),
      canaries,
      isMasked: false,
    };
    const report = account.add({ type: "subject", root: 0, ...result })!;
    if (single) {
      const { path, exit_code } = report;
      single.others.push(report);
      if (evidence?.actions && kindOf(single.report)!.isIndex && report.format === single.report.format) {
        single.listed.push({ evidence, report });
        continue;
      }
      account.findings.add(
        "tree.other-subject",
        `${path} is not shown here. Its exit code is ${exit_code}: ${EXIT_MEANINGS[exit_code]}.`,
      );
    } else if (evidence && !holdsOnePart(checked) && !report.findings.some(({ code }) => code === "input.usage")) {
      single = { located: located!, evidence, report, others: [], listed: [] };
    } else throw refusalOf(checked);
  }
  return single!;
}

/** Does a command's work, and masks its report or its error. */
export async function investigate<Report extends Investigation>(
  session: Session,
  work: (account: Account) => Promise<Report>,
): Promise<Report> {
  const account = new Account(session);
  try {
    return account.release(await work(account));
  } catch (error) {
    throw account.refusal(error);
  }
}
