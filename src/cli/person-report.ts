/** The reports for a person: text, Markdown and HTML. */
import type { Explanation } from "../index.js";
import { renderDocument } from "../render/outputs/formats.js";
import { renderTerminal, type Terminal } from "../render/outputs/terminal.js";
import type { OverviewTally } from "../render/overview/overview.js";
import { exitNote } from "../render/views/head.js";
import { singleView, type ViewOptions } from "../render/views/single.js";
import type { Block } from "../report/blocks.js";
import type { ReportHead, SubjectReport } from "../report/types.js";
import { standingOf } from "../verify/standing.js";

/** So many subjects are kept whatever they are: a page tells each of them in full. */
const FEW = 25;
const MOST_ROWS = 1000;
const [COMMENT_WIDTH, PAGE_WIDTH] = [110, 140];

/** All that a page's answer can turn on. Each sort has rows of its own, so that no number of others hides one. */
function sortOf(subject: SubjectReport): string {
  const { lifecycle, outcome, content, not_covered, findings } = subject;
  const standing = standingOf(subject);
  const hasUncheckedProof = findings.some(({ code }) => code === "trust.unchecked-proof");
  const isShort = [content && content.opened < content.total, not_covered.length > 0, hasUncheckedProof];
  return standing === 0 ? [subject.exit_code, lifecycle, outcome, ...isShort].join() : String(standing);
}

/** Takes the subjects as they come. Of many, it keeps an overview and those that will be told in full. */
export class PersonReport {
  readonly explanations: Map<SubjectReport, Explanation> = new Map();
  private readonly kept: SubjectReport[] = [];
  private readonly waiting: SubjectReport[] = [];
  private readonly rows: Record<string, number> = {};
  private subjects = 0;
  private tally: OverviewTally | undefined;
  private loading: Promise<void> | undefined;

  /** With `isForPage`, it also keeps the subjects that get a row there. */
  constructor(
    private readonly options: ViewOptions,
    private readonly isForPage = false,
  ) {}

  subject(subject: SubjectReport): void {
    const { verbose, command } = this.options;
    const isTold = verbose || this.explanations.has(subject) || (command === "gaps" && subject.exit_code !== 0);
    const hasRow = this.isForPage && this.takesRow(sortOf(subject));
    if (++this.subjects <= FEW || isTold || hasRow) this.kept.push(subject);
    if (this.tally) this.tally.add(subject);
    else this.waiting.push(subject);
    // One subject needs no overview, and does not wait for its code.
    if (this.subjects === 2) this.loading = this.startTally();
  }

  /** Whether standard error has already said all that the text would. */
  isOnlyErrors({ exit_code }: ReportHead): boolean {
    return exit_code === 2 && this.subjects <= 1 && this.kept.every(({ checks }) => checks.length === 0);
  }

  async text(head: ReportHead, terminal: Terminal): Promise<string> {
    const blocks = await this.view(head, terminal.width, this.options.verbose);
    // A terminal shows the end of a long report.
    return renderTerminal(this.subjects > 1 ? [...blocks, exitNote(head)] : blocks, terminal);
  }

  async markdown(head: ReportHead): Promise<string> {
    const { renderComment } = await import("../render/outputs/markdown.js");
    return renderComment(await this.view(head, COMMENT_WIDTH, false), exitNote(head));
  }

  async html(head: ReportHead, terminal: Terminal): Promise<string> {
    const report = { ...head, subjects: this.kept };
    if (this.options.command !== "verify" || head.joined)
      return renderDocument("html", report, () => this.view(head, PAGE_WIDTH, true), terminal);
    await this.loading;
    const { Case } = await import("../render/plain/case.js");
    const told = new Case({ ...report, overview: this.tally?.finish(head) }, (subject) => ({
      explanation: this.explanations.get(subject),
      isUntold: !this.explanations.has(subject) && subject.exit_code !== 2 && this.subjects > FEW,
    }));
    return (await import("../render/plain/document.js")).caseDocument(told);
  }

  private takesRow(sort: string): boolean {
    this.rows[sort] = (this.rows[sort] ?? 0) + 1;
    return this.rows[sort] <= MOST_ROWS;
  }

  private async startTally(): Promise<void> {
    const tally = new (await import("../render/overview/overview.js")).OverviewTally();
    for (const subject of this.waiting.splice(0)) tally.add(subject);
    this.tally = tally;
  }

  private async view(head: ReportHead, width: number, isRoomy: boolean): Promise<Block[]> {
    await this.loading;
    // A stored report is shown as the command that made it would show it.
    const options = { ...this.options, command: head.command ?? this.options.command };
    if (!this.tally) return singleView(head, this.kept[0], options);
    const { manyView } = await import("../render/views/report.js");
    return manyView(this.tally.finish(head), this.kept, options, { width, isRoomy });
  }
}
