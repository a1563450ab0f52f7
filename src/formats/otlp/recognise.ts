/** Knows OTLP/JSON by its beginning, and also the forms of a trace that are not read, so that none is passed over. */
import type { Detection, FileCandidate } from "../../evidence/format.js";
import { charactersOf, decodeText } from "../../json/bytes.js";
import { Refusal } from "../../report/refusal.js";

const GLANCE = 4096;
const SIGNALS: readonly string[] = ["resourceSpans", "resourceLogs", "resourceMetrics"];
const EXPORT_JSON =
  "export it as OTLP/JSON, which is a Collector's file exporter with `format: json` and no compression";

/** Field 1 of a message, and its length. An export is that four deep, down to the key of a resource's attribute. */
const FIELD = "\\n[\\x80-\\xff]{0,4}[\\0-\\x7f]";

/** Each is matched against the first bytes, a character for each. */
const OTHER_FORMS: readonly (readonly [RegExp, cause: string])[] = [
  // With no attributes on its resource, it goes on to the 16 bytes of a trace id, and the 8 of a span id.
  [
    new RegExp(`^(?:.{4})?${FIELD}(?:(?:${FIELD}){3}[\\w.-]+\\x12|.{0,600}?\\n\\x10.{16}\\x12\\x08)`, "s"),
    `is OTLP in protobuf, which is not read; ${EXPORT_JSON}`,
  ],
  [
    /^[\s\S]{4}\x28\xb5\x2f\xfd/,
    `has batches compressed with zstd, as a Collector writes them, which are not read; ${EXPORT_JSON}`,
  ],
  [
    /^(?:\xff\xfe|\xfe\xff\0)[\s\S]{0,80}r\0e\0s\0o\0u\0r\0c\0e\0S\0p\0a\0n\0s/,
    "is UTF-16, not UTF-8 text; save it again as UTF-8",
  ],
  [
    /"context":\s*\{\s*"trace_id":\s*"0x[0-9a-f]{32}"|^ {2}traceId: '[0-9a-f]{32}',\r?$|^ *Trace ID +: [0-9a-f]{32}\r?$/m,
    "is what OpenTelemetry's console exporter prints, which is not OTLP; use an exporter that writes OTLP/JSON to a file",
  ],
  [
    /^(?:\xef\xbb\xbf)?\s*[[{][\s\S]*"(?:resourceSpans|resource_spans|scopeSpans|scope_spans)"\s*:\s*\[\s*\{/,
    'holds spans, but is not OTLP/JSON: each document must be an object with "resourceSpans" at its top',
  ],
  // As Jaeger, Zipkin and Phoenix export them.
  [
    /^(?:\xef\xbb\xbf)?\s*[[{](?=.*"(?:context\.)?trace_?id"\s*:\s*"[0-9a-f]{16}).*"(?:attributes\.)?(?:gen_ai\.operation\.name|ai\.operationId|(?:openinference|traceloop)\.span\.kind)"/is,
    `holds an agent's spans in a form other than OTLP, which is not read; ${EXPORT_JSON}`,
  ],
];

export function recognise({ name, head, keys }: FileCandidate): Detection {
  if (SIGNALS.some((key) => keys.has(key))) return { kind: "trace" };
  const glance = charactersOf(head.subarray(0, GLANCE));
  // A page of documentation may quote any of these forms.
  if (/^```/m.test(glance)) return undefined;
  // Something else was printed first. The check says where.
  if (/^\{\s*"resourceSpans":\s*\[\s*\{\s*"(?:resource|scopeSpans)":/m.test(decodeText(head))) return { kind: "trace" };
  const cause = OTHER_FORMS.find(([pattern]) => pattern.test(glance))?.[1];
  return cause === undefined ? undefined : new Refusal("input.unsupported", `${name} ${cause}`, { file: name });
}
