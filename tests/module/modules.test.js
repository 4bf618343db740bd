// What recorded cases cannot show: how tfgate treats what it cannot see, installed modules, OpenTofu, and origins.

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { check, folderWith, markedText, terraform, tfgate } from "../support/run.js";

const brief = ({ severity, rule }) => `${severity} ${rule}`;

/** The severity and rule of each finding on a module, given as the text of main.tf or as files by name. */
async function verdict(files, args = [], env = {}) {
  const cwd = folderWith(typeof files === "string" ? { "main.tf": files } : files);
  return (await check(args, { cwd, env })).findings.map(brief);
}

async function assertModes(files, byDefault, onFirstPlan) {
  assert.deepEqual(await verdict(files), byDefault);
  assert.deepEqual(await verdict(files, ["--first-plan"]), onFirstPlan);
}

async function preview(files, env = {}) {
  const { stdout, stderr } = await tfgate(["preview", "--format", "json"], { cwd: folderWith(files), env });
  assert.equal(stderr, "");
  return JSON.parse(stdout);
}

const REQUIRED = "error terraform/required-variable";

describe("what we cannot see, by default and on a first plan", () => {
  const given = { "terraform.tfvars": "a = 1\n", "a.tf": 'variable "a" {}\n' };

  test("a required variable is unset, and others are given", () =>
    assertModes({ ...given, "b.tf": 'variable "b" {}\n' }, [REQUIRED], [REQUIRED]));

  test("the unset variable is a secret", async () => {
    await assertModes({ ...given, "b.tf": 'variable "b" { sensitive = true }\n' }, [], [REQUIRED]);
    const unmarked = "warning secrets/unmarked-variable";
    await assertModes({ ...given, "b.tf": 'variable "db_password" {}\n' }, [unmarked], [REQUIRED, unmarked]);
  });

  test("no values are given at all", () =>
    assertModes('variable "a" {}\nvariable "b" {}\n', ["warning lint/no-values"], [REQUIRED, REQUIRED]));

  for (const repetition of ["count = length(aws_vpc.a.id)", "for_each = toset([aws_vpc.a.id])"]) {
    const module = (body) => `resource "aws_vpc" "a" {}\nresource "aws_vpc" "b" {\n${repetition}\n${body}\n}\n`;
    test(repetition, async () => {
      await assertModes(module(""), [], ["error terraform/repetition"]);
      assert.deepEqual(await verdict(module('cidr_block = upper("a", "b")')), ["error terraform/expression"]);
    });
  }

  test("count depends on a data source, which Terraform reads while planning", () =>
    assertModes('data "aws_vpcs" "a" {}\nresource "aws_vpc" "b" { count = length(data.aws_vpcs.a.ids) }\n', [], []));

  test("required_version", async () => {
    const pinned = (version) => `terraform { required_version = "${version}" }\n`;
    await assertModes(pinned("~> 1.5.0"), [], ["error terraform/version"]);
    await assertModes(pinned("< 0.14"), ["error terraform/version"], ["error terraform/version"]);
  });

  test("a file outside the project", async () => {
    const top = folderWith({ "list.json": "[]", "a/main.tf": 'locals { a = jsondecode(file("../list.json"))[0] }\n' });
    const findings = async (...args) => (await check(args, { cwd: join(top, "a") })).findings.map(brief);
    assert.deepEqual(await findings(), ["note lint/outside-project"]);
    assert.deepEqual(await findings("--first-plan"), ["note lint/outside-project"]);
    assert.deepEqual(await findings("--allow-read", ".."), ["error terraform/expression"]);
  });

  test("a provider may convert a value, or add fields to a block", () =>
    assertModes(
      `resource "aws_lb" "a" {
        subnets = ["x", "y"]
        port    = 80
        logs { bucket = "b" }
      }
      resource "aws_eip" "b" { for_each = aws_lb.a.subnets }
      output "prefix" { value = aws_lb.a.logs[0].prefix }
      output "port" { value = { "80" = "http" }[aws_lb.a.port] }\n`,
      [],
      [],
    ));
});

describe("a module whose variables all have defaults", () => {
  const placeholder = 'variable "name" { default = null }\nlocals { role = "${var.name}-role" }\n';

  test("is reusable if one is a placeholder", () =>
    assertModes(placeholder, ["warning terraform/expression"], ["error terraform/expression"]));

  for (const root of ['provider "aws" {}', 'terraform {\nbackend "s3" {}\n}']) {
    test(`is a root module if it has ${root.split(/\s/)[0]} settings`, async () =>
      assert.deepEqual(await verdict(`${placeholder}${root}\n`), ["error terraform/expression"]));
  }

  test("still may not have a real default that fails its own validation", async () => {
    const size = `variable "size" {
      default = 9
      validation {
        condition     = var.size < 5
        error_message = "Too large."
      }
    }\n`;
    assert.deepEqual(await verdict(`variable "tags" { default = {} }\n${size}`), ["error terraform/validation"]);
  });
});

describe("a dynamic block", () => {
  const module = (rules, port) => `provider "aws" {}
    variable "rules" { default = ${rules} }
    resource "aws_lb" "a" {
      dynamic "rule" {
        for_each = var.rules
        content { port = ${port} }
      }
    }\n`;

  for (const [port, rule] of [
    ["var.missing", "reference"],
    ["each.key", "reference"],
    ['1 + "x"', "expression"],
  ]) {
    test(`with ${port} in its content warns until it makes a block`, async () => {
      assert.deepEqual(await verdict(module("[]", port)), [`warning terraform/${rule}`]);
      assert.deepEqual(await verdict(module("[1, 2]", port)), [`error terraform/${rule}`]);
    });
  }

  test("may stand inside a plain block in JSON", async () => {
    const redirect = { for_each: [301], content: { code: "${redirect.value}" } };
    const file = { resource: { aws_lb_listener: { a: { action: [{ type: "redirect", dynamic: { redirect } }] } } } };
    const { resources } = await preview({ "main.tf.json": JSON.stringify(file) });
    assert.deepEqual(resources["aws_lb_listener.a"].action.value, [{ redirect: [{ code: 301 }], type: "redirect" }]);
  });
});

describe("a module from a registry", () => {
  const call = (version) => `module "net" {
      source  = "example/net/aws"
      version = "${version}"
      size    = "big"
    }\n`;
  const installed = (folder) => ({
    [`${folder}/modules/net/main.tf`]: 'variable "size" { type = number }\n',
    [`${folder}/modules/modules.json`]: JSON.stringify({
      Modules: [{ Key: "net", Source: "example.com/example/net/aws", Version: "2.1.0", Dir: `${folder}/modules/net` }],
    }),
  });

  test("is checked once init has installed it", async () =>
    assert.deepEqual(await verdict({ "main.tf": call("~> 2.0"), ...installed(".terraform") }), [
      "error terraform/type",
    ]));

  test("is found in TF_DATA_DIR", async () => {
    const files = { "main.tf": call("~> 2.0"), ...installed("data") };
    assert.deepEqual(await verdict(files, ["."]), ["note lint/unchecked-module"]);
    assert.deepEqual(await verdict(files, ["."], { TF_DATA_DIR: "data" }), ["error terraform/type"]);
  });

  test("is left unchecked if the installed version is stale", async () => {
    const { missing_modules } = await preview({ "main.tf": call("~> 3.0"), ...installed(".terraform") });
    assert.deepEqual(missing_modules, ["module.net"]);
  });

  test("that is not on disk may trade values with another, and its arguments are still evaluated", async () => {
    const peer = (name, value) => `module "${name}" {\nsource = "example/vpn/aws"\npeer = ${value}\n}\n`;
    const notes = ["note lint/unchecked-module", "note lint/unchecked-module"];
    await assertModes(peer("a", "module.b.id") + peer("b", "module.a.id"), notes, notes);
    assert.deepEqual(await verdict(`${peer("a", "local.none[0]")}locals { none = [] }\n`), [
      "note lint/unchecked-module",
      "error terraform/expression",
    ]);
  });
});

describe("OpenTofu", () => {
  const switched = (enabled) => `resource "aws_vpc" "a" {\nlifecycle { enabled = ${enabled} }\n}\n`;

  test("a .tofu file replaces the .tf file of its name", async () => {
    const files = { "main.tf": 'output "o" { value = 1 }\n', "main.tofu": 'output "o" { value = 2 }\n' };
    assert.equal((await preview(files)).outputs.o.value, 2);
  });

  test("enabled decides whether there is an instance", async () => {
    assert.deepEqual(Object.keys((await preview({ "main.tofu": switched(true) })).resources), ["aws_vpc.a"]);
    const off = await preview({ "main.tofu": `${switched(false)}output "o" { value = aws_vpc.a == null }\n` });
    assert.deepEqual([off.resources, off.outputs.o.value], [{}, true]);
  });

  test("its syntax in a .tf file is refused only on a first plan, which is Terraform's", () =>
    assertModes(switched(true), [], ["error terraform/declaration"]));
});

test("an unknown remembers what it stands for through locals, outputs and splats", async () => {
  const files = {
    "net/main.tf": `resource "acme_subnet" "s" { count = 2 }
      locals { subnets = acme_subnet.s }
      output "ids" { value = local.subnets[*].id }\n`,
    "main.tf": `module "net" { source = "./net" }
      resource "acme_server" "joined" {
        first  = module.net.ids[0]
        second = { id = [for id in module.net.ids : id][0] }.id
      }
      resource "acme_server" "apart" {
        first  = module.net.ids[0]
        second = module.net.ids[1]
      }\n`,
    "same.policy.hcl": `resource_policy "acme_server" "same" {
        enforce {
          condition     = attrs.first == attrs.second
          error_message = "two subnets"
        }
      }\n`,
  };
  const { findings } = await check(["--policy", "same.policy.hcl"], { cwd: folderWith(files) });
  assert.deepEqual(
    findings.map(({ outcome, address }) => [outcome, address]),
    [["fail", "acme_server.apart"]],
  );
});

test("a fault three modules down leads back to the line in the variables file", async () => {
  const passing = (value) => `variable "pools" {}\nmodule "next" {\nsource = "./next"\npools = ${value}\n}\n`;
  const cwd = folderWith({
    "prod.tfvars": "pools = {\n  a = { size = 1 }\n  b = { size = -3 }\n}\n",
    "main.tf": passing("var.pools"),
    "next/main.tf": passing("merge(var.pools, {})"),
    "next/next/main.tf": passing("[for pool in var.pools : pool.size]"),
    "next/next/next/main.tf": `variable "pools" {
      type = list(number)
      validation {
        condition     = alltrue([for size in var.pools : size > 0])
        error_message = "Sizes are positive."
      }
    }\n`,
  });
  const { findings } = await check(["prod.tfvars"], { cwd });
  assert.deepEqual(
    findings.map((finding) => [finding.message, finding.file, finding.line, markedText(finding, cwd)]),
    [["Sizes are positive.", "prod.tfvars", 3, "-3"]],
  );
  assert.ok(findings[0].related.some(({ file, line }) => file === "next/next/next/main.tf" && line === 4));
});

test("a comment that runs on past a carriage return is named as the cause", async () => {
  const files = { "main.tf": 'variable "a" {}\n', "terraform.tfvars": '# mine\ra = "swallowed"\r' };
  assert.deepEqual(await verdict(files), [REQUIRED, "warning terraform/syntax"]);
  const { stdout } = await tfgate(["check"], { cwd: folderWith(files) });
  assert.match(stdout, /the comment on line 1 hides what follows it/);
  assert.doesNotMatch(stdout, /swallowed/);
  assert.deepEqual(await verdict({ ...files, "terraform.tfvars": "# mine\r\na = 1\r\n" }), []);
});

test("the summary leaves out blocks whose number is unknown only because of a fault", async () => {
  const cwd = folderWith({
    "main.tf": 'variable "n" { type = number }\nmodule "m" {\nsource = "./m"\ncount = var.n\n}\n',
    "m/main.tf": 'resource "thing" "a" {}\n',
  });
  assert.doesNotMatch((await tfgate(["check", "--var", "n=x"], { cwd })).stdout, /unknown number/);
  assert.match((await tfgate(["check"], { cwd })).stdout, /1 block with an unknown number/);
});

test("instances with hidden keys stay apart in a preview", async () => {
  const { resources } = await preview({
    "main.tf": 'variable "passwords" {}\nresource "thing" "a" { for_each = toset(var.passwords) }\n',
    "terraform.tfvars": 'passwords = ["q7Lm2xVb9Rt4", "z3Kp8wNc5Hd1"]\n',
  });
  assert.deepEqual(Object.keys(resources), ['thing.a["(sensitive)"]', 'thing.a["(sensitive)"] 2']);
});

test("a map's key is no secret for being copied to an attribute called secret, but its value is", async () => {
  const module = (copied) => `variable "vault" { default = { "billing-db-2024" = "q7Lm2xVb9Rt4" } }
    locals { all = [for k, v in var.vault : { secret = ${copied} }] }
    resource "thing" "a" { for_each = toset([for k, v in var.vault : ${copied}]) }\n`;
  const addresses = async (copied) => Object.keys((await preview({ "main.tf": module(copied) })).resources);
  assert.deepEqual(await addresses("k"), ['thing.a["billing-db-2024"]']);
  assert.deepEqual(await addresses("v"), ['thing.a["(sensitive)"]']);
});

test("what only a plugin or an old release could take is an error only in a first plan", async () => {
  for (const source of [
    "terraform { experiments = [module_variable_optional_attrs] }",
    "terraform { language = TF2030 }",
    'resource "terraform_data" "a" {\n  provisioner "locl-exec" {}\n}',
  ]) {
    assert.equal((await terraform(["validate"], { cwd: folderWith({ "main.tf": source }) })).status, 1);
    await assertModes(source, ["warning terraform/declaration"], ["error terraform/declaration"]);
  }
});
