import { HANDOVER_LIST, HANDOVER_SCHEMA, type HandoverList } from "../../../evidence/handover.js";
import { handover as validateList } from "../../../generated/record.js";
import type { Host } from "../../../host/host.js";
import { decodeText } from "../../../json/bytes.js";
import { Malformed, parsePlain } from "../../../json/document.js";
import { conform } from "../../../json/schema.js";
import { TextMap } from "../../../report/collections.js";
import type { Findings } from "../../../report/findings.js";
import { LIMITS } from "../../../report/limits.js";
import { brief, count, grouped } from "../../../report/phrases.js";
import { documentOf } from "../../../source/stored.js";
import type { Package } from "../../../source/tree.js";
import { type Call, describe } from "./calls.js";

/** Holds the list that `export` wrote to the log and the content beside it. False if the file is an attachment. */
export async function checkHandover(
  pack: Package,
  calls: readonly Call[],
  findings: Findings,
  host: Host,
): Promise<boolean> {
  const file = (await documentOf(pack, HANDOVER_LIST, host))!;
  if (!decodeText(await file.head()).includes(HANDOVER_SCHEMA)) return false;
  const list = conform<HandoverList>(validateList, parsePlain(await file.read(LIMITS.document), HANDOVER_LIST));
  if (list instanceof Malformed) throw list.refusal(HANDOVER_LIST);
  const report = (message: string): void => findings.add("handover.differs", message, { file: HANDOVER_LIST });

  const listed = new TextMap<{ id: string | null; isInLog: boolean }>();
  for (const { id, name, time } of list.actions) listed.set(JSON.stringify([id, name, time]), { id, isInLog: false });
  let opened = 0;
  for (const call of calls) {
    const entry = listed.get(JSON.stringify([call.id, call.action, call.time]));
    const isOpened = [call.asked, ...Object.values(call.pieces)].map((piece) => piece?.openedAt !== undefined);
    if (entry) entry.isInLog = true;
    else if (isOpened.includes(true)) report(`${describe(call)} has content here, and is not in the list.`);
    if (entry && !isOpened.includes(false)) opened++;
  }
  for (const { id, isInLog } of listed.values())
    if (!isInLog) report(`The log has no action ${brief(id ?? "")} with the name and the time in the list.`);
  // A run that was still being recorded may have grown while it was exported.
  const { actions, lifecycle } = list.source;
  if (lifecycle === "complete" ? calls.length !== actions : calls.length < actions)
    report(`The list was chosen from ${count(actions, "action")}, and the log has ${grouped(calls.length)}.`);
  const found = `${count(list.actions.length, "listed action")} in the log, ${grouped(opened)} with all of the content`;
  findings.checked("handover", found);
  return true;
}
