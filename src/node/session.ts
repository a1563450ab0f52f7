import type { Host } from "../host/host.js";
import type { Job, ProgressUnit } from "../host/jobs.js";
import { getOrAdd } from "../report/collections.js";
import { Refusal, usageError } from "../report/refusal.js";
import type { Root } from "../source/folders.js";
import type { LineBlock, Package, Tree } from "../source/tree.js";
import type { Session, Settings } from "../verify/settings.js";
import { MOST_JOBS_BY_DEFAULT, Spreader } from "../verify/threads/spreader.js";
import { DISK } from "./disk.js";
import { NODE_HOST } from "./host.js";
import { insideTest, rootAt } from "./named-paths.js";
import { readRange } from "./ranges.js";

export interface ThreadOptions {
  /** How many threads may work at once. By default, the number of cores, up to 8. */
  jobs?: number;
  /** Told of finished work, for a progress display. */
  onProgress?: (unit: ProgressUnit, amount: number) => void;
}

const TURN_SECONDS = 0.05;

let knownCores: number | undefined;

function cores(): number {
  knownCores ??= process.getBuiltinModule("node:os").availableParallelism();
  return knownCores;
}

export class NodeSession extends Spreader implements Session {
  readonly host: Host = NODE_HOST;
  readonly sharedTree: Tree = DISK;
  readonly progress: (unit: ProgressUnit, amount: number) => void;
  private readonly insideTests: Map<string, (pack: Package) => boolean> = new Map();
  private lastTurn: number = process.uptime();

  constructor(
    readonly settings: Settings,
    private readonly options: ThreadOptions,
  ) {
    super();
    const { jobs = 1 } = options;
    if (!Number.isInteger(jobs) || jobs < 1 || jobs > 256)
      throw usageError("the number of jobs must be a whole number from 1 to 256");
    this.progress = options.onProgress ?? ((): void => {});
  }

  liesInside(file: string, pack: Package): boolean {
    return getOrAdd(this.insideTests, file, () => insideTest(file))(pack);
  }

  rootAt(path: string): Root {
    return rootAt(path);
  }

  /** Gives the workers all that they can take, however little that is: for checking that they work. */
  async preferWorkers(): Promise<void> {
    await this.startWorkers();
    await Promise.all(this.threads!.map(({ started }) => started));
    if (!this.threads!.every(({ isReady }) => isReady))
      throw new Refusal("input.internal", "a worker thread did not start");
    this.workersOnly = true;
  }

  seconds(): number {
    return process.uptime();
  }

  /** First reads the input's block, if that is only a range. */
  runHere<Input, Output>(job: Job<Input, Output, this>, input: Input): Output | Promise<Output> {
    const { block } = input as { block?: LineBlock };
    return job.run(block?.range ? { ...input, block: { ...block, bytes: readRange(block.range) } } : input, this);
  }

  /** Signals, and a program that uses the library, get their turn. */
  protected takeTurn(): Promise<unknown> | undefined {
    if (process.uptime() - this.lastTurn <= TURN_SECONDS) return undefined;
    this.lastTurn = process.uptime();
    return new Promise(setImmediate);
  }

  /** A caller who names the number of jobs gets them. */
  protected override hasSpareCores(): boolean {
    return this.options.jobs !== undefined || cores() >= 4;
  }

  protected async startWorkers(): Promise<void> {
    const jobs = this.options.jobs ?? Math.min(cores(), MOST_JOBS_BY_DEFAULT);
    const { WorkerThread } = await import("./worker-thread.js");
    this.threads ??= Array.from({ length: jobs - 1 }, () => new WorkerThread(this.settings));
  }
}
