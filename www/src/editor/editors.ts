import { EditorView } from "@codemirror/view";
import type { Finding } from "../../../pkg/src/index.js";
import type { Core } from "../core/core.js";
import { editable } from "../files/intake.js";
import { isLearnt, type Project } from "../files/project.js";
import { fill, h } from "../ui/dom.js";
import { empty } from "../ui/states.js";
import { size } from "../ui/words.js";
import { LanguageServer } from "./language-server.js";
import { markOf, type Place, setMarks, spanOf } from "./marks.js";
import { setup } from "./setup.js";

/** An editor for each file that has been shown, so that each keeps its cursor and its history. */
export class Editors {
  readonly #notice = h("div", { class: "notice" });
  readonly element = h("div", { class: "editors", role: "tabpanel", "aria-label": "Editor" }, this.#notice);
  readonly #views = new Map<string, EditorView>();
  readonly #server: LanguageServer;
  #findings: Finding[] = [];

  constructor(
    private readonly project: Project,
    core: Core,
  ) {
    this.#server = new LanguageServer(core, project, (file) => this.jump({ file }));
    project.on("files", () => this.#closeStale());
    project.on("active", () => this.#showActive());
  }

  focus(): void {
    this.#views.get(this.project.active ?? "")?.focus();
  }

  jump(place: Place): EditorView | undefined {
    this.project.show(place.file ?? "");
    const view = this.#views.get(place.file ?? "");
    if (view && place.line) {
      const { from, to } = spanOf(place, view.state.doc);
      view.dispatch({
        selection: { anchor: to, head: from },
        effects: EditorView.scrollIntoView(from, { y: "center" }),
      });
    }
    view?.focus();
    return view;
  }

  showFindings(findings: Finding[]): void {
    this.#findings = findings;
    for (const [path, view] of this.#views) this.#mark(path, view);
  }

  #mark(path: string, view: EditorView): void {
    const own = this.#findings.filter(({ file, line }) => file === path && line);
    setMarks(
      view,
      "check",
      own.map((finding) => markOf(finding, view.state.doc)),
    );
  }

  #closeStale(): void {
    this.#findings = [];
    for (const [path, view] of this.#views) {
      if (this.project.files.get(path) === view.state.doc.toString()) continue;
      view.dom.parentElement?.remove();
      view.destroy();
      this.#views.delete(path);
    }
  }

  #showActive(): void {
    const { active = "", files } = this.project;
    const contents = files.get(active);
    if (typeof contents === "string" && !this.#views.has(active)) this.#open(active, contents);
    for (const [path, view] of this.#views) view.dom.parentElement?.toggleAttribute("hidden", path !== active);
    this.#notice.hidden = typeof contents === "string";
    if (contents instanceof Uint8Array) fill(this.#notice, this.#sealed(active, contents));
    else
      fill(this.#notice, empty("folder", "No files", h("p", {}, "Drop files or a folder here, paste, or add a file.")));
  }

  #open(path: string, doc: string): void {
    const onEdit = EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged) this.project.edit(path, state.doc.toString());
    });
    const parent = this.element.appendChild(h("div"));
    const view = new EditorView({ doc, parent, extensions: [setup(path), this.#server.extension(path), onEdit] });
    this.#views.set(path, view);
    this.#mark(path, view);
  }

  #sealed(path: string, bytes: Uint8Array): HTMLElement {
    const text = editable(bytes);
    let why = "A plan holds secrets in plain text.";
    if (text === undefined) why = "It is too large for the editor, or is not text.";
    if (isLearnt(path)) why = "It holds what was learnt of a provider, and is used if tfgate.hcl names it.";
    return empty(
      "lock",
      `${path} (${size(bytes.length)}) is not shown`,
      h("p", {}, why),
      text !== undefined && h("button", { onclick: () => this.project.put(path, text) }, "Show it anyway"),
    );
  }
}
