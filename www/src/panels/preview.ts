import { fill, h } from "../ui/dom.js";
import { counted } from "../ui/words.js";
import { drawCluster } from "./cluster.js";
import { drawOutline } from "./outline.js";
import { nothingToCheck, type Page, type Panel, type Scope } from "./panel.js";

export class PreviewPanel implements Panel {
  readonly title = "Preview";
  readonly element = h("div", { class: "scroller preview", tabindex: 0 });

  constructor(private readonly page: Page) {}

  async refresh({ files, roles, subject }: Scope): Promise<void> {
    if (!subject) return fill(this.element, nothingToCheck());
    const request = { files, path: subject };
    const outline = await this.page.core.call("outline", request);
    const source = roles.get(subject) === "plan" ? undefined : await this.page.core.call("preview", request);
    const errors = source?.report.summary.errors ?? 0;
    fill(
      this.element,
      errors > 0 &&
        h(
          "p",
          { class: "caveat" },
          `Terraform would stop at ${counted(errors, "error")}. This is what can be told in spite of that.`,
        ),
      source?.missing_modules.map((module) =>
        h("p", { class: "caveat" }, `${module} is not among the files, so its resources are not shown.`),
      ),
      source?.views.filter(({ name }) => name === "rke2/cluster").map(drawCluster),
      drawOutline(outline),
    );
  }
}
