// What a checkout lacks and a pipeline may supply.

import assert from "node:assert/strict";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { check, run, tfgate } from "../support/run.js";
import { BACKEND, brief, repository, stack } from "./support.js";

const NOTE = "note lint/not-in-checkout app/main.tf";
const reading = (path) => `output "a" {\n  value = filesha256("${path}")\n}\n`;
const calling = (source) =>
  `module "a" {\n  source = "${source}"\n  size = 1\n}\noutput "a" {\n  value = module.a.id\n}\n`;
const findingsIn = async (files, args = [], links = {}) => brief(await check(args, { cwd: repository(files, links) }));

test("a missing file is unknown just where git ignores it", async () => {
  const paths = ["a.zip", "keep.zip", "build/a", "build/keep", "src/build", "deep/x/a.out", "only.bin", "src/only.bin"];
  paths.push("../top.txt", "top.txt", "a.js", "#a", "cache/a", "cache/keep", "A.ZIP");
  const cwd = repository({
    ".gitignore": "\uFEFF*.zip\r\n/top.txt\r\nbuild/\r\n!build/keep\r\n# a.js\r\n\\#a\r\n**/x/*.out  \r\n",
    "app/.gitignore": "!keep.zip\n/only.bin\ncache/*\n!cache/keep",
    "app/main.tf": paths.map((path, index) => `output "o${index}" { value = file("${path}") }\n`).join(""),
  });
  rmSync(join(cwd, ".git"), { recursive: true });
  await run("git", ["init", "--quiet"], { cwd });
  const ask = ["-c", "core.excludesFile=", "-c", "core.ignoreCase=false", "check-ignore", "--", ...paths];
  const ignored = (await run("git", ask, { cwd: join(cwd, "app") })).stdout.trim().split("\n");
  assert.ok(ignored.length > 4 && ignored.length < paths.length - 4, ignored.join());

  const { findings } = await check([], { cwd });
  assert.deepEqual(
    findings.map(({ rule, line }) => [paths[line - 1], rule]),
    paths.map((path) => [path, ignored.includes(path) ? "lint/not-in-checkout" : "terraform/expression"]),
  );
});

describe("a missing module or file", () => {
  const SUBMODULES = '[submodule "lib"]\n\tpath = lib\n\turl = ../lib.git\n';
  for (const [name, files, help] of [
    ["a vendored module", { ".gitignore": "vendor/", "app/main.tf": calling("./vendor/a") }, /step that makes it/],
    [
      "a module that is the ignored folder",
      { ".gitignore": "a/", "app/main.tf": calling("./a") },
      /step that makes it/,
    ],
    ["a module in a submodule", { ".gitmodules": SUBMODULES, "app/main.tf": calling("../lib/a") }, /git submodule/],
    ["a module that is a submodule", { ".gitmodules": SUBMODULES, "app/main.tf": calling("../lib") }, /git submodule/],
    ["a file in a submodule", { ".gitmodules": SUBMODULES, "app/main.tf": reading("../lib/a") }, /git submodule/],
    ["a module under .terraform", { "app/main.tf": calling("./.terraform/modules/v/a") }, /terraform init/],
  ]) {
    test(name, async () => {
      const cwd = repository(files);
      mkdirSync(join(cwd, "lib"));
      const report = await check([], { cwd });
      assert.deepEqual(brief(report), [NOTE]);
      assert.match(report.findings[0].help, help);
      assert.equal((await check(["--first-plan"], { cwd })).status, 1);
    });
  }

  test("is an error if nothing could supply it", async () => {
    const files = { ".gitignore": "vendor/", "app/main.tf": calling("./vendro/a") };
    assert.deepEqual(await findingsIn(files), ["error terraform/module app/main.tf"]);
  });

  test("is an error in a submodule that is checked out", async () => {
    const files = { ".gitmodules": SUBMODULES, "lib/.git": "gitdir: ../.git/modules/lib", "lib/README": "" };
    assert.deepEqual(await findingsIn({ ...files, "app/main.tf": reading("../lib/a") }), [
      "error terraform/expression app/main.tf",
    ]);
  });

  test("may exist, for all that fileexists and fileset can tell", async () => {
    const main = `resource "terraform_data" "a" {
  count = fileexists("build/a") ? 1 : 0
}
resource "terraform_data" "b" {
  for_each = fileset("build", "*")
}
`;
    const { summary } = await check([], { cwd: repository({ ".gitignore": "build", "app/main.tf": main }) });
    assert.deepEqual(summary.gaps, ["2 blocks with an unknown number of instances"]);
  });

  test("is read if it is there, though git ignores it", async () => {
    const files = { ".gitignore": "vendor/", "app/main.tf": calling("./vendor/a"), "app/vendor/a/main.tf": "" };
    assert.ok((await findingsIn(files)).includes("error terraform/module app/main.tf"));
  });
});

describe("a variables file that only the pipeline can read", () => {
  const main = `${stack("n", "far")}variable "size" {\n  default = null\n}\noutput "a" {\n  value = var.size + 1\n}\n`;
  const ENCRYPTED = "ENC[AES256_GCM,data:c2VjcmV0,iv:aXY=,tag:dGFn,type:str]";
  for (const [tool, name, contents] of [
    ["git-crypt", "secrets.tfvars", "\0GITCRYPT\0\x08\r{"],
    ["Ansible Vault", "secrets.auto.tfvars", "$ANSIBLE_VAULT;1.1;AES256\n3132\n"],
    ["SOPS, as a whole", "secrets.tfvars", JSON.stringify({ data: ENCRYPTED, sops: { mac: ENCRYPTED } })],
    ["SOPS, by value", "prod.enc.tfvars.json", JSON.stringify({ far: ENCRYPTED, sops: { mac: ENCRYPTED } })],
  ]) {
    test(`encrypted by ${tool}, it may set anything, and the other files are still checked`, async () => {
      const files = { "app/main.tf": main, "app/prod.tfvars": 'n = "x"', [`app/${name}`]: contents };
      assert.deepEqual((await findingsIn(files)).sort(), [
        "error terraform/type app/prod.tfvars",
        `note lint/not-in-checkout app/${name}`,
      ]);
    });
  }

  test("it may be behind a link, or be named in tfgate.hcl", async () => {
    const files = { ".gitignore": "/local.tfvars", "app/main.tf": main };
    assert.deepEqual(await findingsIn(files, [], { "app/terraform.tfvars": "../local.tfvars" }), [
      "note lint/not-in-checkout app/terraform.tfvars",
    ]);
    const settings = 'version = 1\nenvironment "a" {\n  module = "app"\n  var_files = ["local.tfvars"]\n}\n';
    assert.deepEqual(await findingsIn({ ...files, "tfgate.hcl": settings }), [
      "note lint/not-in-checkout local.tfvars",
    ]);
  });

  test("a link to nothing else, or a missing file on the command line, stops the run", async () => {
    const files = { ".gitignore": "/local.tfvars", "app/main.tf": main };
    const broken = await tfgate(["check"], { cwd: repository(files, { "app/a.auto.tfvars": "../gone.tfvars" }) });
    const named = await tfgate(["check", "app", "--var-file", "local.tfvars"], { cwd: repository(files) });
    assert.deepEqual([broken.status, named.status], [2, 2]);
  });
});

describe("a module's file that only the pipeline can read may declare anything", () => {
  const main = `${BACKEND}output "a" {\n  value = local.elsewhere\n}\n`;
  for (const [name, contents] of [
    ["secrets.tf", "\0GITCRYPT\0"],
    ["locals.tf.j2", "locals {\n  elsewhere = {{ value }}\n}\n"],
  ]) {
    test(name, async () =>
      assert.deepEqual(await findingsIn({ "app/main.tf": main, [`app/${name}`]: contents }), [
        `note lint/not-in-checkout app/${name}`,
      ]),
    );
  }
});

test("eval takes an ignored file for unknown too", async () => {
  const cwd = repository({ ".gitignore": "*.json", "app/main.tf": BACKEND });
  assert.equal((await tfgate(["eval", "--module", "app", 'file("built.json")'], { cwd })).stdout, "(unknown)\n");
});

test("a provider's configuration may be in a file that git ignores", async () => {
  const main = 'terraform {\n  backend "local" {}\n}\nresource "acme_site" "a" { provider = acme.west }\n';
  for (const [ignored, severity] of [
    ["provider.tf", "warning"],
    ["*.zip", "error"],
  ]) {
    const { findings } = await check([], { cwd: repository({ ".gitignore": ignored, "main.tf": main }) });
    assert.deepEqual(
      findings.map((finding) => `${finding.severity} ${finding.rule}`),
      [`${severity} terraform/reference`],
    );
  }
});
