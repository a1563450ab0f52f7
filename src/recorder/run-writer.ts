import { randomBytes, randomFillSync } from "node:crypto";
import { closeSync, fdatasyncSync, fstatSync, fsyncSync, mkdirSync, openSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { CONTENT_LINE_END, commitmentTo, headOfLine, SALT_BYTES } from "../formats/run/agent/content-line.js";
import { type AgentEvent, CONTENT, type ContentField, ownerOf } from "../formats/run/agent/contract.js";
import { GENESIS_HASH } from "../formats/run/chain.js";
import { eventIdOf } from "../formats/run/envelope.js";
import { LOG } from "../formats/run/files.js";
import type { Hasher } from "../host/host.js";
import { writeAll } from "../node/atomic-file.js";
import { cannot } from "../node/errors.js";
import { NODE_HOST } from "../node/host.js";
import { LIMITS, tooLarge } from "../report/limits.js";
import { type Refusal, usageError } from "../report/refusal.js";
import type { Acknowledgment } from "./types.js";

/** Each field's content, spelled as it is committed. */
export type Contents = readonly (readonly [field: ContentField, text: string])[];

const salts: Buffer = Buffer.alloc(128 * SALT_BYTES);
let saltsLeft = 0;

/** Good until the next call. One call for random bytes costs as much as the rest of an event. */
function newSalt(): Buffer {
  if (saltsLeft === 0) saltsLeft = randomFillSync(salts).length;
  saltsLeft -= SALT_BYTES;
  return salts.subarray(saltsLeft, saltsLeft + SALT_BYTES);
}

/** A new file is only on disk once the folder that names it is. Windows cannot open a folder, and has no need to. */
function syncFolder(path: string): void {
  if (process.platform === "win32") return;
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** The two files of one run. Events wait in memory until `flush`, and so share its trip to the disk. */
export class RunWriter {
  /** It sorts by time, and its random part keeps concurrent recorders apart. */
  readonly runId: string =
    `run-${new Date().toISOString().replace(/[-:]|\.\d+/g, "")}-${randomBytes(6).toString("hex")}`;
  readonly folder: string;
  last: Acknowledgment = { sequence: 0, hash: GENESIS_HASH };
  /** After a failed write nothing is known of the files' ends, so nothing more is written. */
  failure: Refusal | undefined = undefined;
  /** Of the log's bytes, as they were written. Only a seal needs it. */
  readonly logDigest: Hasher | undefined;
  private readonly descriptors: Map<string, number> = new Map();
  private waitingEvents = "";
  private waitingContent: Buffer[] = [];

  /** Returns once `first` is on disk. If it cannot be, nothing is left behind. */
  constructor(parent: string, first: AgentEvent, isSealed: boolean) {
    this.logDigest = isSealed ? NODE_HOST.hasher() : undefined;
    this.folder = join(parent, this.runId);
    let outermost: string;
    try {
      outermost = mkdirSync(resolve(parent), { recursive: true }) ?? resolve(this.folder);
      mkdirSync(this.folder);
    } catch (error) {
      throw cannot("write", parent, error);
    }
    try {
      this.descriptors.set(LOG, openSync(join(this.folder, LOG), "ax", 0o644));
      this.descriptors.set(CONTENT, openSync(join(this.folder, CONTENT), "ax", 0o600));
      this.append(first);
      this.flush();
      syncFolder(this.folder);
      for (let made = resolve(this.folder); made.length >= outermost.length; made = dirname(made))
        syncFolder(dirname(made));
    } catch (error) {
      this.discard();
      throw cannot("write", parent, error);
    }
  }

  /** Adds an event with a commitment to each of `contents`, or throws and changes nothing. */
  append(event: AgentEvent, contents: Contents = []): Acknowledgment {
    if (this.failure) throw this.failure;
    if (this.descriptors.size === 0) throw usageError("the run has ended");
    const sequence = this.last.sequence + 1;
    const { request_id, name } = ownerOf(event);
    const lines: Buffer[] = [];
    for (const [field, text] of contents) {
      const salt = newSalt();
      const head = headOfLine({ sequence, request_id, name, field }, salt.toString("base64"));
      const line = Buffer.from(head + text + CONTENT_LINE_END);
      if (line.length > LIMITS.document) throw tooLarge(field, LIMITS.document);
      const content = line.subarray(Buffer.byteLength(head), -CONTENT_LINE_END.length);
      event.data[`${field}_commitment`] = commitmentTo(salt, content, NODE_HOST);
      lines.push(line);
    }
    // The data holds no number and only ASCII keys, so this is what Python's json.dumps gives.
    const hashed =
      `{"data":${JSON.stringify(event.data, Object.keys(event.data).sort())},"event_id":"${eventIdOf(this.runId, sequence)}","event_type":"${event.type}",` +
      `"previous_hash":"${this.last.hash}","run_id":"${this.runId}","sequence":${sequence},` +
      `"timestamp":"${new Date().toISOString()}"`;
    const hash = NODE_HOST.sha256(`${hashed}}`);
    this.waitingContent.push(...lines);
    this.waitingEvents += `${hashed},"record_hash":"${hash}"}\n`;
    this.last = { sequence, hash };
    return this.last;
  }

  /** Returns once every waiting event is on disk. Content goes first, so no event there ever lacks its own. */
  flush(): void {
    if (this.failure) throw this.failure;
    if (this.waitingEvents === "") return;
    const [content, events] = [Buffer.concat(this.waitingContent), Buffer.from(this.waitingEvents)];
    [this.waitingContent, this.waitingEvents] = [[], ""];
    if (content.length > 0) this.store(CONTENT, content);
    this.store(LOG, events);
    this.logDigest?.update(events);
  }

  close(): void {
    for (const descriptor of this.descriptors.values()) closeSync(descriptor);
    this.descriptors.clear();
  }

  /** For a run that never got under way. */
  discard(): void {
    this.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private store(name: string, bytes: Uint8Array): void {
    const descriptor = this.descriptors.get(name)!;
    try {
      writeAll(descriptor, bytes);
      fdatasyncSync(descriptor);
      // A write to a file that has lost its name succeeds, and is gone when the file is closed.
      if (fstatSync(descriptor).nlink === 0) throw new Error("it was deleted or replaced during the run");
    } catch (error) {
      this.failure = cannot("write", join(this.folder, name), error);
      throw this.failure;
    }
  }
}
