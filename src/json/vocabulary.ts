import { encodeText, type Span, sameText, viewOf } from "./bytes.js";

export const UNKNOWN_WORD = -1;

/** Recognises a fixed set of ASCII strings in canonical bytes without decoding them. */
export class Vocabulary {
  private readonly spellings: DataView;
  private readonly starts: number[] = [];
  /** Words of one length form a chain through `nextOfLength`. */
  private readonly firstOfLength: Int8Array = new Int8Array(64).fill(UNKNOWN_WORD);
  private readonly nextOfLength: number[] = [];

  constructor(words: readonly string[]) {
    let spellings = "";
    words.forEach((word, index) => {
      this.starts.push(spellings.length);
      this.nextOfLength.push(this.firstOfLength[word.length + 2]!);
      this.firstOfLength[word.length + 2] = index;
      spellings += `"${word}"`;
    });
    this.spellings = viewOf(encodeText(spellings));
  }

  /** The index of the word that `start..end` spells, quotes included. */
  find(view: DataView, start: number, end: number): number {
    const length = end - start;
    if (length >= 64) return UNKNOWN_WORD;
    let index = this.firstOfLength[length]!;
    while (index !== UNKNOWN_WORD && !sameText(view, start, this.spellings, this.starts[index]!, length)) {
      index = this.nextOfLength[index]!;
    }
    return index;
  }

  findSpan(span: Span): number {
    return this.find(span.view, span.start, span.end);
  }
}
