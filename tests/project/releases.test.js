// Which release is taken, and what follows from that. tests/cases/releases has what each real release says.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { tfgateCommand } from "../support/builds.js";
import { assertEnds, Project } from "../support/deploy.js";
import { check, folderWith, markedText, terraform, tfgate } from "../support/run.js";

const SHORT_CIRCUIT = `variable "db" {
  type    = object({ size = number })
  default = null
  validation {
    condition     = var.db == null || var.db.size > 0
    error_message = "The size must be positive."
  }
}
`;
const ENABLED = 'resource "terraform_data" "a" {\n  lifecycle { enabled = true }\n}\n';
const REMOVED = "removed {\n  from = terraform_data.old\n}\n";
const STORE = 'resource "terraform_data" "a" {\n  store { input = "a" }\n}\n';
const DECODED = 'output "o" { value = urldecode("a+b") }\n';
const BACKEND = 'terraform {\n  backend "local" {}\n}\n';
const TOFU_LOCKS = 'provider "registry.opentofu.org/hashicorp/null" {\n  version = "3.2.4"\n}\n';

const requiring = (constraint) => `terraform {\n  required_version = "${constraint}"\n}\n`;
const naming = (setting, version) => ({ "tfgate.hcl": `version = 1\n${setting} = "${version}"\n` });
const repository = (files) => folderWith({ ".git/HEAD": "", ...files });

/** Each finding as its severity and the text that it marks, and the releases that the summary names. */
async function verdict(files, args = []) {
  const cwd = repository(files);
  const { findings, summary } = await check(args, { cwd });
  return [findings.map((finding) => `${finding.severity} ${markedText(finding, cwd)}`), summary.releases ?? []];
}

test("a version file names the release, as people really save it", async () => {
  const saved = [
    [".terraform-version", "1.5.7"],
    [".terraform-version", "\ufeffv1.5.7\r\n"],
    [".terraform-version", "# pinned\n\n  1.5.7  # the last one\n"],
    [".terraform-version", Buffer.from("\ufeff1.5.7\r\n", "utf16le")],
    [".tool-versions", "terraform-docs 0.16.0\n# terraform 1.14.0\nterraform\t1.5.7 1.4.0\nnodejs 20.1.0\n"],
  ];
  for (const [name, text] of saved) {
    const got = await verdict({ [name]: text, "app/main.tf": BACKEND + SHORT_CIRCUIT });
    assert.deepEqual(got, [["error var.db.size"], [`Terraform 1.5.7 (from ${name})`]], String(text));
  }
});

test("a version file may name a series, only the program, or nothing", async () => {
  const series = await verdict({ ".tool-versions": "terraform 1.9\n", "main.tf": requiring(">= 1.9.5") });
  assert.deepEqual(series, [[], ["Terraform 1.9 (from .tool-versions)"]]);
  const program = await verdict({ ".opentofu-version": "latest\n", "main.tf": DECODED });
  assert.deepEqual(program, [[], ["OpenTofu (from .opentofu-version)"]]);
  for (const text of ["latest:^1\\.5", "min-required", ""]) {
    assert.deepEqual(await verdict({ ".terraform-version": text, "main.tf": SHORT_CIRCUIT }), [[], []]);
  }
});

test("each root takes the nearest version file, also for a module that they share", async () => {
  const root = `${BACKEND}module "db" { source = "../modules/db" }\n`;
  const cwd = repository({
    ".terraform-version": "1.13.5\n",
    "new/main.tf": root,
    "old/main.tf": root,
    "old/.terraform-version": "1.5.7\n",
    "modules/db/main.tf": SHORT_CIRCUIT,
  });
  const { findings, summary } = await check([], { cwd });
  assert.deepEqual(
    findings.map(({ environments }) => environments),
    [["old"]],
  );
  const releases = ["Terraform 1.13.5 (from .terraform-version)", "Terraform 1.5.7 (from old/.terraform-version)"];
  assert.deepEqual(summary.releases, releases);
});

test("tfgate.hcl overrules a version file, and names only one program", async () => {
  const files = { ".terraform-version": "1.5.7\n", "main.tf": SHORT_CIRCUIT };
  assert.deepEqual(await verdict({ ...files, ...naming("terraform_version", "1.15.2") }), [[], []]);
  const both = 'version = 1\nterraform_version = "1.9.8"\ntofu_version = "1.9.1"\n';
  const { status, stderr } = await tfgate(["check"], { cwd: repository({ ...files, "tfgate.hcl": both }) });
  assert.equal(status, 2);
  assert.match(stderr, /cannot both be set/);
});

test("a version file that cannot be meant for a root is passed over", async () => {
  const both = { ".tool-versions": "terraform 1.5.7\nopentofu 1.11.5\n" };
  assert.deepEqual(await verdict({ ...both, "main.tf": SHORT_CIRCUIT }), [[], []]);
  assert.deepEqual(await verdict({ ...both, "main.tofu": DECODED }), [[], ["OpenTofu 1.11.5 (from .tool-versions)"]]);
  const newer = { "app/main.tf": requiring(">= 1.12") + SHORT_CIRCUIT };
  for (const name of [".terraform-version", "app/.terraform-version"]) {
    assert.deepEqual(await verdict({ ...newer, [name]: "1.5.7" }), [['warning ">= 1.12"'], []]);
  }
});

test("a null default is no placeholder if the module tests for it, or if it is a switch", async () => {
  const old = { ".terraform-version": "1.5.7" };
  const local = 'variable "db" { default = null }\nlocals { big = var.db != null && var.db.size > 9 }\n';
  assert.deepEqual((await verdict({ ...old, "main.tf": local }))[0], ["error var.db.size"]);
  const untested = 'variable "db" { default = null }\nlocals { big = var.db.size > 9 }\n';
  assert.deepEqual((await verdict({ ...old, "main.tf": untested }))[0], ["warning var.db.size"]);
  const on = 'variable "on" {\n  type    = bool\n  default = null\n}\n';
  assert.deepEqual((await verdict({ "main.tf": on + ENABLED.replace("true", "var.on") }))[0], ["error var.on"]);
});

test("signs tell the release, for the whole configuration", async () => {
  const call = 'module "m" { source = "./m" }\n';
  const signs = [
    [{ "main.tf": call + DECODED, "m/main.tofu": "" }, "OpenTofu (from .tofu files)"],
    [{ "main.tf": call + DECODED, "m/main.tf": ENABLED }, "OpenTofu (from `enabled` in a lifecycle block)"],
    [{ "main.tf": DECODED, ".terraform.lock.hcl": TOFU_LOCKS }, "OpenTofu (from .terraform.lock.hcl)"],
    [{ "main.tf": STORE }, "Terraform 1.16 (from `store` in `terraform_data`)"],
    [
      { "main.tf": `${requiring(">= 1.16")}output "o" { value = contains(["a"], null) }\n` },
      "Terraform 1.16 (from required_version)",
    ],
  ];
  for (const [files, release] of signs) assert.deepEqual(await verdict(files), [[], [release]]);
  assert.deepEqual(await verdict({ "main.tf": DECODED }), [["error urldecode"], []]);
  assert.deepEqual(await verdict({ "main.tf": ENABLED }, ["--first-plan"]), [["error enabled"], []]);
});

test("a downloaded module that is written for both programs is no sign", async () => {
  const files = {
    "main.tf": 'module "m" { source = "git::https://example.com/m.git" }\n',
    ".terraform/modules/modules.json": JSON.stringify({
      Modules: [{ Key: "m", Source: "git::https://example.com/m.git", Dir: ".terraform/modules/m" }],
    }),
    ".terraform/modules/m/main.tf": "",
    ".terraform/modules/m/main.tofu": ENABLED + DECODED,
  };
  assert.deepEqual(await verdict(files), [[], []]);
});

test("a named Terraform leaves .tofu files unread and says so, but cannot hide them from a mandatory policy", async () => {
  const files = {
    ...naming("terraform_version", "1.15.5"),
    "main.tf": "",
    "more.tofu": 'resource "terraform_data" "a" {}',
  };
  const cwd = repository(files);
  const { status, summary } = await check([], { cwd });
  assert.deepEqual([status, summary.resources], [0, 0]);
  assert.deepEqual(summary.gaps, ["1 environment checked without its .tofu files"]);
  const policy = 'resource_policy "terraform_data" "none" {\n  enforce {\n    condition = false\n  }\n}\n';
  const outside = await check(["--policy", folderWith({ "none.policy.hcl": policy })], { cwd });
  assert.deepEqual(
    outside.findings.map(({ rule }) => rule),
    ["policy/none"],
  );
});

test("a .tofu file cannot hide the .tf file of its name from a mandatory policy", async () => {
  const cwd = repository({ "main.tf": 'resource "terraform_data" "a" {}', "main.tofu": "" });
  const policy = 'resource_policy "terraform_data" "none" {\n  enforce {\n    condition = false\n  }\n}\n';
  const { findings } = await check(["--policy", folderWith({ "none.policy.hcl": policy })], { cwd });
  assert.deepEqual(
    findings.map(({ rule }) => rule),
    ["policy/none"],
  );
});

test("a required_version that excludes the default gives the nearest release that it admits", async () => {
  const pinned = await verdict({ "main.tf": requiring("1.5.7") + SHORT_CIRCUIT });
  assert.deepEqual(pinned, [["error var.db.size"], ["Terraform 1.5 (from required_version)"]]);
  const range = await verdict({ "main.tf": requiring(">= 1.9, < 1.14") + SHORT_CIRCUIT });
  assert.deepEqual(range, [["warning var.db.size"], ["Terraform 1.13 (from required_version)"]]);
  const kept = 'resource "terraform_data" "a" {\n  lifecycle { destroy = false }\n}\n';
  assert.deepEqual((await verdict({ "main.tf": requiring("1.9.8") + kept }))[0], ["error destroy"]);
});

test("a plan names the program and the release that made it", async () => {
  for (const [program, text, release] of [
    ["tofu", DECODED, ["OpenTofu 1.11.5 (from the plan)"]],
    ["terraform", SHORT_CIRCUIT, undefined],
  ]) {
    const cwd = repository({ "main.tf": text, ".terraform-version": "1.5.7" });
    await terraform(["plan", "-out=plan"], { cwd, program });
    writeFileSync(join(cwd, "plan.json"), (await terraform(["show", "-json", "plan"], { cwd, program })).stdout);
    const { findings, summary } = await check(["plan.json"], { cwd });
    assert.deepEqual([findings, summary.releases], [[], release]);
  }
});

test("deploy gives the verdict of the program that it runs", async () => {
  const files = { "module/more.tf": DECODED };
  const unnamed = new Project(tfgateCommand(), { files });
  assertEnds(await unnamed.deploy("--dry-run", "--terraform=terraform"), "blocked", 1);
  const wrapped = assertEnds(await unnamed.deploy("--dry-run", unnamed.wrapper('exec tofu "$@"')), "checked");
  assert.match(wrapped.stdout, /OpenTofu 1\.11\.5 \(from `wrapper version`\)/);
  const secret =
    'variable "s" {\n  default   = "a"\n  sensitive = true\n}\noutput "o" { value = var.s == "" ? 0 : 1 }\n';
  const old = new Project(tfgateCommand(), { files: { "module/more.tf": secret } });
  const asked = await old.deploy("--dry-run", old.wrapper('echo "Terraform v1.5.7"; [ "$1" = version ]'));
  assert.match(asked.stdout, /"verdict":"pass".*Terraform 1\.5\.7/);
  const named = new Project(tfgateCommand(), { files: { ...files, ...naming("tofu_version", "1.11.5") } });
  assert.match(assertEnds(await named.deploy("--dry-run"), "checked").stdout, /tofu plan/);
});

test("eval uses the release of the working folder", async () => {
  const cwd = repository({ ".opentofu-version": "1.9.1\n" });
  assert.equal((await tfgate(["eval", 'urldecode("a+b")'], { cwd })).stdout, '"a b"\n');
});

test("required_version gets a warning if it admits a release that refuses the module", async () => {
  const warned = [["warning var.db.size", "warning removed"], []];
  assert.deepEqual(await verdict({ "main.tf": requiring(">= 1.3") + SHORT_CIRCUIT + REMOVED }), warned);
  assert.deepEqual(await verdict({ "main.tf": requiring("~> 1.7") + SHORT_CIRCUIT + REMOVED }), [[warned[0][0]], []]);
  const quiet = [
    { "main.tf": requiring(">= 1.12") + SHORT_CIRCUIT + REMOVED },
    { "main.tf": SHORT_CIRCUIT + REMOVED },
    { "main.tf": requiring(">= 1.3") + SHORT_CIRCUIT, ".terraform-version": "1.15.5" },
    { "main.tf": `${requiring(">= 1.3")}output "o" { value = try(issensitive(1), false) }\n` },
    { "main.tf": `${requiring(">= 1.12")}module "m" { source = "./m" }\n`, "m/main.tf": requiring(">= 1.0") + REMOVED },
  ];
  for (const files of quiet) assert.deepEqual(await verdict(files), [[], []], files["main.tf"]);
});

test("Terraform 1.16 has what its changelog lists", async () => {
  const text = `variable "token" {
    default   = "a"
    ephemeral = true
  }
  resource "terraform_data" "a" {
    store {
      input     = var.token
      sensitive = true
    }
    lifecycle { destroy = false }
  }
  output "has_null" { value = contains([null], null) }
  output "merged" { value = merge(true ? null : { a = 1 }) }\n`;
  const files = { ...naming("terraform_version", "1.16.0"), "main.tf": text };
  const { stdout } = await tfgate(["preview", "--format=json"], { cwd: repository(files) });
  const { has_null, merged } = JSON.parse(stdout).outputs;
  assert.deepEqual([has_null.value, merged.value], [true, {}]);
  assert.doesNotMatch(stdout, /"input": ?"a"/);
  const leak = { "leak.tf": 'output "o" { value = terraform_data.a.store.sensitive_output }\n' };
  assert.deepEqual((await verdict({ ...files, ...leak }))[0], ["error terraform_data.a.store.sensitive_output"]);
});

test("Terraform 1.16 has more ways to trigger an action", async () => {
  const text = `action "acme_notify" "a" {
    config { text = caller.id }
  }
  resource "terraform_data" "a" {
    lifecycle {
      action_trigger {
        events     = [before_destroy]
        actions    = [action.acme_notify.a]
        on_failure = continue
      }
    }
  }\n`;
  const under = async (version, main) =>
    (await verdict({ ...naming("terraform_version", version), "main.tf": main }))[0];
  assert.deepEqual(await under("1.16.0", text), []);
  assert.deepEqual(await under("1.15.5", text), ["error caller.id", "error before_destroy", "error on_failure"]);
  const faulty = `${text.replace("continue", "retry")}output "o" { value = caller.name }\n`;
  assert.deepEqual(await under("1.16.0", faulty), ["error retry", "error caller.name"]);
  assert.deepEqual(await under("1.17.0", faulty.replace("caller.name", "terraform.stack")), [
    "warning retry",
    "warning terraform.stack",
  ]);
});

test("in a release newer than any we know, what may be new only warns", async () => {
  const text = `novelty "a" {}
variable "a" {
  default = 1
  fresh   = true
}
resource "terraform_data" "a" {
  input  = try(tomldecode("a = 1").a, null) + 1
  recent = true
}
output "o" { value = 1 + "a" }\n`;
  const [findings] = await verdict({ ...naming("terraform_version", "1.17.0"), "main.tf": text });
  assert.deepEqual(findings, ["warning novelty", "warning fresh", "warning tomldecode", "warning recent", 'error "a"']);
  const [known] = await verdict({ ...naming("terraform_version", "1.16.9"), "main.tf": 'novelty "a" {}\n' });
  assert.deepEqual(known, ["error novelty"]);
});
