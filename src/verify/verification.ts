/** One call of a command over many subjects: finds them, and has each checked on whichever thread is free. */
import type { Part } from "../evidence/parts.js";
import type { Report, SubjectReport } from "../report/types.js";
import type { Root } from "../source/folders.js";
import { Account } from "./account.js";
import { partRoots } from "./pairing/offer.js";
import { Waiting } from "./pairing/waiting.js";
import { below, type Found, type Passed, type Place } from "./search/found.js";
import { exclusionFor, type Item, type Result, resultOf, type SearchJob, searchJob } from "./search/job.js";
import { Roots } from "./search/roots.js";
import { Search } from "./search/search.js";
import type { Session } from "./settings.js";

export interface Takers<Extra> {
  /** Called in an order that no thread's speed changes. */
  subject(report: SubjectReport, extra: Extra | undefined): void;
  loose?(place: Place): void;
  /** A further copy of a disclosure, which is in no subject's report. */
  spare?(part: Part): void;
}

export async function checkAll<Extra>(
  given: readonly Root[],
  job: SearchJob<Extra>,
  account: Account,
  session: Session,
  takers: Takers<Extra>,
): Promise<void> {
  const joined = given.length > 1 && (await (await import("./pairing/siblings.js")).joinSiblings(given, session.host));
  const roots = new Roots([...(joined || given), ...partRoots(session)], account);
  const held = new Waiting(job, session);
  const add = (result: Result<Extra>): void => {
    const report = account.add(result);
    if (report) takers.subject(report, result.extra);
  };
  const take = (result: Result<Extra>, from: Found | Place): void => {
    roots.noteFound(result.root);
    if (result.conclusion) session.progress("subjects", 1);
    if (!held.holds(result, from)) add(result);
  };
  const subject = async (found: Found): Promise<readonly string[] | undefined> => {
    const { result, unsearched } = await resultOf(found, job.task, session);
    take(result, found);
    return unsearched;
  };
  const passed = async (what: Passed): Promise<void> => {
    const unreadable = await roots.pass(what);
    if (unreadable) await subject(unreadable);
  };
  const loose =
    takers.loose &&
    ((place: Place): void => {
      // A file that was named is what was asked about, evidence or not.
      if (place.key === "") roots.noteFound(place.root);
      takers.loose!(place);
    });

  async function takeOther(item: Exclude<Item<Extra>, Result<Extra>>, top: Place): Promise<void> {
    if (!("name" in item)) return passed(item);
    const { type, name, kind, isAttachment, inPackage } = item;
    const place = Object.assign(below(top, name, kind), { isAttachment, inPackage });
    return type === "loose" ? loose!(place) : search.visit(place);
  }
  async function each(places: readonly Place[]): Promise<void> {
    // One place gives other threads nothing to do, and would be listed twice if it proved large.
    if (places.length === 1) return search.visit(places[0]!);
    let at = 0;
    for await (const items of session.spread(job, places)) {
      for (const item of items) {
        if (item.type === "subject") take(item, places[at]!);
        else await takeOther(item, places[at]!);
      }
      at++;
    }
  }
  const search = new Search(session, { subject, passed, loose, each }, await exclusionFor(session));

  let waiting: Place[] = [];
  for (const place of roots.places()) {
    if (!("refusal" in place || place.isForParts)) {
      waiting.push(place);
      continue;
    }
    await each(waiting);
    waiting = [];
    await ("refusal" in place ? subject(place) : each([place]));
  }
  await each(waiting);
  for await (const result of held.settle(takers.spare)) add(result);
  roots.reportEmpty();
}

export const verifyJob: SearchJob<object> = searchJob({ name: "verify" });

/** `onSubject` takes each subject as it is ready, in place of the report, which then holds none. */
export async function verifyRoots<Extra>(
  roots: readonly Root[],
  session: Session,
  onSubject?: Takers<Extra>["subject"],
  job: SearchJob<Extra> = verifyJob as SearchJob<Extra>,
): Promise<Report> {
  const account = new Account(session);
  const subjects: SubjectReport[] = [];
  await checkAll(roots, job, account, session, { subject: onSubject ?? ((report) => void subjects.push(report)) });
  return account.release({ ...account.finish(), command: session.settings.scope }, { subjects });
}
