import { condition, type Plan, type Term } from "./term.js";
import { not } from "./values.js";

/** `||` is settled by a true on either side, and `&&` by a false, whatever the other side is. */
export function connective(settling: boolean, left: Term, right: Term): Plan {
  const first = condition(left);
  const second = condition(right);
  return {
    kind: "bool",
    run(scope) {
      const one = first(scope);
      if (one === settling) return settling;
      const other = second(scope);
      return other === settling || typeof one === "boolean" ? other : one;
    },
  };
}

export function negation(term: Term): Plan {
  const test = condition(term);
  return { kind: "bool", run: (scope) => not(test(scope)) };
}

export function choice(question: Term, yes: Term, no: Term): Plan {
  const test = condition(question);
  return {
    kind: yes.kind === no.kind ? yes.kind : undefined,
    run(scope) {
      const answer = test(scope);
      return typeof answer === "boolean" ? (answer ? yes : no).run(scope) : answer;
    },
  };
}
