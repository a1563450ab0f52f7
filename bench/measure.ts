import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

const GNU_TIME = "/usr/bin/time";
/** On a busy machine, the time on all cores together says more than the clock does. */
export const COUNTS_CPU: boolean = process.env.BENCH_CLOCK === "cpu";

export interface Sample {
  seconds: number;
  /** Peak resident memory, where GNU time is installed. */
  megabytes?: number;
}

export type Trial = () => Sample | Promise<Sample>;

/** A whole process. A wrong exit code is an error: a fast wrong answer is no result. */
export function processTrial(command: string[], exitCode = 0, { withMemory = true } = {}): Trial {
  const timed = withMemory && process.platform === "linux" && existsSync(GNU_TIME);
  const [program, ...args] = timed ? [GNU_TIME, "-f", "%M %U %S", ...command] : command;
  // Node reads this file at every start, which would hide our own start-up time in a ratio.
  const { NODE_EXTRA_CA_CERTS: _certificates, ...env } = process.env;
  return () => {
    const began = performance.now();
    const { status, stderr } = spawnSync(program!, args, {
      env,
      stdio: ["ignore", "ignore", "pipe"],
      encoding: "utf8",
    });
    const seconds = (performance.now() - began) / 1000;
    if (status !== exitCode) throw new Error(`${command.join(" ")} exited with ${status}, not ${exitCode}: ${stderr}`);
    if (!timed) return { seconds };
    const [kilobytes, user, system] = stderr.trim().split("\n").at(-1)!.split(" ").map(Number);
    return { seconds: COUNTS_CPU ? user! + system! : seconds, megabytes: kilobytes! / 1024 };
  };
}

/** Medians. The trials take turns, so that a noisy moment hits them alike. */
export async function measure(trials: readonly Trial[], rounds: number): Promise<Sample[]> {
  const samples = trials.map((): Sample[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, trial] of trials.entries()) samples[index]!.push(await trial());
  return samples.map((own) => own.sort((a, b) => a.seconds - b.seconds)[own.length >> 1]!);
}
