// The deploy pack, on a file of settings and on a call.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, folderWith, markedText, tfgate } from "../support/run.js";

const REQUIRED = 'deploy_path = "live"\ndeploy_trigger = "v1"\n';
const places = ({ findings }, cwd) => findings.map((finding) => [finding.rule, markedText(finding, cwd)]);

test("the pack's own tests pass", async () => {
  const { status, stdout } = await tfgate(["test", "rules/deploy"]);
  assert.equal(status, 0, stdout);
});

test("sound settings pass, with or without --module", async () => {
  const cwd = folderWith({ "deploy.tfvars": `${REQUIRED}template_path = "cluster"\n` });
  for (const options of [[], ["--module", "deploy"]]) {
    const { status, findings, summary } = await check(["deploy.tfvars", ...options], { cwd });
    assert.deepEqual([status, findings, summary.variables], [0, [], 12]);
  }
});

test("each fault is found once, where it was made", async () => {
  const cwd = folderWith({
    "deploy.tfvars": `${REQUIRED}
template_files = ["a/main.tf", "b/main.tf"]
data_path = "data"
timeout = "1h30m"
attempts = 1.5
interval = -1
environment_variables = { "A-B" = "c", FINE = 1 }
inputs = "size = 1\\nregion = north"
init = "perhaps"
`,
  });
  const report = await check(["deploy.tfvars"], { cwd });
  assert.deepEqual(places(report, cwd), [
    ["deploy/same-file-name", '"b/main.tf"'],
    ["deploy/relative-data-path", '"data"'],
    ["deploy/invalid-timeout", '"1h30m"'],
    ["deploy/invalid-attempts", "1.5"],
    ["deploy/invalid-interval", "-1"],
    ["deploy/invalid-environment-name", '"c"'],
    ["deploy/invalid-inputs", '"size = 1\\nregion = north"'],
    ["terraform/type", '"perhaps"'],
  ]);
  assert.match(report.findings[6].message, /line 2 uses a variable/);
});

test("missing settings are reported against the file", async () => {
  const cwd = folderWith({ "deploy.tfvars": 'deploy_path = "live"\n' });
  const { findings } = await check(["deploy.tfvars", "--module", "deploy"], { cwd });
  assert.deepEqual(findings.map(({ rule, file }) => [rule, file]).sort(), [
    ["deploy/one-template-source", "deploy.tfvars"],
    ["terraform/required-variable", "deploy.tfvars"],
  ]);
});

test("the file's neighbours are not loaded", async () => {
  const files = { "deploy.tfvars": `${REQUIRED}template_path = "."\n`, "terraform.tfvars": "attempts = 0\n" };
  for (const options of [[], ["--module", "deploy"]]) {
    assert.deepEqual((await check(["deploy.tfvars", ...options], { cwd: folderWith(files) })).findings, []);
  }
});

test("a call is checked by its arguments", async () => {
  const main = `module "deploy" {
source = "rancher/aws/rancher2//modules/deploy"
${REQUIRED}template_files = ["main.tf"]
attempts = "2"
timeout = "soon"
}`;
  const cwd = folderWith({ "main.tf": main });
  assert.deepEqual(places(await check([], { cwd }), cwd), [
    ["lint/unchecked-module", 'module "deploy"'],
    ["deploy/invalid-timeout", '"soon"'],
  ]);
});
