/** The spans of one OTLP/JSON document. Whatever has not the shape that OTLP gives it is refused, as it may be a call. */
import type { Host } from "../../host/host.js";
import { Byte } from "../../json/bytes.js";
import { Malformed } from "../../json/document.js";
import { brief } from "../../report/phrases.js";
import { isObject, jsonText, type Members } from "../trace/json.js";
import { objectOf } from "../trace/members.js";

export type Attributes = ReadonlyMap<string, unknown>;

export interface Span {
  traceId: string;
  id: bigint;
  /** Zero for a root. */
  parentId: bigint;
  name: string;
  /** The instrumentation that wrote it. */
  scope: string;
  /** The attributes of its resource: the process that wrote it. */
  resource: Attributes;
  isServer: boolean;
  /** A sampler let it through, and dropped others. */
  isSampled: boolean;
  /** In microseconds since 1970. `end` is infinite if the span has none. */
  start: number;
  end: number;
  hasFailed: boolean;
  statusMessage: string | undefined;
  attributes: Attributes;
  hasDroppedAttributes: boolean;
  hasDroppedEvents: boolean;
  events: { name: unknown; attributes: Attributes }[];
}

const NO_ATTRIBUTES: Attributes = new Map();
const LONGEST_KEY = 1024;
/** In a trace state: a threshold of rejection above zero, or its forerunner, a probability below one. */
const SAMPLED = /(?:^|,)\s*ot=(?:[^,]{0,256};)?(?:th:0*[1-9a-f]|p:[1-9])/;
/** The last microsecond that a double holds exactly, in the year 2255. */
const LATEST: number = Number.MAX_SAFE_INTEGER;

function notOtlp(what: string): Malformed {
  return new Malformed(`is not OTLP/JSON: ${what}`);
}

/** Defaults are left out, so a missing list is an empty one. */
function objectsOf(holder: Members, key: string): Members[] {
  const list = holder[key] ?? [];
  if (Array.isArray(list) && list.every(isObject)) return list;
  throw notOtlp(`"${key}" is not a list of objects`);
}

/** Converting an object would call its `toString`, which the file may have replaced. */
function numberOf(written: unknown): number {
  return typeof written === "object" && written !== null ? Number.NaN : Number(written);
}

function integerOf(written: unknown): unknown {
  if (typeof written !== "string" || !/^-?\d{1,20}$/.test(written)) return written;
  return Number.isSafeInteger(Number(written)) ? Number(written) : BigInt(written);
}

function plainValue(value: unknown): unknown {
  if (value === undefined || value === null) return null;
  if (!isObject(value)) throw notOtlp("an attribute's value is not an object");
  const keys = Object.keys(value);
  // In protobuf's JSON, null is the same as a field that is left out.
  const kinds = keys.length > 1 ? keys.filter((key) => value[key] !== null) : keys;
  if (kinds.length > 1) throw new Malformed("gives an attribute more than one value, so it reads two ways");
  const inner = value[kinds[0]!] ?? null;
  switch (kinds[0]) {
    case undefined:
    case "stringValue":
    case "boolValue":
    case "bytesValue":
      return inner;
    case "intValue":
      return integerOf(inner);
    case "doubleValue":
      return numberOf(inner);
    case "arrayValue":
      return objectsOf(objectOf(inner), "values").map(plainValue);
    case "kvlistValue":
      return Object.fromEntries(attributesOf(objectOf(inner), "values"));
    default:
      throw notOtlp(`an attribute's value is of the kind "${brief(kinds[0], 40)}"`);
  }
}

function attributesOf(holder: Members, list = "attributes"): Attributes {
  const pairs = objectsOf(holder, list);
  if (pairs.length === 0) return NO_ATTRIBUTES;
  const attributes = new Map<string, unknown>();
  for (const { key = "", value } of pairs) {
    if (typeof key !== "string" || key.length > LONGEST_KEY) throw notOtlp("an attribute's key is not a short string");
    const plain = plainValue(value);
    if (attributes.has(key) && jsonText(attributes.get(key)) !== jsonText(plain))
      throw new Malformed(`repeats the attribute "${brief(key, 80)}" in one span, so it reads two ways`);
    attributes.set(key, plain);
  }
  return attributes;
}

/** A string that says something. */
export function stringOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** The first of `keys` that has a value. */
export function firstOf(attributes: Attributes, keys: readonly string[]): unknown {
  for (const key of keys) {
    const value = attributes.get(key);
    if (value !== undefined && value !== null) return value;
  }
  return undefined;
}

/** OTLP asks for hex. Protobuf's own JSON has base64, which serves as well to tell spans apart. */
function hexOf(id: unknown, digits: number, host: Host): string {
  if (typeof id !== "string" || id === "") throw notOtlp("a span lacks its traceId or spanId");
  return id.length === digits && /^[0-9a-f]+$/i.test(id) ? id.toLowerCase() : host.sha256(id).slice(0, digits);
}

function microseconds(nanoseconds: unknown): number {
  const whole = typeof nanoseconds === "number" ? Math.round(nanoseconds) : nanoseconds;
  const digits = typeof whole === "object" ? "" : String(whole);
  let time = /^\d{1,20}$/.test(digits) ? 0 : Number.NaN;
  for (let at = 0; at < digits.length - 3; at++) time = time * 10 + (digits.charCodeAt(at) - Byte.Zero);
  if (time <= LATEST) return time;
  throw notOtlp("a span's time is not a count of nanoseconds");
}

function spanOf(span: Members, scope: string, resource: Attributes, host: Host): Span {
  if ("parent_span_id" in span) throw notOtlp("its keys are not in camel case");
  const { code, message } = objectOf(span.status);
  const start = microseconds(span.startTimeUnixNano ?? 0);
  const end = microseconds(span.endTimeUnixNano ?? 0);
  return {
    traceId: hexOf(span.traceId, 32, host),
    id: BigInt(`0x${hexOf(span.spanId, 16, host)}`),
    parentId: span.parentSpanId ? BigInt(`0x${hexOf(span.parentSpanId, 16, host)}`) : 0n,
    name: stringOf(span.name) ?? "",
    scope,
    resource,
    isServer: span.kind === 2 || span.kind === "SPAN_KIND_SERVER",
    isSampled: typeof span.traceState === "string" && SAMPLED.test(span.traceState),
    start,
    end: end === 0 ? Number.POSITIVE_INFINITY : Math.max(start, end),
    hasFailed: code === 2 || code === "2" || code === "STATUS_CODE_ERROR",
    statusMessage: stringOf(message),
    attributes: attributesOf(span),
    hasDroppedAttributes: numberOf(span.droppedAttributesCount) > 0,
    hasDroppedEvents: numberOf(span.droppedEventsCount) > 0,
    events: objectsOf(span, "events").map((event) => ({ name: event.name, attributes: attributesOf(event) })),
  };
}

/** A Collector may write logs and metrics to the same file. */
function isOtherSignal(document: Members): boolean {
  return Object.keys(document).every((key) => /^resource(Logs|Metrics|Profiles)$/.test(key));
}

/** Spans under a key that we do not read would go unjudged. */
function requireNoOtherSpans(holder: Members, known: string): void {
  for (const key in holder)
    if (key !== known && /spans$/i.test(key)) throw notOtlp(`it has "${brief(key, 40)}" where OTLP has "${known}"`);
}

/** Throws `Malformed`. */
export function* spansOf(document: unknown, host: Host): Generator<Span> {
  if (!isObject(document) || !("resourceSpans" in document || isOtherSignal(document)))
    throw notOtlp('it is not an object with "resourceSpans"');
  requireNoOtherSpans(document, "resourceSpans");
  for (const group of objectsOf(document, "resourceSpans")) {
    requireNoOtherSpans(group, "scopeSpans");
    const resource = attributesOf(objectOf(group.resource));
    for (const scoped of objectsOf(group, "scopeSpans")) {
      requireNoOtherSpans(scoped, "spans");
      const scope = stringOf(objectOf(scoped.scope).name) ?? "";
      for (const span of objectsOf(scoped, "spans")) yield spanOf(span, scope, resource, host);
    }
  }
}
