import { listing } from "../../src/evidence/action.js";
import { Findings } from "../../src/report/findings.js";
import { compileRules, judgeRules } from "../../src/rules/index.js";

/** Executed one after another, unless they say otherwise. */
export function actionsOf(list) {
  return list.map((fields, at) => ({
    id: `c${at + 1}`,
    fate: "executed",
    place: { file: "log", line: at + 1 },
    span: { start: at * 10, end: at * 10 + 5 },
    ...fields,
  }));
}

export async function judged(rules, list, more = {}, sessions = 1) {
  const compiled = await compileRules([rules].flat().map((rule) => ({ id: "r", ...rule })));
  const findings = new Findings();
  const judgement = await judgeRules(compiled, { list: listing(actionsOf(list)), ...more }, findings, sessions);
  const said = findings.list.map(({ code, message }) => `${code}: ${message}`);
  return { ...judgement, status: judgement.results[0].status, findings, said };
}
