/** The subjects that an index lists, as one whose sessions they are. */
import { ACTION_FIELDS, type Action, listing } from "../evidence/action.js";
import type { Evidence } from "../evidence/evidence.js";
import { joinPath } from "../source/tree.js";
import type { Single } from "../verify/single.js";

function firstTime([first]: readonly Action[]): number {
  return Date.parse(first?.time ?? "") || 0;
}

/** They come in the order in which they began. Their findings are given the new numbers of their actions. */
export async function together({ evidence: index, report: { path }, listed }: Single): Promise<Evidence> {
  const parts = [];
  for (const { evidence, report } of listed) {
    const below = (file = ""): string => joinPath(report.path.slice(path.length).replace(/^!?\//, ""), file);
    const actions: Action[] = [];
    for await (const batch of evidence.actions!.list(new Set(ACTION_FIELDS)))
      for (const action of batch)
        actions.push({ ...action, session: evidence.id, place: { ...action.place, file: below(action.place.file) } });
    const proofEnds = evidence.proofEnds && { ...evidence.proofEnds, file: below(evidence.proofEnds.file) };
    parts.push({ report, actions, proofEnds });
  }
  let before = 0;
  for (const { report, actions } of parts.sort((a, b) => firstTime(a.actions) - firstTime(b.actions))) {
    for (const finding of report.findings) if (finding.action !== undefined) finding.action += before;
    before += actions.length;
  }
  return {
    ...index,
    actions: { list: listing(parts.flatMap(({ actions }) => actions)) },
    proofEnds: parts.find(({ proofEnds }) => proofEnds)?.proofEnds,
  };
}
