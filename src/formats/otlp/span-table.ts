import { doubled } from "../../json/bytes.js";
import { Column, Names, NONE } from "./columns.js";
import type { Role } from "./producers.js";
import type { Row } from "./read-block.js";

/** Every span of a file, by its row: its place in the file, counted from 0. */
export class SpanTable {
  readonly traces: Names = new Names();
  readonly names: Names = new Names();
  readonly id: Column<bigint> = new Column(BigUint64Array);
  readonly parentId: Column<bigint> = new Column(BigUint64Array);
  readonly start: Column = new Column(Float64Array);
  readonly end: Column = new Column(Float64Array);
  readonly digest: Column = new Column(Int32Array);
  readonly line: Column = new Column(Int32Array);
  readonly role: Column<Role> = new Column(Int32Array);
  /** These two are numbers in `names`. */
  readonly conversation: Column = new Column(Int32Array);
  readonly agent: Column = new Column(Int32Array);
  /** The spans of one trace form a chain, from its last one back. */
  private readonly previous: Column = new Column(Int32Array);
  private lastOfTrace: Int32Array = new Int32Array(16);

  get size(): number {
    return this.start.size;
  }

  add(span: Row): void {
    const known = this.traces.size;
    const trace = this.traces.numberOf(span.traceId);
    if (trace === this.lastOfTrace.length) this.lastOfTrace = doubled(this.lastOfTrace);
    this.previous.push(trace < known ? this.lastOfTrace[trace]! : NONE);
    this.lastOfTrace[trace] = this.size;
    this.id.push(span.id);
    this.parentId.push(span.parentId);
    this.start.push(span.start);
    this.end.push(span.end);
    this.digest.push(span.digest);
    this.line.push(span.line);
    this.role.push(span.role);
    this.conversation.push(this.names.numberOf(span.conversation));
    this.agent.push(this.names.numberOf(span.agent));
  }

  /** In the file's order. */
  rowsOf(trace: number): number[] {
    const rows: number[] = [];
    for (let row = this.lastOfTrace[trace]!; row !== NONE; row = this.previous.at(row)) rows.push(row);
    return rows.reverse();
  }

  /** `key` is a conversation's number in `names`, or else `~trace`. */
  sessionName(key: number): string {
    return key >= 0 ? this.names.at(key)! : this.traces.at(~key)!;
  }

  /** Frees what only the making of the trees needs. */
  forgetLinks(): void {
    for (const column of [this.id, this.parentId, this.digest, this.conversation, this.agent, this.previous])
      column.clear();
    this.lastOfTrace = new Int32Array(0);
    this.traces.close();
    this.names.close();
  }
}
