/** Tells Inspect's logs, and what is left of them, by their content. */
import type { Claim, Detection, FileCandidate, FolderCandidate } from "../../evidence/format.js";
import { decodeText, hasUtf16Mark, viewOf } from "../../json/bytes.js";
import { outerKeys } from "../../json/outer-keys.js";
import { Refusal } from "../../report/refusal.js";
import { packagingOf } from "../../source/packaging.js";
import { fileOf, HEAD_SIZE, joinPath } from "../../source/tree.js";

const LOG: Claim = { kind: "trace", isWhole: true };
const LOCAL_HEADER = 0x04034b50;

/** Names that only Inspect gives, and others that a log may have before them once it has been zipped again. */
const ONLY_IN_A_LOG: RegExp = /^(_journal\/start\.json$|samples\/.*_epoch_\d+(\.json$|\/))/s;
export const BESIDE_SAMPLES: RegExp =
  /^((header|summaries|reductions|results)\.json|_journal\/(start|(summaries|config_updates)\/\d+)\.json|META-INF\/MANIFEST\.MF)$/;

/** Without what archivers add to a name. */
export function entryName(name: string): string {
  return name.replaceAll("\\", "/").replace(/^(\.\/)+/, "");
}

/** The names in the local headers that `head` holds. Past a name of any other kind may lie another zip's headers. */
function namesOfLog(head: Uint8Array): string[] {
  const view = viewOf(head);
  const names: string[] = [];
  for (let at = 0; at + 30 <= head.length; at++) {
    if (view.getUint32(at, true) !== LOCAL_HEADER) continue;
    const name = entryName(decodeText(head.subarray(at + 30, at + 30 + view.getUint16(at + 26, true))));
    if (ONLY_IN_A_LOG.test(name)) return [...names, name];
    if (BESIDE_SAMPLES.test(name)) names.push(name);
    else if (!/(^|\/)$/.test(name)) break;
  }
  return names;
}

/** `eval` alone can be longer than a head, and another tool may have sorted the keys. */
function beginsAsLog(
  head: Uint8Array,
  keys: ReadonlySet<string>,
  mayGoOn: boolean = head.length === HEAD_SIZE,
): boolean {
  if (keys.has("eval") && (keys.has("plan") || (keys.has("version") && keys.has("status")) || mayGoOn))
    return /"(task|eval_id|task_id|run_id|sample_ids)"\s*:/.test(decodeText(head));
  if (!mayGoOn || !(keys.has("samples") || keys.has("reductions"))) return false;
  const text = decodeText(head);
  if (keys.has("reductions") && /"(sample_id|scorer)"\s*:/.test(text)) return true;
  return /"(sample_init|epoch|error_retries|model_usage)"/.test(text) && /"(events|messages)"/.test(text);
}

/** As when a warning was printed to the same file. A page of documentation may quote a log too. */
function isLogAfterText(head: Uint8Array): boolean {
  const text = decodeText(head);
  return (
    /^\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":\s*\{\s*"(eval|run)_id"/m.test(text) && !/^```/m.test(text)
  );
}

/** As PowerShell saves what `inspect log dump` prints. It is claimed so that its check can name the cause. */
function isLogInUtf16(head: Uint8Array): boolean {
  if (!hasUtf16Mark(head)) return false;
  const narrow = head.subarray(2).filter((byte) => byte !== 0);
  return beginsAsLog(narrow, outerKeys(narrow), head.length === HEAD_SIZE);
}

export function claimFile({ name, head, keys }: FileCandidate): Detection {
  const isNamedAsLog = name.endsWith(".eval") && !name.startsWith("._");
  if (keys.size > 0) {
    if (beginsAsLog(head, keys)) return LOG;
    if (!["id", "epoch", "input"].every((key) => keys.has(key)) || !(keys.has("target") || head.length === HEAD_SIZE))
      return undefined;
    return new Refusal("input.not-read", `${name} is one sample of an Inspect log; give the whole log`);
  }
  const packaging = head[0] === 0x50 || isNamedAsLog ? packagingOf(head) : undefined;
  if (packaging?.kind === "zip") {
    const names = namesOfLog(head);
    return ONLY_IN_A_LOG.test(names.at(-1) ?? "") || (isNamedAsLog && names.length > 0) ? LOG : undefined;
  }
  if (isLogInUtf16(head) || isLogAfterText(head)) return LOG;
  const isRemnant = isNamedAsLog && !packaging && (head.length < 4 || head.includes(0));
  return isRemnant
    ? new Refusal("input.not-read", `${name} is named as an Inspect log, but is empty or corrupt`)
    : undefined;
}

/** It is claimed so that it is not passed over, wherever it lies. Its check says why it is not read. */
const UNPACKED: Claim = { ...LOG, owns: (path) => /^(_journal|samples)(\/|$)/.test(path) || BESIDE_SAMPLES.test(path) };

export function claimFolder({ entries, pack }: FolderCandidate): Detection | Promise<Detection> {
  const hasFolder = (wanted: string): boolean => entries.some(({ name, kind }) => name === wanted && kind === "folder");
  if (hasFolder("_journal") && pack.tree.has(joinPath(pack.base, "_journal/start.json"))) return UNPACKED;
  if (!hasFolder("samples") || !pack.files.includes("header.json")) return undefined;
  return fileOf(pack, "header.json")!
    .head()
    .then((head) => (beginsAsLog(head, outerKeys(head)) ? UNPACKED : undefined));
}
