import { type Content, memberOf, Numeral, spell } from "../../formats/run/agent/content.js";

export const TOOLS_CALL = "tools/call";

export const enum ErrorCode {
  Parse = -32700,
  InvalidRequest = -32600,
  Internal = -32603,
}

export type Id = string | number | Numeral;

export function asId(id: Content | undefined): Id | undefined {
  return typeof id === "string" || typeof id === "number" || id instanceof Numeral ? id : undefined;
}

export function idOf(message: Content): Id | undefined {
  return asId(memberOf(message, "id"));
}

export function isResponse(message: Content): boolean {
  const has = (key: string): boolean => memberOf(message, key) !== undefined;
  return !has("method") && (has("result") || has("error"));
}

/** One message, or those of a batch. */
export function messagesIn(line: Content | undefined): readonly Content[] {
  return Array.isArray(line) ? line : line === undefined ? [] : [line];
}

/** The line that answers each of `messages` that has an id with an error; empty if none has. */
export function errorLine(messages: readonly Content[], asBatch: boolean, code: ErrorCode, text: string): string {
  const errors = messages.flatMap((message) => {
    const id = idOf(message);
    return id === undefined ? [] : [errorFor(id, code, text)];
  });
  return errors.length === 0 ? "" : asBatch ? `[${errors.join(",")}]\n` : `${errors[0]}\n`;
}

/** MCP, unlike JSON-RPC, has no id of null: one that could not be read is left out. */
export function errorFor(id: Id | undefined, code: ErrorCode, text: string): string {
  const error = JSON.stringify({ code, message: `tallwright: ${text}` });
  return `{"jsonrpc":"2.0",${id === undefined ? "" : `"id":${spell(id)},`}"error":${error}}`;
}
