import { createPublicKey } from "node:crypto";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { describe, expect, it } from "vitest";
import { scan } from "../../src/index.js";
import { Masker, withoutCredentials } from "../../src/report/masking.js";
import { brief } from "../../src/report/phrases.js";
import { fileOf, fixture, folderOf, text } from "../support/index.js";
import { CREDENTIALS, KEYS, LINTED, noise, PRIVATE_KEYS } from "../verify/credentials.js";

const found = async (files) => {
  const { loose } = await scan(folderOf(files), { jobs: 1 });
  return loose.findings.map(({ file, message }) => [file.split("/").at(-1), /\((\w+)\)/.exec(message)[1]]);
};
const quoted = JSON.stringify;

/** Ways in which a text comes to lie in a file. */
const PLACES = {
  "alone.txt": (sample) => sample,
  "crlf.txt": (sample) => `before\n${sample}\nafter\n`.replaceAll("\n", "\r\n"),
  "field.json": (sample) => quoted({ output: `before\n${sample}` }, null, 2),
  "escaped.json": (sample) => quoted([sample]).replace(/(?<!\\)[a-m]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`),
  "quoted-twice.jsonl": (sample) => `{}\n${quoted({ arguments: quoted({ body: `before\n${sample}` }) })}\n`,
  "broken.json": (sample) => quoted({ output: `before\n${sample}` }).slice(0, -1),
  "mixed.log": (sample) => `[info] started\n{"a":1}\n${sample}\n{"a":2}\n`,
  "coloured.log": (sample) => `\x1b[1;32m${sample}\x1b[0m`,
  "url.txt": (sample) => `?next=a%3D${sample}`,
  "little-endian.txt": (sample) => Buffer.from(`\ufeff${sample}`, "utf16le"),
  "big-endian.txt": (sample) => Buffer.from(`\ufeff${sample}`, "utf16le").swap16(),
  "core.bin": (sample) => Buffer.concat([Buffer.of(0, 0xc3, 0xff, 0), Buffer.from(sample), Buffer.of(0, 0xfe)]),
  "wide.bin": (sample) => Buffer.concat([Buffer.of(1, 0xc3, 0), Buffer.from(` ${sample} `, "utf16le")]),
};

describe.each(CREDENTIALS.map(([sample, secret], index) => ({ index, sample, secret })))(
  "credential $index",
  ({ sample, secret }) => {
    it("is found wherever it lies", async () => {
      const files = Object.fromEntries(Object.entries(PLACES).map(([name, put]) => [name, put(sample)]));
      expect([...new Set((await found(files)).map(([name]) => name))]).toEqual(Object.keys(PLACES).sort());
    });

    it("is masked however it is quoted or cut", () => {
      const start = sample.indexOf(secret);
      for (const form of [sample, quoted(`a\n${sample}`), quoted(quoted(`a\n${sample}`)), brief(sample, start + 12)])
        expect(withoutCredentials(form)).not.toContain(secret.slice(0, 12));
    });
  },
);

it("there is a sample for each rule of secretlint's that is used, so a new rule cannot go unmasked", () => {
  const names = rules.map(({ meta }) => meta.id.replace(/.*rule-/, ""));
  expect(names.sort()).toEqual([...Object.keys(LINTED), "filter-comments", "gcp", "privatekey"].sort());
});

it("a private key is one finding, of that kind", async () => {
  for (const [sample] of Object.values(PRIVATE_KEYS)) expect(await found({ a: sample })).toEqual([["a", "PrivateKey"]]);
  for (const key of Object.values(KEYS))
    expect(await found({ a: key.export({ type: "pkcs8", format: "der" }) })).toEqual([["a", "PrivateKey"]]);
  const encrypted = KEYS.ec.export({ type: "pkcs8", format: "der", cipher: "aes-256-cbc", passphrase: "x" });
  // How GnuPG's secret keys begin, of Ed25519 and of RSA, and then a public one.
  const packets = ["9458046b39190f16092b06", "950398046b39190f010800", "9833046b39190f16092b06"];
  const files = { ...[encrypted, ...packets.map((hex) => Buffer.from(hex, "hex"))] };
  expect(await found(files)).toEqual(["0", "1", "2"].map((name) => [name, "PrivateKey"]));
});

it("a credential that only its name gives away is found and masked where the name stands apart", async () => {
  const [secret, { d, ...members }] = [noise(40), KEYS.ed25519.export({ format: "jwk" })];
  const values = [{ SecretAccessKey: secret }, { d, ...members }];
  for (const value of values) expect(await found({ "a.json": quoted(value, null, 2) })).toHaveLength(1);
  const changes = [
    { path: "env.AWS_SECRET_ACCESS_KEY", after: quoted(secret) },
    { path: "key.d", after: quoted(d) },
  ];
  const shown = quoted(new Masker({ canaries: [], forbidden: [] }).report({ arguments: values, changes }));
  expect([shown.includes(secret), shown.includes(d)]).toEqual([false, false]);
});

const HARMLESS = [
  "the task-management-and-scheduling-service uses npm_config_registry and hf_hub_download",
  "https://example.org:8443/a?to=someone@example.org and ssh://git@example.org:22/a",
  `{"d": "${"0f".repeat(32)}"}`,
  text(fixture("trust/timestamp-root.pem")),
  ...Object.values(KEYS).map((key) => createPublicKey(key).export({ type: "spki", format: "pem" })),
];

it("what is no credential is neither found nor masked", async () => {
  expect(HARMLESS.map(withoutCredentials)).toEqual(HARMLESS);
  const others = [
    'if (text.startsWith("-----BEGIN PRIVATE KEY-----")) throw new Error("that is the wrong file");',
    quoted(createPublicKey(KEYS.ec).export({ format: "jwk" })),
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a shell's placeholder
    "postgres://app:${PASSWORD}@db/main with Bearer authentication_is_required_here",
  ];
  expect(await found({ ...[...HARMLESS, ...others] })).toEqual([]);
});

it("a very long match does not keep the rest of a file from being scanned", async () => {
  const [[token]] = LINTED.github;
  const { exit_code, loose } = await scan(fileOf(`xapp-${"7-".repeat(50_000)}x\n${token}\n`), { jobs: 1 });
  expect([exit_code, loose.findings.at(-1).line]).toEqual([5, 2]);
});

it("a token is found once, at whatever distance from the beginning", async () => {
  const [[token]] = LINTED.github;
  const distances = [4030, 4060, 4095, 4096, 4097, 4140, 8190];
  const files = Object.fromEntries(distances.map((distance) => [distance, `${" ".repeat(distance)}${token}`]));
  const { loose } = await scan(folderOf(files), { jobs: 1 });
  expect(loose.findings.map(({ count }) => count)).toEqual(distances.map(() => 1));
});
