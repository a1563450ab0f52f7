/** Tells a credential from what only begins like one. */
import { bytesToHex } from "@noble/hashes/utils.js";
import { charactersOf } from "../../json/bytes.js";
import { ARMOUR, CREDENTIAL_START, ENCODED_KEY } from "../../report/credentials.js";
import { DER_START } from "../../signatures/key-forms.js";

export interface Credential {
  /** Where it begins in the text. */
  start: number;
  /** The rule's name for it, which never holds the value. */
  kind: string;
}

const raw = String.raw;
const KEY_BODY = raw`[A-Za-z0-9+/\\]{40}`;

const PRIVATE_KEYS: readonly string[] = [
  // A program that only names the first line has no body after it. A key's may be in the next block or list item.
  raw`${ARMOUR}(?:[^]{0,400}?${KEY_BODY}|-?\s*(?:[\w-]{1,40}: .{1,200}\s*){0,4}$)`,
  raw`(?:${ENCODED_KEY})[A-Za-z0-9+/\\]{24}`,
  raw`Private-Lines: \d{1,4}(?:[\s\\nr]{1,20}[A-Za-z0-9+/\\]{24}|\s*$)`,
  "AGE-SECRET-KEY-(?:PQ-)?1[0-9A-Z]{58}",
  raw`PRIVATE\+KEY\+[^\s+]{1,256}\+[0-9a-f]{8}\+${KEY_BODY}`,
];

/** What secretlint's recommended rules do not know. */
const KINDS: readonly (readonly [kind: string, pattern: RegExp])[] = [
  ["PrivateKey", new RegExp(PRIVATE_KEYS.join("|"), "g")],
  ["GITLAB_TOKEN", /glpat-[\w-]{20}/g],
  ["GOOGLE_API_KEY", /(?<![\w+/-])AIza[\w-]{35}(?![\w+/-])/g],
  ["HUGGING_FACE_TOKEN", /\bhf_[A-Za-z]{34}\b/g],
  ["PYPI_TOKEN", /pypi-AgE[\w-]{50}/g],
  ["STRIPE_KEY", /[sr]k_live_[A-Za-z0-9]{24}/g],
  ["JSON_WEB_TOKEN", /\beyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{20}/g],
  ["BEARER_TOKEN", new RegExp(raw`Bearer (?!${CREDENTIAL_START.source})(?=[\w.~+/=-]{0,19}\d)[\w.~+/=-]{20}`, "g")],
];

/** RFC 7518, 6: `d` is the private part of a JSON Web Key, and `k` is a whole symmetric one. */
const WEB_KEY = /["'][dk]\\{0,8}["']: ?\\{0,8}["'](?![0-9a-f]{22})[\w-]{43}/g;

/** The last letter of an escape of JSON's, a terminal's or a URL's must not join the word after it. The length stays. */
function withoutEscapes(text: string): string {
  return text.replace(/\\[nrt]/g, "  ").replace(/\[[\d;]{0,20}m|%[0-9A-F]{2}/g, (code) => `${code.slice(0, -1)}~`);
}

/** `hasWebKey`: whether the text, or the document that it is from, says that it has a key of some type. */
export function ownCredentials(text: string, hasWebKey: boolean): Credential[] {
  const plain = withoutEscapes(text);
  const kinds = hasWebKey ? [...KINDS, ["PrivateKey", WEB_KEY] as const] : KINDS;
  return kinds.flatMap(([kind, pattern]) =>
    Array.from(plain.matchAll(pattern), ({ index }) => ({ start: index, kind })),
  );
}

/** RFC 9580, 5.5: the header of a secret key's packet in either form, a version, a time and an algorithm. In hex. */
const OPENPGP_KEY = /^(?:94..|95....|c5(?:[0-9ab].|[cd]...))0[456].{8}(?:01|11|13|16|1b|1c)/;

/** Whether a file is a private key in DER, encrypted or not, or in OpenPGP's binary form. */
export function isBinaryKey(bytes: Uint8Array): boolean {
  if (![0x30, 0x94, 0x95, 0xc5].includes(bytes[0]!)) return false;
  const start = bytes.subarray(0, 33);
  const hex = bytesToHex(start);
  return (
    btoa(charactersOf(start)).search(ENCODED_KEY) === 0 || DER_START.encryptedKey.test(hex) || OPENPGP_KEY.test(hex)
  );
}

/** No rule of secretlint's looks further back or ahead than this. */
const WINDOW = { before: 64, size: 4096, after: 1536 } as const;

/** Runs secretlint's rules on each part of a text in which a credential may begin. */
export async function lintedCredentials(text: string): Promise<Credential[]> {
  const found: Credential[] = [];
  for (let at = 0; at < text.length; at += WINDOW.size) {
    const from = Math.max(at - WINDOW.before, 0);
    const part = text.slice(from, at + WINDOW.size + WINDOW.after);
    if (!CREDENTIAL_START.test(part)) continue;
    for (const { start, kind } of await (await import("./secretlint.js")).lint(withoutEscapes(part)))
      if (from + start >= at && from + start < at + WINDOW.size) found.push({ start: from + start, kind });
  }
  return found;
}
