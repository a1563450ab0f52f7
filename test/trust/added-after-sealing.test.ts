import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { sha256 } from "../../fixtures/generator/python-json.js";
import { envelope, publicPem, statementOf } from "../../fixtures/generator/sealing.js";
import { testKey } from "../../fixtures/generator/witnessed-log.js";
import { verify } from "../../src/index.js";
import { fileOf, folderOf, runWith, subjectOf } from "../support/index.js";

const key = testKey("ours");
const sealers = [fileOf(publicPem(key))];
const run = { ...runWith(), "notes.txt": "one\rtwo\n" };
const omitting = (name) => Object.fromEntries(Object.entries(run).filter(([other]) => other !== name));
const sealOf = (files) => envelope(statementOf(files), key);
const trustOf = async (files, sealed) => (await subjectOf(files, { sealers, seal: fileOf(sealOf(sealed)) })).trust;

it.each(["run-manifest.json", "integrity.json", "result.json"])(
  "%s decides a verdict, so one that the seal does not cover fails it",
  async (name) => expect(await trustOf(run, omitting(name))).toBe("failed"),
);

it.each([
  ["gzipped", { ...omitting("result.json"), "result.json.gz": gzipSync(run["result.json"]) }, "verified"],
  ["gzipped under its own name", { ...run, "result.json": gzipSync(run["result.json"]) }, "verified"],
  ["given CRLF", { ...run, "notes.txt": "one\rtwo\r\n" }, "verified"],
  ["given CRLF, and lost a bare CR", { ...run, "notes.txt": "onetwo\r\n" }, "failed"],
  ["changed and gzipped", { ...omitting("notes.txt"), "notes.txt.gz": gzipSync("three\n") }, "failed"],
])("a sealed file that was %s", async (_name, files, trust) => expect(await trustOf(files, run)).toBe(trust));

it("a sealed file that is now a Git LFS pointer is not called altered", async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(run["notes.txt"])}\nsize 8\n`;
  const report = await verify(folderOf({ ...run, "notes.txt": pointer }), { sealers, seal: fileOf(sealOf(run)) });
  expect(report.exit_code).toBe(2);
});

it.each([
  ["has no extension", { one: sealOf(run) }],
  ["is gzipped", { "one.json.gz": gzipSync(sealOf(run)) }],
  ["lies beside a README", { "one.json": sealOf(run), README: "Seals." }],
  ["lies beside Git's own files", { "one.json": sealOf(run), ".git/other.json": "{}" }],
])("in a folder of seals, one is found that %s", async (_name, seals) =>
  expect((await verify(folderOf(run), { sealers, seal: folderOf(seals) })).exit_code).toBe(0),
);
