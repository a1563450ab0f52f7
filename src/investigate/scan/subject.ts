/** Scans every file of a subject, or says why not. */

import type { Job } from "../../host/jobs.js";
import { asRefusal } from "../../report/refusal.js";
import { packagingOf } from "../../source/packaging.js";
import { gunzipped } from "../../source/stored.js";
import {
  bytesFile,
  type EvidenceFile,
  fileOf,
  joinPath,
  lastName,
  type Package,
  type Tree,
} from "../../source/tree.js";
import type { Checked } from "../../verify/check-subject.js";
import { holdsOnePart } from "../../verify/pairing/among.js";
import type { Session } from "../../verify/settings.js";
import { type FileScan, scanFile, scanName } from "./files.js";
import type { Listing, Sweep } from "./listing.js";
import { soughtValues } from "./sought.js";

export type Scan = Omit<FileScan, "name">;

export interface Target {
  /** As the report shows it. */
  file: string;
  /** As a format's rules know it. */
  name: string;
  /** The name that travels with it, where that is another. */
  ownName?: string;
  open(): EvidenceFile;
  /** Whether the search of the tree comes to it too, and so opens it or names it if it is an archive. */
  isSearched?: boolean;
}

async function isArchive(stored: EvidenceFile, { host }: Session): Promise<boolean> {
  const file = packagingOf(await stored.head())?.kind === "gzip" ? gunzipped(stored, host) : stored;
  const kind = packagingOf(await file.head())?.kind;
  return kind !== undefined && kind !== "pointer";
}

/** One file that cannot be read does not keep the others from being scanned. */
export async function sweep(targets: readonly Target[], scan: Scan, session: Session): Promise<Sweep> {
  const found: Sweep = { exposures: [], unscanned: [] };
  for (const { file: path, name, ownName = name, open, isSearched } of targets) {
    const file = soughtValues(scan).masked(path);
    for (const exposure of (await scanName(ownName, scan)) ?? []) found.exposures.push({ ...exposure, file });
    try {
      const stored = open();
      if (isSearched && (await isArchive(stored, session))) continue;
      for (const exposure of await scanFile(stored, { ...scan, name }, session))
        found.exposures.push({ ...exposure, file });
    } catch (error) {
      const { code, message } = asRefusal(error);
      found.unscanned.push({ file, code, message });
    }
  }
  return found;
}

function targetsOf(pack: Package, folder: string): Target[] {
  return pack.files.map((name) => ({ file: joinPath(folder, name), name, open: () => fileOf(pack, name)! }));
}

/** `searched` are the paths below the member that are not the format's own: the search takes those. */
export const scanMembers: Job<
  { tree: Tree; base: string; names: readonly string[]; searched: readonly string[]; scan: Scan },
  Sweep,
  Session
> = {
  name: "scan-members",
  run({ tree, base, names: [member], searched, scan }, session) {
    const leftOut = new Set(searched);
    const below = (name: string, isFolder: boolean): Target[] => {
      const file = joinPath(member!, name);
      const path = joinPath(base, file);
      if (leftOut.has(file)) return [];
      if (!isFolder) return [{ file, name, open: () => tree.file(path) }];
      const entries = tree.list(path).filter(({ kind }) => kind === "file" || kind === "folder");
      return entries.flatMap((entry) => below(joinPath(name, entry.name), entry.kind === "folder"));
    };
    return sweep(below("", true), scan, session);
  },
};

async function scanEachMember(
  { located, evidence }: Checked,
  scan: Scan,
  listing: Listing,
  session: Session,
): Promise<void> {
  const { pack, members } = located!.subject;
  const searched = new Map(members!.map((name) => [name, [] as string[]]));
  for (const path of evidence!.unsearched ?? []) searched.get(path.split("/")[0]!)?.push(path);
  const { tree, base } = pack;
  const inputs = members!.map((name) => ({ tree, base, names: [name], searched: searched.get(name)!, scan }));
  for await (const found of session.spread(scanMembers, inputs)) listing.add(found);
}

export async function scanSubject(checked: Checked, listing: Listing, session: Session): Promise<void> {
  const { format, subject, excluded, owns, key } = checked.located!;
  const { forbidden, asks } = session.settings;
  const { canaries, evidence } = checked;
  const scan: Scan = {
    format: format.id,
    variant: evidence!.variant,
    canaries,
    forbidden,
    allow: asks["capture.allow"],
  };
  // The path that the reader gave is theirs. What lies below it travels with the evidence.
  const folder = subject.onlyFile === undefined ? key : key.slice(0, -subject.onlyFile.length);
  const inName = (await scanName(folder, scan)) ?? [];
  listing.add({ exposures: inName.map((exposure) => ({ ...exposure, file: "." })), unscanned: [] });
  const packages = checked.evidence!.memberPackages?.();
  const scanPart = async (file: string, open: Target["open"]): Promise<void> => {
    const name = (await format.scanRules?.())?.disclosure ?? file;
    listing.add(await sweep([{ file, name, ownName: lastName(file), open }], scan, session));
  };
  const { onlyFile } = subject;
  if (holdsOnePart(checked) && onlyFile !== undefined) return scanPart(onlyFile, () => fileOf(subject.pack, onlyFile)!);
  // The other files beside a subject's members are searched by themselves.
  if (subject.members) await scanEachMember(checked, scan, listing, session);
  else {
    const isContainer = (name: string): boolean => packages !== undefined && name === subject.onlyFile;
    const isAttached = (name: string): boolean => subject.onlyFile === undefined && !owns?.(name);
    const targets = targetsOf(subject.pack, "")
      .filter(({ name }) => !excluded?.has(name) && !isContainer(name))
      .map((target) => ({ ...target, isSearched: isAttached(target.name) }));
    listing.add(await sweep(targets, scan, session));
  }
  for (const { name, pack } of packages ?? []) listing.add(await sweep(targetsOf(pack, name), scan, session));
  for (const { name, bytes } of subject.parts ?? []) await scanPart(name, () => bytesFile(name, bytes));
}
