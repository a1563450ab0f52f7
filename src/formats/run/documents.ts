import type { Host } from "../../host/host.js";
import { JsonDocument, Malformed } from "../../json/document.js";
import { conform, outlineFor, type Validator } from "../../json/schema.js";
import { differences, Json } from "../../json/value.js";
import type { FindingCode } from "../../report/codes.js";
import type { Findings } from "../../report/findings.js";
import { LIMITS } from "../../report/limits.js";
import { brief } from "../../report/phrases.js";
import { bytesOf, documentOf, storedName } from "../../source/stored.js";
import { type EvidenceFile, fileOf, type Package } from "../../source/tree.js";
import { isEqual } from "./python.js";
import { redacted } from "./redaction.js";
import { RESPELLED } from "./respelling.js";

/** Reads a run's documents and compares them with its log. */
export class Documents {
  /** The files that some check has taken up. */
  readonly covered: Set<string> = new Set();
  private readonly parsed: Map<string, JsonDocument | Malformed | undefined> = new Map();

  constructor(
    public pack: Package,
    readonly findings: Findings,
    readonly host: Host,
  ) {}

  /** Goes on with a later listing, and forgets what was parsed from the earlier one. */
  replacePackage(pack: Package): void {
    this.pack = pack;
    this.parsed.clear();
  }

  has(name: string): boolean {
    return fileOf(this.pack, storedName(this.pack, name) ?? name) !== undefined;
  }

  /** A file as it was before it was stored. Opening it counts it as covered. */
  open(name: string): Promise<EvidenceFile | undefined> {
    this.covered.add(storedName(this.pack, name) ?? name);
    return documentOf(this.pack, name, this.host);
  }

  /** Parses a file once, and judges nothing. */
  async parse(name: string): Promise<JsonDocument | Malformed | undefined> {
    if (!this.parsed.has(name)) {
      const bytes = await bytesOf(this.pack, name, LIMITS.document, this.host);
      this.parsed.set(name, bytes && JsonDocument.parse(bytes, name));
    }
    return this.parsed.get(name);
  }

  /** Undefined if the file is absent, or malformed, which is reported under `code`. */
  async read(name: string, validate: Validator, code: FindingCode): Promise<JsonDocument | undefined> {
    const document = this.parsed.get(name) ?? (await this.parse(name));
    if (!document) return undefined;
    this.covered.add(storedName(this.pack, name)!);
    const checked = conform(validate, document instanceof Malformed ? document : outlineFor(validate, document.json));
    if (!(checked instanceof Malformed)) return document as JsonDocument;
    this.findings.add(code, `${name} ${checked.problem}.`, { file: name, line: checked.line });
    return undefined;
  }

  /** Holds the value at `path` against the log's. A document has values as they were before redaction. */
  requireAgreement(
    document: JsonDocument,
    path: readonly string[],
    inLog: Json,
    source: string,
    code: FindingCode,
    stated: Json = document.json.at(path),
  ): void {
    const asLogged = redacted(stated, this.host);
    if (asLogged === inLog.text) return;
    const [difference] = differences(inLog, stated.present ? new Json(asLogged) : stated);
    const { path: inside, left, right } = difference!;
    const marker = inside.at(-1) === "sha256" ? " (after redaction)" : "";
    const where = [...path, ...(marker ? inside.slice(0, -1) : inside)];
    const cause = left.kind === "number" && right.kind === "number" && isEqual(left, right) ? RESPELLED : "";
    this.findings.add(code, `${brief(where.join("."))}${marker} is not what ${source} says.${cause}`, () => ({
      ...document.place(where),
      expected: shown(left),
      found: shown(right),
    }));
  }
}

export function shown(value: Json): string {
  return value.present ? brief(value.text) : "nothing";
}
