const CIRCLE = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";

const PATHS = {
  gate: "M3.5 13V7.5a4.5 4.5 0 0 1 9 0V13M8 7.5V13",
  error: `${CIRCLE}M6 6l4 4M10 6l-4 4`,
  warning: "M8 2.2l6.2 11H1.8zM8 6.5v3M8 11.4v.1",
  note: `${CIRCLE}M8 7.5V11M8 5v.1`,
  pass: `${CIRCLE}M5.4 8.2l1.8 1.8l3.4-3.8`,
  add: "M8 3v10M3 8h10",
  rename: "M2.5 13.5l.6-3l7.7-7.7l2.4 2.4l-7.7 7.7zM9.3 4.3l2.4 2.4",
  remove: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  file: "M3.5 1.75h5.5l3.5 3.5v9h-9zM9 1.75v3.5h3.5",
  folder: "M1.75 3h4.5l1.5 2h6.5v8H1.75z",
  share: "M8 10V2M5 4.8L8 2l3 2.8M3 8.5v5h10v-5",
  download: "M8 2v8M5 7.2L8 10l3-2.8M3 13.5h10",
  theme: `${CIRCLE}M8 1.75v12.5M8 5.5l3-2.5M8 9l5.3-4.3M8 12.5l6-5`,
  lock: "M3.5 7h9v6.75h-9zM5.5 7V4.75a2.5 2.5 0 0 1 5 0V7",
  node: "M2.25 2.75h11.5v4.5H2.25zM2.25 8.75h11.5v4.5H2.25zM4.8 5h.1M4.8 11h.1",
  globe: `${CIRCLE}M1.75 8h12.5M8 1.75c-3.3 3.5-3.3 9 0 12.5M8 1.75c3.3 3.5 3.3 9 0 12.5`,
  play: "M4.5 2.75v10.5L13 8z",
};

export type Icon = keyof typeof PATHS;

const SVG = "http://www.w3.org/2000/svg";

/** Without a label, screen readers skip it. */
export function icon(name: Icon, label?: string): SVGElement {
  const [svg, path] = [document.createElementNS(SVG, "svg"), document.createElementNS(SVG, "path")];
  const meaning = label ? { role: "img", "aria-label": label } : { "aria-hidden": "true" };
  for (const pair of Object.entries({ class: `icon ${name}`, viewBox: "0 0 16 16", ...meaning })) {
    svg.setAttribute(...pair);
  }
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
