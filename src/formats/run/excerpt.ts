/** A recorded run for one reader: the whole chain, with the content of some actions alone. */
import type { RegisterRow } from "../../evidence/capabilities.js";
import type { Evidence } from "../../evidence/evidence.js";
import { CARRIED_SEAL, type Excerpt, HANDOVER_LIST } from "../../evidence/handover.js";
import type { Host } from "../../host/host.js";
import { encodeText, joinBytes } from "../../json/bytes.js";
import { LIMITS, tooLarge } from "../../report/limits.js";
import { Refusal } from "../../report/refusal.js";
import { bytesOf, plainName } from "../../source/stored.js";
import type { Package } from "../../source/tree.js";
import type { Call } from "./agent/calls.js";
import type { RecordedRun } from "./agent/check-recorded.js";
import type { Piece } from "./agent/commitments.js";
import { CONTENT_LINE_END, headOfLine } from "./agent/content-line.js";
import { CONTENT } from "./agent/contract.js";
import { LOG } from "./files.js";

const NOTE: string =
  `${LOG} is the whole log of the run, so it shows the name, the time and the actor of every action. ` +
  `${CONTENT} has the arguments and results of the chosen ones. For the others the log has only salted hashes.`;
const NOT_ATTACHMENTS: readonly string[] = [LOG, CONTENT, HANDOVER_LIST, CARRIED_SEAL];

/** With the arguments as they were asked for, where a decision changed them. */
function piecesOf({ pieces, asked }: Call): Piece[] {
  return [...Object.values(pieces), ...(asked ? [asked] : [])];
}

/** Each line is put together from what opened its commitment, so nothing else in the file can come with it. */
async function contentOf({ trail, content }: RecordedRun, wanted: Set<Piece>, host: Host): Promise<Uint8Array> {
  const { base64 } = await import("@scure/base");
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const readings of content ? trail.commitments.read(content, host, (piece) => wanted.has(piece)) : []) {
    for (const reading of readings) {
      if (!reading.piece || !wanted.delete(reading.piece)) continue;
      const { salt, content: bytes } = reading.opening;
      size += bytes.length;
      if (size > LIMITS.heldInMemory) throw tooLarge("what was chosen", LIMITS.heldInMemory);
      parts.push(
        encodeText(headOfLine(reading.piece, base64.encode(salt))),
        new Uint8Array(bytes),
        encodeText(CONTENT_LINE_END),
      );
    }
  }
  if (wanted.size > 0) throw new Refusal("input.unreadable", `${CONTENT} changed while it was read; export it again`);
  return joinBytes(parts);
}

async function excerptOf(run: RecordedRun, pack: Package, chosen: readonly number[], host: Host): Promise<Excerpt> {
  const pieces = new Set(chosen.flatMap((number) => piecesOf(run.trail.calls.list[number - 1]!)));
  const isKept = ({ openedAt }: Piece): boolean => openedAt !== undefined;
  const gone = [...pieces].filter((piece) => !isKept(piece));
  return {
    files: [
      { name: LOG, bytes: (await bytesOf(pack, LOG, LIMITS.heldInMemory, host))! },
      { name: CONTENT, bytes: await contentOf(run, new Set([...pieces].filter(isKept)), host) },
    ],
    attachments: pack.files.filter((name) => !NOT_ATTACHMENTS.includes(plainName(name))),
    left_out: gone.map(({ field, request_id }) => ({
      name: `${request_id} ${field}`,
      why: `is not in ${CONTENT}, or cannot be read`,
    })),
    note: NOTE,
  };
}

function rowOf(call: Call, isValid: boolean): RegisterRow {
  const isOpened = piecesOf(call).every(({ openedAt }) => openedAt !== undefined);
  const { id, time, action, actor = null } = call;
  return {
    id,
    time,
    action,
    authority: actor,
    opens: isValid && isOpened ? true : null,
    record_hash: null,
    problem: null,
  };
}

export function handingOver(
  run: RecordedRun,
  pack: Package,
  isValid: boolean,
  host: Host,
): Pick<Evidence, "excerpt" | "register"> {
  return {
    excerpt: (chosen) => excerptOf(run, pack, chosen, host),
    register: () => run.trail.calls.list.map((call) => rowOf(call, isValid)),
  };
}
