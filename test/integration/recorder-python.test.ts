import { expect, it } from "vitest";
import { COMPLETE, END, record, request, subjectAt, verdictsAt } from "../recorder/support.js";
import { folderOf, ROOT, text } from "../support/index.js";
import { sh } from "./support.js";

const VALUES = `[0.000015, 1e16, 1e-7, 100.0, -0.0, 5e-324, 2**53 + 1, -10**40, float("inf"),
  {"\\U0001f600": 1, "\\uffff": 2, "10": 3, "9": 4, "__proto__": 5}, "\\u2028\\x7f\\x00\\ud800"]`;

const REHASH = `
import base64, hashlib, json, sys
events = [json.loads(line) for line in open(sys.argv[1] + "/events.jsonl", "rb")]
for event in events:
    stated = event.pop("record_hash")
    text = json.dumps(event, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    assert hashlib.sha256(text.encode()).hexdigest() == stated, event
lines = list(open(sys.argv[1] + "/content.jsonl", "rb"))
for line in lines:
    kept = json.loads(line)
    digest = hashlib.sha256(base64.b64decode(kept["salt"]) + line.split(b',"content":', 1)[1][:-2]).hexdigest()
    assert events[kept["sequence"] - 1]["data"][kept["field"] + "_commitment"] == "f1220" + digest
assert json.loads(lines[0])["content"] == ${VALUES}
print(len(events), len(lines))`;

it("Python's json gives the same hash for every event, and reads back every value that it sent", async () => {
  const sent = sh("python3 -", {
    input: `import json; print(json.dumps({"type": "request", "id": 10**30, "name": "t", "arguments": ${VALUES}}))`,
  });
  const ascii = String.fromCharCode(...Array(160).keys());
  const names = [ascii, "\u{1f600}\uffff\u2028é", "0.000015"];
  const { run } = record([
    sent.trim(),
    `{"type":"cancel","id":1${"0".repeat(30)}}`,
    ...names.flatMap((name) => [
      request(name, name, { [name]: name }, { actor: name, resource: name, destination: name, idempotency_key: name }),
      { type: "decision", id: name, decision: "transform", by: name, arguments: [] },
      { type: "approval", id: name, approved: true, by: name },
      { type: "error", id: name, message: name },
      { type: "receipt", id: name, committed: false },
      { type: "snapshot", name, state: null },
    ]),
    END,
  ]);
  expect(sh(`python3 - '${run}'`, { input: REHASH })).toBe("22 19\n");
  expect(await verdictsAt(run, { require: ["evidence", "lifecycle", "content"] })).toEqual(COMPLETE);
});

it("the client that docs/recording.md shows is the one that its commands run", () => {
  expect(text(`${ROOT}/docs/recording.md`)).toContain(`\`\`\`python\n${text(`${ROOT}/docs/examples/agent.py`)}\`\`\``);
});

it("the runs that the example writes by the rules of docs/run-format.md verify", async () => {
  const cwd = folderOf();
  sh("python3 -", { cwd, input: text(`${ROOT}/docs/examples/write-runs.py`) });
  expect(await subjectAt(`${cwd}/lab-run`)).toMatchObject({ exit_code: 0, outcome: "clean", findings: [] });
  expect(await subjectAt(`${cwd}/agent-run`)).toMatchObject({
    exit_code: 0,
    content: { opened: 2, total: 2 },
    findings: [],
  });
});
