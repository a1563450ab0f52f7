import type { Host } from "../../host/host.js";
import { TextMap } from "../../report/collections.js";
import { usageError } from "../../report/refusal.js";
import type { ReportHead } from "../../report/types.js";
import { type Command, whyNotApplied } from "../asks.js";
import { kindOf } from "../catalogue.js";
import type { ReaderFiles } from "../options.js";
import { isPartial } from "../requirements.js";
import { exitCodeOfFinding } from "../standing.js";
import { PairRecord } from "./baseline.js";
import type { Baseline } from "./gate.js";
import { keyOf, pairOf } from "./pairs.js";
import { shardProblems } from "./shards.js";
import { readStored } from "./stored.js";
import { Unpaired } from "./unpaired.js";

/** A baseline that lacks pairs or outcomes would let a pair go, or get worse, unnoticed. */
export async function loadBaseline(path: string, command: Command, files: ReaderFiles, host: Host): Promise<Baseline> {
  if (whyNotApplied("suite", command) || !files.open) throw usageError(`${command} takes no baseline; use verify`);
  const pairs = new TextMap<PairRecord>();
  const heads: { path: string; head: ReportHead }[] = [];
  let [lacksOutcome, hasOutcome] = [false, false];
  const unpaired = new Unpaired();
  const sha256 = await readStored(files.open(path), path, host, {
    subject(subject): void {
      const pair = pairOf(subject);
      // Release 0.1.0 does not say which command made a report.
      lacksOutcome ||=
        subject.outcome === null && subject.exit_code === 3 && !!kindOf(subject)?.required.includes("outcome");
      hasOutcome ||= subject.outcome !== null;
      if (pair) pairs.getOrAdd(keyOf(pair), () => new PairRecord(pair)).add(subject);
      else if (subject.exit_code !== 2) unpaired.add(subject);
    },
    head: (head) => void heads.push({ path, head }),
  });
  const refuse = (why: string): never => {
    throw usageError(`${path} cannot be a baseline: ${why}`);
  };
  for (const { head } of heads) {
    if (head.command && isPartial(head.command)) refuse(`it was made by ${head.command}, which judges no outcome`);
    if (head.joined && head.findings.some((finding) => exitCodeOfFinding(finding) === 2))
      refuse("the reports that it joins were not a whole");
  }
  if (lacksOutcome && !hasOutcome) refuse("it was made by a command that judges no outcome");
  if (shardProblems(heads).length > 0) refuse("it is not a whole set of shards; join them with tallwright report");
  if (heads.every(({ head }) => head.summary.subjects === head.summary.unreadable))
    refuse("it has no subject that could be read");
  return { file: { path, sha256 }, pairs, unpaired };
}
