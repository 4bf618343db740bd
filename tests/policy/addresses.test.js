// Policies see modules, providers and instances as Terraform names them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { judge, outcomes, planText, policy, printed, printing } from "../support/policy.js";
import { lines } from "../support/results.js";
import { check, folderWith, root, tfgate } from "../support/run.js";

const SOURCES = lines(readFileSync(join(root, "tests/plans/module-sources.jsonl"), "utf8")).map((it) => JSON.parse(it));
const call = (source, at) => `module "m${at}" {\n  source = ${JSON.stringify(source)}\n}\n`;
const byAddress = (values) => Object.fromEntries(values.map((value, at) => [`module.m${at}`, value]));

describe("a module's source is spelt as init records it", () => {
  const SHOW = printing('module_policy "*" "p"', "meta.source");

  for (const [program, file] of Object.entries({ terraform: "main.tf", tofu: "main.tofu" })) {
    test(`in source for ${program}`, async () => {
      const recorded = SOURCES.filter((source) => program in source);
      const cwd = folderWith({
        [file]: recorded.map(({ written }, at) => call(written, at)).join(""),
        "p.policy.hcl": SHOW,
      });
      assert.deepEqual(printed(await judge(cwd)), byAddress(recorded.map((source) => source[program])));
    });
  }

  for (const [program, name] of Object.entries({ terraform: "lifecycle-mixed", tofu: "tofu-mixed" })) {
    test(`in a plan of ${program}`, async () => {
      const recorded = SOURCES.filter((source) => program in source);
      const plan = JSON.parse(planText(name));
      const calls = recorded.map(({ written }, at) => [`m${at}`, { source: written, module: {} }]);
      plan.configuration.root_module.module_calls = Object.fromEntries(calls);
      const cwd = folderWith({ "plan.json": JSON.stringify(plan), "p.policy.hcl": SHOW });
      assert.deepEqual(printed(await judge(cwd, "plan")), byAddress(recorded.map((source) => source[program])));
    });
  }

  test("in a mock", async () => {
    const mock = ({ written, terraform }, at) =>
      `module ${JSON.stringify(written)} "m${at}" {\n  attrs = { expected = ${JSON.stringify(terraform)} }\n}\n`;
    const cwd = folderWith({
      "p.policy.hcl": policy('module_policy "*" "p"', "meta.source == attrs.expected"),
      "p.policytest.hcl": SOURCES.map(mock).join(""),
    });
    assert.match((await tfgate(["test"], { cwd })).stdout, new RegExp(`^${SOURCES.length} passed, 0 failed`));
  });

  test("when its installed copy is looked for", async () => {
    const remote = SOURCES.filter(({ written }) => !written.startsWith("."));
    const found = async (recordedAs) => {
      const Modules = remote.map((source, at) => ({ Key: `m${at}`, Source: recordedAs(source), Dir: "installed" }));
      const cwd = folderWith({
        "main.tf": remote.map(({ written }, at) => call(written, at)).join(""),
        "installed/main.tf": 'resource "thing" "a" {}',
        ".terraform/modules/modules.json": JSON.stringify({ Modules }),
        "p.policy.hcl": policy('resource_policy "thing" "p"', "false"),
      });
      return (await judge(cwd)).length;
    };
    assert.equal(await found(({ terraform }) => terraform), remote.length);
    assert.equal(await found(({ terraform, tofu }) => tofu ?? terraform), remote.length);
    assert.equal(await found(({ terraform }) => `git::https://example.com/mirror/${terraform}`), 0);
  });
});

describe("a pattern matches a module however either is spelt", () => {
  for (const [pattern, source, matches, file = "main.tf"] of [
    ["git::https://github.com/org/repo.git*", "github.com/org/repo?ref=v1", true],
    ["github.com/org/*", "github.com/org/repo?ref=v1", true],
    ["github.com/org/repo?ref=*", "git::https://github.com/Org/Repo.git?ref=v1", true],
    ["git@example.com:org/*", "git::ssh://git@example.com/org/repo.git", true],
    ["git::ssh://git@example.com/*", "git@example.com:org/repo.git", true],
    ["acme/network/aws", "Registry.Terraform.io:443/Acme/network/aws", true],
    ["registry.terraform.io/acme/*", "acme/network/aws", true, "main.tofu"],
    ["registry.opentofu.org/acme/*", "acme/network/aws", true, "main.tofu"],
    ["./old/*", "./new/../old/a", true],
    ["./new/*", "./new/a/", true],
    ["acme/network/aws", "example.com/acme/network/aws", false],
    ["registry.opentofu.org/*", "acme/network/aws", false],
    ["github.com/org/repo", "github.com/org/repository", false],
  ]) {
    test(`${pattern} ${matches ? "matches" : "does not match"} ${source} in ${file}`, async () => {
      const files = { [file]: call(source, 0), "p.policy.hcl": policy(`module_policy "${pattern}" "p"`, "false") };
      assert.equal((await judge(folderWith(files))).length, Number(matches));
    });
  }
});

describe("a condition that looks for a shorthand in meta.source is warned of", () => {
  for (const [condition, count] of [
    ['!startswith(meta.source, "github.com/org/")', 1],
    [String.raw`!regex_match(meta.source, "^github\\.com/org/")`, 1],
    ['!strcontains(meta.source, "git@example.com:org")', 1],
    ["!contains(input.banned, meta.source)", 1],
    ['!strcontains(meta.source, "github.com/org/")', 0],
    ["!contains(input.banned, meta.source_as_written)", 0],
  ]) {
    test(`${count}: ${condition}`, async () => {
      const input = 'input "banned" {\n  type = list(string)\n  default = ["bitbucket.org/org/repo"]\n}\n';
      const text = input + policy('module_policy "*" "p"', condition);
      const cwd = folderWith({ "main.tf": call("acme/network/aws", 0), "p.policy.hcl": text });
      const { findings } = await check(["--policy", "."], { cwd });
      assert.equal(findings.filter(({ rule }) => rule === "lint/policy").length, count);
    });
  }
});

test("a source that is not known gets past no ban", async () => {
  const cwd = folderWith({
    "main.tf": 'variable "from" {\n  type = string\n  const = true\n}\nmodule "m" { source = var.from }\n',
    "p.policy.hcl": policy('module_policy "*" "p"', '!startswith(meta.source, "git::")'),
  });
  assert.deepEqual(outcomes(await judge(cwd)), ["module.m note undecided"]);
});

describe("a provider's source is spelt as `terraform providers` prints it", () => {
  for (const [written, terraform, tofu = terraform] of [
    ["HashiCorp/AWS", "registry.terraform.io/hashicorp/aws", "registry.opentofu.org/hashicorp/aws"],
    ["Random", "registry.terraform.io/hashicorp/random", "registry.opentofu.org/hashicorp/random"],
    ["Registry.Terraform.IO:443/Acme/Thing", "registry.terraform.io/acme/thing"],
    ["Example.com:8443/Acme/Thing", "example.com:8443/acme/thing"],
  ]) {
    test(written, async () => {
      const main = `terraform {\n required_providers {\n a = { source = "${written}" }\n }\n}\nresource "a_b" "c" {}`;
      const lock = 'provider "registry.opentofu.org/hashicorp/null" {\n  version = "3.3.0"\n}\n';
      for (const [files, expected] of [
        [{ "main.tf": main }, terraform],
        [{ "main.tofu": main }, tofu],
        [{ "main.tf": main, ".terraform.lock.hcl": lock }, tofu],
      ]) {
        const [, namespace, type] = expected.split("/");
        const policies =
          printing(`provider_policy "${type}" "p"`, "[meta.source, meta.namespace]") +
          printing('resource_policy "*" "p"', "[meta.provider_source, meta.provider_type]");
        assert.deepEqual(printed(await judge(folderWith({ ...files, "p.policy.hcl": policies }))), {
          "provider.a": [expected, namespace],
          "a_b.c": [expected, type],
        });
      }
    });
  }
});

describe("a name in an address means what its place says", () => {
  const FLOW_LOG = policy(
    'resource_policy "aws_vpc" "p"',
    'length(getresources("aws_flow_log", { vpc_id = attrs.id })) > 0',
  );

  for (const name of ["data", "module", "ephemeral", "var"]) {
    test(`a module and a resource called ${name}`, async () => {
      const key = String.raw`["a.data.b\"].data.c[0]"]`;
      const cwd = folderWith({
        "main.tf": `module "${name}" {\n  source = "./m"\n  for_each = toset(${key})\n}\n`,
        "m/main.tf": `resource "aws_vpc" "a" {}\nresource "aws_vpc" "${name}" {}
          resource "aws_flow_log" "a" { vpc_id = aws_vpc.a.id }`,
        "p.policy.hcl": FLOW_LOG,
      });
      assert.deepEqual(outcomes(await judge(cwd)), [`module.${name}${key}.aws_vpc.${name} error fail`]);
    });
  }

  for (const keyword of ["data", "ephemeral"]) {
    test(`the id of what a ${keyword} block reads may be any instance's`, async () => {
      const main = `resource "aws_vpc" "a" {}\n${keyword} "aws_vpc" "b" {}
        resource "aws_flow_log" "a" { vpc_id = ${keyword}.aws_vpc.b.id }`;
      const findings = await judge(folderWith({ "main.tf": main, "p.policy.hcl": FLOW_LOG }));
      assert.deepEqual(outcomes(findings), ["aws_vpc.a note undecided"]);
    });
  }
});

test("a source that is not known may match any pattern", async () => {
  const main = 'variable "from" {\n  type = string\n  const = true\n}\nmodule "m" { source = var.from }\n';
  const judged = (condition) =>
    judge(folderWith({ "main.tf": main, "p.policy.hcl": policy('module_policy "git::*" "p"', condition) }));
  assert.deepEqual(outcomes(await judged("false")), ["module.m note undecided"]);
  assert.deepEqual(await judged("true"), []);
});

for (const [pattern, source, isBanned] of [
  ["Azure/naming/azurerm", "azure/naming/azurerm", true],
  ["git::https://github.com/org/repo.git*", "git::https://github.com/org/repo?ref=v1", true],
  ["./Modules/*", "./modules/a", false],
]) {
  test(`a ban on ${pattern} ${isBanned ? "covers" : "spares"} ${source}`, async () => {
    const ban = policy(`module_policy "${pattern}" "p"`, "false");
    const cwd = folderWith({ "main.tf": call(source, 0), "modules/a/main.tf": "", "p.policy.hcl": ban });
    assert.deepEqual(outcomes(await judge(cwd)), isBanned ? ["module.m0 error fail"] : []);
  });
}

describe("a resource that configures another may have its id", () => {
  const HAS_LINK = 'length(getresources("link", { to = attrs.id })) > 0';
  const judged = async (type, companion) => {
    const main = `resource "${type}" "a" {}
      resource "${type}" "b" {}
      resource "${companion}" "a" { bucket = ${type}.a.id }
      resource "link" "a" { to = ${companion}.a.id }`;
    const text = policy(`resource_policy "${type}" "p"`, HAS_LINK);
    return outcomes(await judge(folderWith({ "main.tf": main, "p.policy.hcl": text })));
  };

  test("that of a bucket's versioning is the bucket's", async () => {
    assert.deepEqual(await judged("aws_s3_bucket", "aws_s3_bucket_versioning"), ["aws_s3_bucket.b error fail"]);
  });

  test("for other types the join is undecided", async () => {
    assert.deepEqual(await judged("queue", "queue_policy"), ["queue.a note undecided", "queue.b note undecided"]);
  });

  test("the ids of unrelated types differ", async () => {
    assert.deepEqual(await judged("queue", "topic"), ["queue.a error fail", "queue.b error fail"]);
  });
});
