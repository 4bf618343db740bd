// A state that is lost, or that Terraform cannot save.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { describe, test } from "node:test";
import { assertEnds, HOSTS, httpBackend, PROGRAMS, Project, QUIET, running, until } from "../support/deploy.js";
import { folderWith, run } from "../support/run.js";

const NAMED_STATE = 'terraform {\n  backend "local" { path = "kept.json" }\n}';
const MAY_EXIST = "live/.tfgate/may-exist";

/** Six objects, each of which leaves a line in `made`. Nothing marks the canary, so only its place keeps it hidden. */
const sixObjects = (command) => `
  resource "terraform_data" "a" {
    count = 6
    input = "\${upper("canary")} \${format("%9000s", "")}"
    provisioner "local-exec" { command = "echo >> ../made; ${command}" }
  }`;

const MADE_THEN_KILLED = `
  resource "terraform_data" "b" {
    provisioner "local-exec" { command = "echo >> ../made" }
  }
  resource "terraform_data" "c" {
    depends_on = [terraform_data.b]
    provisioner "local-exec" { command = "kill -9 $PPID" }
  }`;

const canMount = (await run("sh", ["-c", "unshare -rm mount -t tmpfs tmpfs ."], { cwd: folderWith() })).status === 0;

/**
 * Deploys twice on a small disk of its own, which holds the temporary folder too, and frees it in between.
 * Both runs must refuse to go on. Returns what the first printed.
 */
async function twiceOnSmallDisk(project, program) {
  const script = `
    mkdir live && mount -t tmpfs -o size=2m,nr_inodes=100 tmpfs live || exit
    "$@" > first 2>&1; echo $?
    rm live/fill*
    "$@" > second 2>&1; echo $?`;
  const command = [...project.host, "deploy", "deploy.tfvars.json", "--auto-approve", `--terraform=${program}`];
  const env = { ...QUIET, ...project.env, TMPDIR: project.path("live") };
  const { stdout } = await run("unshare", ["-rm", "sh", "-c", script, "sh", ...command], { cwd: project.cwd, env });
  const [first, second] = [project.read("first"), project.read("second")];
  assert.equal(stdout, "2\n2\n", first + second);
  assert.doesNotMatch(first, /CANARY|lineage|try 2/);
  assert.match(second, /^error: .*could not save its state/);
  return first;
}

async function assertGuarded(project) {
  project.set({ deploy_trigger: "again" });
  for (const result of [await project.deploy(), await project.deploy("--dry-run"), await project.destroy()]) {
    assert.match(assertEnds(result, "error", 2).message, /is missing or empty/);
    assert.ok(result.help.endsWith(`remove ${MAY_EXIST}`) && !result.steps.includes("apply"), result.stdout);
  }
}

function assertWholeAndPrivate(path) {
  const { resources } = JSON.parse(readFileSync(path, "utf8"));
  assert.match(resources[0].instances[0].attributes.input.value, /^CANARY/);
  assert.equal(statSync(path).mode & 0o777, 0o600);
  return resources[0].instances.length;
}

for (const [name, host] of Object.entries(HOSTS)) {
  describe(`a lost state on the ${name} host`, { concurrency: 3 }, () => {
    for (const [state, files] of [
      ["terraform.tfstate", {}],
      ["kept.json", { "module/backend.tf": NAMED_STATE }],
    ]) {
      test(`the run stops while ${state} is gone`, async () => {
        const project = new Project(host, { files });
        assertEnds(await project.deploy(), "deployed");
        assert.equal(project.mode(`live/${state}`), 0o600);
        renameSync(project.path(`live/${state}`), project.path("aside"));
        await assertGuarded(project);
        renameSync(project.path("aside"), project.path(`live/${state}`));
        assertEnds(await project.destroy(), "destroyed");
        rmSync(project.path(`live/${state}`));
        assertEnds(await project.deploy(), "deployed");
      });

      test(`an unchanged trigger is no success while ${state} is gone`, async () => {
        const project = new Project(host, { files });
        assertEnds(await project.deploy(), "deployed");
        rmSync(project.path(`live/${state}`));
        assert.match(assertEnds(await project.deploy(), "error", 2).message, /is missing or empty/);
        rmSync(project.path(MAY_EXIST));
        assertEnds(await project.deploy(), "deployed");
      });
    }

    test("a state that moves to a backend is not a lost one, and leaves no readable copy", async (t) => {
      const project = new Project(host);
      assertEnds(await project.deploy(), "deployed");
      project.write("module/backend.tf", (await httpBackend(t)).block);
      project.set({ deploy_trigger: "2", environment_variables: { TF_CLI_ARGS_init: "-force-copy" } });
      assert.deepEqual(assertEnds(await project.deploy(), "deployed").of("changes")[0].changes, []);
      assert.equal(project.mode("live/terraform.tfstate.backup"), 0o600);
    });

    test("an unchanged trigger needs no data folder", async (t) => {
      const project = new Project(host, { files: { "module/backend.tf": (await httpBackend(t)).block } });
      assertEnds(await project.deploy(), "deployed");
      rmSync(project.path("live/.terraform"), { recursive: true });
      assertEnds(await project.deploy(), "unchanged");
    });

    for (const program of PROGRAMS) {
      test(`${program}'s outputs, data sources and imports do not pass for a state`, async (t) => {
        const backend = await httpBackend(t);
        const more = `
          data "terraform_remote_state" "other" {
            backend = "local"
            config  = { path = "../other.json" }
          }
          import {
            to = terraform_data.a
            id = "one"
          }
          output "known" { value = 1 }`;
        const other = '{"version": 4, "serial": 1, "lineage": "a"}';
        const files = { "module/backend.tf": backend.block, "module/more.tf": more, "other.json": other };
        const project = new Project(host, { files });
        assertEnds(await project.deploy(`--terraform=${program}`), "deployed");
        backend.state = "";
        await assertGuarded(project);
        rmSync(project.path(MAY_EXIST));
        assertEnds(await project.deploy(), "deployed");
      });

      test(`a first apply in which ${program} made nothing is no dead end`, async () => {
        // Only the apply knows the time.
        const main = `variable "word" { default = "stop" }
          resource "terraform_data" "a" {
            lifecycle {
              precondition {
                condition     = (timestamp() == "" ? "" : var.word) == "go"
                error_message = "Not yet."
              }
            }
          }`;
        const project = new Project(host, { files: { "module/main.tf": main }, attempts: 2 });
        const result = assertEnds(await project.deploy(`--terraform=${program}`), "failed", 1);
        assert.equal(result.steps.filter((step) => step === "apply").length, 2);
        assertEnds(await project.destroy(), "unchanged");
        project.set({ inputs: 'word = "go"' });
        assertEnds(await project.deploy(), "deployed");
      });
    }

    test("another workspace with no state stops the run", async () => {
      const project = new Project(host);
      assertEnds(await project.deploy(), "deployed");
      project.env = { TF_WORKSPACE: "blue" };
      await assertGuarded(project);
    });

    test("a state that is emptied after a failed apply stops the run", async () => {
      const project = new Project(host, { inputs: running("false") });
      assertEnds(await project.deploy(), "failed", 1);
      project.write("live/terraform.tfstate", "");
      await assertGuarded(project);
    });

    test("a state that goes during an apply is not retried from", async () => {
      const inputs = running("echo >> tries; rm terraform.tfstate; false");
      const project = new Project(host, { inputs, attempts: 3 });
      assertEnds(await project.deploy(), "error", 2);
      assert.equal(project.read("live/tries"), "\n");
    });

    test("a killed apply counts as one that may have made something", async () => {
      const project = new Project(host, { inputs: running("echo $PPID > pid.new; mv pid.new pid; sleep 300") });
      const child = await project.startUntil("live/pid");
      child.kill("SIGKILL");
      process.kill(-Number(project.read("live/pid")), "SIGKILL");
      await once(child, "exit");
      project.write("live/terraform.tfstate", "");
      await until(async () => !/another run/.test((await project.deploy()).message));
      await assertGuarded(project);
    });

    test("a state whose objects are all gone is not a lost one", async () => {
      const project = new Project(host);
      assertEnds(await project.deploy(), "deployed");
      // No built-in resource can vanish, so the plan is made to show what a refresh would leave.
      const wrapper = project.wrapper('test $1 = plan && exec terraform "$@" -state=absent; exec terraform "$@"');
      assertEnds(await project.destroy(wrapper, "--dry-run"), "checked");
    });

    test("a module with no resources is deployed again, and destroyed", async () => {
      const project = new Project(host);
      assertEnds(await project.deploy(), "deployed");
      project.write("module/main.tf", 'output "a" { value = 1 }');
      for (const deploy_trigger of ["2", "3"]) {
        project.set({ deploy_trigger });
        assertEnds(await project.deploy(), "deployed");
      }
      assertEnds(await project.destroy(), "destroyed");
    });

    test("a stale state in the template never replaces the real one", async () => {
      const stale = '{"version": 4, "serial": 1, "lineage": "a"}';
      const project = new Project(host, { files: { "module/backend.tf": NAMED_STATE, "module/kept.json": stale } });
      assertEnds(await project.deploy(), "deployed");
      project.set({ deploy_trigger: "2" });
      assert.deepEqual(assertEnds(await project.deploy(), "deployed").of("changes")[0].changes, []);
    });

    test("an error does not quote a secret that the failed apply made", async () => {
      const main = `
        resource "terraform_data" "a" { input = { password = uuid() } }
        resource "terraform_data" "b" {
          lifecycle {
            precondition {
              condition     = terraform_data.a.id == ""
              error_message = "It refused \${terraform_data.a.output.password} today."
            }
          }
        }`;
      const project = new Project(host, { files: { "module/main.tf": main } });
      assert.match(assertEnds(await project.deploy(), "failed", 1).stdout, /It refused \(sensitive\) today/);
    });
  });

  describe(`a state that cannot be saved on the ${name} host`, { concurrency: 3 }, () => {
    for (const program of PROGRAMS) {
      test(`what ${program} prints past a limit on file sizes is kept, and can be restored`, async () => {
        const project = new Project(host, { files: { "module/main.tf": sixObjects("true") }, attempts: 3 });
        const joined = program === "tofu" ? "" : "2>&1";
        const wrapper = project.wrapper(`test $1 = apply && ulimit -f 8; exec ${program} "$@" ${joined}`);
        const result = assertEnds(await project.deploy(wrapper), "error", 2);
        assert.doesNotMatch(result.stdout, /CANARY|lineage/);
        assert.ok(result.message.endsWith(project.path("live/errored.tfstate")), result.message);
        assert.equal(assertWholeAndPrivate(project.path("live/errored.tfstate")), project.read("made").length);
        assert.deepEqual(assertEnds(await project.destroy(), "error", 2).steps, []);

        assert.match(result.help, /copy \S*errored.tfstate over live\/terraform.tfstate/);
        renameSync(project.path("live/errored.tfstate"), project.path("live/terraform.tfstate"));
        assertEnds(await project.deploy(`--terraform=${program}`), "deployed");
        assert.equal(project.read("made").length, 6);
      });

      test(`${program} is not retried when its backend refuses the state`, async (t) => {
        const backend = Object.assign(await httpBackend(t), { refusesWrites: true });
        const files = { "module/main.tf": sixObjects("true"), "module/backend.tf": backend.block };
        const project = new Project(host, { files, attempts: 3 });
        assert.deepEqual(assertEnds(await project.deploy(`--terraform=${program}`), "error", 2).of("retry"), []);
        assert.equal(assertWholeAndPrivate(project.path("live/errored.tfstate")), 6);
        assert.match(assertEnds(await project.deploy(), "error", 2).help, /state push .*errored.tfstate/);

        backend.refusesWrites = false;
        await run(program, ["state", "push", "errored.tfstate"], { cwd: project.path("live"), env: QUIET });
        rmSync(project.path("live/errored.tfstate"));
        assertEnds(await project.deploy(), "deployed");
        assert.equal(project.read("made").length, 6);
      });

      test(`what ${program} prints on a full disk is kept on another`, { skip: !canMount }, async () => {
        const [files, env] = [{ "module/main.tf": sixObjects("cat /dev/zero >> fill; true") }, { HOME: folderWith() }];
        const project = new Project(host, { files, attempts: 3, env });
        const [, copy] = (await twiceOnSmallDisk(project, program)).match(/it is kept in (.*)/);
        assert.equal(dirname(copy), env.HOME);
        assert.equal(assertWholeAndPrivate(copy), project.read("made").length);
      });

      test(`${program} is not retried when it is killed with objects unsaved`, async (t) => {
        const files = { "module/backend.tf": (await httpBackend(t)).block };
        const project = new Project(host, { files, attempts: 3 });
        assertEnds(await project.deploy(`--terraform=${program}`), "deployed");
        project.write("module/more.tf", MADE_THEN_KILLED);
        project.set({ deploy_trigger: "2" });
        assert.match(assertEnds(await project.deploy(), "error", 2).message, /crashed or was killed/);
        assert.match(assertEnds(await project.deploy(), "error", 2).help, /remove live\/.tfgate\/unsaved$/);
        assert.equal(project.read("made"), "\n");
      });

      // Both programs then say that they have written the file, and print no state.
      test(`${program} is not retried when it cannot even make errored.tfstate`, { skip: !canMount }, async (t) => {
        const backend = Object.assign(await httpBackend(t), { refusesWrites: true });
        const fill = "seq -f fill%g 100 | xargs touch 2>&-; true";
        const files = { "module/main.tf": sixObjects(fill), "module/backend.tf": backend.block };
        const project = new Project(host, { files, attempts: 3 });
        assert.match(await twiceOnSmallDisk(project, program), /no copy could be kept/);
        assert.equal(project.read("made").length, 6);
      });
    }

    test("a state that a provisioner prints does not replace errored.tfstate", async (t) => {
      const backend = Object.assign(await httpBackend(t), { refusesWrites: true });
      const files = {
        "module/main.tf": sixObjects("echo Pulled; cat ../other.json; false"),
        "module/backend.tf": backend.block,
        "other.json": '{"version": 4, "serial": 1, "lineage": "other"}',
      };
      const project = new Project(host, { files });
      assertEnds(await project.deploy(), "error", 2);
      assert.equal(assertWholeAndPrivate(project.path("live/errored.tfstate")), 6);
    });

    test("an errored.tfstate that tfgate did not see made is restricted, and stops even an unchanged trigger", async () => {
      const project = new Project(host);
      assertEnds(await project.deploy(), "deployed");
      project.write("live/errored.tfstate", project.read("live/terraform.tfstate"));
      assert.match(assertEnds(await project.deploy(), "error", 2).help, /state push/);
      assert.equal(project.mode("live/errored.tfstate"), 0o600);
    });

    test("where no place takes the state, it is still not printed, and the next run refuses", async () => {
      const project = new Project(host, { files: { "module/main.tf": sixObjects("true") }, attempts: 3 });
      project.host = ["sh", "-c", 'trap "" XFSZ; ulimit -f 16; exec "$@"', "sh", ...host];
      const result = assertEnds(await project.deploy(), "error", 2);
      assert.match(result.message, /no copy could be kept/);
      assert.doesNotMatch(result.stdout, /CANARY|lineage/);
      project.host = host;
      rmSync(project.path("live/errored.tfstate"));
      assert.match(assertEnds(await project.deploy(), "error", 2).help, /remove live\/.tfgate\/unsaved$/);
    });
  });
}
