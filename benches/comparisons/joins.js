import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith, root } from "../../tests/support.js";
import { growPlan } from "../grow-plan.js";
import { bothTfgates } from "../tools.js";

const POLICY = join(root, "benches/policy/join.policy.hcl");
const stack = (name) => readFileSync(join(root, "benches/stack", name), "utf8");

/** The source of a plan that `growPlan` makes. */
const sourceOf = (resources) => ({
  "main.tf": stack("main.tf").replace('["appNAME"]', `formatlist("app%06d", range(${resources / 10}))`),
  "app/main.tf": stack("app/main.tf"),
});

/** As if every other VPC existed already. */
function withKnownIds(json) {
  const plan = JSON.parse(json);
  for (const { type, module_address: app, change } of plan.resource_changes) {
    const key = { aws_vpc: "id", aws_subnet: "vpc_id" }[type];
    if (key && /[02468]"\]$/.test(app)) {
      change.after[key] = `vpc-${app.replace(/\D/g, "")}`;
      delete change.after_unknown[key];
    }
  }
  return JSON.stringify(plan);
}

const CASES = {
  "a plan alone": (resources) => ({ "plan.json": growPlan(resources).json }),
  "a plan alone, with half the ids known": (resources) => ({ "plan.json": withKnownIds(growPlan(resources).json) }),
  "a plan with its source": (resources) => ({ "plan.json": growPlan(resources).json, ...sourceOf(resources) }),
  "source alone": sourceOf,
};

function contender(resources, files) {
  const [npm] = bothTfgates({
    args: ["check", "plan.json" in files ? "plan.json" : ".", "--policy", POLICY, "--format", "json"],
    cwd: folderWith(files),
    verify({ stdout }) {
      const { findings, summary } = JSON.parse(stdout);
      assert.deepEqual(
        findings.filter(({ rule }) => /^policy|stale/.test(rule)),
        [],
      );
      assert.equal(summary.resources, resources);
    },
  });
  return { ...npm, name: `${resources} resources` };
}

// A tenth of the work takes a tenth of the time, where a quadratic join would take a hundredth.
export const prepare = () =>
  Object.entries(CASES).map(([what, filesFor]) => ({
    title: `two join rules on ${what}`,
    contenders: [contender(10_000, filesFor(10_000)), { ...contender(1000, filesFor(1000)), target: 0.08 }],
  }));
