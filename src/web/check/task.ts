/** What the page learns of each subject besides its verdicts, on the thread that checks it. */
import type { Evidence } from "../../evidence/evidence.js";
import type { Subject } from "../../evidence/format.js";
import { type Explanation, explanationOf } from "../../investigate/explain.js";
import { decodeText } from "../../json/bytes.js";
import type { Learned } from "../../render/plain/subject.js";
import { asRefusal } from "../../report/refusal.js";
import type { Finding } from "../../report/types.js";
import { joinPath, type NamedBytes, type Package } from "../../source/tree.js";
import { concludeUnreadable } from "../../verify/conclude.js";
import { masked } from "../../verify/masked.js";
import { type SearchJob, searchJob } from "../../verify/search/job.js";
import { groupOf } from "../../verify/search/ration.js";
import { WEB_HOST } from "../host.js";
import type { Question } from "../messages.js";

/** To tell a long log's actions is to read it again, so its verdicts go first. Until then its checks stay in memory. */
const PUT_OFF = { bytes: 8 << 20, subjects: 4 } as const;

export interface Errand extends Omit<Question, "given"> {
  /** The reader's own documents, to hold against whatever opens. */
  copies: NamedBytes[];
}

/** Only `learned` and `mismatches` are masked. The rest stays in the worker. */
export interface Detail {
  path: string;
  hasMembers: boolean;
  /** The files beside its members that it accounts for, which a search passes again. */
  ownFiles: string[];
  /** Whether a document of the reader's could be held against it. */
  opens: boolean;
  learned: Learned;
  /** Gives `learned.explanation`, where that was put off. */
  explain?(): Promise<Explanation>;
  /** For each of the errand's copies: why it is not this subject's content, if it is not. */
  mismatches: Finding[][];
}

type Shown = Pick<Detail, "learned" | "mismatches">;

export function blankDetail(path: string): Detail {
  return { path, hasMembers: false, ownFiles: [], opens: false, learned: {}, mismatches: [] };
}

function opens({ open, content }: Evidence): boolean {
  return open !== undefined && content !== undefined && content.opened > 0;
}

/** Those that it read and, if it lists what it did not, those too. */
function ownFilesOf({ members, pack }: Subject, { notCovered }: Evidence): string[] {
  if (!members) return [];
  return notCovered ? pack.files : [...(pack.opened?.keys() ?? [])];
}

function isLong({ tree, base, files }: Package): boolean {
  return files.some((name) => tree.file(joinPath(base, name)).size() > PUT_OFF.bytes);
}

async function openedOf(evidence: Evidence, errand: Errand): Promise<Shown> {
  const shown: Shown = { learned: {}, mismatches: [] };
  if (!opens(evidence)) return shown;
  for (const copy of errand.copies) shown.mismatches.push((await evidence.open!(copy, { any: true })).findings);
  // The content of many commitments is shown with their actions.
  if (evidence.content!.total > 1) return shown;
  const { opening, disclosure } = await evidence.open!(undefined, {});
  shown.learned.opening = opening;
  if (errand.showsContent && opening.opens)
    shown.learned.content = WEB_HOST.isUtf8(disclosure.content) ? decodeText(disclosure.content) : null;
  return shown;
}

/** Only the leader can put work off: a function does not cross threads. */
export function pageJob(errand: Errand, groups: string, isLeader = false): SearchJob<Detail> {
  const options = { show: errand.showsContent, limit: errand.mostActions };
  let putOff = 0;
  return searchJob({
    name: `page:${groups}`,
    isAside: true,
    takesLooseFiles: true,
    async run({ evidence, located, conclusion, canaries }, { settings }) {
      const detail: Detail = {
        ...blankDetail(conclusion.path),
        hasMembers: (located?.subject.members?.length ?? 0) > 0,
        ownFiles: located && evidence ? ownFilesOf(located.subject, evidence) : [],
        opens: evidence !== undefined && opens(evidence) && conclusion.evidence_valid !== false,
      };
      try {
        if (!evidence) return { unmasked: detail };
        Object.assign(detail, masked(await openedOf(evidence, errand), canaries, settings));
        if (!evidence.actions || !groups.includes(groupOf(conclusion.exit_code))) return { unmasked: detail };
        const explain = async (): Promise<Explanation> =>
          masked(await explanationOf(evidence, conclusion.findings, options), canaries, settings);
        if (isLeader && isLong(located!.subject.pack) && putOff++ < PUT_OFF.subjects) detail.explain = explain;
        else detail.learned.explanation = await explain();
        return { unmasked: detail };
      } catch (error) {
        const unreadable = concludeUnreadable(conclusion, asRefusal(error), settings);
        return { conclusion: unreadable, unmasked: { ...detail, opens: false } };
      }
    },
  });
}
