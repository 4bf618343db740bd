// Whatever rests on knowledge of a provider is an error only if the release that runs is sure to refuse it.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { check, folderWith } from "../support/run.js";

const PINNED = "6.46.0";
const OPEN = ">= 6.46.0";

async function findings(version, files, args = []) {
  const versions = `terraform {\nrequired_providers {\naws = { source = "hashicorp/aws", version = "${version}" }\n}\n}\n`;
  const cwd = folderWith({ "versions.tf": versions, ...(typeof files === "string" ? { "main.tf": files } : files) });
  return (await check(args, { cwd })).findings.filter(({ rule }) => rule.startsWith("terraform/"));
}

const vpc = (body = "") => `resource "aws_vpc" "a" {\n${body}\n}\n`;
const INSTANCE = 'resource "aws_instance" "a" {\nami = "a"\ninstance_type = "a"\n}\n';
const KEY = 'resource "aws_iam_access_key" "a" { user = "a" }\n';
const reading = (expression) => `resource "terraform_data" "reader" { input = ${expression} }\n`;
const each = (expression) => `resource "terraform_data" "reader" {\nfor_each = aws_vpc.a\ninput = ${expression}\n}\n`;
const throughModule = (name) => ({
  "main.tf": `module "m" { source = "./m" }\n${reading(`module.m.vpc.${name}`)}`,
  "m/main.tf": `${vpc()}output "vpc" { value = aws_vpc.a }\n`,
});

describe("an error with a learnt release is a warning with an open one", () => {
  for (const [fault, files, expected, args] of [
    ["a value", vpc('instance_tenancy = "shared"'), /instance_tenancy must be one of/],
    ["a combination", vpc("ipv4_netmask_length = 20"), /"ipv4_ipam_pool_id" is required when/],
    ["a misspelt argument", vpc('cidr_blok = "10.0.0.0/16"'), /no argument "cidr_blok"/],
    ["a misspelt type", 'resource "aws_vcp" "a" {}\n', /no resource "aws_vcp"/],
    ["a missing argument", 'resource "aws_subnet" "a" {}\n', /"vpc_id" is required/],
    ["an argument's type", vpc("enable_dns_support = []"), /must be a bool/],
    ["an ignored attribute", vpc("lifecycle { ignore_changes = [tagz] }"), /no attribute "tagz"/],
    ["a reference", vpc() + reading("aws_vpc.a.idd"), /no attribute "idd"/],
    ["a reference in try", vpc("count = 0") + reading("try(aws_vpc.a[0].idd, null)"), /no attribute "idd"/],
    ["a splat", vpc("count = 2") + reading("aws_vpc.a[*].idd"), /no attribute "idd"/],
    ["a nested block", INSTANCE + reading("aws_instance.a.root_block_device[0].iopz"), /no attribute "iopz"/],
    ["each.value", vpc('for_each = toset(["x"])') + each("each.value.idd"), /no attribute "idd"/],
    ["a local", `${vpc()}locals { vpc = aws_vpc.a }\n${reading("local.vpc.idd")}`, /no attribute "idd"/],
    ["a module's output", throughModule("idd"), /no attribute "idd"/],
    ["an index into a set", INSTANCE + reading("aws_instance.a.security_groups[0]"), /cannot be indexed/],
    ["an attribute's type", vpc() + reading('join(",", aws_vpc.a.id)'), /must be a list of strings/],
    ["a sensitive output", `${KEY}output "o" { value = aws_iam_access_key.a.secret }\n`, /sensitive value/],
    [
      "a sensitive for_each",
      `${KEY}resource "terraform_data" "b" { for_each = toset([aws_iam_access_key.a.secret]) }\n`,
      /for_each cannot be sensitive/,
    ],
    [
      "a count that is unknown at plan",
      'resource "aws_vpc_block_public_access_exclusion" "a" {\ninternet_gateway_exclusion_mode = "allow-egress"\nvpc_id = "a"\n}\n' +
        'resource "terraform_data" "b" { count = length(aws_vpc_block_public_access_exclusion.a.resource_arn) }\n',
      /not known until apply/,
      ["--first-plan"],
    ],
    [
      "an ephemeral value in an argument that is not write-only",
      `variable "v" {\nephemeral = true\ndefault = "10.0.0.0/16"\n}\n${vpc("cidr_block = var.v")}`,
      /cannot take an ephemeral value/,
    ],
  ]) {
    test(fault, async () => {
      const [certain, doubted] = await Promise.all([findings(PINNED, files, args), findings(OPEN, files, args)]);
      assert.deepEqual(
        [certain.map(({ severity }) => severity), doubted.map(({ severity }) => severity)],
        [["error"], ["warning"]],
        JSON.stringify({ certain, doubted }),
      );
      assert.match(certain[0].message, expected);
      assert.equal(doubted[0].message, certain[0].message);
      assert.match(doubted[0].help, /aws 6\.46\.0 refuses this.*tfgate learn/);
    });
  }
});

describe("a name that a newer release may have is left alone", () => {
  for (const [name, files] of [
    ["an argument", vpc("carbon_budget = 1")],
    ["a block", vpc("carbon_budget {}")],
    ["a type", 'resource "aws_carbon_budget" "a" {}\n'],
    ["an ignored attribute", vpc("lifecycle { ignore_changes = [carbon_budget] }")],
    ["an attribute", vpc() + reading("aws_vpc.a.carbon_budget")],
    ["an attribute that differs by a word", vpc() + reading("aws_vpc.a.main_route_table_arn")],
    ["an attribute of each.value", vpc('for_each = toset(["x"])') + each("each.value.carbon_budget")],
    ["an attribute of a module's output", throughModule("carbon_budget")],
  ]) {
    test(name, async () => {
      assert.equal((await findings(PINNED, files)).length, 1);
      assert.deepEqual(await findings(OPEN, files), []);
    });
  }

  test("and try does not take it to be missing", async () => {
    const source = vpc("count = 1") + reading("lower(try(aws_vpc.a[*].carbon_budget[0], null))");
    assert.match((await findings(PINNED, source))[0].message, /null/);
    assert.deepEqual(await findings(OPEN, source), []);
  });
});

test("a doubted fault hides no certain one", async () => {
  const source = `${vpc()}
    locals { pair = [join(",", aws_vpc.a.id), "10.0.0.0"] }
    ${reading("cidrhost(local.pair[1], 1)")}`;
  const found = await findings(OPEN, source);
  assert.deepEqual(
    found.map(({ severity, message }) => `${severity} ${message.split(":")[0]}`),
    ["warning join()", "error cidrhost()"],
  );
});

describe("what a provider may do to a value gives no error", () => {
  const CERTIFICATE = 'resource "aws_acm_certificate" "a" {\ndomain_name = "a.example"\nvalidation_method = "DNS"\n}\n';

  test("an argument that is read back may have been tidied", async () => {
    const zone = 'resource "aws_route53_zone" "a" { name = "a.example." }\n';
    assert.deepEqual(await findings(PINNED, zone + reading('{ "a.example" = 1 }[aws_route53_zone.a.name]')), []);
  });

  test("a computed attribute may be known at plan", async () => {
    const records = `resource "terraform_data" "record" {
      for_each = { for option in aws_acm_certificate.a.domain_validation_options : option.domain_name => option }
    }\n`;
    assert.deepEqual(await findings(PINNED, CERTIFICATE + records), []);
    const inFirstPlan = await findings(PINNED, CERTIFICATE + records, ["--first-plan"]);
    assert.deepEqual(
      inFirstPlan.map(({ severity }) => severity),
      ["warning"],
    );
  });

  test("the pipeline may select another workspace", async () => {
    const source = `${vpc('instance_tenancy = "${terraform.workspace}-tenancy"')}
      resource "aws_autoscaling_group" "a" {
        min_size = 1
        max_size = 1
        dynamic "launch_template" {
          for_each = terraform.workspace == "default" ? [] : ["abc"]
          content { name = launch_template.value }
        }
      }\n`;
    assert.deepEqual(await findings(PINNED, source), []);
    assert.equal((await findings(PINNED, source, ["--first-plan"])).length, 2);
  });
});

test("many instances of a type with a huge schema stay within the limits", async () => {
  const source = `resource "aws_wafv2_web_acl" "a" {
      count = 2000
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
    ${reading("[for acl in aws_wafv2_web_acl.a : [acl, acl.rule]]")}`;
  assert.deepEqual(await findings(PINNED, source), []);
});

test("a refused value can be waived, and policies still see it, but an unknown argument cannot", async () => {
  const waived = (rule, line) => `# tfgate:ignore ${rule} the provider accepts this\n${vpc(line)}`;
  const value = waived("terraform/value", 'instance_tenancy = "shared"');
  assert.deepEqual(await findings(PINNED, value), []);
  assert.equal((await findings(PINNED, waived("terraform/schema", 'cidr_blok = "10.0.0.0/16"'))).length, 1);

  const policy = 'resource_policy "aws_vpc" "own" {\nenforce { condition = attrs.instance_tenancy != "shared" }\n}\n';
  const report = await check(["--policy", "a.policy.hcl"], {
    cwd: folderWith({ "main.tf": value, "a.policy.hcl": policy }),
  });
  assert.deepEqual([report.status, report.findings.map(({ rule }) => rule)], [1, ["policy/own"]]);
});

test("the summary names the providers whose resources went unchecked", async () => {
  const cwd = folderWith({
    "versions.tf": 'terraform {\nrequired_providers {\naws = "~> 3.0"\nshop = { source = "acme/shop" }\n}\n}\n',
    "main.tf": `${vpc()}resource "shop_till" "a" { count = 2 }\nresource "random_pet" "a" {}\n${reading("1")}`,
  });
  const { summary } = await check([], { cwd });
  assert.deepEqual(summary.gaps, ["3 resources whose provider needs `tfgate learn` (acme/shop, hashicorp/aws)"]);
});

test("a reusable module's empty defaults await a caller, and a wrong one warns with both reasons", async () => {
  const source = (tenancy) => `variable "needed" {}
    variable "vpc" { default = null }
    variable "range" { default = "" }
    variable "tenancy" { default = "${tenancy}" }
    resource "aws_subnet" "a" {\nvpc_id = var.vpc\ncidr_block = var.range\n}
    ${vpc("instance_tenancy = var.tenancy")}`;
  const ofProvider = async (...args) =>
    (await findings(...args))
      .filter(({ rule }) => /value$|schema$/.test(rule))
      .filter(({ address }) => address?.startsWith("aws_"));
  assert.deepEqual(await ofProvider(PINNED, source("default")), []);
  assert.equal((await ofProvider(PINNED, source("default"), ["--var", "needed=1"])).length, 2);
  const [{ help }] = await ofProvider(OPEN, source("shared"));
  assert.match(help, /a caller may set other values.*tfgate learn/s);
});
