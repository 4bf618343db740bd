import assert from "node:assert/strict";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { check, folderWith, root, tfgate } from "../support/run.js";

const MODULE = `variable "size" {
  type = number
  validation {
    condition     = var.size < 100
    error_message = "Too large."
  }
}
resource "terraform_data" "disk" {
  count = 2
  input = var.size
}
`;
const POLICY = `input "most" {
  type    = number
  default = 10
}
resource_policy "terraform_data" "small" {
  enforce {
    condition     = attrs.input <= input.most
    error_message = "too big"
  }
}
`;
const ENVIRONMENTS = 'environment "*" {\n  var_files = ["envs/*.tfvars"]\n}\n';

const repository = (files) => folderWith({ ".git/HEAD": "", ...files });

/** A module whose disks pass the policy in dev and fail it in prod. */
const project = (settings = "", files = {}) =>
  repository({
    "tfgate.hcl": `version = 1\npolicies = ["policies"]\n${settings}\n${settings.includes('environment "*"') ? "" : ENVIRONMENTS}`,
    "main.tf": MODULE,
    "envs/dev.tfvars": "size = 1\n",
    "envs/prod.tfvars": "size = 50\n",
    "policies/small.policy.hcl": POLICY,
    ...files,
  });

const waiver = (rule, ...lines) => `waiver "${rule}" {\n  reason = "agreed"\n  ${lines.join("\n  ")}\n}\n`;
const rules = ({ findings }) => findings.map(({ rule }) => rule);
const read = (cwd, name) => readFileSync(join(cwd, name), "utf8");
const run = (settings, files, args = []) => check(args, { cwd: project(settings, files) });

async function refused(args, cwd, message) {
  const { status, stdout, stderr } = await tfgate(args, { cwd });
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, message);
}

function monorepo() {
  const cwd = repository();
  cpSync(join(root, "examples/monorepo"), cwd, { recursive: true });
  return cwd;
}

describe("the example", () => {
  test("goes from init to a report", async () => {
    const cwd = monorepo();
    assert.match((await tfgate(["init"], { cwd })).stderr, /3 environments/);
    const written = read(cwd, "tfgate.hcl");
    assert.match(written, /supplied_later = \["image_tag"\]/);
    const { status, findings, suppressed, summary } = await check([], { cwd });
    assert.deepEqual(
      findings.map(({ rule, file, environments }) => [rule, file, environments]),
      [
        ["policy/private_load_balancers", "stacks/shop/envs/dev.tfvars", ["dev"]],
        ["terraform/validation", "stacks/shop/envs/prod.tfvars", ["prod"]],
      ],
    );
    assert.deepEqual(suppressed[0].environments, ["dev", "prod", "staging"]);
    assert.deepEqual([status, summary.environments, summary.waived], [1, 3, 1]);
    const [{ results }] = JSON.parse((await tfgate(["check", "--format", "sarif"], { cwd })).stdout).runs;
    assert.deepEqual([results.length, results.filter(({ suppressions }) => suppressions?.length).length], [3, 1]);
    await refused(["init"], cwd, /here already/);
    assert.equal(read(cwd, "tfgate.hcl"), written);
  });

  test("works with the manual's tfgate.hcl", async () => {
    const cwd = monorepo();
    writeFileSync(join(cwd, "tfgate.hcl"), read(root, "docs/configuration.md").match(/```hcl\n(.*?)```/s)[1]);
    assert.deepEqual(rules(await check([], { cwd })), ["terraform/validation"]);
    for (const [args, count] of [
      [["--env", "dev"], 1],
      [["stacks/shop"], 3],
      [["stacks/shop/envs/prod.tfvars"], 1],
      [["stacks/shop/envs/common.tfvars", "modules/service/main.tf"], 3],
    ]) {
      assert.equal((await check(args, { cwd })).summary.environments, count, args.join(" "));
    }
  });
});

describe("tfgate.hcl", () => {
  for (const [settings, message] of [
    ["warnings_blocks = true", /tfgate.hcl:3:1: .*did you mean "warnings_block"/],
    ['environment "a" {\n  var_file = []\n}', /did you mean "var_files"/],
    ["rules {\n}", /write this as rules = /],
    ['rules = { "lint/*" = "warn" }', /a level must be/],
    ['exclude = "legacy"', /must be a list/],
    ['terraform_version = "~> 1.9"', /a release, such as/],
    ['waiver "policy/b" {\n}', /needs a reason/],
    [waiver("policy/b", 'expires = "2030-02-30"'), /must be a date/],
    [waiver("policy/b", 'environments = ["prd"]'), /did you mean "prod"/],
    [waiver("small"), /starts with its group/],
    ['environment "x-*" {\n  var_files = ["none/*.tfvars"]\n}', /nothing in the project matches/],
    ['environment "a" {\n  var_files = ["envs/*.tfvars"]\n}', /in both its name and a path/],
    ['environment "a" {\n}\nenvironment "a" {\n}', /two environments named "a"/],
    ['environment "a" {\n  var_files = ["gone.tfvars"]\n}', /cannot read gone.tfvars/],
    ['rules = { "lint/unknown-atribute" = "error" }', /did you mean "lint\/unknown-attribute"/],
    [waiver("secret/*"), /no such rule/],
    ['baseline = "gone.json"', /--write-baseline gone.json/],
    ['baseline = "main.tf"', /not a baseline/],
    ["exclude = [", /tfgate.hcl:/],
  ]) {
    test(`refuses ${settings.replaceAll(/\s+/g, " ")}`, () => refused(["check"], project(settings), message));
  }

  test("needs a format version that we know", async () => {
    await refused(["check"], project("", { "tfgate.hcl": "" }), /version = 1/);
    await refused(["check"], project("", { "tfgate.hcl": "version = 2\nnew = 1" }), /a later tfgate/);
  });

  test("reaches nothing outside the project", async () => {
    const outside = folderWith({ "main.tf": MODULE, "a.tfvars": "size = 1", "a.policy.hcl": POLICY, "a.json": "{}" });
    for (const top of [outside, "link"]) {
      for (const settings of [
        `environment "a" {\n  module = "${top}"\n}`,
        `environment "a" {\n  var_files = ["${top}/a.tfvars"]\n}`,
        `policies = ["${top}"]`,
        `schemas = ["${top}/a.json"]`,
        `baseline = "${top}/a.json"`,
      ]) {
        const cwd = project("", { "tfgate.hcl": `version = 1\n${settings}\n` });
        symlinkSync(outside, join(cwd, "link"));
        await refused(["check"], cwd, /outside the project/);
      }
    }
    const cwd = project(`environment "a" {\n  var_files = ["${outside}/a.tfvars"]\n}`);
    assert.equal((await check(["--env", "a", "--allow-read", outside], { cwd })).status, 0);
  });

  test("is found above the working folder, or by --config", async () => {
    const cwd = project();
    assert.equal((await check([], { cwd: join(cwd, "envs") })).findings[0].file, "prod.tfvars");
    assert.equal((await check(["--config", join(cwd, "tfgate.hcl")], { cwd: folderWith() })).summary.environments, 2);
  });

  test("gives each environment its workspace and policy inputs, and lets a plain name replace a match", async () => {
    const cwd = project(`environment "prod" {
      var_files     = ["envs/prod.tfvars"]
      policy_inputs = { most = 60 }
    }
    environment "*" {
      var_files = ["envs/*.tfvars"]
      workspace = "w-\${each.key}"
    }`);
    assert.equal((await check([], { cwd })).status, 0);
    assert.equal((await check(["--var-file", "envs/prod.tfvars"], { cwd })).status, 0);
    assert.equal((await check(["--input", "most=20"], { cwd })).status, 1);
    assert.equal((await tfgate(["eval", "--env", "dev", "terraform.workspace"], { cwd })).stdout, '"w-dev"\n');
    assert.match((await tfgate(["preview", "--env", "prod"], { cwd })).stdout, /size = 50/);
    await refused(["preview"], cwd, /--env: dev, prod/);
    await refused(["check", "--env", "prd"], cwd, /did you mean "prod"/);
    await refused(["check", "--module", "envs"], cwd, /no environment/);
  });

  test("leaves a variable that is supplied later unknown", async () => {
    const files = { "envs/prod.tfvars": "" };
    assert.equal((await run('supplied_later = ["size"]', files)).status, 0);
    assert.deepEqual(rules(await run("", files)), ["terraform/required-variable"]);
    assert.equal((await run('supplied_later = ["size"]', files, ["--first-plan"])).status, 1);
  });

  test("holds required_version to the named release", async () => {
    const files = { "v.tf": 'terraform {\n  required_version = ">= 1.10"\n}\n' };
    assert.deepEqual(rules(await run('terraform_version = "1.9.8"', files, ["--env", "dev"])), ["terraform/version"]);
    assert.deepEqual(rules(await run('terraform_version = "1.10.0"', files, ["--env", "dev"])), []);
  });

  test("sets levels, the most specific first, and what blocks", async () => {
    const levels = 'rules = { "*" = "off", "policy/*" = "warning" }';
    const lenient = await run(levels);
    assert.deepEqual([lenient.status, lenient.findings[0].severity], [0, "warning"]);
    assert.equal((await run(`${levels}\nwarnings_block = true`)).status, 1);
    assert.deepEqual(rules(await run('rules = { "policy/small" = "off", "policy/small*" = "error" }')), []);
    const unknown = { "main.tf": `${MODULE}resource "terraform_data" "b" {\n  input = length(uuid())\n}\n` };
    assert.equal((await run('rules = { "policy/*" = "error" }', unknown, ["--env", "dev"])).status, 0);
    assert.equal((await run('undecided_blocks = "always"', unknown, ["--env", "dev"])).status, 1);
  });

  test("excludes environments and findings", async () => {
    assert.equal((await run('exclude = ["**/prod.*"]')).summary.environments, 1);
    const { findings, summary } = await run(
      'exclude = ["old.tf"]',
      { "old.tf": "locals {\n  a = { b = 1, b = 2 }\n}\n" },
      ["--env", "dev"],
    );
    assert.deepEqual([findings, summary.gaps], [[], ["1 finding in excluded files"]]);
  });

  test("shows a common fault once", async () => {
    const cwd = project("", { "more.tf": 'variable "zone" {}\n', "envs/prod.tfvars": "size = 2\n" });
    assert.deepEqual(
      (await check([], { cwd })).findings.map(({ environments }) => environments),
      [["dev", "prod"]],
    );
    assert.match((await tfgate(["check"], { cwd })).stdout, /in dev, prod\n.*1 error; .* in 2 environments/s);
  });
});

describe("layouts", () => {
  const call = (source) => `module "a" {\n  source = "${source}"\n  size = 200\n}\n`;
  const [large, zone] = ["size = 200\n", 'variable "zone" {}\n'];
  for (const [layout, files, names, written] of [
    [
      "a file each",
      {
        "app/main.tf": MODULE,
        "app/envs/a.tfvars": large,
        "app/envs/b.tfvars": large,
        "app/backend.tfvars": 'bucket = "b"',
      },
      ["a", "b"],
      '"app/envs/*.tfvars"',
    ],
    [
      "files beside the module",
      { "infra/main.tf": MODULE, "envs/a.tfvars": large, "envs/b.tfvars": large },
      ["a", "b"],
      '"envs/*.tfvars"',
    ],
    [
      "a root each",
      {
        "envs/a/main.tf": call("../../m"),
        "envs/b/main.tf": call("../../m"),
        "m/main.tf": MODULE,
        ".old/main.tf": "{",
      },
      ["a", "b"],
      '"envs/*"',
    ],
    [
      "a folder of values each",
      { "app/main.tf": MODULE, "app/envs/a/terraform.tfvars": large, "app/envs/b/terraform.tfvars": large },
      ["a", "b"],
      '"app/envs/*/terraform.tfvars"',
    ],
    [
      "values in parts",
      {
        "app/main.tf": MODULE + zone,
        "app/a/size.tfvars": large,
        "app/a/zone.tfvars": "zone = 1",
        "app/b/size.tfvars": large,
        "app/b/zone.tfvars": "zone = 2",
      },
      ["a", "b"],
      '"app/*/zone.tfvars"',
    ],
    [
      "several roots",
      {
        "x/main.tf": MODULE,
        "x/a.tfvars": large,
        "x/b.tfvars": large,
        "y/main.tf": MODULE,
        "y/terraform.tfvars": large,
      },
      ["x/a", "x/b", "y"],
      'environment "x/*"',
    ],
  ]) {
    test(`${layout}: init writes what check finds`, async () => {
      const cwd = repository(files);
      const found = await check([], { cwd });
      assert.deepEqual(
        found.findings.flatMap(({ environments }) => environments),
        names,
      );
      assert.deepEqual([...new Set(rules(found))], ["terraform/validation"]);
      await tfgate(["init"], { cwd });
      assert.ok(read(cwd, "tfgate.hcl").includes(written), read(cwd, "tfgate.hcl"));
      assert.deepEqual(await check([], { cwd }), found);
    });
  }

  test("a variables file finds its module, or says how to name it", async () => {
    const cwd = repository({ "main.tf": MODULE, "envs/prod.tfvars": large, "envs/other.tfvars": "colour = 1" });
    assert.deepEqual(rules(await check(["envs/prod.tfvars"], { cwd })), ["terraform/validation"]);
    await refused(["check", "envs/other.tfvars"], cwd, /--module/);
  });

  test("an empty repository is refused", async () => {
    for (const command of ["check", "init"]) await refused([command], repository(), /no Terraform files/);
  });
});

describe("nothing goes unchecked in silence", () => {
  const files = { "main.tf": MODULE, "dev.tfvars": "size = 1\n", "envs/prod.tfvars": "size = 200\n" };
  const places = ({ findings }) => findings.map(({ rule, file }) => `${rule} ${file}`).sort();
  const [INVALID, UNCHECKED] = ["terraform/validation", "lint/unchecked-file"];

  test("the modules below a named one that it does not call are counted", async () => {
    const main = `${MODULE}\nmodule "b" { source = "./modules/b" }`;
    const cwd = repository({ ...files, "main.tf": main, "modules/b/main.tf": "", "examples/a/main.tf": "{" });
    assert.match((await tfgate(["check", "."], { cwd })).stdout, /1 other module below not checked \(examples\/a\)/);
  });

  test("a module that is named is checked alone, and the files left out are noted", async () => {
    const cwd = repository({ ...files, "terraform.tfvars": "size = 2", "backend.tfvars": "" });
    assert.deepEqual(places(await check(["."], { cwd })), [`${UNCHECKED} dev.tfvars`, `${UNCHECKED} envs/prod.tfvars`]);
  });

  test("so is a file that tfgate.hcl does not list", async () => {
    const more = { "envs/prod.tfvars": "size = 2", "new/qa.tfvars": "size = 200", "a.auto.tfvars": "" };
    assert.deepEqual(places(await run("", more)), [`${UNCHECKED} new/qa.tfvars`]);
    assert.deepEqual(places(await run('exclude = ["new"]', more)), []);
    assert.deepEqual(places(await run("", more, ["--env", "dev"])), []);
  });

  test("a folder of variables files stands for their environments", async () => {
    const cwd = repository({ ...files, "envs/other.tfvars": "colour = 1" });
    const expected = [`${UNCHECKED} envs/other.tfvars`, `${INVALID} envs/prod.tfvars`];
    assert.deepEqual(places(await check(["envs"], { cwd })), expected);
    assert.deepEqual(places(await check(["envs", "--module", "."], { cwd })), expected);
    assert.equal((await run("", {}, ["envs"])).summary.environments, 2);
  });

  test("--module counts whatever the path is", async () => {
    const cwd = repository({
      "main.tf": "",
      "a/b/c/main.tf": MODULE,
      "values/x.tfvars": "size = 200",
      "z/main.tf": "{",
    });
    assert.deepEqual(places(await check(["values", "--module", "a/b/c"], { cwd })), [`${INVALID} values/x.tfvars`]);
    assert.equal((await check(["--module", "z"], { cwd })).status, 1);
    for (const path of ["z", "z/main.tf", "."]) {
      await refused(["check", path, "--module", "a/b/c"], cwd, /would not be checked/);
    }
    await refused(["check", "z", "--module", "rke2"], cwd, /would not be checked/);
    await refused(["check", "--module", "nowhere"], cwd, /cannot read nowhere/);
  });

  test("a file that git-crypt has locked gives one error where there is nothing more to see", async () => {
    const cwd = repository({ "main.tf": MODULE, "terraform.tfvars": '\0GITCRYPT\0\x08\r{\f\n"\n@' });
    assert.deepEqual(
      (await check(["--first-plan"], { cwd })).findings.map(({ message }) => message),
      ["this file is encrypted"],
    );
  });

  test("a path that is one of tfgate's own files is told its option", async () => {
    await refused(["check", "policies/small.policy.hcl"], project(), /--policy policies/);
    await refused(["check", "tfgate.hcl"], project(), /--config tfgate.hcl/);
  });
});

describe("waivers", () => {
  test("go by rule, address and environment, and keep their reason", async () => {
    const { status, suppressed, summary } = await run(waiver("policy/*", 'address = "terraform_data.disk"'));
    assert.deepEqual([status, summary.waived, suppressed[0].suppression], [0, 2, { kind: "waiver", reason: "agreed" }]);
    const one = await run(waiver("policy/small", 'address = "*[1]"', 'environments = ["prod"]'));
    assert.deepEqual(
      one.findings.map(({ address }) => address),
      ["terraform_data.disk[0]"],
    );
    assert.equal((await run(waiver("policy/small", 'environments = ["dev"]'))).status, 1);
  });

  test("expire", async () => {
    assert.deepEqual(rules(await run(waiver("policy/small", 'expires = "2020-01-01"'))), [
      "policy/small",
      "policy/small",
      "lint/expired-waiver",
    ]);
    assert.equal((await run(waiver("policy/small", 'expires = "9999-12-31"'))).status, 0);
  });

  test("are unused only where the run could tell", async () => {
    const [idle, files] = [waiver("policy/small", 'address = "module.far"'), { "envs/prod.tfvars": "size = 1" }];
    assert.deepEqual(rules(await run(idle, files)), ["lint/unused-waiver"]);
    assert.deepEqual(rules(await run(idle, files, ["--env", "dev"])), []);
    const far = { "far.tf": 'module "far" {\n  source = "a/b/c"\n}\n' };
    assert.deepEqual(rules(await run(idle, { ...files, ...far })), ["lint/unchecked-module"]);
    const onDelete = POLICY.replace("  enforce", '  operations = ["delete"]\n  enforce');
    assert.deepEqual(rules(await run(idle, { "policies/small.policy.hcl": onDelete })), []);
  });

  test("nothing hides Terraform's errors, or a policy that breaks", async () => {
    for (const [files, rule, level] of [
      [{ "envs/prod.tfvars": "size = 200 # tfgate:ignore * agreed\n" }, "terraform/validation", "off"],
      [{ "policies/small.policy.hcl": POLICY.replace("attrs.input <=", 'tonumber("x") <=') }, "policy/small", "note"],
    ]) {
      const cwd = project(`rules = { "*" = "${level}" }\nexclude = ["main.tf"]\n${waiver("*")}`, files);
      const report = await check(["--write-baseline", "b.json"], { cwd });
      assert.deepEqual([report.status, [...new Set(rules(report))]], [1, [rule]]);
      assert.ok(!rules(JSON.parse(read(cwd, "b.json"))).includes(rule));
    }
  });

  const comment = "tfgate:ignore policy/small agreed with the owners";
  const disk = (above, inside = "") => ({
    "main.tf": MODULE.replace("resource", `${above}resource`).replace("count = 2", `count = 2${inside}`),
  });
  for (const [place, files, status] of [
    ["above a block", disk(`# ${comment}\n# more words\n`), 0],
    ["in a block", disk("", ` // ${comment}`), 0],
    ["with Windows line ends", { "main.tf": disk(`# ${comment}\n`)["main.tf"].replaceAll("\n", "\r\n") }, 0],
    ["by a variable's value", { "envs/prod.tfvars": `# ${comment}\nsize = 50\n` }, 0],
    ["apart from the block", disk(`# ${comment}\n\n`), 1],
    ["with no reason", disk("# tfgate:ignore policy/small\n"), 1],
    ["for another rule", disk("# tfgate:ignore policy/other agreed\n"), 1],
    ["in a string", disk("", `\n  triggers_replace = "# ${comment}"`), 1],
    ["in a heredoc", disk("", `\n  triggers_replace = <<-E\n    \${1}\n    # ${comment}\n  E`), 1],
    ["in a plain heredoc", disk("", `\n  triggers_replace = <<E\n# ${comment}\nE`), 1],
    ["in a template's branch", disk("", `\n  triggers_replace = "%{if true}# ${comment}%{endif}"`), 1],
    ["in code that is commented out", disk("", `\n/*\n# ${comment}\n*/`), 1],
  ]) {
    test(`a comment ${place} ${status ? "waives nothing" : "waives"}`, async () => {
      const report = await run("", files);
      assert.deepEqual([report.status, report.summary.waived], [status, status ? undefined : 2]);
      assert.equal(report.summary.errors, status * 2);
    });
  }

  test("comments can be forbidden", async () => {
    const report = await run("inline_waivers = false", disk(`# ${comment}\n`));
    assert.deepEqual(rules(report), ["policy/small", "policy/small", "lint/invalid-waiver"]);
  });

  test("an unused comment shows no secret", async () => {
    const cwd = repository({
      "main.tf": 'variable "a" {}\noutput "b" {\n  value     = sensitive(var.a)\n  sensitive = true\n}\n',
      "terraform.tfvars": 'a = "hunter2hunter2" # tfgate:ignore lint/duplicate-key agreed\n',
    });
    const { stdout } = await tfgate(["check"], { cwd });
    assert.match(stdout, /lint\/unused-waiver/);
    assert.doesNotMatch(stdout, /hunter2/);
  });

  test("hold on plans", async () => {
    const cwd = repository({ "tfgate.hcl": 'version = 1\npolicies = ["policy"]\n' });
    cpSync(join(root, "tests/plans/aws-joins"), cwd, { recursive: true });
    assert.equal((await check(["plan.json"], { cwd })).status, 1);
    for (const [header, rule] of [
      ['module "store"', "access_block"],
      ['resource "aws_vpc_security_group_ingress_rule" "ssh"', "closed_ssh"],
    ]) {
      const comment = `# tfgate:ignore policy/${rule} agreed`;
      writeFileSync(join(cwd, "main.tf"), read(cwd, "main.tf").replace(header, `${comment}\n${header}`));
    }
    const { status, suppressed } = await check(["plan.json"], { cwd });
    assert.deepEqual([status, ...suppressed.map(({ outcome }) => outcome)], [0, "undecided", "fail"]);

    const settings = read(cwd, "tfgate.hcl");
    writeFileSync(join(cwd, "tfgate.hcl"), `${settings}undecided_blocks = "never"\n${waiver("policy/access_block")}`);
    const alone = await check(["-"], { cwd: join(cwd, "policy"), stdin: read(cwd, "plan.json") });
    assert.deepEqual([alone.status, alone.suppressed[0].suppression.kind], [0, "waiver"]);
  });
});

describe("a baseline", () => {
  const repeats = (count) =>
    `locals {\n${Array.from({ length: count }, (_, n) => `  a${n} = { b = 1, b = 2 }\n`).join("")}}\n`;

  test("survives moved lines and new values, and hides nothing new", async () => {
    const cwd = project('baseline = "b.json"', { "old.tf": repeats(1) });
    const first = await check(["--write-baseline", "b.json"], { cwd });
    assert.deepEqual([first.status, first.summary.baselined], [0, 3]);
    assert.doesNotMatch(read(cwd, "b.json"), /50|too big|line/);

    writeFileSync(join(cwd, "envs/prod.tfvars"), "\n\nsize = 60\n");
    const fingerprints = ({ suppressed }) => new Set(suppressed.map(({ fingerprint }) => fingerprint));
    assert.deepEqual([fingerprints(await check([], { cwd })), fingerprints(first).size], [fingerprints(first), 3]);
    assert.deepEqual(rules(await check([], { cwd: join(cwd, "envs") })), []);
    assert.deepEqual(rules(await check(["--env", "prod"], { cwd })), []);

    writeFileSync(join(cwd, "old.tf"), repeats(2));
    assert.deepEqual(rules(await check([], { cwd })), ["lint/duplicate-key"]);
  });

  test("does not carry over to another environment", async () => {
    const cwd = project("", { "main.tf": MODULE.replace("input = var.size", "input = var.size > 5 ? 50 : 1") });
    await check(["--write-baseline", "b.json"], { cwd });
    writeFileSync(join(cwd, "envs/dev.tfvars"), "size = 6\n");
    const { findings } = await check(["--baseline", "b.json"], { cwd });
    assert.deepEqual(
      findings.map(({ environments }) => environments),
      [["dev"], ["dev"]],
    );
  });
});

test("a variables file that fits no module is named, by check and by init", async () => {
  const cwd = repository({ "stack/main.tf": MODULE, "envs/dev.tfvars": "size = 1", "envs/prod.tfvars": "sise = 1" });
  const { findings } = await check([], { cwd });
  assert.deepEqual(
    findings.map(({ rule, file }) => [rule, file]),
    [["lint/unchecked-file", "envs/prod.tfvars"]],
  );
  await tfgate(["init"], { cwd });
  assert.match(read(cwd, "tfgate.hcl"), /# "envs\/prod.tfvars" fits no module/);
});

test("a baseline is never written over another kind of file", async () => {
  const cwd = project();
  await refused(["check", "--write-baseline", "main.tf"], cwd, /not a baseline/);
  assert.equal(read(cwd, "main.tf"), MODULE);
});

test("a level for a policy that does not exist is a warning", async () => {
  const { findings } = await run('rules = { "policy/smal" = "error" }', {}, ["--env", "dev"]);
  assert.deepEqual(rules({ findings }), ["lint/policy"]);
  assert.match(findings[0].help, /"small"/);
});

test("a baseline of the first release holds a finding that now points at a local in another file", async () => {
  const cwd = join(root, "tests/fixtures/baseline-of-first-release");
  const { findings } = await check(["--policy", "."], { cwd });
  assert.deepEqual(
    [findings[0].file, JSON.parse(read(cwd, "baseline.json")).findings[0].file],
    ["locals.tf", "main.tf"],
  );
  const { status, findings: left } = await check(["--policy", ".", "--baseline", "baseline.json"], { cwd });
  assert.deepEqual([status, left], [0, []]);
});
