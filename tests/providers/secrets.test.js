// What only a provider calls sensitive is hidden on source, and a finding about it gives nothing away.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Editor } from "../support/editor.js";
import { check, FORMATS, folderWith, tfgate } from "../support/run.js";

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
