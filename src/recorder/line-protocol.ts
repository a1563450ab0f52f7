/** `tallwright record DIR`: a JSON object a line comes in, and a line answers it once its event is on disk. */
import { withoutByteOrderMark } from "../json/bytes.js";
import { Malformed } from "../json/document.js";
import { describeFault, Fault } from "../json/faults.js";
import { count } from "../report/phrases.js";
import { asRefusal, type Refusal, usageError } from "../report/refusal.js";
import type { Piece } from "./line-splitter.js";
import { type Message, readMessage } from "./message.js";
import { Recording, type Setup } from "./recording.js";
import { drained, type Ends, parseLine, readLines, send, TOO_LARGE } from "./streams.js";
import type { Acknowledgment, RecordedRun } from "./types.js";

type Answer = Acknowledgment | Refusal;

function messageIn({ bytes, overflow }: Piece): Message {
  const parsed = overflow ? TOO_LARGE : parseLine(withoutByteOrderMark(bytes));
  if (parsed instanceof Malformed) throw usageError(`the message ${parsed.problem}`);
  if (parsed.repeatsKeyAt) throw usageError(`the message ${describeFault(Fault.RepeatedKey)}`);
  return readMessage(parsed.content);
}

function attempt<Result>(work: () => Result): Result | Refusal {
  try {
    return work();
  } catch (error) {
    return asRefusal(error);
  }
}

function spellAnswer(answer: Answer): string {
  return answer instanceof Error
    ? `{"ok": false, "error": ${JSON.stringify(answer.message)}}\n`
    : `{"ok": true, "sequence": ${answer.sequence}, "hash": "${answer.hash}"}\n`;
}

/** Records one run, until `end` or the end of the input. It throws if the run could not be written or sealed. */
export async function serveLines(parent: string, setup: Setup, ends: Ends): Promise<RecordedRun> {
  const { input, output, log } = ends;
  const recording = new Recording(parent, ["decisions", "approvals"], setup);
  let closed: RecordedRun | Refusal | undefined;
  let isUnheard = false;
  let refused = 0;

  const answerTo = (piece: Piece): Answer => {
    const message = messageIn(piece);
    const acknowledgment = recording.take(message);
    if (message.type !== "end") return acknowledgment;
    // Whoever has the answer to `end` can count on the seal.
    closed = attempt(() => recording.close());
    input.destroy();
    return closed instanceof Error ? closed : acknowledgment;
  };

  output.on("error", () => {
    isUnheard = true;
    input.destroy();
  });
  ends.onSignal(() => input.destroy());
  await readLines(input, (pieces) => {
    const answers: Answer[] = [];
    for (const piece of pieces) if (piece.overflow !== "goes on") answers.push(attempt(() => answerTo(piece)));
    const failure = attempt(() => recording.writer.flush());
    let text = "";
    for (const answer of answers) {
      if (answer instanceof Error) refused++;
      text += spellAnswer(failure ?? answer);
    }
    return send(output, text);
  });
  await drained(output);

  if (closed instanceof Error) throw closed;
  if (refused > 0) log(`refused ${count(refused, "message")}, which the run does not hold`);
  if (closed && isUnheard) log("the last answers could not be delivered");
  if (closed) return closed;
  const run = recording.close();
  if (isUnheard) throw usageError(`nobody reads the answers any more, so ${run.folder} is left incomplete`);
  log('the input stopped without "end", so the run is incomplete');
  return run;
}
