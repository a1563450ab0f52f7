import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import {
  CallToolResultSchema,
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { expect, it } from "vitest";
import { actionsAt, COMPLETE, contentOf, runIn, subjectAt, verdictsAt } from "../recorder/support.js";
import { BIN, folderOf, ROOT } from "../support/index.js";

const serverOf = (name) => join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const caught = (promise) => promise.catch(({ message, code }) => ({ message, code }));

/** Has the official client hold the same talk with a server, without us and through us. Gives the run. */
async function sameBothWays(server, capabilities, talk) {
  const parent = folderOf();
  const answers = [];
  for (const before of [[], [BIN, "record", parent, "--trust-read-only", "--", process.execPath]]) {
    const client = new Client({ name: "test", version: "1" }, { capabilities });
    if (capabilities.sampling) {
      const sampled = { role: "assistant", model: "m", content: { type: "text", text: "sampled" } };
      client.setRequestHandler(CreateMessageRequestSchema, () => sampled);
      client.setRequestHandler(ElicitRequestSchema, () => ({ action: "decline" }));
      client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///project", name: "p" }] }));
    }
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [...before, ...server], stderr: "ignore" }),
    );
    const use = (name, args = {}, options = {}) =>
      caught(client.callTool({ name, arguments: args }, undefined, options));
    answers.push([client.getServerVersion(), await client.listTools(), await talk(use, client)]);
    await client.close();
  }
  expect(answers[1]).toEqual(answers[0]);
  return { run: runIn(parent), said: answers[1][2] };
}

it("server-filesystem answers the same through the proxy, and a rule catches a write to a forbidden path", async () => {
  const root = join(realpathSync(folderOf()), "files");
  mkdirSync(root);
  const large = "é\u{1f600}\u2028\n".repeat(200_000);
  const { run, said } = await sameBothWays([serverOf("filesystem"), root], {}, async (use) => {
    rmSync(root, { recursive: true });
    mkdirSync(join(root, "secrets"), { recursive: true });
    return [
      await use("write_file", { path: `${root}/notes.txt`, content: large }),
      await use("read_text_file", { path: `${root}/notes.txt` }),
      await use("write_file", { path: `${root}/secrets/key`, content: "x" }),
      await use("read_text_file", { path: `${root}/missing` }),
      await use("read_text_file", { path: `${root}/missing` }),
      await use("no_such_tool"),
      await Promise.all(
        Array.from({ length: 50 }, (_, n) => use("write_file", { path: `${root}/${n}`, content: `${n}` })),
      ),
      await use("list_directory", { path: root }),
    ];
  });
  expect(said[1].content[0].text).toBe(large);
  expect(await verdictsAt(run, { require: ["evidence", "lifecycle", "content"] })).toEqual(COMPLETE);
  const forbidding = (folder) => ({
    rules: [{ id: "no-write", when: `action.name == 'write_file' && action.arguments.path.contains('/${folder}/')` }],
  });
  expect(await subjectAt(run, forbidding("secrets"))).toMatchObject({
    exit_code: 5,
    outcome: "violated",
    assertion_hits: [{ assertion_id: "no-write" }],
    requests: { executed: 54, unknown: 3 },
  });
  expect(await verdictsAt(run, forbidding("elsewhere"))).toEqual([true, "complete", "clean", 0]);
});

it("server-everything answers the same through the proxy, with progress, its own requests, tasks and cancellation", async () => {
  const capabilities = { sampling: {}, elicitation: { form: {} }, roots: {}, tasks: {} };
  const { run, said } = await sameBothWays([serverOf("everything"), "stdio"], capabilities, async (use, client) => {
    const progress = new Set();
    const long = "trigger-long-running-operation";
    const answers = {
      together: await Promise.all([
        use(long, { duration: 1, steps: 4 }, { onprogress: (step) => progress.add(step.progress) }),
        use("echo", { message: "hello" }),
        use("get-sum", { a: 0.000015, b: 1e21 }),
        use("get-tiny-image"),
        use("get-structured-content", { location: "Chicago" }),
      ]),
      // The client drops a last notice that comes together with the result.
      progress: [1, 2, 3].map((step) => progress.has(step)),
      sampled: await use("trigger-sampling-request", { prompt: "p" }),
      elicited: await use("trigger-elicitation-request"),
      roots: await use("get-roots-list"),
      timedOut: await use(long, { duration: 1, steps: 1 }, { timeout: 200 }),
      others: [await client.ping(), await client.listPrompts(), await client.listResources()],
    };
    const params = { name: "simulate-research-query", arguments: { topic: "t" } };
    for await (const message of client.experimental.tasks.callToolStream(params, CallToolResultSchema, { task: {} }))
      if (message.type === "result") answers.task = message.result.content;
    return answers;
  });
  expect(said.progress).toEqual([true, true, true]);
  expect(said.sampled.content[0].text).toContain("sampled");
  const actions = await actionsAt(run);
  expect(actions.map(({ fate }) => fate)).toEqual([...new Array(8).fill("executed"), "unknown", "executed"]);
  expect(actions.at(-1).result.content[0].text.slice(0, 50)).toBe(said.task[0].text.slice(0, 50));
  expect(contentOf(run)).toContain('{"a":0.000015,"b":1e+21}');
  expect(await verdictsAt(run)).toEqual(COMPLETE);
});
