// Which program a deployment runs, and what that program is given.

import assert from "node:assert/strict";
import { cpSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assertEnds, HOSTS, httpBackend, PROGRAMS, Project, running } from "../support/deploy.js";
import { folderWith, root, run } from "../support/run.js";

const EXTRA = 'resource "terraform_data" "b" {}';
const PARTIAL_BACKEND = 'terraform {\n  backend "local" {}\n}';

/** The program that a run has planned with. */
const plannedBy = ({ of }) =>
  of("step")
    .find(({ step }) => step === "plan")
    ?.message.split(" ")[0];
const changesOf = ({ of }) => of("changes")[0].changes;

/** An environment whose PATH has this program and no other. */
async function pathWithOnly(program) {
  const folder = folderWith();
  symlinkSync((await run("sh", ["-c", `command -v ${program}`])).stdout.trim(), join(folder, program));
  return { PATH: folder };
}

function ofFirstRelease(host, program) {
  const project = new Project(host, { inputs: 'word = "one"' });
  cpSync(join(root, "tests/fixtures/deploy/first-release", program), project.cwd, { recursive: true });
  return project;
}

for (const [name, host] of Object.entries(HOSTS)) {
  describe(`the choice of program on the ${name} host`, { concurrency: 3 }, () => {
    for (const [sign, files, env] of [
      ["a .tofu file", { "module/b.tofu": EXTRA }],
      ["a child's .tofu.json file", { "module/m.tf": 'module "m" { source = "./m" }', "module/m/a.tofu.json": "{}" }],
      ["OpenTofu's syntax", { "module/b.tf": 'resource "terraform_data" "b" {\n lifecycle { enabled = true }\n}' }],
      [
        "OpenTofu's lock file",
        { "module/.terraform.lock.hcl": 'provider "registry.opentofu.org/hashicorp/null" { version = "3.2.0" }' },
      ],
      ["TF_ENCRYPTION", {}, { TF_ENCRYPTION: 'method "unencrypted" "none" {}' }],
    ]) {
      test(`${sign} chooses OpenTofu, and never falls back`, async () => {
        const project = new Project(host, { files, env });
        const alone = await project.run(["deploy", "--auto-approve"], await pathWithOnly("terraform"));
        assert.match(assertEnds(alone, "error", 2).message, /cannot find tofu/);
        assert.equal(plannedBy(assertEnds(await project.deploy(), "deployed")), "tofu");
      });
    }

    test("the program that deployed is kept until another is asked for", async () => {
      const project = new Project(host);
      assertEnds(await project.deploy("--terraform=tofu"), "deployed");
      project.set({ deploy_trigger: "2" });
      for (const goal of ["deploy", "destroy"]) {
        const alone = await project.run([goal, "--auto-approve"], await pathWithOnly("terraform"));
        assert.match(assertEnds(alone, "error", 2).message, /cannot find tofu, which made this deployment/);
      }
      assertEnds(await project.deploy("--terraform=terraform", "--dry-run"), "checked");
      assert.equal(plannedBy(assertEnds(await project.deploy(), "deployed")), "tofu");
      project.set({ deploy_trigger: "3" });
      assertEnds(await project.deploy("--terraform=terraform"), "deployed");
      assert.equal(plannedBy(assertEnds(await project.destroy(), "destroyed")), "terraform");
    });

    test("Terraform runs a module with .tofu files only if it was asked for with those files there", async () => {
      const project = new Project(host, { files: { "module/b.tf": EXTRA, "module/versions.tofu": "" } });
      assertEnds(await project.deploy("--terraform=terraform"), "deployed");
      project.set({ deploy_trigger: "2" });
      assert.equal(plannedBy(assertEnds(await project.deploy(), "deployed")), "terraform");

      renameSync(project.path("module/b.tf"), project.path("module/b.tofu"));
      project.set({ deploy_trigger: "3" });
      assert.match(assertEnds(await project.deploy(), "error", 2).message, /^b.tofu is for OpenTofu, but terraform/);
      assert.deepEqual(changesOf(assertEnds(await project.deploy("--terraform=tofu"), "deployed")), []);
    });

    for (const program of PROGRAMS) {
      test(`what the first release deployed with ${program} opens whole`, async () => {
        const project = ofFirstRelease(host, program);
        const before = project.instances();
        assert.deepEqual(assertEnds(await project.deploy(), "unchanged").of("note"), []);
        project.set({ inputs: 'word = "two"' });
        assert.match(assertEnds(await project.deploy(), "unchanged").of("note")[0].message, /: inputs.word$/);

        project.set({ deploy_trigger: "2" });
        const other = await pathWithOnly(PROGRAMS.find((other) => other !== program));
        assert.match((await project.run(["deploy"], other)).message, new RegExp(`cannot find ${program},`));
        const result = assertEnds(await project.deploy(), "deployed");
        assert.deepEqual([plannedBy(result), result.of("note")], [program, []]);
        const ids = (instances) => instances.map(({ attributes }) => attributes.id);
        assert.deepEqual(ids(project.instances()), ids(before));
        assert.equal(plannedBy(assertEnds(await project.destroy(), "destroyed")), program);
      });
    }

    test("a record of the first release guards its state", async () => {
      const project = ofFirstRelease(host, "terraform");
      rmSync(project.path("live/terraform.tfstate"));
      assert.match(assertEnds(await project.destroy(), "error", 2).message, /terraform.tfstate is missing/);
      rmSync(project.path("live/.tfgate/may-exist"));
      project.set({ deploy_trigger: "2" });
      assertEnds(await project.deploy(), "deployed");
    });

    test("a record of the first release with no trace of its program is not guessed at", async (t) => {
      const [project, backend] = [ofFirstRelease(host, "tofu"), await httpBackend(t)];
      backend.state = project.read("live/terraform.tfstate");
      rmSync(project.path("live/terraform.tfstate"));
      project.write("module/backend.tf", backend.block);
      project.set({ deploy_trigger: "2" });
      assert.match(assertEnds(await project.deploy(), "error", 2).help, /--terraform tofu/);
      assert.deepEqual(changesOf(assertEnds(await project.deploy("--terraform=tofu"), "deployed")), []);
    });
  });

  describe(`extra arguments on the ${name} host`, { concurrency: 3 }, () => {
    test("an inherited -backend-config is obeyed", async () => {
      const env = { TF_CLI_ARGS_init: "-backend-config=path=../chosen.json" };
      const project = new Project(host, { files: { "module/backend.tf": PARTIAL_BACKEND }, env });
      assertEnds(await project.deploy(), "deployed");
      assert.deepEqual([project.instances("chosen.json").length, project.instances()], [1, []]);

      project.set({ environment_variables: { TF_CLI_ARGS_init: "-upgrade" } });
      assert.match(assertEnds(await project.destroy(), "error", 2).message, /TF_CLI_ARGS_init is inherited/);
    });

    test("a secret in -backend-config is hidden", async (t) => {
      const env = { TF_CLI_ARGS_init: "-backend-config=username=me -backend-config='password=two CANARY words'" };
      const files = { "module/backend.tf": (await httpBackend(t)).block };
      const project = new Project(host, { files, env, inputs: running("echo $TF_CLI_ARGS_init | cut -d= -f5") });
      const { stdout } = assertEnds(await project.deploy(), "deployed");
      assert.match(stdout, /\(local-exec\): \(sensitive\)/);
      assert.doesNotMatch(stdout, /CANARY/);
    });

    test("what would choose a state or change the plan is refused", async () => {
      for (const [goal, variable, value] of [
        ["deploy", "TF_CLI_ARGS", "-backend-config=CANARY"],
        ["deploy", "TF_CLI_ARGS_plan", "-no-color -var word=CANARY"],
        ["deploy", "TF_CLI_ARGS_apply", "-state-out=CANARY"],
        ["deploy", "TF_CLI_ARGS_output", "-state=CANARY"],
        ["destroy", "TF_CLI_ARGS_destroy", "-target=terraform_data.CANARY"],
      ]) {
        for (const place of ["env", "environment_variables"]) {
          const result = assertEnds(
            await new Project(host, { [place]: { [variable]: value } }).run([goal]),
            "error",
            2,
          );
          assert.ok(result.message.startsWith(`${variable} gives Terraform -`), result.message);
          assert.deepEqual([result.steps, result.stdout.includes("CANARY")], [[], false]);
        }
      }
    });

    test("harmless ones stop nothing, and tuning is obeyed", async () => {
      const env = { TF_CLI_ARGS: "-no-color -input=false", TF_CLI_ARGS_apply: "-auto-approve -parallelism 1" };
      const alone = `resource "terraform_data" "b" {
        count = 3
        provisioner "local-exec" { command = "mkdir busy && sleep 0.3 && rmdir busy" }
      }`;
      const project = new Project(host, { files: { "module/b.tf": alone }, env: { ...env, TF_CLI_ARGS_fmt: "-diff" } });
      assertEnds(await project.deploy(), "deployed");
    });

    test("an inherited TF_DATA_DIR is refused only if it chooses a state", async () => {
      const project = new Project(host, { env: { TF_DATA_DIR: "../data" } });
      assertEnds(await project.deploy("--dry-run"), "checked");
      mkdirSync(project.path("data"));
      project.write("data/environment", "blue");
      assert.match(assertEnds(await project.deploy(), "error", 2).help, /data_path/);
      project.set({ data_path: project.path("data") });
      assertEnds(await project.deploy(), "deployed");
      assert.equal(project.instances("live/terraform.tfstate.d/blue/terraform.tfstate").length, 1);
    });
  });

  describe(`inputs before the plan on the ${name} host`, { concurrency: 3 }, () => {
    test("a const variable chooses a module, and the inputs win over the module's own files", async () => {
      const files = {
        "module/m.tf": 'variable "kind" { const = true }\nmodule "m" { source = "./${var.kind}" }',
        "module/zzz.auto.tfvars": 'kind = "absent"',
        "module/small/main.tf": EXTRA,
      };
      const project = new Project(host, { files, inputs: 'kind = "small"' });
      assertEnds(await project.deploy(), "deployed");
      assert.deepEqual([project.instances().length, project.has("live/~tfgate.auto.tfvars")], [2, false]);
      assertEnds(await project.destroy(), "destroyed");
    });

    test("where OpenTofu runs, any variable may choose a module", async () => {
      const files = {
        "module/m.tf": 'variable "kind" {}\nmodule "m" { source = "./${var.kind}" }',
        "module/small/main.tf": EXTRA,
      };
      const project = new Project(host, { files, inputs: 'kind = "small"' });
      assertEnds(await project.deploy("--terraform=tofu"), "deployed");
      assertEnds(await project.destroy(), "destroyed");
    });

    test("OpenTofu's encryption and backend take inputs, which stay off the command line", async () => {
      const settings = `
        variable "phrase" { sensitive = true }
        variable "state" {}
        terraform {
          backend "local" { path = var.state }
          encryption {
            key_provider "pbkdf2" "key" {
              passphrase = var.phrase
              iterations = 200000
            }
            method "aes_gcm" "aes" { keys = key_provider.pbkdf2.key }
            state { method = method.aes_gcm.aes }
            plan { method = method.aes_gcm.aes }
          }
        }`;
      const inputs = `phrase = "CANARY-of-enough-letters"\nstate = "sealed.json"\n${running("env > environment")}`;
      const project = new Project(host, { files: { "module/settings.tf": settings }, inputs });
      const result = await project.deploy(project.wrapper('echo "$@" >> commands; exec tofu "$@"'));
      assert.equal(assertEnds(result, "deployed").of("output")[0].result.value, "one");
      assert.ok(JSON.parse(project.read("live/sealed.json")).encrypted_data);
      assert.doesNotMatch(result.stdout + project.read("live/commands") + project.read("live/environment"), /CANARY/);
      assertEnds(await project.destroy(), "destroyed");
    });
  });
}
