/** Turns what was dropped and chosen on the page into roots and options. */
import { messageOf, Refusal, usageError } from "../report/refusal.js";
import type { Root } from "../source/discover.js";
import { isLitter, kindOfFolder } from "../source/layout.js";
import { chunkedFile, type EvidenceFile } from "../source/tree.js";
import { parsePinFile } from "../trust/pins.js";
import { MemoryFiles } from "../verify/memory-files.js";
import type { ReaderFiles, ReaderOptions } from "../verify/options.js";
import type { Question } from "./messages.js";

const READ_SIZE = 4 << 20;
/** The name under which loose files, dropped without their folder, are shown. */
const LOOSE = "dropped files";

function browserFile(path: string, file: File): EvidenceFile {
  return chunkedFile(path, file.size, async function* (start = 0, end = file.size): AsyncGenerator<Uint8Array> {
    for (let at = start; at < end; at += READ_SIZE) {
      const buffer = await file
        .slice(at, Math.min(at + READ_SIZE, end))
        .arrayBuffer()
        .catch((error: unknown) => {
          throw new Refusal("input.unreadable", `cannot read ${path}: ${messageOf(error)}`);
        });
      yield new Uint8Array(buffer);
    }
  });
}

function filesAt(entries: Iterable<[string, File]>): MemoryFiles {
  return new MemoryFiles(new Map([...entries].map(([path, file]) => [path, browserFile(path, file)])));
}

/** A disclosure that was dropped beside an exhibit's zip or folder is that exhibit's. */
function rootsOf({ evidence }: Question): { roots: Root[]; disclosure?: File } {
  const files = filesAt(evidence.map(({ path, file }) => [path, file]));
  const others = files.tree.list("").filter((entry) => !isLitter(entry) && entry.name !== "disclosure.json");
  if (others.length === 0 || kindOfFolder(others))
    return { roots: [filesAt(evidence.map(({ path, file }) => [`${LOOSE}/${path}`, file])).root(LOOSE)] };
  return {
    roots: others.map(({ name }) => files.root(name)),
    disclosure: evidence.find(({ path }) => path === "disclosure.json")?.file,
  };
}

function policyAmong(files: readonly File[]): File | undefined {
  const candidates = files.filter(({ name }) => name.endsWith(".json") && !name.endsWith("seal.json"));
  if (files.length > 0 && candidates.length !== 1)
    throw usageError("choose one policy (a .json file), together with the keys that it names");
  return candidates[0];
}

export function requestOf(question: Question): { roots: Root[]; options: ReaderOptions; files: ReaderFiles } {
  const { roots, disclosure: dropped } = rootsOf(question);
  const disclosure = question.disclosure[0] ?? dropped;
  const policy = policyAmong(question.policy);
  const inFolder = (folder: string, files: readonly File[]): [string, File][] =>
    files.map((file) => [`${folder}/${file.name}`, file]);
  const entries = [
    ...inFolder("seals", question.seals),
    ...inFolder("keys", question.sealers),
    ...inFolder("policy", question.policy),
  ];
  if (disclosure) entries.push([disclosure.name, disclosure]);
  // A chosen file has lost its folder, and with it the sign that a policy.json came with an exhibit.
  const hasExhibit = disclosure !== undefined || question.evidence.some(({ file }) => file.name === "evidence.json");
  if (policy && hasExhibit) entries.push(["policy/evidence.json", new File([], "evidence.json")]);
  const seals = question.seals.filter(({ name }) => name.endsWith(".json"));
  const options: ReaderOptions = {
    pins: question.pins.trim() === "" ? [] : parsePinFile(question.pins, "The pins"),
    disclosure: disclosure?.name,
    seal: question.seals.length === 0 ? undefined : seals.length === 1 ? `seals/${seals[0]!.name}` : "seals",
    sealers: question.sealers.map(({ name }) => `keys/${name}`),
    policy: policy && `policy/${policy.name}`,
  };
  return { roots, options, files: filesAt(entries) };
}
