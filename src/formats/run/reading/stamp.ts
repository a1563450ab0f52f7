import { newView, type Span } from "../../../json/bytes.js";
import { type Link, stringOf } from "../links.js";

/** A `Link` in strings: to quote in a finding, and to pass between threads. */
export interface Stamp {
  statedHash: string;
  computedHash: string;
  previousHash: string;
  sequence: number;
  runId: string;
  timestamp: string;
  /** Only where it is not the run id and the sequence. */
  wrongEventId?: string;
  /** What was hashed; only where that is not what the stated hash is of. */
  hashed?: string;
}

export function stampOf(link: Link): Stamp {
  return {
    statedHash: stringOf(link.statedHash),
    computedHash: stringOf(link.computedHash),
    previousHash: stringOf(link.previousHash),
    sequence: link.sequence,
    runId: stringOf(link.runId),
    timestamp: stringOf(link.timestamp),
  };
}

const encoder: TextEncoder = new TextEncoder();

export function spanOf(text: string): Span {
  const spelled = JSON.stringify(text);
  const view = newView(3 * spelled.length);
  const { written } = encoder.encodeInto(spelled, new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
  return { view, start: 0, end: written };
}

export function isIntact({ statedHash, computedHash }: Stamp): boolean {
  return statedHash === computedHash;
}

export function linkOf(stamp: Stamp): Link {
  const statedHash = spanOf(stamp.statedHash);
  return {
    sequence: stamp.sequence,
    isIntact: isIntact(stamp),
    hasOwnId: stamp.wrongEventId === undefined,
    statedHash,
    computedHash: isIntact(stamp) ? statedHash : spanOf(stamp.computedHash),
    previousHash: spanOf(stamp.previousHash),
    runId: spanOf(stamp.runId),
    timestamp: spanOf(stamp.timestamp),
  };
}
