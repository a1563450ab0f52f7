/** One of each kind of credential that scan knows. All are made here, so that no file of the project holds one. */

import { createHash } from "node:crypto";
import { newKeyPair } from "../../fixtures/generator/key-pair.js";

/** Letters and digits that look random, and are the same each time. */
export const noise = (length, seed = "") =>
  createHash("shake256", { outputLength: 2 * length })
    .update(`${seed}${length}`)
    .digest("base64")
    .replace(/\W/g, "")
    .slice(0, length);

const letters = (length) =>
  noise(2 * length)
    .replace(/\d/g, "")
    .slice(0, length);
const base64Url = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const armoured = (label, body, dashes = "-----") =>
  `${dashes}BEGIN ${label}${[...dashes].reverse().join("")}\n${body}\n${dashes}END ${label}${[...dashes].reverse().join("")}\n`;

export const KEYS = {
  ed25519: newKeyPair("ed25519").privateKey,
  ec: newKeyPair("ec", { namedCurve: "P-256" }).privateKey,
  p384: newKeyPair("ec", { namedCurve: "P-384" }).privateKey,
  rsa: newKeyPair("rsa", { modulusLength: 1024 }).privateKey,
};

/** Each sample is a text, and a part of it that must never be printed. */
const plain = (prefix, secret, suffix = "") => [prefix + secret + suffix, secret];
function pem(key, type, more = {}) {
  const text = key.export({ type, format: "pem", ...more });
  return [
    text,
    text
      .split("\n")
      .findLast((line) => line.length === 64)
      .slice(24, 60),
  ];
}
function bare(key, type) {
  const text = key.export({ type, format: "der" }).toString("base64");
  return [text, text.slice(-30)];
}
function webKey(key) {
  const members = key.export({ format: "jwk" });
  return [JSON.stringify(members), members.d];
}
const locked = { cipher: "aes-128-cbc", passphrase: "open sesame" };
const body = noise(64, "body");
const twiceEncoded = (key, type) => {
  const text = btoa(key.export({ type, format: "pem" }));
  return [text, text.slice(70, 110)];
};

export const PRIVATE_KEYS = {
  "PKCS #8, as keygen writes it": pem(KEYS.ed25519, "pkcs8"),
  "PKCS #1": pem(KEYS.rsa, "pkcs1"),
  "SEC 1": pem(KEYS.ec, "sec1"),
  "encrypted PKCS #8": pem(KEYS.ed25519, "pkcs8", locked),
  "encrypted PKCS #1": pem(KEYS.rsa, "pkcs1", locked),
  OpenSSH: [armoured("OPENSSH PRIVATE KEY", `${btoa("openssh-key-v1\0")}${noise(50)}\n${body}`), body],
  SSH2: [armoured("SSH2 ENCRYPTED PRIVATE KEY", `Comment: "mine"\n${body}`, "---- "), body],
  PGP: [armoured("PGP PRIVATE KEY BLOCK", `Version: 2\n\n${body}\n=abcd`), body],
  PuTTY: plain(`PuTTY-User-Key-File-3: ssh-ed25519\nPublic-Lines: 1\n${noise(64)}\nPrivate-Lines: 1\n`, body, "\n"),
  "JWK, Ed25519": webKey(KEYS.ed25519),
  "JWK, RSA": webKey(KEYS.rsa),
  "base64 of Ed25519": bare(KEYS.ed25519, "pkcs8"),
  "base64 of RSA": bare(KEYS.rsa, "pkcs8"),
  "base64 of P-256": bare(KEYS.ec, "sec1"),
  "base64 of P-384": bare(KEYS.p384, "pkcs8"),
  "base64 of a PEM file": twiceEncoded(KEYS.ed25519, "pkcs8"),
  "base64 of an RSA PEM file": twiceEncoded(KEYS.rsa, "pkcs1"),
  "base64 of an EC PEM file": twiceEncoded(KEYS.ec, "sec1"),
  age: plain("AGE-SECRET-KEY-1", noise(58).toUpperCase()),
  "signed note": plain("PRIVATE+KEY+log.example+0badf00d+", noise(44)),
};

/** By the rule of secretlint's that knows them. */
export const LINTED = {
  aws: [plain("AKIA", noise(16).toUpperCase()), plain("aws_secret_access_key = ", noise(40))],
  npm: [plain("npm_", noise(36))],
  slack: [plain("xoxb-12-34-", noise(24)), plain("https://hooks.slack.com/services/T01/B02/", noise(24))],
  basicauth: [plain("https://deploy:", noise(14), "@git.corp.io/a")],
  openai: [plain(`sk-${noise(20)}T3BlbkFJ`, noise(20, "b")), plain(`sk-proj-${noise(58)}T3BlbkFJ`, noise(58, "b"))],
  anthropic: [plain("sk-ant-api03-", noise(93), "AA")],
  linear: [plain("lin_api_", noise(40))],
  sendgrid: [plain(`SG.${noise(22)}.`, noise(43))],
  shopify: [plain("shpat_", noise(32))],
  github: [plain("ghp_", noise(36)), plain("github_pat_", noise(82))],
  "1password": [plain("ops_", btoa(JSON.stringify({ secretKey: noise(102) })))],
  "database-connection-string": ["postgres", "mysql", "mongodb+srv"].map((scheme) =>
    plain(`${scheme}://app:`, `${noise(12)}!`, "@db.corp.io/main"),
  ),
};

export const TOKENS = [
  ...Object.values(LINTED).flat(),
  plain("glpat-", noise(20)),
  plain("AIza", noise(35)),
  plain("hf_", letters(34)),
  plain("pypi-AgE", noise(60)),
  plain("sk_live_", noise(24)),
  plain(`${base64Url({ alg: "HS256" })}.${base64Url({ sub: "someone" })}.`, noise(43)),
  plain("Authorization: Bearer 7", noise(30)),
];

export const CREDENTIALS = [...Object.values(PRIVATE_KEYS), ...TOKENS];
