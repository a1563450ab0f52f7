import { decodeText } from "../json/bytes.js";
import { LIMITS } from "../report/limits.js";
import { brief, grouped } from "../report/phrases.js";
import { Refusal } from "../report/refusal.js";
import { byName, type Entry, type EvidenceFile, type Tree } from "./tree.js";

/** Linux's limits on a path, and on the links that one may pass through. */
const LONGEST_PATH = 4096;
const MOST_LINKS = 40;
const DEEPEST_PATH = 128;

export interface Node {
  kind: Entry["kind"];
  /** A file's content, or a link's text. */
  file?: EvidenceFile;
  children?: Map<string, Node>;
}

const ABSOLUTE: RegExp = /^([/\\]|[A-Za-z]:)/;

function partsOf(path: string): string[] {
  const parts = path.replaceAll("\\", "/").split("/");
  return parts.includes("") || parts.includes(".") ? parts.filter((part) => part !== "" && part !== ".") : parts;
}

/** A tree put together from names: an archive's entries, or files dropped on the page. */
export class MemoryTree implements Tree {
  private readonly root: Node = { kind: "folder", children: new Map() };
  private nodes = 0;

  /** `origin` is what refusals call this tree. */
  constructor(private readonly origin: string) {}

  /** Refuses a name that leaves the tree or is already taken: unpacked, such an archive would not be what we read. */
  add(name: string, kind: Entry["kind"], file?: EvidenceFile): void {
    const parts = this.safeParts(name);
    if (name.includes("\0") || (parts.length === 0 && kind !== "folder"))
      throw this.refusal("has a name that no file can have", name);
    let folder = this.root;
    for (const [depth, part] of parts.entries()) {
      const isFolder = kind === "folder" || depth < parts.length - 1;
      let node = folder.children!.get(part);
      if (node && !(isFolder && node.children))
        throw this.refusal("repeats a name, so it reads two ways", parts.slice(0, depth + 1).join("/"));
      if (!node) {
        // Folders that are only implied count too.
        if (++this.nodes > LIMITS.archiveEntries) throw this.pastLimit("entries", LIMITS.archiveEntries, name);
        node = isFolder ? { kind: "folder", children: new Map() } : { kind, file };
        folder.children!.set(part, node);
      }
      folder = node;
    }
  }

  /** What is at a path, following no link. */
  find(path: string): Node | undefined {
    let node: Node | undefined = this.root;
    for (const part of partsOf(path)) node = node?.children?.get(part);
    return node;
  }

  list(path: string): Entry[] {
    return Array.from(this.find(path)!.children!, ([name, { kind }]) => ({ name, kind })).sort(byName);
  }

  has(path: string): boolean {
    return this.find(path) !== undefined;
  }

  /** As the system would resolve it once unpacked. Links that go round in a circle lead to nothing inside either. */
  async targetOf(path: string): Promise<string | undefined> {
    const ahead = partsOf(path).reverse();
    const walked: { name: string; node?: Node }[] = [{ name: "", node: this.root }];
    for (let links = 0; ahead.length > 0; ) {
      const name = ahead.pop()!;
      const node = walked.at(-1)!.node?.children?.get(name);
      if (name === "..") {
        if (walked.length === 1) return undefined;
        walked.pop();
      } else if (node?.kind === "link") {
        if (++links > MOST_LINKS || !node.file || node.file.size() > LONGEST_PATH) return undefined;
        const text = decodeText(await node.file.read(LONGEST_PATH));
        if (ABSOLUTE.test(text)) return undefined;
        ahead.push(...partsOf(text).reverse());
      } else {
        walked.push({ name, node });
      }
    }
    return walked
      .slice(1)
      .map(({ name }) => name)
      .join("/");
  }

  file(path: string): EvidenceFile {
    return this.find(path)?.file as EvidenceFile;
  }

  private safeParts(name: string): string[] {
    if (name.length > LONGEST_PATH) throw this.pastLimit("characters in a path", LONGEST_PATH, name);
    const parts = partsOf(name);
    if (parts.length > DEEPEST_PATH) throw this.pastLimit("levels in a path", DEEPEST_PATH, name);
    if (ABSOLUTE.test(name) || parts.includes("..")) throw this.refusal("has a path that leaves it", name);
    return parts;
  }

  private pastLimit(what: string, limit: number, name: string): Refusal {
    const problem = `has more ${what} than the limit of ${grouped(limit)}`;
    return new Refusal("input.limit", `${this.origin} ${problem}: ${brief(name, 60)}`);
  }

  private refusal(problem: string, name: string): Refusal {
    return new Refusal("input.unreadable", `${this.origin} ${problem}: ${brief(name)}`);
  }
}
