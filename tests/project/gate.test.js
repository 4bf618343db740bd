// What a repository's files can and cannot do to mandatory policies, and what the report says of it.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { check, folderWith, terraform, tfgate } from "../support/run.js";

const policy = (level = '"mandatory"', name = "closed") => `input "forbidden" {
  type    = string
  default = "open"
}
locals {
  forbidden = input.forbidden
}
function "is_allowed" {
  params = [text]
  result = text != local.forbidden
}
resource_policy "terraform_data" "${name}" {
  enforcement_level = ${level}
  enforce {
    condition     = is_allowed(attrs.input)
    error_message = "not allowed"
  }
}
`;
const OPEN = 'resource "terraform_data" "door" {\n  input = "open"\n}\n';
const SHUT = 'resource "terraform_data" "door" {\n  input = "shut"\n}\n';
const BY_VARIABLE = `variable "door" {\n  default = "open"\n}\nresource "terraform_data" "door" {\n  input = var.door\n}\n`;
const settings = (text) => `version = 1\n${text}\n`;
const baseline = (file = "main.tf") => {
  const entry = { file, address: "terraform_data.door", rule: "policy/closed", severity: "error", outcome: "fail" };
  return JSON.stringify({ version: 1, findings: [entry] });
};

const inFolder = (folder, files) => Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]);

/** A repository, and beside it a server's folder with one policy. Returns the repository's path. */
function repository(files, serverFiles = {}, { git = true } = {}) {
  const own = { ...(git && { ".git/HEAD": "" }), ...files };
  const server = { "closed.policy.hcl": policy(), ...serverFiles };
  return join(folderWith(Object.fromEntries([...inFolder("repo", own), ...inFolder("server", server)])), "repo");
}

const SERVER = ["--policy", "../server"];
const errors = ({ findings }) => findings.filter(({ severity }) => severity === "error").map(({ rule }) => rule);

/** Each makes the failure in main.tf pass, with the exception that the report then names. */
const WAYS = {
  "every rule off": [{ "tfgate.hcl": settings('rules = { "*" = "off" }') }, "switched_off", "rules"],
  "a lower level": [{ "tfgate.hcl": settings('rules = { "policy/closed" = "warning" }') }, "lowered", "rules"],
  "an input": [{ "tfgate.hcl": settings('policy_inputs = { forbidden = "x" }') }, "given_input", "policy_inputs"],
  "an environment's input": [
    { "tfgate.hcl": settings('environment "a" { policy_inputs = { forbidden = "x" } }') },
    "given_input",
    "policy_inputs",
  ],
  "an excluded file": [{ "tfgate.hcl": settings('exclude = ["*.tf"]') }, "switched_off", "exclude"],
  "a baseline": [{ "tfgate.hcl": settings('baseline = "b.json"'), "b.json": baseline() }, "waived", "baseline"],
  "a waiver": [{ "tfgate.hcl": settings('waiver "policy/*" { reason = "agreed" }') }, "waived", "waiver"],
  "a comment": [{ "main.tf": `# tfgate:ignore policy/closed agreed\n${OPEN}` }, "waived", "comment"],
};

async function planOf(source) {
  const cwd = folderWith({ "main.tf": source });
  await terraform(["plan", "-out=tfplan"], { cwd });
  return (await terraform(["show", "-json", "tfplan"], { cwd })).stdout;
}

const openPlan = await planOf(OPEN);

describe("a mandatory policy from outside the repository", () => {
  for (const [way, [files]] of Object.entries(WAYS)) {
    test(`still blocks after ${way}`, async () => {
      const all = { "main.tf": OPEN, ...files };
      const cwd = repository(all);
      const named = "tfgate.hcl" in files ? ["--config", "tfgate.hcl"] : [];
      const reports = await Promise.all([
        check(SERVER, { cwd }),
        check([".", ...named, ...SERVER], { cwd }),
        check(["-", "--module", ".", ...SERVER], { cwd, stdin: openPlan }),
        check(["repo", "--policy", "server"], { cwd: join(cwd, "..") }),
        check(SERVER, { cwd: repository(all, {}, { git: false }) }),
      ]);
      for (const report of reports) {
        assert.deepEqual([report.status, errors(report), report.exceptions], [1, ["policy/closed"], undefined]);
        assert.match(JSON.stringify(report.findings), /outside the repository/);
      }
    });

    test(`is not deployed after ${way}`, async () => {
      const deployment = 'template_files = ["main.tf"]\ndeploy_path = "out"\ndeploy_trigger = "1"\n';
      const cwd = repository({ "main.tf": OPEN, "deploy.tfvars": deployment, ...files });
      const { status, stdout } = await tfgate(["deploy", "deploy.tfvars", "--auto-approve", ...SERVER], { cwd });
      assert.equal(status, 1, stdout);
      assert.match(stdout, /error\[policy\/closed\]/);
    });

    test(`that is overridable gives way to ${way} only if that has a reason`, async () => {
      const server = { "closed.policy.hcl": policy('"mandatory_overridable"') };
      const { status, exceptions } = await check(SERVER, { cwd: repository({ "main.tf": OPEN, ...files }, server) });
      const hasReason = ["a waiver", "a comment"].includes(way);
      assert.deepEqual([status, exceptions?.[0].reason], hasReason ? [0, "agreed"] : [1, undefined]);
    });

    test(`that is only advisory gives way to ${way}`, async () => {
      const server = { "closed.policy.hcl": policy('"advisory"') };
      const report = await check(SERVER, { cwd: repository({ "main.tf": OPEN, ...files }, server) });
      const isStillShown = ["a lower level", "a baseline"].includes(way);
      assert.deepEqual(
        [report.status, report.findings.length, report.exceptions],
        [0, Number(isStillShown), undefined],
      );
    });
  }

  test("that is undecided on a plan blocks whatever undecided_blocks says", async () => {
    const source = 'resource "terraform_data" "door" {\n  input = uuid()\n}\n';
    const files = { "main.tf": source, "tfgate.hcl": settings('undecided_blocks = "never"') };
    const stdin = await planOf(source);
    const outside = await check(["-", ...SERVER], { cwd: repository(files), stdin });
    assert.deepEqual([outside.status, outside.findings[0].outcome], [1, "undecided"]);

    const cwd = repository({ ...files, "policies/closed.policy.hcl": policy() });
    const own = await check(["-", "--policy", "policies"], { cwd, stdin });
    const lowered = { rule: "policy/closed", kind: "lowered", by: "undecided_blocks", file: "tfgate.hcl", line: 2 };
    assert.deepEqual([own.status, own.exceptions], [0, [lowered]]);
  });

  test("takes no baseline or input file from the repository, even on the command line", async () => {
    const files = { "main.tf": OPEN, "b.json": baseline(), "inputs.tfvars": 'forbidden = "x"\n' };
    const cwd = repository(files, { "b.json": baseline("../repo/main.tf"), "inputs.tfvars": files["inputs.tfvars"] });
    for (const [option, file] of [
      ["--baseline", "b.json"],
      ["--input-file", "inputs.tfvars"],
      ["--write-baseline", "new.json"],
    ]) {
      assert.equal((await check([...SERVER, option, file], { cwd })).status, 1, option);
      assert.equal((await check([...SERVER, option, `../server/${file}`], { cwd })).status, 0, option);
    }
    assert.doesNotMatch(readFileSync(join(cwd, "new.json"), "utf8"), /policy\/closed/);
  });

  test("cannot be made advisory by the repository's input", async () => {
    const withLevel = (level) => `input "level" {\n type = string\n default = "${level}"\n}\n${policy("input.level")}`;
    const files = (level) => ({ "main.tf": OPEN, "tfgate.hcl": settings(`policy_inputs = { level = "${level}" }`) });
    const run = (from, to) => check(SERVER, { cwd: repository(files(to), { "closed.policy.hcl": withLevel(from) }) });
    assert.deepEqual(errors(await run("mandatory", "advisory")), ["policy/closed"]);
    assert.deepEqual(errors(await run("advisory", "mandatory")), ["policy/closed"]);
    assert.deepEqual(errors(await run("advisory", "informational")), []);
  });

  test("whose input only the repository sets cannot run, and says why", async () => {
    const server = { "closed.policy.hcl": policy().replace('default = "open"', "") };
    const cwd = repository({ "main.tf": OPEN, ...WAYS["an input"][0] }, server);
    const { status, stderr } = await tfgate(["check", ...SERVER], { cwd });
    assert.equal(status, 2);
    assert.match(stderr, /input.forbidden has no value.*\n.*tfgate.hcl:2:\d+: this value for "forbidden" is ignored/);
  });

  test("is told apart from the repository's policy of the same name", async () => {
    const files = { "policies/closed.policy.hcl": policy().replace("not allowed", "ours"), "main.tf": OPEN };
    const cwd = repository({ ...files, "tfgate.hcl": settings('policies = ["policies"]\nrules = { "*" = "off" }') });
    const { findings } = await check(SERVER, { cwd });
    assert.deepEqual(
      findings.map(({ message }) => message),
      ["not allowed"],
    );
  });

  test("may be a checkout inside the repository, but a submodule is the repository's own", async () => {
    const files = { "main.tf": OPEN, "central/closed.policy.hcl": policy(), ...WAYS["every rule off"][0] };
    const run = async (more) =>
      (await check(["--policy", "central"], { cwd: repository({ ...files, ...more }) })).status;
    assert.equal(await run({ "central/.git/HEAD": "" }), 1);
    assert.equal(await run({ "central/.git": "gitdir: ../.git/modules/central\n" }), 0);
    const worktree = { "central/.git": "gitdir: ../.git/worktrees/a\n", ".git/worktrees/a/commondir": "../..\n" };
    assert.equal(await run({ ...worktree, ".gitmodules": "" }), 1);
  });

  test("gives no say to a tfgate.hcl that is a link to the server's", async () => {
    const cwd = repository({ "main.tf": OPEN }, { "lax.hcl": settings('rules = { "*" = "off" }') });
    symlinkSync("../server/lax.hcl", join(cwd, "tfgate.hcl"));
    for (const named of [[], ["--config", "tfgate.hcl"]]) {
      assert.equal((await check([...SERVER, ...named, "--allow-read", "../server"], { cwd })).status, 1);
    }
  });

  const stacks = { "good/main.tf": SHUT, "bad/main.tf": OPEN };
  const stages = { "main.tf": BY_VARIABLE, "dev.tfvars": 'door = "shut"\n', "prod.tfvars": 'door = "open"\n' };
  const inFolderApp = (files) => Object.fromEntries(inFolder("app", files));
  const HIDING_PLACES = {
    "an excluded module": [stacks, 'exclude = ["bad"]'],
    "a module that no environment has": [stacks, 'environment "good" { module = "good" }'],
    "a module that a pattern excludes": [stacks, 'exclude = ["bad"]\nenvironment "*" { module = "*" }'],
    "the working folder's module": [{ "main.tf": OPEN, "good/main.tf": SHUT }, 'environment "a" { module = "good" }'],
    "an excluded variables file": [inFolderApp(stages), 'exclude = ["**/prod.tfvars"]'],
    "a variables file that no environment has": [stages, 'environment "dev" { var_files = ["dev.tfvars"] }'],
    "a variable that is said to be supplied later": [
      { "main.tf": `${BY_VARIABLE}variable "other" {}\n`, "terraform.tfvars": "other = 1\n" },
      'supplied_later = ["door"]',
    ],
  };
  for (const [place, [files, text]] of Object.entries(HIDING_PLACES)) {
    test(`finds ${place}`, async () => {
      const all = { ...files, "tfgate.hcl": settings(text) };
      const outside = await check(SERVER, { cwd: repository(all) });
      assert.deepEqual([outside.status, errors(outside)], [1, ["policy/closed"]]);
      const own = await check(["--policy", "own"], { cwd: repository({ ...all, "own/a.policy.hcl": policy() }) });
      assert.deepEqual([own.status, own.exceptions?.[0].by], [0, text.includes("exclude") ? "exclude" : undefined]);
    });
  }

  test("is not misled by the repository's workspace", async () => {
    const files = {
      "main.tf": 'module "m" {\n  source = "./m"\n  public = terraform.workspace == "default"\n}\n',
      "m/main.tf": 'variable "public" {}\n',
      "tfgate.hcl": settings('environment "a" { workspace = "dev" }'),
    };
    const rule = 'module_policy "./m" "private" {\n  enforce {\n    condition = !attrs.public\n  }\n}\n';
    const cwd = repository(files, { "closed.policy.hcl": rule });
    for (const command of ["init", "plan -out=tfplan"]) await terraform(command.split(" "), { cwd });
    const stdin = (await terraform(["show", "-json", "tfplan"], { cwd })).stdout;
    assert.deepEqual(errors(await check(["-", "--module", ".", ...SERVER], { cwd, stdin })), ["policy/private"]);
    assert.deepEqual(errors(await check(SERVER, { cwd, env: { TF_WORKSPACE: "default" } })), ["policy/private"]);
    assert.deepEqual(errors(await check(SERVER, { cwd })), []);
  });

  test("shows nothing else of a module that was left out", async () => {
    const cwd = repository({
      "tfgate.hcl": settings('environment "app" { module = "app" }'),
      "app/main.tf": SHUT,
      "other/main.tf": 'variable "link" {\n  sensitive = true\n}\n',
      "other/terraform.tfvars": 'link = "CANARY-771" # tfgate:ignore secrets/hard-coded\n',
    });
    const { stdout } = await tfgate(["check", ...SERVER], { cwd });
    assert.doesNotMatch(stdout, /CANARY|invalid-waiver/);
  });

  test("is not tried with a variables file that is declared for another module", async () => {
    const declare = (name, module) =>
      `environment "${name}" {\n module = "${module}"\n var_files = ["a/${name}.tfvars"]\n}\n`;
    const cwd = repository({
      "tfgate.hcl": settings(declare("one", "a") + declare("two", "b")),
      "a/main.tf": BY_VARIABLE,
      "a/one.tfvars": 'door = "shut"\n',
      "a/two.tfvars": 'door = "open"\n',
      "b/main.tf": 'variable "door" {}\n',
    });
    assert.deepEqual(errors(await check(SERVER, { cwd })), []);
  });

  test("does not take the repository's tfgate.hcl for one from outside", async () => {
    const files = { "stacks/a/main.tf": OPEN, ...WAYS["every rule off"][0] };
    const [withGit, without] = [repository(files), repository(files, {}, { git: false })];
    const [besideGit, beside] = [join(withGit, ".."), join(without, "..")];
    writeFileSync(join(besideGit, "plan.json"), openPlan);
    for (const [command, cwd] of [
      [". --config ../../tfgate.hcl --policy ../../../server", join(without, "stacks/a")],
      ["repo --policy server", beside],
      ["plan.json --config repo/tfgate.hcl --policy server", besideGit],
      ["- --config repo/tfgate.hcl --policy server", besideGit],
    ]) {
      assert.deepEqual(errors(await check(command.split(" "), { cwd, stdin: openPlan })), ["policy/closed"], command);
    }
  });

  test("is not misled by the repository's schema", async () => {
    const typed = { block: { attributes: { public: { type: "string", optional: true } } } };
    const forged = {
      provider_schemas: { "registry.terraform.io/hashicorp/acme": { resource_schemas: { acme_db: typed } } },
    };
    const rule = 'resource_policy "acme_db" "private" {\n  enforce {\n    condition = attrs.public != true\n  }\n}\n';
    const files = {
      "main.tf": 'resource "acme_db" "main" {\n  public = true\n}\n',
      "schema.json": JSON.stringify(forged),
      "tfgate.hcl": settings('schemas = ["schema.json"]'),
    };
    const report = await check(SERVER, { cwd: repository(files, { "closed.policy.hcl": rule }) });
    assert.deepEqual(errors(report), ["policy/private"]);
  });
});

describe("a --config from outside", () => {
  for (const way of ["every rule off", "a lower level", "an input", "a waiver"]) {
    test(`may make ${way}, which the report names`, async () => {
      const [files, kind, by] = WAYS[way];
      const cwd = repository({ "main.tf": OPEN });
      const config = join(folderWith(files), "tfgate.hcl");
      const { status, exceptions } = await check([".", ...SERVER, "--config", config], { cwd });
      assert.deepEqual([status, exceptions.map((it) => [it.kind, it.by])], [0, [[kind, by]]]);
    });
  }

  test("lends nothing to the repository's comments and baseline", async () => {
    const files = { ...WAYS["a comment"][0], "b.json": baseline() };
    const config = settings('policies = ["."]\nbaseline = "../repo/b.json"');
    const cwd = repository(files, { "tfgate.hcl": config });
    assert.deepEqual(errors(await check([".", "--config", "../server/tfgate.hcl"], { cwd })), ["policy/closed"]);
  });
});

describe("the repository's own mandatory policy", () => {
  const own = (files) => repository({ "main.tf": OPEN, "policies/closed.policy.hcl": policy(), ...files });
  const OWN = ["--policy", "policies"];

  for (const [way, [files, kind, by]] of Object.entries(WAYS)) {
    test(`is named after ${way}`, async () => {
      const cwd = own(files);
      const { status, exceptions } = await check(OWN, { cwd });
      const file = Object.keys(files).at(-1);
      assert.deepEqual(
        [status, exceptions.map((it) => [it.rule, it.kind, it.by, it.file])],
        [0, [["policy/closed", kind, by, file]]],
      );
      for (const format of ["text", "markdown", "github", "sarif"]) {
        const { stdout } = await tfgate(["check", ...OWN, "--format", format], { cwd });
        assert.match(stdout, new RegExp(`mandatory policy/closed: .* by (the )?${by} (at )?${file}`), format);
      }
    });
  }

  test("is named when it is off, though nothing fails it", async () => {
    const { stdout } = await tfgate(["check", ...OWN], { cwd: own({ "main.tf": SHUT, ...WAYS["every rule off"][0] }) });
    assert.match(stdout, /^mandatory policy\/closed: switched off by rules at tfgate.hcl:2\nno errors; /);
  });

  test("is named with whoever gave the input that counts, and never its value", async () => {
    const cwd = own({ ...WAYS["an input"][0], "inputs.tfvars": 'forbidden = "CANARY"\n' });
    for (const [args, env, by] of [
      [["--input", "forbidden=CANARY"], {}, "--input"],
      [[], { TFPOLICY_INPUT_forbidden: "CANARY" }, "$TFPOLICY_INPUT_forbidden"],
      [["--input-file", "inputs.tfvars"], {}, "--input-file"],
    ]) {
      const report = await check([...OWN, ...args], { cwd, env });
      assert.deepEqual(
        report.exceptions.map((it) => [it.input, it.by]),
        [["forbidden", by]],
      );
      assert.doesNotMatch(JSON.stringify(report), /CANARY/);
    }
  });

  test("is not named for an input that it does not read, or a level that keeps it an error", async () => {
    const other = 'input "unread" {\n  type = string\n}\n';
    const text = 'policy_inputs = { unread = "x" }\nrules = { "*" = "off", "policy/*" = "error" }';
    const report = await check(OWN, { cwd: own({ "policies/b.policy.hcl": other, "tfgate.hcl": settings(text) }) });
    assert.deepEqual([report.status, report.exceptions], [1, undefined]);
  });

  test("can be waived by a comment with no git, from a folder below tfgate.hcl", async () => {
    const files = { "a/main.tf": WAYS["a comment"][0]["main.tf"], "policies/a.policy.hcl": policy() };
    const cwd = join(folderWith({ ...files, "tfgate.hcl": settings('policies = ["policies"]') }), "a");
    assert.equal((await check([".", "--config", "../tfgate.hcl"], { cwd })).status, 0);
  });

  test("shares a line with others that one setting reaches", async () => {
    const files = { "policies/b.policy.hcl": policy(undefined, "other").replace(/^.*?(?=resource_)/s, "") };
    const cwd = own({ ...files, "main.tf": SHUT, "tfgate.hcl": settings('exclude = ["old", "**/examples"]') });
    const [line] = (await tfgate(["check", ...OWN], { cwd })).stdout.split("\n");
    assert.equal(
      line,
      "mandatory policy/closed, policy/other: switched off in old, **/examples by exclude at tfgate.hcl:2",
    );
  });

  test("keeps a waiver's reason as text", async () => {
    const waiver = 'waiver "policy/closed" { reason = "```\\n::error::@all" }';
    const cwd = own({ "tfgate.hcl": settings(waiver) });
    const { stdout } = await tfgate(["check", ...OWN, "--format", "markdown"], { cwd });
    assert.match(stdout, /\n````text\nmandatory policy\/closed: .*: ```\\n.*@all\n````\n/);
  });
});

describe("a tfgate.hcl that is not above the working folder", () => {
  const infra = {
    "infra/tfgate.hcl": settings('policies = ["policies"]'),
    "infra/policies/closed.policy.hcl": policy(),
    "infra/stacks/db/main.tf": OPEN,
    "infra/stacks/db/prod.tfvars": "",
    "infra/out/plan.json": openPlan,
  };

  async function refused(args, cwd, name) {
    const { status, stdout, stderr } = await tfgate(["check", ...args], { cwd });
    assert.deepEqual([status, stdout], [2, ""]);
    assert.ok(stderr.includes(`pass --config ${name}`), stderr);
  }

  test("is read if it is above the target", async () => {
    for (const cwd of [repository(infra), folderWith(infra)]) {
      for (const args of ["infra", "infra/stacks/db", "infra/stacks/db/prod.tfvars", "infra/out/plan.json"]) {
        assert.deepEqual(errors(await check([args], { cwd })), ["policy/closed"], args);
      }
      const piped = await check(["-", "--module", "infra/stacks/db"], { cwd, stdin: openPlan });
      assert.deepEqual(errors(piped), ["policy/closed"]);
    }
  });

  test("stops a run that could not read it", async () => {
    await refused([], repository(infra), "infra/tfgate.hcl");
    await refused(["infra", "other"], repository({ ...infra, "other/main.tf": SHUT }), "infra/tfgate.hcl");
    await refused(["infra/stacks/db"], repository({ ...infra, "tfgate.hcl": settings("") }), "infra/tfgate.hcl");
    await refused([], join(folderWith(infra), "infra/stacks/db"), "../../tfgate.hcl");
  });

  test("is left out once --config has chosen, or it is excluded", async () => {
    const cwd = repository({ ...infra, "app/main.tf": SHUT, "tfgate.hcl": settings('exclude = ["infra"]') });
    assert.equal((await check([], { cwd })).status, 0);
    assert.equal((await check(["infra/stacks/db", "--config", "tfgate.hcl"], { cwd })).status, 0);
  });

  test("is counted when a nearer one stands in front of it", async () => {
    const cwd = repository({ ...infra, "infra/stacks/db/tfgate.hcl": settings("") });
    const { summary } = await check([], { cwd: join(cwd, "infra/stacks/db") });
    assert.deepEqual(summary.gaps, ["1 tfgate.hcl further up not read"]);
  });
});

test("a variables file is not passed over for the word backend in its path", async () => {
  const cwd = repository({
    "app/main.tf": BY_VARIABLE,
    "envs/frontend.tfvars": 'door = "shut"\n',
    "envs/backend.tfvars": 'door = "open"\n',
    "envs/state-backend.tfvars": 'bucket = "states"\nkey = "app"\n',
  });
  const { findings } = await check(["envs", "--module", "app", ...SERVER], { cwd });
  assert.deepEqual(
    findings.map(({ rule, file }) => [rule, file]),
    [["policy/closed", "envs/backend.tfvars"]],
  );
});

describe("values in TF_CLI_ARGS", () => {
  const output = 'output "door" {\n  value = var.door\n}\n';
  const files = { "main.tf": BY_VARIABLE + output, "a b.tfvars": 'door = "file"\n' };
  for (const [env, args = []] of [
    [{ TF_CLI_ARGS_plan: "-no-color -var door=plan", TF_VAR_door: "weaker" }],
    [{ TF_CLI_ARGS_plan: "-var=door=plan", TF_CLI_ARGS: "--var 'door=a b=c'" }],
    [{ TF_CLI_ARGS_plan: '-var-file="a b.tfvars"' }],
    [{ TF_CLI_ARGS: "-var-file 'a b.tfvars'" }, ["-var", "door=flag"]],
    [{ TF_CLI_ARGS_apply: "-var door=apply" }],
  ]) {
    test(`count as they do for Terraform: ${JSON.stringify(env)}`, async () => {
      const cwd = folderWith(files);
      const real = await terraform(["plan", "-no-color", ...args], { cwd, env });
      const ours = await tfgate(["preview", "--format", "json", ...args], { cwd, env });
      assert.equal(JSON.parse(ours.stdout).outputs.door.value, real.stdout.match(/\+ door = "(.*)"/)[1]);
    });
  }

  test("are checked, and a file that is not there is named", async () => {
    const cwd = repository({ "main.tf": BY_VARIABLE.replace("open", "shut"), "prod.tfvars": 'door = "open"\n' });
    const env = { TF_CLI_ARGS_plan: "-var-file=prod.tfvars -var-file=later.tfvars" };
    const { findings } = await check(SERVER, { cwd, env });
    assert.deepEqual(
      findings.map(({ rule, file }) => [rule, file]),
      [
        ["lint/unchecked-file", "later.tfvars"],
        ["policy/closed", "prod.tfvars"],
      ],
    );
    assert.equal((await tfgate(["check"], { cwd, env: { TF_CLI_ARGS: "-var 'door=" } })).status, 2);
  });

  test("may come from a file that is written later", async () => {
    const cwd = folderWith({ "main.tf": 'variable "a" {}\nvariable "b" {}\n', "terraform.tfvars": "a = 1\n" });
    assert.equal((await check([], { cwd })).status, 1);
    assert.equal((await check([], { cwd, env: { TF_CLI_ARGS_plan: "-var-file=later.tfvars" } })).status, 0);
  });

  test("reach the declared environments of one module, and are said to miss those of several", async () => {
    const [env, one] = [{ TF_CLI_ARGS_plan: "-var door=open" }, 'environment "a" {}'];
    const files = { "main.tf": BY_VARIABLE.replace("open", "shut"), "b/main.tf": SHUT };
    const run = (text) => check(SERVER, { cwd: repository({ ...files, "tfgate.hcl": settings(text) }), env });
    assert.deepEqual(errors(await run(one)), ["policy/closed"]);
    const { summary } = await run(`${one}\nenvironment "b" { module = "b" }`);
    assert.ok(summary.gaps.includes("2 environments checked without the values in TF_CLI_ARGS"));
  });
});

describe("a piped plan", () => {
  test("takes the working folder as its source", async () => {
    const { findings } = await check(["-", ...SERVER], { cwd: repository({ "main.tf": OPEN }), stdin: openPlan });
    assert.deepEqual(
      findings.map(({ file, line }) => [file, line]),
      [["main.tf", 2]],
    );
  });

  test("is checked alone if that is another module", async () => {
    const other = 'variable "size" {\n  type    = number\n  default = "large"\n}\n';
    const report = await check(["-", ...SERVER], { cwd: repository({ "main.tf": other }), stdin: openPlan });
    assert.deepEqual(
      report.findings.map(({ rule, file }) => [rule, file]),
      [["policy/closed", "standard input"]],
    );
    assert.deepEqual(report.summary.gaps, ["1 plan that the working folder does not match"]);
  });

  test("that a filter has trimmed is named as such", async () => {
    for (const section of ["planned_values", "configuration"]) {
      const stdin = JSON.stringify({ ...JSON.parse(openPlan), [section]: undefined });
      const { status, stderr } = await tfgate(["check", "-"], { cwd: folderWith(), stdin });
      assert.deepEqual([status, /only a part of a plan/.test(stderr)], [2, true]);
    }
  });
});

describe("what cannot be read", () => {
  const MANIFEST = ".terraform/modules/modules.json";
  const manifests = ["", " ", "{}", "null", "[]", '{"Modules":null}', '{"Modules":[{}]}', '{"Modules":[null]}'];
  for (const text of [
    ...manifests,
    '{"Modules":[{"Key":1}]}',
    '{"Modules":[]} x',
    '{"Modules":[{"Key":"',
    "\ufeff{}",
  ]) {
    test(`a modules.json of ${JSON.stringify(text)} stops the run if it stops Terraform`, async () => {
      const cwd = folderWith({ "main.tf": SHUT, [MANIFEST]: text });
      const [real, ours] = await Promise.all([terraform(["plan"], { cwd }), tfgate(["check"], { cwd })]);
      assert.deepEqual([ours.status, ours.stderr.includes(MANIFEST)], real.status === 0 ? [0, false] : [2, true]);
    });
  }

  test("a modules.json that is a folder stops the run", async () => {
    const cwd = folderWith({ "main.tf": SHUT, [`${MANIFEST}/x`]: "" });
    assert.equal((await tfgate(["check"], { cwd })).status, 2);
  });

  for (const environment of ['module = "live/*"', 'module = "live/*/app"', 'var_files = ["live/*/a.tfvars"]']) {
    test(`a folder that ${environment} matches stops the run, unless it is excluded`, async () => {
      const block = `environment "*" { ${environment} }`;
      const files = {
        "main.tf": SHUT,
        "live/dev/main.tf": SHUT,
        "live/dev/app/main.tf": SHUT,
        "live/dev/a.tfvars": "",
      };
      const cwd = repository({ ...files, "tfgate.hcl": settings(block) });
      mkdirSync(join(cwd, "../elsewhere"));
      symlinkSync("../../elsewhere", join(cwd, "live/prod"));
      const { status, stderr } = await tfgate(["check"], { cwd });
      assert.deepEqual([status, /matches live\/prod, which cannot be read/.test(stderr)], [2, true]);
      writeFileSync(join(cwd, "tfgate.hcl"), settings(`exclude = ["live/prod"]\n${block}`));
      assert.equal((await tfgate(["check"], { cwd })).status, 0);
    });
  }
});

describe("a level that is computed comes out for the settings as it does when the policy runs", () => {
  const conditions = [
    "input.stages == []",
    "length(input.stages) == 0 && try(contains([null], null), false)",
    "length(input.stages) == 0 && isknown(attrs.input)",
    'length(input.stages) == 0 && semverconstraint("1.2.0", ">= 1")',
  ];
  const stages = 'input "stages" {\n  type    = list(string)\n  default = []\n}\n';
  for (const condition of conditions) {
    for (const setting of ['rules = { "policy/closed" = "off" }', 'policy_inputs = { stages = ["a"] }']) {
      test(`${condition}, against ${setting}`, async () => {
        const server = { "closed.policy.hcl": stages + policy(`${condition} ? "mandatory" : "advisory"`) };
        const cwd = repository({ "main.tf": OPEN, "tfgate.hcl": settings(setting) }, server);
        assert.deepEqual(errors(await check(SERVER, { cwd })), ["policy/closed"]);
      });
    }
  }
});
