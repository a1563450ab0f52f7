import type { Claim, Format } from "../../evidence/format.js";
import { outerKeys } from "../../json/outer-keys.js";
import { listed } from "../../report/phrases.js";
import { asRefusal, Refusal, usageError } from "../../report/refusal.js";
import { isArchiveName, openArchive } from "../../source/archives/archive.js";
import { isLitter, packageOf, requireReadableName } from "../../source/folders.js";
import { type Packaging, packagingOf } from "../../source/packaging.js";
import { gunzipped } from "../../source/stored.js";
import { type Entry, type EvidenceFile, HEAD_SIZE, joinPath, type Package } from "../../source/tree.js";
import { FORMATS } from "../catalogue.js";
import type { Session } from "../settings.js";
import { claimFile, claimFolder } from "./claim.js";
import { below, type Found, nameOf, type Passed, type Place } from "./found.js";
import { gather } from "./gather.js";

/** Takes what a search finds, in an order that depends on names alone. */
export interface Visitor {
  /** Returns the paths below the subject that are still to be searched, if it has members. */
  subject(found: Found): Promise<readonly string[] | undefined>;
  passed(what: Passed): void | Promise<void>;
  /** A file that is no evidence and belongs to no subject. */
  loose?(place: Place): void;
  /** Searches the places, in place of doing so one after another here. */
  each?(places: readonly Place[]): Promise<void>;
  /** Whether it takes over a place that has so many entries, or bytes. */
  takesOver?(place: Place, size: { entries?: number; bytes?: number; isArchive?: boolean }): boolean;
}

/** Finds every subject at or below a place, and names whatever may be evidence and cannot be read. */
export class Search {
  constructor(
    private readonly session: Session,
    private readonly visitor: Visitor,
    private readonly isExcluded: (place: Place) => boolean,
  ) {}

  async visit(place: Place): Promise<void> {
    const { visitor } = this;
    const { path, key, root, kind, inPackage } = place;
    if (this.isExcluded(place)) return visitor.passed({ type: "excluded", path });
    if (kind === "special") return inPackage ? undefined : visitor.passed({ type: "special", path });
    let next: (() => Promise<unknown>) | undefined;
    try {
      requireReadableName(place.tree, place.base);
      if (kind === "folder") next = await this.folder(place);
      else if (kind === "file") next = await this.file(place);
      else {
        const target = await place.tree.targetOf(place.base);
        const link = { type: "link", path, key, root, target, inArchive: !!place.nesting, inPackage } as const;
        next = async () => visitor.passed(link);
      }
    } catch (error) {
      next = () => visitor.subject({ path: shown(path), key, root, refusal: asRefusal(error) });
    }
    // Outside the try: only what keeps a place from being recognised makes it unreadable.
    await next?.();
  }

  private async each(places: readonly Place[]): Promise<void> {
    if (this.visitor.each && places.length > 0) return this.visitor.each(places);
    for (const place of places) await this.visit(place);
  }

  private async folder(place: Place): Promise<(() => Promise<void>) | undefined> {
    const { tree, base, path, key, root } = place;
    const { host } = this.session;
    const entries = place.only ? tree.list(base).filter(({ name }) => place.only!.has(name)) : tree.list(base);
    if (this.visitor.takesOver?.(place, { entries: entries.length })) return undefined;
    const top = packageOf(tree, base, entries);
    const claimed =
      place.isForParts || isOnlyFolderOfArchive(place, entries)
        ? undefined
        : await claimFolder({ key, entries, pack: top, host }, place.isAttachment);
    const children = (among: readonly Entry[]): Place[] => among.map(({ name, kind }) => below(place, name, kind));
    if (!claimed) return () => this.each(children(entries));
    if (claimed instanceof Refusal) {
      return async () => {
        await this.visitor.subject({ path: shown(path), key, root, refusal: claimed });
        await this.each(children(entries.filter(({ kind }) => kind === "folder")));
      };
    }
    const { format, claim } = claimed;
    if (claim.members) return () => this.withMembers(place, entries, top, format, claim);
    const { pack, further, excluded } = await gather(place, entries, top, claim, { host, isExcluded: this.isExcluded });
    return async () => {
      await this.visitor.subject({
        path: shown(path),
        key,
        root,
        format,
        subject: { kind: claim.kind, pack },
        excluded,
        owns: claim.owns,
      });
      if (further.length > 0) await this.each(further);
    };
  }

  private async withMembers(place: Place, entries: Entry[], top: Package, format: Format, claim: Claim): Promise<void> {
    const { tree, base, path, key, root } = place;
    const members = claim.members!.filter((name) => !this.isExcluded(below(place, name, "folder")));
    const taken = new Set(members);
    const others = entries.filter(({ name }) => !taken.has(name)).map(({ name, kind }) => below(place, name, kind));
    const subject = { kind: claim.kind, pack: { ...top, links: [], specials: [] }, members };
    for (const name of (await this.visitor.subject({ path: shown(path), key, root, format, subject })) ?? []) {
      const cut = name.lastIndexOf("/");
      const entry = tree
        .list(joinPath(base, name.slice(0, Math.max(cut, 0))))
        .find((it) => it.name === name.slice(cut + 1));
      if (entry) others.push(below(place, name, entry.kind));
    }
    await this.each(others);
  }

  private async file(place: Place): Promise<(() => Promise<unknown>) | undefined> {
    const { tree, base, path, key, root, isAttachment, inPackage } = place;
    const { host, settings } = this.session;
    const name = nameOf(place);
    const file = tree.file(base);
    const { head, packaging } = await this.lookInto(file);
    const isArchive = packaging?.kind === "zip" || packaging?.kind === "tar";
    const bytes = head.length < HEAD_SIZE && !packaging ? head.length : file.size();
    if (this.visitor.takesOver?.(place, { bytes, isArchive })) return undefined;

    const isNamed = key === "";
    // What follows the header of a tar, or of an archive that is not read, is another file's beginning.
    const candidate = { name, key, head, keys: outerKeys(head), isNamed, scope: settings.scope };
    const isZip = packaging?.kind === "zip";
    const claimed = packaging && !isZip ? undefined : claimFile(candidate, isAttachment, isZip);
    if (place.isForParts && claimed && (claimed instanceof Refusal || claimed.claim.kind !== claimed.format.partKind)) {
      if (isNamed) throw usageError(`${path} is not a disclosure`);
      return undefined;
    }
    if (claimed instanceof Refusal) throw claimed;
    if (claimed) {
      const pack = packageOf(tree, base.slice(0, -name.length), []);
      Object.assign(pack, { files: [name], opened: new Map([[name, file]]) });
      const subject = { kind: claimed.claim.kind, pack, onlyFile: name };
      return () => this.visitor.subject({ path, key, root, format: claimed.format, subject });
    }
    if (isArchive) {
      const opened = await openArchive(file, place.nesting, host);
      const top = { ...opened, base: "", path: `${path}!`, key: `${key}!`, root, isAttachment, inPackage: false };
      return () => this.visit({ ...top, kind: "folder", isForParts: place.isForParts });
    }
    const standsFor = packaging?.kind === "pointer" ? packaging.standsFor : undefined;
    const isFetched =
      standsFor !== undefined && /^[^/.][^/]*$/.test(standsFor) && tree.has(base.slice(0, -name.length) + standsFor);
    const cause = isFetched ? undefined : whyNotRead(name, packaging, isAttachment);
    if (cause) throw new Refusal("input.not-read", `${path} ${cause}`);
    if (isNamed && place.isForParts) throw usageError(`${path} is not a disclosure`);
    if (isNamed && !this.visitor.loose) {
      throw new Refusal("input.no-evidence", `${path} ${whyNoEvidence(candidate.keys)}`);
    }
    if (!inPackage) this.visitor.loose?.(place);
    return undefined;
  }

  /** A file's first bytes and its packaging, with gzip undone. */
  private async lookInto(file: EvidenceFile): Promise<{ head: Uint8Array; packaging: Packaging | undefined }> {
    const stored = await file.head();
    const packaging = packagingOf(stored);
    if (packaging?.kind !== "gzip") return { head: stored, packaging };
    const head = await gunzipped(file, this.session.host).head();
    return { head, packaging: packagingOf(head) };
  }
}

/** An archive is shown by its own name, and what is in it as `a.zip!/name`. */
function shown(path: string): string {
  return path.endsWith("!") ? path.slice(0, -1) : path;
}

/** An archive of one folder is that folder: its name above it makes no subject of the archive. */
function isOnlyFolderOfArchive({ base, nesting }: Place, entries: readonly Entry[]): boolean {
  if (base !== "" || !nesting) return false;
  const content = entries.filter((entry) => !isLitter(entry) && entry.name !== "__MACOSX");
  return content.length === 1 && content[0]!.kind === "folder";
}

function whyNoEvidence(keys: ReadonlySet<string>): string {
  if (keys.has("version") && ["rules", "require", "trust", "expect", "suite"].some((key) => keys.has(key)))
    return "is a policy, not evidence; give it with --policy";
  const nouns = new Set(FORMATS.flatMap(({ kinds }) => Object.values(kinds).map(({ noun }) => noun)));
  return `is not evidence of a kind that is read: ${listed([...nouns], 20)}`;
}

/** Why a file that no format claims may hold evidence all the same. */
function whyNotRead(name: string, packaging: Packaging | undefined, isAttachment: boolean): string | undefined {
  if (packaging?.kind === "gzip") return "is compressed with gzip twice; unpack it once";
  if (packaging?.kind === "unsupported") return packaging.cause;
  if (packaging?.kind === "pointer") return !isAttachment || isArchiveName(name) ? packaging.cause : undefined;
  const isMisnamed = !isAttachment && isArchiveName(name) && !isLitter({ name, kind: "file" });
  return isMisnamed ? "is named as an archive, but is cut short or corrupt, or is no archive at all" : undefined;
}
