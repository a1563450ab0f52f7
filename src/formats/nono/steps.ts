/** What each type of event says of a call. An event's members are as the log has them, so any may be missing. */

import { type Action, type Value, Withheld } from "../../evidence/action.js";
import { instantOf } from "../../evidence/instant.js";
import type { Host } from "../../host/host.js";
import { encodeText, viewOf } from "../../json/bytes.js";
import { keyOf, type Step } from "../log/calls.js";
import { isObject, type Members } from "../trace/json.js";
import { CUT, toValue } from "../trace/values.js";

type Standing = Pick<Action, "decision" | "fate"> & Pick<Step, "role"> & { isApproval?: boolean };

const ASKED: Standing = { role: "opens", fate: "unknown" };
const LET_THROUGH: Standing = { role: "continues", decision: "allow", fate: "unknown" };
const APPROVED: Standing = { ...LET_THROUGH, isApproval: true };
const SERVED: Standing = { role: "ends", decision: "allow", fate: "executed" };
const REFUSED: Standing = { role: "ends", decision: "deny", fate: "refused" };
const FAILED: Standing = { role: "ends", decision: "allow", fate: "failed" };
/** A word of a newer version may mean that the call ran. */
const NOT_KNOWN: Standing = { role: "ends", fate: "unknown" };

function vocabulary(...groups: [Standing, words: string][]): ReadonlyMap<unknown, Standing> {
  return new Map(groups.flatMap(([standing, words]) => words.split(" ").map((word) => [word, standing] as const)));
}

const NETWORK: ReadonlyMap<unknown, Standing> = vocabulary(
  [ASKED, "approve_requested"],
  [APPROVED, "approve_granted"],
  [SERVED, "allow"],
  [REFUSED, "deny approve_denied approve_timeout approve_error"],
);
const COMMAND: ReadonlyMap<unknown, Standing> = vocabulary(
  [LET_THROUGH, "invocation_allowed"],
  [APPROVED, "invocation_approve_granted approve_granted"],
  [SERVED, "allowed exec respond capture capture_credential capture_credential_cached"],
  [REFUSED, "denied invocation_denied invocation_approve_denied approve_denied"],
);
const CAPABILITY: ReadonlyMap<unknown, Standing> = vocabulary(
  [{ ...SERVED, isApproval: true }, "Granted GrantedForSession"],
  [REFUSED, "Denied DeniedForSession Timeout"],
);

/** The label of a call that an approver let through. */
export const APPROVAL = "approved";
/** How much nono keeps of a command line and of a folder's path. It ends a text that it cuts with three dots. */
const SHOWN = { arguments: 16, argument: 128, folder: 256 } as const;
/** nono also logs a command as `denied` if it ran, and then its output was too long or could not be passed on. */
const AFTER_LAUNCH = /Capture: (?:pipe read failed|output exceeds)|brokered stdio \w+ (?:read|write|relay) /;
const LAST_MOMENT = 8.64e15;

const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
const members = (value: unknown): Members => (isObject(value) ? value : {});

/** Without the members that are not set. */
function recorded(values: Members): Value {
  const set: Record<string, unknown> = {};
  for (const key in values) if (values[key] != null && key !== "__proto__") set[key] = values[key];
  return set as Value;
}

function shown(value: unknown, most: number): Value {
  return typeof value === "string" && value.endsWith("...") && [...value].length > most ? CUT : toValue(value);
}

/** `argv_hash` is over each argument's length in eight bytes, and then its bytes. */
function hashOfArguments(argv: readonly unknown[], host: Host): string {
  const hasher = host.hasher();
  for (const argument of argv) {
    const [length, bytes] = [new Uint8Array(8), encodeText(String(argument))];
    viewOf(length).setUint32(4, bytes.length);
    hasher.update(length);
    hasher.update(bytes);
  }
  return hasher.hex();
}

function argvOf({ argv_display: argv, argv_hash }: Members, host: Host): Value | undefined {
  if (!Array.isArray(argv)) return undefined;
  if (argv.length === SHOWN.arguments && hashOfArguments(argv, host) !== argv_hash)
    return new Withheld(`is cut after ${SHOWN.arguments} arguments`);
  return argv.map((argument) => shown(argument, SHOWN.argument));
}

function timeOf(milliseconds: unknown): string | undefined {
  const isTime = typeof milliseconds === "number" && Math.abs(milliseconds) < LAST_MOMENT;
  return isTime ? new Date(milliseconds).toISOString() : undefined;
}

/** A step as one type of event tells it. `from` and `to` are in microseconds, and not finite where not known. */
interface Told {
  standing: Standing;
  key?: readonly unknown[];
  from: number;
  to: number;
  fields: Omit<Action, "fate" | "place" | "span">;
}

function network({ event }: Members): Told {
  const told = members(event);
  const { target, port, method, path, mode, decision, status, timestamp_unix_ms } = told;
  // A request that the proxy could not finish is logged as denied, though it may have been sent. A tunnel never opened.
  const maybeSent = told.denial_category === "upstream_connect_failed" && mode !== "connect" && mode !== "external";
  const standing = maybeSent ? FAILED : (NETWORK.get(decision) ?? NOT_KNOWN);
  const time = timeOf(timestamp_unix_ms);
  const fields = {
    name: "network",
    time,
    arguments: toValue(recorded({ host: target, port, method, path, mode })),
    result: status == null ? undefined : recorded({ status }),
    destination: text(target),
    resource: toValue(text(path)) as Action["resource"],
    decided_by: text(told.endpoint_policy_rule),
    approved_by: standing.isApproval ? text(told.approval_backend) : undefined,
    error: text(told.reason),
  };
  return { standing, key: [target, method, path], from: instantOf(time), to: instantOf(time) + 999, fields };
}

function command({ event }: Members, host: Host): Told {
  const told = members(event);
  const { command, caller, decision, timestamp, exit_code, shim_pid, argv_hash, cwd_display, reason } = told;
  const ran = decision === "denied" && ((exit_code ?? told.stdio) != null || AFTER_LAUNCH.test(text(reason) ?? ""));
  const standing = ran ? SERVED : (COMMAND.get(decision) ?? NOT_KNOWN);
  const to = instantOf(text(timestamp));
  const fields = {
    name: text(command),
    time: text(timestamp),
    actor: text(caller),
    arguments: recorded({ argv: argvOf(told, host), cwd: shown(cwd_display, SHOWN.folder) }),
    result: exit_code == null ? undefined : recorded({ exit_code }),
    error: text(reason),
  };
  // A command that was served is logged when it exits. Only an earlier event can say when it began.
  const from = standing.role === "ends" && standing.fate !== "refused" ? Number.NaN : to;
  return { standing, key: [command, shim_pid, argv_hash], from, to, fields };
}

function capability({ entry }: Members): Told {
  const { request, decision, backend, timestamp, duration_ms } = members(entry);
  const { request_id, child_pid, session_id, ...asked } = members(request);
  const standing = CAPABILITY.get(text(decision) ?? Object.keys(members(decision))[0]) ?? NOT_KNOWN;
  const { secs_since_epoch, nanos_since_epoch } = members(timestamp);
  const time = timeOf(1000 * Number(secs_since_epoch) + Number(nanos_since_epoch) / 1e6);
  const fields = {
    id: text(request_id),
    name: "capability",
    time,
    arguments: toValue(recorded(asked)),
    resource: text(asked.path),
    destination: text(asked.host),
    decided_by: text(backend),
    approved_by: standing.isApproval ? text(backend) : undefined,
    error: text(members(members(decision).Denied).reason),
  };
  return { standing, from: instantOf(time) - 1000 * Number(duration_ms), to: instantOf(time) + 999, fields };
}

function urlOpen({ request, success, error }: Members): Told {
  const { request_id, url } = members(request);
  const fields = {
    id: text(request_id),
    name: "url_open",
    arguments: toValue(recorded({ url })),
    destination: toValue(text(url)) as Action["destination"],
    error: text(error),
  };
  const standing: Standing = success === true ? SERVED : { role: "ends", fate: "failed" };
  return { standing, from: Number.NaN, to: Number.NaN, fields };
}

const TELLERS: ReadonlyMap<string, [labels: string[], tell: (event: Members, host: Host) => Told]> = new Map([
  ["network", [["network"], network]],
  ["command_policy", [["command"], command]],
  ["capability_decision", [["capability"], capability]],
  ["url_open", [["url_open"], urlOpen]],
]);

export function stepOf(type: string, event: Members, place: Action["place"], host: Host): Step | undefined {
  if (!TELLERS.has(type)) return undefined;
  const [labels, tell] = TELLERS.get(type)!;
  const { standing, key, from, to, fields } = tell(event, host);
  const { role, decision, fate, isApproval } = standing;
  const span = { start: Number.isFinite(from) ? from : 0, end: role === "ends" && Number.isFinite(to) ? to : Infinity };
  const action = fields as Action;
  action.labels = isApproval ? [...labels, APPROVAL] : labels;
  action.decision = decision;
  action.fate = fate;
  action.place = place;
  action.span = span;
  return { role, key: key && keyOf([type, ...key], host), action };
}
