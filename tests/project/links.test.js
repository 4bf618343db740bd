// Modules and files that are reached through symbolic links.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { check, folderWith, terraform, tfgate } from "../support/run.js";
import { BACKEND, brief, repository } from "./support.js";

const call = (name, source) => `module "${name}" {\n  source = "${source}"\n}\n`;
const output = (value) => `output "all" {\n  value = ${value}\n}\n`;

describe("a linked module folder", () => {
  const SERVICE = `{
    own    = path.module
    labels = module.labels.all
    beside = file("\${path.module}/../note.txt")
    found  = fileset("\${path.module}/..", "*.txt")
    name   = basename(abspath(path.module))
  }`;
  const ROOT = `{
    service     = module.service.all
    dots        = module.dots.all
    through     = module.through.all
    above       = module.above.all
    by_text     = file("data/../note.txt")
    file_above  = file("../stage.txt")
    found_above = fileset("..", "*.txt")
    found_here  = fileset(".", "../*.txt")
  }`;
  const FILES = {
    "live/prod/main.tf": [
      call("service", "./app"),
      call("dots", "./app/../labels"),
      call("through", "./library/service/inner"),
      call("above", "../../modules/labels"),
      output(ROOT),
    ].join(""),
    "live/prod/labels/main.tf": output("path.module"),
    "live/prod/note.txt": "beside the link",
    "live/stage.txt": "above the root",
    "modules/labels/main.tf": output("path.module"),
    "modules/note.txt": "beside the target",
    "modules/service/main.tf": call("labels", "../labels") + output(SERVICE),
    "modules/service/inner/main.tf": output("path.module"),
  };
  const LINKS = {
    "live/prod/app": "../../modules/service",
    "live/prod/library": "../../modules",
    "live/prod/data": "../../modules/labels",
    current: "live/prod",
  };

  async function byTerraform(root) {
    const cwd = repository(FILES, LINKS);
    for (const args of [["init"], ["apply", "-auto-approve"]]) {
      const { status, stderr } = await terraform([`-chdir=${root}`, ...args], { cwd });
      assert.equal(status, 0, stderr);
    }
    return JSON.parse((await terraform([`-chdir=${root}`, "output", "-json", "all"], { cwd })).stdout);
  }

  async function byTfgate(root, cwd) {
    const { stdout, stderr } = await tfgate(["preview", root, "--format", "json"], { cwd });
    assert.ok(stdout, stderr);
    return JSON.parse(stdout).outputs.all.value;
  }

  for (const root of ["live/prod", "current"]) {
    test(`has the paths that Terraform gives it, from ${root}`, async () => {
      assert.deepEqual(await byTfgate(root, repository(FILES, LINKS)), await byTerraform(root));
    });
  }

  test("has the same paths in a project that is itself named through a link", async () => {
    const project = repository(FILES, LINKS);
    const alias = join(folderWith(), "alias");
    symlinkSync(project, alias);
    assert.deepEqual(await byTfgate(join(alias, "live/prod"), folderWith()), await byTfgate("live/prod", project));
  });

  test("has each fault reported once, in its real file", async () => {
    const root = BACKEND + call("a", "./app");
    const files = { "dev/main.tf": root, "prod/main.tf": root, "lib/app/main.tf": output("local.missing") };
    const cwd = repository(files, { "dev/app": "../lib/app", "prod/app": "../lib/app" });
    const report = await check([], { cwd });
    assert.deepEqual(brief(report), ["error terraform/reference lib/app/main.tf"]);
    assert.deepEqual(report.findings[0].environments, ["dev", "prod"]);
  });

  for (const file of ["prod/app/main.tf", "lib/app/main.tf"]) {
    test(`has its callers checked, when named as ${file}`, async () => {
      const files = {
        "tfgate.hcl": 'version = 1\nenvironment "prod" {\n  module = "prod"\n}\n',
        "prod/main.tf": call("a", "./app"),
        "lib/app/main.tf": 'variable "size" {}\n',
      };
      const report = await check([file], { cwd: repository(files, { "prod/app": "../lib/app" }) });
      assert.deepEqual(
        report.findings.map(({ severity, file }) => `${severity} ${file}`),
        ["error prod/main.tf"],
      );
    });
  }

  test("lacks a module that is only beside the link", async () => {
    const files = { "app/main.tf": call("a", "./a"), "app/b/main.tf": "", "lib/a/main.tf": call("b", "../b") };
    const report = await check(["app"], { cwd: repository(files, { "app/a": "../lib/a" }) });
    assert.deepEqual(brief(report), ["error terraform/module lib/a/main.tf"]);
  });
});

describe("a link to nothing is named", () => {
  const FILES = { "app/main.tf": call("a", "../lib"), "lib/main.tf": "" };
  for (const [link, path] of [
    ["app/backend.tf", "app"],
    ["app/backend.tf", "."],
    ["app/terraform.tfvars", "app"],
    ["app/a.auto.tfvars", "."],
    ["lib/versions.tf.json", "app"],
    ["lib/versions.tf", "."],
  ]) {
    test(`${link}, when checking ${path}`, async () => {
      const { status, stderr } = await tfgate(["check", path], { cwd: repository(FILES, { [link]: "../made/file" }) });
      assert.equal(status, 2);
      assert.ok(stderr.includes(`cannot read ${link}: it is a link to made/file, which does not exist`), stderr);
    });
  }

  test("without telling whether anything is outside the project", async () => {
    const outside = folderWith({ "there.tf": "" });
    const answers = [];
    for (const name of ["there.tf", "gone.tf"]) {
      answers.push(await tfgate(["check", "app"], { cwd: repository(FILES, { "lib/a.tf": join(outside, name) }) }));
    }
    assert.match(answers[0].stderr, /cannot read lib\/a\.tf: it is outside the project/);
    assert.deepEqual(answers[1], answers[0]);
  });
});
