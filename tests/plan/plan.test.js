// The real plans in plans/, and what people pass in their place.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { describe, test } from "node:test";
import { planText, policy } from "../support/policy.js";
import { check, folderWith, root, terraform, tfgate } from "../support/run.js";

const COUNTS = {
  "aws-exposed": { create: 6 },
  "aws-joins": { create: 7 },
  "deposed-and-drift": { create: 1, replace: 1, destroy: 1, objects_destroyed: 2 },
  "destroy-all": { destroy: 3, objects_destroyed: 3 },
  errored: { create: 1 },
  "lifecycle-mixed": { create: 1, update: 1, destroy: 2, replace: 3, read: 1, no_op: 2, objects_destroyed: 5 },
  "moved-import-forget": { move: 1, import: 1, forget: 1, no_op: 2 },
  "nested-modules": { create: 3 },
  "no-changes": { no_op: 3 },
  "sensitive-flow": { replace: 1, update: 1, no_op: 2, objects_destroyed: 1 },
  "tofu-mixed": { create: 1, replace: 1, destroy: 1, forget: 1, objects_destroyed: 2 },
  unknowns: { create: 3 },
};

const TERRAFORM_FOUND = {
  "check-failed": ["warning terraform/check", "warning terraform/check"],
  "handmade-harvester-v2-bad-enums": Array(2).fill("error terraform/schema"),
  "hiding-places": ["warning terraform/check"],
  errored: ["error terraform/condition", "error terraform/errored-plan"],
  "rke2-root-invalid": ["error terraform/errored-plan", ...Array(3).fill("error terraform/validation")],
};

const nonZero = (counts) => Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));

// Each part of each thing goes into a message of its own, so that no secret part hides the others.
const SHOW = "for_each = VALUES\nerror_message = valuetostring(nonsensitive(each.value))";
const KINDS = ["resource", "data", "provider", "module", "variable", "output"];
const printer = folderWith({
  "p.policy.hcl": [
    ...KINDS.map((kind) => policy(`${kind}_policy "*" "p"`, "false", SHOW.replace("VALUES", "attrs"))),
    policy(
      'resource_policy "*" "q"',
      "false",
      SHOW.replace("VALUES", "prior_attrs"),
      'operations = ["update", "delete"]',
    ),
  ].join(""),
});

const folders = readdirSync(`${root}/tests/plans`, { withFileTypes: true }).filter((entry) => entry.isDirectory());
for (const { name } of folders) {
  for (const [how, path, stdin] of [
    ["with its source", `tests/plans/${name}/plan.json`],
    ["on standard input", "-", planText(name)],
  ]) {
    test(`${name}, ${how}`, async () => {
      const { findings, summary } = await check([path], { stdin });
      const own = findings.filter(({ rule }) => /^terraform\/(?!deprecated)/.test(rule));
      assert.deepEqual(own.map(({ severity, rule }) => `${severity} ${rule}`).sort(), TERRAFORM_FOUND[name] ?? []);
      // Those folders leave out their variables.
      if (!name.startsWith("rke2-root")) assert.ok(findings.every(({ rule }) => rule !== "lint/stale-source"));
      if (COUNTS[name]) assert.deepEqual(nonZero(summary.changes), COUNTS[name]);

      for (const format of ["text", "json"]) {
        const { status, stdout, stderr } = await tfgate(["check", path, "--policy", printer, "--format", format], {
          stdin,
        });
        assert.equal(status, 1, stderr);
        assert.doesNotMatch(stdout + stderr, /.{0,200}CANARY/i);
      }
    });
  }
}

const plan = planText("lifecycle-mixed").trimEnd();

test("a condition that fails in a refresh-only plan only warns, as in Terraform", async () => {
  const cwd = folderWith({
    "main.tf": `variable "n" { default = 1 }
output "n" {
  value = var.n
  precondition {
    condition     = var.n == 1
    error_message = "Not one."
  }
}`,
  });
  assert.equal((await terraform(["plan", "-refresh-only", "-var=n=2", "-out=tfplan"], { cwd })).status, 0);
  const stdin = (await terraform(["show", "-json", "tfplan"], { cwd })).stdout;
  for (const source of [[], ["--module", "."]]) {
    const { status, findings } = await check(["-", ...source], { cwd, stdin });
    assert.deepEqual(
      [status, findings.map(({ severity, message }) => `${severity} ${message}`)],
      [0, ["warning Not one."]],
    );
  }
});

describe("anything else is exit 2, with its cause and a cure", () => {
  const errored = (text) => plan.replace('"errored":false', text);
  for (const [cause, ...inputs] of [
    ["is empty", "", " \n"],
    ["a binary plan", "PK\x03\x04\x14"],
    ["printed for people", "\nTerraform will perform the following actions:"],
    ["is the log", '{"@level":"info","type":"version"}\n{"@level":"info"}'],
    [
      "is a state",
      '{"format_version":"1.0"}',
      '{"format_version":"1.0","values":{}}',
      '{"version":4,"serial":1,"lineage":"a","resources":[]}',
    ],
    ["terraform validate", '{"format_version":"1.0","valid":true,"diagnostics":[]}'],
    ["not a plan in JSON", "{}", "[]"],
    ["other text besides", `16:12:26.268 STDOUT terraform: ${plan}`, `${plan}\nError: something`],
    ["more than one plan", plan + plan, `[command]a\n${plan}\n::debug::a\n[command]b\n${plan}`],
    ["format_version", plan.replace("1.2", "2.0")],
    ["an action that", plan.replace('["delete"]', '["shred"]'), plan.replace('["delete"]', "[]")],
    [
      "missing, repeated or of the wrong type",
      errored('"resource_changes":[],"errored":false'),
      errored('"errored":true,"errored":false'),
      errored('"errored":"true"'),
    ],
    ["whole file was copied", plan.slice(0, -100)],
  ]) {
    test(cause, async () => {
      for (const stdin of inputs) {
        const { status, stdout, stderr } = await tfgate(["check", "-"], { stdin });
        assert.deepEqual([status, stdout], [2, ""]);
        assert.ok(stderr.includes(cause) && stderr.includes("help: ") && !stderr.includes("CANARY"), stderr);
      }
    });
  }
});
