// Choosing among the built-in releases, for real providers.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { attribute, knowledgeFile, locking, requiring, severities } from "../support/knowledge.js";
import { readKnowledge } from "../support/providers.js";
import { check, folderWith, root, tfgate } from "../support/run.js";

const verdict = async (source, files) =>
  severities(await check([], { cwd: folderWith({ "main.tf": source, ...files }) }));

const release = (set) => `resource "helm_release" "a" {\n  name = "a"\n  chart = "a"\n  ${set}\n}\n`;
const AS_BLOCK = release('set {\n    name = "a"\n    value = "b"\n  }');
const AS_ARGUMENT = release('set = [{ name = "a", value = "b" }]');

test("helm's set is a block in major 2 and an argument in major 3", async () => {
  for (const [version, expected] of [
    ["~> 2.0", ["", "error"]],
    ["3.1.2", ["error", ""]],
    [">= 2.0", ["", ""]],
  ]) {
    const pin = requiring("hashicorp/helm", version);
    assert.deepEqual([await verdict(pin + AS_BLOCK), await verdict(pin + AS_ARGUMENT)], expected, version);
  }
});

const MISSPELT = 'resource "aws_vpc" "a" {\n  cidr_blok = "10.0.0.0/16"\n}\n';

for (const [source, version, expected, why] of [
  ["hashicorp/aws", "~> 5.0", "error", "the major has ended"],
  ["hashicorp/aws", "~> 6.0", "warning", "the major goes on"],
  ["hashicorp/aws", "~> 3.0", "", "the major is not built in"],
  ["registry.opentofu.org/hashicorp/aws", "6.0.0", "error", "OpenTofu's registry has the same provider"],
  ["registry.opentofu.org/opentofu/aws", "6.0.0", "error", "so has its namespace"],
  ["example.com/hashicorp/aws", "6.0.0", "", "a private registry may have another"],
]) {
  test(`${source} ${version} gives ${expected || "nothing"}: ${why}`, async () => {
    assert.equal(await verdict(requiring(source, version) + MISSPELT), expected);
  });
}

test("a learnt release joins the built-in ones, and wins for its own version", async () => {
  const forked = { aws_vpc: { a: { cidr_blok: attribute("optional") } } };
  const files = { ".tfgate/providers/a.provider": knowledgeFile("hashicorp/aws", { "6.46.0": forked }) };
  assert.equal(await verdict(requiring("hashicorp/aws", "6.46.0") + MISSPELT, files), "");
  assert.equal(await verdict(requiring("hashicorp/aws", "6.0.0") + MISSPELT, files), "error");
});

test("google-beta borrows what is learnt of google, until it is learnt itself", async () => {
  const topic = (line) =>
    `resource "google_pubsub_topic" "a" {\n  provider = google-beta\n  name = "a"\n  ${line}\n}\n`;
  const locks = ["google", "google-beta"].map((name) => locking(`registry.terraform.io/hashicorp/${name}`, "7.33.0"));
  const files = { ".terraform.lock.hcl": locks.join("") };
  assert.equal(await verdict(topic("lables = {}"), files), "warning");
  assert.equal(await verdict(topic("only_in_the_beta = true"), files), "");

  const beta = { "7.33.0": { google_pubsub_topic: { a: { name: attribute("required") } } } };
  files[".tfgate/providers/a.provider"] = knowledgeFile("hashicorp/google-beta", beta);
  assert.equal(await verdict(topic("only_in_the_beta = true"), files), "error");
});

test("a type that nests thousands of blocks can be used as a value in any release", async () => {
  const source = `resource "aws_wafv2_web_acl" "a" {
  for_each = toset(["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"])
  name  = each.key
  scope = "REGIONAL"
  default_action {
    allow {}
  }
  visibility_config {
    cloudwatch_metrics_enabled = false
    metric_name                = "a"
    sampled_requests_enabled   = false
  }
}
output "all" {
  value = length(aws_wafv2_web_acl.a) > 0 ? values(aws_wafv2_web_acl.a) : []
}
`;
  for (const version of ["6.46.0", "~> 5.0", undefined]) {
    assert.equal(await verdict(requiring("hashicorp/aws", version) + source), "", version);
  }
});

for (const file of readdirSync(join(root, "providers")).filter((name) => name.endsWith(".provider"))) {
  test(`every type in ${file} can be read, in all its releases`, async () => {
    const { provider, types } = readKnowledge(join(root, "providers", file));
    const name = provider.split("/")[1];
    let source = `${requiring(provider)}provider "${name}" {}\n`;
    for (const key of types.keys()) {
      const [kind, type] = key.split(" ");
      if (type && kind !== "provider") source += `${kind} "${type}" "a" { provider = ${name} }\n`;
    }
    const { status, stdout, stderr } = await tfgate(["check"], { cwd: folderWith({ "main.tf": source }) });
    // The blocks are empty, so some lack a required argument.
    assert.notEqual(status, 2, stderr);
    assert.match(stdout, /\d resources? checked/);
    assert.doesNotMatch(stdout.trimEnd().split("\n").at(-1), /tfgate learn/);
  });
}
