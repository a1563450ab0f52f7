import { Recent } from "./recent.js";

interface Request {
  name: string | undefined;
  call: string;
  isAbandoned?: true;
}

/** Enough to find one that failed among the same calls that are still running. */
const SAME_CALLS = 16;

/**
 * The requests that have no result. Salted commitments hide that two calls are the same, so a retry is noted as it is
 * made: otherwise deleting content would hide a double effect.
 */
export class Unanswered {
  private readonly byId: Recent<Request> = new Recent();
  private readonly byCall: Recent<string[]> = new Recent();

  nameOf(id: string): string | undefined {
    return this.byId.get(id)?.name;
  }

  /** `call` is a digest of the name and the arguments. */
  latestOf(call: string): string | undefined {
    return this.byCall.get(call)?.at(-1);
  }

  add(id: string, name: string, call: string): void {
    // With one id for two tools, a result must not get the wider allowlist of the two.
    const isAmbiguous = this.byId.get(id) !== undefined && this.nameOf(id) !== name;
    this.byId.set(id, { name: isAmbiguous ? undefined : name, call });
    const ids = this.byCall.get(call) ?? [];
    this.byCall.set(call, [...(ids.length < SAME_CALLS ? ids : ids.toSpliced(1, 1)), id]);
  }

  /** Its caller will not see a result that comes later. */
  abandon(id: string): void {
    const request = this.byId.get(id);
    if (request) request.isAbandoned = true;
  }

  /** It has a result or was refused, so the same call again is no retry of it. */
  remove(id: string): void {
    const request = this.byId.take(id);
    if (!request || request.isAbandoned) return;
    const others = this.byCall.take(request.call)?.filter((other) => other !== id);
    if (others?.length) this.byCall.set(request.call, others);
  }
}
