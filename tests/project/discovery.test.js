// Which environments are found with no tfgate.hcl.

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { check, folderWith, tfgate } from "../support/run.js";
import { BACKEND, brief, repository, stack, variables } from "./support.js";

/** It fails on every variable that has a value, and says which. */
const TELLTALE = `variable_policy "*" "told" {
  enforcement_level = "advisory"
  filter = isknown(attrs.value)
  enforce {
    condition     = false
    error_message = "\${attrs.name}=\${attrs.value}"
  }
}
`;
const policies = folderWith({ "told.policy.hcl": TELLTALE });

/** The values that each environment is checked with. It asserts that nothing else is reported. */
async function valuesFound(cwd) {
  const report = await check(["--policy", policies], { cwd });
  assert.deepEqual(brief({ findings: report.findings.filter(({ rule }) => rule !== "policy/told") }), []);
  const values = {};
  for (const { message, environments } of report.findings) {
    for (const name of environments) values[name] = [...(values[name] ?? []), message].sort();
  }
  return Object.fromEntries(Object.entries(values).map(([name, list]) => [name, list.join(" ")]));
}

const LAYOUTS = {
  "a folder of values named after each root, though the roots have the same variables": {
    files: {
      "components/aks/main.tf": stack("n"),
      "components/aks-mis/main.tf": stack("n"),
      "environments/aks/dev.tfvars": "n = 1",
      "environments/aks/prod.tfvars": "n = 2",
      "environments/aks-mis/dev.tfvars": "n = 3",
      "environments/aks-mis/prod.tfvars": "n = 4",
    },
    found: { "aks/dev": "n=1", "aks/prod": "n=2", "aks-mis/dev": "n=3", "aks-mis/prod": "n=4" },
  },
  "a file named after each root, beside a common one that sets more than any root declares": {
    files: {
      "stacks/web/main.tf": stack("a", "n"),
      "stacks/db/main.tf": stack("b", "c", "n"),
      "variables/dev/common.tfvars": "a = 1",
      "variables/dev/web.tfvars": "n = 1",
      "variables/prod/common.tfvars": "a = 4\nb = 5\nc = 6",
      "variables/prod/web.tfvars": "n = 2\na = 9",
      "variables/prod/db.tfvars": "n = 3",
    },
    found: { "web/dev": "a=1 n=1", "web/prod": "a=9 n=2", "db/prod": "b=5 c=6 n=3" },
  },
  "the root's name and the stage in one file's name": {
    files: {
      "web/terraform/main.tf": stack("n"),
      "db/terraform/main.tf": stack("n"),
      "vars/web-prod.tfvars": "n = 1",
      "vars/prod.db.tfvars": "n = 2",
    },
    found: { "web/terraform/web-prod": "n=1", "db/terraform/prod.db": "n=2" },
  },
  "one file for each stage, which stacks with different variables share": {
    files: {
      "stacks/one/main.tf": stack("a"),
      "stacks/two/main.tf": stack("b"),
      "stacks/three/main.tf": stack("c", "d"),
      "envs/dev.tfvars": "a = 1\nb = 2\nc = 3\nd = 4",
      "envs/prod.tfvars": "a = 5\nb = 6\nc = 7\nd = 8",
    },
    found: {
      "one/dev": "a=1",
      "one/prod": "a=5",
      "two/dev": "b=2",
      "two/prod": "b=6",
      "three/dev": "c=3 d=4",
      "three/prod": "c=7 d=8",
    },
  },
  "a root for each stage, which takes only that stage's file": {
    files: {
      "live/dev/main.tf": stack("n"),
      "live/prod/main.tf": stack("n"),
      "vars/dev.tfvars": "n = 1",
      "vars/prod.tfvars": "n = 2",
    },
    found: { "dev/dev": "n=1", "prod/prod": "n=2" },
  },
  "a shared file for each stage, under a root's own": {
    files: {
      "stacks/web/main.tf": stack("a", "n"),
      "stacks/web/dev.tfvars": "n = 1",
      "stacks/web/prod.tfvars": "n = 2",
      "vars/dev.tfvars": "a = 3",
      "vars/prod.tfvars": "a = 4",
    },
    found: { dev: "a=3 n=1", prod: "a=4 n=2" },
  },
  "files by stage and files by region": {
    files: {
      "app/main.tf": stack("n", "zone"),
      "app/stages/dev.tfvars": "n = 1",
      "app/stages/prod.tfvars": "n = 2",
      "app/regions/eu-west-1.tfvars": "zone = 3",
      "app/regions/us-east-1.tfvars": "zone = 4",
    },
    found: {
      "dev/eu-west-1": "n=1 zone=3",
      "dev/us-east-1": "n=1 zone=4",
      "prod/eu-west-1": "n=2 zone=3",
      "prod/us-east-1": "n=2 zone=4",
    },
  },
  "regions within each stage": {
    files: {
      "app/main.tf": stack("a", "n", "zone"),
      "app/vars/global.tfvars": "a = 0",
      "app/vars/dev.tfvars": "n = 1",
      "app/vars/dev-eu.tfvars": "zone = 3",
      "app/vars/prod.tfvars": "n = 2",
      "app/vars/prod-eu.tfvars": "zone = 3",
      "app/vars/prod-us.tfvars": "zone = 4",
    },
    found: { "dev-eu": "a=0 n=1 zone=3", "prod-eu": "a=0 n=2 zone=3", "prod-us": "a=0 n=2 zone=4" },
  },
  "a name that only contains another is an environment of its own": {
    files: { "app/main.tf": stack("n"), "app/test.tfvars": "n = 1", "app/platform-test.tfvars": "n = 2" },
    found: { test: "n=1", "platform-test": "n=2" },
  },
  "a second file for each stage": {
    files: {
      "app/main.tf": stack("a", "n"),
      "app/dev.tfvars": "n = 1",
      "app/dev.secrets.tfvars": "a = 3",
      "app/prod.tfvars": "n = 2",
      "app/prod.secrets.tfvars": "a = 4",
    },
    found: { dev: "a=3 n=1", prod: "a=4 n=2" },
  },
  "a file with a shared name that its stage would override in full": {
    files: { "app/main.tf": stack("a", "n"), "app/prod.tfvars": "a = 1\nn = 2", "app/prod-shared.tfvars": "n = 3" },
    found: { prod: "a=1 n=2", "prod-shared": "a=1 n=3" },
  },
  "a root that another links to, with files of its own": {
    files: {
      "blue/main.tf": `${stack("n")}resource "terraform_data" "a" {}\n`,
      "blue/one.tfvars": "n = 1",
      "green/one.tfvars": "n = 2",
    },
    links: { "green/main.tf": "../blue/main.tf" },
    found: { "blue/one": "n=1", "green/one": "n=2" },
  },
  "values that a backend could take too": {
    files: { "bootstrap/main.tf": stack("bucket", "region"), "bootstrap/state.tfvars": "bucket = 1\nregion = 2" },
    found: { state: "bucket=1 region=2" },
  },
  "a module at the top, with its files below": {
    files: { "main.tf": stack("n"), "envs/dev.tfvars": "n = 1", "envs/prod.tfvars": "n = 2" },
    found: { dev: "n=1", prod: "n=2" },
  },
  "backend settings, even where the module has variables of those names": {
    files: {
      "app/main.tf": stack("bucket", "n"),
      "app/env/dev.tfvars": "n = 1\nbucket = 2",
      "app/env/dev.backend.tfvars": 'bucket = "state"',
      "app/env/remote.tfvars": 'bucket = "state"\nkey = "app"',
    },
    found: { dev: "bucket=2 n=1" },
  },
  "a service that is called backend": {
    files: {
      "stacks/backend/main.tf": stack("bucket"),
      "stacks/web/main.tf": stack("bucket"),
      "vars/backend/prod.tfvars": "bucket = 1",
      "vars/web/prod.tfvars": "bucket = 2",
    },
    found: { "backend/prod": "bucket=1", "web/prod": "bucket=2" },
  },
  "declarations that are linked into the roots, with the values beside them": {
    files: {
      "environments/variables.tf": `${variables("n")}locals {\n  name = local.own\n}\n`,
      "environments/prod/values.tfvars": "n = 2",
      "components/web/main.tf": `${BACKEND}locals {\n  own = 1\n}\n`,
    },
    links: { "components/web/variables.tf": "../../environments/variables.tf" },
    found: { values: "n=2" },
  },
  "a root whose files another root links to": {
    files: { "prod/main.tf": stack("n"), "prod/terraform.tfvars": "n = 2", "dev/terraform.tfvars": "n = 1" },
    links: { "dev/main.tf": "../prod/main.tf" },
    found: { dev: "n=1", prod: "n=2" },
  },
  "a variables file that is linked into the roots": {
    files: { "common.auto.tfvars": "n = 1", "live/a/main.tf": stack("n") },
    links: { "live/a/common.auto.tfvars": "../../common.auto.tfvars" },
    found: { a: "n=1" },
  },
  "templates that are not HCL": {
    files: {
      "app/main.tf": stack("n"),
      "app/prod.tfvars": "n = 1",
      "app/new.tfvars": "{% if big %}\nn = {{ size }}\n{% endif %}\n",
      "starter/main.tf": 'resource "terraform_data" "a" {\n  count = {{ cookiecutter.count }}\n}\n',
    },
    found: { prod: "n=1" },
  },
};

describe("layouts", { concurrency: 2 }, () => {
  for (const [name, { files, links, found }] of Object.entries(LAYOUTS)) {
    test(name, async () => {
      const cwd = repository(files, links);
      assert.deepEqual(await valuesFound(cwd), found);
      assert.equal((await tfgate(["init"], { cwd })).status, 0);
      assert.deepEqual(await valuesFound(cwd), found, "after init");
    });
  }
});

const findingsIn = async (files, args = []) => brief(await check(args, { cwd: repository(files) }));

describe("what only looks like something else is still checked", () => {
  test("a syntax error is no template, even in double braces or beside them in a string", async () => {
    for (const text of ["n = {{ a = 1 }}", 'n = "{{ size }}" x']) {
      const found = await findingsIn({ "app/main.tf": stack("n"), "app/prod.tfvars": text });
      assert.ok(found.includes("error terraform/syntax app/prod.tfvars"), text);
    }
  });

  test("a sample's errors only warn", async () => {
    const files = { "app/main.tf": stack("a", "n"), "app/prod.tfvars": "a = 1\nn = 1" };
    assert.deepEqual(await findingsIn({ ...files, "app/example.tfvars": 'n = "REPLACE_ME"' }), [
      "warning terraform/type app/example.tfvars",
    ]);
  });

  test("a sample's placeholder may fail a validation, but a root called sample is no sample", async () => {
    const main = `${BACKEND}variable "id" {\n  validation {\n    condition = var.id == 1\n    error_message = "No."\n  }\n}\n`;
    const sample = await check([], { cwd: repository({ "app/main.tf": main, "app/example.tfvars": "id = 2" }) });
    const real = await check([], {
      cwd: repository({ "sample-app/main.tf": main, "envs/sample-app.tfvars": "id = 2" }),
    });
    assert.deepEqual([sample.status, real.status], [0, 1]);
  });

  test("two environments that each lack a variable are not merged", async () => {
    const main = { "app/main.tf": stack("a", "b") };
    for (const files of [
      { "app/acme.tfvars": "a = 1", "app/globex.tfvars": "b = 1" },
      { "app/dev.tfvars": "a = 1\nb = 1", "app/prod.tfvars": "a = 1", "app/local.tfvars": "b = 1" },
    ]) {
      assert.equal((await check([], { cwd: repository({ ...main, ...files }) })).summary.errors, 2);
    }
  });

  test("a folder of roots, or one root, gets its values from elsewhere in the repository", async () => {
    const top = repository({ "stacks/web/main.tf": stack("n"), "settings/web/prod.tfvars": "n = []" });
    assert.deepEqual(brief(await check(["stacks"], { cwd: top })), ["error terraform/type settings/web/prod.tfvars"]);
    assert.equal((await check([], { cwd: join(top, "stacks/web") })).status, 1);
  });

  test("a test's input goes to the module that its path names, though others call that, and only warns", async () => {
    const files = {
      "modules/dns/main.tf": variables("n"),
      "modules/vpc/main.tf": variables("n"),
      "app/main.tf": `${BACKEND}module "a" {\n  source = "../modules/dns"\n  n = 1\n}\n`,
      "tests/modules/dns/wrong.tfvars": "n = []",
    };
    const { findings } = await check([], { cwd: repository(files) });
    assert.deepEqual(
      findings
        .filter(({ rule }) => rule === "terraform/type")
        .map(({ severity, environments }) => [severity, environments]),
      [["warning", ["modules/dns/wrong"]]],
    );
  });

  test("a name in a shared file is stray only if no root declares it", async () => {
    const files = { "a/main.tf": stack("x"), "b/main.tf": stack("y"), "envs/prod.tfvars": "x = 1\ny = 2\nz = 3" };
    const { findings } = await check([], { cwd: repository(files) });
    assert.deepEqual(
      findings.map(({ rule, line }) => [rule, line]),
      [["terraform/undeclared-variable", 3]],
    );
  });

  test("a template's folder may lack a declaration, but no other folder may", async () => {
    const main = `${BACKEND}output "a" {\n  value = var.added_later\n}\n`;
    assert.deepEqual(await findingsIn({ "templates/service/main.tf": main, "web/main.tf": main }), [
      "warning terraform/reference templates/service/main.tf",
      "error terraform/reference web/main.tf",
    ]);
  });
});

describe("a module that nothing calls or deploys", () => {
  const main = `variable "names" {
  default = null
}
output "a" {
  value = [length(var.names), file("policy.json"), file("\${path.root}/policy.json")]
}
`;

  test("leaves its defaults and its working folder to the caller", async () =>
    assert.deepEqual(await findingsIn({ "modules/a/main.tf": main }), [
      "warning terraform/expression modules/a/main.tf",
    ]));

  test("must have its own files", async () => {
    const own = `output "a" {\n  value = file("\${path.module}/policy.json")\n}\n`;
    assert.deepEqual(await findingsIn({ "modules/a/main.tf": own }), ["error terraform/expression modules/a/main.tf"]);
  });

  test("must have its own files, even through a local", async () => {
    const own = `locals {\n  file = "\${path.module}/a"\n}\noutput "a" {\n  value = file(local.file)\n}\n`;
    assert.deepEqual(await findingsIn({ "modules/a/main.tf": own }), ["error terraform/expression modules/a/main.tf"]);
  });

  test("is a root once it has a backend", async () =>
    assert.ok((await findingsIn({ "modules/a/main.tf": BACKEND + main })).some((it) => it.startsWith("error"))));
});

describe("a required variable with no value", () => {
  const files = { "app/main.tf": stack("n", "tag"), "app/dev.tfvars": "n = 1", "app/prod.tfvars": "n = 2" };
  const [ERROR, WARNING] = ["error terraform/required-variable app/main.tf", "warning lint/unset-variable app/main.tf"];

  test("is one warning if no environment sets it", async () => assert.deepEqual(await findingsIn(files), [WARNING]));

  test("is an error if a sibling sets it", async () =>
    assert.deepEqual(await findingsIn({ ...files, "app/dev.tfvars": "n = 1\ntag = 1" }), [ERROR]));

  test("is an error if there is no sibling", async () =>
    assert.deepEqual(await findingsIn({ "app/main.tf": files["app/main.tf"], "app/dev.tfvars": "n = 1" }), [ERROR]));

  test("is an error in an empty file", async () =>
    assert.deepEqual(await findingsIn({ ...files, "app/dev.tfvars": "", "app/prod.tfvars": "n = 2\ntag = 1" }), [
      ERROR,
      ERROR,
    ]));

  test("is an error once the environments are declared, and with --first-plan", async () => {
    const settings = 'version = 1\nenvironment "*" {\n  module = "app"\n  var_files = ["app/*.tfvars"]\n}\n';
    assert.deepEqual(await findingsIn({ ...files, "tfgate.hcl": settings }), [ERROR]);
    assert.deepEqual(await findingsIn(files, ["--first-plan"]), [ERROR]);
  });

  for (const [script, text, expected] of [
    [".github/workflows/plan.yml", "env:\n  TF_VAR_tag: 1\n", WARNING],
    ["Makefile", "plan:\n\tterraform plan -var 'tag=$(TAG)'\n", WARNING],
    ["ci/plan.sh", 'terraform plan -var="tag=$1"\n', WARNING],
    ["README.md", "terraform plan -var tag=1\n", ERROR],
    ["app/backend.tfvars", 'bucket = "tag"\n', ERROR],
    ["ci/plan.sh", "# export TF_VAR_tag=1\nexport TF_VAR_tags=1\nterraform plan -var-file=tag=1\n", ERROR],
  ]) {
    test(`with ${JSON.stringify(text)} in ${script}`, async () =>
      assert.deepEqual(await findingsIn({ ...files, "app/dev.tfvars": "n = 1\ntag = 1", [script]: text }), [expected]));
  }

  test("a README speaks for a lone environment, but no script speaks for another root", async () => {
    const lone = {
      "main.tf": stack("n", "tag"),
      "terraform.tfvars": "n = 1",
      "README.md": "terraform plan -var tag=1\n",
    };
    assert.deepEqual(await findingsIn(lone), ["warning lint/unset-variable main.tf"]);
    const other = { "other/main.tf": BACKEND, "other/plan.sh": "terraform plan -var tag=1\n" };
    assert.deepEqual(await findingsIn({ ...files, "app/dev.tfvars": "n = 1\ntag = 1", ...other }), [ERROR]);
  });

  test("a null default that a script sets is unknown too", async () => {
    const main = `${stack("n")}variable "tag" {\n  default = null\n}\noutput "a" {\n  value = "app:\${var.tag}"\n}\n`;
    assert.deepEqual(await findingsIn({ ...files, "app/main.tf": main }), ["error terraform/expression app/main.tf"]);
    assert.deepEqual(await findingsIn({ ...files, "app/main.tf": main, "go.sh": "export TF_VAR_tag=1\n" }), [WARNING]);
  });
});

test("a changed file is checked in the environments that link to it", async () => {
  const files = { "shared/inputs.tf": variables("n"), "web/main.tf": BACKEND, "web/prod.tfvars": 'n = "x"' };
  const settings = 'version = 1\nenvironment "web" {\n  module = "web"\n  var_files = ["web/prod.tfvars"]\n}\n';
  const cwd = repository({ ...files, "tfgate.hcl": settings }, { "web/inputs.tf": "../shared/inputs.tf" });
  assert.deepEqual(brief(await check(["shared/inputs.tf"], { cwd })), ["error terraform/type web/prod.tfvars"]);
});

test("a test's helper module is named, and is no root", async () => {
  const cwd = repository({
    "app/main.tf": BACKEND,
    "app/tests/a.tftest.hcl": 'run "setup" {\n  module {\n    source = "./tests/setup"\n  }\n}\n',
    "app/tests/setup/main.tf": 'output "a" {\n  value = file("seed.json")\n}\n',
  });
  const { findings, summary } = await check([], { cwd });
  assert.deepEqual([findings, summary.gaps], [[], ["1 test fixture not checked (app/tests/setup)"]]);
});

describe("no name or script weakens a mandatory policy from outside the repository", () => {
  const outside = folderWith({
    "small.policy.hcl": `resource_policy "terraform_data" "small" {
  enforcement_level = "mandatory"
  enforce {
    condition = attrs.input == "small"
  }
}
`,
  });
  const main = (value) =>
    `variable "size" {\n  default = "${value}"\n}\nresource "terraform_data" "a" {\n  input = var.size\n}\n`;
  for (const [name, files] of [
    ["a sample", { "app/main.tf": main("small"), "app/prod-template.tfvars": 'size = "large"' }],
    ["a reusable module", { "modules/a/main.tf": main("large") }],
    ["a fixture", { "app/main.tf": BACKEND, "fixtures/a/main.tf": main("large") }],
    ["a script", { "app/main.tf": BACKEND + main(""), "app/prod.tfvars": "", "go.sh": "export TF_VAR_size=small\n" }],
  ]) {
    test(name, async () => {
      const { findings } = await check(["--policy", outside], { cwd: repository(files) });
      assert.ok(findings.some(({ rule, severity }) => rule === "policy/small" && severity === "error"));
    });
  }
});
