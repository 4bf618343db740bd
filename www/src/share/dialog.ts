import type { Shareable, SharedFile } from "../../../pkg/src/index.js";
import type { Core } from "../core/core.js";
import type { Project } from "../files/project.js";
import { type Child, disclosure, fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { openDialog } from "../ui/overlays.js";
import { failure } from "../ui/states.js";
import { counted } from "../ui/words.js";
import { encode } from "./link.js";
import { save, saved } from "./saved.js";

const HIDDEN = "(sensitive)";

/** Shows what a link would hold. The link is put nowhere until the user copies it. */
export async function openShareDialog(project: Project, core: Core): Promise<void> {
  const [body, status] = [
    h("div", {}, h("p", {}, "Looking for secrets…")),
    h("span", { class: "muted start", role: "status" }),
  ];
  const close = h("button", { onclick: () => dialog.close() }, "Close");
  const actions = h("div", { class: "actions" }, status, close);
  const dialog = openDialog("Share these files", body, actions);
  const button = (label: string, done: string, action: () => unknown, style?: string) => {
    const onclick = () =>
      Promise.resolve()
        .then(action)
        .then(
          () => fill(status, done),
          () => fill(status, "The browser refused."),
        );
    return h("button", { class: style, onclick }, label);
  };
  if (saved()) close.after(button("Forget the saved copy", "Forgotten.", () => save(undefined)));
  try {
    const copy = await core.call("share", {
      files: Object.fromEntries(project.files),
      paths: [...project.files.keys()],
    });
    fill(body, drawContents(copy));
    if (copy.files.length === 0) return;
    const fragment = await encode(copy.files.map(({ path, text }) => [path, text]));
    const link = new URL(`#${fragment}`, location.href).href;
    const input = h("input", { readonly: true, value: link });
    input.onfocus = () => input.select();
    body.append(h("label", { class: "field" }, `Link (${counted(link.length, "character")})`, input));
    actions.append(
      button("Save in this browser", "Saved.", () => save(fragment)),
      button("Copy the link", "Copied.", () => navigator.clipboard.writeText(link), "primary"),
    );
  } catch (error) {
    fill(body, failure(error, "Could not make a link"));
  }
}

function drawContents({ files, left_out }: Shareable): Child {
  const drawLeftOut = ([path, why]: [string, string]) =>
    h(
      "li",
      { class: "row left-out" },
      icon("lock"),
      h("code", {}, path),
      h("span", { class: "end" }, `left out: ${why}`),
    );
  return [
    h(
      "p",
      {},
      "The link holds this text and nothing else. Read it first: a secret with an ordinary name can be missed.",
    ),
    h("ul", { class: "shared" }, files.map(drawFile), left_out.map(drawLeftOut)),
  ];
}

function drawFile({ path, text, removed }: SharedFile): Child {
  const note = removed > 0 && h("span", { class: "chip end" }, `${counted(removed, "secret")} removed`);
  const marked = () =>
    h(
      "pre",
      { tabindex: 0 },
      text.split(HIDDEN).map((part, at) => [at > 0 && h("mark", {}, HIDDEN), part]),
    );
  return h("li", {}, disclosure({}, [h("code", {}, path), note], marked));
}
