import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

const GNU_TIME = "/usr/bin/time";

export interface Sample {
  seconds: number;
  /** Peak resident memory, where GNU time is installed. */
  megabytes?: number;
}

export type Trial = () => Sample | Promise<Sample>;

/** A whole process. A wrong exit code stops the benchmark: a fast wrong answer is no result. */
export function processTrial(
  [program, ...args]: string[],
  exitCode: number,
  { withMemory = true, before = (): void => {} } = {},
): Trial {
  const timed = withMemory && process.platform === "linux" && existsSync(GNU_TIME);
  // Node reads this file at every start, which would hide our own start-up time in a ratio.
  const { NODE_EXTRA_CA_CERTS: _certificates, ...env } = process.env;
  return () => {
    before();
    const began = performance.now();
    const { status, stderr } = spawnSync(timed ? GNU_TIME : program!, timed ? ["-f", "%M", program!, ...args] : args, {
      env,
      stdio: ["ignore", "ignore", "pipe"],
      encoding: "utf8",
    });
    const seconds = (performance.now() - began) / 1000;
    if (status !== exitCode)
      throw new Error(`${program} ${args.join(" ")} exited with ${status}, not ${exitCode}: ${stderr}`);
    return { seconds, megabytes: timed ? Number(stderr.trim().split("\n").at(-1)) / 1024 : undefined };
  };
}

/** Medians. The trials take turns, so that a noisy moment hits them alike; a first round warms the file cache. */
export async function measure(trials: readonly Trial[], rounds: number): Promise<Sample[]> {
  const samples = trials.map((): Sample[] => []);
  for (let round = -1; round < rounds; round++) {
    for (const [index, trial] of trials.entries()) {
      const sample = await trial();
      if (round >= 0) samples[index]!.push(sample);
    }
  }
  return samples.map((own) => own.sort((a, b) => a.seconds - b.seconds)[own.length >> 1]!);
}
