import { readdirSync, readFileSync } from "node:fs";
import { inputsOfBundles } from "./bundles.js";

/** The licence of each library that has been bundled so far. */
export function notices(): string {
  const folders = new Set(
    [...inputsOfBundles()].flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []),
  );
  const texts = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((candidate) => /^licen[cs]e/i.test(candidate));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8").trim() : ""}`;
  });
  return [readFileSync("LICENSE", "utf8").trim(), "tallwright includes the following libraries.", ...texts].join(
    "\n\n====\n\n",
  );
}
