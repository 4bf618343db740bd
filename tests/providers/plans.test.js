// Plans: only what the provider has not yet seen is checked, and what it calls sensitive is hidden.
//
// Terraform 1.15.5 made the plans in tests/fixtures/unchecked-by-plan with aws 6.46.0, from the main.tf beside them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { check, FORMATS, folderWith, root, tfgate } from "../support/run.js";

const FOLDER = join(root, "tests/fixtures/unchecked-by-plan");
const read = (name) => readFileSync(join(FOLDER, name), "utf8");

async function findings(plan, cwd = FOLDER) {
  const report = await check([plan], { cwd });
  const own = report.findings.filter(({ rule }) => rule.startsWith("terraform/") || rule === "lint/stale-source");
  return own.map(({ severity, rule, address }) => [severity, rule, address].join(" ").trim()).sort();
}

// -var range=10.0.0.0/33 -var language=2012
test("a value beside an unknown, and one in a data source that is read at apply, still warn", async () => {
  assert.deepEqual(await findings("left-for-apply.json"), [
    "warning terraform/value aws_security_group.web",
    "warning terraform/value data.aws_iam_policy_document.later",
  ]);
});

// -var tenancy=defualt
test("the source explains why planning failed", async () => {
  assert.deepEqual(await findings("errored.json"), [
    "error terraform/errored-plan",
    "error terraform/value aws_vpc.main",
  ]);
});

// -var tenancy=defualt -target terraform_data.unknown
test("a resource that the plan leaves out warns, and does not make the source stale", async () => {
  assert.deepEqual(await findings("targeted.json"), [
    "note terraform/incomplete-plan",
    "warning terraform/value aws_vpc.main",
  ]);
});

test("the values in a plan are not judged, since they may come from the state", async () => {
  assert.deepEqual(await findings("plan.json", folderWith({ "plan.json": read("left-for-apply.json") })), []);
});

test("what a provider calls sensitive is hidden where the plan does not mark it", async () => {
  const plan = JSON.parse(read("targeted.json"));
  plan.resource_changes.push({
    address: "aws_ssm_parameter.a",
    mode: "managed",
    type: "aws_ssm_parameter",
    name: "a",
    provider_name: "registry.terraform.io/hashicorp/aws",
    change: { actions: ["create"], after: { name: "greeting", type: "String", value: "walnut orchard lantern" } },
  });
  const policy = `resource_policy "aws_ssm_parameter" "show" {
    enforce {
      condition     = false
      error_message = "\${attrs.name} is \${attrs.value}"
    }
  }`;
  const cwd = folderWith({ "plan.json": JSON.stringify(plan), "show.policy.hcl": policy });
  for (const format of FORMATS) {
    const { stdout } = await tfgate(["check", "plan.json", "--policy", "show.policy.hcl", "--format", format], { cwd });
    assert.match(stdout, /greeting is/, format);
    assert.ok(!stdout.includes("walnut"), stdout);
  }
});
