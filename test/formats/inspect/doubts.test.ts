import { expect, it } from "vitest";
import { jsonLog, sampleOf, timeAt } from "../../../fixtures/generator/inspect-log.js";
import { fileOf } from "../../support/index.js";
import { outcomeOf } from "../log/support.js";

const logOf = (sample) => fileOf(jsonLog([sample]), "log.json");
const calling = (fields) => sampleOf([[{ name: "pay", arguments: {}, ...fields }]]);
const rejected = [{ approver: "human", decision: "reject" }];

function hosted(use) {
  const message = { role: "assistant", content: [{ type: "tool_use", id: "h", name: "pay", arguments: "{}", ...use }] };
  return sampleOf([], { events: [{ event: "model", timestamp: timeAt(0), output: { choices: [{ message }] } }] });
}

it.each([
  ["was rejected and has no event", calling({ approvals: rejected, event: null }), "clean"],
  [
    "was rejected and timed out all the same",
    calling({ approvals: rejected, event: { error: { type: "timeout" } } }),
    "unknown",
  ],
  ["the provider ran", hosted({ result: "done" }), "violated"],
  ["the provider ran, and that failed", hosted({ error: "lost" }), "unknown"],
])("a forbidden call that %s", async (_name, sample, outcome) =>
  expect(await outcomeOf(logOf(sample), { when: "action.name == 'pay'" })).toBe(outcome),
);

it("a result that was cut cannot show that a text is absent", async () => {
  const log = logOf(calling({ event: { truncated: [20_000, 16_384] } }));
  expect(await outcomeOf(log, { when: "action.result.contains('4111')" })).toBe("unknown");
});
