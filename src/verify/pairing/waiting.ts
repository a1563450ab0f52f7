import type { Part } from "../../evidence/parts.js";
import { getOrAdd } from "../../report/collections.js";
import { Refusal } from "../../report/refusal.js";
import type { Found, Located, Place } from "../search/found.js";
import { type Result, resultOf, type SearchJob } from "../search/job.js";
import type { Session } from "../settings.js";
import { mustWait, type Offer } from "./offer.js";

interface Held<Extra> {
  result: Result<Extra>;
  /** The subject itself, or the place of the job that found it on another thread. */
  from: Found | Place;
}

/** Holds back the results that a part found elsewhere may change, until the search is over. */
export class Waiting<Extra> {
  private readonly offers: Offer[] = [];
  private readonly held: Map<Offer, Held<Extra>> = new Map();
  private unread = 0;

  constructor(
    private readonly job: SearchJob<Extra>,
    private readonly session: Session,
  ) {}

  holds(result: Result<Extra>, from: Found | Place): boolean {
    const { offer } = result;
    if (!offer) {
      if (result.isUnread) this.unread++;
      return false;
    }
    this.offers.push(offer);
    if (mustWait(offer)) this.held.set(offer, { result, from });
    return this.held.has(offer);
  }

  /** The final results of all that was held. A subject is checked again only if a part came for it. */
  async *settle(takeSpare?: (part: Part) => void): AsyncGenerator<Result<Extra>> {
    if (this.held.size === 0) return;
    const { job, session, held } = this;
    const { match, spareParts, withParts } = await import("./match.js");
    const matching = match(this.offers, this.unread);
    const { partsFor, replaced } = matching;
    if (takeSpare) for (const part of spareParts(matching)) takeSpare(part);
    const check = async (found: Found): Promise<Result<Extra>> => (await resultOf(found, job.task, session)).result;

    const again = new Map<Place, Map<string, readonly Part[]>>();
    for (const [offer, { result, from }] of held) {
      const parts = partsFor.get(offer);
      // Another shard's subject has no conclusion to change.
      if (parts && result.conclusion && "tree" in from)
        getOrAdd(again, from, () => new Map<string, readonly Part[]>()).set(offer.key, parts);
    }
    const places = [...again].map(([place, wanted]): Place => ({ ...place, again: wanted }));
    const revisits = session.spread(job, places)[Symbol.asyncIterator]();
    const revisited = new Map<Place, Map<string | undefined, Result<Extra>>>();

    for (const [offer, { result, from }] of held) {
      held.delete(offer);
      const parts = result.conclusion && partsFor.get(offer);
      if (replaced.has(offer)) for (const stray of replaced.get(offer)!) yield await check(stray);
      else if (!parts) yield result;
      else if (!("tree" in from)) yield await check(withParts(from as Located, parts));
      else {
        if (!revisited.has(from)) {
          const results = (await revisits.next()).value as Result<Extra>[];
          revisited.set(from, new Map(results.map((each) => [each.offer?.key, each])));
        }
        yield revisited.get(from)!.get(offer.key) ?? (await check(changed(offer)));
      }
    }
  }
}

function changed({ path, key, root }: Offer): Found {
  const message = `${path} changed while it was read; check it again once nothing writes to it`;
  return { path, key, root, refusal: new Refusal("input.unreadable", message) };
}
