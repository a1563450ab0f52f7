import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { agentRun, batch, lines } from "../../../fixtures/generator/otlp-trace.js";
import { recognise } from "../../../src/formats/otlp/recognise.js";
import { outerKeys } from "../../../src/json/outer-keys.js";
import { Refusal } from "../../../src/report/refusal.js";
import { runs } from "../../support/index.js";
import { read, refund } from "./support.js";

const TEXT = lines(refund());
const indented = (line) => `${JSON.stringify(JSON.parse(line), null, 2)}\n`;
const placeless = ({ actions }) => actions.map(({ place, ...action }) => action);
const LOGS = '{"resourceLogs":[{"scopeLogs":[]}]}\n';

it("an action has what its span says", async () => {
  const { actions, evidence, codes } = await read(TEXT);
  expect(codes).toEqual([]);
  expect(actions[1]).toEqual({
    id: "call_2",
    session: "ticket",
    time: "2026-03-09T14:30:01.800007Z",
    name: "issue_refund",
    actor: "returns",
    arguments: { order_id: "B7", amount: 48.5, idempotency_key: "B7-1" },
    result: "refunded",
    fate: "executed",
    place: { file: "trace", line: 4 },
    span: { start: 1773066601810007, end: 1773066601930007 },
  });
  expect(evidence.fields).toMatchObject({
    scenario: "returns",
    profile: "scripted",
    session_count: 1,
    action_count: 3,
  });
});

describe("a trace reads the same", () => {
  it.each([
    ["as one document", batch(refund()).trimEnd()],
    ["indented", indented(batch(refund()))],
    ["as many indented documents", TEXT.trimEnd().split("\n").map(indented).join("")],
    ["with CRLF and a byte order mark", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`],
    ["indented, with CRLF and a byte order mark", `\ufeff${indented(batch(refund())).replaceAll("\n", "\r\n")}`],
    ["gzipped", gzipSync(TEXT)],
    ["with blank lines, logs and empty exports", `\n${LOGS}${TEXT}{}\n \n`],
    ["with every batch sent twice", TEXT + TEXT],
    ["with ids in upper case", TEXT.replace(/(?<="parentSpanId":")\w+/g, (id) => id.toUpperCase())],
    ["with ids in base64", TEXT.replace(/(?<=Id":")\w+/g, (id) => Buffer.from(id, "hex").toString("base64"))],
    [
      "with null for the kinds that a value is not",
      TEXT.replaceAll('{"stringValue"', '{"intValue":null,"stringValue"'),
    ],
    ["with times as numbers", TEXT.replace(/(?<=UnixNano":)"(\d+)"/g, "$1")],
  ])("%s", async (_, content) => {
    const result = await read(content);
    expect(result.codes).toEqual([]);
    expect(placeless(result)).toEqual(placeless(await read(TEXT)));
  });

  it("in any order of its spans, and however little of it is held in memory", async () => {
    const spans = [...refund("one"), ...refund("two", 150)];
    const bySession = (result) => placeless(result).toSorted((a, b) => a.session.localeCompare(b.session));
    const expected = bySession(await read(spans));
    await fc.assert(
      fc.asyncProperty(
        fc.shuffledSubarray(spans, { minLength: spans.length }),
        fc.nat(3000),
        async (shuffled, held) => {
          expect(bySession(await read(shuffled, { held }))).toEqual(expected);
        },
      ),
      runs(40),
    );
  });

  it("when more is listed than was wanted at first, or only some actions", async () => {
    const { actions } = await read(TEXT);
    expect((await read(TEXT, { wanted: new Set(), only: new Set([1, 3]) })).actions).toEqual([actions[0], actions[2]]);
  });

  it("when the blocks between the chosen actions are passed over", async () => {
    const calls = Array.from({ length: 900 }, (_, n) => ({ name: "ping", arguments: { n } }));
    const { actions } = await read(agentRun("long", calls), { wanted: new Set(), only: new Set([2, 450, 900]) });
    expect(actions.map((action) => action.arguments.n)).toEqual([1, 449, 899]);
  });
});

it("a place is the span's line, in an indented document and past the first block", async () => {
  const text = indented(batch(refund()));
  for (const { name, place } of (await read(text)).actions)
    expect(
      text
        .split("\n")
        .slice(place.line - 1, place.line + 5)
        .join(),
    ).toMatch(new RegExp(`^ +\\{,.*execute_tool ${name}`));
  const long = agentRun("long", Array(400).fill({ name: "ping", arguments: {} }));
  expect((await read(long)).actions.at(-1).place.line).toBe(800);
});

it("an edit changes the hash and keeps the id, and another trace has another id", async () => {
  const [first, edited, other] = await Promise.all(
    [TEXT, TEXT.replace("48.5", "1"), refund("other")].map((text) => read(text)),
  );
  expect(edited.evidence.id).toBe(first.evidence.id);
  expect(edited.evidence.heads).not.toEqual(first.evidence.heads);
  expect(other.evidence.id).not.toBe(first.evidence.id);
});

describe("a writer that was killed", () => {
  it("leaves the trace unfinished, wherever in a line it stopped", async () => {
    const last = batch(refund("next"));
    for (let end = 1; end < last.length - 1; end += 37) {
      const { findings, gaps, actions } = await read(TEXT + last.slice(0, end));
      expect([findings, gaps, actions.length]).toMatchObject([[{ code: "trace.unfinished", line: 9 }], [{}], 3]);
    }
  });

  it("leaves nothing to judge if it wrote no whole batch", () =>
    expect(read(indented(batch(refund())).slice(0, 900))).rejects.toThrow(
      "is cut short before the end of its first batch",
    ));
});

describe("is refused, with its line", () => {
  const line = batch(refund("next"));
  it.each([
    ["a cut line that is not the last", `${line.slice(0, 99)}\n${line}`, "ends in the middle"],
    ["a cut line long before the last", `${line.slice(0, 99)}\n${" \n".repeat(200_000)}${line}`, "ends in the middle"],
    ["text", "exporting spans\n", "is not JSON"],
    ["a number", "5\n", "is not OTLP/JSON"],
    ["other JSON", '{"spans": []}\n', "is not OTLP/JSON"],
    ["a repeated key", line.replace('"scopeSpans":', '"scopeSpans":[],"scopeSpans":'), "reads two ways"],
    ["a repeated attribute", line.replace('"gen_ai.tool.call.id"', '"gen_ai.tool.name"'), "reads two ways"],
    ["a value of two kinds", line.replace('{"stringValue"', '{"intValue":1,"stringValue"'), "reads two ways"],
    ["spans under another key", line.replace("scopeSpans", "instrumentationLibrarySpans"), "is not OTLP/JSON"],
    ["attributes as a map", line.replace(/"attributes":\[.*?\]/, '"attributes":{}'), "is not a list"],
    ["a span with no id", line.replace("spanId", "id"), "lacks its traceId or spanId"],
    ["a time that is none", line.replace(/(?<=startTimeUnixNano":")/, "-"), "nanoseconds"],
    ["deep nesting", `${"[".repeat(600)}\n`, "nested past the limit"],
  ])("%s", (_, rest, problem) =>
    expect(read(TEXT + rest)).rejects.toMatchObject({ message: expect.stringContaining(problem), place: { line: 9 } }),
  );
});

it("a file with nothing that we can judge is refused", async () => {
  await expect(read(LOGS)).rejects.toThrow("is OTLP with no spans");
  await expect(read([{ id: "GET /", start: 0, end: 1 }])).rejects.toThrow("has 1 span, none in the GenAI conventions");
});

it("a file that only builds an agent does not show that no rule was broken", async () => {
  const built = { id: "create", start: 0, end: 1, attributes: { "gen_ai.operation.name": "create_agent" } };
  expect(await read([built])).toMatchObject({ codes: ["trace.missing-part"], gaps: [{}] });
  expect((await read([built, ...refund()])).codes).toEqual([]);
});

it("no change to a value makes the reader fail in its own code", () =>
  fc.assert(
    fc.asyncProperty(fc.nat(), fc.jsonValue({ maxDepth: 2 }), async (nth, value) => {
      const text = batch(refund());
      const count = text.split(/[:[]/).length;
      let left = nth % count;
      const changed = JSON.stringify(JSON.parse(text, (_, member) => (left-- === 0 ? value : member)));
      await read(changed).catch((error) => expect(error).toBeInstanceOf(Refusal));
    }),
    runs(300),
  ));

describe("by its first bytes", () => {
  const claim = (content) => {
    const head = Buffer.from(content);
    return recognise({ name: "file", head, keys: outerKeys(head) });
  };
  const field = (number, ...parts) => {
    const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
    return Buffer.concat([Buffer.from([8 * number + 2, body.length]), body]);
  };
  const spans = field(2, field(2, field(1, Buffer.alloc(16, 7)), field(2, Buffer.alloc(8, 9))));
  const protobuf = field(1, field(1, field(1, field(1, "service.name"), field(2, field(1, "desk")))), spans);
  const prefixed = (bytes) => Buffer.concat([Buffer.from([0, 0, 0, bytes.length]), bytes]);

  it.each([TEXT, indented(batch(refund())), LOGS, `${"listening on 4318\n".repeat(1000)}${TEXT}`])(
    "a trace is claimed (%#)",
    (content) => expect(claim(content)).toEqual({ kind: "trace" }),
  );

  it.each([
    ["protobuf", protobuf],
    ["protobuf", prefixed(protobuf)],
    ["protobuf", field(1, spans)],
    ["zstd", prefixed(Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0]))],
    ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
    ["console exporter", `{\n    "name": "chat",\n    "context": {\n        "trace_id": "0x${"5".repeat(32)}",`],
    ["console exporter", `{\n  resource: {},\n  traceId: '${"5".repeat(32)}',\n`],
    ["at its top", `[${batch(refund())}]`],
    ["at its top", TEXT.replaceAll("resourceSpans", "resource_spans")],
  ])("another form is named: %s (%#)", (cause, content) => expect(claim(content).message).toContain(cause));

  it.each([
    "",
    "\n\n\n\n\n\n\n\nnotes",
    '{"version": 1}',
    'Look for "resourceSpans": [{ in it.',
    `\`\`\`\n${batch([])}\`\`\``,
  ])("%j is left alone", (content) => expect(claim(content)).toBeUndefined());
});
