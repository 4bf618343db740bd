// Any module or plan, as a tree coloured by action.

import type { Outline, OutlinedAction, OutlinedAttribute, OutlinedResource } from "../../../pkg/src/index.js";
import { highlighted } from "../editor/highlight.js";
import { type Child, disclosure, h, pagedList } from "../ui/dom.js";
import { counted } from "../ui/words.js";

const SIGNS: Record<OutlinedAction, string> = {
  create: "+",
  update: "~",
  replace: "±",
  destroy: "−",
  forget: "·",
  read: "←",
  keep: "=",
};
/** In a larger tree, modules start closed. */
const MOST_OPEN = 200;

export function drawOutline(outline: Outline): HTMLElement {
  const all = resourcesIn(outline);
  return h(
    "section",
    { class: "outline" },
    h("header", {}, h("h2", {}, counted(all.length, "resource")), tally(all)),
    drawBranch(outline, all.length <= MOST_OPEN),
  );
}

function resourcesIn({ resources, modules }: Outline): OutlinedResource[] {
  return resources.concat(Object.values(modules).flatMap(resourcesIn));
}

function tally(resources: OutlinedResource[]): Child {
  return Object.keys(SIGNS).map((action) => {
    const { length } = resources.filter((resource) => resource.action === action);
    return (
      length > 0 && h("span", { class: "chip", "data-action": action }, `${length.toLocaleString("en")} to ${action}`)
    );
  });
}

function drawBranch({ resources, modules }: Outline, open: boolean): Child {
  const drawModule = ([name, inner]: [string, Outline]) =>
    disclosure({ class: "module", open }, [h("code", {}, name), tally(resourcesIn(inner))], () =>
      drawBranch(inner, open),
    );
  return [pagedList(resources, drawResource), pagedList(Object.entries(modules), drawModule)];
}

function drawResource({ name, action, remarks, attributes }: OutlinedResource): Child {
  const summary = [
    h("span", { class: "sign", "aria-hidden": "true" }, SIGNS[action]),
    h("code", {}, name),
    remarks.map((remark) => h("span", { class: "muted" }, remark)),
    h("span", { class: "action" }, action),
  ];
  return disclosure({ class: "resource", "data-action": action }, summary, () => {
    if (attributes?.length) return h("dl", {}, attributes.map(drawAttribute));
    return h(
      "p",
      { class: "muted" },
      attributes ? "No attribute changes." : "Attributes are shown for the first resources only.",
    );
  });
}

function drawAttribute({ name, before, after }: OutlinedAttribute): Child {
  const change = [
    before !== null && h("del", {}, before),
    before !== null && after !== null && " → ",
    after !== null && highlighted(after),
  ];
  return [h("dt", {}, name), h("dd", {}, change)];
}
