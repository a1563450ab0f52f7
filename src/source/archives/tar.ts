import { LIMITS } from "../../report/limits.js";
import { brief } from "../../report/phrases.js";
import { Refusal } from "../../report/refusal.js";
import { MemoryTree } from "../memory-tree.js";
import { bytesFile, collect, type EvidenceFile, HEAD_SIZE, type Tree } from "../tree.js";
import { ChunkReader } from "./chunk-reader.js";
import { EntryFile } from "./entry-file.js";
import { damaged, type Expansion } from "./expansion.js";
import { nameOf } from "./names.js";
import { tarEntries } from "./tar-entries.js";

/** Its content is held. Only a log can be larger than a document, and that is read from the archive again. */
class TarFile extends EntryFile {
  constructor(
    name: string,
    readonly content: Uint8Array | { archive: EvidenceFile; offset: number; length: number },
    expansion: Expansion,
  ) {
    super(name, content.length, expansion);
  }

  get isSequential(): boolean | undefined {
    return "archive" in this.content && this.content.archive.isSequential;
  }

  atHand(): Uint8Array | undefined {
    return "archive" in this.content || this.size() >= HEAD_SIZE ? undefined : this.content;
  }

  chunks(start = 0, end: number = this.size()): AsyncIterable<Uint8Array> {
    const { content } = this;
    const stop = Math.min(end, content.length);
    if ("archive" in content) return content.archive.chunks(content.offset + start, content.offset + stop);
    return bytesFile(this.name, content).chunks(start, stop);
  }

  protected async whole(): Promise<Uint8Array> {
    return "archive" in this.content ? collect(this.chunks(), this.name, this.size()) : this.content;
  }
}

/** A hard link is one more name for an earlier entry. */
function addHardLink(tree: MemoryTree, name: string, target: string, archive: string, expansion: Expansion): void {
  const original = tree.find(target);
  if (!original?.file) {
    const problem = `is a hard link to ${brief(target)}, which the archive does not hold; pack it again`;
    throw new Refusal("input.unreadable", `${brief(name)} in ${archive} ${problem}`);
  }
  // tar links a file that it was given twice to itself.
  if (tree.find(name) === original) return;
  expansion.grow(original.file.size());
  tree.add(name, original.kind, new TarFile(name, (original.file as TarFile).content, expansion));
}

export async function openTar(archive: EvidenceFile, expansion: Expansion): Promise<Tree> {
  const tree = new MemoryTree(archive.name);
  const reader = new ChunkReader(archive.chunks());
  try {
    for await (const { name, kind, size, target } of tarEntries(reader, archive.name, expansion)) {
      if (kind === "hard link") {
        addHardLink(tree, name, nameOf(target, archive.name), archive.name, expansion);
      } else if (kind !== "file") {
        tree.add(name, kind, new TarFile(name, new Uint8Array(target), expansion));
      } else if (size > LIMITS.document) {
        tree.add(name, kind, new TarFile(name, { archive, offset: reader.position, length: size }, expansion));
      } else {
        expansion.hold(size);
        tree.add(name, kind, new TarFile(name, await reader.take(size), expansion));
      }
    }
  } catch (error) {
    throw damaged(archive.name, error);
  } finally {
    await reader.close();
  }
  return tree;
}
