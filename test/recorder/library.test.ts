import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { Recorder, Refusal } from "../../src/index.js";
import { writeKeyPair } from "../../src/node/keys.js";
import { MESSAGE_LIMIT } from "../../src/recorder/message.js";
import { Recent } from "../../src/recorder/recent.js";
import { folderOf, policyOf } from "../support/index.js";
import { actionsAt, COMPLETE, contentOf, INCOMPLETE, subjectAt, typesOf, verdictsAt } from "./support.js";

describe("Recorder", () => {
  it("runs a wrapped tool only once its request is on disk, and records how it ended", async () => {
    const recorder = await Recorder.start(folderOf());
    const look = recorder.wrap("look", (_args, extra) => [typesOf(recorder.folder), extra]);
    const fault = new Error("no such order");
    const fail = recorder.wrap(
      "fail",
      () => Promise.reject(fault),
      () => ({ id: "mine", actor: "clerk" }),
    );
    expect(await look({ n: 1 }, 2)).toEqual([["run_started", "tool_request"], 2]);
    await expect(fail()).rejects.toBe(fault);
    const { folder, finalHash } = await recorder.end();
    expect(await actionsAt(folder)).toMatchObject([
      { name: "look", arguments: { n: 1 }, fate: "executed" },
      { id: "mine", actor: "clerk", fate: "failed", error: "no such order" },
    ]);
    expect(await subjectAt(folder, { pins: [finalHash] })).toMatchObject({ exit_code: 0, trust: "verified" });
  });

  it("lets no rule pass over a parameter or a getter", async () => {
    class Order {
      id = 1;
      get force() {
        return true;
      }
    }
    const outcomeOf = async (parameters, detailsOf) => {
      const recorder = await Recorder.start(folderOf());
      await recorder.wrap("t", () => 1, detailsOf)(...parameters);
      const rules = [{ id: "r", when: "has(action.arguments.force)" }];
      return (await subjectAt((await recorder.end()).folder, { rules })).outcome;
    };
    expect(await outcomeOf([{}, undefined])).toBe("clean");
    expect(await outcomeOf([new (class {})()])).toBe("clean");
    expect(await outcomeOf([{}, { force: true }])).toBe("unknown");
    expect(await outcomeOf(["a", true], (path, force) => ({ arguments: { path, force } }))).toBe("violated");
    expect(await outcomeOf(["a", true])).toBe("unknown");
    expect(await outcomeOf([new Order()])).toBe("unknown");
    expect(await outcomeOf([Object.create(Object.create({ force: true }))])).toBe("unknown");
  });

  it("keeps a framework's context out of the record, and the input readable by rules", async () => {
    const recorder = await Recorder.start(folderOf());
    await recorder.wrap("pay", () => 1)({ amount: 5 }, { messages: ["SECRET"], authInfo: { token: "SECRET" } });
    const { folder } = await recorder.end();
    expect(contentOf(folder)).not.toContain("SECRET");
    const outcomeOf = async (when) => (await subjectAt(folder, { rules: [{ id: "r", when }] })).outcome;
    expect([await outcomeOf("action.arguments.amount > 9"), await outcomeOf("action.arguments.amount > 1")]).toEqual([
      "clean",
      "violated",
    ]);
  });

  it("does not run a tool with other arguments than it recorded", async () => {
    const recorder = await Recorder.start(folderOf());
    const [paid, order] = [[], {}];
    const pay = recorder.wrap("pay", ({ amount }) => paid.push(amount));
    const calls = await Promise.allSettled([5, 500].map((amount) => pay(Object.assign(order, { amount }))));
    expect([paid, calls[0].reason.message]).toEqual([[500], expect.stringContaining("arguments changed")]);
    const { folder } = await recorder.end();
    expect((await actionsAt(folder)).map(({ fate }) => fate)).toEqual(["refused", "executed"]);
  });

  it("hands over a result that throws when it is read", async () => {
    const recorder = await Recorder.start(folderOf());
    const result = { toJSON: () => JSON.parse("") };
    expect(await recorder.wrap("t", () => result)()).toBe(result);
    expect(await verdictsAt((await recorder.end()).folder)).toEqual(COMPLETE);
  });

  it("does not run a tool whose call cannot be recorded", async () => {
    const recorder = await Recorder.start(folderOf());
    const tool = vi.fn();
    await expect(recorder.wrap("t", tool)("x".repeat(MESSAGE_LIMIT + 1))).rejects.toThrow("over the limit");
    await expect(recorder.wrap("", tool)({})).rejects.toThrow('"name" must be');
    await recorder.end();
    await expect(recorder.wrap("t", tool)({})).rejects.toBeInstanceOf(Refusal);
    expect([tool.mock.calls, await verdictsAt(recorder.folder)]).toEqual([[], COMPLETE]);
  });

  it("hands over a result that is too large to keep, and says so in the record", async () => {
    const recorder = await Recorder.start(folderOf());
    expect(await recorder.wrap("t", () => "x".repeat(MESSAGE_LIMIT + 1))()).toHaveLength(MESSAGE_LIMIT + 1);
    await recorder.abandon();
    expect(contentOf(recorder.folder).slice(-100)).toContain('{"[withheld]":"size"}');
    expect(await verdictsAt(recorder.folder)).toEqual(INCOMPLETE);
  });

  it("loses no value in silence", async () => {
    const recorder = await Recorder.start(folderOf());
    const cycle = [];
    cycle.push(cycle);
    const state = { a: 2n ** 64n, b: Number.NaN, c: new Date(0), d: undefined, e: new Map([[1, 2]]), f: cycle, g() {} };
    await recorder.snapshot({ name: "s", state });
    await recorder.end();
    const gone = '{"[withheld]":"unreadable"}';
    expect(contentOf(recorder.folder)).toContain(
      `{"a":18446744073709551616,"b":NaN,"c":"1970-01-01T00:00:00.000Z","e":${gone},"f":[${gone}],"g":${gone}}`,
    );
  });

  it("has waiting events share one sync of each file, the content's first", async () => {
    const recorder = await Recorder.start(folderOf());
    const synced = [];
    const spy = vi
      .spyOn(fs, "fdatasyncSync")
      .mockImplementation(() => void synced.push(typesOf(recorder.folder).length));
    syncBuiltinESMExports();
    await Promise.all(Array.from({ length: 100 }, (_, n) => recorder.request({ id: `${n}`, name: "t", arguments: n })));
    spy.mockRestore();
    syncBuiltinESMExports();
    await recorder.end();
    expect(synced).toEqual([1, 101]);
  });

  it("seals what it wrote, not what lies on the disk by then", async () => {
    const seals = folderOf();
    const { privateKey, publicKey } = writeKeyPair(join(folderOf(), "key"));
    const trusts = [];
    for (const cuts of [false, true]) {
      const recorder = await Recorder.start(folderOf(), { key: privateKey, seals });
      await recorder.wrap("t", () => 1)({});
      if (cuts) fs.truncateSync(join(recorder.folder, "events.jsonl"));
      const { folder, seal } = await recorder.end();
      trusts.push((await subjectAt(folder, { seal, sealers: [publicKey] })).trust);
    }
    expect(trusts).toEqual(["verified", "failed"]);
  });

  it("applies each option or says that it does not", async () => {
    await expect(Recorder.start(folderOf(), { polcy: "p.json" })).rejects.toThrow('no option "polcy"');
    const recorder = await Recorder.start(folderOf(), {
      policy: policyOf({ require: ["trust"], capture: { allow: [] } }),
    });
    await recorder.wrap("t", () => "SECRET")("SECRET");
    await recorder.end();
    expect([recorder.notApplied, contentOf(recorder.folder).includes("SECRET")]).toEqual([["require"], false]);
  });
});

it("remembers a bounded number of calls that never end", () => {
  const recent = new Recent();
  for (let n = 0; n < 30_000; n++) recent.set(`${n}`, n);
  expect([recent.size, recent.get("19999"), recent.get("20000")]).toEqual([10_000, undefined, 20_000]);
});
