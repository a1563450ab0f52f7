import type { Format, Subject } from "../../evidence/format.js";
import type { Part } from "../../evidence/parts.js";
import type { Refusal } from "../../report/refusal.js";
import type { Nesting } from "../../source/archives/archive.js";
import type { Root } from "../../source/folders.js";
import { type Entry, joinPath, lastName, type Tree } from "../../source/tree.js";

interface Named {
  /** As the report shows it. */
  path: string;
  /** The path below the root, which is the same wherever the tree is mounted. */
  key: string;
  /** Its root's place among the roots, by name. */
  root: number;
}

/** An entry of a tree that is to be searched. */
export interface Place extends Named, Pick<Root, "only" | "isForParts"> {
  tree: Tree;
  base: string;
  kind: Entry["kind"];
  /** The archives that it lies in. */
  nesting?: Nesting;
  /** Whether it lies among a subject's attachments, where only a whole subject counts as one. */
  isAttachment: boolean;
  /** Whether a subject's package lists it. */
  inPackage: boolean;
  /** For a second search: the subjects to check again, by their keys, and the parts that were found for each. */
  again?: ReadonlyMap<string, readonly Part[]>;
}

export interface Located extends Named {
  format: Format;
  subject: Subject;
  /** Files of its package that the reader's patterns leave out of a search or a scan. */
  excluded?: ReadonlySet<string>;
  /** Whether a file of its folder is the format's own, and so is not searched. */
  owns?(name: string): boolean;
}

/** Something that may be evidence, and cannot be checked. */
export interface Unreadable extends Named {
  refusal: Refusal;
}

export type Found = Located | Unreadable;

/** What the search passes that is no subject. */
export type Passed =
  | { type: "excluded"; path: string }
  | { type: "special"; path: string }
  /** `target` is in the link's own tree, and undefined if it leaves that. */
  | (Named & { type: "link"; target: string | undefined; inArchive: boolean; inPackage: boolean });

export function below(place: Place, name: string, kind: Entry["kind"]): Place {
  return {
    tree: place.tree,
    base: joinPath(place.base, name),
    kind,
    path: joinPath(place.path, name),
    key: joinPath(place.key, name),
    root: place.root,
    nesting: place.nesting,
    isAttachment: place.isAttachment,
    inPackage: false,
    only: name === "" ? place.only : undefined,
    isForParts: place.isForParts,
  };
}

export function nameOf({ base }: Place): string {
  return lastName(base);
}
