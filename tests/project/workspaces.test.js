// terraform.workspace, and what `tfgate init` proposes for it.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { check, tfgate } from "../support/run.js";
import { BACKEND, brief, repository, settingsIn } from "./support.js";

const DATABASE = `resource "terraform_data" "database" {
  count = terraform.workspace == "prod" ? 2 : 0
}
`;
const declaring = (...lines) => `version = 1\nenvironment "shop" {\n  ${lines.join("\n  ")}\n}\n`;

test("with none named, the block is checked once and the report says so", async () => {
  const report = await check([], { cwd: repository({ "main.tf": DATABASE }) });
  assert.deepEqual(brief(report), ["note lint/unknown-workspace main.tf"]);
  assert.deepEqual(
    [report.summary.resources, report.summary.gaps],
    [1, ["1 block with an unknown number of instances"]],
  );
});

for (const [how, files, args, env, resources] of [
  ["TF_WORKSPACE", {}, [], { TF_WORKSPACE: "prod" }, 2],
  ["terraform workspace select", { ".terraform/environment": "prod" }, [], {}, 2],
  ["a cloud block", { "cloud.tf": 'terraform {\ncloud {\nworkspaces {\nname = "prod"\n}\n}\n}\n' }, [], {}, 2],
  ["workspace in tfgate.hcl", { "tfgate.hcl": declaring('workspace = "prod"') }, [], {}, 2],
  ["--first-plan", {}, ["--first-plan"], {}, 0],
]) {
  test(`${how} names one`, async () => {
    const { findings, summary } = await check(args, { cwd: repository({ "main.tf": DATABASE, ...files }), env });
    assert.deepEqual([findings, summary.resources], [[], resources]);
  });
}

test("a block that lists several makes an environment of each", async () => {
  const cwd = repository({ "main.tf": DATABASE, "tfgate.hcl": declaring('workspaces = ["dev", "prod"]') });
  const resources = async (name) => (await check(["--env", name], { cwd })).summary.resources;
  assert.deepEqual([await resources("shop/dev"), await resources("shop/prod"), await resources("shop/*")], [0, 2, 2]);
});

for (const [lines, message] of [
  [["workspaces = []"], /names no workspace/],
  [['workspaces = ["a", "a"]'], /two environments named "shop\/a"/],
  [['workspaces = ["a"]', 'workspace = "a"'], /not both/],
]) {
  test(`${lines.join(", ")} is refused`, async () => {
    const cwd = repository({ "main.tf": DATABASE, "tfgate.hcl": declaring(...lines) });
    const { status, stderr } = await tfgate(["check"], { cwd });
    assert.equal(status, 2);
    assert.match(stderr, message);
  });
}

describe("init proposes", { concurrency: 2 }, () => {
  const output = (value) => `${BACKEND}output "a" {\n  value = ${value}\n}\n`;
  const SIZES = "locals {\n  stage = terraform.workspace\n  sizes = { dev = 1, prod = 3 }\n}\n";
  const BOTH = 'workspaces = ["dev", "prod"]';
  for (const [name, files, written] of [
    ["the keys of an indexed map", { "main.tf": SIZES + output("local.sizes[local.stage]") }, BOTH],
    ["the keys of a lookup", { "main.tf": SIZES + output("lookup(local.sizes, terraform.workspace, 0)") }, BOTH],
    [
      "the files that are read by name",
      {
        "main.tf": output(`file("\${path.module}/env/\${terraform.workspace}.txt")`),
        "env/dev.txt": "",
        "env/prod.txt": "",
      },
      BOTH,
    ],
    [
      "the local states",
      { "main.tf": output("terraform.workspace"), "terraform.tfstate.d/dev/s": "", "terraform.tfstate.d/prod/s": "" },
      BOTH,
    ],
    ["a compared name, and one for all others", { "main.tf": DATABASE }, 'workspaces = ["default", "prod"]'],
    [
      "the name of each variables file",
      { "main.tf": `${DATABASE}variable "n" {}\n`, "dev.tfvars": "n = 1", "prod.tfvars": "n = 2" },
      "workspace = each.key",
    ],
    [
      "only in a comment what would fail",
      { "main.tf": SIZES + output('local.sizes[local.stage] > 1 ? upper([]) : ""') },
      `# It has errors with ${BOTH}.`,
    ],
    ["nothing where nothing tells", { "main.tf": output("terraform.workspace") }, "# It reads terraform.workspace."],
    [
      "nothing if the compared name is that of no variables file",
      { "main.tf": `${DATABASE}variable "n" {}\n`, "dev.tfvars": "n = 1", "production.tfvars": "n = 2" },
      "# It reads terraform.workspace.",
    ],
    [
      "no value that is a secret by its name",
      {
        "main.tf": `variable "api_token" {}\n${output("terraform.workspace == var.api_token ? 1 : 0")}`,
        "terraform.tfvars": 'api_token = "Xk29sk1Lq0zz"',
      },
      "# It reads terraform.workspace.",
    ],
    [
      "no key of a secret",
      { "main.tf": output("nonsensitive(sensitive({ hunter2 = 1 })[terraform.workspace])") },
      "# It reads terraform.workspace.",
    ],
  ]) {
    test(name, async () => {
      const cwd = repository(files);
      assert.equal((await check([], { cwd })).status, 0);
      await tfgate(["init"], { cwd });
      assert.ok(settingsIn(cwd).includes(written), settingsIn(cwd));
      assert.equal((await check([], { cwd })).status, 0);
    });
  }
});
