// Puts the page together.

import { Checker } from "./checker.js";
import { Core } from "./core/core.js";
import type { Program } from "./core/program.js";
import { Editors } from "./editor/editors.js";
import { EXAMPLES, type ExampleName } from "./examples.js";
import { Intake } from "./files/intake.js";
import { type FileMap, Project } from "./files/project.js";
import { FileTabs } from "./files/tabs.js";
import { ConsolePanel } from "./panels/console.js";
import { DeployPanel } from "./panels/deploy.js";
import { FindingsPanel } from "./panels/findings.js";
import type { Page } from "./panels/panel.js";
import { PreviewPanel } from "./panels/preview.js";
import { Results } from "./panels/results.js";
import { TestsPanel } from "./panels/tests.js";
import { openShareDialog } from "./share/dialog.js";
import { decode } from "./share/link.js";
import { saved } from "./share/saved.js";
import { fill, h, select } from "./ui/dom.js";
import { type Icon, icon } from "./ui/icons.js";
import { toast, toasts } from "./ui/overlays.js";
import { split } from "./ui/splitter.js";
import { iconButton } from "./ui/states.js";

export async function start(program: Program): Promise<void> {
  const [project, core] = [new Project(), new Core(program)];
  const editors = new Editors(project, new Core(program));
  const tabs = new FileTabs(project, () => editors.focus());
  const page: Page = { core, openExample, jump: (place) => editors.jump(place) };
  const findings = new FindingsPanel(page, (found) => {
    editors.showFindings(found);
    tabs.showFindings(found);
  });
  const panels = [
    findings,
    new PreviewPanel(page),
    new ConsolePanel(page),
    new TestsPanel(page),
    new DeployPanel(page),
  ];
  const results = new Results(panels, () => checker.catchUp());
  const checker = new Checker(project, core, results, ({ roles }) => tabs.showRoles(roles));

  let example: FileMap | undefined;
  const isUntouched = () => project.files === example || project.files.size === 0;
  const intake = new Intake(project, core, isUntouched);
  const titles = Object.entries(EXAMPLES).map(([name, { title }]) => [name, title] as const);
  const picker = select([["", "Your files"], ...titles], { onchange: () => openExample(picker.value as ExampleName) });
  picker.options[0]?.toggleAttribute("disabled");
  const disown = () => {
    picker.value = "";
  };
  project.on("files", disown);
  project.on("edit", disown);

  function openExample(name: ExampleName) {
    const [{ files, panel, title }, hadOwnFiles] = [EXAMPLES[name], !isUntouched()];
    const undo = project.replace(files, files[0]?.[0]);
    [example, picker.value] = [project.files, name];
    results.show(panel);
    if (hadOwnFiles) toast(`Replaced your files with “${title}”.`, undo);
  }

  async function openLink(fragment: string | undefined) {
    if (!fragment) return;
    try {
      const [files, hadOwnFiles] = [await decode(fragment), !isUntouched()];
      const undo = project.replace(files, files[0]?.[0]);
      if (hadOwnFiles) toast("Replaced your files with the link's.", undo);
    } catch (error) {
      toast(`The link was not opened: ${(error as Error).message}.`);
    }
  }

  fill(
    document.body,
    h(
      "header",
      { class: "top" },
      h("h1", {}, icon("gate"), "tfgate", h("span", {}, "playground")),
      h("label", { class: "picker" }, h("span", {}, "Example"), picker),
      h("p", { class: "promise" }, icon("lock"), "Nothing leaves this page"),
      topButton("file", "Open files", () => intake.pick("files")),
      topButton("folder", "Open a folder", () => intake.pick("folder")),
      topButton("share", "Share", () => openShareDialog(project, core)),
      iconButton("theme", "Switch between light and dark", switchTheme),
    ),
    split(
      h("section", { class: "pane", "aria-label": "Files" }, tabs.element, editors.element),
      h(
        "section",
        { class: "pane", "aria-label": "Results" },
        h(
          "div",
          { class: "bar" },
          results.tabs,
          h("label", { class: "picker" }, h("span", {}, "Check"), checker.subject),
        ),
        results.bodies,
        checker.progress,
      ),
    ),
    toasts,
  );
  openExample("rke2");
  addEventListener("hashchange", () => openLink(location.hash.slice(1)));
  await openLink(location.hash.slice(1) || saved());
}

function topButton(picture: Icon, label: string, onclick: () => void): HTMLElement {
  return h("button", { class: "quiet", title: label, onclick }, icon(picture), h("span", {}, label));
}

function switchTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}
