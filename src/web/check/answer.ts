/** One question, from what was given to what is shown and saved. */
import { renderReportJson } from "../../render/outputs/json.js";
import { Case } from "../../render/plain/case.js";
import { caseDocument, fileNameOf } from "../../render/plain/document.js";
import { refusalHeadline } from "../../render/plain/headline.js";
import type { Learned } from "../../render/plain/subject.js";
import { ascending } from "../../report/collections.js";
import { withoutCredentials } from "../../report/masking.js";
import { asRefusal, messageOf, usageError } from "../../report/refusal.js";
import { parsePinFile } from "../../trust/pins.js";
import type { Answer, Given, Listed, Progress, Question, Request, SavedForm } from "../messages.js";
import { type Examined, Examiner } from "./examine.js";
import { filesOf, place, treeOf } from "./given-files.js";
import { type Holdings, holdingsOf, StillNeeded } from "./holdings.js";
import { listedOf, reachOf } from "./listing.js";
import { type Item, recognise } from "./roles.js";
import type { Detail } from "./task.js";

const PROGRESS_MILLISECONDS = 100;

/** Text that is no pin is never repeated: it may be a secret. */
function pinsIn(text: string): { pins: string[]; problem?: string } {
  try {
    return { pins: parsePinFile(text, "What was pasted") };
  } catch (error) {
    return { pins: [], problem: messageOf(error) };
  }
}

function listedPins(text: string): Listed {
  const { pins } = pinsIn(text);
  if (pins.length === 0) return { name: "What was pasted", role: "Not a pin", group: "unused" };
  return { name: pins.join(" "), role: pins.length > 1 ? "Pins" : "Pin", group: "trusted" };
}

function learnedSoFar({ learned, explain }: Detail): Learned {
  return { ...learned, isPending: explain !== undefined };
}

async function learnedInFull(detail: Detail): Promise<Learned> {
  if (detail.explain) detail.learned.explanation = await detail.explain();
  detail.explain = undefined;
  return detail.learned;
}

export class Answerer {
  private readonly progress: Progress = { bytes: 0, totalBytes: 0, subjects: 0 };
  private lastProgress = 0;
  private items: Map<Given, Item> | undefined;
  private holdings: Holdings | undefined;
  private examined: Examined | undefined;
  private case: Case | undefined;

  constructor(
    private readonly question: Question,
    private readonly send: (answer: Answer) => void,
  ) {}

  async take(request: Request): Promise<void> {
    try {
      if (request.type === "check") await this.check(request.script);
      else if (request.type === "save") this.send(await this.saved(request.form));
      else this.send({ type: "opened", row: request.row, view: await this.case!.subjectView(request.row) });
    } catch (error) {
      const needs = error instanceof StillNeeded ? error.needs.map(withoutCredentials) : [];
      const headline = refusalHeadline((this.examined?.mask ?? withoutCredentials)(asRefusal(error).message), needs);
      this.send({ type: "refusal", listed: this.items && this.listed(), headline });
    }
  }

  private async check(script: Blob): Promise<void> {
    const { given, ...shown } = this.question;
    const { progress } = this;
    const placed = await place(given);
    const onRead = (bytes: number): void => this.advance("bytes", bytes);
    const files = treeOf([...placed.values()], onRead);
    for (const one of placed.values()) for (const [, { size }] of filesOf(one)) progress.totalBytes += size;
    const recognised = await recognise([...placed.values()], files);
    this.items = new Map([...placed.keys()].map((one, at) => [one, recognised[at]!]));
    this.send({ type: "progress", progress, listed: this.listed() });

    const pasted = given.flatMap((one) => (one.kind === "pins" ? pinsIn(one.text) : []));
    const problem = pasted.find((one) => one.problem !== undefined)?.problem;
    if (problem !== undefined) throw usageError(problem);
    const items = recognised.toSorted((a, b) => ascending(a.path, b.path));
    this.holdings = await holdingsOf(items, pasted.flatMap(({ pins }) => pins).sort(), files);
    if (items.every((item) => this.holdings!.used.has(item))) throw usageError("add the evidence that these are for");
    const examiner = new Examiner(files, this.holdings, {
      // From a file:// page, a worker may use only an address that it made itself.
      scriptUrl: URL.createObjectURL(script),
      onRead,
      onSubject: () => this.advance("subjects", 1),
      onRestart: () => Object.assign(progress, { subjects: 0 }),
    });
    this.examined = await examiner.examine(items, shown);
    const { report, details, mask } = this.examined;
    const listed = this.listed();
    const circumstances = {
      reach: mask(reachOf(items, this.holdings, this.examined)),
      given: listed.toSorted((a, b) => ascending(a.group + a.name, b.group + b.name)),
    };
    this.case = new Case(report, (subject) => learnedInFull(details.get(subject)!), circumstances);
    const view = await new Case(report, (subject) => learnedSoFar(details.get(subject)!), circumstances).view();
    const isPartial = view.only !== undefined && [...details.values()].some(({ explain }) => explain);
    this.send({ type: "result", listed, view, isPartial });
    if (isPartial) this.send({ type: "result", listed, view: await this.case.view(), isPartial: false });
  }

  private listed(): Listed[] {
    const listed = this.question.given.map((one) =>
      one.kind === "pins" ? listedPins(one.text) : listedOf(this.items!.get(one)!, this.holdings, this.examined),
    );
    const withoutSecrets = ({ name, note, ...rest }: Listed): Listed => ({
      ...rest,
      name: withoutCredentials(name),
      note: note && withoutCredentials(note),
    });
    if (!this.examined) return listed.map(withoutSecrets);
    const { mask } = this.examined;
    return listed.map((one) => ({ ...one, ...mask({ name: one.name, note: one.note }) }));
  }

  private advance(unit: "bytes" | "subjects", amount: number): void {
    this.progress[unit] += amount;
    if (this.examined || performance.now() - this.lastProgress < PROGRESS_MILLISECONDS) return;
    this.lastProgress = performance.now();
    this.send({ type: "progress", progress: this.progress });
  }

  private async saved(form: SavedForm): Promise<Answer> {
    const view = await this.case!.view();
    const text = form === "html" ? await caseDocument(this.case!) : renderReportJson(this.examined!.report);
    const content = new Blob([text], { type: form === "html" ? "text/html" : "application/json" });
    return { type: "saved", name: `${fileNameOf(view)}.${form}`, content };
  }
}
