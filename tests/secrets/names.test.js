// Hiding secrets never changes a path, an environment's name or a rule's id.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Editor } from "../support/editor.js";
import { check, FORMATS, folderWith, tfgate } from "../support/run.js";

/** "frankfurt" is a secret in one module, and part of a path, an environment's name and a rule's id in another. */
const project = (more = {}) =>
  folderWith({
    "app/frankfurt.tfvars": "replicas = 1\n",
    "app/main.tf": 'variable "replicas" {}\noutput "n" {\n  value = var.replicas\n}\n',
    "monitor/main.tf": 'locals {\n  settings = sensitive({ site = "frankfurt" })\n}\n',
    "policies/a.policy.hcl": `variable_policy "replicas" "frankfurt" {
      enforce {
        condition = attrs.value > 1
      }
    }`,
    "tfgate.hcl": `version = 1
      policies = ["policies"]
      environment "frankfurt" {
        module    = "app"
        var_files = ["app/frankfurt.tfvars"]
      }
      environment "monitor" {
        module = "monitor"
      }`,
    ...more,
  });

test("every format keeps the path and the rule's id", async () => {
  const cwd = project();
  for (const format of FORMATS) {
    const { stdout } = await tfgate(["check", "--format", format], { cwd });
    assert.match(stdout, /app\/frankfurt\.tfvars/, format);
    assert.match(stdout, /policy\/frankfurt/, format);
  }
  const [finding] = (await check([], { cwd })).findings;
  assert.deepEqual(finding.environments, ["frankfurt"]);
});

test("a finding's fingerprint does not depend on another module's secret", async () => {
  const [withSecret] = (await check([], { cwd: project() })).findings;
  const [without] = (await check([], { cwd: project({ "monitor/main.tf": "locals {\n}\n" }) })).findings;
  assert.ok(without.fingerprint);
  assert.equal(withSecret.fingerprint, without.fingerprint);
});

test("a message keeps the file that it names", async () => {
  const cwd = project({ "app/more.tf": 'variable "size" {}\n' });
  assert.match((await tfgate(["check"], { cwd })).stdout, /set it in app\/frankfurt\.tfvars/);
  const env = { TF_VAR_db_password: "frankfurt" };
  for (const path of ["frankfurt", "frankfurt/plan.json"]) {
    const { stderr } = await tfgate(["check", path], { cwd: folderWith(), env });
    assert.ok(stderr.includes(path), stderr);
  }
});

test("the language server keeps the rule's id and the environment's name", async () => {
  const editor = await Editor.start(project());
  await editor.show("tfgate.hcl");
  const [{ code, message }] = await editor.diagnostics();
  await editor.quit();
  assert.equal(code, "policy/frankfurt");
  assert.match(message, /\nin frankfurt$/);
});

test("a baseline holds the names as they are, and one from release 0.1 still matches", async () => {
  const cwd = project();
  await tfgate(["check", "--write-baseline", "new.json"], { cwd });
  const written = readFileSync(join(cwd, "new.json"), "utf8");
  assert.equal(written.match(/frankfurt/g).length, 3);
  assert.equal((await check([], { cwd })).status, 1);
  for (const text of [written, written.replaceAll("frankfurt", "(sensitive)")]) {
    assert.equal((await check(["--baseline", "old.json"], { cwd: project({ "old.json": text }) })).status, 0);
  }
});
