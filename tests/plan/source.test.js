// Joins and lines, on source alone, on a plan alone and on both.

import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { judge, outcomes, planFolder, policy } from "../support/policy.js";
import { check, folderWith, markedText, root, terraform } from "../support/run.js";

/** A folder with these files, and the real Terraform's plan of them. */
async function planned(files) {
  const cwd = folderWith(files);
  let last;
  for (const command of ["init", "plan -out=tfplan", "show -json tfplan"]) {
    last = await terraform(command.split(" "), { cwd });
    assert.equal(last.status, 0, last.stderr);
  }
  writeFileSync(join(cwd, "plan.json"), last.stdout);
  return cwd;
}

function edit(cwd, file, from, to) {
  const text = readFileSync(join(cwd, file), "utf8");
  assert.ok(text.includes(from), from);
  writeFileSync(join(cwd, file), text.replace(from, to));
}

const guardrails = readFileSync(join(root, "tests/plans/aws-joins/policy/guardrails.policy.hcl"), "utf8");
const SSH = "aws_vpc_security_group_ingress_rule.ssh";
const bucket = (name) => `module.store["${name}"].aws_s3_bucket.this`;

describe("joins", () => {
  const joins = async (what) => outcomes(await judge(planFolder("aws-joins", { "p.policy.hcl": guardrails }), what));

  test("the source settles them through outputs, locals and instances", async () => {
    assert.deepEqual(await joins("both"), [`${SSH} error undecided`, `${bucket("scratch")} error fail`]);
    assert.deepEqual(await joins("source"), [`${SSH} note undecided`, `${bucket("scratch")} error fail`]);
  });

  test("a plan alone cannot see through a local", async () => {
    const addresses = [SSH, ...["assets", "logs", "scratch"].map(bucket)];
    assert.deepEqual(
      await joins("plan"),
      addresses.map((address) => `${address} error undecided`),
    );
  });

  test("a plan alone does not take a reference for the whole expression", async () => {
    const cwd = await planned({
      "main.tf": `
        module "used" { source = "./target" }
        module "unused" { source = "./target" }
        module "link" {
          source = "./link"
          count  = 2
          to     = module.used.id
        }`,
      "target/main.tf": 'resource "terraform_data" "target" {}\noutput "id" { value = terraform_data.target.id }',
      "link/main.tf": 'variable "to" {}\nresource "terraform_data" "link" { input = var.to }',
      "p.policy.hcl": policy(
        'resource_policy "*" "p"',
        'length(getresources("terraform_data", { input = attrs.id })) == 2',
        "",
        'filter = meta.name == "target"',
      ),
    });
    const alone = await judge(cwd, "plan");
    assert.deepEqual(
      outcomes(alone),
      ["unused", "used"].map((name) => `module.${name}.terraform_data.target error undecided`),
    );
    assert.match(alone[0].help, /--module/);
    assert.deepEqual(outcomes(await judge(cwd, "both")), ["module.unused.terraform_data.target error fail"]);
  });

  for (const what of ["source", "plan", "both"]) {
    test(`a bucket's name joins with its id: ${what}`, async () => {
      const condition = 'length(getresources("aws_s3_bucket_acl", { bucket = attrs.bucket })) == 0';
      const files = { "p.policy.hcl": policy('resource_policy "aws_s3_bucket" "p"', condition) };
      assert.deepEqual(outcomes(await judge(planFolder("aws-exposed", files), what)), [
        `aws_s3_bucket.assets error ${what === "plan" ? "undecided" : "fail"}`,
      ]);
    });
  }

  test("a companion that may be in a module which is not on disk is only a warning", async () => {
    const main = 'resource "aws_s3_bucket" "a" {}\nmodule "m" { source = "example/guards/aws" }';
    const findings = await judge(folderWith({ "main.tf": main, "p.policy.hcl": guardrails }));
    assert.deepEqual(outcomes(findings), ["aws_s3_bucket.a warning fail"]);
  });
});

describe("lines", () => {
  const places = (findings, cwd) => findings.map((found) => `${found.file}:${found.line} ${markedText(found, cwd)}`);

  for (const what of ["source", "both"]) {
    test(`an attribute in one of several blocks, which the plan has reordered: ${what}`, async () => {
      const text = policy(
        'resource_policy "aws_security_group" "p"',
        "each.value.to_port == 0",
        "for_each = attrs.ingress",
      );
      const cwd = planFolder("aws-exposed", { "p.policy.hcl": text });
      assert.deepEqual(places(await judge(cwd, what), cwd), ["main.tf:15 22", "main.tf:21 443"]);
    });

    test(`a value from tfvars, through a module: ${what}`, async () => {
      const cwd = await planned({
        "terraform.tfvars": "sizes = {\n  a = 1\n  b = 99\n}\n",
        "main.tf": 'variable "sizes" {}\nmodule "m" {\n source = "./m"\n for_each = var.sizes\n size = each.value\n}',
        "m/main.tf": 'variable "size" {}\nresource "terraform_data" "a" {\n  input = var.size\n}',
        "p.policy.hcl":
          policy('resource_policy "*" "a"', "attrs.input < 10") +
          policy('module_policy "*" "b"', "attrs.size < 10") +
          policy('variable_policy "*" "c"', "attrs.value.b < 10"),
      });
      const findings = await judge(cwd, what);
      assert.deepEqual(places(findings, cwd), Array(3).fill("terraform.tfvars:3 99"));
      assert.deepEqual(findings.map(({ address }) => address).sort(), [
        'module.m["b"].terraform_data.a',
        'module.m["b"].var.size',
        "var.sizes.b",
      ]);
    });
  }

  test("an attribute in a dynamic block", async () => {
    const text = policy('resource_policy "*" "p"', 'attrs.harvester_config[0].ssh_user == ""');
    const cwd = planFolder("harvester-literal-password", { "p.policy.hcl": text });
    const { line } = (await judge(cwd, "both")).find(({ address }) => address.includes("in_dynamic_block"));
    const lines = readFileSync(join(cwd, "main.tf"), "utf8").split("\n");
    assert.equal(
      line - 1,
      lines.findLastIndex((text) => text.includes("ssh_user")),
    );
  });

  test("a plan alone has a file but no line", async () => {
    const [{ file, line }] = await judge(planFolder("aws-joins", { "p.policy.hcl": guardrails }), "plan");
    assert.deepEqual([file, line], ["standard input", undefined]);
  });
});

describe("a source that has changed since the plan", () => {
  for (const [file, from, to, difference] of [
    ["main.tf", "to_port           = 22", "to_port = 23", '"to_port" has changed'],
    ["main.tf", "terraform_data.office.output", "local.guarded.logs", '"cidr_ipv4" has changed'],
    ["main.tf", "block_public_acls = true", "", '"block_public_acls" is no longer set'],
    ["main.tf", '"guard"', '"other"', "aws_s3_bucket_public_access_block.guard is not in the source"],
    ["main.tf", "locals {", 'resource "a" "b" {}\nlocals {', "a.b is not in the plan"],
    ["main.tf", "locals {", 'variable "a" {}\nlocals {', "var.a is not in the plan"],
    ["store/main.tf", "output", 'variable "a" { default = 1 }\noutput', "module.store.var.a is not in the plan"],
  ]) {
    test(difference, async () => {
      const cwd = planFolder("aws-joins", { "p.policy.hcl": guardrails });
      edit(cwd, file, from, to);
      const { findings } = await check(["plan.json", "--policy", "p.policy.hcl"], { cwd });
      const stale = findings.find(({ rule }) => rule === "lint/stale-source");
      assert.equal(stale.message, `the source does not match the plan: ${difference}`);
      const joined = findings.filter(({ rule }) => rule === "policy/access_block").map(({ outcome }) => outcome);
      assert.deepEqual(joined, Array(3).fill("undecided"));
    });
  }

  test("a reference that names another instance, attribute or key", async () => {
    const cwd = await planned({
      "main.tf": `locals { names = { a = "x", b = "x" } }
        resource "terraform_data" "a" { count = 2 }
        resource "terraform_data" "b" {}
        resource "terraform_data" "c" {
          input = [terraform_data.a[0].id, terraform_data.a[*].id, terraform_data.b.id, local.names["a"]]
        }`,
    });
    const rules = async () => (await check(["plan.json"], { cwd })).findings.map(({ rule }) => rule);
    assert.deepEqual(await rules(), []);
    for (const [from, to] of [
      ["a[0]", "a[1]"],
      ["b.id", "b.output"],
      ['["a"]', '["b"]'],
    ]) {
      edit(cwd, "main.tf", from, to);
      assert.deepEqual(await rules(), ["lint/stale-source"], to);
      edit(cwd, "main.tf", to, from);
    }
  });

  test("inside a nested block", async () => {
    const cwd = planFolder("harvester-literal-password");
    edit(cwd, "main.tf", '"ubuntu"', '"someone"');
    const { findings } = await check(["plan.json"], { cwd });
    assert.match(findings.find(({ rule }) => rule === "lint/stale-source").message, /"ssh_user" has changed/);
  });

  test("it is overruled even by an errored plan", async () => {
    const cwd = planFolder("errored");
    writeFileSync(join(cwd, "main.tf"), 'output "a" { value = var.missing }');
    const { status, findings } = await check(["plan.json"], { cwd });
    const rules = findings.map(({ rule }) => rule).sort();
    assert.deepEqual([status, rules], [1, ["lint/stale-source", "terraform/condition", "terraform/errored-plan"]]);
  });
});

describe("what a plan does not keep of its source", () => {
  const made = planned({
    "main.tf": `variable "size" { default = 1 }
      locals {
        copies = 2
        ports  = [22, 80]
        tags   = { team = "web" }
      }
      resource "terraform_data" "a" {
        count = local.copies
        input = { ports = local.ports, tags = local.tags, size = var.size }
      }`,
  });
  const messages = async (cwd, args = ["plan.json"], stdin = undefined) =>
    (await check(args, { cwd, stdin })).findings.map(({ rule, message }) => `${rule}: ${message}`).join("\n");
  async function copy(files) {
    const cwd = folderWith(files);
    cpSync(await made, cwd, { recursive: true });
    return cwd;
  }

  for (const [from, to, difference] of [
    ["copies = 2", "copies = 1", /stale-source: .*terraform_data.a\[1\] is not in the source/],
    ['"web"', '"data"', /stale-source: .*"input" of terraform_data.a\[0\] has another value/],
    ["team =", 'owner = "me", team =', /has another value/],
    ["[22, 80]", "[22]", /has another value/],
    ["[22, 80]", "[22, 8080]", /has another value/],
    ["[22, 80]", '["80", "22"]', /^$/],
  ]) {
    test(`a local that becomes ${to}`, async () => {
      const cwd = await copy();
      edit(cwd, "main.tf", from, to);
      assert.match(await messages(cwd), difference);
    });
  }

  test("a dynamic block", async () => {
    const cwd = planFolder("harvester-literal-password");
    const text = readFileSync(join(cwd, "main.tf"), "utf8");
    writeFileSync(join(cwd, "main.tf"), text.replace(/(dynamic.*ssh_user\s*= )"\w+"/s, '$1"someone"'));
    assert.match(await messages(cwd), /"harvester_config" of \S*in_dynamic_block has another value/);
  });

  test("values that are given beside a plan are compared with its own, or said to be ignored", async () => {
    const cwd = await copy({ "same.tfvars": "size = 1", "other.tfvars": "size = 2", "terraform.tfvars": "size = 3" });
    const [plan, differs] = [readFileSync(join(cwd, "plan.json")), /^lint.ignored-value: .*another value for var.size/];
    assert.equal(await messages(cwd), "");
    assert.equal(await messages(cwd, ["plan.json", "--var-file", "same.tfvars"]), "");
    assert.match(await messages(cwd, ["plan.json", "--var-file", "other.tfvars"]), differs);
    assert.match(await messages(cwd, ["plan.json", "--var", "size=2"]), differs);
    assert.match(await messages(folderWith(), ["-", "--var", "size=1"], plan), /^lint.ignored-value: .*are ignored/);
  });
});

describe("a file that only the planning job had", () => {
  const JOIN = policy(
    'resource_policy "*" "p"',
    'length(getresources("terraform_data", { input = attrs.id })) > 0',
    "",
    'filter = meta.name == "target"',
  );
  const holding = (value) => `resource "terraform_data" "a" { input = ${value} }`;
  const HASHES = ["base64", "base64sha256", "base64sha512", "md5", "sha1", "sha256", "sha512"];

  /** The rules of the findings on a real plan, once the folder `build` is gone and the source is perhaps edited. */
  async function rulesWithoutBuild(text, change = []) {
    const cwd = await planned({
      "main.tf": `${text}
        locals { team = "web" }
        resource "terraform_data" "target" { input = local.team }
        resource "terraform_data" "link" { input = terraform_data.target.id }`,
      "files/kept.txt": "kept",
      "files/build/made.txt": "made",
      "p.policy.hcl": JOIN,
    });
    rmSync(join(cwd, "files/build"), { recursive: true });
    if (change.length > 0) edit(cwd, "main.tf", ...change);
    const { findings } = await check(["plan.json", "--policy", "p.policy.hcl"], { cwd });
    return findings.map(({ rule }) => rule).sort();
  }

  for (const text of [
    holding(`[${["", ...HASHES].map((name) => `file${name}("files/build/made.txt")`)}]`),
    holding('templatefile("files/build/made.txt", {})'),
    holding('try(file("files/build/made.txt"), "none")'),
    holding('fileexists("files/build/made.txt") ? "built" : "missing"'),
    holding('length(fileset("files", "**"))'),
    'resource "terraform_data" "a" { for_each = fileset("files", "**") }',
    'resource "terraform_data" "a" { count = fileexists("files/build/made.txt") ? 0 : 1 }',
    `variable "path" {
      default = "files/build/made.txt"
      validation {
        condition     = fileexists(var.path)
        error_message = "Build it first."
      }
    }`,
  ]) {
    test(`leaves the source in use: ${text.replace(/\s+/g, " ").slice(0, 110)}`, async () =>
      assert.deepEqual(await rulesWithoutBuild(text), []));
  }

  test("hides no real change", async () => {
    const rules = await rulesWithoutBuild(holding('file("files/build/made.txt")'), ['"web"', '"data"']);
    assert.deepEqual(rules, ["lint/stale-source", "policy/p"]);
  });
});
