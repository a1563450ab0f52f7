/** One pass over a file of receipts. Signatures are spread, and what needs the order stays on this thread. */
import type { Hasher } from "../../host/host.js";
import type { Workplace } from "../../host/jobs.js";
import { encodeText } from "../../json/bytes.js";
import { LIMITS } from "../../report/limits.js";
import { brief } from "../../report/phrases.js";
import type { Sealer } from "../../signatures/public-key.js";
import type { EvidenceFile } from "../../source/tree.js";
import type { LogAccount } from "../log/account.js";
import { Calls, keyOf, type Reading } from "../log/calls.js";
import { notKnown } from "../log/unknown.js";
import { Chains } from "./chains.js";
import { rowsOf } from "./layout.js";
import type { Row, Unread } from "./read-block.js";
import { checkSignatures, type Signed } from "./signatures.js";
import { Signers } from "./signers.js";
import { argumentsOf } from "./step.js";

/** About three milliseconds of work, which keeps the threads level. */
const BATCH_SIZE = 48;

export class ReceiptFile implements Reading {
  readonly chains: Chains;
  readonly signers: Signers;
  first: Row | undefined;
  /** The SHA-256 of every receipt's hash and proof, in order. */
  head: string | undefined;
  actions: Reading["actions"];
  private readonly calls: Calls;
  private readonly hasher: Hasher;
  /** The first line with each idempotency key, or 0 once it has been reported. */
  private readonly idempotencyKeys: Map<string, number> = new Map();
  private readonly badLines: number[] = [];
  private isCut = false;

  constructor(
    private readonly account: LogAccount,
    private readonly keys: readonly Sealer[],
    private readonly keepsActions: boolean,
    private readonly workplace: Workplace,
  ) {
    this.chains = new Chains(account);
    this.signers = new Signers(keys, account, workplace.host);
    this.calls = new Calls(keepsActions);
    this.hasher = workplace.host.hasher();
  }

  async read(file: EvidenceFile): Promise<this> {
    for await (const bad of this.workplace.spread(checkSignatures, this.batches(file))) this.badLines.push(...bad);
    this.signers.finish(this.badLines);
    const unanswered = this.calls.unanswered();
    this.chains.finish(unanswered);
    for (const { name, place } of unanswered)
      this.account.note("log.unanswered", `the call of ${brief(name!)} is pending, and no receipt ends it`, place.line);
    if (this.first) this.head = this.hasher.hex();
    if (this.keepsActions) this.actions = this.calls.list;
    return this;
  }

  private async *batches(file: EvidenceFile): AsyncGenerator<{ batch: Signed[] }> {
    const { chains, signers } = this;
    let batch: Signed[] = [];
    // Signatures are most of the work. With them to check, it costs less to read here than to send the rows back.
    for await (const rows of rowsOf(file, this.account.file, this.keys.length > 0, this.workplace)) {
      let proofs = "";
      for (const row of rows) {
        if (!("hash" in row)) {
          this.report(row);
          continue;
        }
        this.first ??= row;
        proofs += `${JSON.stringify([row.hash, row.signature, row.created, row.method])}\n`;
        this.addCall(row);
        if (!signers.isReadyFor(row)) await signers.load();
        const signed = signers.see(row, chains.add(row));
        if (!signed || this.badLines.length >= LIMITS.findingsPerCode || batch.push(signed) < BATCH_SIZE) continue;
        yield { batch };
        batch = [];
      }
      this.hasher.update(encodeText(proofs));
    }
    if (batch.length > 0) yield { batch };
  }

  private report({ line, problem, unknown, isCut }: Unread): void {
    const { account } = this;
    if (unknown) throw notKnown(account.file, ...unknown, line);
    if (!isCut) account.fault({ code: "log.malformed", why: `this receipt ${problem}`, line });
    else if (!this.isCut) account.lacks("log.unfinished", "the file stops in the middle", line);
    this.isCut ||= !!isCut;
  }

  private addCall({ step, disclosed, line, chain, idempotencyKey }: Row): void {
    if (!step) return;
    step.action.place = { file: this.account.file, line };
    if (disclosed) step.action.arguments = argumentsOf(disclosed);
    if (!this.calls.add(step) || idempotencyKey === undefined) return;
    const key = keyOf([chain, idempotencyKey], this.workplace.host);
    const first = this.idempotencyKeys.get(key);
    if (first) this.account.note("log.retry", `this call has the idempotency key of the one at line ${first}`, line);
    this.idempotencyKeys.set(key, first === undefined ? line : 0);
  }
}
