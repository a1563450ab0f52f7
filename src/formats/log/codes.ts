import { type CodeTable, incomplete, invalid, warning } from "../../report/code-table.js";

const GET_A_COPY = "Get another copy from where the log was written, and compare the two at this line.";

export const LOG_CODES = {
  "log.malformed": invalid("log-chain", "An entry of a signed log is not in its format's form.", GET_A_COPY),
  "log.hash": invalid("log-chain", "An entry does not match its own hash.", GET_A_COPY),
  "log.link": invalid(
    "log-chain",
    "An entry does not follow the one before it.",
    "One was edited, removed, added or moved. If the file was exported, export all of it, in the order of each chain.",
  ),
  "log.copy": invalid(
    "log-chain",
    "The unhashed copy of an event differs from the hashed one.",
    "Believe event_json. Other tools may show the copy.",
  ),
  "log.after-end": invalid("log-chain", "An entry follows the end of its chain.", "Find out what wrote it."),
  "log.signature": invalid("log-signatures", "A signature is bad or was taken away.", GET_A_COPY),
  "log.rotation": invalid("log-signatures", "A change of keys contradicts the keys that it names.", GET_A_COPY),
  "log.summary": invalid(
    "log-summary",
    "A session's summary or signed statement disagrees with its events.",
    "Events were removed or one of the files was edited. Get all of them again from where they were written.",
  ),
  "log.ledger": invalid(
    "log-ledger",
    "A session's summary is not the one that the ledger lists.",
    "The session was edited or replaced after it ended, or its summary was saved with its keys in another order. Find the copy that matches.",
  ),
  "log.unfinished": incomplete(
    "log-end",
    "A signed log has no end marker or no summary, or was interrupted.",
    "Check it again once the agent has ended. If it has, then it was killed or the log was cut, and later actions may be missing.",
  ),
  "log.missing-part": incomplete(
    "log-end",
    "The beginning of a signed log is not there, or its writer dropped entries.",
    "Give the whole log. What is left can show a violation, never that there was none.",
  ),
  "log.session-gone": incomplete(
    "log-ledger",
    "The ledger lists a session that is not there.",
    "Restore it. If `nono audit cleanup` removed it on purpose, give the remaining sessions' folders as the paths.",
  ),
  "log.session-unlisted": incomplete(
    "log-ledger",
    "A finished session is not in the ledger.",
    "The ledger was cut or deleted, so other sessions may be missing with no sign. If these were copied from elsewhere, give their own folders as the paths.",
  ),
  "log.interrupted": warning("lifecycle")(
    "log-end",
    "A chain's signer was stopped between calls, and ended the chain.",
    "Nothing was cut from the chain. Check that the agent did not run on without it.",
  ),
  "log.unanswered": warning("lifecycle")(
    "log-end",
    "A call was begun, and its result was never recorded.",
    "Treat the call as if it may have run.",
  ),
  "log.retry": warning(null)(null, "Two calls share an idempotency key.", "Check that the retry had no second effect."),
  "log.no-copy": warning("evidence")(
    "log-summary",
    "A session's summary lists no network events, and its log has some.",
    "Believe the log. Other tools may show the summary's list.",
  ),
} as const satisfies CodeTable;

type LogCodes = typeof LOG_CODES;

export type LogCode = keyof LogCodes;

declare module "../../report/codes.js" {
  interface Codes extends LogCodes {}
}
