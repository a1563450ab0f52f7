import { createPublicKey } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { issue, party } from "../../fixtures/generator/certificates.js";
import { pem } from "../../fixtures/generator/der.js";
import { newKeyPair } from "../../fixtures/generator/key-pair.js";
import { testKey } from "../../fixtures/generator/witnessed-log.js";
import { NODE_HOST as host } from "../../src/node/host.js";
import { readSigningKey } from "../../src/node/keys.js";
import { Refusal } from "../../src/report/refusal.js";
import { parsePublicKey } from "../../src/signatures/public-key.js";
import { damaged } from "../support/arbitraries.js";
import { fileOf, runs } from "../support/index.js";

const key = testKey("ours");
const jwk = key.export({ format: "jwk" });
const [seed, point] = [jwk.d, jwk.x].map((part) => Buffer.from(part, "base64url"));
const spki = createPublicKey(key).export({ type: "spki", format: "der" });
const pkcs8 = key.export({ type: "pkcs8", format: "der" });
const KEY_ID = host.sha256(spki);
const ec = newKeyPair("ec", { namedCurve: "P-384" });
const holder = party("Holder");
const certificate = issue(holder, holder).der;

const number = (value) => Buffer.of(0, 0, value >> 8, value & 0xff);
const strings = (...parts) => Buffer.concat(parts.flatMap((part) => [number(part.length), Buffer.from(part)]));
const sshBlob = strings("ssh-ed25519", point);
function openSsh(cipher) {
  const secret = Buffer.concat([number(7), number(7), sshBlob, strings(Buffer.concat([seed, point]), "")]);
  const parts = [Buffer.from("openssh-key-v1\0"), strings(cipher, "none", ""), number(1), strings(sshBlob, secret)];
  return pem("OPENSSH PRIVATE KEY", Buffer.concat(parts));
}
const encrypted = (format) => key.export({ type: "pkcs8", format, cipher: "aes-128-cbc", passphrase: "a" });

const PUBLIC = {
  PEM: pem("PUBLIC KEY", spki),
  DER: spki,
  base64: `${spki.toString("base64")}\n`,
  OpenSSH: `\ufeffssh-ed25519 ${sshBlob.toString("base64")} ci@build\r\n`,
  JWK: JSON.stringify({ ...jwk, d: undefined }),
  "a JWK set": JSON.stringify({ keys: [{ ...jwk, d: undefined }] }),
};
const PRIVATE = {
  PEM: pem("PRIVATE KEY", pkcs8),
  "PEM on one line": pem("PRIVATE KEY", pkcs8).replaceAll("\n", " "),
  DER: pkcs8,
  base64: pkcs8.toString("base64"),
  OpenSSH: openSsh("none"),
  JWK: JSON.stringify(jwk),
};
const NEITHER = [
  ["nothing", "\n", /is empty/],
  ["bare bytes in hex", seed.toString("hex"), /32 bare bytes/],
  ["bare bytes in base64", seed.toString("base64"), /32 bare bytes/],
  ["bare bytes", seed, /32 bare bytes/],
  ["OpenPGP", pem("PGP PUBLIC KEY BLOCK", spki), /OpenPGP/],
  ["minisign", "untrusted comment: minisign public key\nRWQ=\n", /minisign/],
  ["cosign", pem("ENCRYPTED SIGSTORE PRIVATE KEY", seed), /cosign/],
  ["UTF-16", Buffer.from(`\ufeff${PUBLIC.PEM}`, "utf16le"), /UTF-16/],
  ["a Git LFS pointer", "version https://git-lfs.github.com/spec/v1\n", /git lfs pull/],
];

const publicId = async (content) => parsePublicKey("ci", "FILE", Buffer.from(content), host).keyId;
const privateId = async (content) => (await readSigningKey(fileOf(content))).keyId;

describe("a public key", () => {
  it.each(Object.entries(PUBLIC))("works as %s", async (_name, content) =>
    expect(await publicId(content)).toBe(KEY_ID),
  );

  it.each([
    ...NEITHER,
    ...Object.entries(PRIVATE).map(([form, content]) => [
      `a private key in ${form}`,
      content,
      /is a private key.*FILE/,
    ]),
    ["an encrypted key", encrypted("der"), /is a private key/],
    ["a certificate", pem("CERTIFICATE", certificate), /openssl x509 -in FILE -pubkey/],
    ["a certificate in DER", certificate, /openssl x509 -in FILE -pubkey/],
    ["RFC 4716", "---- BEGIN SSH2 PUBLIC KEY ----\n", /ssh-keygen -i -f FILE/],
    ["P-384 in DER", ec.publicKey.export({ type: "spki", format: "der" }), /neither an Ed25519 nor an ECDSA P-256 key/],
    [
      "P-384 as a JWK",
      JSON.stringify(ec.publicKey.export({ format: "jwk" })),
      /neither an Ed25519 nor an ECDSA P-256 key/,
    ],
    [
      "RSA for OpenSSH",
      `ssh-rsa ${strings("ssh-rsa", point).toString("base64")}`,
      /neither an Ed25519 nor an ECDSA P-256 key/,
    ],
    ["cut short", PUBLIC.PEM.slice(0, 60), /cut short/],
    ["two forms together", PUBLIC.PEM + PUBLIC.OpenSSH, /more than one key/],
  ])("is refused with the cause if it is %s", (_name, content, message) =>
    expect(publicId(content)).rejects.toThrow(message),
  );
});

describe("a private key", () => {
  it.each(Object.entries(PRIVATE))("works as %s", async (_name, content) =>
    expect(await privateId(content)).toBe(KEY_ID),
  );

  it.each([
    ...NEITHER,
    ...Object.entries(PUBLIC).map(([form, content]) => [`a public key in ${form}`, content, /but a public one/]),
    ["encrypted", encrypted("pem"), /encrypted.*openssl pkey/],
    ["encrypted DER", encrypted("der"), /encrypted.*openssl pkey/],
    ["encrypted by OpenSSH", openSsh("aes256-ctr"), /encrypted.*ssh-keygen -p/],
    ["PuTTY's", "PuTTY-User-Key-File-3: ssh-ed25519\n", /puttygen/],
    [
      "P-384 in SEC 1",
      ec.privateKey.export({ type: "sec1", format: "pem" }),
      /neither an Ed25519 nor an ECDSA P-256 key/,
    ],
    ["cut short", PRIVATE.PEM.slice(0, 60), /cut short/],
    ["two keys", PRIVATE.PEM + PRIVATE.OpenSSH, /more than one key/],
  ])("is refused with the cause if it is %s", (_name, content, message) =>
    expect(privateId(content)).rejects.toThrow(message),
  );

  it.each([PRIVATE.PEM, PRIVATE.base64, PRIVATE.JWK, seed.toString("hex")])(
    "given in place of its path is not repeated: %#",
    (given) =>
      expect(readSigningKey(given)).rejects.toThrow(/^--key takes the path of a key, not the key itself[^\n]{0,60}$/),
  );

  it("however damaged, is in no error", async () => {
    const forms = fc.constantFrom(...Object.values(PRIVATE).map((content) => Buffer.from(content)));
    await fc.assert(
      fc.asyncProperty(damaged(forms), fc.constantFrom(publicId, privateId), async (content, read) => {
        const error = await read(content).catch((thrown) => thrown);
        if (typeof error === "string") return;
        expect(error).toBeInstanceOf(Refusal);
        expect(error.message.replace(/\S*\/file\b/g, "")).not.toMatch(/[\w+/]{16}|UTF-8 text$|[^ -~]/);
      }),
      runs(400),
    );
  });
});

describe("a P-256 key", () => {
  const pair = newKeyPair("ec", { namedCurve: "P-256" });
  const der = pair.publicKey.export({ type: "spki", format: "der" });
  const webKey = pair.privateKey.export({ format: "jwk" });
  const blob = strings("ecdsa-sha2-nistp256", "nistp256", der.subarray(-65));
  const scalar = Buffer.concat([Buffer.of(0), Buffer.from(webKey.d, "base64url")]);
  const secret = Buffer.concat([number(7), number(7), blob, strings(scalar, "")]);
  const ssh = [Buffer.from("openssh-key-v1\0"), strings("none", "none", ""), number(1), strings(blob, secret)];
  const sec1 = pair.privateKey.export({ type: "sec1", format: "der" });
  const parameters = pem("EC PARAMETERS", Buffer.from("06082a8648ce3d030107", "hex"));

  it.each([
    ["public PEM", publicId, pem("PUBLIC KEY", der)],
    ["public base64", publicId, der.toString("base64")],
    ["public JWK", publicId, JSON.stringify({ ...webKey, d: undefined })],
    ["public OpenSSH", publicId, `ecdsa-sha2-nistp256 ${blob.toString("base64")} ci`],
    ["PKCS #8", privateId, pair.privateKey.export({ type: "pkcs8", format: "pem" })],
    ["SEC 1 after its parameters", privateId, parameters + pem("EC PRIVATE KEY", sec1)],
    ["private JWK", privateId, JSON.stringify(webKey)],
    ["private OpenSSH", privateId, pem("OPENSSH PRIVATE KEY", Buffer.concat(ssh))],
  ])("has one id as %s", async (_name, read, content) => expect(await read(content)).toBe(host.sha256(der)));

  it("is refused if its point is compressed, or is not its scalar's", async () => {
    const prefix = Buffer.from("3039301306072a8648ce3d020106082a8648ce3d03010703220002", "hex");
    await expect(publicId(Buffer.concat([prefix, der.subarray(-64, -32)]))).rejects.toThrow(/-conv_form uncompressed/);
    const mixed = Buffer.from(sec1);
    mixed[20] ^= 1;
    await expect(privateId(mixed)).rejects.toThrow(/damaged/);
  });
});
