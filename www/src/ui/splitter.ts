import { h } from "./dom.js";

const [LEAST, MOST, STEP] = [20, 80, 5];

/** Two panes side by side, with a divider that the pointer or the arrow keys move. */
export function split(left: HTMLElement, right: HTMLElement): HTMLElement {
  let percent = 50;
  const divider = h("div", {
    class: "divider",
    role: "separator",
    tabindex: 0,
    "aria-label": "Width of the editor",
    "aria-orientation": "vertical",
    "aria-valuenow": percent,
    onpointerdown: (event: PointerEvent) => {
      event.preventDefault();
      divider.setPointerCapture(event.pointerId);
    },
    onpointermove: (event: PointerEvent) => {
      if (divider.hasPointerCapture(event.pointerId)) move((100 * event.clientX) / main.clientWidth);
    },
    onkeydown: (event: KeyboardEvent) => move(percent + ({ ArrowLeft: -STEP, ArrowRight: STEP }[event.key] ?? 0)),
  });
  const main = h("main", { class: "split" }, left, divider, right);

  function move(wanted: number) {
    percent = Math.min(MOST, Math.max(LEAST, wanted));
    main.style.setProperty("--left", `${percent}%`);
    divider.ariaValueNow = percent.toFixed();
  }
  return main;
}
