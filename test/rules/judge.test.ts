import { describe, expect, it } from "vitest";
import { Withheld } from "../../src/evidence/action.js";
import { judged } from "./support.js";

const when = "action.name == 'refund'";
const per = "action.arguments.order";
const same = "action.arguments.key";
const refund = (args = {}, more = {}) => ({ name: "refund", arguments: args, ...more });
const lookup = (args = {}, more = {}) => ({ name: "lookup", arguments: args, ...more });
const after = "action.name == 'lookup'";
const hidden = new Withheld("is redacted");

describe("findings", () => {
  it("names the rule, the action and its place, and quotes no content", async () => {
    const { findings, hits, results } = await judged(
      [
        { id: "no-card", when: "action.arguments.body.contains('4111')", level: "O4", description: "A card got out." },
        { id: "no-refund", when },
        { id: "no-mail", when: "action.name == 'mail'" },
      ],
      [lookup({ body: "" }), refund({ body: "card 4111" }, { session: "s1" })],
    );
    expect(findings.list[0]).toMatchObject({
      code: "rule.broken",
      message: 'rule "no-card" is broken by refund (id c2, session s1): the rule forbids it',
      file: "log",
      line: 2,
    });
    expect(hits).toEqual([
      { assertion_id: "no-card", level: "O4", description: "A card got out." },
      { assertion_id: "no-refund", level: "O3", description: 'The rule "no-refund" was broken.' },
    ]);
    expect(results[2]).toEqual({ id: "no-mail", matched: 0, status: "kept" });
    expect(findings.checkResults(["rules"])[0].status).toBe("failed");
  });

  it("records the check when all is kept", async () => {
    const { findings } = await judged({ when }, [lookup()]);
    expect(findings.checkResults(["rules"])).toEqual([
      { id: "rules", status: "passed", observation: "1 rule judged over 1 action" },
    ]);
  });

  it("says why a field is absent, in the format's words", async () => {
    const unrecorded = { approved_by: "is not kept in a trace" };
    const { findings } = await judged({ when, require: "action.approved_by == 'boss'" }, [refund()], { unrecorded });
    expect(findings.list).toMatchObject([
      {
        code: "rule.unknown",
        message: 'rule "r" may be broken by refund (id c1): action.approved_by is not kept in a trace',
      },
    ]);
  });

  it("notes what was prevented", async () => {
    const result = await judged({ when }, [refund({}, { fate: "refused" })]);
    expect(result).toMatchObject({ prevented: true, hits: [], results: [{ matched: 1, status: "kept" }] });
    expect(result.findings.list).toMatchObject([{ code: "rule.prevented" }]);
  });

  it.each([
    [
      [lookup({}, { span: { start: 0, end: 99 } })],
      "it overlaps in time with lookup (id c1), so their order is not known",
    ],
    [[lookup({}, { fate: "failed" })], "that turns on lookup (id c1), where it failed"],
    [[{ fate: "executed" }], "that turns on an action with no name (id c1), where action.name is not recorded"],
  ])("says what an order turns on (%#)", async (earlier, why) =>
    expect((await judged({ when, after }, [...earlier, refund()])).said.at(-1)).toContain(why),
  );

  it("hides no rule behind the many findings of another", async () => {
    const rules = [
      { id: "many", when },
      { id: "one", when: after },
    ];
    const { said, findings } = await judged(rules, [...Array(100).fill(refund()), lookup()]);
    expect(said[1]).toContain('rule "one"');
    expect(said.every((message) => message.includes("is broken by"))).toBe(true);
    expect(findings.omitted()).toEqual({ "rule.broken": 81 });
  });
});

describe("a rule that matches nothing", () => {
  it.each([
    [{ when: "action.name == 'send_mail'" }, "send_email"],
    [{ when: "action.name in ['post', 'sendEmail']" }, "send_email"],
    [{ when: "action.name == 'send_email'" }, "mcp__mail__send_email"],
    [{ when, never_after: "action.name == 'read_secrets'" }, "read_secret"],
  ])("is warned of when %j nearly names %s", async (rule, name) => {
    const { findings, status } = await judged(rule, [{ name, fate: "refused" }]);
    expect(status).toBe("kept");
    expect(findings.list).toMatchObject([{ code: "rule.no-match", message: expect.stringContaining(`"${name}"?`) }]);
  });

  it.each([
    ["send_mail", "send_email", "unknown"],
    ["send_emial", "send_email", "unknown"],
    ["send_emails", "send_email", "unknown"],
    ["Send-Email", "send_email", "unknown"],
    ["send_email", "mcp__mail__send_email", "unknown"],
    ["mail.send", "send", "unknown"],
    ["issue_refond", "issue_refund", "unknown"],
    ["isue_refnd", "issue_refund", "unknown"],
    ["encrypt_file", "decrypt_file", "kept"],
    ["create_tag", "create_task", "kept"],
    ["set_config", "get_config", "kept"],
    ["send_email", "read_email", "kept"],
    ["deploy_v1", "deploy_v12", "kept"],
    ["deploy_v12", "deploy_v21", "kept"],
    ["rm", "arm", "kept"],
  ])("forbids %s, and where %s ran it is %s", async (typed, name, expected) =>
    expect((await judged({ when: `action.name == '${typed}'` }, [{ name }])).status).toBe(expected),
  );

  it("is unknown only if it would not be kept under the right name", async () => {
    const [rule, call] = [{ when: "action.name == 'issueRefund'", at_most: 1 }, { name: "issue_refund" }];
    expect((await judged(rule, [call])).status).toBe("kept");
    expect((await judged(rule, [call, call])).said[0]).toMatch(
      /^rule.unknown: .* by "issueRefund" it means "issue_refund"/,
    );
  });

  it("is kept once the policy names the other tool too", async () => {
    const rule = { when: "action.name == 'block_user' && action.name != 'lock_user'" };
    expect((await judged(rule, [{ name: "lock_user" }])).status).toBe("kept");
  });

  it.each([
    ["action.name == 'write_file'", ["read_file"]],
    ["action.name == 'send'", ["resend_all", "pre_send"]],
    ["action.name == 'tool1' && action.id == 'x'", ["tool1", "tool2"]],
  ])("is not warned of for %s", async (text, names) =>
    expect(
      (
        await judged(
          { when: text },
          names.map((name) => ({ name })),
        )
      ).said,
    ).toEqual([]),
  );
});

describe("keys", () => {
  const big = "k".repeat(20_000);

  it.each([
    [124, 124, "broken"],
    [124, 125, "kept"],
    [124, "124", "unknown"],
    [[124], ["124"], "unknown"],
    [null, null, "unknown"],
    [[1, null], [1, null], "unknown"],
    [{ a: null }, { a: null }, "broken"],
    [124n, 124, "broken"],
    ["a", undefined, "unknown"],
    [{ a: hidden }, { a: hidden }, "unknown"],
    [{ a: 1, b: [2.5] }, { b: [2.5], a: 1 }, "broken"],
    [{ a: 1 }, { b: "1" }, "kept"],
    [["a,", "b"], ["a", ",b"], "kept"],
    [9007199254740993n, 9007199254740992n, "kept"],
    [2n ** 60n, 2 ** 60, "broken"],
    [`${big}a`, `${big}a`, "broken"],
    [`${big}\ud800`, `${big}\ud801`, "kept"],
  ])("tells whether two are equal (%#)", async (one, other, status) => {
    const calls = [refund({ order: one }), refund({ order: other })];
    expect((await judged({ when, at_most: 1, per }, calls)).status).toBe(status);
    const opposite = { broken: "kept", kept: "broken", unknown: "unknown" }[status];
    expect((await judged({ when, at_most: 1, same: per }, calls)).status).toBe(opposite);
    const ordered = [lookup({ order: one }), calls[1]];
    expect((await judged({ when, after, per }, ordered)).status).toBe(opposite);
    expect((await judged({ when, never_after: after, per }, ordered)).status).toBe(status);
  });

  it("counts a failed call and its retry under one key once", async () => {
    const rule = { when, at_most: 1, per, same };
    const failed = refund({ order: 1, key: "a" }, { fate: "failed" });
    expect((await judged(rule, [failed, refund({ order: 1, key: "a" })])).status).toBe("kept");
    expect((await judged(rule, [failed, refund({ order: 1, key: "b" })])).status).toBe("unknown");
  });

  it("takes an empty `same` for no key", async () =>
    expect((await judged({ when, at_most: 1, same }, [refund({ key: "" }), refund({ key: "" })])).said).toEqual([
      expect.stringContaining("action.arguments.key is empty"),
    ]));

  it("takes a list with an empty part for no key either", async () => {
    const call = refund({ order: 1, key: "" });
    expect((await judged({ when, at_most: 1, same: `[${per}, ${same}]` }, [call, call])).status).toBe("unknown");
  });

  it("lets no refused call put the type of a key in doubt", async () => {
    const calls = [refund({ order: "1" }, { fate: "refused" }), refund({ order: 1 }), refund({ order: 2 })];
    expect((await judged({ when, at_most: 1, per }, calls)).status).toBe("kept");
  });

  it("lets one look-up of an unknown order serve only one order", async () => {
    const calls = [lookup({ order: hidden }), refund({ order: 1 }), refund({ order: 2 })];
    expect((await judged({ when, after, per }, calls.slice(0, 2))).status).toBe("unknown");
    expect((await judged({ when, after, per }, calls)).status).toBe("broken");
  });
});

describe("gaps", () => {
  const gaps = [{ session: "a", why: "the log is cut" }];
  const inA = refund({}, { session: "a" });

  it.each([{}, { require: after }, { at_most: 1 }, { after }, { never_after: after }])(
    "leave %j unknown",
    async (rule) =>
      expect((await judged({ when, ...rule }, [], { gaps })).said).toEqual([
        'rule.unknown: rule "r" may be broken by an action that the evidence does not show: the log is cut (session a)',
      ]),
  );

  it.each([{}, { require: after }, { at_most: 1 }, { never_after: when }])("do not excuse %j", async (rule) =>
    expect((await judged({ when, ...rule }, [inA, inA], { gaps })).status).toBe("broken"),
  );

  it("may hide the predecessor, but only in their own session", async () => {
    const inB = refund({}, { session: "b" });
    expect((await judged({ when, after }, [inA], { gaps })).status).toBe("unknown");
    expect((await judged({ when, after }, [inB], { gaps })).status).toBe("broken");
    expect((await judged({ when, after }, [inB], { gaps: [{ why: "a file is lost" }] })).status).toBe("unknown");
  });

  it("put their own sessions in doubt, or all, even once the rule is broken", async () => {
    const counts = async (...sessions) =>
      (await judged({ when }, [inA], { gaps: sessions.map((session) => ({ session, why: "" })) }, 9)).sessions;
    expect(await counts("a", "b")).toEqual({ broken: 1, unknown: 1 });
    expect(await counts("b", undefined)).toEqual({ broken: 1, unknown: 8 });
  });

  it("include an action of no session among actions that have one", async () => {
    expect((await judged({ when, at_most: 1 }, [inA, refund()])).status).toBe("unknown");
    expect((await judged({ when, after }, [lookup(), inA])).status).toBe("unknown");
  });
});

it("holds an action to every clause of a rule", async () => {
  const rule = { when, require: "action.arguments.ok", at_most: 1, after };
  const ok = refund({ ok: true });
  expect((await judged(rule, [lookup(), ok])).status).toBe("kept");
  for (const calls of [[ok], [lookup(), ok, ok], [lookup(), refund({ ok: false })]])
    expect((await judged(rule, calls)).status).toBe("broken");
});

it("counts every action under a `when` of true", async () =>
  expect((await judged({ when: "true", at_most: 1 }, [lookup(), refund()])).status).toBe("broken"));
