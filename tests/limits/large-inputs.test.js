// Large inputs take other paths: indexes, and work that is kept. These hold them to the same answers.
// `make bench ONLY=scaling` times them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, folderWith, tfgate } from "../support/run.js";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const lines = (count, make) => `${times(count, make).join("\n")}\n`;

async function preview(files) {
  const { stdout } = await tfgate(["preview", "--format", "json"], { cwd: folderWith(files) });
  return JSON.parse(stdout);
}

async function evaluated(expression) {
  const names = 'locals {\n  names = [for at in range(100) : "n${at * 7 % 50}"]\n}\n';
  return (await preview({ "main.tf": `${names}output "it" {\n  value = ${expression}\n}\n` })).outputs.it;
}

const NAMES = times(100, (at) => `n${(at * 7) % 50}`);

test("a list that is searched often gives the first match, and no other", async () => {
  const { value } = await evaluated('[for at in range(60) : try(index(local.names, "n${at}"), -1)]');
  assert.deepEqual(
    value,
    times(60, (at) => NAMES.indexOf(`n${at}`)),
  );
  const found = await evaluated('[for at in range(60) : contains(concat([1, null], local.names), "n${at}")]');
  assert.deepEqual(
    found.value,
    times(60, (at) => at < 50),
  );
});

test("a call in a loop follows each of its arguments", async () => {
  const { value } = await evaluated("[for at in [0, 0, 1, 1, 0] : element(concat(local.names, [at]), 100 - at)]");
  assert.deepEqual(value, [0, 0, NAMES[99], NAMES[99], 0]);
  const hidden = await evaluated('[for it in ["a", sensitive("a"), "a"] : issensitive(join(it, local.names))]');
  assert.deepEqual(hidden.value, [false, true, false]);
});

test("a splat in a loop follows its index, and fails each time", async () => {
  const rows = "[for at in range(40) : { a = [at, -at] }]";
  const { value } = await evaluated(`[for rows in [${rows}] : [for at in [0, 1] : (rows[*].a[at])[3]]][0]`);
  assert.deepEqual(value, [3, -3]);
  const missing = await evaluated(`[for rows in [${rows}] : [for at in [0, 1] : can(rows[*].b)]][0]`);
  assert.deepEqual(missing.value, [false, false]);
});

test("each instance of a module has the large value that it was given", async () => {
  const { resources } = await preview({
    "main.tf": `locals {
  maps = [for port in [1, 2] : { for at in range(40) : at => { port = port } }]
}
module "m" {
  source = "./m"
  count  = 3
  hosts  = local.maps[count.index < 2 ? 0 : 1]
}
`,
    "m/main.tf": `variable "hosts" {
  type = map(object({ port = string, zone = optional(string, "a") }))
}
resource "terraform_data" "it" {
  input = var.hosts["7"]
}
`,
  });
  const inputs = Object.values(resources).map(({ input }) => input.value);
  assert.deepEqual(
    inputs,
    ["1", "1", "2"].map((port) => ({ port, zone: "a" })),
  );
});

test("a misspelt secret stays hidden after suggestions have stopped", async () => {
  const secret = 'variable "unlock_code" {\n  sensitive = true\n  default = null\n}\n';
  const cwd = folderWith({
    "main.tf": secret + lines(500, (at) => `variable "v${at}" {\n  default = 1\n}`),
    "terraform.tfvars": `${lines(500, (at) => `nothing_like_it_${at} = 1`)}unlock_cod = "CANARY-of-the-day"\n`,
  });
  const { stdout } = await tfgate(["check"], { cwd });
  assert.match(stdout, /unlock_cod = .*\(sensitive\)/);
  assert.doesNotMatch(stdout, /CANARY|did you mean "unlock_code"/);
});

test("of the waivers that cover a finding, the first gives the reason and all are used", async () => {
  const addresses = ["a_b.r[1]", "a_b.r[1*", "a_b.r", "*[3]"];
  const waiver = (address) => `waiver "policy/p" {\n  address = "${address}"\n  reason = "${address}"\n}\n`;
  const cwd = folderWith({
    "main.tf": 'resource "a_b" "r" {\n  count = 11\n  size = 1\n}\n',
    "p.policy.hcl": 'resource_policy "a_b" "p" {\n  enforce {\n    condition = attrs.size > 1\n  }\n}\n',
    "tfgate.hcl": `version = 1\npolicies = ["p.policy.hcl"]\n${addresses.map(waiver).join("")}`,
  });
  const { findings, suppressed } = await check([], { cwd });
  const reasons = Object.fromEntries(suppressed.map(({ address, suppression }) => [address, suppression.reason]));
  assert.deepEqual(findings, []);
  assert.deepEqual(
    [1, 10, 3].map((at) => reasons[`a_b.r[${at}]`]),
    addresses.slice(0, 3),
  );
});

test("resources that ask for the same large group get their own", async () => {
  const cwd = folderWith({
    "main.tf": `resource "a_net" "n" {
  count = 2
}
resource "a_host" "h" {
  count = 50
  net   = a_net.n[count.index < 30 ? 0 : 1].id
  zone  = count.index < 48 ? "a" : "b"
}
`,
    "p.policy.hcl": `resource_policy "a_host" "p" {
  enforce {
    condition = attrs.zone == ""
    error_message = join(" ", [
      length(getresources("a_host", { net = attrs.net })),
      length(getresources("a_host", { net = attrs.net, zone = "a" })),
      length(getresources("a_host")),
      length(getinstances("a_net")),
    ])
  }
}
`,
  });
  const { findings } = await check(["--policy", "p.policy.hcl"], { cwd });
  assert.deepEqual(
    findings.map(({ message }) => message),
    times(50, (at) => (at < 30 ? "30 30 50 2" : "20 18 50 2")),
  );
});
