/** Searches one place and checks what is there, on any thread. What is too much for one thread is handed back. */
import type { Evidence, Identity } from "../../evidence/evidence.js";
import type { Job } from "../../host/jobs.js";
import type { Entry } from "../../source/tree.js";
import { type Checked, checkSubject } from "../check-subject.js";
import type { Conclusion } from "../conclude.js";
import { masked } from "../masked.js";
import { type Offer, offerOf } from "../pairing/offer.js";
import type { Session } from "../settings.js";
import { belongsTo, markOf } from "../shard.js";
import type { Found, Passed, Place } from "./found.js";
import { Search } from "./search.js";

/** What a command does with each subject, on the thread that checked it. */
export interface Task<Extra> {
  name: string;
  /** Whether it wants the files that belong to no subject. */
  takesLooseFiles?: boolean;
  /** Whether what it returns is handed over beside the report, which then does not say that it was masked. */
  isAside?: boolean;
  /** What it returns is masked like the conclusion, which it may replace; `unmasked` must never reach a report. */
  run?(checked: Checked, session: Session): Promise<{ conclusion?: Conclusion; extra?: Extra; unmasked?: Extra }>;
}

/** What is left of a subject that was checked: plain data. */
export interface Result<Extra = unknown> {
  type: "subject";
  root: number;
  /** Absent for another shard's subject, which is only identified. */
  conclusion?: Conclusion;
  extra?: Extra;
  id: string | undefined;
  version?: string;
  matchedPins: readonly string[];
  /** Whether it could not be read, and so may be what a pin or a seal is of. */
  isUnread: boolean;
  canaries: readonly string[];
  isMasked: boolean;
  offer?: Offer;
  /** Under `--shard`: its part in the fingerprint of the tree. */
  mark?: number;
}

/** A place at or below the job's own. */
export interface Handed {
  type: "deferred" | "loose";
  name: string;
  kind: Entry["kind"];
  isAttachment: boolean;
  inPackage: boolean;
}

export type Item<Extra> = Result<Extra> | Passed | Handed;

export interface SearchJob<Extra> extends Job<Place, Item<Extra>[], Session> {
  task: Task<Extra>;
}

/** Past these, the main thread takes a place, and spreads what is in it. */
const MOST = { entries: 32, subjects: 32, bytes: 4 << 20 } as const;

async function identify(
  found: Found,
  session: Session,
): Promise<(Identity & Pick<Evidence, "unsearched"> & Pick<Result, "offer">) | undefined> {
  if ("refusal" in found) return found.refusal.code === "input.no-evidence" ? { heads: [] } : undefined;
  // Its own shard reports why it cannot be read.
  if (found.format.identify) return found.format.identify(found.subject, session).catch(() => undefined);
  const checked = await checkSubject(found, session);
  const { evidence, matchedPins } = checked;
  return (
    evidence && {
      id: evidence.id,
      version: evidence.version,
      heads: matchedPins,
      unsearched: evidence.unsearched,
      offer: offerOf(checked),
    }
  );
}

/** A subject that the command does not apply to is unread too: its pin must not be called unmatched. */
export function isUnread({ conclusion }: Checked): boolean {
  return conclusion.exit_code === 2 && conclusion.findings[0]?.code !== "input.no-evidence";
}

/** Checks a subject, or only identifies another shard's. Also returns what is still to be searched below it. */
export async function resultOf<Extra>(
  found: Found,
  task: Task<Extra>,
  session: Session,
): Promise<{ result: Result<Extra>; unsearched?: readonly string[] }> {
  const { settings, host } = session;
  const { root, key } = found;
  const mark = settings.shard && (await markOf(found, host));
  if (!belongsTo(settings.shard, key, host, root)) {
    const { pins, seals } = settings.asks;
    // Only its check finds what else lies among a subject's members, or what it opens, and that may be this shard's.
    const mustLook = pins || seals || ("subject" in found && (found.subject.members || found.format.partKind));
    const identity: Awaited<ReturnType<typeof identify>> = mustLook ? await identify(found, session) : { heads: [] };
    const unsearched = identity?.unsearched;
    const known = {
      id: identity?.id,
      version: identity?.version,
      matchedPins: identity?.heads ?? [],
      isUnread: !identity,
      offer: identity?.offer,
    };
    return { result: { type: "subject", root, mark, ...known, canaries: [], isMasked: false }, unsearched };
  }
  const checked = await checkSubject(found, session);
  const { evidence, matchedPins, canaries } = checked;
  const done = task.run && (await task.run(checked, session));
  const plain = { conclusion: done?.conclusion ?? checked.conclusion, extra: done?.extra };
  const shown = masked(plain, canaries, settings);
  const result: Result<Extra> = {
    type: "subject",
    root,
    mark,
    conclusion: shown.conclusion,
    extra: done?.unmasked ?? shown.extra,
    id: evidence?.id,
    version: evidence?.version,
    matchedPins,
    isUnread: isUnread(checked),
    canaries,
    isMasked: task.isAside ? shown.conclusion !== plain.conclusion : shown !== plain,
    offer: offerOf(checked),
  };
  return { result, unsearched: evidence?.unsearched };
}

const exclusions: WeakMap<readonly string[], (place: Place) => boolean> = new WeakMap();
const NOTHING = (): boolean => false;

export async function exclusionFor({ settings: { exclude } }: Session): Promise<(place: Place) => boolean> {
  if (exclude.length === 0) return NOTHING;
  if (!exclusions.has(exclude)) exclusions.set(exclude, (await import("./exclusion.js")).exclusionOf(exclude));
  return exclusions.get(exclude)!;
}

export function searchJob<Extra>(task: Task<Extra>): SearchJob<Extra> {
  async function run(top: Place, session: Session): Promise<Item<Extra>[]> {
    const items: Item<Extra>[] = [];
    if (top.again) {
      const { revisit } = await import("../pairing/revisit.js");
      await revisit(top, session, await exclusionFor(session), async (found, isWanted) => {
        const { result, unsearched } = await resultOf(found, task, session);
        if (isWanted) items.push(result);
        return unsearched;
      });
      return items;
    }
    const hand = (type: Handed["type"], { base, kind, isAttachment, inPackage }: Place): void => {
      items.push({ type, name: base.slice(top.base.length).replace(/^\//, ""), kind, isAttachment, inPackage });
    };
    const search = new Search(
      session,
      {
        async subject(found): Promise<readonly string[] | undefined> {
          const { result, unsearched } = await resultOf(found, task, session);
          items.push(result);
          return unsearched;
        },
        passed: (what) => void items.push(what),
        loose: task.takesLooseFiles ? (place) => hand("loose", place) : undefined,
        takesOver(place, { entries = 0, bytes = 0, isArchive = false }): boolean {
          // Only this thread can reach into an archive that it has opened.
          if (place.tree !== top.tree) return false;
          // What the archives around it have used of their limits is kept on the main thread.
          const needsMainThread = isArchive && (place.nesting !== undefined || task.takesLooseFiles === true);
          if (!needsMainThread && entries <= MOST.entries && bytes <= MOST.bytes && items.length <= MOST.subjects)
            return false;
          hand("deferred", place);
          return true;
        },
      },
      await exclusionFor(session),
    );
    await search.visit(top);
    return items;
  }
  return { name: task.name, task, run };
}
