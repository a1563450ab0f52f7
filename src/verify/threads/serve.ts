/** A worker's side of `Thread`. */
import type { Job } from "../../host/jobs.js";
import { asRefusal } from "../../report/refusal.js";
import { FORMATS } from "../catalogue.js";
import type { Spreader } from "./spreader.js";
import { type Delivery, type Order, READY } from "./thread.js";
import { fromMessage } from "./transfer.js";

/** The job `name:argument` is loaded by its name, with its argument. */
export type JobLoaders = Record<string, (argument: string) => Promise<Job<never, unknown, never>>>;

/** Returns what takes the orders. It knows the jobs of `own`, and those of every format. */
export function serve(own: JobLoaders, session: Spreader, post: (delivery: Delivery) => void): (order: Order) => void {
  const jobs: JobLoaders = Object.assign({}, own, ...FORMATS.map((format) => format.jobs));

  async function fulfil({ job: named, messages }: Order): Promise<void> {
    const [name, argument = ""] = named.split(":");
    const delivery: Delivery = { outputs: [], seconds: 0 };
    try {
      const job = await jobs[name!]!(argument);
      const began = session.seconds();
      for (const message of messages)
        delivery.outputs.push(await session.runHere(job, fromMessage(message as object, session.sharedTree) as never));
      delivery.seconds = session.seconds() - began;
    } catch (error) {
      const { code, message, place } = asRefusal(error);
      delivery.failure = { code, message, place };
    }
    post(delivery);
  }

  let latest: Promise<void> = Promise.resolve();
  post(READY);
  return (order) => {
    latest = latest.then(() => fulfil(order));
  };
}
