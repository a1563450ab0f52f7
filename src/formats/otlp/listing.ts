/** Lists the actions. Their content may be most of the file, so what does not fit in memory is read again. */
import type { Action } from "../../evidence/action.js";
import type { CallNote, Contents } from "./notes.js";
import type { BlockSpans } from "./read-block.js";

/** How many characters of arguments and results are held at a time. */
export const HELD_CONTENT: number = 32 << 20;
const BATCH = 512;

/** The calls to list, by their place in the list. */
export interface Listed {
  length: number;
  /** The number of the note that has its content. */
  sourceOf(at: number): number;
  firstNoteFrom(line: number): number;
  sizeOf(note: number): number;
  make(at: number, contents: Contents | undefined): Action;
}

export function* fromMemory(calls: Listed, contents: ReadonlyMap<number, Contents> | undefined): Generator<Action[]> {
  for (let first = 0; first < calls.length; first += BATCH) {
    const length = Math.min(BATCH, calls.length - first);
    yield Array.from({ length }, (_, at) => calls.make(first + at, contents?.get(calls.sourceOf(first + at))));
  }
}

/** At most so many calls are awaited, whatever their size. */
const WIDEST_WINDOW = 100_000;

/**
 * Each reading gives the same notes in the same order. A file is nearly in the order of its calls, so one more
 * reading is enough unless a call comes more than `held` characters before its turn.
 */
export async function* fromFile(
  calls: Listed,
  readAgain: () => AsyncIterable<BlockSpans>,
  held: number,
): AsyncGenerator<Action[]> {
  const window = new Map<number, Contents | undefined>();
  let [next, end, size] = [0, 0, 0];
  const widen = (): void => {
    for (; end < calls.length && (end === next || (size < held && end - next < WIDEST_WINDOW)); end++) {
      window.set(calls.sourceOf(end), undefined);
      size += calls.sizeOf(calls.sourceOf(end));
    }
  };
  widen();
  while (next < calls.length) {
    let number = 0;
    // Each reading goes to the end, where its hash is compared with the first one's.
    for await (const { notes, firstLine } of readAgain()) {
      if (firstLine !== undefined) number = calls.firstNoteFrom(firstLine);
      let ready: Action[] = [];
      for (const note of notes) {
        if (window.has(number)) window.set(number, (note as CallNote).contents ?? {});
        number++;
        while (next < calls.length && window.get(calls.sourceOf(next))) {
          const source = calls.sourceOf(next);
          ready.push(calls.make(next++, window.get(source)));
          window.delete(source);
          size -= calls.sizeOf(source);
          widen();
          if (ready.length < BATCH) continue;
          yield ready;
          ready = [];
        }
      }
      if (ready.length > 0) yield ready;
    }
  }
}
