import { execFileSync } from "node:child_process";
import { existsSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { SHAPES } from "./shapes.js";

export const SHARED: string = resolve("../shared");
/** Inputs are kept between runs; they take about 5 GB. */
export const CACHE: string = process.env.BENCH_DIR ?? join(tmpdir(), "tallwright-bench");
const WORKLOADS: Record<string, number> = { "long-run": 100_000, fleet: 1000, records: 5000 };

/** The folder of an input at `scale` times its usual size, written if it is not there yet. */
export async function inputOf(name: string, scale: number): Promise<string> {
  if (name === "C4") return `${SHARED}/data/published/C4`;
  const folder = join(CACHE, `${name}-${scale}`);
  if (!existsSync(folder)) {
    const draft = `${folder}.part`;
    rmSync(draft, { recursive: true, force: true });
    if (name in WORKLOADS)
      execFileSync("python3", [`${SHARED}/conformance/workloads.py`, name, String(WORKLOADS[name]! * scale), draft]);
    else await SHAPES[name]!(draft, scale);
    renameSync(draft, folder);
  }
  return name === "long-run" ? `${folder}/run` : folder;
}
