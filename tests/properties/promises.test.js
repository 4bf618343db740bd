// What holds for every command: it fails closed, it only reads, undecided is no pass, and a finding has the line to edit.

import assert from "node:assert/strict";
import { chmodSync, readdirSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, test } from "node:test";
import { policy } from "../support/policy.js";
import { FORMATS, folderWith, tfgate } from "../support/run.js";

const MOCK = 'resource "terraform_data" "a" {\n  attrs = { input = 1 }\n}\n';
const SMALL = policy('resource_policy "terraform_data" "small"', "attrs.input < 10");
const call = (folder) => `variable "size" {}\nmodule "next" {\n  source = "./${folder}"\n  size = var.size\n}\n`;

const FILES = {
  ".git/HEAD": "",
  "stack/main.tf": call("a"),
  "stack/a/main.tf": call("b"),
  "stack/a/b/main.tf": call("c"),
  "stack/a/b/c/main.tf": `variable "size" {
    validation {
      condition     = var.size < 100
      error_message = "Too large."
    }
  }
  resource "terraform_data" "a" { input = var.size }`,
  "stack/good.tfvars": "size = 1\n",
  "stack/bad.tfvars": "\n\n\n\n\n\nsize = 200\n",
  "plan.json": '{ "format_version": "1.2", "planned_values": {}, "configuration": {} }',
  "settings.tfvars": 'template_path = "stack"\ndeploy_path = "live"\ndeploy_trigger = "1"\ninputs = "size = 1"\n',
  "empty/notes.txt": "",
  "hollow/a.policy.hcl": "# nothing yet\n",
  "broken/a.policy.hcl": SMALL.slice(0, -3),
  "tested/a.policy.hcl": SMALL,
  "tested/a.policytest.hcl": MOCK,
  "bin/terraform": '#!/bin/sh\necho >"$0.ran"\n',
};

/** Runs a command where it has no home, temporary folder or Terraform but those in its folder, which must not change. */
async function reading(command, more = {}) {
  const cwd = folderWith({ ...FILES, ...more });
  chmodSync(join(cwd, "bin/terraform"), 0o755);
  const state = () => ["", ...readdirSync(cwd, { recursive: true })].map((it) => [it, statSync(join(cwd, it)).mtimeMs]);
  const env = { HOME: cwd, TMPDIR: cwd, XDG_CACHE_HOME: cwd, PATH: join(cwd, "bin") + delimiter + process.env.PATH };
  const before = state();
  const result = await tfgate(command.split(" "), { cwd, env });
  assert.deepEqual(state(), before);
  return result;
}

function refuses(command, cause, more) {
  test(command, async () => {
    const { status, stdout, stderr } = await reading(command, more);
    assert.deepEqual({ status, stdout }, { status: 2, stdout: "" });
    assert.match(stderr, cause);
  });
}

describe("exit 2, with no report and nothing written, for", { concurrency: 4 }, () => {
  const withPolicies = [
    "check stack/good.tfvars --output json=report.json --write-baseline baseline.json",
    "check plan.json",
    "test tested",
    "rules",
    "deploy settings.tfvars --auto-approve",
    "destroy settings.tfvars --auto-approve",
  ];
  for (const [folder, cause] of [
    ["missing", /cannot read missing/],
    ["empty", /no \*.policy.hcl files/],
    ["hollow", /no policy/],
    ["broken", /broken\/a.policy.hcl:/],
  ]) {
    for (const command of withPolicies) refuses(`${command} --policy ${folder}`, cause);
  }
  refuses("test .", /broken\/a.policy.hcl:/);
  refuses("check", /broken\/a.policy.hcl:/, { "tfgate.hcl": 'version = 1\npolicies = ["broken"]\n' });

  for (const command of ["check", "check plan.json", "preview", "eval 1 --module", "test"]) {
    refuses(`${command} empty`, /there are no .* files in empty/);
  }
  refuses("check ", /a path is empty/);
  refuses("check stack --policy ", /a path is empty/);
  refuses("check --module rke2", /no values to check/);
  refuses("deploy stack/good.tfvars", /no deploy settings/);
});

describe("the same bytes in any folder, and nothing written or run, from", { concurrency: 4 }, () => {
  for (const command of [
    ...FORMATS.map((format) => `check stack/bad.tfvars --policy tested --format ${format}`),
    "check plan.json",
    "preview stack/good.tfvars",
    "eval var.size --module stack",
    "test tested",
    "rules",
    "completions bash",
    "lsp",
  ]) {
    test(command, async () => {
      const first = await reading(command);
      assert.notEqual(first.status, 2, first.stderr);
      assert.deepEqual(await reading(command), first);
    });
  }
});

describe("a rule three modules down is reported at the variables file's line", { concurrency: 4 }, () => {
  const LINES = {
    text: /--> stack\/bad.tfvars:7:8.*::: stack\/a\/b\/c\/main.tf:3/s,
    json: /"file":\s*"stack\/bad.tfvars",\s*"line":\s*7/,
    sarif: /"startLine":\s*7/,
    junit: /file="stack\/bad.tfvars" line="7"/,
    github: /file=stack\/bad.tfvars,line=7/,
    gitlab: /"begin":\s*7/,
    markdown: /--> stack\/bad.tfvars:7:8/,
  };
  for (const format of FORMATS) {
    test(format, async () =>
      assert.match((await reading(`check stack/bad.tfvars --format ${format}`)).stdout, LINES[format]),
    );
  }
  test("preview", async () => assert.match((await reading("preview stack/bad.tfvars")).stderr, LINES.text));
});

// GitLab's format lists findings, and has no place for a verdict of any kind.
describe("a validation of an unknown value is shown as undecided", { concurrency: 4 }, () => {
  const unknown = { "stack/main.tf": call("a").replace("var.size", "length(uuid())") };
  for (const format of FORMATS.filter((name) => name !== "gitlab")) {
    test(format, async () => {
      const { status, stdout } = await reading(`check stack/good.tfvars --format ${format}`, unknown);
      assert.equal(status, 0);
      assert.match(stdout, format === "json" ? /"undecided":\s*1/ : /1 undecided/);
      assert.doesNotMatch(stdout, /tfgate: passed|skipped="0"/);
    });
  }
});

describe("policies that judge nothing are in the summary", () => {
  test("when they are there, but were not asked for", async () =>
    assert.match((await reading("check")).stdout, /3 policy files not applied without --policy/));

  test("when their type is misspelt", async () => {
    const misspelt = { "tested/a.policy.hcl": SMALL.replace("_data", "_date") };
    const phrase = /1 change with nothing that a policy names/;
    assert.match((await reading("check stack/good.tfvars --policy tested", misspelt)).stdout, phrase);
    assert.doesNotMatch((await reading("check stack/good.tfvars --policy tested")).stdout, phrase);
  });
});
