/** `npm run build:binary`: a Node single executable for this machine's platform, with its SHA-256 beside it. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { bundle, OUT } from "./bundles.js";

const FOLDER = "dist/binary";
const WORK: string = `${FOLDER}/work`;
const NAME: string = process.platform === "win32" ? "tallwright.exe" : "tallwright";
const EXECUTABLE: string = `${FOLDER}/${NAME}`;
const IS_MAC: boolean = process.platform === "darwin";

function run(command: string, ...args: string[]): void {
  execFileSync(command, args, { stdio: "pipe" });
}

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(WORK, { recursive: true });
// There is no folder to load vendor files from, so these two hold everything.
await bundle({ entryPoints: ["src/cli/start.ts"], outfile: `${WORK}/cli.cjs`, define: { IS_EXECUTABLE: "true" } });
await bundle({ entryPoints: ["src/node/worker.ts"], outfile: `${WORK}/worker.cjs`, define: { IS_EXECUTABLE: "true" } });
const assets: Record<string, string> = {
  "worker.cjs": `${WORK}/worker.cjs`,
  "verifier.html": `${OUT}/verifier.html`,
  "self-test.json": `${OUT}/self-test.json`,
};
writeFileSync(
  `${WORK}/sea.json`,
  JSON.stringify({
    main: `${WORK}/cli.cjs`,
    output: `${WORK}/sea.blob`,
    disableExperimentalSEAWarning: true,
    useCodeCache: true,
    assets,
  }),
);
run(process.execPath, "--experimental-sea-config", `${WORK}/sea.json`);

copyFileSync(process.execPath, EXECUTABLE);
chmodSync(EXECUTABLE, 0o755);
if (IS_MAC) run("codesign", "--remove-signature", EXECUTABLE);
const segment: string[] = IS_MAC ? ["--macho-segment-name", "NODE_SEA"] : [];
run(
  process.execPath,
  "node_modules/postject/dist/cli.js",
  EXECUTABLE,
  "NODE_SEA_BLOB",
  `${WORK}/sea.blob`,
  "--sentinel-fuse",
  "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2",
  ...segment,
);
if (IS_MAC) run("codesign", "--sign", "-", EXECUTABLE);
rmSync(WORK, { recursive: true });

copyFileSync(`${OUT}/NOTICES.txt`, `${FOLDER}/NOTICES.txt`);
writeFileSync(
  `${EXECUTABLE}.sha256`,
  `${createHash("sha256").update(readFileSync(EXECUTABLE)).digest("hex")}  ${NAME}\n`,
);
console.log(`Wrote ${EXECUTABLE} and ${EXECUTABLE}.sha256`);
