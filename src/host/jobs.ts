import type { Host } from "./host.js";

/** A piece of work whose input and output are plain data, so that any thread can do it. */
export interface Job<Input, Output, Given extends Workplace = Workplace> {
  name: string;
  run(input: Input, workplace: Given): Output | Promise<Output>;
}

export interface Workplace {
  host: Host;
  /** Does a job for each input, on whichever threads there are, and yields the outputs in the inputs' order. */
  spread<Input, Output>(
    job: Job<Input, Output, this>,
    inputs: Iterable<Input> | AsyncIterable<Input>,
  ): AsyncIterable<Output>;
  /** Told about finished work: bytes of a log, subjects, or records. */
  progress(unit: ProgressUnit, amount: number): void;
}

export type ProgressUnit = "bytes" | "subjects" | "records";

/** `spread` on the calling thread alone. */
export async function* inOrder<Input, Output, Given extends Workplace>(
  job: Job<Input, Output, Given>,
  inputs: Iterable<Input> | AsyncIterable<Input>,
  workplace: Given,
): AsyncGenerator<Output> {
  for await (const input of inputs) yield await job.run(input, workplace);
}
