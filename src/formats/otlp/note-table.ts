import { Column, Shapes, Texts } from "./columns.js";
import type { CallNote, Contents, Note } from "./notes.js";
import type { SpanTable } from "./span-table.js";

/** These are in columns of their own, or are not kept. */
const PARTICULARS: ReadonlySet<string> = new Set(["time", "row", "id", "fingerprint", "contents", "size"]);

/** Every note of a file, by its number. Their contents are kept only while all of them fit. */
export class NoteTable {
  readonly row: Column = new Column(Int32Array);
  readonly contentSize: Column = new Column(Int32Array);
  contents: Map<number, Contents> | undefined = new Map();
  private readonly shapes: Shapes<Note & { isAtEnd?: boolean }> = new Shapes(PARTICULARS);
  private readonly ids: Texts = new Texts();
  private readonly fingerprint: Column = new Column(Int32Array);

  constructor(
    private readonly spans: SpanTable,
    /** How many characters of content there is room for. */
    private room: number,
  ) {}

  get size(): number {
    return this.row.size;
  }

  add(note: Note): void {
    const { time, row, id, fingerprint = 0, contents, size = 0 } = note as Note & Partial<CallNote>;
    this.room -= size;
    if (this.room < 0) this.contents = undefined;
    if (size > 0) this.contents?.set(this.size, contents!);
    this.shapes.push(time === this.spans.start.at(row) ? note : { ...note, isAtEnd: true });
    this.row.push(row);
    this.ids.push(id);
    this.fingerprint.push(fingerprint);
    this.contentSize.push(size);
  }

  lineOf(number: number): number {
    return this.spans.line.at(this.row.at(number));
  }

  /** Without its contents. */
  at(number: number): Note {
    const shape = this.shapes.at(number);
    const row = this.row.at(number);
    const time = (shape.isAtEnd ? this.spans.end : this.spans.start).at(row);
    const fingerprint = this.fingerprint.at(number) || undefined;
    return Object.assign({ number, row, time, id: this.ids.at(number), fingerprint }, shape) as Note;
  }
}
