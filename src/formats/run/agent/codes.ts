import type { CheckTable } from "../../../report/checks.js";
import { type CodeTable, incomplete, inconsistent, invalid, warning } from "../../../report/code-table.js";

export const AGENT_CODES = {
  "contract.event": inconsistent(
    "contract",
    "An event, or a field of one, is not what the contract `agent-run/1` allows.",
    "Hold the producer's events to `schemas/events.schema.json`.",
  ),
  "contract.lab-file": inconsistent(
    "contract",
    "A run declares `agent-run/1`, but has the manifest or a summary of a laboratory's run.",
    "A laboratory's run keeps its own rules. Get this run again from where it was first stored.",
  ),
  "content.changed": invalid(
    "content",
    "A line of `content.jsonl` does not open a commitment in the log.",
    "Get this file again from where the run was first stored. To withhold content, delete its whole line.",
  ),
  "content.differs": invalid(
    "content",
    "The document given with `--content` is not what the run commits to.",
    "Compare it with what `tallwright open --show` prints.",
  ),
  "content.unreadable": warning("evidence")(
    "content",
    "`content.jsonl` cannot be read, so its content counts as withheld.",
    "Only the user who recorded the run can read it. Check the run as that user, or ask for a copy.",
  ),
  "handover.differs": invalid(
    "handover",
    "The list in a recorded run's handover does not fit its log, or omits an action whose content is there.",
    "Get the handover again from its sender.",
  ),
  "lifecycle.unrecorded": incomplete(
    "recording",
    "A recorded run was never completed, or lacks an event that the policy requires.",
    "Find out whether it is still being recorded. If not, the recorder's standard error says why it stopped.",
  ),
  "lifecycle.gap": incomplete(
    "recording",
    "Under `--best-effort`, a message went to the server without a record.",
    "The recorder's standard error says why.",
  ),
} as const satisfies CodeTable;

export const AGENT_CHECKS = {
  contract: {
    observer: "the run's recorder",
    assumption: "Every call went through the recorder, and what it was told is true.",
  },
  recording: {
    observer: "the run's recorder",
    assumption: "The run was completed only when the agent had no more calls to make.",
  },
  content: {
    observer: "tallwright, from each salt and its content",
    assumption: "Content that was deleted or withheld is bound by its commitment, and was not read.",
  },
  handover: {
    observer: "tallwright, from the list and the log",
    assumption: "The sender chose the actions by the filter that the list states.",
  },
} as const satisfies CheckTable;

type AgentCodes = typeof AGENT_CODES;
type AgentChecks = typeof AGENT_CHECKS;

declare module "../../../report/codes.js" {
  interface Codes extends AgentCodes {}
}

declare module "../../../report/checks.js" {
  interface Checks extends AgentChecks {}
}
