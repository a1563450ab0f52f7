import { p256Key, session, usualEvents } from "../../../fixtures/generator/nono.js";

export const LOG = "audit-events.ndjson";
export const SUMMARY = "session.json";
export const BUNDLE = "audit-attestation.bundle";
export const LEDGER = "ledger.ndjson";
export const [ours, theirs] = ["ours", "theirs"].map(p256Key);
export const good = session("one", usualEvents(), ours);
