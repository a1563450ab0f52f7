import { type ComponentChild, h } from "preact";
import { caseElement, headlineElement, termsElement } from "../../render/plain/components.js";
import { count, grouped } from "../../report/phrases.js";
import type { Progress } from "../messages.js";
import { Add } from "./add.js";
import { button, type Props } from "./controls.js";
import { List } from "./list.js";
import { Rows } from "./rows.js";
import { ACTIONS } from "./state.js";

function progressElement(progress: Progress | undefined): ComponentChild {
  if (!progress?.totalBytes) return h("progress", { "aria-label": "Checking" });
  const { totalBytes, subjects } = progress;
  // Two workers may each have read the beginning of one file.
  const bytes = Math.min(progress.bytes, totalBytes);
  const [unit, size] = totalBytes < 1e7 ? ["kB", 1e3] : ["MB", 1e6];
  const read = `${grouped(Math.round(bytes / size))} of ${grouped(Math.round(totalBytes / size))} ${unit} read`;
  return [
    h("progress", { "aria-label": "Checking", max: totalBytes, value: bytes }),
    h("span", { id: "progress" }, subjects > 0 ? `${read}; ${count(subjects, "subject")} checked` : read),
  ];
}

/** What a screen reader announces when it changes. */
function statusOf({ state: { outcome } }: Props): ComponentChild {
  if (outcome.type === "result") return headlineElement(outcome.view.headline);
  if (outcome.type === "refusal") return headlineElement(outcome.headline);
  if (outcome.type === "none") return null;
  const text = outcome.type === "checking" ? "Checking…" : "The check was cancelled, so there is no result.";
  return h("div", { class: "headline" }, h("h2", null, text));
}

function actionsOf({ state: { outcome, showsContent, mostActions }, dispatch, request }: Props): ComponentChild {
  if (outcome.type === "checking")
    return [button("cancel", "Cancel", () => dispatch({ type: "cancel" })), progressElement(outcome.progress)];
  if (outcome.type === "cancelled") return button("retry", "Check again", () => dispatch({ type: "retry" }));
  if (outcome.type !== "result") return null;
  const toggle = (): void => dispatch({ type: "show-content", showsContent: !showsContent });
  return [
    outcome.view.hasContent && button("content", showsContent ? "Hide the content" : "Show the content", toggle),
    outcome.view.only?.hasMoreActions &&
      mostActions < ACTIONS.most &&
      button("more-actions", "Show more actions", () => dispatch({ type: "more-actions" })),
    button("save-html", "Save this report", () => request({ type: "save", form: "html" })),
    button("save-json", "Save as JSON", () => request({ type: "save", form: "json" })),
    showsContent && h("span", { class: "dim" }, "The saved report will hold the content too."),
  ];
}

export function App(props: Props): ComponentChild {
  const { outcome } = props.state;
  return h(
    "div",
    { class: "case", "data-outcome": outcome.type },
    h("div", { class: "side" }, h(Add, props), h(List, props)),
    h(
      "div",
      { class: "answer" },
      h("div", { id: "status", role: "status" }, statusOf(props)),
      h("div", { class: "actions" }, actionsOf(props)),
      outcome.type === "result" &&
        h(
          "section",
          { id: "report", "aria-label": "Report", "aria-busy": outcome.isPartial },
          caseElement(outcome.view, h(Rows, { ...props, result: outcome })),
        ),
      termsElement(),
    ),
  );
}
