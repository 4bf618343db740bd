// The evaluator, the policies and the previews agree on what is concealed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { folderWith, tfgate } from "../support/run.js";

test("a policy cannot compute with a number that is a copy of a secret", async () => {
  const cwd = folderWith({
    "main.tf": `variable "unlock_code" { sensitive = true }
      resource "any_thing" "a" { number = 49381726 }`,
    "a.policy.hcl": `resource_policy "any_thing" "shows" {
      enforce {
        condition     = false
        error_message = "shows \${attrs.number + 1}"
      }
    }`,
  });
  const { stdout } = await tfgate(["check", ".", "--policy", ".", "--var", "unlock_code=49381726"], { cwd });
  assert.match(stdout, /shows \(sensitive\)/);
  assert.doesNotMatch(stdout, /49381727/);
});

test("what a module computes from a key that holds a secret is hidden", async () => {
  const cwd = folderWith({
    "main.tf": 'variable "mirrors" { default = { "ftp://a:CANARY-1@example.invalid" = 1 } }',
  });
  const { stdout } = await tfgate(["eval", "--module", ".", "strrev(keys(var.mirrors)[0])"], { cwd });
  assert.equal(stdout.trim(), "(sensitive)");
});

test("a preview hides a list that the name beside it calls a secret", async () => {
  const cwd = folderWith({ "main.tf": 'resource "any_thing" "a" {\nname = "DB_PASSWORD"\nvalue = ["zebra"]\n}' });
  for (const format of ["text", "json"]) {
    const { stdout } = await tfgate(["preview", "--format", format], { cwd });
    assert.match(stdout, /DB_PASSWORD/);
    assert.doesNotMatch(stdout, /zebra/);
  }
});

test("a fault in its declaration hides an output's keys, as it does a variable's", async () => {
  const cwd = folderWith({
    "main.tf": `variable "a" {\nsensitve = true\ndefault = { zebra = 1 }\n}
      output "b" {\nsensitve = true\nvalue = { for word in ["arbez"] : strrev(word) => 1 }\n}`,
  });
  const { stdout } = await tfgate(["preview"], { cwd });
  assert.doesNotMatch(stdout, /zebra/);
  assert.match(stdout, /a = \(sensitive\).*b = \(sensitive\)/s);
});
