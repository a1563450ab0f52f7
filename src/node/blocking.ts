import { errorCode } from "./errors.js";

/** Retries a read or write that a non-blocking pipe is not ready for. Node's streams would cost a tenth of start-up. */
export function whenReady(attempt: () => number): number {
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (errorCode(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}
