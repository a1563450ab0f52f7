import fc from "fast-check";
import { expect, it } from "vitest";
import { EMPTY, reduce } from "../../src/web/ui/state.js";
import { runs } from "../support/index.js";

const step = fc.record({
  type: fc.constantFrom(
    "add",
    "add-folder",
    "settle",
    "fail",
    "remove",
    "clear",
    "cancel",
    "retry",
    "content",
    "more-actions",
    "answer",
  ),
  pick: fc.nat(),
});

it("a result is only ever that of the list as it stands, however late its answers come", () => {
  let results = 0;
  fc.assert(
    fc.property(fc.array(step, { minLength: 20, maxLength: 40 }), (steps) => {
      let state = EMPTY;
      const asked = [];
      for (const [id, { type, pick }] of steps.entries()) {
        const given = { kind: "pins", text: String(id) };
        const some = state.entries[pick % state.entries.length]?.id;
        const question = asked.at(-1 - (pick % 3));
        const actions = {
          add: { type: "add", entries: [{ id, name: "", given }] },
          "add-folder": { type: "add", entries: [{ id, name: "" }] },
          settle: { type: "settle", id: some, given },
          fail: { type: "settle", id: some, problem: "gone" },
          remove: { type: "remove", id: some },
          content: { type: "show-content", showsContent: pick % 2 === 0 },
          answer: { type: "answer", question: question ?? {}, answer: { type: "result", view: { question } } },
        };
        state = reduce(state, actions[type] ?? { type });
        if (state.question && !asked.includes(state.question)) asked.push(state.question);
        if (state.outcome.type !== "result") continue;
        results++;
        const { entries, showsContent, mostActions } = state;
        const standing = { given: entries.map((entry) => entry.given), showsContent, mostActions };
        expect(state.outcome.view.question).toEqual(standing);
      }
    }),
    runs(500),
  );
  expect(results).toBeGreaterThan(20);
});
