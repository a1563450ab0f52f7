import * as schemas from "../../generated/record.js";
import type { Host } from "../../host/host.js";
import { Malformed, parsePlain } from "../../json/document.js";
import { conform, type Validator } from "../../json/schema.js";
import type { Findings } from "../../report/findings.js";
import { LIMITS } from "../../report/limits.js";
import { bytesOf, storedName } from "../../source/stored.js";
import { fileOf, type NamedBytes, type Package } from "../../source/tree.js";
import { type Disclosure, parseDisclosure } from "./disclosure.js";
import { DISCLOSURE, LINE, type Line, type Lost, numbered, REFUSED, type Receipt } from "./documents.js";
import { type Exhibit, findBundle, readExhibit } from "./exhibit.js";

export interface RecordSource {
  pack: Package;
  /** The exhibit's name, where it was given as one file. */
  onlyFile?: string;
  /** For a record that has none of its own. */
  disclosure?: NamedBytes;
  /** In a directory, a file that does not parse is a finding; alone, it leaves nothing to answer. */
  inDirectory: boolean;
}

/** A document is undefined if it is absent or malformed; `present` tells the two apart. */
export interface RecordDocuments {
  present: Set<string>;
  line?: Line;
  /** Every receipt up to the one that stands, which is the last. */
  receipts: (Receipt | undefined)[];
  exhibitFile: string;
  exhibit?: Exhibit;
  disclosure?: Disclosure;
  hasDisclosure: boolean;
}

export async function readRecord(source: RecordSource, findings: Findings, host: Host): Promise<RecordDocuments> {
  const { pack, inDirectory } = source;
  const present = new Set<string>();

  const has = (name: string): boolean => fileOf(pack, storedName(pack, name) ?? name) !== undefined;
  const read = (name: string, limit: number = LIMITS.exhibitFile): ReturnType<typeof bytesOf> => {
    const bytes = bytesOf(pack, name, limit, host);
    if (bytes !== undefined) present.add(name);
    return bytes;
  };
  const wellFormed = <T>(value: T | Malformed, name: string): T | undefined => {
    if (!(value instanceof Malformed)) return value;
    findings.add("record.malformed", `${name} ${value.problem}.`, { file: name, line: value.line });
    return undefined;
  };
  const readable = <T>(value: T | Malformed, name: string): T | undefined => {
    if (value instanceof Malformed && !inDirectory) throw value.refusal(name);
    return wellFormed(value, name);
  };
  const document = <T>(name: string, bytes: Uint8Array | undefined, validate: Validator): T | undefined => {
    const parsed = bytes && readable(parsePlain(bytes, name), name);
    return parsed === undefined ? undefined : wellFormed(conform<T>(validate, parsed), name);
  };

  const exhibitFile =
    source.onlyFile ??
    (has("evidence.json") && !has("exhibit/evidence.json") ? "evidence.json" : "exhibit/evidence.json");
  const exhibitBytes = await read(exhibitFile);
  const found = exhibitBytes && readable(findBundle(exhibitBytes, exhibitFile), exhibitFile);
  const exhibit = found && wellFormed(readExhibit(found, host), exhibitFile);

  const disclosureName = source.disclosure?.name ?? DISCLOSURE;
  const disclosureBytes = source.disclosure?.bytes ?? (await read(DISCLOSURE, LIMITS.document));
  const disclosure =
    disclosureBytes && readable(parseDisclosure(disclosureBytes, disclosureName, host), disclosureName);

  const line = document<Line>(LINE, await read(LINE), schemas.line);
  if (has(REFUSED)) document(REFUSED, await read(REFUSED), schemas.refused);
  const receipts: (Receipt | undefined)[] = [];
  for (let n = 1; ; n++) {
    const receipt = numbered("receipt", n);
    receipts.push(document<Receipt>(receipt, await read(receipt), schemas.receipt));
    const file = numbered("lost", n);
    if (!has(file)) break;
    const lost = document<Lost>(file, await read(file), schemas.lost);
    if (lost && lost.receipt !== receipt) wellFormed(new Malformed(`takes back another file than ${receipt}`), file);
  }
  return { present, line, receipts, exhibitFile, exhibit, disclosure, hasDisclosure: disclosureBytes !== undefined };
}
