/** A scan takes any file, and not only evidence, so it reads text that `verify` would refuse. */

import { Byte, decodeText, encodeText } from "../../json/bytes.js";
import { Refusal } from "../../report/refusal.js";
import { chunkedFile, collect, type EvidenceFile } from "../../source/tree.js";

/** ASCII as UTF-16 holds it, which is how Windows programs keep text inside a binary file. */
const WIDE_TEXT = /(?:[\t\n\r -~]\0){6}(?:[\t\n\r -~]\0)*/g;

/** With such text as UTF-8. What is neither is read as replacement characters, so any text in a binary file is found. */
export function narrowed(bytes: Uint8Array): Uint8Array {
  if (!bytes.includes(0)) return bytes;
  return encodeText(decodeText(bytes).replace(WIDE_TEXT, (wide) => wide.replaceAll("\0", "")));
}

/** Files that are mostly text, and compress it where a search of their bytes cannot see it. */
const OPAQUE: readonly (readonly [RegExp, string])[] = [
  [/^%PDF-.*?\/FlateDecode/s, "a PDF whose text is compressed; scan what `pdftotext` makes of it"],
  [/^PAR1\p{Cc}/u, "a Parquet table, whose columns are compressed; scan it as CSV or JSON"],
];

export async function requireSearchable(file: EvidenceFile): Promise<void> {
  const head = await file.head();
  if (head[0] === Byte.OpenObject) return;
  const what = OPAQUE.find(([pattern]) => pattern.test(decodeText(head)))?.[1];
  if (what) throw new Refusal("input.not-read", `it is ${what}, and leave it out with --exclude`);
}

const MARKS: Record<string, string | undefined> = { "255,254": "utf-16le", "254,255": "utf-16be" };

/** A file that its byte order mark declares to be UTF-16, as UTF-8. Any other as it is. */
export async function asUtf8(file: EvidenceFile): Promise<EvidenceFile> {
  const [first, second] = await file.head();
  const encoding = MARKS[`${first},${second}`];
  if (!encoding) return file;
  async function* chunks(): AsyncGenerator<Uint8Array> {
    const decoder = new TextDecoder(encoding);
    for await (const chunk of file.chunks()) yield encodeText(decoder.decode(chunk, { stream: true }));
  }
  const read: EvidenceFile["read"] = (limit) => collect(chunks(), file.name, limit);
  return { ...chunkedFile(file.name, file.size(), chunks), isSequential: true, read };
}
