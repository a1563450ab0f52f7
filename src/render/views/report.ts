import type { Block } from "../../report/blocks.js";
import type { SubjectReport } from "../../report/types.js";
import { rankOfExit, standingOf } from "../../verify/standing.js";
import type { Overview } from "../overview/overview.js";
import { overviewView, type Room } from "./overview.js";
import { fullView, type ViewOptions } from "./single.js";

/** The overview, then those of `subjects` that are told in full, worst first. */
export function manyView(
  overview: Overview,
  subjects: readonly SubjectReport[],
  options: ViewOptions,
  room: Room,
): Block[] {
  const isTold = (subject: SubjectReport): boolean =>
    options.verbose || (options.command === "gaps" && subject.exit_code !== 0);
  const told = subjects.filter(isTold).sort((a, b) => rankOfExit(standingOf(a)) - rankOfExit(standingOf(b)));
  return overviewView(overview, room).concat(told.flatMap((subject) => fullView(subject, options)));
}
