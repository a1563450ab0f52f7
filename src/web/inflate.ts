/** A browser's own decompressor takes long to start, and reads only the first member of a gzip file. */
import {
  Z_BUF_ERROR,
  Z_FINISH,
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  ZStream,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
} from "pako";
import { DATA_AFTER_END, unpaddedLength } from "../source/archives/padding.js";
import { CHUNK_SIZE } from "../source/tree.js";

/** zlib takes the format together with the size of the window. */
const [RAW, GZIP] = [-15, 15 + 16];
const CUT_SHORT = "unexpected end of file";

function streamFor(format: number): ZStream {
  const stream = new ZStream();
  zlibInflateInit2(stream, format);
  return stream;
}

/** Whether the data's end was reached. */
function advance(stream: ZStream, flush: typeof Z_FINISH | typeof Z_NO_FLUSH): boolean {
  const status = zlibInflate(stream, flush);
  if (status === Z_OK || status === Z_BUF_ERROR || status === Z_STREAM_END) return status === Z_STREAM_END;
  // What follows a member is taken for another member's header.
  throw new Error(stream.msg === "incorrect header check" ? DATA_AFTER_END : stream.msg);
}

const ENTRIES: ZStream = streamFor(RAW);

export function inflate(input: Uint8Array, size: number): Uint8Array {
  const output = new Uint8Array(size);
  zlibInflateReset(ENTRIES);
  Object.assign(ENTRIES, { input, next_in: 0, avail_in: input.length, output, next_out: 0, avail_out: size });
  if (!advance(ENTRIES, Z_FINISH)) throw new Error("an entry does not inflate to its size");
  if (ENTRIES.avail_in > 0) throw new Error(DATA_AFTER_END);
  return output.subarray(0, ENTRIES.next_out);
}

export async function* gunzip(
  chunks: AsyncIterable<Uint8Array>,
  size: number = CHUNK_SIZE,
): AsyncGenerator<Uint8Array> {
  const stream = streamFor(GZIP);
  let [isWhole, isPadded] = [false, false];
  for await (const input of chunks) {
    Object.assign(stream, { input, next_in: 0, avail_in: input.length });
    // Output that fills its buffer may have more behind it.
    for (let isFull = false; stream.avail_in > 0 || (isFull && !isWhole); isFull = stream.avail_out === 0) {
      isPadded ||= isWhole && input[stream.next_in] === 0;
      if (isPadded && unpaddedLength(input) > stream.next_in) throw new Error(DATA_AFTER_END);
      if (isPadded) break;
      if (isWhole) zlibInflateReset(stream);
      if (stream.avail_out === 0) Object.assign(stream, { output: new Uint8Array(size), next_out: 0, avail_out: size });
      const start = stream.next_out;
      isWhole = advance(stream, Z_NO_FLUSH);
      if (stream.next_out > start) yield stream.output.subarray(start, stream.next_out);
    }
  }
  if (!isWhole) throw new Error(CUT_SHORT);
}
