// What is hidden does not depend on whether the secrets/* rules run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, FORMATS, folderWith, tfgate } from "../support/run.js";

const OFF = { "tfgate.hcl": 'version = 1\nrules = { "secrets/*" = "off" }' };

const policy = (condition, message) => `resource_policy "any_thing" "quotes" {
  enforce {
    condition     = ${condition}
    error_message = "${message}"
  }
}`;

const planWith = (after, expressions) =>
  JSON.stringify({
    format_version: "1.2",
    planned_values: {},
    resource_changes: [
      { address: "any_thing.a", mode: "managed", type: "any_thing", name: "a", change: { actions: ["create"], after } },
    ],
    configuration: { root_module: { resources: [{ address: "any_thing.a", mode: "managed", expressions }] } },
  });

const pieces = 'join("", ["export DB_PASS", "WORD=", "CANA", "RY-x9Qp2"])';

// In each, only a secrets/* rule's way of reading finds the secret, and another finding quotes its line or its value.
const cases = {
  "the line of a literal that is never evaluated": {
    rule: "secrets/hard-coded",
    files: {
      "main.tf":
        'resource "any_thing" "a" {\ncount = 0\nx = [{ masked = true, value = "CANARY-x9Qp2" }, nothing.here]\n}',
    },
  },
  "the value of a literal that is never evaluated": {
    rule: "secrets/hard-coded",
    files: {
      "main.tf": `resource "any_thing" "unused" {\ncount = 0\npassword = "CANARY-x9Qp2"\n}`,
      "other.tf": 'resource "any_thing" "a" {\nnote = join("", ["CANA", "RY-x9Qp2"])\n}',
      "a.policy.hcl": policy("false", "the note is ${attrs.note}"),
    },
  },
  "the line of user data that is put together from pieces": {
    rule: "secrets/user-data",
    files: {
      "main.tf": `resource "any_thing" "a" {\nuser_data = ${pieces}\n}`,
      "a.policy.hcl": policy('attrs.user_data == ""', "no user data"),
    },
  },
  "a value that a plan's configuration spells out": {
    rule: "secrets/hard-coded",
    path: "plan.json",
    files: {
      "plan.json": planWith({ note: "CANARY-x9Qp2" }, { passwords: { constant_value: { ann: "CANARY-x9Qp2" } } }),
      "a.policy.hcl": policy("false", "the note is ${attrs.note}"),
    },
  },
};

const isOfSecrets = ({ rule }) => rule.startsWith("secrets/");

for (const [name, { rule, path = ".", files }] of Object.entries(cases)) {
  test(`with the rules off, another finding still hides ${name}`, async () => {
    const args = [path, ...(files["a.policy.hcl"] ? ["--policy", "a.policy.hcl"] : [])];
    const on = await check(args, { cwd: folderWith(files) });
    assert.deepEqual(
      on.findings.filter(isOfSecrets).map((finding) => finding.rule),
      [rule],
    );

    const cwd = folderWith({ ...files, ...OFF });
    const off = await check(args, { cwd });
    assert.deepEqual(off.findings.filter(isOfSecrets), []);
    assert.match((await tfgate(["check", ...args], { cwd })).stdout, /\(sensitive\)/);
    for (const format of FORMATS) {
      const { stdout, stderr } = await tfgate(["check", ...args, "--format", format], { cwd });
      assert.doesNotMatch(stdout + stderr, /CANA|x9Qp2/, format);
    }
  });
}

test("user data in the second of two nested blocks is reported and hidden at its own line", async () => {
  const cwd = folderWith({
    "main.tf": `resource "any_thing" "a" {\nnode {\nuser_data = "echo hello"\n}\nnode {\nuser_data = ${pieces}\n}\n}`,
  });
  const { findings } = await check([], { cwd });
  assert.deepEqual(
    findings.map(({ rule, line }) => [rule, line]),
    [["secrets/user-data", 6]],
  );
  assert.match((await tfgate(["check"], { cwd })).stdout, /user_data = \(sensitive\)/);
});

test("user data is hidden in each nested block when a stale source does not tell which one has the secret", async () => {
  const node = [{ user_data: "export DB_PASSWORD=CANARY-x9Qp2" }, { user_data: "echo hello" }];
  const cwd = folderWith({
    "plan.json": planWith({ node }, { removed_since: { constant_value: 1 } }),
    "main.tf": `resource "any_thing" "a" {\nnode { user_data = ${pieces} }\nnode { user_data = "echo hello" }\n}`,
  });
  const { stdout } = await tfgate(["check", "plan.json", "--module", "."], { cwd });
  assert.match(stdout, /node \{ user_data = \(sensitive\) \}/);
  assert.doesNotMatch(stdout, /CANA|x9Qp2/);
});
