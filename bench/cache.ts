/** Inputs are written once, and kept between runs. They take about 6 GB. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { writeFiles } from "../fixtures/generator/files.js";
import type { Input } from "./inputs.js";

const CACHE: string = resolve(process.env.BENCH_DIR ?? join(tmpdir(), "tallwright-bench"));
export const CLI: string[] = [process.execPath, "bin/tallwright.js"];
/** Emptied before each timed run, since no command overwrites a file. */
export const SCRATCH: string = join(CACHE, `scratch-${process.pid}`);

/** Files that the product itself makes of an input, when a job first names them. */
const MADE_BY: Record<string, string> = {
  "@key.pem": "keygen @key",
  "@key.pub": "keygen @key",
  "@seals/": "seal @ --key @key.pem --output @seals/",
  "@stored.jsonl": "verify @ --format jsonl --output @stored.jsonl",
};

export interface Job {
  args: string[];
  exitCode: number;
}

/** An input at one size, on disk. */
export class Written {
  readonly evidence: string;

  private constructor(
    readonly folder: string,
    input: Input,
  ) {
    this.evidence = join(folder, input.evidence);
  }

  static async of(name: string, input: Input, scale: number): Promise<Written> {
    const folder = join(CACHE, `${name.replaceAll(" ", "-")}-${scale}`);
    if (!existsSync(folder)) {
      const draft = `${folder}.part`;
      rmSync(draft, { recursive: true, force: true });
      mkdirSync(draft, { recursive: true });
      writeFiles(draft, (await input.make(input.usual[0] * scale, join(draft, input.evidence))) ?? {});
      renameSync(draft, folder);
    }
    if (input.rules) writeFiles(folder, { "rules.json": JSON.stringify({ version: 1, rules: input.rules }) });
    return new Written(folder, input);
  }

  job(line: string, made?: string): Job {
    const [command, exitCode = 0] = line.split(" = ");
    return { args: command!.split(" ").map((word) => this.expand(word, word === made)), exitCode: Number(exitCode) };
  }

  private expand(word: string, isBeingMade: boolean): string {
    if (!word.startsWith("@")) return word;
    if (word === "@") return this.evidence;
    const path = join(word.startsWith("@out") ? SCRATCH : this.folder, word.slice(1));
    if (word in MADE_BY && !isBeingMade && !existsSync(path))
      execFileSync(CLI[0]!, [CLI[1]!, ...this.job(MADE_BY[word]!, word).args], { stdio: ["ignore", "ignore", "pipe"] });
    return path;
  }
}
