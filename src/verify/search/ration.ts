/** A report tells only of its first subjects, so no thread should do that work for the rest. */
import type { ExitCode, SubjectReport } from "../../report/types.js";
import { gateOf, type Settings } from "../settings.js";
import { standingOf } from "../standing.js";
import type { SearchJob } from "./job.js";

type Group = "passing" | "other";

export function groupOf(exitCode: ExitCode): Group {
  return exitCode === 0 ? "passing" : "other";
}

/**
 * The job of `jobFor` for the groups that still have room, joined by "+". Another thread learns them from its name,
 * which must end in ":" and them. Room only shrinks, so a subject that is admitted was always done in full.
 */
export class Ration<Extra> implements SearchJob<Extra> {
  private readonly room: Record<Group, number>;
  private job: SearchJob<Extra>;

  constructor(
    private readonly jobFor: (groups: string) => SearchJob<Extra>,
    most: Record<Group, number>,
    private readonly settings: Settings,
  ) {
    this.room = { ...most };
    this.job = jobFor("passing+other");
  }

  get name(): string {
    return this.job.name;
  }

  get task(): SearchJob<Extra>["task"] {
    return this.job.task;
  }

  readonly run: SearchJob<Extra>["run"] = (place, session) => this.job.run(place, session);

  admits(subject: SubjectReport): boolean {
    const left = --this.room[groupOf(standingOf(subject))];
    const open = Object.entries(this.room).flatMap(([group, room]) => (room > 0 ? group : []));
    // A suite or a baseline moves a subject from one group to the other after its job is done.
    if (left === 0 && (open.length === 0 || !gateOf(this.settings))) this.job = this.jobFor(open.join("+"));
    return left >= 0;
  }
}
