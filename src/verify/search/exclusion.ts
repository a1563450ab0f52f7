import picomatch from "picomatch/posix.js";
import { lastName } from "../../source/tree.js";
import type { Place } from "./found.js";

/** As in a .gitignore, a pattern with no slash is a name at any depth. Any other is a path, from the root or as shown. */
export function exclusionOf(patterns: readonly string[]): (place: Place) => boolean {
  const globs = patterns.map((pattern) => pattern.replace(/^\.\/|\/+$/g, ""));
  const options = { dot: true, nonegate: true };
  const byName = picomatch(
    globs.filter((glob) => !glob.includes("/")),
    options,
  );
  const byPath = picomatch(
    globs.filter((glob) => glob.includes("/")),
    options,
  );
  return ({ path, key }) => byName(lastName(path)) || byPath(key) || byPath(path.replace(/^\.\//, ""));
}
