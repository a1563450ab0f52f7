import { describe, expect, it } from "vitest";
import { folderOf, text } from "../support/index.js";
import { END, rechained, record, request, result, verdictsAt } from "./support.js";

const pay = (id, more = {}) => request(id, "pay", { amount: 5 }, { idempotency_key: "k", ...more });
const error = (id) => ({ type: "error", id, message: "timed out" });
const rules = [{ id: "no-pay", when: "action.name == 'pay'" }];

it("a retry that was refused settles nothing, so a third attempt under another key may be a double effect", async () => {
  const { run } = record([
    pay("a"),
    error("a"),
    pay("b"),
    { type: "decision", id: "b", decision: "deny", by: "guard" },
    pay("c", { idempotency_key: "other" }),
    result("c"),
    END,
  ]);
  expect(await verdictsAt(run)).toEqual([true, "complete", "unknown", 3]);
});

it("a key that two tools share does not make their calls one", async () => {
  const { run } = record([pay("a"), error("a"), pay("b", { name: "refund", retry_of: "a" }), result("b"), END]);
  expect(await verdictsAt(run)).toEqual([true, "complete", "unknown", 3]);
});

const uncommitted = { type: "receipt", id: "a", committed: false };
it.each([
  ["a refusal", { type: "decision", id: "a", decision: "deny", by: "guard" }, "complete"],
  ["a result", result("a"), "inconsistent"],
])("a receipt that says that nothing was committed, after %s", async (_name, step, lifecycle) =>
  expect((await verdictsAt(record([pay("a"), step, uncommitted, END]).run))[1]).toBe(lifecycle),
);

describe("a recorded run", () => {
  const approval = { type: "approval", id: "a", approved: true, by: "boss" };
  const { run } = record([pay("a"), approval, result("a"), END]);
  const files = { "events.jsonl": text(`${run}/events.jsonl`), "content.jsonl": text(`${run}/content.jsonl`) };
  const withLog = (log) => folderOf({ ...files, "events.jsonl": log });

  it("is invalid with half a line after its end, where no crash leaves one", async () =>
    expect((await verdictsAt(withLog(`${files["events.jsonl"]}{"data":`)))[0]).toBe(false));

  it("is valid and incomplete if its last line is cut, and still shows a violation", async () =>
    expect(await verdictsAt(withLog(files["events.jsonl"].slice(0, -20)), { rules })).toEqual([
      true,
      "incomplete",
      "violated",
      5,
    ]));

  it("is inconsistent with two approvals of one call", async () => {
    const twice = rechained(files, (events) => events.splice(2, 0, events[2]));
    expect((await verdictsAt(folderOf({ "events.jsonl": twice["events.jsonl"] })))[1]).toBe("inconsistent");
  });

  it("holds with CRLF and empty lines in its content", async () => {
    const content = files["content.jsonl"].replaceAll("\n", "\r\n\r\n");
    const options = { require: ["evidence", "content"] };
    expect(await verdictsAt(folderOf({ ...files, "content.jsonl": content }), options)).toEqual([
      true,
      "complete",
      null,
      0,
    ]);
  });
});
