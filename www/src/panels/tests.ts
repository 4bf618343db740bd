import type { Report } from "../../../pkg/src/index.js";
import { fill, h, pagedList } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { empty } from "../ui/states.js";
import { counted } from "../ui/words.js";
import { drawFinding } from "./finding.js";
import { type Page, type Panel, pathsWith, type Scope } from "./panel.js";

export class TestsPanel implements Panel {
  readonly title = "Tests";
  readonly badge = h("span", { class: "badge" });
  readonly element = h("div", { class: "column" });

  constructor(private readonly page: Page) {}

  async refresh(scope: Scope): Promise<void> {
    const reports = new Map<string, Report>();
    for (const path of pathsWith("test", scope)) {
      reports.set(path, await this.page.core.call("test", { files: scope.files, paths: [path] }));
    }
    const { passed, failed } = scoreOf([...reports.values()]);
    this.badge.classList.toggle("error", failed > 0);
    fill(this.badge, reports.size > 0 && (failed || passed));
    if (reports.size === 0) {
      const example = h("button", { onclick: () => this.page.openExample("tests") }, "Open the example");
      const hint = h("p", {}, "A ", h("code", {}, ".policytest.hcl"), " file tries your policies on mock resources.");
      return fill(this.element, empty("pass", "No policy tests", hint, example));
    }
    const title = failed > 0 ? `${counted(failed, "test")} failed` : "Every test passed";
    fill(
      this.element,
      h(
        "div",
        { class: "verdict", role: "status", "data-verdict": failed > 0 ? "fail" : "pass" },
        icon(failed > 0 ? "error" : "pass"),
        h("div", {}, h("h2", {}, title), h("p", {}, wording([...reports.values()]))),
      ),
      h(
        "div",
        { class: "scroller" },
        Array.from(reports, (entry) => this.#drawFile(...entry)),
      ),
    );
  }

  #drawFile(file: string, report: Report): HTMLElement {
    return h(
      "div",
      { class: "test-file" },
      h(
        "button",
        { class: "headline", onclick: () => this.page.jump({ file }) },
        icon(report.verdict === "pass" ? "pass" : "error"),
        h("code", { class: "message" }, file),
        h("span", { class: "place" }, wording([report])),
      ),
      pagedList(report.findings, (finding) => drawFinding(finding, this.page), { class: "findings" }),
    );
  }
}

function scoreOf(reports: Report[]) {
  const total = (kind: "passed" | "failed" | "skipped") =>
    reports.reduce((sum, { summary }) => sum + (summary.tests?.[kind] ?? 0), 0);
  return { passed: total("passed"), failed: total("failed"), skipped: total("skipped") };
}

function wording(reports: Report[]): string {
  const some = Object.entries(scoreOf(reports)).filter(([, count]) => count > 0);
  return some.map(([kind, count]) => `${count} ${kind}`).join(", ");
}
