import type { Host } from "../../host/host.js";
import { getOrAdd } from "../../report/collections.js";
import { Refusal } from "../../report/refusal.js";
import { packageOf, type Root } from "../../source/folders.js";
import { byName, type Entry, lastName } from "../../source/tree.js";
import { claimFolder } from "../search/claim.js";

function parentOf({ path }: Root): string {
  const cut = path.lastIndexOf("/");
  return cut < 0 ? "." : path.slice(0, Math.max(cut, 1));
}

function nameOf({ path }: Root): string {
  return lastName(path);
}

function entryOf(root: Root): Entry[] {
  try {
    return /^\.{0,2}$/.test(nameOf(root)) ? [] : [{ name: nameOf(root), kind: root.isFolder() ? "folder" : "file" }];
  } catch {
    // Its own search says why it cannot be read.
    return [];
  }
}

/** The names among `siblings` that are one subject: its members, and the files of its own that lie beside them. */
async function namesOfOne(parent: string, siblings: readonly Root[], host: Host): Promise<Set<string> | undefined> {
  const { tree } = siblings[0]!;
  const entries = siblings.flatMap(entryOf).sort(byName);
  if (!entries.some(({ kind }) => kind === "folder")) return undefined;
  const claimed = await claimFolder({ key: "", entries, pack: packageOf(tree, parent, entries), host }, false).catch(
    () => undefined,
  );
  if (!claimed || claimed instanceof Refusal || !claimed.claim.members) return undefined;
  const { members, owns } = claimed.claim;
  // A search follows no link, but one that the reader names is followed.
  const links = new Set(tree.list(parent).flatMap(({ name, kind }) => (kind === "link" ? name : [])));
  const names = [...members, ...entries.flatMap(({ name }) => (owns?.(name) ? name : []))];
  return names.length > 1 && !names.some((name) => links.has(name)) ? new Set(names) : undefined;
}

/** Members of one subject that were given one by one, as by `dir/*`, become that subject, and are judged together. */
export async function joinSiblings(roots: readonly Root[], host: Host): Promise<Root[]> {
  const families = new Map<string, Root[]>();
  for (const root of roots) getOrAdd(families, parentOf(root), (): Root[] => []).push(root);
  const replaced = new Map<Root, Root[]>();
  for (const [parent, siblings] of families) {
    const only = siblings.length > 1 && (await namesOfOne(parent, siblings, host).catch(() => undefined));
    if (!only) continue;
    const [first, ...others] = siblings.filter((root) => only.has(nameOf(root)));
    replaced.set(first!, [{ tree: first!.tree, path: parent, isFolder: () => true, only }]);
    for (const root of others) replaced.set(root, []);
  }
  return roots.flatMap((root) => replaced.get(root) ?? root);
}
