// Where no schema says what a provider converts a value to, a comparison that depends on that is undecided.
// The plan in tests/plans/quoted-values is the real provider's answer.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { judge, planFolder, policy, UNKNOWN_AWS } from "../support/policy.js";
import { folderWith } from "../support/run.js";

async function verdict(cwd, what, args) {
  const findings = await judge(cwd, what, args);
  assert.ok(!findings.some(({ message }) => message.includes("cannot be evaluated")), JSON.stringify(findings));
  return findings[0]?.outcome ?? "pass";
}

async function verdicts(header, condition, ...ways) {
  const cwd = planFolder("quoted-values", { "p.policy.hcl": policy(`${header} "p"`, condition) });
  return Promise.all(ways.map((what) => verdict(cwd, what)));
}

/** The verdict on the source, if the provider is not a known one. */
const verdictWithoutSchema = (header, condition) =>
  verdict(planFolder("quoted-values", { "p.policy.hcl": policy(`${header} "p"`, condition), ...UNKNOWN_AWS }));

/** For each type: a condition, its verdict on the source with no schema, and its verdict on the plan. */
const RESOURCES = {
  aws_ebs_volume: [
    ["attrs.encrypted == true", "undecided", "pass"],
    ["try(attrs.encrypted, false) != true", "undecided", "fail"],
    ['lookup(attrs, "final_snapshot", false) != true', "undecided", "fail"],
    ["attrs.multi_attach_enabled == false", "undecided", "pass"],
    ["attrs.multi_attach_enabled == true", "fail", "fail"],
    ["attrs.encrypted && attrs.size > 99", "pass", "pass"],
    ["attrs.size != 100", "undecided", "fail"],
    ["attrs.size != 101", "pass", "pass"],
    ["contains([50, 100], attrs.size)", "undecided", "pass"],
    ["contains([50, 101], attrs.size)", "fail", "fail"],
    ["try(index([50, 100], attrs.size), -1) == 1", "undecided", "pass"],
    ["length(setintersection([attrs.size], [100])) == 0", "undecided", "fail"],
    ["length(setsubtract([attrs.size], [100])) == 0", "undecided", "pass"],
    ["length(distinct([attrs.size, 100])) == 2", "undecided", "fail"],
    ['type(attrs.size) == "number"', "undecided", "pass"],
    ['attrs.tags.backed_up != "true"', "undecided", "fail"],
    ['attrs.tags.copies == "2"', "undecided", "pass"],
    ['attrs.tags.copies == "2.0"', "fail", "fail"],
    ['attrs.tags.code == "007" && attrs.tags.code != "7"', "pass", "pass"],
    ["attrs.tags.code != 7", "undecided", "pass"],
    ['attrs.tags == { backed_up = "true", copies = "2", code = "007" }', "undecided", "pass"],
    ['!contains(values(attrs.tags), "true")', "undecided", "fail"],
    ['alltrue([for value in toset(values(attrs.tags)) : value != "2"])', "fail", "fail"],
    ['attrs.availability_zone == "eu-west-1a"', "pass", "pass"],
    ['length(getresources("aws_lb_listener_rule", { priority = 10 })) == 0', "undecided", "fail"],
    ['length(getresources("aws_lb_listener_rule", { priority = 11 })) == 0', "pass", "pass"],
    ['length(getresources("aws_vpc_security_group_ingress_rule", { ip_protocol = "-1" })) > 0', "undecided", "pass"],
    ['getresources("aws_ebs_volume", { encrypted = true }) != []', "undecided", "pass"],
  ],
  aws_security_group: [
    ["alltrue([for rule in attrs.ingress : rule.from_port == 443])", "undecided", "pass"],
    ["!contains(attrs.ingress[*].to_port, 443)", "undecided", "fail"],
    ["length(setintersection(attrs.ingress[*].to_port, [443])) == 0", "fail", "fail"],
    ["toset(attrs.ingress[*].to_port) == toset([443])", "undecided", "pass"],
    ["attrs.ingress[0].self == true ? false : true", "undecided", "fail"],
  ],
  aws_lb_listener_rule: [
    ['attrs.action[0].fixed_response[0].status_code == "404"', "undecided", "pass"],
    ['!contains(attrs.condition[0].path_pattern[0].values, "1")', "undecided", "fail"],
  ],
  terraform_data: [["attrs.input.flag == true", "fail", "fail"]],
};

for (const [type, cases] of Object.entries(RESOURCES)) {
  describe(type, () => {
    for (const [condition, withoutSchema, onPlan] of cases) {
      test(condition, async () => {
        const header = `resource_policy "${type}"`;
        assert.equal(await verdictWithoutSchema(header, condition), withoutSchema);
        assert.deepEqual(await verdicts(header, condition, "source", "plan"), [onPlan, onPlan]);
      });
    }
  });
}

test("a plan does not convert a provider's arguments, but the source does", async () => {
  const ask = (condition) => verdicts('provider_policy "aws"', condition, "source", "plan", "both");
  assert.deepEqual(await ask("attrs.skip_credentials_validation != true"), ["fail", "undecided", "fail"]);
  assert.equal(
    await verdictWithoutSchema('provider_policy "*"', "attrs.skip_credentials_validation != true"),
    "undecided",
  );
  assert.deepEqual(await ask("attrs.skip_metadata_api_check == true && attrs.max_retries != 4"), Array(3).fill("pass"));
});

test("a plan does not convert its variables, but the source does", async () => {
  assert.deepEqual(await verdicts('variable_policy "port"', "attrs.value != 22", "plan", "both"), [
    "undecided",
    "fail",
  ]);
  assert.deepEqual(await verdicts('module_policy "."', "attrs.port != 22", "plan", "both"), ["undecided", "fail"]);
});

describe("on source", () => {
  const folder = (main, header, condition, more) =>
    folderWith({ "main.tf": main, "p.policy.hcl": policy(`${header} "p"`, condition), ...more });
  const THING = 'resource_policy "thing_a"';
  const QUOTED = 'resource "thing_a" "a" {\n  name = "x"\n  public = "true"\n}\n';

  test("the note points at the value, and says how to settle it", async () => {
    const [{ message, help, line }] = await judge(folder(QUOTED, THING, "attrs.public != true"));
    assert.deepEqual([message, line], ["this depends on the type to which Terraform converts attrs.public", 3]);
    assert.match(help, /quotes.*--schema/);
  });

  test("a schema settles it", async () => {
    for (const [type, expected] of Object.entries({ bool: "fail", string: "pass" })) {
      const attributes = { name: { type: "string", optional: true }, public: { type, optional: true } };
      const provider = { resource_schemas: { thing_a: { block: { attributes } } } };
      const schema = { format_version: "1.0", provider_schemas: { "registry.terraform.io/hashicorp/thing": provider } };
      const cwd = folder(QUOTED, THING, "attrs.public != true", { "schema.json": JSON.stringify(schema) });
      assert.equal(await verdict(cwd, "source", ["--schema", "schema.json"]), expected);
    }
  });

  test("a text that is not known yet may be converted too", async () => {
    const main = 'resource "thing_a" "a" { public = lower(uuid()) }';
    assert.equal(await verdict(folder(main, THING, "attrs.public != true")), "undecided");
  });

  test("a module that is not on disk may convert its arguments", async () => {
    const main = 'module "m" {\n  source = "example/db/aws"\n  public = "true"\n}\n';
    assert.equal(await verdict(folder(main, 'module_policy "*"', "attrs.public != true")), "undecided");
  });

  test("a long list that is searched often is still searched for numbers", async () => {
    const main = 'resource "thing_a" "a" {\n  count = 40\n  port = "22"\n}\n';
    const text = `locals { ports = concat(range(50), ["x"]) }\n${policy(`${THING} "p"`, "!contains(local.ports, attrs.port)")}`;
    const findings = await judge(folderWith({ "main.tf": main, "p.policy.hcl": text }));
    assert.equal(findings.filter(({ outcome }) => outcome === "undecided").length, 40);
  });
});
