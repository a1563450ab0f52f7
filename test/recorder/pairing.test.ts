import fc from "fast-check";
import { expect, it } from "vitest";
import { spell } from "../../src/formats/run/agent/content.js";
import { parseContent } from "../../src/formats/run/agent/parse-content.js";
import { Calls } from "../../src/recorder/mcp/calls.js";
import { runs } from "../support/index.js";

const contentOf = (message) => parseContent(JSON.stringify(message)).content;
const step = fc.record({
  kind: fc.constantFrom("tools/call", "tools/call", "ping", "cancel", "answer", "answer", "task"),
  id: fc.constantFrom(1, "1", 2),
  pick: fc.nat(5),
});

it("gives each call its own answer, however a client reuses and cancels ids and in whatever order they come", () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40, size: "max" }), (steps) => {
      const [told, owed, cancelled] = [[], [], new Set()];
      const calls = new Calls(false, (message) => told.push(message));
      const ask = (id, method, params) => {
        try {
          calls.fromClient([contentOf({ id, method, params })]);
          owed.push({ id, method, n: params.arguments?.n });
        } catch (error) {
          expect(error.message).toContain("still unanswered");
        }
      };
      const answer = ({ id, n }) => calls.fromServer(contentOf({ id, result: { n } }));
      for (const [n, { kind, id, pick }] of steps.entries()) {
        if (kind === "answer") owed.splice(pick, 1).forEach(answer);
        else if (kind === "task") {
          const [call] = owed[pick]?.method === "tools/call" ? owed.splice(pick, 1) : [];
          if (!call) continue;
          calls.fromServer(contentOf({ id: call.id, result: { resultType: "task", taskId: `${n}` } }));
          const params = { taskId: `${n}`, status: "completed", result: { n: call.n } };
          calls.fromServer(contentOf({ method: "notifications/tasks", params }));
        } else if (kind !== "cancel") ask(id, kind, kind === "ping" ? {} : { name: "t", arguments: { n } });
        else {
          calls.fromClient([contentOf({ method: "notifications/cancelled", params: { requestId: id } })]);
          for (const request of owed) if (request.id === id) cancelled.add(`{"n":${request.n}}`);
        }
      }
      owed.forEach(answer);
      for (const request of told.filter(({ type }) => type === "request")) {
        const ends = told.filter(({ id, type }) => id === request.id && type !== "request");
        const asked = spell(request.arguments);
        expect(ends.map(({ type, result }) => (result ? spell(result) : type))).toEqual([
          cancelled.has(asked) ? "cancel" : asked,
        ]);
      }
    }),
    runs(300),
  );
});
