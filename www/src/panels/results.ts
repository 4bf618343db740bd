import { fill, h } from "../ui/dom.js";
import { failure } from "../ui/states.js";
import { markChosen, tab, tabList } from "../ui/tabs.js";
import type { Panel, Scope } from "./panel.js";

interface Slot {
  panel: Panel;
  tab: HTMLElement;
  body: HTMLElement;
  /** What it was last refreshed for. */
  scope?: Scope;
}

/** The panels under their tabs. One that is hidden waits for its refresh until it is shown. */
export class Results {
  readonly tabs = tabList("Results");
  readonly bodies: HTMLElement[];
  readonly #slots: Slot[];

  constructor(panels: Panel[], onShow: () => void) {
    this.#slots = panels.map((panel) => {
      const choose = () => {
        this.show(panel.title);
        onShow();
      };
      const body = h("div", { class: "panel", role: "tabpanel", "aria-label": panel.title }, panel.element);
      return { panel, body, tab: tab(choose, panel.title, panel.badge) };
    });
    fill(
      this.tabs,
      this.#slots.map(({ tab }) => tab),
    );
    this.bodies = this.#slots.map(({ body }) => body);
  }

  show(title: string): void {
    for (const { panel, body } of this.#slots) body.hidden = panel.title !== title;
    markChosen(this.tabs, this.#slots.find(({ body }) => !body.hidden)?.tab);
  }

  async refresh(scope: Scope, isWanted: () => boolean): Promise<void> {
    for (const slot of this.#slots) {
      const { panel, body } = slot;
      if (!isWanted() || slot.scope === scope || (body.hidden && !panel.badge)) continue;
      slot.scope = scope;
      try {
        await panel.refresh(scope);
        if (!body.contains(panel.element)) fill(body, panel.element);
      } catch (error) {
        if (isWanted()) fail(slot, error);
      }
    }
  }

  fail(error: unknown): void {
    for (const slot of this.#slots) fail(slot, error);
  }
}

function fail({ panel, body }: Slot, error: unknown): void {
  fill(body, failure(error));
  panel.badge?.classList.add("error");
  panel.badge?.replaceChildren("!");
}
