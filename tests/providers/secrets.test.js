// What only a provider calls sensitive is hidden on source, and a finding about it gives nothing away.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Editor } from "../support/editor.js";
import { initialised } from "../support/providers.js";
import { check, FORMATS, folderWith, terraform, tfgate } from "../support/run.js";

const versions = (version) =>
  `terraform {\nrequired_providers {\naws = { source = "hashicorp/aws", version = "${version}" }\n}\n}\n`;

const parameter = (more) => `resource "aws_ssm_parameter" "a" {\nname = "greeting"\n${more}\n}\n`;

for (const version of ["6.46.0", ">= 6.46.0"]) {
  for (const [situation, files] of Object.entries({
    "in a variables file": {
      "main.tf": `variable "text" {}\n${parameter('type = "Strin"\nvalue = var.text.greeting')}`,
      "terraform.tfvars": 'text = { greeting = "walnut", unused = 1 }\n',
    },
    "of the wrong type": {
      "main.tf": `variable "text" {}\n${parameter('type = "String"\nvalue = var.text')}`,
      "terraform.tfvars": 'text = ["walnut"]\n',
    },
    "under a misspelt name": { "main.tf": parameter('type = "String"\nvalu = "walnut"') },
    "beside a faulty reference": { "main.tf": parameter('type = "String"\nvalue = "Xq7walnut9-${var.nope}"') },
    "in a block with no instance": {
      "main.tf": parameter('count = 0\ntype = "String"\ninsecure_value = "a"\nvalue = "walnut"'),
    },
  })) {
    test(`a sensitive argument ${situation} is hidden with aws ${version}`, async () => {
      const cwd = folderWith({ "versions.tf": versions(version), ...files });
      assert.ok((await check([], { cwd })).findings.some(({ rule }) => rule.startsWith("terraform/")));
      for (const args of [...FORMATS.map((format) => ["check", "--format", format]), ["preview"]]) {
        const { stdout, stderr } = await tfgate(args, { cwd });
        assert.doesNotMatch(stdout + stderr, /walnut/, args.join(" "));
      }
    });
  }
}

test("a credential that is only a part of a sensitive argument is hidden, and a plain word is not", async () => {
  const cwd = folderWith({
    "versions.tf": versions("6.46.0"),
    "main.tf": `variable "a" {}
      variable "b" {}
      variable "c" {}
      variable "stage" {}
      resource "terraform_data" "host" {}
      locals { address = "postgres://app:\${var.a}@\${terraform_data.host.id}/\${var.stage}" }
      ${parameter('type = "SecureString"\nvalue = local.address')}
      module "m" {
        source = "./m"
        x      = base64encode(var.b.used)
        y      = var.c
      }`,
    "m/main.tf": `variable "x" {}
      variable "y" {}
      ${parameter('count = 0\ntype = "SecureString"\nvalue = jsonencode({ x = var.x, y = var.y })')}`,
    "terraform.tfvars": `a = "Xq7walnut1"
      b = { used = "Xq7walnut2", other = "Xq7almond" }
      c = ["Xq7walnut3"]
      stage = "production"
      `,
  });
  const { stdout } = await tfgate(["preview"], { cwd });
  assert.doesNotMatch(stdout, /walnut/);
  assert.match(stdout, /Xq7almond.*production/s);
});

test("a value that a sensitive argument only tests is shown", async () => {
  const cwd = folderWith({
    "versions.tf": versions("6.46.0"),
    "main.tf": `variable "cluster" { default = { engine = "OpenSearch" } }
      variable "kinds" { default = ["PostgreSQL"] }
      variable "a" { default = "Xq7walnut1" }
      resource "terraform_data" "host" {}
      locals {
        is_on   = var.cluster != null && length(var.kinds) > 0
        address = "\${terraform_data.host.id}:\${local.is_on && var.a != "" ? var.a : "none"}"
      }
      ${parameter('type = "SecureString"\nvalue = local.address')}`,
  });
  const { stdout } = await tfgate(["preview"], { cwd });
  assert.doesNotMatch(stdout, /walnut/);
  assert.match(stdout, /OpenSearch/);
  assert.match(stdout, /PostgreSQL/);
});

test("a hover hides a value on its way to a sensitive argument", async (t) => {
  const source = (cursor) =>
    `variable "te${cursor}xt" { default = "walnut" }\nvariable "other" { default = "almond" }\n` +
    parameter('type = "String"\nvalue = var.text');
  const editor = await Editor.start(folderWith({ "versions.tf": versions("6.46.0"), "main.tf": source("") }));
  t.after(() => editor.quit());
  const hovered = async (text) => (await editor.ask("hover", "main.tf", text)).contents.value;
  assert.doesNotMatch(await hovered(source("‸")), /walnut/);
  assert.match(await hovered(source("").replace("other", "ot‸her")), /almond/);
});

test("a finding about a hidden value neither quotes it nor guesses what was meant", async () => {
  const cwd = folderWith({
    "versions.tf": versions("6.46.0"),
    "main.tf": 'variable "tenancy" { sensitive = true }\nresource "aws_vpc" "a" { instance_tenancy = var.tenancy }\n',
    "terraform.tfvars": 'tenancy = "dedicatd"\n',
  });
  const [{ message, help, file }] = (await check([], { cwd })).findings;
  assert.deepEqual(
    { message, help, file },
    {
      message: 'instance_tenancy must be one of "default", "dedicated"',
      help: undefined,
      file: "terraform.tfvars",
    },
  );
});

test("a learnt mark alone does not make a literal a finding", async () => {
  const cwd = folderWith({
    "versions.tf": versions("6.46.0"),
    "main.tf": parameter('type = "String"\nvalue = "good morning to all"'),
  });
  assert.deepEqual((await check([], { cwd })).findings, []);
});

test("an output that holds a provider's sensitive attribute is refused as Terraform's plan refuses it", async () => {
  const cwd = await initialised("hashicorp/tls", "4.3.0");
  const keys = 'resource "tls_private_key" "a" {\nfor_each = toset(["x"])\nalgorithm = "ECDSA"\n}\n';
  const verdicts = new Set();
  for (const value of [
    "tls_private_key.a",
    'tls_private_key.a["x"]',
    'tls_private_key.a["x"].private_key_pem',
    'tls_private_key.a["x"].public_key_pem',
    "keys(tls_private_key.a)",
    "[for key in tls_private_key.a : key.algorithm]",
    'nonsensitive(tls_private_key.a["x"].private_key_pem)',
  ]) {
    writeFileSync(join(cwd, "main.tf"), `${keys}output "a" { value = ${value} }\n`);
    const { status } = await terraform(["plan"], { cwd });
    assert.equal((await check([], { cwd })).status, status, value);
    verdicts.add(status);
  }
  assert.equal(verdicts.size, 2);
});
