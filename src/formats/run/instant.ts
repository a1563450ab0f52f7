import { instantOf } from "../../evidence/instant.js";

export function stepsBack(before: string, after: string): boolean {
  const zone = after.endsWith("Z") ? 1 : 6;
  const inTextOrder = before.length === after.length && before.slice(-zone) === after.slice(-zone) && before <= after;
  return !inTextOrder && before !== "" && instantOf(after) < instantOf(before);
}
