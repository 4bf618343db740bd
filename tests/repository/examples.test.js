// examples/rke2 shows what it says that it shows, and the real Terraform agrees.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { lines } from "../support/results.js";
import { check, folderWith, markedText, root, terraform, tfgate } from "../support/run.js";

const cwd = join(root, "examples/rke2");
const savedPlan = JSON.parse(readFileSync(join(cwd, "plan.json"), "utf8"));
const plan = (...args) => terraform(["plan", "-json", "-input=false", "-lock=false", ...args], { cwd });

test("good.tfvars has nothing to report, and nothing is left unchecked", async () => {
  const { status, findings, summary } = await check(["good.tfvars", "--first-plan"], { cwd });
  assert.deepEqual([status, findings, summary.gaps], [0, [], []]);
  assert.deepEqual([summary.variables, summary.resources], [37, savedPlan.resource_changes.length]);
});

test("each mistake in faulty.tfvars is found where it was made", async () => {
  const { status, findings } = await check(["faulty.tfvars"], { cwd });
  assert.equal(status, 1);
  assert.deepEqual(
    findings.map((finding) => [finding.rule, finding.address, finding.file, markedText(finding, cwd)]),
    [
      ["terraform/validation", "var.rules_ssh_cidr", "faulty.tfvars", '"198.51.100.0/33"'],
      ["rke2/vip-outside-subnet", "var.subnet_servers_vip", "faulty.tfvars", '"10.21.0.10"'],
      ["terraform/validation", "var.servers", "faulty.tfvars", "["],
      ["lint/unknown-attribute", "var.servers[1]", "faulty.tfvars", "availability_zone"],
      ["terraform/validation", "var.agents", "faulty.tfvars", "["],
    ],
  );
});

test("Terraform refuses faulty.tfvars with the same messages", async () => {
  const [{ findings }, planned] = await Promise.all([
    check(["faulty.tfvars"], { cwd }),
    plan("-var-file=faulty.tfvars"),
  ]);
  const theirs = lines(planned.stdout).flatMap((line) => JSON.parse(line).diagnostic?.detail.split("\n")[0] ?? []);
  const ours = findings.filter(({ rule }) => rule.startsWith("terraform/")).map(({ message }) => message);
  assert.deepEqual(ours.sort(), theirs.sort());
});

test("plan.json is what Terraform plans from good.tfvars", async () => {
  const planFile = join(folderWith(), "plan");
  await plan("-var-file=good.tfvars", `-out=${planFile}`);
  const fresh = JSON.parse((await terraform(["show", "-json", planFile], { cwd })).stdout);
  for (const part of ["variables", "configuration", "planned_values"]) assert.deepEqual(fresh[part], savedPlan[part]);
});

test("plan.json passes", async () => {
  const { status, stdout } = await tfgate(["check", "plan.json"], { cwd });
  assert.equal(status, 0);
  assert.match(stdout, new RegExp(`^plan: ${savedPlan.resource_changes.length} to create\nno errors;`));
});

test("preview names the resources of plan.json", async () => {
  const { stdout } = await tfgate(["preview", "good.tfvars", "--format", "json"], { cwd });
  const planned = savedPlan.resource_changes.map(({ address }) => address);
  assert.deepEqual(Object.keys(JSON.parse(stdout).resources).sort(), planned.sort());
});
