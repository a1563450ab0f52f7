import type { Dropped } from "./messages.js";

async function childrenOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const children: FileSystemEntry[] = [];
  // A reader hands over a hundred entries at a time.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return children;
    children.push(...batch);
  }
}

async function filesUnder(entry: FileSystemEntry): Promise<Dropped[]> {
  if (entry.isDirectory)
    return (await Promise.all((await childrenOf(entry as FileSystemDirectoryEntry)).map(filesUnder))).flat();
  const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
  return [{ path: entry.fullPath.slice(1), file }];
}

async function filesOfHandle(handle: FileSystemHandle, folder: string): Promise<Dropped[]> {
  const path = folder + handle.name;
  if (handle.kind === "file") return [{ path, file: await (handle as FileSystemFileHandle).getFile() }];
  const children: Promise<Dropped[]>[] = [];
  for await (const child of (handle as FileSystemDirectoryHandle).values())
    children.push(filesOfHandle(child, `${path}/`));
  return (await Promise.all(children)).flat();
}

/** Chromium cannot read a folder's entries from a file:// page, and only Chromium has handles. */
async function filesOfItem(
  item: DataTransferItem & { getAsFileSystemHandle?(): Promise<FileSystemHandle> },
): Promise<Dropped[]> {
  const entry = item.webkitGetAsEntry();
  if (entry?.isDirectory)
    return item.getAsFileSystemHandle ? filesOfHandle(await item.getAsFileSystemHandle(), "") : filesUnder(entry);
  const file = item.getAsFile();
  return file ? [{ path: file.name, file }] : [];
}

/** Call during the drop event: its items are gone afterwards. */
export async function droppedFiles({ items }: DataTransfer): Promise<Dropped[]> {
  return (await Promise.all([...items].map(filesOfItem))).flat();
}

export function chosenFiles(files: FileList | null): Dropped[] {
  return [...(files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}
