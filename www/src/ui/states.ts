// What stands in a panel when there is nothing to show, or no answer.

import { type Child, h } from "./dom.js";
import { type Icon, icon } from "./icons.js";

export function empty(picture: Icon, title: string, ...children: Child[]): HTMLElement {
  return h("div", { class: "empty" }, icon(picture), h("h2", {}, title), children);
}

export function failure(error: unknown, title = "Could not check"): HTMLElement {
  const { message, help } = error as Error & { help?: string };
  return h(
    "div",
    { class: "failure", role: "alert" },
    icon("error"),
    h("div", {}, h("h2", {}, title), h("pre", {}, message), help && h("p", {}, help)),
  );
}

export function iconButton(picture: Icon, label: string, onclick: () => void): HTMLButtonElement {
  return h("button", { class: "quiet square", title: label, "aria-label": label, onclick }, icon(picture));
}
