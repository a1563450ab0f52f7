import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { ROOT, text } from "../support/index.js";
import { freshCheckout, sh } from "./support.js";

const pages = [
  "README.md",
  "SECURITY.md",
  "fixtures/README.md",
  ...readdirSync(`${ROOT}/docs`)
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const blocksOf = (page, language) =>
  [...text(`${ROOT}/${page}`).matchAll(new RegExp(`^\`\`\`${language}\n([\\s\\S]*?)^\`\`\``, "gm"))].map(
    ([, body]) => body,
  );
const anchorsOf = (path) =>
  [...text(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
/** CI runs these as steps of its own, or they take minutes. */
const RUN_ELSEWHERE = /^npm (ci|test|run (bench|mutate|test:|build:binary))|FUZZ_|^\.ci\/run/;
let cwd;

beforeAll(() => {
  cwd = freshCheckout();
  sh("npm ci --silent", { cwd });
}, 300_000);

it("the README leads to every page, and each begins with a paragraph", () => {
  for (const page of pages.filter((name) => name.startsWith("docs/"))) {
    expect(text(`${ROOT}/README.md`)).toContain(`](${page})`);
    expect(text(`${ROOT}/${page}`), page).toMatch(/^# .*\n\n[A-Za-z`[]/);
  }
});

// An `sh` block runs from a fresh clone; a command that ends in "# exit N" must exit so, and any other with 0.
it.each(pages)("%s works as written", (page) => {
  const env = { PATH: `${cwd}/.path:${process.env.PATH}` };
  sh('git clean -fdq && mkdir .path && ln -s "$PWD/bin/tallwright.js" .path/tallwright', { cwd });
  let printed = "";
  for (const command of blocksOf(page, "sh").join("").replaceAll("\\\n", "").split("\n")) {
    if (command.trim() !== "" && !RUN_ELSEWHERE.test(command))
      printed += sh(command, { cwd, env, exit: Number(/# exit (\d)/.exec(command)?.[1] ?? 0) });
  }
  for (const shown of blocksOf(page, "text")) expect(printed).toContain(shown);
  for (const input of blocksOf(page, "js")) sh("node --input-type=module", { cwd, input });
  for (const [link, target, anchor] of text(`${ROOT}/${page}`).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
    const path = target ? join(ROOT, dirname(page), target) : join(ROOT, page);
    expect([link, existsSync(path) && (!anchor || anchorsOf(path).includes(anchor))]).toEqual([link, true]);
  }
});
