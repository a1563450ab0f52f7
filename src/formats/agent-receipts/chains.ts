/** The links and the ends of the chains in one file. */
import type { Action } from "../../evidence/action.js";
import { TextMap } from "../../report/collections.js";
import { brief, count, grouped } from "../../report/phrases.js";
import type { LogAccount } from "../log/account.js";
import type { Row } from "./read-block.js";

type Link = Pick<Row, "line" | "sequence" | "previous" | "hash" | "end">;

export interface Chain {
  id: string;
  first: Link;
  last: Link;
  /** The line of its end marker. */
  endsAt: number | undefined;
}

export function nameOf({ id }: Pick<Chain, "id">): string {
  return `chain "${brief(id, 80)}"`;
}

export class Chains {
  private readonly byId: TextMap<Chain> = new TextMap();
  receipts = 0;

  constructor(private readonly account: LogAccount) {}

  get list(): Chain[] {
    return this.byId.values();
  }

  add({ chain: id, line, sequence, previous, hash, end, dropped }: Row): Chain {
    const link = { line, sequence, previous, hash, end };
    const chain = this.byId.getOrAdd(id, () => ({ id, first: link, last: link, endsAt: undefined }));
    if (chain.first !== link) this.checkLink(chain, link);
    if (dropped > 0)
      this.account.lacks("log.missing-part", `the signer dropped ${count(dropped, "action")} unrecorded`, line, id);
    chain.last = link;
    if (end) chain.endsAt ??= line;
    this.receipts++;
    return chain;
  }

  /** `unanswered` are the calls that no receipt ends. */
  finish(unanswered: readonly Action[]): void {
    const { account } = this;
    const waiting = new Set(unanswered.map(({ session }) => this.byId.get(session!)));
    for (const chain of this.list) {
      const { id, last, endsAt } = chain;
      const lacks = (what: string): void =>
        account.lacks("log.unfinished", `the ${nameOf(chain)} ${what}`, last.line, id);
      this.checkStart(chain);
      if (endsAt === undefined) lacks("has no end marker, so its tail may be cut");
      else if (last.end === "interrupted") lacks("says that it was interrupted");
      else if (last.end !== "stopped") continue;
      // The call that has no result may be the one that stopped the signer.
      else if (waiting.has(chain)) lacks("ends because its signer was stopped, while a call had no result");
      else account.note("log.interrupted", `the ${nameOf(chain)} ends because its signer was stopped`, last.line);
    }
  }

  private checkLink(chain: Chain, { line, sequence, previous }: Link): void {
    const { account } = this;
    const { last, endsAt } = chain;
    const expected = `sha256:${last.hash}`;
    if (endsAt !== undefined) {
      account.fault({ code: "log.after-end", why: `the ${nameOf(chain)} had ended at line ${endsAt}`, line });
    } else if (sequence !== last.sequence + 1) {
      const why = `receipt ${grouped(sequence)} of the ${nameOf(chain)} follows receipt ${grouped(last.sequence)}`;
      account.fault({ code: "log.link", why, line, expected: `${last.sequence + 1}`, found: `${sequence}` });
    } else if (previous !== expected) {
      const why = `the receipt at line ${last.line} is not the one that the next receipt links to`;
      account.fault({ code: "log.link", why, line, expected, found: brief(String(previous)) }, last.line);
    }
  }

  /** No crash takes the beginning from a chain, but one receipt may well be handed over by itself. */
  private checkStart(chain: Chain): void {
    const { line, sequence, previous } = chain.first;
    if (sequence === 1 && previous === null) return;
    const why = `the ${nameOf(chain)} begins with receipt ${grouped(sequence)}, and what came before it is missing`;
    if (previous === null || (this.receipts === 1 && sequence > 1))
      this.account.lacks("log.missing-part", why, line, chain.id);
    else this.account.fault({ code: "log.link", why, line });
  }
}
