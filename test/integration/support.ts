import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { folderOf, ROOT } from "../support/index.js";

/** Runs a script in bash, and expects its exit code. */
export function sh(script, { exit = 0, env = {}, ...options } = {}) {
  const { status, stdout, stderr } = spawnSync("bash", ["-eo", "pipefail", "-c", script], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
    cwd: ROOT,
    ...options,
    env: { ...process.env, ROOT, ...env },
  });
  expect(status, `${script}\n${stdout}\n${stderr}`).toBe(exit);
  return stdout;
}

/** A repository of the files as they are now, with nothing installed or built. */
export function freshCheckout(folder = folderOf()) {
  sh(
    `mkdir -p '${folder}' && git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -cf - -T - | tar -xf - -C '${folder}'`,
  );
  sh("git init -q && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm copy", {
    cwd: folder,
  });
  return folder;
}
