// `deploy` and `destroy` with the real Terraform, on both hosts.

import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assertEnds, HOSTS, hasEnded, MODULE, Project, QUIET, running, until } from "../support/deploy.js";
import { folderWith, root, run, terraform } from "../support/run.js";

const NO_DELETES = `
resource_policy "terraform_data" "keep" {
  operations = ["delete"]
  enforce { condition = false }
}`;
const SLEEPER = "sleep 300 & echo $! > pid.new; mv pid.new pid; wait";

for (const [name, host] of Object.entries(HOSTS)) {
  describe(`on the ${name} host`, { concurrency: 3 }, () => {
    test("a deployment is frozen until its trigger changes, and then destroyed", async () => {
      const project = new Project(host, { files: { "module/old.txt": "", "live/mine.txt": "mine" } });
      const first = assertEnds(await project.deploy(), "deployed");
      assert.deepEqual(first.steps, ["stage", "check_inputs", "init", "plan", "check_plan", "apply", "save_outputs"]);
      assert.equal(JSON.parse(project.read("live/outputs.json")).word.value, "one");
      for (const file of ["inputs.tfvars", "outputs.json", "terraform.tfstate", ".tfgate/record.json"]) {
        assert.equal(project.mode(`live/${file}`), 0o600, file);
      }
      assert.ok(!project.has("live/.tfgate/plan"));
      const { id } = project.instances()[0].attributes;

      project.set({ inputs: 'word = "two"' });
      rmSync(project.path("module/old.txt"));
      const frozen = assertEnds(await project.deploy(), "unchanged");
      assert.deepEqual(frozen.steps, []);
      assert.match(frozen.of("note")[0].message, /: inputs.word, old.txt$/);
      assert.equal(project.read("live/inputs.tfvars"), "");

      project.set({ deploy_trigger: "2" });
      const second = assertEnds(await project.deploy(), "deployed");
      const update = { address: "terraform_data.a", actions: ["update"], attributes: ["input", "output"] };
      assert.deepEqual(second.of("changes")[0].changes[0], update);
      assert.equal(second.of("output")[0].result.value, "two");
      assert.equal(project.instances()[0].attributes.id, id);
      assert.deepEqual([project.has("live/old.txt"), project.read("live/mine.txt")], [false, "mine"]);

      project.set({ skip_destroy: true });
      assert.deepEqual(assertEnds(await project.destroy(), "skipped").steps, []);
      project.set({ skip_destroy: false });
      project.write("keep.policy.hcl", NO_DELETES);
      assertEnds(await project.destroy("--policy=keep.policy.hcl"), "blocked", 1);
      assert.equal(project.instances().length, 1);
      assertEnds(await project.destroy(), "destroyed");
      assert.deepEqual([project.instances(), project.has("live/outputs.json")], [[], false]);
    });

    test("two failures, then success, with a new check for each try", async () => {
      const inputs = running("echo >> tries; test $(wc -l < tries) -ge 3");
      const project = new Project(host, { inputs, attempts: 3, interval: 0.2 });
      const result = assertEnds(await project.deploy(), "deployed");
      assert.equal(project.read("live/tries"), "\n\n\n");
      assert.equal(result.steps.slice(3, -1).join(), Array(3).fill("plan,check_plan,apply").join());
      assert.equal(result.of("retry").length, 2);
    });

    test("a timeout leaves no child behind, and the next run takes the current files", async () => {
      const project = new Project(host, { inputs: running(SLEEPER), timeout: "6s" });
      assert.match(assertEnds(await project.deploy(), "failed", 1).message, /apply timed out/);
      await until(() => hasEnded(project.read("live/pid")));
      project.set({ inputs: "", timeout: "1h" });
      assertEnds(await project.deploy(), "deployed");
    });

    test("a blocked plan is neither applied nor retried", async () => {
      // Only a plan knows this time.
      const files = {
        "module/main.tf": 'resource "terraform_data" "a" { input = plantimestamp() }',
        "past.policy.hcl": `resource_policy "terraform_data" "past" {
          enforce { condition = startswith(attrs.input, "19") }
        }`,
      };
      const project = new Project(host, { files, attempts: 3 });
      const result = assertEnds(await project.deploy("--policy=past.policy.hcl"), "blocked", 1);
      assert.deepEqual(result.steps, ["stage", "check_inputs", "init", "plan", "check_plan"]);
      assert.deepEqual([project.instances(), project.has("live/.tfgate/plan")], [[], false]);
    });

    test("faulty settings and inputs are blocked before any process starts", async () => {
      const files = { "module/size.tf": 'variable "size" { type = number }' };
      const project = new Project(host, { files, environment_variables: { TF_VAR_size: "big" } });
      assert.deepEqual(assertEnds(await project.deploy(), "blocked", 1).steps, ["stage", "check_inputs"]);
      project.set({ attempts: "many" });
      assert.deepEqual(assertEnds(await project.deploy(), "blocked", 1).steps, []);
    });

    test("nothing is applied in a dry run, or with nobody to ask", async () => {
      const project = new Project(host, { init: false });
      assert.ok(!assertEnds(await project.deploy("--dry-run"), "checked").steps.includes("init"));
      assert.match(assertEnds(await project.run(["deploy"]), "error", 2).help, /--auto-approve/);
      assert.deepEqual(project.instances(), []);
    });

    test("an environment value arrives intact, and no secret is shown", async () => {
      const odd = `two  words 'single' "double" $(touch pwned) \`id\`; \\ *`;
      const files = {
        "module/say.sh":
          '#!/bin/sh\nprintf %s "$ODD" > got; printf %.9s "$ODD"; sleep 0.3; cut -c10- got; cat in*; echo $A_TOKEN',
        "module/secret.tf": `
          variable "quiet" { sensitive = true }
          output "hidden" {
            value     = terraform_data.a.id
            sensitive = true
          }
          output "db_password" { value = sha1(terraform_data.a.id) }`,
      };
      const inputs = `word = "eu-central-1"\nquiet = "quiet-input"\n${running("./say.sh")}`;
      const project = new Project(host, { files, inputs, environment_variables: { ODD: odd, REGION: "eu-central-1" } });
      chmodSync(project.path("module/say.sh"), 0o755);
      const inherited = { A_TOKEN: "inherited-Token" };
      const result = assertEnds(await project.run(["deploy", "--auto-approve"], inherited), "deployed");
      assert.equal(result.of("output").find(({ name }) => name === "word").result.value, "eu-central-1");
      assert.deepEqual([project.read("live/got"), project.has("live/pwned")], [odd, false]);
      assert.ok(
        result.of("log").some(({ line }) => line.endsWith("(local-exec): (sensitive)")),
        result.stdout,
      );

      const { hidden, db_password } = JSON.parse(project.read("live/outputs.json"));
      assert.equal(hidden.sensitive, true);
      assert.equal(result.of("output").find(({ name }) => name === "hidden").result.value, "(sensitive)");
      for (const secret of ["touch pwned", "quiet-input", inherited.A_TOKEN, db_password.value]) {
        assert.ok(!(result.stdout + project.read("live/.tfgate/record.json")).includes(secret), secret);
      }
    });

    test("faulty settings show nothing that is meant for the module", async () => {
      const settings =
        'inputs = "pin = \\"CANARY\\" x"\nenvironment_variables = { A = "CANARY", B = [] }\npin = "CANARY"';
      const cwd = folderWith({ "d.tfvars": `deploy_path = "live"\ndeploy_trigger = "1"\n${settings}` });
      const { status, stdout, stderr } = await run(host[0], [...host.slice(1), "deploy", "d.tfvars"], { cwd });
      assert.equal(status, 1);
      assert.match(stdout + stderr, /deploy\/invalid-inputs/);
      assert.doesNotMatch(stdout + stderr, /CANARY/);
    });

    test("no exclusion, baseline or working folder takes a policy out of the gate", async () => {
      const finding = { file: "live/main.tf", address: "terraform_data.a", rule: "policy/none" };
      const files = {
        "tfgate.hcl": 'version = 1\npolicies = ["none.policy.hcl"]\nexclude = ["live"]\nbaseline = "b.json"',
        "none.policy.hcl": 'resource_policy "terraform_data" "none" {\n  enforce { condition = false }\n}',
        "b.json": JSON.stringify({ version: 1, findings: [{ ...finding, severity: "error", outcome: "fail" }] }),
      };
      const project = new Project(host, { files });
      assertEnds(await project.deploy(), "blocked", 1);
      const args = [...host.slice(1), "deploy", "--auto-approve", project.path("deploy.tfvars.json")];
      const { status, stdout, stderr } = await run(host[0], args, { cwd: folderWith() });
      assert.equal(status, 2);
      assert.match(stdout + stderr, /pass --config/);
    });

    test("a second run on any host is refused, and Ctrl-C stops the first cleanly", async () => {
      const project = new Project(host, { inputs: running(SLEEPER), attempts: 3 });
      const child = await project.startUntil("live/pid");
      try {
        for (project.host of Object.values(HOSTS)) {
          assert.match(assertEnds(await project.deploy(), "error", 2).message, /another run/);
        }
      } finally {
        child.kill("SIGINT");
      }
      assert.deepEqual(await once(child, "exit"), [1, null]);
      assert.equal(project.instances()[0].status, "tainted");
      await until(() => hasEnded(project.read("live/pid")));
    });

    test("when the run is killed, the lock lasts as long as Terraform and no longer", async (t) => {
      const daemon = "sleep 300 >/dev/null 2>&1 & echo $! > pid";
      // This is more than a pipe holds.
      const talk = "seq 20000";
      const inputs = running(`${daemon}; touch begun; until test -e go; do sleep 0.05; done; ${talk}; echo >> runs`);
      const project = new Project(host, { inputs });
      const child = await project.startUntil("live/begun");
      t.after(() => process.kill(Number(project.read("live/pid"))));
      child.kill("SIGKILL");
      await once(child, "exit");
      try {
        project.set({ deploy_trigger: "2", inputs: 'word = "two"' });
        for (project.host of Object.values(HOSTS)) {
          assert.match(assertEnds(await project.deploy(), "error", 2).message, /another run/);
        }
        assert.equal(project.read("live/inputs.tfvars"), inputs);
      } finally {
        project.write("live/go", "");
      }
      await until(async () => (await project.deploy()).outcome === "deployed");
      assert.deepEqual([project.read("live/runs"), await hasEnded(project.read("live/pid"))], ["\n", false]);
    });

    test("what a wrapper leaves running keeps neither the run nor the lock", async (t) => {
      const project = new Project(host);
      const wrapper = project.wrapper('test $1 = output && { sleep 300 & echo $! > pid; }; exec terraform "$@"');
      assertEnds(await project.deploy(wrapper), "deployed");
      t.after(() => process.kill(Number(project.read("live/pid"))));
      assertEnds(await project.deploy(), "unchanged");
    });

    test("a run that is suspended while Terraform ends loses none of its output", async () => {
      const project = new Project(host);
      const suspend = "kill -STOP $PPID; { sleep 4; kill -CONT $PPID; } >/dev/null 2>&1 &";
      const wrapper = project.wrapper(`test $1 = output && { sleep 0.2; ${suspend} }; exec terraform "$@"`);
      assert.equal(assertEnds(await project.deploy(wrapper), "deployed").of("output")[0].result.value, "one");
    });

    test("the Terraform module's state is adopted, and never overwrites another", async () => {
      const project = new Project(host, { files: { "live/main.tf": `${MODULE}# older`, "live/inputs.tfvars": "#" } });
      project.set({ data_path: project.path("live") });
      await terraform(["apply", "-auto-approve", "-state=tfstate"], { cwd: project.path("live") });
      const before = project.instances("live/tfstate");
      assert.deepEqual(assertEnds(await project.deploy(), "deployed").of("changes")[0].changes, []);
      assert.deepEqual([before.length, project.instances()], [1, before]);

      project.write("live/tfstate", "{}");
      assert.match(assertEnds(await project.destroy(), "error", 2).message, /both .* hold a state/);
      assert.deepEqual(project.instances(), before);
    });

    test("a module's own backend is used", async () => {
      const backend = 'terraform {\n  backend "local" { path = "../elsewhere.json" }\n}';
      const template_files = ["module/main.tf", "shared/backend.tf"];
      const project = new Project(host, {
        files: { "shared/backend.tf": backend },
        template_path: null,
        template_files,
      });
      assertEnds(await project.deploy(), "deployed");
      assert.deepEqual([project.instances("elsewhere.json").length, project.instances()], [1, []]);
    });

    test("other people's files are never replaced", async () => {
      const project = new Project(host, { files: { "live/main.tf": "# mine" } });
      assert.match(assertEnds(await project.deploy(), "error", 2).message, /live\/main.tf is in the way/);
      assert.equal(project.read("live/main.tf"), "# mine");
    });

    test("a template that is its own deploy_path loses nothing", async () => {
      const project = new Project(host, { deploy_path: "module", files: { "module/extra.txt": "kept" } });
      const staged = () => project.deploy("--terraform=./missing");
      assert.match((await staged()).message, /cannot find/);
      project.set({ inputs: 'word = "two"', template_path: null, template_files: ["module/main.tf"] });
      assert.match((await staged()).message, /cannot find/);
      assert.deepEqual([project.read("module/main.tf"), project.read("module/extra.txt")], [MODULE, "kept"]);

      renameSync(project.path("module/main.tf"), project.path("main.tf"));
      project.set({ template_path: ".", template_files: [] });
      assert.match((await staged()).of("step")[0].message, /^staging 1 file /);
    });

    test("a module with learnt providers is staged, and another deployment is not", async () => {
      const files = {
        "module/child/main.tf": "",
        "module/child/.tfgate/providers/a.provider": "",
        "module/other/main.tf": "",
        "module/other/.tfgate/record.json": "{}",
      };
      const project = new Project(host, { files });
      await project.deploy("--terraform=./missing");
      assert.deepEqual([project.has("live/child/main.tf"), project.has("live/other/main.tf")], [true, false]);
    });

    test("destroying what was never deployed says so, and asks nothing", async () => {
      const { message } = assertEnds(await new Project(host).run(["destroy"]), "unchanged");
      assert.match(message, /^nothing is deployed in live/);
    });

    test("a workspace that was selected by hand keeps its state", async () => {
      const project = new Project(host, { files: { "live/mine.txt": "" } });
      await terraform(["workspace", "new", "blue"], { cwd: project.path("live") });
      const state = "live/terraform.tfstate.d/blue/terraform.tfstate";
      assertEnds(await project.deploy(), "deployed");
      assert.deepEqual([project.instances(state).length, project.mode(state)], [1, 0o600]);
      assertEnds(await project.destroy(), "destroyed");
      assert.deepEqual(project.instances(state), []);
    });

    test("an ephemeral input reaches apply", async () => {
      const files = { "module/pass.tf": 'variable "pass" { ephemeral = true }' };
      assertEnds(await new Project(host, { files, inputs: 'pass = "a"\nword = "b"' }).deploy(), "deployed");
    });

    test("discovery passes over a staged copy, but not a template that is deployed in place", async () => {
      for (const deploy_path of ["live", "module"]) {
        const project = new Project(host, { deploy_path });
        await project.deploy("--terraform=./missing");
        const [program, ...first] = host;
        const { stdout } = await run(program, [...first, "check"], { cwd: project.cwd });
        assert.match(stdout, /1 resource checked in 1 environment/);
        assert.equal(stdout.includes("1 deployed copy not checked"), deploy_path === "live");
      }
    });

    test("the example passes its gate", async () => {
      const cwd = folderWith();
      cpSync(join(root, "examples/deploy"), cwd, { recursive: true, filter: (path) => !path.endsWith("/live") });
      const [program, ...first] = host;
      const args = [...first, "deploy", "staging.tfvars", "--policy", "policies", "--dry-run"];
      const { status, stdout } = await run(program, args, { cwd, env: QUIET });
      assert.equal(status, 0);
      assert.match(stdout, /\+ create {2}terraform_data.server\["web"\]/);
    });
  });
}
