import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { folderOf, ROOT } from "../support/index.js";

it("makes keys wherever the garbage collector strikes, and never hangs", () => {
  const input = `
    import fs from "node:fs";
    import { syncBuiltinESMExports } from "node:module";
    fs.fsyncSync = () => {};
    syncBuiltinESMExports();
    const { writeKeyPair } = await import("./src/node/keys.ts");
    const ids = new Set();
    for (let n = 0; n < 4000; n++) {
      const { privateKey, publicKey, keyId } = writeKeyPair(${JSON.stringify(`${folderOf()}/key`)}, n % 2 ? "p256" : "ed25519");
      for (const file of [privateKey, publicKey]) fs.unlinkSync(file);
      ids.add(keyId);
    }
    console.log(ids.size);`;
  const flags = ["--max-semi-space-size=1", "--import", "tsx", "--input-type=module"];
  const options = { input, cwd: ROOT, encoding: "utf8", timeout: 50_000, killSignal: "SIGKILL" };
  expect(spawnSync(process.execPath, flags, options).stdout).toBe("4000\n");
}, 60_000);
