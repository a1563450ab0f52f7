/** Starts the command line's bundle from V8's code cache, which spares parsing and compiling it on every call. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { Script } from "node:vm";

/** Set by the bundler for the one run, at build time, that writes the cache. */
declare const WRITES_CACHE: boolean;

const bundle: string = `${__dirname}/cli.cjs`;
const cache: string = `${__dirname}/cli.cache`;
// V8 ignores a cache from another version of itself.
const script: Script = new Script(`(function(require,__dirname){${readFileSync(bundle, "utf8")}\n})`, {
  filename: bundle,
  cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
});
if (WRITES_CACHE) process.on("exit", () => writeFileSync(cache, script.createCachedData()));
script.runInThisContext()(require, __dirname);
