/** Checks the ledger's own chain, and holds it against the sessions beside it. Each of those is a subject by itself. */
import type { Evidence } from "../../evidence/evidence.js";
import type { Context, Subject } from "../../evidence/format.js";
import { nonoLedgerLine } from "../../generated/logs.js";
import type { Host } from "../../host/host.js";
import { Malformed } from "../../json/document.js";
import { conform } from "../../json/schema.js";
import { TextMap } from "../../report/collections.js";
import { brief, count } from "../../report/phrases.js";
import { Refusal } from "../../report/refusal.js";
import { eachLine, linesOf, wholeLines } from "../../source/lines.js";
import { documentOf, storedName } from "../../source/stored.js";
import { type EvidenceFile, joinPath, type Package } from "../../source/tree.js";
import { LogAccount } from "../log/account.js";
import { BLANK_LINE, CUT_LINE, CUT_SHORT, jsonOfLine } from "../log/lines.js";
import { notKnown } from "../log/unknown.js";
import { LEDGER, SUMMARY, sessionsIn } from "./detect.js";
import { ledgerHash } from "./hashes.js";
import { type Link, linkFault } from "./link.js";
import { digestOf, isSummary, readSummary, requireKnownScheme, unknownMemberOf } from "./summary.js";

interface Written {
  sequence: number;
  prev_chain: string | null;
  session_id: string;
  session_digest: string;
  completed_at: string;
  chain_hash: string;
}

interface Entry extends Link {
  id: string;
  digest: string;
  /** Its chain hash, recomputed. */
  head: string;
}

function entryOf(written: Written, line: number, host: Host): Entry {
  const { sequence, prev_chain: previous, session_id, session_digest, completed_at, chain_hash: chain } = written;
  const head = ledgerHash(previous, JSON.stringify({ sequence, session_id, session_digest, completed_at }), host);
  return { line, sequence, previous, chain, head, id: session_id, digest: session_digest };
}

async function readEntries(file: EvidenceFile, account: LogAccount, host: Host): Promise<Entry[]> {
  const entries: Entry[] = [];
  const take = (json: unknown, line: number): void => {
    const written = conform<Written>(nonoLedgerLine, json);
    if (written instanceof Malformed) {
      account.fault({ code: "log.malformed", why: `this line ${written.problem}`, line });
      return;
    }
    const entry = entryOf(written, line, host);
    const broken = linkFault(entries.at(-1), entry);
    if (broken) account.fault(broken);
    const { chain: expected, head: found } = entry;
    if (expected !== found)
      account.fault({ code: "log.hash", why: "this entry does not match its chain_hash", line, expected, found });
    entries.push(entry);
  };
  let before = 0;
  for await (const block of wholeLines(file.chunks(), LEDGER)) {
    const bytes = linesOf(block, LEDGER);
    const newlines = eachLine(bytes, (start, end, line) => {
      const json = jsonOfLine(bytes, start, end);
      if (json === CUT_LINE) account.note("log.unfinished", CUT_SHORT, before + line);
      else if (json !== BLANK_LINE) take(json, before + line);
    });
    before += newlines;
  }
  // The ledger does not name its scheme. An edit leaves some hash that holds, and another scheme leaves none.
  if (entries.length > 1 && entries.every(({ head, chain }) => head !== chain))
    throw new Refusal("input.unsupported", `no line of ${LEDGER} is hashed by nono's scheme "alpha"`, { file: LEDGER });
  return entries;
}

async function compareSessions(entries: Entry[], pack: Package, account: LogAccount, host: Host): Promise<void> {
  const byId = new TextMap<Entry[]>();
  for (const entry of entries) byId.getOrAdd(entry.id, () => []).push(entry);
  const missing = new Set(entries.map(({ id }) => id));
  for await (const [folder, session] of sessionsIn(pack, host)) {
    const summary = await readSummary(session, host);
    if (!isSummary(summary)) continue;
    const { session_id: id } = summary;
    const listed = byId.get(id);
    if (!listed) {
      const where = storedName(pack, LEDGER) ? "is not in the ledger" : `there is no ${LEDGER} to list it`;
      account.note("log.session-unlisted", `the session ${brief(id)} has ended, and ${where}`);
      continue;
    }
    missing.delete(id);
    const found = digestOf(summary, host);
    const other = listed.find(({ digest }) => digest !== found);
    if (!other) continue;
    requireKnownScheme(summary);
    const member = unknownMemberOf(summary);
    if (member !== undefined) throw notKnown(joinPath(folder, SUMMARY), "member", member);
    const why = `the summary of the session ${brief(id)} is not the one that line ${other.line} of the ledger lists`;
    account.faultIn(joinPath(folder, SUMMARY), { code: "log.ledger", why, expected: other.digest, found });
  }
  for (const id of missing) {
    const why = `the ledger lists the session ${id}, which is gone or has no summary that can be read`;
    account.note("log.session-gone", why, byId.get(id)![0]!.line);
  }
}

export async function checkLedger({ pack }: Subject, context: Context): Promise<Evidence> {
  const { findings, workplace } = context;
  const { host } = workplace;
  const account = new LogAccount(LEDGER, context);
  const file = await documentOf(pack, LEDGER, host);
  const entries = file ? await readEntries(file, account, host) : [];
  await compareSessions(entries, pack, account, host);

  const head = entries.at(-1)?.head;
  const chained = `${count(entries.length, "entry", "entries")}; every hash and link holds`;
  const whole = "each listed session is here, and each finished one is listed";
  findings.checked("log-chain", chained);
  findings.checked("log-ledger", "each summary here is the one that the ledger lists");
  if (account.judgesLifecycle) findings.checked("log-end", "its last line is whole");
  return {
    // The ledger grows, so a pin of any earlier state of it still matches.
    heads: entries.map((entry) => entry.head).reverse(),
    established: { evidence: chained, lifecycle: account.judgesLifecycle ? whole : undefined },
    checks: ["log-chain", "log-ledger", "log-end"],
    fields: { log_hash: head, entry_count: entries.length },
    proofEnds: account.proofEnds,
  };
}
