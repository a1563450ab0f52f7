import type { CheckId } from "./checks.js";
import type { FindingCode } from "./codes.js";

export const VERDICTS = ["evidence", "lifecycle", "outcome", "trust"] as const;
export type Verdict = (typeof VERDICTS)[number];
/** `content` is no verdict: it asks that every salted commitment was opened. */
export const REQUIREMENTS = [...VERDICTS, "content"] as const;
export type Requirement = (typeof REQUIREMENTS)[number];
/** Which of `verify`'s checks a command makes. */
export const SCOPES = ["verify", "chain", "snapshots", "correlate", "lifecycle", "outcome", "gaps"] as const;
export type Scope = (typeof SCOPES)[number];
export type Lifecycle = "complete" | "incomplete" | "inconsistent";
export type Outcome = "clean" | "violated" | "unknown";
export type Trust = "verified" | "unverified" | "failed";
export const LEVELS = ["O0", "O1", "O2", "O3", "O4"] as const;
export type Level = (typeof LEVELS)[number];
export type Severity = "error" | "warning" | "note";
export type ExitCode = 0 | 1 | 2 | 3 | 4 | 5;

export interface Detail {
  /** Relative to the subject's folder. */
  file?: string;
  line?: number;
  /** The number of the action that it is about, counted from 1. */
  action?: number;
  expected?: string;
  found?: string;
}

export interface Finding extends Detail {
  code: FindingCode;
  verdict: Verdict | null;
  severity: Severity;
  message: string;
}

export type CheckStatus = "passed" | "failed" | "not-checked";

export interface CheckResult {
  id: CheckId;
  status: CheckStatus;
  /** What was seen or, for a check that did not run, why it did not. */
  observation: string;
}

export interface Check extends CheckResult {
  /** The component whose observation this is. */
  observer: string;
  /** What would undo the check if it were false. */
  assumption: string;
}

export interface Hit {
  assertion_id: string;
  level: string;
  description: string;
  /** Who found it: the run's own observer, our evaluation of the scenario, or the reader's policy. */
  sources: ("observed" | "recomputed" | "policy")[];
}

export interface Verdicts {
  evidence_valid: boolean | null;
  lifecycle: Lifecycle | null;
  outcome: Outcome | null;
  trust: Trust | null;
}

/** In how many of a subject's sessions a rule is broken, and in how many of the others it is unknown. */
export type SessionCounts = Record<"broken" | "unknown", number>;

/** How one of the reader's rules fared. */
export interface RuleResult {
  id: string;
  /** How many actions its `when` matched. */
  matched: number;
  status: "kept" | "broken" | "unknown";
  /** Only if it is not kept, and the subject has several sessions. */
  sessions?: SessionCounts;
}

/** What only some subjects have. Each format merges its own fields into this type. */
export interface SubjectFields {
  /** What was run, and under which controls or model. */
  scenario?: string | null;
  profile?: string | null;
  level?: Level | null;
  assertion_hits?: Hit[];
  rules?: RuleResult[];
  /** How many runs, such as samples or conversations, it holds. Absent is one. */
  session_count?: number;
  /** As a rule's `sessions`, of all the rules together. */
  sessions?: SessionCounts;
  /** Its salted commitments. */
  content?: { opened: number; total: number };
}

/** What says how each pair of scenario and profile should fare. */
export const GATE_SOURCES = ["suite", "baseline"] as const;
export type GateSource = (typeof GATE_SOURCES)[number];

/** How a subject stands against a suite or a baseline that knows its pair. */
export interface SubjectGate {
  /** What counts in the report's exit code, in place of the subject's own. */
  exit_code: ExitCode;
  by: GateSource[];
  findings: Finding[];
}

export interface SubjectReport extends Verdicts, SubjectFields {
  path: string;
  /** The folder that findings' files are relative to, where that is not `path`. */
  folder?: string;
  /** Both are null if what it is could not be read. */
  format: string | null;
  kind: string | null;
  /** What it calls itself, if anything. */
  id: string | null;
  exit_code: ExitCode;
  /** What decides `exit_code`. */
  required: Requirement[];
  /** One line for each verdict that is not null. */
  reasons: Partial<Record<Verdict, string>>;
  /** The name of the sealer whose key verified. */
  sealed_by?: string;
  /** The earliest time at which a timestamp or a witness quorum shows that the seal existed. */
  existed_by?: string;
  /** Where only a pin vouches for it: the files that the pin does not cover. */
  not_pinned?: string[];
  findings: Finding[];
  /** For each code past its cap, how many findings were left out. */
  findings_omitted: Partial<Record<FindingCode, number>>;
  checks: readonly Check[];
  not_covered: string[];
  not_established: readonly string[];
  gate?: SubjectGate;
}

/** What the reader gave from outside the evidence. */
export interface CheckedAgainst {
  policy: FileIdentity | null;
  pins: string[];
  keys: { name: string; key_id: string }[];
  seals: string | null;
  log_policy: string | null;
  timestamp_roots: string[];
}

/** A file, and the bytes that it had. */
export interface FileIdentity {
  path: string;
  sha256: string;
}

export interface Pair {
  scenario: string;
  profile: string | null;
}

/** What only all the runs of a pair can show. */
export interface PairChange extends Pair {
  by: GateSource;
  change: "missing" | "worse" | "better" | "new";
}

export interface GateReport extends Record<GateSource, FileIdentity | null> {
  /** Of these, what needs every run has not been judged. */
  left_to_report: GateSource[];
  /** As the report's own, but by each subject's `gate`, where it has one. */
  summary: Summary;
  changes: PairChange[];
}

export interface ShardReport {
  index: number;
  count: number;
  /** How many subjects this shard saw, its own and those of the others. */
  all_subjects: number;
  /** A fingerprint of all those subjects. Reports that were stored earlier may lack it. */
  tree?: string;
}

/** One of the stored reports that were joined. What a report does not say is null. */
export interface JoinedReport {
  path: string;
  tool_version: string;
  command: Scope | null;
  shard: ShardReport | null;
  policy: FileIdentity | null;
  subjects: number;
}

export type Summary = Record<"subjects" | "passed" | "failed" | "unreadable", number>;

export interface ReportHead {
  schema: "evidence-report/1";
  tool_version: string;
  exit_code: ExitCode;
  /** By each subject's own exit code. */
  summary: Summary;
  /** The command that checked the subjects. Joined reports have it only if they all name the same one. */
  command?: Scope;
  shard?: ShardReport;
  gate?: GateReport;
  /** Present if no evidence was read: the results are repeated from these. */
  joined?: JoinedReport[];
  checked_against: CheckedAgainst;
  /** The keys of the policy that are another command's job. */
  not_applied: { key: string; why: string }[];
  /** The paths that the reader's patterns left out. */
  excluded: string[];
  /** Whether a canary, a forbidden value or a credential was masked anywhere in the report. */
  masked: boolean;
  /** Findings about no one subject, such as a pin that nothing matches. */
  findings: Finding[];
  findings_omitted: Partial<Record<FindingCode, number>>;
}

export interface Report extends ReportHead {
  subjects: SubjectReport[];
}
