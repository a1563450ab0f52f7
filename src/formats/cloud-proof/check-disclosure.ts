/** A disclosure that lies apart from any record. The core pairs it by its commitment. */
import type { Evidence } from "../../evidence/evidence.js";
import type { Context, Subject } from "../../evidence/format.js";
import type { Part, Stray } from "../../evidence/parts.js";
import type { Host } from "../../host/host.js";
import { Malformed } from "../../json/document.js";
import type { Findings } from "../../report/findings.js";
import { LIMITS } from "../../report/limits.js";
import { count, listed } from "../../report/phrases.js";
import { Refusal } from "../../report/refusal.js";
import { bytesOf } from "../../source/stored.js";
import type { Package } from "../../source/tree.js";
import { commitmentTo, parseDisclosure } from "./disclosure.js";

export async function partOf(pack: Package, name: string, host: Host): Promise<Part> {
  const bytes = (await bytesOf(pack, name, LIMITS.document, host))!;
  const disclosure = parseDisclosure(bytes, name, host);
  return { name, bytes, commitment: disclosure instanceof Malformed ? undefined : commitmentTo(disclosure, host) };
}

function reportStray({ commitment }: Part, { commitments, unopened, unread }: Stray, findings: Findings): void {
  if (unread > 0)
    throw new Refusal(
      "input.unreadable",
      `this disclosure opens nothing that was read; its exhibit may be among the ${count(unread, "subject")} that could not be`,
    );
  const left = unopened.length > 0 ? ` Nothing opens ${listed(unopened)}.` : "";
  const among =
    commitments === 1 ? "does not open the one commitment" : `opens none of the ${count(commitments, "commitment")}`;
  findings.add("record.stray-disclosure", `The disclosure ${among} that it came with.${left}`, { found: commitment });
}

export async function checkDisclosure(
  { pack, onlyFile, parts, stray }: Subject,
  { findings, workplace: { host } }: Context,
): Promise<Evidence> {
  const part = parts?.[0] ?? (await partOf(pack, onlyFile!, host));
  const evidence: Evidence = { heads: [], established: {}, checks: [], reachOf: () => ({ matched: [] }) };
  const problem = part.commitment === undefined && parseDisclosure(part.bytes, part.name, host);
  if (problem instanceof Malformed) findings.add("input.unreadable", problem.refusal(part.name).message);
  else if (stray) reportStray(part, stray, findings);
  else findings.add("input.usage", "this is a disclosure with no exhibit or line for it to open; give its exhibit too");
  return stray ? { ...evidence, checks: ["commitment"] } : { ...evidence, pairable: { parts: [part] } };
}
