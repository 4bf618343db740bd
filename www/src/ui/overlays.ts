import { type Child, fill, h } from "./dom.js";

const TOAST_MILLISECONDS = 10_000;

export const toasts = h("div", { class: "toasts", role: "status" });

export function toast(message: string, undo?: () => void): void {
  const onclick = () => {
    element.remove();
    undo?.();
  };
  const element = h("div", { class: "toast" }, message, h("button", { onclick }, undo ? "Undo" : "Dismiss"));
  fill(toasts, element);
  setTimeout(() => element.remove(), TOAST_MILLISECONDS);
}

/** Opens a modal dialog, which is removed when it closes. */
export function openDialog(title: string, ...children: Child[]): HTMLDialogElement {
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), children);
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
