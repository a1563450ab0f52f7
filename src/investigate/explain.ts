import { ACTION_FIELDS } from "../evidence/action.js";
import type { Filter, StatedFilter, Story } from "../evidence/capabilities.js";
import type { Evidence, ProofEnd } from "../evidence/evidence.js";
import { usageError } from "../report/refusal.js";
import type { Finding } from "../report/types.js";
import type { Root } from "../source/folders.js";
import { kindOf } from "../verify/catalogue.js";
import type { Session } from "../verify/settings.js";
import { checkSingle, type Investigation, investigate } from "../verify/single.js";
import { parseFilter } from "./filter.js";
import { DEFAULT_LIMIT, select, type Undecided } from "./selection.js";
import { type ShownAction, shownAction } from "./shown-action.js";

/** The actions that every format gives, and beside them whatever more the subject's own format tells. */
export interface Explanation extends Story {
  /** How many actions the filters match; `actions` has those within the limit. */
  matching: number;
  actions: ShownAction[];
  /** Both are there if a filter was given. */
  filter?: StatedFilter;
  undecided?: Undecided[];
  proof_ends: ProofEnd | null;
}

export interface ExplainReport extends Investigation, Explanation {
  schema: "evidence-explanation/1";
}

export interface ExplainOptions extends Filter {
  /** How many actions to tell in full. */
  limit?: number;
  /** Show content that lies behind salted commitments. */
  show?: boolean;
}

/** For evidence that has actions. */
export async function explanationOf(
  evidence: Evidence,
  findings: readonly Finding[],
  options: ExplainOptions,
): Promise<Explanation> {
  const { limit = DEFAULT_LIMIT, show = false } = options;
  const actions = evidence.actions!;
  const filter = { ...(await parseFilter(options)), takesShortId: true };
  const { matching, chosen, undecided } = await select(evidence, findings, filter, limit);
  const shown: ShownAction[] = [];
  for await (const batch of actions.list(new Set(ACTION_FIELDS), new Set(chosen)))
    for (const action of batch) shown.push(shownAction(action, chosen[shown.length]!, actions, show));
  const story = await evidence.tell?.story(chosen, matching, limit);
  const filtered = Object.keys(filter.stated).length > 0 && { filter: filter.stated, undecided };
  return { matching, actions: shown, ...filtered, proof_ends: evidence.proofEnds ?? null, ...story };
}

export function explainRoot(root: Root, options: ExplainOptions, session: Session): Promise<ExplainReport> {
  return investigate(session, async (account): Promise<ExplainReport> => {
    const single = await checkSingle(root, account, session);
    const { report, others, listed } = single;
    const evidence = listed.length > 0 ? await (await import("./together.js")).together(single) : single.evidence;
    if (!evidence.actions) throw usageError(`${report.path} is ${kindOf(report)!.noun}, which records no actions`);
    const findings = [single, ...listed].flatMap((each) => each.report.findings);
    const explanation = await explanationOf(evidence, findings, options);
    return { ...account.finish(), schema: "evidence-explanation/1", subjects: [report, ...others], ...explanation };
  });
}
