import type { Host } from "../../host/host.js";
import type { Json } from "../../json/value.js";
import { memo } from "../../report/collections.js";

const SENSITIVE = /authorization|credential|password|private[_-]?key|secret|token/;
/** A quick test of a whole text: only a sensitive word or a letter outside ASCII can fold to one. */
const MAYBE_SENSITIVE: RegExp = new RegExp(`${SENSITIVE.source}|[^\\0-\\x7f]`, "i");
const REDACTION_MARKER: RegExp = /\{"redacted":true,"sha256":"[0-9a-f]{64}"\}/;

export function holdsRedactionMarker(canonical: string): boolean {
  return REDACTION_MARKER.test(canonical);
}

export function markerFor(canonical: string, host: Host): string {
  return `{"redacted":true,"sha256":"${host.sha256(canonical)}"}`;
}

/** The same few keys and configurations recur in every run of a fleet. */
const knownKeys = memo<string, boolean>(1024);
const knownValues = memo<string, string>(256);
const LONGEST_KNOWN = 4096;

/** Lower, upper, lower is Unicode case folding (ß, ſ, ﬆ), except that it would turn the dotless ı into i. */
function isSensitive(key: string): boolean {
  const test = (): boolean => SENSITIVE.test(key.replaceAll("ı", "?").toLowerCase().toUpperCase().toLowerCase());
  return key.length > LONGEST_KNOWN ? test() : knownKeys(key, test);
}

/** The canonical text of a value as the producer would write it into an event. */
export function redacted(value: Json, host: Host): string {
  const { kind, text } = value;
  if (kind !== "object" && kind !== "list") return text;
  return text.length > LONGEST_KNOWN
    ? redactedWithin(value, host)
    : knownValues(text, () => redactedWithin(value, host));
}

function redactedWithin(value: Json, host: Host): string {
  const { kind, text } = value;
  if (!text.includes("{") || !MAYBE_SENSITIVE.test(text)) return text;
  if (kind === "list") return `[${value.items.map((item) => redacted(item, host)).join(",")}]`;
  const members: string[] = [];
  for (const [key, member] of value.members) {
    members.push(`${JSON.stringify(key)}:${isSensitive(key) ? markerFor(member.text, host) : redacted(member, host)}`);
  }
  return `{${members.join(",")}}`;
}
