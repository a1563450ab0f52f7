/** `npm run build`: everything under `dist/` that the package ships. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { bundle, bundleForNode, OUT } from "./bundles.js";
import { notices } from "./notices.js";
import { buildPage } from "./page.js";
import { compileSchemas } from "./schemas.js";

function selfTestAsset(): string {
  const paths = readdirSync("fixtures", { recursive: true, encoding: "utf8" })
    .map((path) => path.replaceAll("\\", "/"))
    .filter((path) => !path.startsWith("generator") && statSync(`fixtures/${path}`).isFile())
    .sort();
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(`fixtures/${path}`, "base64")]));
  return JSON.stringify({ cases: JSON.parse(readFileSync("fixtures/cases.json", "utf8")), files });
}

/** The cache holds what has been compiled, so the main job is run once before it is written. */
async function writeLauncher(): Promise<void> {
  const launcher = (writesCache: boolean): Promise<string> =>
    bundle({
      entryPoints: ["src/cli/launch.ts"],
      outfile: `${OUT}/launch.cjs`,
      define: { WRITES_CACHE: String(writesCache) },
    });
  await launcher(true);
  try {
    for (const format of ["text", "json"])
      execFileSync(process.execPath, [`${OUT}/launch.cjs`, "verify", "fixtures/evidence/C4", "--format", format]);
  } finally {
    await launcher(false);
  }
}

rmSync("dist/bundle", { recursive: true, force: true });
rmSync("dist/types", { recursive: true, force: true });
compileSchemas();
const page: string = await buildPage(notices);
await bundleForNode();
writeFileSync(`${OUT}/verifier.html`, page);
writeFileSync(`${OUT}/index.js`, 'export * from "./index.cjs";\n');
writeFileSync(`${OUT}/self-test.json`, selfTestAsset());
writeFileSync(`${OUT}/NOTICES.txt`, notices());
await writeLauncher();
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "tsconfig.build.json"], {
  stdio: "inherit",
});
