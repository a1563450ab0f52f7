/** How a job's input gets to another thread, and is made whole there. */
import { MemoryTree } from "../../source/memory-tree.js";
import { packagingOf } from "../../source/packaging.js";
import { bytesFile, type Entry, joinPath, type LineBlock, type Tree } from "../../source/tree.js";

/** Past these, a part of an archive stays on the thread that has the archive. */
const LARGEST_COPY = { bytes: 4 << 20, files: 256 } as const;

/** Any plain data. It may hold a block of a file, or a part of a tree: `base`, or the folders `names` in it. */
interface Input {
  block?: LineBlock;
  tree?: Tree;
  base?: string;
  kind?: Entry["kind"];
  names?: readonly string[];
  nesting?: unknown;
}

/** The files of a part of an archive, end to end. */
interface Copy {
  paths: string[];
  folders: string[];
  ends: number[];
  bytes: Uint8Array;
}

/** Without a copy, `tree` is the one that all threads share. */
type Message = Omit<Input, "tree"> & { tree?: Copy | "shared" };

/** Whether everything below the folders is a plain file or folder, and there is little of it. */
function listInto({ paths, folders }: Pick<Copy, "paths" | "folders">, tree: Tree): boolean {
  for (const folder of folders) {
    for (const { name, kind } of tree.list(folder)) {
      if ((kind !== "file" && kind !== "folder") || paths.length + folders.length > LARGEST_COPY.files) return false;
      (kind === "file" ? paths : folders).push(joinPath(folder, name));
    }
  }
  return true;
}

async function copyOf(tree: Tree, { base, kind = "folder", names = [""] }: Input): Promise<Copy | undefined> {
  if (kind !== "file" && kind !== "folder") return undefined;
  const tops = names.map((name) => joinPath(base!, name));
  const listed = kind === "file" ? { paths: tops, folders: [] } : { paths: [], folders: tops };
  if (base!.startsWith("/") || !listInto(listed, tree)) return undefined;
  const files = listed.paths.map((path) => tree.file(path));
  const size = files.reduce((sum, file) => sum + file.size(), 0);
  if (size > LARGEST_COPY.bytes || files.some(({ isSequential }) => isSequential)) return undefined;
  const copy: Copy = { ...listed, ends: [], bytes: new Uint8Array(size) };
  for (const file of files) {
    const start = copy.ends.at(-1) ?? 0;
    const bytes = file.atHand?.() ?? (await file.read(LARGEST_COPY.bytes));
    // What it unpacks to counts towards its archive's limit, which only this thread can keep.
    if (file.unpacksTo && packagingOf(bytes)?.kind === "gzip") return undefined;
    copy.bytes.set(bytes, start);
    copy.ends.push(start + bytes.length);
  }
  return copy;
}

function treeOf({ paths, folders, ends, bytes }: Copy): Tree {
  const tree = new MemoryTree("An archive");
  for (const folder of folders) tree.add(folder, "folder");
  for (const [at, path] of paths.entries())
    tree.add(path, "file", bytesFile(path, bytes.subarray(ends[at - 1] ?? 0, ends[at])));
  return tree;
}

/** Undefined for an input that must stay on this thread. */
export function toMessage(input: Input, shared: Tree): Message | undefined | Promise<Message | undefined> {
  const { block, tree } = input;
  // A view would be posted with the whole buffer behind it.
  if (block?.bytes) return { ...input, block: { ...block, bytes: new Uint8Array(block.bytes) } } as Message;
  if (!tree) return input as Message;
  if (tree === shared) return { ...input, tree: "shared" };
  // What cannot be read stays here, where its check reports it.
  return copyOf(tree, input).then(
    (copy) => copy && { ...input, tree: copy },
    () => undefined,
  );
}

export function fromMessage(message: Message, shared: Tree): Input {
  const { tree } = message;
  return Object.assign(message, tree && { tree: tree === "shared" ? shared : treeOf(tree) }) as Input;
}
