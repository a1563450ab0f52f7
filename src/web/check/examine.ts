/** Checks everything that was given, as `verify` and `open` would. */
import { getOrAdd } from "../../report/collections.js";
import { worse } from "../../report/exit-code.js";
import { LIMITS } from "../../report/limits.js";
import type { Finding, Report, SubjectReport } from "../../report/types.js";
import type { Root } from "../../source/folders.js";
import { Account } from "../../verify/account.js";
import { masked } from "../../verify/masked.js";
import type { MemoryFiles } from "../../verify/memory-files.js";
import type { Place } from "../../verify/search/found.js";
import { Ration } from "../../verify/search/ration.js";
import { loadSettings, type Settings } from "../../verify/settings.js";
import { checkAll, verifyJob } from "../../verify/verification.js";
import { WEB_HOST } from "../host.js";
import { filesOf } from "./given-files.js";
import type { Holdings } from "./holdings.js";
import type { Item } from "./roles.js";
import { type Leader, WebSession } from "./session.js";
import { blankDetail, type Detail, type Errand, pageJob } from "./task.js";

/** Of how many subjects that pass, and of how many others, the actions are kept. */
const MOST_TOLD = { passing: 1000, other: 20_000 } as const;
/** What desktops and tools leave in folders, and hide. */
const LITTER = /(?:^|\/)(?:\.|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/;

export interface Examined {
  report: Report;
  details: Map<SubjectReport, Detail>;
  /** The subjects that were found in each item. */
  found: Map<Item, SubjectReport[]>;
  /** Files in a folder or an archive that belong to no subject. */
  passedOver: string[];
  /** For each of the reader's own documents: the subjects whose content it is, and otherwise why it is none's. */
  copies: Map<Item, { matches: SubjectReport[]; mismatch?: Finding }>;
  /** For text that is made afterwards, such as the name of a file. */
  mask<T>(value: T): T;
}

/** These three are all that a browser tells of where a file came from. */
function isSameFile(a: File, b: File): boolean {
  return a.name === b.name && a.size === b.size && a.lastModified === b.lastModified;
}

function twinsOf({ originals }: Holdings, roots: readonly Item[], { asks }: Settings): Map<string, string[]> {
  const evidence = roots.flatMap(filesOf);
  return new Map(
    asks.seals?.sealers.map(({ file: key }) => [
      key,
      evidence.flatMap(([path, file]) => (isSameFile(file, originals.get(key)!) ? path : [])),
    ]),
  );
}

/** Which root a subject's path begins with. It goes on with `/` in a folder, and `!/` in an archive. */
function rootFinder(roots: readonly Item[]): (path: string) => Item | undefined {
  const byPath = new Map(roots.map((root) => [root.path, root]));
  return (path) => {
    const [first = "", second] = path.split("/");
    const names = second === undefined ? [first] : [first, `${first}/${second}`];
    return names.map((name) => byPath.get(name) ?? byPath.get(name.replace(/!$/, ""))).find(Boolean);
  };
}

export class Examiner {
  constructor(
    private readonly files: MemoryFiles,
    private readonly holdings: Holdings,
    private readonly leader: Leader & { onRestart(): void },
  ) {}

  /** A file that proves to hold no evidence is the reader's own copy, if there is some content to hold it against. */
  async examine(items: readonly Item[], shown: Omit<Errand, "copies">): Promise<Examined> {
    const { options, files, used } = this.holdings;
    const settings = await loadSettings("verify", options, files, WEB_HOST);
    const roots = items.filter((item) => !used.has(item));
    const first = await this.verify(roots, settings, { ...shown, copies: [] });
    for (const root of roots) {
      const holdsNone = (first.found.get(root) ?? []).every(
        ({ findings }) => findings[0]?.code === "input.no-evidence",
      );
      if (root.role === "evidence" && root.kind === "file" && root.noun === undefined && holdsNone) root.role = "other";
    }
    const copies = roots.filter((root) => root.role === "other" && filesOf(root)[0]![1].size <= LIMITS.document);
    if (copies.length === 0 || ![...first.details.values()].some(({ opens }) => opens)) return first;

    const errand: Errand = { ...shown, copies: [] };
    for (const copy of copies) {
      copy.role = "copy";
      errand.copies.push({ name: copy.path, bytes: await this.files.read(copy.path, LIMITS.document) });
    }
    this.leader.onRestart();
    const rest = roots.filter(({ role }) => role !== "copy");
    return withCopies(await this.verify(rest, settings, errand), copies);
  }

  private async verify(roots: Item[], settings: Settings, errand: Errand): Promise<Examined> {
    const twins = twinsOf(this.holdings, roots, settings);
    const session = new WebSession({ type: "help", roots, settings, errand, twins }, this.files, this.leader);
    const account = new Account(session);
    const details = new Map<SubjectReport, Detail>();
    const found = new Map<Item, SubjectReport[]>();
    const passedOver = new Set<string>();
    const accounted = new Set<string>();
    const strays = new Set<string>();
    const rootOf = rootFinder(roots);
    const job = new Ration((groups) => pageJob(errand, groups, true), MOST_TOLD, settings);
    const subject = (report: SubjectReport, detail: Detail): void => {
      details.set(report, job.admits(report) ? detail : { ...detail, learned: { isUntold: true }, explain: undefined });
      for (const name of detail.ownFiles) accounted.add(`${detail.path}/${name}`).add(`${detail.path}!/${name}`);
      const root = rootOf(detail.path);
      if (root) getOrAdd(found, root, () => []).push(report);
    };
    const loose = ({ key, path }: Place): void => {
      if (key === "") strays.add(path);
      else if (!LITTER.test(key)) passedOver.add(path);
    };
    const rootsAt = (paths: Iterable<string>): Root[] => [...paths].map((path) => this.files.root(path));
    try {
      const takers = { subject: (report: SubjectReport, detail?: Detail) => subject(report, detail!), loose };
      await checkAll(rootsAt(roots.map(({ path }) => path)), job, account, session, takers);
      // Searched as `verify` does, a file that was given by itself and is no evidence counts against the report.
      await checkAll(rootsAt(strays), verifyJob, account, session, {
        subject: (report) => subject(report, blankDetail(report.path)),
      });
      const mask = <T>(value: T): T => masked(value, [...account.canaries], settings);
      // What is no evidence has no canaries of its own, and may be named after another's.
      for (const stray of details.keys()) if (stray.kind === null) Object.assign(stray, mask(stray));
      const report = account.release(
        { ...account.finish(), command: settings.scope },
        { subjects: [...details.keys()] },
      );
      return {
        report,
        details,
        found,
        passedOver: [...passedOver].filter((path) => !accounted.has(path)).sort(),
        copies: new Map(),
        mask,
      };
    } finally {
      // What was put off may need the helpers. They end with this worker anyway.
      if (![...details.values()].some(({ explain }) => explain)) session.close();
    }
  }
}

/** As under `open`, a document that is not the committed content is a finding of the whole report, and fails it. */
function withCopies(examined: Examined, copies: readonly Item[]): Examined {
  const { report, details } = examined;
  const opened = [...details].filter(([, { opens }]) => opens);
  for (const [at, copy] of copies.entries()) {
    const matches = opened.flatMap(([subject, { mismatches }]) => (mismatches[at]!.length === 0 ? subject : []));
    const mismatch = matches.length > 0 ? undefined : examined.mask(opened[0]![1].mismatches[at]![0]);
    examined.copies.set(copy, { matches, mismatch });
    if (!mismatch) continue;
    report.findings.push(mismatch);
    report.exit_code = worse(report.exit_code, 1);
  }
  return examined;
}
