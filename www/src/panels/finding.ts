import type { Finding, RuleExplanation } from "../../../pkg/src/index.js";
import { highlighted } from "../editor/highlight.js";
import type { Place } from "../editor/marks.js";
import { type Child, disclosure, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { failure } from "../ui/states.js";
import type { Page } from "./panel.js";

const where = ({ file, line }: Place) => (line ? `${file}:${line}` : file);

export function drawFinding(finding: Finding, page: Page): Child {
  const { severity, outcome, message, help, rule, address, related, environments = [] } = finding;
  const explain = () => page.core.call("explain", { rule }).then(drawExplanation, failure);
  const drawRelated = (place: Finding["related"][number]) =>
    h(
      "p",
      { class: "aside" },
      h("button", { class: "link", onclick: () => page.jump(place) }, where(place)),
      " ",
      place.label,
    );
  return h(
    "div",
    { class: "finding" },
    h(
      "button",
      { class: "headline", onclick: () => page.jump(finding) },
      icon(severity, severity),
      h(
        "span",
        { class: "message" },
        outcome === "undecided" && h("span", { class: "chip" }, "undecided"),
        message.trim(),
      ),
      h("span", { class: "place" }, where(finding)),
    ),
    help && h("p", { class: "help" }, help),
    disclosure(
      {},
      [
        h("span", { class: "rule" }, rule),
        address && h("span", {}, address),
        environments.length > 1 && `in ${environments.join(", ")}`,
      ],
      async () => h("div", { class: "explanation" }, related.map(drawRelated), await explain()),
    ),
  );
}

function drawExplanation(explanation: RuleExplanation | null): Child {
  if (!explanation)
    return h("p", { class: "muted" }, "This is not a built-in rule, so its policy says what it is for.");
  const { summary, why, examples } = explanation;
  const example = (part: string, at: number) =>
    at % 2 === 1 ? h("pre", {}, highlighted(part)) : part && h("p", { class: "muted" }, prose(part));
  return [
    h("p", {}, h("strong", {}, prose(summary.replace(/^./, (first) => first.toUpperCase())), "."), " ", prose(why)),
    examples.map(example),
  ];
}

function prose(text: string): Child {
  return text.split("`").map((part, at) => (at % 2 === 1 ? h("code", {}, part) : part));
}
