/** Evidence of the other formats, in any amount. */
import { appendFileSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { membersOf, zip } from "../fixtures/generator/archives.js";
import { evidenceDirectory, recordId, refunds } from "../fixtures/generator/cloud-proof.js";
import { entriesOf, refundTurns, sampleOf } from "../fixtures/generator/inspect-log.js";
import { auditFolder, command, connection, p256Key, session } from "../fixtures/generator/nono.js";
import { agentRun, batch, type DraftSpan, refundCalls } from "../fixtures/generator/otlp-trace.js";
import type { Files } from "../fixtures/generator/python-json.js";
import { call, chainOf, jsonLines } from "../fixtures/generator/receipts.js";
import { publicPem } from "../fixtures/generator/sealing.js";
import { testKey } from "../fixtures/generator/witnessed-log.js";
import { times } from "./runs.js";

export const WORDS = "Thank you for your patience while we looked into the order. ";
export const SESSION = "0123456789abcdef";
const HISTORY: object[] = Array(30).fill({ role: "user", parts: [{ type: "text", content: WORDS.repeat(2) }] });
const [ORDERS_AT_ONCE, RUNS_A_LINE] = [100, 20];
/** nono's proxy keeps at most 4,096 connections, so a long log is of commands. */
const CONNECTIONS = 4000;

/** Three calls for each order, through the product's own recorder. */
export async function recorded(folder: string, orders: number): Promise<void> {
  const { Recorder }: typeof import("../src/index.js") = await import(pathToFileURL("dist/bundle/index.js").href);
  const recorder = await Recorder.start(dirname(folder));
  const serve = async (order_id: string): Promise<void> => {
    for (const { name, arguments: given, result } of refundCalls(WORDS))
      await recorder.wrap(name, (_: object) => result)({ ...(given as object), order_id, idempotency_key: order_id });
  };
  for (let first = 0; first < orders; first += ORDERS_AT_ONCE)
    await Promise.all(times(ORDERS_AT_ONCE, (n) => serve(`order-${first + n}`)));
  renameSync((await recorder.end()).folder, folder);
}

/** A zip of each exhibit, and its disclosure in another folder under an unrelated name. */
export function exhibits(count: number): Files {
  const all = evidenceDirectory(refunds(count / 2));
  const pairs = times(count, (n) => {
    const own = (name: string): Files[string] => all[`${recordId(n + 1)}/${name}`]!;
    const members = ["evidence", "policy", "our-claims"].map((name) => [`${name}.json`, own(`exhibit/${name}.json`)]);
    return [
      [`exhibits/${n}.zip`, zip(membersOf(Object.fromEntries(members)))],
      [`disclosures/${count - n}.json`, own("disclosure.json")],
    ];
  });
  return Object.fromEntries(pairs.flat());
}

/** Frameworks repeat the whole conversation on each turn, which is most of a real file. */
export function withHistory(span: DraftSpan): DraftSpan {
  if (!span.id.startsWith("turn")) return span;
  return { ...span, attributes: { ...span.attributes, "gen_ai.input.messages": JSON.stringify(HISTORY) } };
}

export function otlp(path: string, megabytes: number, mail: string, change = (span: DraftSpan) => span): void {
  for (let first = 0, size = 0; size < megabytes * 1e6; first += RUNS_A_LINE) {
    const runs = times(RUNS_A_LINE, (n) => agentRun(`ticket-${first + n}`, refundCalls(mail), 100 * (first + n)));
    const line = batch(runs.flat().map(change));
    appendFileSync(path, line);
    size += line.length;
  }
}

/** Deflated, as older versions of Inspect wrote it: Node 20 cannot write Zstandard. */
export function inspect(samples: number): Uint8Array {
  return zip(entriesOf(times(samples, (n) => sampleOf(refundTurns(), { id: `ticket-${n}`, messages: HISTORY }))));
}

export function nono(events: number): Files {
  const key = p256Key("bench");
  const drafts = times(events, (n) =>
    n < events - CONNECTIONS
      ? command(["git", "show", `HEAD~${n >> 1}`], n % 2 ? "allowed" : "invocation_allowed", n / 1e4, n >> 1)
      : connection(`host-${n % 50}.example.com`, "allow", Math.ceil(n / 1e4)),
  );
  const files = Object.entries(auditFolder([session(SESSION, drafts, key)]));
  return {
    ...Object.fromEntries(files.map(([name, content]) => [`nono/audit/${name}`, content])),
    signer: publicPem(key),
  };
}

export function receipts(count: number): Files {
  const key = testKey("bench");
  const calls = times(count, (n) => {
    const target = { system: "filesystem", resource: `notes/${n >> 1}.txt` };
    return call(
      `tool_${(n >> 1) % 9}`,
      n % 2 ? "success" : "pending",
      { correlation_id: `call-${n >> 1}` },
      { target },
    );
  });
  return { "receipts.jsonl": jsonLines(chainOf(calls, key)), signer: publicPem(key) };
}
