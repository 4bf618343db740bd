import { type Child, h } from "./dom.js";

/** A row of tabs with one stop for the Tab key, in which the arrows, Home and End choose. */
export function tabList(label: string): HTMLElement {
  const list = h("div", { class: "tabs", role: "tablist", "aria-label": label });
  list.addEventListener("keydown", (event) => {
    const tabs = [...list.children] as HTMLElement[];
    const at = tabs.indexOf(event.target as HTMLElement);
    const wanted = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    tabs.at(wanted)?.focus();
    tabs.at(wanted)?.click();
  });
  // The row has no scroll bar, and many mice no sideways wheel.
  list.addEventListener("wheel", ({ deltaY }) => list.scrollBy(deltaY, 0), { passive: true });
  return list;
}

export function tab(choose: () => void, ...children: Child[]): HTMLButtonElement {
  return h("button", { role: "tab", onclick: choose }, children);
}

export function markChosen(list: HTMLElement, chosen: HTMLElement | undefined): void {
  for (const tab of list.children) {
    tab.setAttribute("aria-selected", String(tab === chosen));
    tab.setAttribute("tabindex", tab === chosen ? "0" : "-1");
  }
  chosen?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
