/** Spreads the page's work over a worker for each core. */
import type { Host } from "../../host/host.js";
import type { Job } from "../../host/jobs.js";
import type { Root } from "../../source/folders.js";
import { joinPath, type LineBlock, type Package, type Tree } from "../../source/tree.js";
import type { MemoryFiles } from "../../verify/memory-files.js";
import type { Session, Settings } from "../../verify/settings.js";
import { serve } from "../../verify/threads/serve.js";
import { MOST_JOBS_BY_DEFAULT, Spreader } from "../../verify/threads/spreader.js";
import { type Delivery, type Order, Thread } from "../../verify/threads/thread.js";
import { verifyJob } from "../../verify/verification.js";
import { WEB_HOST } from "../host.js";
import { type Placed, treeOf } from "./given-files.js";
import { type Errand, pageJob } from "./task.js";

/** A browser hands over a worker's answers only between turns, and that worker waits for its next order. */
const TURN_SECONDS = 0.004;
/** Held here, so that it is not collected while all that waits on it hangs from its own listener. */
const TURNS: MessageChannel = new MessageChannel();
/** Each helper compiles the whole verifier, so a check that is over sooner gets none. */
const WORTH_HELPERS_SECONDS = 0.15;

/** All that another worker needs to take a share. */
export interface Setup {
  type: "help";
  roots: Placed[];
  settings: Settings;
  errand: Errand;
  /** For each of the reader's keys: the paths in the evidence of the same file. */
  twins: Map<string, string[]>;
}

interface Help {
  delivery: Delivery;
  /** Since its last delivery. */
  bytesRead: number;
}

class Helper extends Thread {
  private readonly worker: Worker;

  constructor(setup: Setup, { scriptUrl, onRead }: Leader) {
    super();
    this.worker = new Worker(scriptUrl);
    this.worker.onmessage = ({ data }: MessageEvent<Help>): void => {
      onRead(data.bytesRead);
      this.receive(data.delivery);
    };
    this.worker.onerror = (event): void => {
      event.preventDefault();
      this.die(event.message);
    };
    this.worker.onmessageerror = (): void => this.die("its answer could not be read");
    this.worker.postMessage(setup);
  }

  close(): void {
    this.worker.terminate();
  }

  protected post(order: Order): void {
    // A block in a message is already a copy, so it is handed over and not copied again.
    const blocks = (order.messages as { block?: LineBlock }[]).flatMap(({ block }) => block?.bytes?.buffer ?? []);
    this.worker.postMessage(order, blocks);
  }
}

/** What only the worker that answers has. */
export interface Leader {
  scriptUrl: string;
  onRead(bytes: number): void;
  onSubject(): void;
}

export class WebSession extends Spreader implements Session {
  readonly host: Host = WEB_HOST;
  readonly settings: Settings;
  readonly sharedTree: Tree;
  private readonly began: number = this.seconds();
  private lastTurn = 0;

  /** Without a `leader`, this is itself a helper, and starts none. */
  constructor(
    private readonly setup: Setup,
    private readonly files: MemoryFiles,
    private readonly leader?: Leader,
  ) {
    super();
    this.settings = setup.settings;
    this.sharedTree = files.tree;
  }

  readonly progress: Session["progress"] = (unit) => {
    if (unit === "subjects") this.leader?.onSubject();
  };

  liesInside(file: string, { tree, base, files }: Package): boolean {
    const twins = tree === this.sharedTree ? this.setup.twins.get(file) : undefined;
    return twins?.some((twin) => files.some((name) => joinPath(base, name) === twin)) ?? false;
  }

  rootAt(path: string): Root {
    return this.files.root(path);
  }

  seconds(): number {
    return performance.now() / 1000;
  }

  runHere<Input, Output>(job: Job<Input, Output, this>, input: Input): Output | Promise<Output> {
    return job.run(input, this);
  }

  /** By a message, since a timer is slowed down in a tab that is not shown. */
  protected takeTurn(): Promise<unknown> | undefined {
    if (!this.threads?.length || this.seconds() - this.lastTurn <= TURN_SECONDS) return undefined;
    this.lastTurn = this.seconds();
    return new Promise((resolve) => {
      TURNS.port1.addEventListener("message", resolve, { once: true });
      TURNS.port1.start();
      TURNS.port2.postMessage(undefined);
    });
  }

  protected async startWorkers(): Promise<void> {
    const { setup, leader } = this;
    if (this.seconds() - this.began < WORTH_HELPERS_SECONDS) return;
    const helpers = leader ? Math.min(navigator.hardwareConcurrency, MOST_JOBS_BY_DEFAULT) - 1 : 0;
    this.threads ??= Array.from({ length: helpers }, () => new Helper(setup, leader!));
  }
}

/** Makes this worker a helper. Returns what takes its orders. */
export function help(setup: Setup): (order: Order) => void {
  let bytesRead = 0;
  const files = treeOf(setup.roots, (bytes) => {
    bytesRead += bytes;
  });
  return serve(
    { page: async (groups) => pageJob(setup.errand, groups), [verifyJob.name]: async () => verifyJob },
    new WebSession(setup, files),
    (delivery) => {
      postMessage({ delivery, bytesRead } satisfies Help);
      bytesRead = 0;
    },
  );
}
