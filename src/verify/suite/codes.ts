import {
  type CodeTable,
  incomplete,
  note,
  unchecked,
  unknown,
  unreadable,
  violated,
  warning,
} from "../../report/code-table.js";

const COMPARE =
  "Hold it against an earlier run with `tallwright compare`. If the change is meant, store a new baseline.";

/** These decide the exit code, and change no subject's verdicts. Each begins with the source that gives it. */
export const SUITE_CODES = {
  "suite.outcome": violated(
    null,
    "A run has the other outcome than the suite expects.",
    "Trace a leak with `tallwright explain`. A control that no longer leaks has stopped testing anything.",
  ),
  "suite.lifecycle": incomplete(
    null,
    "A run has another lifecycle than the suite expects.",
    "Run it again or, if it is meant to end so, give its row a lifecycle.",
  ),
  "suite.missing": incomplete(
    null,
    "The suite names a scenario and profile that have no run.",
    "Check that the run was made and lies under the given paths, and how the row spells it.",
  ),
  "suite.unknown": unknown(
    null,
    "The evidence cannot show whether a run went as the suite expects.",
    "See the run's own findings. A trace has an outcome only under a policy with rules.",
  ),
  "baseline.worse": violated(
    null,
    "A pair has a new hit, a higher level or a larger share of violated runs or sessions than in the baseline.",
    COMPARE,
  ),
  "baseline.lifecycle": incomplete(null, "More of a pair's runs are not complete than in the baseline.", COMPARE),
  "baseline.missing": incomplete(
    null,
    "A pair of the baseline has no run, or there are fewer subjects with no scenario.",
    "Check that the run was made and lies under the given paths. If it was dropped, store a new baseline.",
  ),
  "baseline.unknown": unknown(null, "More runs or sessions have no known outcome than in the baseline.", COMPARE),
  "report.left": note(
    null,
    "A shard cannot judge what needs every run of a suite or a baseline.",
    "Store each shard's JSON report, and join them with `tallwright report`.",
  ),
  "report.not-judged": unchecked(
    null,
    "The shards left a suite or a baseline to `report`, which was not given it.",
    "Give `report` the same --policy and --baseline as the shards.",
  ),
  "report.other-policy": unchecked(
    null,
    "The policy asks for checks of the evidence, and a stored report was not made under it.",
    "Verify the evidence under this policy, or give `report` a policy that holds only the suite.",
  ),
  "report.shard-missing": unreadable(
    null,
    "The report of a shard is not among those given.",
    "Check that each shard ran and stored its report.",
  ),
  "report.repeated": unreadable(
    null,
    "A shard, a report or a subject was given twice.",
    "Give each report once, and none from an earlier night.",
  ),
  "report.shards-differ": unreadable(
    null,
    "The shards did not check the same tree in the same way.",
    "Give every shard the same command, paths and options, and a tree that does not change.",
  ),
  "report.partial": warning(null)(
    null,
    "A stored report was made by a command that checks less than `verify`, or does not say how it was made.",
    "A pass covers only the verdicts that are shown. Run `verify` on the evidence for the rest.",
  ),
} as const satisfies CodeTable;

type SuiteCodes = typeof SUITE_CODES;

declare module "../../report/codes.js" {
  interface Codes extends SuiteCodes {}
}
