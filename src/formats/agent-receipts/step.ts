/** What a receipt says of a call. */
import { type Fate, type Value, Withheld } from "../../evidence/action.js";
import type { Host } from "../../host/host.js";
import { keyOf, type Step } from "../log/calls.js";
import type { Members } from "../trace/json.js";
import { toValue } from "../trace/values.js";
import { canonical, DAEMON_STOPPED, type Receipt } from "./receipt.js";

const FATES: ReadonlyMap<string, Fate> = new Map([
  ["success", "executed"],
  ["failure", "failed"],
]);

/** The arguments that a receipt gives in the clear. It is plain data; `argumentsOf` makes a value of it. */
export interface Disclosed {
  members: Members;
  /** Whether they hash to `parameters_hash`. If not, they are only a selection. */
  isWhole: boolean;
}

export function disclosedBy({ credentialSubject: { action } }: Receipt, host: Host): Disclosed | undefined {
  const given = action.parameters_disclosure;
  // With recipients, it is encrypted for them.
  if (!given || Array.isArray(given.recipients)) return undefined;
  // A null member is not signed, so anyone could have added it.
  const dropsNull = (object: Members, key: string): boolean => object[key] === null;
  const members = Object.fromEntries(Object.entries(given).filter(([, value]) => typeof value === "string"));
  const isWhole = action.parameters_hash === `sha256:${host.sha256(canonical(members, dropsNull))}`;
  return { members, isWhole };
}

export function argumentsOf({ members, isWhole }: Disclosed): Value {
  const value = toValue(members) as Record<string, Value>;
  return isWhole ? value : new Withheld("is disclosed only in part", value);
}

/** The signer's own entries, which tell of no action of the agent. */
function isBookkeeping({ credentialSubject: { action, chain, keyRotation } }: Receipt): boolean {
  if (action.type === DAEMON_STOPPED) return chain.terminal === true;
  if (action.type === "agent_receipts.events_dropped") return !!action.emitter_metadata?.drop_count;
  return action.type === "agent.key.rotate" && !!keyRotation;
}

/** Its place is filled in by whoever knows the line. */
export function stepOf(receipt: Receipt, host: Host): Step | undefined {
  if (isBookkeeping(receipt)) return undefined;
  const { principal, action, outcome, chain, correlation_id } = receipt.credentialSubject;
  const name = action.tool_name || action.type;
  const isPending = outcome.status === "pending";
  return {
    role: isPending ? "opens" : "ends",
    key: correlation_id ? keyOf([chain.chain_id, correlation_id, action.type, name], host) : undefined,
    action: {
      id: correlation_id || (action.id ?? undefined),
      session: chain.chain_id,
      time: action.timestamp ?? undefined,
      name,
      actor: principal.id,
      resource: action.target?.resource ?? undefined,
      destination: action.target?.system ?? undefined,
      labels: [`type:${action.type}`, ...(action.risk_level ? [`risk:${action.risk_level}`] : [])],
      fate: FATES.get(outcome.status) ?? "unknown",
      error: outcome.error ?? undefined,
      place: {},
      span: { start: chain.sequence, end: isPending ? Infinity : chain.sequence },
    },
  };
}
