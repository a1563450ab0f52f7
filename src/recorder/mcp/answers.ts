/** What a server's answer to a call means. */
import { type Content, memberOf } from "../../formats/run/agent/content.js";
import type { Message } from "../message.js";

/**
 * The errors after which MCP has the client send the call again: the user must first visit a URL, or the revision is
 * not supported. Older servers may use the codes for anything, so each counts only with the list in its `data`.
 */
const SEND_AGAIN: ReadonlyMap<unknown, string> = new Map([
  [-32042, "elicitations"],
  [-32022, "supported"],
]);

export function listIn(content: Content | undefined, key: string): readonly Content[] {
  const list = memberOf(content, key);
  return Array.isArray(list) ? list : [];
}

export function asksForAnotherRound(error: Content | undefined): boolean {
  const list = SEND_AGAIN.get(memberOf(error, "code"));
  return list !== undefined && listIn(memberOf(error, "data"), list).length > 0;
}

/** A `resultType` that an extension adds may stand for work that is still to come, so it is no success. */
export function endOf(id: string, result: Content | undefined, error: Content | undefined): Message {
  if (error !== undefined || result === undefined)
    return { type: "error", id, message: memberOf(error, "message") ?? "" };
  if ((memberOf(result, "resultType") ?? "complete") !== "complete")
    return { type: "error", id, message: "the result has a resultType that is not known", result };
  if (!memberOf(result, "isError")) return { type: "result", id, result };
  const texts = listIn(result, "content").map((block) => memberOf(block, "type") === "text" && memberOf(block, "text"));
  return { type: "error", id, message: texts.filter((text) => typeof text === "string").join("\n"), result };
}
