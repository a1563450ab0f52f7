import { Byte, copyText, doubled, PADDING, viewOf } from "./bytes.js";
import { compareKeys } from "./strings.js";

/** The columns of one object member in `Canonical.members`. `Next` is the member after its own nested ones. */
export const enum Member {
  Key,
  Value,
  End,
  Next,
  Size,
}

const FEW_MEMBERS = 24;
const CACHED_PREFIXES = 4096;

/** What the scanner writes: canonical bytes, and where the members of the outer objects lie in them. */
export class Canonical {
  bytes: Uint8Array = new Uint8Array(0);
  view: DataView = viewOf(this.bytes);
  length = 0;
  members: Int32Array = new Int32Array(64 * Member.Size);
  membersEnd = 0;
  private order: Int32Array = new Int32Array(FEW_MEMBERS);
  private prefixes: (Uint8Array | undefined)[] = [];

  /** Makes room for `size` bytes, keeping the first `keep`. */
  reserve(size: number, keep: number): void {
    if (size + PADDING <= this.bytes.length) return;
    const larger = new Uint8Array(2 * size + PADDING);
    larger.set(this.bytes.subarray(0, keep));
    this.bytes = larger;
    this.view = viewOf(larger);
    this.prefixes = new Array(CACHED_PREFIXES).fill(undefined);
  }

  growMembers(): void {
    this.members = new Int32Array(this.members.length * 8);
  }

  /** The canonical bytes. Views are reused by length: making one costs a tenth of hashing a line. */
  content(): Uint8Array {
    if (this.length >= CACHED_PREFIXES) return this.bytes.subarray(0, this.length);
    this.prefixes[this.length] ??= this.bytes.subarray(0, this.length);
    return this.prefixes[this.length]!;
  }

  /**
   * Puts the members `first..end` of an object whose bytes stop at `stop` into key order, using `spare` onwards as
   * scratch space. Returns false if two keys are equal.
   */
  sortMembers(first: number, end: number, stop: number, spare: number): boolean {
    const { members, bytes, view } = this;
    const count = this.orderByKey(first, end);
    const order = this.order;
    for (let n = 1; n < count; n++) {
      if (compareKeys(bytes, members[order[n - 1]!]!, members[order[n]!]!) === 0) return false;
    }
    const start = members[first + Member.Key]!;
    bytes.copyWithin(spare, start, stop);
    let at = start;
    for (let n = 0; n < count; n++) {
      const member = order[n]!;
      const from = members[member + Member.Key]!;
      const length = members[member + Member.End]! - from;
      copyText(view, spare + from - start, view, at, length);
      this.shift(member, at - from);
      at += length;
      bytes[at++] = Byte.Comma;
    }
    return true;
  }

  /** Takes a top-level member out of the content. Its value stays readable, parked behind the content. */
  detach(member: number): void {
    const key = this.members[member + Member.Key]!;
    const value = this.members[member + Member.Value]!;
    const end = this.members[member + Member.End]!;
    const parked = this.length + 4;
    this.reserve(parked + end - value, this.length);
    const { view, members } = this;
    copyText(view, value, view, parked, end - value);
    // The comma that goes is the one before the member or, for the first of several, the one after it.
    const from = key > 1 ? key - 1 : key;
    const to = key === 1 && end + 1 < this.length ? end + 1 : end;
    copyText(view, to, view, from, this.length - to);
    this.length -= to - from;
    for (let other = 0; other < this.membersEnd; other = members[other + Member.Next]!) {
      if (members[other + Member.Key]! > key) this.shift(other, from - to);
    }
    members[member + Member.Value] = parked;
    members[member + Member.End] = parked + end - value;
  }

  private shift(member: number, by: number): void {
    const members = this.members;
    for (let at = member, end = members[member + Member.Next]!; at < end; at += Member.Size) {
      members[at + Member.Key]! += by;
      members[at + Member.Value]! += by;
      members[at + Member.End]! += by;
    }
  }

  private orderByKey(first: number, end: number): number {
    const { members, bytes } = this;
    let count = 0;
    for (let member = first; member < end; member = members[member + Member.Next]!) {
      if (count === this.order.length) this.order = doubled(this.order);
      this.order[count++] = member;
    }
    const order = this.order;
    if (count > FEW_MEMBERS) {
      order.subarray(0, count).sort((a, b) => compareKeys(bytes, members[a]!, members[b]!));
      return count;
    }
    // The built-in sort costs more to start than inserting a few members does.
    for (let n = 1; n < count; n++) {
      const member = order[n]!;
      let at = n;
      for (; at > 0 && compareKeys(bytes, members[order[at - 1]!]!, members[member]!) > 0; at--) {
        order[at] = order[at - 1]!;
      }
      order[at] = member;
    }
    return count;
  }
}
