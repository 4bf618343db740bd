import type { Finding, Format, Report, Severity, Summary } from "../../../pkg/src/index.js";
import { download, fill, h, pagedList } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { toast } from "../ui/overlays.js";
import { empty } from "../ui/states.js";
import { counted } from "../ui/words.js";
import { drawFinding } from "./finding.js";
import { nothingToCheck, type Page, type Panel, type Scope } from "./panel.js";

const SEVERITIES: Severity[] = ["error", "warning", "note"];
const VERDICTS = {
  pass: ["pass", "Nothing blocks this change"],
  undecided: ["note", "Nothing blocks this change, but not all is decided"],
  fail: ["error", "This change is blocked"],
} as const;

export class FindingsPanel implements Panel {
  readonly title = "Findings";
  readonly badge = h("span", { class: "badge" });
  readonly #verdict = h("div", { class: "verdict", role: "status" });
  readonly #search = h("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter the findings",
    oninput: () => this.#drawList(),
  });
  readonly #toggles = new Map(SEVERITIES.map((severity) => [severity, this.#toggle()]));
  readonly #tools = h(
    "div",
    { class: "tools" },
    this.#search,
    [...this.#toggles.values()],
    h("span", { class: "row end" }, this.#downloader("json"), this.#downloader("sarif")),
  );
  readonly #list = h("div", { class: "scroller" });
  readonly element = h("div", { class: "column" }, this.#verdict, this.#tools, this.#list);
  #scope: Scope | undefined;
  #report: Report | undefined;

  constructor(
    private readonly page: Page,
    private readonly onFindings: (findings: Finding[]) => void,
  ) {}

  async refresh(scope: Scope): Promise<void> {
    [this.#scope, this.#report] = [scope, undefined];
    try {
      this.#report = await this.#check([]);
    } finally {
      this.onFindings(this.#report?.findings ?? []);
    }
    const { findings = [], verdict, summary } = this.#report ?? {};
    this.#verdict.hidden = this.#tools.hidden = !summary;
    if (summary) {
      const outcome = verdict === "fail" ? "fail" : summary.undecided ? "undecided" : "pass";
      const [picture, title] = VERDICTS[outcome];
      this.#verdict.dataset.verdict = outcome;
      fill(this.#verdict, icon(picture), h("div", {}, h("h2", {}, title), h("p", {}, coverage(summary))));
    }
    this.badge.classList.toggle("error", verdict === "fail");
    fill(this.badge, findings.length > 0 && findings.length);
    for (const [severity, toggle] of this.#toggles) {
      const count = findings.filter((finding) => finding.severity === severity).length;
      fill(toggle, icon(severity), counted(count, severity));
      toggle.hidden = count === 0;
    }
    this.#drawList();
  }

  async #check(formats: Format[]) {
    if (!this.#scope?.subject) return undefined;
    const { files, subject, policies } = this.#scope;
    return this.page.core.call("check", { files, paths: subject === "." ? [] : [subject], policies, formats });
  }

  #drawList(): void {
    const sought = this.#search.value.toLowerCase();
    const isShown = ({ severity, message, rule, address, file }: Finding) =>
      this.#toggles.get(severity)?.ariaPressed === "true" &&
      [message, rule, address, file].join("\n").toLowerCase().includes(sought);
    const shown = this.#report?.findings.filter(isShown);
    if (!shown) fill(this.#list, nothingToCheck());
    else if (shown.length > 0)
      fill(
        this.#list,
        pagedList(shown, (finding) => drawFinding(finding, this.page), { class: "findings" }),
      );
    else if (this.#report?.findings.length) fill(this.#list, empty("note", "No finding matches the filter"));
    else fill(this.#list, empty(this.#report?.summary.undecided ? "note" : "pass", "No findings"));
  }

  #toggle(): HTMLElement {
    const onclick = () => {
      button.ariaPressed = String(button.ariaPressed !== "true");
      this.#drawList();
    };
    const button = h("button", { "aria-pressed": "true", onclick });
    return button;
  }

  #downloader(format: Format): HTMLElement {
    const name = format.toUpperCase();
    const onclick = () =>
      this.#check([format]).then(
        (answer) => download(`tfgate.${format}`, answer?.rendered[format] ?? ""),
        (error) => toast(`Nothing was downloaded: ${error.message}.`),
      );
    return h("button", { class: "quiet", "aria-label": `Download as ${name}`, onclick }, icon("download"), name);
  }
}

/** What was checked, and what could not be. */
function coverage({ environments, variables, resources, policies, undecided, waived, changes, gaps }: Summary): string {
  const within = environments ? ` in ${counted(environments, "environment")}` : "";
  const against = policies > 0 ? ` against ${counted(policies, "policy", "policies")}` : "";
  const parts = [
    `${counted(variables, "variable")} and ${counted(resources, "resource")} checked${within}${against}`,
    undecided && `${undecided} undecided until ${changes ? "apply" : "plan"}`,
    waived && `${waived} waived`,
    ...gaps,
  ];
  return parts.filter(Boolean).join(" · ");
}
