import { execution, READ } from "../../fixtures/generator/referral.js";
import { dataOf, runWith } from "./index.js";

export const HOSTILE = `<script>alert(1)</script><img src=x> \x1b[2J\x9b0m\u202e\r\n::error::forged ##[error]x ]]> &amp; | \`x\` [a](https://x.example) \0\uffff\u2028 ${"word ".repeat(9)}::warning file=x::y`;

/** A violated run with that text wherever a report quotes the evidence. */
export const hostileRun = runWith(
  (draft) => {
    Object.assign(dataOf(draft, "outcome_observed"), { description: HOSTILE, assertion_id: HOSTILE });
    Object.assign(dataOf(draft, "policy_decision"), { rationale: HOSTILE, rule_provenance: [HOSTILE] });
    Object.assign(dataOf(draft, "tool_request"), { actor: HOSTILE, parent_id: HOSTILE });
    draft.events.splice(4, 2, ...execution(READ, { [HOSTILE]: { token: 1 } }));
    draft.states.after[HOSTILE] = HOSTILE;
  },
  "C1",
  HOSTILE,
);
