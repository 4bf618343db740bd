// The files of the cases. Each function makes an input of size `n`.

import { readFileSync } from "node:fs";
import { growPlan } from "../grow-plan.js";

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url), "utf8");
const times = (n, make) => Array.from({ length: n }, (_, index) => make(index));
const lines = (n, make) => `${times(n, make).join("\n")}\n`;

export const EIGHT_RULES = { "rules.policy.hcl": read("policy/rules.policy.hcl") };
export const JOINS = { "join.policy.hcl": read("policy/join.policy.hcl") };

/** Every resource fails it, with a message that shows what it may. */
export const STRICT = {
  "strict.policy.hcl": `resource_policy "*" "strict" {
  enforce {
    condition     = attrs.tags.env == "none"
    error_message = "\${attrs.tags.Name} is in \${attrs.tags.env}."
  }
}
`,
};

/** The eight rules, over and over under other names. */
export function policies(n) {
  const rules = EIGHT_RULES["rules.policy.hcl"].split(/^(?=resource_policy)/m).slice(1);
  const file = (i) => [`policies/${i}.policy.hcl`, rules[i % rules.length].replace('" {', `_${i}" {`)];
  return Object.fromEntries(times(n, file));
}

/** With no faults, and after `edit` has had its way. */
export function plan(n, edit = () => {}, indent = 0) {
  const document = JSON.parse(growPlan(n, { faultRate: 0 }).json);
  delete document.configuration.root_module.variables.db_password.default;
  edit(document);
  return { "plan.json": JSON.stringify(document, null, indent) };
}

/** Everything exists and has an id, and one resource in a hundred changes. */
export function applied(document) {
  const idOf = (address) => `id-${address.replace(/\W/g, "")}`;
  for (const [index, { type, address, module_address, change }] of document.resource_changes.entries()) {
    change.after.id = idOf(address);
    if (type === "aws_subnet") change.after.vpc_id = idOf(`${module_address}.aws_vpc.this`);
    const [actions, before] = index % 100 ? [["no-op"], change.after] : [["update"], { ...change.after, tags: {} }];
    Object.assign(change, { actions, before, before_sensitive: change.after_sensitive, after_unknown: {} });
  }
  document.prior_state = { format_version: "1.0", values: document.planned_values };
}

/** Each resource has a secret of its own. */
export function withSecrets(document) {
  for (const [index, { change }] of document.resource_changes.entries()) {
    change.after.tags.Name = `CANARY-${(index * 2654435761).toString(36)}-${index}`;
    change.after_sensitive.tags = { Name: true };
  }
}

/** The source of `plan(n)`. */
export const source = (n) => ({
  "main.tf": read("stack/main.tf")
    .replace('["appNAME"]', JSON.stringify(times(n / 10, (i) => `app${String(i).padStart(6, "0")}`)))
    .replace(/^ *default .*\n/m, ""),
  "app/main.tf": read("stack/app/main.tf"),
});

/** The first port is 0 by default, which is a fault. */
export const largeMap = (n, firstPort = 0) => ({
  "main.tf": `variable "hosts" {
  type = map(object({ port = number, zone = optional(string, "a") }))
  validation {
    condition     = alltrue([for host in var.hosts : host.port > 0])
    error_message = "A port is positive."
  }
}

output "ports" {
  value = { for name, host in var.hosts : name => host.port }
}
`,
  "terraform.tfvars": `hosts = {\n${lines(n, (i) => `  h${i} = { port = ${firstPort + i} }`)}}\n`,
});

/** In 50 levels, each of which has a fiftieth of the resources. */
export function deepModules(n) {
  const call = (level) => `module "next" {\n  source = "../${level + 1}"\n  name = "\${var.name}-${level}"\n}\n`;
  const module = (level) => [
    `modules/${level}/main.tf`,
    `variable "name" {}
resource "terraform_data" "item" {
  count = ${n / 50}
  input = "\${var.name}-\${count.index}"
}
output "ids" {
  value = concat(terraform_data.item[*].id, ${level < 49 ? "module.next.ids" : "[]"})
}
${level < 49 ? call(level) : ""}`,
  ];
  return {
    "main.tf": 'module "top" {\n  source = "./modules/0"\n  name = "top"\n}\n',
    ...Object.fromEntries(times(50, module)),
  };
}

/** Each instance looks something up in a collection that is as large as their number. */
export const lookups = (n) => ({
  "main.tf": `variable "zones" {
  type = map(string)
}
resource "example_net" "all" {
  count = length(var.zones)
  name  = keys(var.zones)[count.index]
}
resource "example_host" "all" {
  count = length(var.zones)
  net   = element(example_net.all[*].id, count.index)
  known = contains(values(var.zones), "zone \${count.index}")
}
`,
  "terraform.tfvars": `zones = {\n${lines(n / 2, (i) => `  z${i} = "zone ${i}"`)}}\n`,
});

/** So many variables, locals, resources and outputs. */
export const longModule = (n) => ({
  "main.tf": lines(
    n,
    (i) => `variable "v${i}" {\n  type = string\n}
locals {\n  l${i} = upper(var.v${i})\n}
resource "example_t${i}" "r" {\n  name = local.l${i}\n}
output "o${i}" {\n  value = example_t${i}.r.name\n}`,
  ),
  "terraform.tfvars": lines(n, (i) => `v${i} = "value ${i}"`),
});

/** It has the types of `longModule(n)`, each of which lacks a required argument there. */
export function schema(n) {
  const optional = Object.fromEntries(times(50, (i) => [`a${i}`, { type: "string", optional: true }]));
  const required = { type: "string", required: true };
  const block = { attributes: { ...optional, name: required, size: required } };
  const resource_schemas = Object.fromEntries(times(n, (i) => [`example_t${i}`, { block }]));
  const provider_schemas = { "registry.terraform.io/hashicorp/example": { resource_schemas } };
  return { "schema.json": JSON.stringify({ format_version: "1.0", provider_schemas }) };
}

export const policyTests = (n) => ({
  ...JOINS,
  "join.policytest.hcl": lines(
    n / 2,
    (i) => `resource "aws_vpc" "v${i}" {\n  expect_failure = true\n  attrs = { id = "vpc-${i}" }\n}
resource "aws_subnet" "s${i}" {\n  attrs = { vpc_id = aws_vpc.v${i}.id }\n}`,
  ),
});

const addresses = (n) => JSON.parse(plan(n)["plan.json"]).resource_changes.map(({ address }) => address);

/** One for each resource of `plan(n)`. */
export function waivers(n) {
  const waiver = (address) => `waiver "policy/strict" {\n  address = ${JSON.stringify(address)}\n  reason = "old"\n}\n`;
  return { "tfgate.hcl": `version = 1\n${addresses(n).map(waiver).join("")}` };
}

/** It holds each resource of `plan(n)`. */
export function baseline(n) {
  const entry = (address) => ({
    file: "plan.json",
    address,
    rule: "policy/strict",
    severity: "error",
    outcome: "fail",
  });
  return { "baseline.json": JSON.stringify({ version: 1, findings: addresses(n).map(entry) }) };
}

/** So many resources that fail `STRICT`, each under a comment that waives it. */
export const waivedInComments = (n) => ({
  "main.tf": lines(
    n,
    (i) => `# tfgate:ignore policy/strict old
resource "example_host" "h${i}" {\n  tags = { Name = "h${i}", env = "prod" }\n}`,
  ),
});

const NAMED = 'variable "name" {}\nresource "terraform_data" "item" {\n  input = var.name\n}\n';

/** One module, and a variables file for each of its environments. */
export const variablesFiles = (n) => ({
  "app/main.tf": NAMED,
  ...Object.fromEntries(times(n, (i) => [`app/envs/e${i}.tfvars`, `name = "e${i}"\n`])),
});

/** A folder for each environment, which calls the one module that they share. */
export function rootModules(n) {
  const call = (i) => `module "app" {\n  source = "../../modules/app"\n  name = "e${i}"\n}\n`;
  return { "modules/app/main.tf": NAMED, ...Object.fromEntries(times(n, (i) => [`envs/e${i}/main.tf`, call(i)])) };
}
