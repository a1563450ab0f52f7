import { expect, it } from "vitest";
import { AUTHORITY, extension, issue, party, purposes } from "../../../fixtures/generator/certificates.js";
import { der, integer, oid, pem, sequence } from "../../../fixtures/generator/der.js";
import { response, token } from "../../../fixtures/generator/timestamp-authority.js";
import { proof, Refusal } from "../../../src/index.js";
import { fileOf } from "../../support/index.js";

const DATA = Buffer.from("what was stamped");
const root = party("Root");
const dns = (text) => der(0x82, Buffer.from(text));
const alias = (...names) => extension("2.5.29.17", sequence(...names), false);
const constraint =
  (tag) =>
  (...subtrees) => [
    extension("2.5.29.30", sequence(der(tag, ...subtrees.map((parts) => sequence(...[parts].flat()))))),
  ];
const [permits, excludes] = [constraint(0xa0), constraint(0xa1)];

function stamp({ top = [], own = [], name = "TSA", until = undefined, status = 0, ...options } = {}) {
  const signer = issue(party(name), root, { until, extensions: [purposes(), ...own] });
  return {
    timestamp: response(token(DATA, signer, [signer.der], options), status),
    roots: issue(root, root, { extensions: [...AUTHORITY, ...top] }).der,
  };
}

/** With the first `from` changed to `to`, which has the same length. */
function patched(part, from, to) {
  const given = stamp();
  to.copy(given[part], given[part].indexOf(from));
  return given;
}

const host = (top, name) => stamp({ top, own: [alias(dns(name))] });
const keyId = (text) => extension("2.5.29.14", der(0x04, Buffer.from(text)), false);
const many = Array.from({ length: 70 }, (_, n) => dns(`h${n}.example`));

it.each([
  ["granted with modifications", stamp({ status: 1 }), 0],
  ["answered with a revocation notice", stamp({ status: 5 }), 1],
  [
    "made in its certificate's last second",
    stamp({ until: "2026-03-09T14:35:00Z", at: "2026-03-09T14:35:00.999Z" }),
    0,
  ],
  ["made as that second ends", stamp({ until: "2026-03-09T14:34:59Z" }), 1],
  ["by a key id that no certificate has", stamp({ own: [keyId("one")], keyId: Buffer.from("two") }), 3],
  ["by exactly the permitted host", host(permits(dns("a.example")), "a.example"), 0],
  ["by exactly the excluded host", host(excludes(dns("a.example")), "a.example"), 1],
  ["by a host below an excluded .domain", host(excludes(dns(".example")), "a.example"), 1],
  [
    "by a permitted host whose common name is another",
    stamp({ top: permits(dns("a.example")), own: [alias(dns("a.example"))], name: "b.example" }),
    0,
  ],
  ["under a constraint with a minimum", host(permits([dns("example"), integer(2, 0x80)]), "a.example"), 2],
  ["under a constraint with a maximum", host(permits([dns("example"), integer(0, 0x81)]), "a.example"), 2],
  ["with more names and constraints than the limit", stamp({ top: permits(...many), own: [alias(...many)] }), 2],
  [
    "by an excluded host whose name is in pieces",
    stamp({ top: excludes(dns("a.example")), own: [alias(der(0xa2, der(0x04, Buffer.from("a.example"))))] }),
    2,
  ],
  [
    "that names its authority in another form",
    stamp({ own: [alias(dns("a.example"))], fields: [der(0xa0, der(0x81, Buffer.from("a.example")))] }),
    1,
  ],
  ["of version 2", patched("timestamp", Buffer.concat([integer(1), oid("1.2.3.4")]), integer(2)), 2],
  ["that is no signed message", patched("timestamp", oid("1.2.840.113549.1.7.2"), oid("1.2.840.113549.1.7.3")), 2],
  [
    "whose content is of another type",
    patched("timestamp", oid("1.2.840.113549.1.9.16.1.4"), oid("1.2.840.113549.1.9.16.1.5")),
    2,
  ],
  ["with two content types", patched("timestamp", oid("1.2.840.113549.1.9.4"), oid("1.2.840.113549.1.9.3")), 2],
  ["with no digest of its content", patched("timestamp", oid("1.2.840.113549.1.9.4"), oid("1.2.840.113549.1.9.9")), 1],
  [
    "with no hash of its certificate",
    patched("timestamp", oid("1.2.840.113549.1.9.16.2.47"), oid("1.2.840.113549.1.9.16.2.99")),
    1,
  ],
  [
    "under a root that names two algorithms",
    patched("roots", oid("1.2.840.10045.4.3.2"), oid("1.2.840.10045.4.3.3")),
    2,
  ],
  ["under a key of an unknown algorithm", patched("roots", oid("1.2.840.10045.2.1"), oid("1.2.840.10045.2.9")), 2],
])("a timestamp %s", async (_name, { timestamp, roots }, expected) => {
  const options = { timestamp: fileOf(timestamp), timestampRoots: [fileOf(pem("CERTIFICATE", roots))] };
  const answer = await proof(fileOf(DATA), options).catch((error) => error);
  expect(answer instanceof Refusal && answer.code !== "input.internal" ? 2 : answer.exit_code).toBe(expected);
});
