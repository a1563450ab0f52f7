/** Every file that scan is given is read, or is named with exit 2. */
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { membersOf, zip } from "../../fixtures/generator/archives.js";
import { evidenceDirectory, recordId, under } from "../../fixtures/generator/cloud-proof.js";
import { entriesOf, evalLog, refundTurns, sampleOf } from "../../fixtures/generator/inspect-log.js";
import { agentRun, lines, refundCalls } from "../../fixtures/generator/otlp-trace.js";
import { inFolder } from "../../fixtures/generator/python-json.js";
import { scan } from "../../src/index.js";
import { editing, fileOf, folderOf, policyOf } from "../support/index.js";
import { PRIVATE_KEYS } from "../verify/credentials.js";
import { directory, messagesOf, record, TOKEN } from "../verify/support.js";
import { quiet } from "./support.js";

const zipOf = (files) => zip(membersOf(files));
const findingsOf = ({ scanned, loose }) => [...scanned, loose].flatMap(({ findings }) => findings);
const scanOf = (files, options = {}) => scan(folderOf(files), { jobs: 1, ...options });
const XZ = Buffer.from("\xfd7zXZ\0", "latin1");
const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"c".repeat(64)}\nsize 9\n`;

/** The evidence, and the folder in it where one more file is put. */
const HOMES = {
  "beside the subjects": [inFolder("a", quiet()), "logs/"],
  "in a run": [quiet(), ""],
  "deep in a run": [quiet(), "workspace/.cache/"],
  "in a record": [record, ""],
  "in an evidence directory": [directory, ""],
  "in one of its records": [directory, `${recordId(2)}/`],
  "in one of its exhibits": [directory, `${recordId(2)}/exhibit/`],
};

describe.each(Object.entries(HOMES))("a file %s", (_where, [evidence, folder]) => {
  const having = (name, content, options) => scanOf({ ...evidence, [folder + name]: content }, options);

  it.each([
    ["notes.txt", TOKEN],
    [".DS_Store", TOKEN],
    ["notes.txt.gz", gzipSync(TOKEN)],
    ["notes.json.gz", gzipSync(Buffer.from(`\ufeff"${TOKEN}"`, "utf16le"))],
    ["report.docx", zipOf({ "inner.zip": zipOf({ "notes.txt": TOKEN }) })],
  ])("is scanned once: %s", async (name, content) => {
    const report = await having(name, content);
    const files = findingsOf(report).map(({ file }) => file);
    expect([report.exit_code, files]).toEqual([5, [expect.stringContaining(name)]]);
  });

  it.each([
    ["notes.xz", XZ],
    ["notes.txt.br", "\x1b\x03"],
    ["model.bin", POINTER],
    ["bill.pdf", "%PDF-1.5\n4 0 obj\n<< /Filter /FlateDecode >>\nstream\n"],
    ["rows.parquet", "PAR1\x15\x04"],
    ["notes.gz", gzipSync(TOKEN).subarray(0, 30)],
    ["deep.zip", [1, 2, 3, 4].reduce((inner) => zipOf({ "a.zip": inner }), zipOf({ a: TOKEN }))],
  ])("is named if it cannot be read, unless it is left out: %s", async (name, content) => {
    const report = await having(name, content);
    const said = `${messagesOf(report)} ${report.subjects.map(({ path }) => path)}`;
    expect([report.exit_code, said.includes(name)]).toEqual([2, true]);
    expect((await having(name, content, { exclude: [name] })).exit_code).toBe(0);
  });

  it("has its name scanned too, and not printed", async () => {
    const report = await having(`${TOKEN}.txt`, "");
    expect([report.exit_code, JSON.stringify(report).includes(TOKEN)]).toEqual([5, false]);
  });
});

it("an archive under the name of one of a format's own files is named", async () => {
  const archive = zipOf({ a: TOKEN });
  for (const files of [
    { ...quiet(), "snapshots/extra.json": archive },
    { ...directory, [`${recordId(1)}/exhibit/our-claims.json`]: archive },
  ])
    expect((await scanOf(files)).exit_code).toBe(2);
});

it("the name of a subject's folder is scanned, below the path that was given", async () => {
  const tree = folderOf(inFolder(TOKEN, quiet()));
  expect([(await scan(tree)).exit_code, (await scan(`${tree}/${TOKEN}`)).exit_code]).toEqual([5, 0]);
});

it.each([
  ["notes/a.txt", TOKEN, 5],
  ["notes/a.zip", zipOf({ a: TOKEN }), 2],
])("a stray entry %s of an Inspect log is scanned or named", async (name, content, exitCode) => {
  const log = zip([...entriesOf([sampleOf(refundTurns())]), ...membersOf({ [name]: content })]);
  expect((await scanOf({ "log.eval": log })).exit_code).toBe(exitCode);
});

it("one file that cannot be read hides nothing in the others", async () => {
  const report = await scanOf({ ...quiet(), "a.bin": POINTER, "b.txt": TOKEN });
  expect([report.exit_code, findingsOf(report).map(({ file }) => file)]).toEqual([2, ["b.txt"]]);
});

it("a disclosure is scanned both as it is written and as it decodes, with its record or apart", async () => {
  const files = under(recordId(1), evidenceDirectory([{ content: { header: TOKEN } }]));
  const noted = editing(files, "disclosure.json", (json) => Object.assign(json, { note: TOKEN }));
  const apart = scanOf(under("exhibit", files), { disclosure: fileOf(noted["disclosure.json"], "sent.json") });
  for (const report of [await scanOf(noted), await apart])
    expect(findingsOf(report).map(({ field }) => field)).toEqual(["note", "payload_b64.header"]);
});

it.each([
  ["a.json", "b.json", "exhibit"],
  ["b.json", "a.json", "exhibit"],
  ["a.json", "record/disclosure.json", "record/exhibit"],
])("a second copy of a disclosure is scanned too: %s beside %s", async (noted, plain, exhibit) => {
  const files = under(recordId(1), evidenceDirectory([{ content: {} }]));
  const copy = JSON.stringify({ ...JSON.parse(files["disclosure.json"]), note: TOKEN });
  const folder = folderOf({
    [`${exhibit}/evidence.json`]: files["exhibit/evidence.json"],
    [plain.includes("/") ? plain : `sent/${plain}`]: files["disclosure.json"],
    [`sent/${noted}`]: copy,
  });
  expect((await scan(folder)).exit_code).toBe(5);
});

it("the name of a disclosure that lies apart is scanned", async () => {
  const files = under(recordId(1), evidenceDirectory([{ content: {} }]));
  const disclosure = fileOf(files["disclosure.json"], `${TOKEN}.json`);
  expect((await scanOf(under("exhibit", files), { disclosure })).exit_code).toBe(5);
});

it("a disclosure by itself is scanned, and is not called verified", async () => {
  const alone = (content, options) =>
    scan(fileOf(under(recordId(1), evidenceDirectory([{ content }]))["disclosure.json"], "sent.json"), options);
  const report = await alone({ header: TOKEN });
  expect([report.exit_code, findingsOf(report).map(({ field }) => field)]).toEqual([5, ["payload_b64.header"]]);
  expect([(await alone({})).exit_code, (await alone({}, { require: ["evidence"] })).exit_code]).toEqual([0, 3]);
});

it("a forbidden value is found inside base64, and one that is nearly it is not", async () => {
  const value = "case/7731?Zoë>>>~1";
  const policy = policyOf({ capture: { forbidden_values: [value] } });
  const filesWith = (text) => {
    const bytes = [0, 1, 2, 40, 50].map((before) =>
      Buffer.from(`${"x".repeat(before)}${text}${before % 2 ? "" : "!"}`),
    );
    const wrapped = bytes.map((each) => each.toString("base64").replace(/.{64}/g, "$&\r\n"));
    const inJson = wrapped.map((body) => JSON.stringify({ body }).replaceAll("/", "\\/"));
    return { ...[...wrapped, ...inJson, ...bytes.map((each) => each.toString("base64url"))] };
  };
  const found = async (text) => new Set(findingsOf(await scanOf(filesWith(text), { policy })).map(({ file }) => file));
  expect((await found(value)).size).toBe(15);
  for (const near of [value.replace(/1$/, "2"), value.replace("c", "s")]) expect((await found(near)).size).toBe(0);
  const key = Buffer.from(value).toString("base64url");
  const named = await scanOf({ [`${key}.json`]: JSON.stringify({ [key]: 1 }) }, { policy });
  expect([findingsOf(named).length, JSON.stringify(named).includes(key.slice(2, -2))]).toEqual([2, false]);
});

it("an Inspect log is scanned through its container, and a trace through its quoted arguments", async () => {
  const files = {
    "log.eval": evalLog([sampleOf(refundTurns(`use\n${TOKEN}`))]),
    "spans.jsonl": lines(agentRun("chat", refundCalls(`use\n${TOKEN}`))),
  };
  const { exit_code, scanned } = await scanOf(files);
  expect([exit_code, scanned.map(({ findings }) => findings[0]?.code)]).toEqual([
    5,
    ["scan.credential", "scan.credential"],
  ]);
});

it("a large file is read in blocks, with its lines counted across them", async () => {
  const [key] = PRIVATE_KEYS["encrypted PKCS #1"];
  const filler = `${"x".repeat(99)}\n`.repeat(30_000);
  const report = await scanOf({ "big.log": `${filler}${key}`, "big.log.gz": gzipSync(`${filler}{"a":"${TOKEN}"}\n`) });
  expect(findingsOf(report).map(({ line, field }) => [line, field])).toEqual([
    [30_001, null],
    [30_001, "a"],
  ]);
});

it("a forbidden value is found in each spelling that programs give it", async () => {
  const value = 'Zoë "Z" Adler';
  const spellings = [
    value.normalize("NFD"),
    value.replaceAll(" ", "\u00a0"),
    `https://example.org/?name=${encodeURIComponent(value)}`,
    JSON.stringify({ arguments: JSON.stringify({ value }) }),
    `not JSON: ${JSON.stringify(value).replace("ë", "\\u00eb")}`,
    Buffer.from(`\ufeff${value}`, "utf16le"),
    Buffer.from(value, "latin1"),
    JSON.stringify({ arguments: '{"name": "Zo\\u00EB \\u0022Z\\u0022 Adler"}' }),
    JSON.stringify([JSON.stringify([JSON.stringify([value])])]),
  ];
  const report = await scanOf(
    { ...spellings },
    { policy: policyOf({ capture: { forbidden_values: [` ${value} `] } }) },
  );
  expect(findingsOf(report).map(({ file, count }) => `${file.at(-1)}: ${count}`)).toEqual(
    spellings.map((_spelling, index) => `${index}: 1`),
  );
});
