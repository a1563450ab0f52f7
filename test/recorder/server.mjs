// An MCP server that does as each call's arguments say. Given a file, it copies its input there.
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const say = (message) => process.stdout.write(`${typeof message === "string" ? message : JSON.stringify(message)}\n`);
const [seen] = process.argv.slice(2);
if (seen) process.stdin.on("data", (chunk) => appendFileSync(seen, chunk));

function answer({ id, method, params = {} }) {
  const asked = params.arguments ?? params;
  if (asked.stderr) process.stderr.write(asked.stderr);
  if (asked.exit !== undefined) process.exit(asked.exit);
  if (asked.signal) process.kill(process.pid, asked.signal);
  if (asked.linger) process.on("SIGTERM", () => {});
  if (asked.linger) setInterval(() => {}, 1000);
  for (const line of asked.first ?? []) say(line);
  if (id === undefined || method === undefined || asked.silent) return undefined;
  if (params._meta?.error) return { jsonrpc: "2.0", id, error: params._meta.error };
  if (asked.error) return { jsonrpc: "2.0", id, error: { code: -32000, message: asked.error } };
  const log = asked.log && readFileSync(`${asked.log}/${readdirSync(asked.log)[0]}/events.jsonl`, "utf8");
  const text = log ?? (asked.size ? "x".repeat(asked.size) : "done");
  return { result: params._meta?.result ?? asked.result ?? { content: [{ type: "text", text }] }, jsonrpc: "2.0", id };
}

createInterface({ input: process.stdin }).on("line", (line) => {
  let message;
  try {
    message = JSON.parse(line);
  } catch {
    return;
  }
  const reply = Array.isArray(message) ? message.map(answer).filter(Boolean) : answer(message);
  if (reply) setTimeout(() => say(reply), message.params?.arguments?.after ?? 0);
});
