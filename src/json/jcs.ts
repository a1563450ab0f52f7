import canonicalize from "canonicalize";

/** The RFC 8785 form of parsed JSON; undefined if it has none, as with `1e999`. */
export function jcs(value: unknown): string | undefined {
  try {
    return canonicalize(value);
  } catch {
    return undefined;
  }
}
