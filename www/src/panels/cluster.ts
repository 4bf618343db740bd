// An RKE2 cluster as a picture. docs/built-in-modules.md describes the view that it is drawn from.

import type { View } from "../../../pkg/src/index.js";
import { type Child, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { counted } from "../ui/words.js";

/** Any part may be a string such as `(unknown)` in place of its usual type. */
type Row = Record<string, string | number | null | undefined>;

const MOST_NODES = 60;
const SUBNET_OF: Record<string, string> = { server: "servers", agent: "agents", lb: "lb" };
const TITLES: Record<string, string> = { servers: "Servers", agents: "Agents", lb: "Load balancers" };

export function drawCluster({ address, sections }: View): HTMLElement {
  const text = (name: string) => String(sections[name]?.value ?? "(unknown)");
  const rows = (name: string) => {
    const value = sections[name]?.value;
    return Array.isArray(value) ? (value as Row[]) : undefined;
  };
  const [nodes, rules, subnets] = [rows("nodes"), rows("security_group_rules"), rows("subnets")];
  const volumes = Map.groupBy(rows("volumes") ?? [], ({ node }) => node);
  // Faulty inputs may give two nodes one name. Each has a boot volume and a data volume, in order.
  const takeVolumes = ({ name }: Row) => volumes.get(name)?.splice(0, 2) ?? [];
  const { inside = [], outside = [] } = Object.groupBy(rules ?? [], ({ from }) =>
    Object.hasOwn(SUBNET_OF, `${from}`) ? "inside" : "outside",
  );

  function drawSubnet(role: string): Child {
    const own = nodes?.filter((node) => SUBNET_OF[`${node.role}`] === role);
    const cidr = subnets?.find((subnet) => subnet.role === role)?.cidr ?? "(unknown)";
    const vip = h("span", { class: "vip" }, "virtual IP ", h("code", {}, text("vip")));
    return h(
      "div",
      { class: "subnet", "data-role": role },
      h("header", {}, h("h3", {}, TITLES[role]), h("code", { class: "muted" }, cidr), role === "servers" && vip),
      !own && role !== "lb" && h("p", { class: "muted" }, "The nodes cannot be told from these inputs."),
      h(
        "ul",
        { class: "nodes" },
        own?.slice(0, MOST_NODES).map((node) => drawNode(node, takeVolumes(node))),
      ),
      own && own.length > MOST_NODES && h("p", { class: "muted" }, `and ${own.length - MOST_NODES} more`),
      drawPorts(inside.filter(({ to }) => SUBNET_OF[`${to}`] === role)),
    );
  }

  const sources = Array.from(
    Map.groupBy(outside, ({ from }) => from),
    ([from, own]) =>
      h(
        "li",
        {},
        h("code", { class: "source" }, icon("globe"), from),
        h("span", { class: "wire" }, h("span", { class: "row" }, own.map(drawPort))),
      ),
  );
  const closed = rules ? "No port is open to the outside." : "The open ports cannot be told from these inputs.";
  return h(
    "section",
    { class: "cluster" },
    h(
      "header",
      {},
      h("h2", {}, `Cluster ${text("name")}`),
      h("span", { class: "muted" }, address, " ", nodes && counted(nodes.length, "node")),
    ),
    sources.length > 0
      ? h("ul", { class: "sources", "aria-label": "Open to the outside" }, sources)
      : h("p", { class: "muted" }, closed),
    Object.keys(TITLES).map(drawSubnet),
  );
}

function drawNode({ name, flavor, version }: Row, volumes: Row[]): Child {
  const disks = volumes.map(({ gib }) => gib).join(" + ");
  return h(
    "li",
    {},
    icon("node"),
    h("strong", {}, name),
    h("span", {}, flavor, disks && ` · ${disks} GiB`),
    h("span", {}, version),
  );
}

function drawPorts(rules: Row[]): Child {
  const bySource = Array.from(
    Map.groupBy(rules, ({ from }) => from),
    ([from, own]) => [h("dt", {}, `from ${SUBNET_OF[`${from}`]}`), h("dd", { class: "row" }, own.map(drawPort))],
  );
  return rules.length > 0 && h("dl", { class: "ports" }, bySource);
}

/** Those that the user has opened stand out. */
function drawPort({ protocol, port, source }: Row): Child {
  return h(
    "code",
    { class: source === "built in" ? "port" : "port own", title: `${source}` },
    protocol,
    port ? `/${port}` : "",
  );
}
