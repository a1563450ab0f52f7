import type { ErrorObject } from "ajv";
import { policy as validatePolicy } from "../generated/policy.js";
import { JsonDocument, Malformed } from "../json/document.js";
import { describeSchemaError } from "../json/schema.js";
import { LIMITS } from "../report/limits.js";
import { withoutForbidden } from "../report/masking.js";
import { suggestion } from "../report/near-name.js";
import { brief } from "../report/phrases.js";
import { usageError } from "../report/refusal.js";
import type { Lifecycle, Requirement } from "../report/types.js";
import type { RuleSource } from "../rules/index.js";
import type { Expectations } from "./expectations.js";

export interface SuiteRow {
  scenario: string | string[];
  profile: string | null | (string | null)[];
  outcome: "clean" | "violated";
  lifecycle?: Lifecycle;
}

/** `schemas/policy.schema.json`, with each assertion kept as canonical text so that no number is rounded. */
export interface Policy {
  require?: Requirement[];
  trust?: {
    pins?: string[];
    sealers?: { name: string; key: string }[];
    seals?: string;
    log_policy?: string;
    timestamp_roots?: string[];
    timestamp_certs?: string[];
  };
  expect: Expectations;
  required_events?: string[];
  assertions: string[];
  rules?: RuleSource[];
  suite?: SuiteRow[];
  capture?: { allow?: string[]; forbidden_values?: string[] };
}

function explain(error: ErrorObject, document: JsonDocument): string {
  const path = error.instancePath.split("/").slice(1);
  let problem = describeSchemaError(error);
  if (error.keyword === "additionalProperties") {
    const key = error.params.additionalProperty;
    problem = `unknown key "${brief([...path, key].join("."))}"${suggestion(key, Object.keys(error.parentSchema!.properties))}`;
    path.push(key);
  } else if (error.keyword === "enum") {
    problem = `${path.join(".")} cannot be ${brief(JSON.stringify(error.data))}${suggestion(error.data, error.params.allowedValues)}`;
  }
  if (error.keyword === "required") problem = `${path.join(".")} needs the key "${error.params.missingProperty}"`;
  if (error.keyword === "type" && path.length === 0) problem = 'a policy is one JSON object, such as {"rules": [...]}';
  return `${document.file}, line ${document.place(path).line}: ${problem}`;
}

export function parsePolicy(bytes: Uint8Array, file: string): Policy {
  const document = JsonDocument.parse(bytes, file);
  if (document instanceof Malformed && /\.(ya?ml|toml)$/i.test(file))
    throw usageError(`${file} is not JSON; write the policy as JSON, such as {"rules": [...]}`);
  if (document instanceof Malformed) throw document.refusal(file);
  const plain = document.json.outline(LIMITS.depth);
  if (!validatePolicy(plain)) {
    // A misspelt key is also a missing one; the spelling is the cause.
    const errors = validatePolicy.errors!;
    const message = explain(errors.find(({ keyword }) => keyword === "additionalProperties") ?? errors[0]!, document);
    const forbidden = document.json
      .get("capture")
      .get("forbidden_values")
      .items.map(({ label }) => label);
    throw withoutForbidden(usageError(message), forbidden);
  }
  const written = plain as Omit<Policy, "expect"> & { expect?: Record<string, string | string[]> };
  const expect = Object.entries(written.expect ?? {}).map(([key, choice]) => [
    key,
    [choice].flat().map((value) => (key.endsWith("_digest") ? value.trim().toLowerCase() : value)),
  ]);
  return {
    ...written,
    expect: Object.fromEntries(expect),
    assertions: document.json.get("assertions").items.map(({ text }) => text),
  };
}
