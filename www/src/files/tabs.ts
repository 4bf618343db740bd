import type { FileRole, Finding } from "../../../pkg/src/index.js";
import { fill, h } from "../ui/dom.js";
import { toast } from "../ui/overlays.js";
import { iconButton } from "../ui/states.js";
import { markChosen, tab, tabList } from "../ui/tabs.js";
import { askForPath } from "./naming.js";
import type { Project } from "./project.js";

/** A tab for each file, and the buttons that add, rename and remove. */
export class FileTabs {
  readonly #list = tabList("Files");
  #tabs = new Map<string, HTMLElement>();
  readonly element = h(
    "div",
    { class: "bar" },
    this.#list,
    iconButton("add", "Add a file", () => this.#add()),
    iconButton("rename", "Rename this file", () => this.#rename()),
    iconButton("remove", "Remove this file", () => this.#remove()),
  );

  constructor(
    private readonly project: Project,
    private readonly focusEditor: () => void,
  ) {
    project.on("files", () => this.#draw());
    project.on("active", () => markChosen(this.#list, this.#tabs.get(project.active ?? "")));
    this.#list.addEventListener("dblclick", () => this.#rename());
    this.#list.addEventListener("keydown", ({ key }) => {
      if (key === "F2") this.#rename();
      if (key === "Delete") this.#remove();
    });
  }

  showRoles(roles: ReadonlyMap<string, FileRole>): void {
    for (const [path, tab] of this.#tabs) tab.dataset.role = roles.get(path);
  }

  showFindings(findings: Finding[]): void {
    const byFile = Map.groupBy(findings, ({ file }) => file);
    for (const [path, { lastElementChild: badge }] of this.#tabs) {
      const own = byFile.get(path) ?? [];
      badge?.classList.toggle(
        "error",
        own.some(({ severity }) => severity === "error"),
      );
      badge?.replaceChildren(own.length > 0 ? String(own.length) : "");
    }
  }

  #draw(): void {
    const hadFocus = this.#list.contains(document.activeElement);
    const draw = (path: string) => tab(() => this.project.show(path), path, h("span", { class: "badge" }));
    this.#tabs = new Map(Array.from(this.project.files.keys(), (path) => [path, draw(path)]));
    fill(this.#list, [...this.#tabs.values()]);
    if (hadFocus) this.#tabs.get(this.project.active ?? "")?.focus();
  }

  #add(): void {
    askForPath("Add", "", [...this.project.files.keys()], (path) => {
      this.project.put(path, "");
      this.focusEditor();
    });
  }

  #rename(): void {
    const { active, files } = this.project;
    const others = [...files.keys()].filter((path) => path !== active);
    if (active) askForPath("Rename", active, others, (path) => this.project.rename(active, path));
  }

  #remove(): void {
    const { active } = this.project;
    if (active) toast(`Removed ${active}.`, this.project.remove(active));
  }
}
