import type { FileRules, ScalarRule, ScanCode, Sought } from "../../evidence/scan-rules.js";
import { Byte, decodeText } from "../../json/bytes.js";
import { Fault } from "../../json/faults.js";
import { scannerFor } from "../../json/scanner.js";
import { unquote } from "../../json/value.js";
import { type Path, type Visitor, walkJson } from "../../json/walk.js";
import { CREDENTIAL_NAME, CREDENTIAL_START } from "../../report/credentials.js";
import { LIMITS } from "../../report/limits.js";
import { withoutCredentials } from "../../report/masking.js";
import { eachLine } from "../../source/lines.js";
import { Candidates } from "./candidates.js";
import { type Exposure, Exposures, fieldOf } from "./exposures.js";
import { type SoughtValues, soughtValues } from "./sought.js";
import { narrowed } from "./text.js";

/** The escapes by which JSON can hide ASCII. */
const MAY_HIDE = /\\(?:u00[0-7]|\/)/;
/** As much of a key as it takes to name a credential. */
const NAME_LENGTH = 32;

/** Reads text and JSON for what must not be kept or shared. One takes one file, or one block of it. */
export class ExposureFinder {
  private readonly exposures: Exposures = new Exposures();
  private readonly candidates: Candidates = new Candidates(this.exposures);
  private readonly sought: SoughtValues;

  constructor(
    sought: Sought,
    private readonly rules: FileRules,
  ) {
    this.sought = soughtValues(sought);
  }

  /** JSON is read field by field, with its escapes decoded. Nothing is looked for in the field `leftOut`. */
  document(stored: Uint8Array, leftOut?: string): void {
    const bytes = narrowed(stored);
    const text = decodeText(bytes);
    const rule = this.rules.ruleFor?.(text);
    const isSuspect = this.isSuspect(text);
    if (!rule && !isSuspect) return;
    if (isJson(bytes)) this.json(text, 1, rule, isSuspect, leftOut);
    else this.lines(bytes);
  }

  /** Each line that is JSON is a document. Those between are one text, since a private key spans many. */
  lines(stored: Uint8Array): number {
    const bytes = narrowed(stored);
    let plain = { start: 0, line: 1 };
    const endText = (end: number): void => {
      if (plain.start < end) this.text(decodeText(bytes.subarray(plain.start, end)), plain.line);
    };
    const newlines = eachLine(bytes, (start, end, number) => {
      if (bytes[start] !== Byte.OpenObject && bytes[start] !== Byte.OpenList) return;
      // Most lines are ASCII, which decodes several times faster than a block that is not.
      const line = bytes.subarray(start, end);
      const text = decodeText(line);
      const rule = this.rules.ruleFor?.(text);
      const isSuspect = this.isSuspect(text);
      // A line with nothing in it need not be parsed, unless it may lie in the middle of a text.
      const mustParse = rule !== undefined || isSuspect;
      if (mustParse ? !isJson(line) : plain.start < start) return;
      endText(start);
      if (mustParse) this.json(text, number, rule, isSuspect);
      plain = { start: end + 1, line: number + 1 };
    });
    endText(bytes.length);
    return newlines;
  }

  /** A file's name travels with it. Returns whether it was worth a look. */
  name(name: string): boolean {
    if (!this.isSuspect(name)) return false;
    this.value(name, 0, () => "", false);
    return true;
  }

  expose(code: ScanCode, field: string, line: number, what: string): void {
    this.exposures.add({ code, line, field, what, count: 1 });
  }

  async finish(): Promise<Exposure[]> {
    await this.candidates.lint();
    // A key can be a credential too, and keys are what a field's path is made of.
    return this.exposures
      .byLine()
      .map((exposure) => ({ ...exposure, field: this.sought.masked(withoutCredentials(exposure.field)) }));
  }

  /** Most files, and most lines, hold nothing that is worth a closer look. */
  private isSuspect(text: string): boolean {
    return (
      this.sought.heldIn(text).length > 0 ||
      (text.includes("\\") && MAY_HIDE.test(text)) ||
      // This name may stand lines away from its value.
      text.includes('kty"') ||
      CREDENTIAL_START.test(text)
    );
  }

  private text(text: string, firstLine: number): void {
    for (const [code, line] of this.sought.linesOf(text)) this.expose(code, "", firstLine + line, "");
    this.rules.ruleFor?.(text)?.([], text, (code, what) => this.expose(code, "", firstLine, what));
    if (CREDENTIAL_START.test(text)) this.candidates.add({ text, line: firstLine, field: "", spansLines: true });
  }

  private json(
    text: string,
    firstLine: number,
    rule: ScalarRule | undefined,
    isSuspect: boolean,
    leftOut?: string,
  ): void {
    const hasWebKey = isSuspect && text.includes("kty");
    const look = (path: Path, value: string, line: number, name?: string | number): void => {
      if (path.length === 1 && path[0] === leftOut) return;
      const field = (): string => fieldOf(path);
      // Some credentials are known only by the name beside them.
      const isNamed = typeof name === "string" && (name === "k" || CREDENTIAL_NAME.test(name.slice(-NAME_LENGTH)));
      const named = isNamed ? `"${name.slice(-NAME_LENGTH)}": "${value}"` : value;
      this.value(value, firstLine + line - 1, field, hasWebKey, named, this.rules.declaresCanary?.(path));
    };
    const enter: Visitor["enter"] = (path, line) => {
      const key = path[path.length - 1];
      if (typeof key === "string") look(path, key, line);
      return false;
    };
    walkJson(text, {
      enter: isSuspect ? enter : undefined,
      scalar: (path, token, line): void => {
        const value = token.startsWith('"') ? unquote(token) : token;
        if (isSuspect) look(path, value, line, path[path.length - 1]);
        rule?.(path, value, (code, what, at = path) => this.expose(code, fieldOf(at), firstLine + line - 1, what));
      },
    });
  }

  private value(
    value: string,
    line: number,
    field: () => string,
    hasWebKey: boolean,
    named = value,
    isCanary = false,
  ): void {
    for (const code of this.sought.heldIn(value))
      if (!(isCanary && code === "scan.canary")) this.expose(code, field(), line, "");
    if (CREDENTIAL_START.test(named))
      this.candidates.add({ text: named, line, field: field(), spansLines: false }, hasWebKey);
  }
}

function isJson(bytes: Uint8Array): boolean {
  return scannerFor(bytes).scanDocument(LIMITS.depth) === Fault.None;
}
