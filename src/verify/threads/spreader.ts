import type { Job } from "../../host/jobs.js";
import { asRefusal, Refusal } from "../../report/refusal.js";
import type { LineBlock, Tree } from "../../source/tree.js";
import type { Delivery, Thread } from "./thread.js";
import { toMessage } from "./transfer.js";

export const MOST_JOBS_BY_DEFAULT = 8;
/** A worker takes about this long to start, so work that is over sooner never gets one. */
const WORTH_A_WORKER = { seconds: 0.04, bytes: 16 << 20, inputs: 500 } as const;
/**
 * Small subjects run through much code, and V8 keeps a second core busy compiling it for each thread's first second.
 * Where no core is spare, a worker would take that core away. Their cost is first judged after `trial` seconds.
 */
const WITHOUT_SPARE_CORES = { seconds: 1, inputs: 3000, trial: 0.15, secondsEach: 0.003 } as const;
/** Long enough to make the cost of a message small, and short enough to keep the threads level. */
const ORDER_SECONDS = 0.003;
const LARGEST_ORDER = 256;
const ORDERS_AHEAD = 6;
/** How far this thread may get ahead of a worker that is still warming up. */
const LEAD = { seconds: 0.15, outputs: 4096 } as const;

interface Slot {
  delivery?: Delivery;
  arrived?: Promise<void>;
}

/** Spreads jobs over this thread and as many workers as pay. This thread works whenever every worker has enough to do. */
export abstract class Spreader {
  /** The tree that every thread can read for itself. */
  abstract readonly sharedTree: Tree;
  protected threads: Thread[] | undefined;
  protected workersOnly = false;

  /** Since any fixed moment. */
  abstract seconds(): number;
  abstract runHere<Input, Output>(job: Job<Input, Output, never>, input: Input): Output | Promise<Output>;
  /** Sets `threads`, or is called again. */
  protected abstract startWorkers(): Promise<void>;
  /** Lets the event loop run, if that is due. */
  protected abstract takeTurn(): Promise<unknown> | undefined;

  protected hasSpareCores(): boolean {
    return true;
  }

  close(): void {
    for (const thread of this.threads ?? []) thread.close();
  }

  async *spread<Input, Output>(
    job: Job<Input, Output, never>,
    inputs: Iterable<Input> | AsyncIterable<Input>,
  ): AsyncGenerator<Output> {
    const began = this.seconds();
    const queue: Slot[] = [];
    let thread: Thread | undefined;
    let messages: unknown[] = [];
    let secondsEach = ORDER_SECONDS;
    let taken = 0;
    const send = (): void => {
      if (messages.length > 0) queue.push(order(thread!, job.name, messages));
      [thread, messages] = [undefined, []];
    };

    if (!this.threads && Array.isArray(inputs) && this.areMany(inputs.length)) await this.startWorkers();
    for await (const input of inputs) {
      if (!this.threads && this.isWorthAWorker(input as { block?: LineBlock }, this.seconds() - began, taken))
        await this.startWorkers();
      const orderSize = Math.min(Math.ceil(ORDER_SECONDS / secondsEach), LARGEST_ORDER);
      // The first input may be the only one, and then this thread would just wait for it.
      if (taken++ > 0 || this.workersOnly) thread ??= this.freeThread();
      const message = thread && (await toMessage(input as object, this.sharedTree));
      if (message && messages.push(message) < orderSize) continue;
      send();
      if (!message) queue.push({ delivery: await this.deliverHere(job, input) });
      const longest =
        Math.min(LEAD.seconds / secondsEach, LEAD.outputs) + 2 * ORDERS_AHEAD * (this.threads?.length ?? 0);
      while (queue[0]?.delivery || queue.length > longest) {
        const { outputs, seconds } = await take(queue.shift()!);
        secondsEach += (seconds / outputs.length - secondsEach) / 4;
        for (const output of outputs) yield output as Output;
      }
    }
    send();
    for (const slot of queue) for (const output of (await take(slot)).outputs) yield output as Output;
  }

  private async deliverHere<Input, Output>(job: Job<Input, Output, never>, input: Input): Promise<Delivery> {
    const turn = this.takeTurn();
    if (turn !== undefined) await turn;
    const began = this.seconds();
    try {
      return { outputs: [await this.runHere(job, input)], seconds: this.seconds() - began };
    } catch (error) {
      return { outputs: [], seconds: 0, failure: asRefusal(error) };
    }
  }

  private areMany(inputs: number): boolean {
    return inputs >= WORTH_A_WORKER.inputs && (inputs >= WITHOUT_SPARE_CORES.inputs || this.hasSpareCores());
  }

  private isWorthAWorker({ block }: { block?: LineBlock }, secondsSoFar: number, taken: number): boolean {
    if (block?.range) return block.range.fileSize >= WORTH_A_WORKER.bytes || secondsSoFar > 2 * WORTH_A_WORKER.seconds;
    if (secondsSoFar <= WORTH_A_WORKER.seconds) return false;
    const { seconds, trial, secondsEach } = WITHOUT_SPARE_CORES;
    const mayBeSmall = !block && secondsSoFar < Math.min(seconds, Math.max(trial, taken * secondsEach));
    return !mayBeSmall || this.hasSpareCores();
  }

  private freeThread(): Thread | undefined {
    let free: Thread | undefined;
    let least = this.workersOnly ? Number.POSITIVE_INFINITY : ORDERS_AHEAD;
    for (const thread of this.threads ?? []) {
      const backlog = thread.backlog();
      if (thread.isReady && backlog < least) [free, least] = [thread, backlog];
    }
    return free;
  }
}

function order(thread: Thread, job: string, messages: unknown[]): Slot {
  const slot: Slot = {};
  slot.arrived = new Promise((resolve) => {
    thread.send({ job, messages }, (delivery) => {
      slot.delivery = delivery;
      resolve();
    });
  });
  return slot;
}

/** A failure surfaces in its input's turn, so it is the same one however the work was spread. */
async function take(slot: Slot): Promise<Delivery> {
  if (!slot.delivery) await slot.arrived;
  const { failure } = slot.delivery!;
  if (failure) throw new Refusal(failure.code, failure.message, failure.place);
  return slot.delivery!;
}
