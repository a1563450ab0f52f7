/** The answer to a whole check, for a reader who has no terminal. */
import { getOrAdd } from "../../report/collections.js";
import { count, grouped, listed } from "../../report/phrases.js";
import type { ExitCode, Report, SubjectReport } from "../../report/types.js";
import { exitCodeOfFinding } from "../../verify/standing.js";
import type { Cause } from "../overview/causes.js";
import type { Overview } from "../overview/overview.js";
import { adviceFor, sentence, withoutCommands } from "./advice.js";
import { meaningOf, nounOf, type Point, pointOf, pointsOf, reservationOf, told } from "./points.js";

export interface Headline {
  tone: Point["tone"];
  /** The tone in a word or two, for where there is no colour. */
  label: string;
  answer: string;
  more: string[];
  /** What the reader can do about it. */
  next: string[];
}

/** What a caller knows of its input, and the report does not. */
export interface Reach {
  /** `partOf` is a noun with its article. */
  unused: { path: string; why: string; partOf?: string }[];
  /** Why something may have gone unseen. */
  doubts: string[];
  /** What is worth saying, and puts nothing in doubt. */
  notes: string[];
  /** The reader's own documents. */
  copies: { path: string; mismatch?: string }[];
}

const MOST_NAMED = 5;
const LABELS: Record<Point["tone"], string> = { good: "Passed", warn: "Not settled", bad: "Failed" };
const NOT_CHECKED = "Not checked";

export function refusalHeadline(message: string, needs: readonly string[] = []): Headline {
  const head = { tone: "warn", label: NOT_CHECKED } as const;
  if (needs.length === 0)
    return { ...head, answer: "Nothing was checked.", more: [sentence(withoutCommands(message) || message)], next: [] };
  const answer = `Nothing was checked yet: your policy needs ${count(needs.length, "more file")}.`;
  return { ...head, answer, more: [], next: needs.map((need) => `Add ${need}.`) };
}

function isRead({ exit_code }: SubjectReport): boolean {
  return exit_code !== 2;
}

function causePoint({ code, exitCode, subjects, variants }: Cause): Point {
  // Of a violation, the worst one's own words say more than its code does.
  const named = exitCode === 5 ? variants.slice(0, 1) : variants;
  const amount = exitCode === 5 ? variants[0]!.subjects : subjects;
  const paths = [...new Set(named.flatMap(({ places }) => places.map(({ path }) => path)))].slice(0, 3);
  const where = `${listed(paths)}${amount > paths.length ? ` and ${grouped(amount - paths.length)} more` : ""}`;
  const what = exitCode === 5 ? told(variants[0]!.finding) : meaningOf({ code });
  return { tone: "warn", says: `In ${where}: ${what}`, next: adviceFor(code) };
}

/** One example of each thing that is amiss in a subject that passes, the worst first. */
function reservationsAmong(subjects: readonly SubjectReport[]): Point[] {
  const alike = new Map<string, SubjectReport[]>();
  for (const subject of subjects) {
    const says = reservationOf(subject)?.says;
    if (says) getOrAdd(alike, says, () => []).push(subject);
  }
  const points = [...alike.values()].map(([first, another]): Point => {
    const point = reservationOf(first!, `the ${nounOf(first!)} ${first!.path}`)!;
    return {
      ...point,
      more: [...(point.more ?? []), ...(another ? ["It is not the only one: see the rows below."] : [])],
    };
  });
  return points.sort((a, b) => Number(b.tone === "bad") - Number(a.tone === "bad"));
}

/** The answer, then what fails each of several subjects, worst first. */
function manyPoints(
  { head, verdicts, failures, lines, excused }: Overview,
  known: readonly SubjectReport[],
  noun: string,
): Point[] {
  const { subjects, passed, unreadable } = head.gate?.summary ?? head.summary;
  const read = subjects - unreadable;
  const share = (amount = 0): string => `${grouped(amount)} of ${count(read, noun)}`;
  const causes = failures.filter((cause) => cause.exitCode !== 2 && cause.subjects > 0);
  const worst = lines.find(({ exitCode }) => exitCode !== 2)?.exitCode ?? causes[0]?.exitCode ?? 0;
  const violation = `Something prohibited happened in ${share(verdicts.outcome.violated)}.`;
  const answers: Record<Exclude<ExitCode, 2>, Point> = {
    0: { tone: "good", says: `All ${count(read, noun)} passed.` },
    1: { tone: "bad", says: `Do not rely on all of this: ${causes[0] ? meaningOf(causes[0]) : "some of it fails."}` },
    3: { tone: "warn", says: `A question is still open for ${share(read - passed)}.` },
    4: verdicts.lifecycle.inconsistent
      ? { tone: "bad", says: `There is a contradiction in ${share(verdicts.lifecycle.inconsistent)}.` }
      : {
          tone: "warn",
          says: head.gate
            ? "Not all ran as was expected."
            : `Something is missing from ${share(verdicts.lifecycle.incomplete)}.`,
        },
    5: { tone: "bad", says: head.gate ? "An outcome is not as was expected." : violation },
  };
  const unjudged = read - Object.values(verdicts.outcome).reduce((sum, amount) => sum + amount, 0);
  const { unverified } = verdicts.trust;
  const limits: (string | false)[] = [
    unjudged > 0 && `For ${share(unjudged)}, no rule applies that says what is prohibited.`,
    known.some(({ content }) => content && content.opened < content.total) &&
      "The content behind some commitments was not there to check.",
    known.some(({ not_covered }) => not_covered.length > 0) && "Some of them hold files that no check covers.",
  ];
  const reservations = reservationsAmong(known);
  const met: Point = {
    tone: "good",
    says: `What you require is less than that, and all ${count(read, noun)} meet it.`,
  };
  const points: (Point | false)[] =
    worst === 0
      ? [
          ...reservations,
          reservations.length > 0 ? met : answers[0],
          ...limits.map((says): Point | false => says !== false && { tone: "good", says }),
          unverified !== undefined && {
            tone: "good",
            says: `Nothing that you trust vouches for ${share(unverified)}, and anyone can make evidence that agrees with itself.`,
            next: adviceFor("trust.not-established"),
          },
        ]
      : [
          answers[worst as keyof typeof answers],
          worst !== 5 && !head.gate && verdicts.outcome.violated !== undefined && { tone: "warn", says: violation },
          { tone: "good", says: `${share(passed)} passed.` },
          ...causes.slice(0, MOST_NAMED).map(causePoint),
          ...reservations,
        ];
  points.push(
    excused > 0 && { tone: "good", says: `${grouped(excused)} passed only because that failure is expected.` },
  );
  return points.filter((point) => point !== false);
}

/** A pin or a seal that nothing matches, a run that a suite misses, and the like. */
function generalPoints({ findings }: Report, { copies }: Reach, isExplained: boolean): Point[] {
  const points = findings.flatMap((finding): Point | [] => {
    const exitCode = exitCodeOfFinding(finding);
    if (exitCode === 0 || exitCode === 2 || copies.some(({ mismatch }) => mismatch === finding.message)) return [];
    if (isExplained && finding.code === "trust.pin-unmatched") return [];
    return pointOf(exitCode === 3 ? "warn" : "bad", `This does not pass: ${meaningOf(finding)}`, finding);
  });
  return points.slice(0, MOST_NAMED);
}

function copyPoints({ copies }: Reach): Point[] {
  return copies.map(({ path, mismatch }) =>
    mismatch === undefined
      ? { tone: "good", says: `Your copy ${path} matches the content.` }
      : {
          tone: "bad",
          says: `Your file ${path} does not match the content that was recorded.`,
          more: [mismatch],
          next: `If ${path} is not meant as a copy of that content, leave it out.`,
        },
  );
}

/** All that was given, or found, and not checked. */
function gapsOf(report: Report, { unused, doubts }: Reach): { amount: number; sentences: string[] } {
  const known = new Set(unused.map(({ path }) => path));
  const unread = report.subjects.filter((subject) => !isRead(subject) && !known.has(subject.path));
  const isKnown = (message: string): boolean => unused.some(({ path }) => message.includes(path));
  const proofs = report.subjects.flatMap(({ findings }) =>
    findings.filter(({ code }) => code === "trust.unchecked-proof"),
  );
  const general = report.findings.filter((finding) => exitCodeOfFinding(finding) === 2);
  const sentences = [
    ...unused.map(({ path, why }) => `${path} was not checked. ${why}`),
    ...unread.map(({ path, findings }) => {
      const why = told(findings.find((finding) => exitCodeOfFinding(finding) === 2) ?? findings[0]!);
      return why.includes(path) ? why : `${path} was not checked. ${why}`;
    }),
    ...[...general, ...proofs].filter(({ message }) => !isKnown(message)).map(told),
  ];
  const unlisted = report.summary.unreadable - report.subjects.filter((subject) => !isRead(subject)).length;
  const amount = sentences.length + unlisted;
  const rest =
    amount > MOST_NAMED ? [`${grouped(amount - Math.min(sentences.length, MOST_NAMED))} more were not checked.`] : [];
  return { amount: amount + doubts.length, sentences: [...doubts, ...sentences.slice(0, MOST_NAMED), ...rest] };
}

function nothingRead({ unused }: Reach, gaps: readonly string[]): Headline {
  const head = { tone: "warn", label: NOT_CHECKED } as const;
  const whole = unused.find(({ partOf }) => partOf)?.partOf;
  if (whole === undefined) return { ...head, answer: "No evidence was checked.", more: [...gaps], next: [] };
  const more = ["Its files can only be checked together, so nothing is known of them yet."];
  return { ...head, answer: `This is part of ${whole}.`, more, next: ["Add its whole folder, or a zip of that."] };
}

/** Green only if the report passes, and nothing that was given went unchecked. */
export function headlineOf(
  report: Report,
  overview: Overview,
  reach: Reach = { unused: [], doubts: [], notes: [], copies: [] },
): Headline {
  const { subjects, unreadable } = report.summary;
  const gaps = gapsOf(report, reach);
  if (subjects === unreadable) return nothingRead(reach, gaps.sentences);
  const read = report.subjects.filter(isRead);
  const nouns = new Set(read.map(nounOf));
  const noun = nouns.size === 1 && read.length === subjects - unreadable ? [...nouns][0]! : "subject";
  const isSingle = subjects - unreadable === 1 && read.length === 1;
  const own = isSingle ? pointsOf(read[0]!) : manyPoints(overview, read, noun.endsWith("y") ? "subject" : noun);
  const others = [...generalPoints(report, reach, isSingle && read[0]!.trust === "failed"), ...copyPoints(reach)];
  const failing = own[0]!.tone === "bad" ? undefined : others.find(({ tone }) => tone === "bad");
  const [first, ...rest] = failing
    ? [failing, ...own, ...others.filter((one) => one !== failing)]
    : [own[0]!, ...others, ...own.slice(1)];
  const tones = [first!, ...rest].map(({ tone }) => tone);
  const isShort = gaps.amount > 0 || report.exit_code !== 0 || tones.includes("warn");
  const tone = tones.includes("bad") ? "bad" : isShort ? "warn" : "good";
  const isQualified = first!.tone === "good" && gaps.amount > 0;
  const but = gaps.amount > 0 ? ", but not everything was checked." : ", but a question is still open.";
  const notApplied = report.not_applied.map(({ key }) => key);
  const said = rest.flatMap(({ says, more = [] }) => [says, ...more]);
  return {
    tone,
    label: LABELS[tone],
    answer: first!.tone === "good" && tone !== "good" ? first!.says.replace(/\.$/, but) : first!.says,
    more: [
      ...(first!.more ?? []),
      ...(isQualified ? [...gaps.sentences, ...said] : [...said, ...gaps.sentences]),
      ...reach.notes,
      ...(notApplied.length > 0 ? [`This check does not apply your policy's ${listed(notApplied)}.`] : []),
    ],
    next: [...new Set([first!, ...rest].flatMap(({ next }) => next || []))],
  };
}
