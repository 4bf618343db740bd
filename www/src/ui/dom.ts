// The only way that elements are made. A string child is always text, never markup.

export type Child = Node | string | number | false | null | undefined | readonly Child[];

/** Attributes, and listeners such as `onclick`. `false` and `undefined` leave an attribute out. */
type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => unknown)>;

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value as EventListener);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  const fragment = document.createDocumentFragment();
  const add = (child: Child) => {
    if (Array.isArray(child)) child.forEach(add);
    else if (child instanceof Node) fragment.append(child);
    else if (child || child === 0) fragment.append(String(child));
  };
  add(children);
  element.replaceChildren(fragment);
}

export function select(options: Iterable<readonly [value: string, label: string]>, attributes: Attributes = {}) {
  return h(
    "select",
    attributes,
    Array.from(options, ([value, label]) => h("option", { value }, label)),
  );
}

/** Its body is made when it is first opened. */
export function disclosure(attributes: Attributes, summary: Child, body: () => Child | Promise<Child>) {
  const inside = h("div");
  const details = h("details", attributes, h("summary", {}, summary), inside);
  details.addEventListener("toggle", async () => fill(inside, await body()), { once: true });
  return details;
}

const PAGE = 100;

/** A list that grows a page at a time, so that thousands of items do not freeze the page. */
export function pagedList<Item>(items: readonly Item[], draw: (item: Item) => Child, attributes: Attributes = {}) {
  const [list, more] = [h("ul", attributes), h("button", { class: "more", onclick: grow })];
  function grow() {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, shown + PAGE).map((item) => h("li", {}, draw(item))));
    more.hidden = list.childElementCount === items.length;
    fill(more, `Show more (${items.length - list.childElementCount} left)`);
  }
  grow();
  return [list, more];
}

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
