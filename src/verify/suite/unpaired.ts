/** Subjects with no scenario. A baseline excuses none of them, and can tell them apart only by their kind. */
import { TextMap } from "../../report/collections.js";
import type { Findings } from "../../report/findings.js";
import { brief, count, grouped } from "../../report/phrases.js";
import type { SubjectReport } from "../../report/types.js";
import { kindOf } from "../catalogue.js";

export class Unpaired {
  private readonly kinds: TextMap<{ noun: string; subjects: number; judged: number }> = new TextMap();

  add(subject: SubjectReport): void {
    const { format, kind, outcome } = subject;
    if (kind === null) return;
    const noun = kindOf(subject)?.noun ?? brief(kind);
    const counts = this.kinds.getOrAdd(`${format} ${kind}`, () => ({ noun, subjects: 0, judged: 0 }));
    counts.subjects++;
    if (outcome !== null) counts.judged++;
  }

  /** One that has gone, or that nothing judges any more, would otherwise pass unseen. */
  reportLost(now: Unpaired, findings: Findings): void {
    for (const [key, before] of this.kinds) {
      const { subjects = 0, judged = 0 } = now.kinds.get(key) ?? {};
      const had = (amount: number): string =>
        `The baseline has ${count(amount, "subject")} with no scenario (${before.noun})`;
      if (subjects < before.subjects)
        findings.add("baseline.missing", `${had(before.subjects)}, and this report has ${grouped(subjects)}.`);
      else if (subjects - judged > before.subjects - before.judged && before.judged > 0)
        findings.add(
          "baseline.unknown",
          `${had(before.judged)} whose outcome was judged. Now ${grouped(subjects - judged)} of ${grouped(subjects)} have none; give the policy with the rules.`,
        );
    }
  }
}
