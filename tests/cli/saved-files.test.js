// Files as editors and shells save them. Each gives the clean file's result, or the cause where Terraform refuses it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { tfgateCommand } from "../support/builds.js";
import { Editor } from "../support/editor.js";
import { wasmTest } from "../support/needs-wasm.js";
import { planText } from "../support/policy.js";
import { check, folderWith, terraform, tfgate } from "../support/run.js";

const indented = (value) => `${JSON.stringify(value, null, 2)}\n`;
const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");

const SAVINGS = {
  "with a byte order mark": (text) => `\ufeff${text}`,
  "with CRLF": (text) => text.replaceAll("\n", "\r\n"),
  "with tabs": (text) => text.replace(/^ +/gm, (margin) => "\t".repeat(margin.length)),
  "with no last line break": (text) => text.trimEnd(),
  "as UTF-16LE": utf16,
  "as UTF-16BE": (text) => utf16(text).swap16(),
  "as Latin-1": (text) => Buffer.from(text, "latin1"),
};

const NATIVE_REFUSALS = { "as UTF-16LE": /is UTF-16/, "as UTF-16BE": /is UTF-16/ };
const JSON_REFUSALS = { ...NATIVE_REFUSALS, "with a byte order mark": /byte order mark/ };

const MODULE = {
  "main.tf": `# café
variable "size" {
  validation {
    condition     = var.size < 3
    error_message = "Too large."
  }
}
resource "terraform_data" "a" {
  input = "\${var.size}\${var.zone}"
}
`,
  "zone.tf.json": indented({ variable: { zone: { type: "string", description: "café" } } }),
  "terraform.tfvars": "# café\nsize = 1\nsise = 2\n",
  "zone.auto.tfvars.json": indented({ zone: "a", zome: "café" }),
  ".terraform.lock.hcl": "# café\n",
};

const PROJECT = {
  ...MODULE,
  ".terraform.lock.hcl": '# café\nprovider "example.com/a/cloud" {\n  version = "1.2.3"\n}\n',
  "cloud.tf": `terraform {
  required_providers {
    cloud = { source = "example.com/a/cloud" }
  }
}
provider "cloud" {}
resource "cloud_server" "a" { size = 1 }`,
  "tfgate.hcl": `# café
version  = 1
policies = ["a.policy.hcl"]
schemas  = ["schema.json"]
baseline = "baseline.json"
`,
  "a.policy.hcl": `# café
resource_policy "terraform_data" "input" {
  enforce {
    condition = attrs.input == "x"
  }
}
provider_policy "cloud" "locked" {
  enforce {
    condition = meta.version != "1.2.3"
  }
}
`,
  "a.policytest.hcl": `# café
resource "terraform_data" "good" {
  attrs = { input = "x" }
}
`,
  "schema.json": indented({
    provider_schemas: { "example.com/a/cloud": { resource_schemas: { cloud_server: { block: {} } } } },
  }),
  "baseline.json": indented({
    version: 1,
    findings: [
      {
        file: "terraform.tfvars",
        address: "var.sise",
        rule: "terraform/undeclared-variable",
        severity: "warning",
        outcome: "fail",
      },
    ],
  }),
  "plans/plan.json": indented(JSON.parse(planText("lifecycle-mixed"))),
  "release/settings.tfvars":
    '# café\ntemplate_path = "."\ndeploy_path = "../live"\ndeploy_trigger = "1"\nattemts = 1\n',
};

/** Each kind of file, a command that reads it, and the savings that Terraform refuses. */
const KINDS = [
  ["main.tf", ["check"], NATIVE_REFUSALS],
  ["zone.tf.json", ["check"], JSON_REFUSALS],
  ["terraform.tfvars", ["check"], NATIVE_REFUSALS],
  ["zone.auto.tfvars.json", ["check"], JSON_REFUSALS],
  [".terraform.lock.hcl", ["check"], NATIVE_REFUSALS],
  ["release/settings.tfvars", ["check", "release/settings.tfvars", "--module", "deploy"], NATIVE_REFUSALS],
  ["tfgate.hcl", ["check"]],
  ["a.policy.hcl", ["check"]],
  ["a.policytest.hcl", ["test"]],
  ["schema.json", ["check"]],
  ["baseline.json", ["check"]],
  ["plans/plan.json", ["check", "plans/plan.json"]],
];

const saved = (files, name, saving) => ({ ...files, [name]: SAVINGS[saving](files[name]) });

async function report(args, files) {
  const { stdout, stderr } = await tfgate([...args, "--format=json"], { cwd: folderWith(files) });
  assert.equal(stderr, "");
  return JSON.parse(stdout);
}

const syntaxErrors = ({ findings }) =>
  findings.filter(({ rule }) => rule === "terraform/syntax").map(({ file, message }) => `${file}: ${message}`);

for (const [name, args, refusals = {}] of KINDS) {
  describe(name, () => {
    const clean = report(args, PROJECT);
    for (const saving of Object.keys(SAVINGS)) {
      test(saving, async () => {
        const actual = await report(args, saved(PROJECT, name, saving));
        if (!refusals[saving]) return assert.deepEqual(actual, await clean);
        assert.match(syntaxErrors(actual).join("\n"), new RegExp(`^${name}: .*${refusals[saving].source}.*$`));
      });
    }
  });
}

test("the clean project's result rests on every one of its files", async () => {
  const { findings, summary } = await report(["check"], PROJECT);
  const rules = [
    "lint/unchecked-file",
    "policy/input",
    "policy/locked",
    "terraform/schema",
    "terraform/undeclared-variable",
  ];
  assert.deepEqual(findings.map(({ rule }) => rule).sort(), rules);
  assert.equal(summary.baselined, 1);
});

test("Terraform refuses just those", async () => {
  for (const [name, , refusals] of KINDS.filter(([name]) => name in MODULE)) {
    for (const saving of Object.keys(SAVINGS)) {
      const { stderr } = await terraform(["plan", "-input=false"], { cwd: folderWith(saved(MODULE, name, saving)) });
      assert.equal(stderr.includes("Error"), saving in refusals, `${name} ${saving}: ${stderr}`);
    }
  }
});

wasmTest("the API takes the same bytes", async () => {
  const api = await import("tfgate");
  for (const [name, args] of KINDS.filter(([, args]) => args.join() === "check")) {
    for (const saving of Object.keys(SAVINGS)) {
      const files = saved(PROJECT, name, saving);
      assert.deepEqual((await api.check({ files })).findings, (await report(args, files)).findings, name + saving);
    }
  }
});

describe("in the editor", () => {
  /** It shows a file decoded, however that is saved. */
  async function diagnostics(files, open, shown = PROJECT[open]) {
    const editor = await Editor.start(folderWith(files));
    await editor.show(open, shown);
    const all = await editor.diagnostics();
    await editor.quit();
    return all.map(({ file, range, message }) => `${file}:${range.start.line}:${range.start.character} ${message}`);
  }

  test("the files around an open one are read as on the command line", async () => {
    const clean = await diagnostics(PROJECT, "cloud.tf");
    for (const saving of Object.keys(SAVINGS)) {
      const readable = KINDS.filter(([, , refusals]) => !refusals?.[saving]);
      const files = readable.reduce((files, [name]) => saved(files, name, saving), PROJECT);
      assert.deepEqual(await diagnostics(files, "cloud.tf"), clean, saving);
    }
  });

  test("an open file is refused for how it is saved", async () => {
    const name = "terraform.tfvars";
    const all = await diagnostics(saved(PROJECT, name, "as UTF-16LE"), name, SAVINGS["with CRLF"](PROJECT[name]));
    assert.match(all.join("\n"), /^terraform.tfvars:0:0 this file is UTF-16/m);
  });

  test("a byte order mark is a column only if the editor keeps it", async () => {
    const files = { "main.tf": "", "a.tfvars": "\ufeffa = 1" };
    assert.match((await diagnostics(files, "a.tfvars", "a = 1"))[0], /^a.tfvars:0:0 /);
    assert.match((await diagnostics(files, "a.tfvars", "\ufeffa = 1"))[0], /^a.tfvars:0:1 /);
  });
});

describe("a damaged file is refused with its cause", () => {
  const latin1 = SAVINGS["as Latin-1"];
  const appended = Buffer.concat([Buffer.from("size = 1\n"), Buffer.from('password = "hunter2!"\r\n', "utf16le")]);
  for (const [what, name, contents, cause] of [
    ["Latin-1 in a string", "terraform.tfvars", latin1('size = "é"'), /not UTF-8/],
    ["Latin-1 in a heredoc", "terraform.tfvars", latin1("size = <<E\né\nE\n"), /not UTF-8/],
    ["Latin-1 in a name", "terraform.tfvars", latin1("sizé = 1"), /not UTF-8/],
    ["Latin-1 in a label", "more.tf", latin1('terraform {\n  provider_meta "é" {}\n}'), /not UTF-8/],
    ["UTF-16 added to UTF-8", "terraform.tfvars", appended, /UTF-16/],
    ["two byte order marks", "terraform.tfvars", "\ufeff\ufeffsize = 1", /two byte order marks/],
    ["a merge conflict in the lock file", ".terraform.lock.hcl", "<<<<<<< HEAD\n", /conflict/],
  ]) {
    test(what, async () => {
      const cwd = folderWith({ ...MODULE, [name]: contents });
      assert.match((await terraform(["plan", "-input=false"], { cwd })).stderr, /Error/);
      const { status, stdout } = await tfgate(["check"], { cwd });
      assert.equal(status, 1);
      assert.match(stdout, cause);
      assert.doesNotMatch(stdout.replace(/\\u0000|␀/g, ""), /hunter/);
    });
  }

  test("but a replacement character of its own is no damage", async () => {
    const contents = Buffer.concat([latin1("# é\n"), Buffer.from('locals {\n  a = "\ufffd"\n}')]);
    assert.deepEqual(syntaxErrors(await report(["check"], { ...MODULE, "more.tf": contents })), []);
  });
});

describe("what Terraform printed through setup-terraform's wrapper", () => {
  const wrapped = (json) =>
    `[command]/bin/terraform-bin x -json\n${json}\n::debug::stdout: ${json}\n::set-output name=a::0\n`;
  for (const [name, args] of KINDS.filter(([name]) => ["schema.json", "plans/plan.json"].includes(name))) {
    test(name, async () => {
      const files = { ...PROJECT, [name]: wrapped(JSON.stringify(JSON.parse(PROJECT[name]))) };
      assert.deepEqual(await report(args, files), await report(args, PROJECT));
    });
  }
});

test("a plan on standard input is read however it is saved", async () => {
  const clean = await check(["-"], { stdin: planText("lifecycle-mixed") });
  for (const [saving, save] of Object.entries(SAVINGS)) {
    assert.deepEqual(await check(["-"], { stdin: save(PROJECT["plans/plan.json"]) }), clean, saving);
  }
});

test("a plan that is printed with spaces around its colons has the same secrets", async () => {
  const stdin = planText("hiding-places");
  const spaced = indented(JSON.parse(stdin)).replace(/^( *"\w+"):/gm, "$1 :");
  assert.deepEqual(await check(["-"], { stdin: spaced }), await check(["-"], { stdin }));
});

test("a binary plan, and a variables file with another ending, are told how to be passed", async () => {
  const cwd = folderWith({ ...MODULE, "prod.tfvars.txt": "size = 5\n" });
  await terraform(["plan", "-out=tfplan"], { cwd });
  assert.match((await tfgate(["check", "tfplan"], { cwd })).stderr, /binary plan.*\n.*terraform show -json/);
  assert.match((await tfgate(["check", "prod.tfvars.txt"], { cwd })).stderr, /--var-file/);
  assert.equal((await check(["--var-file", "prod.tfvars.txt"], { cwd })).verdict, "fail");
});

for (const form of ["NFC", "NFD"]) {
  test(`paths may have spaces and accents in ${form}`, async () => {
    const [folder, name] = ["mon café", "prod été"].map((text) => text.normalize(form));
    const file = `${folder}/${name}.tfvars`;
    const cwd = folderWith({ [`${folder}/main.tf`]: MODULE["main.tf"].split("resource")[0], [file]: "size = 5" });
    const files = async (...args) => (await check(args, { cwd })).findings.map((finding) => finding.file);
    assert.deepEqual([await files(file), await files(), await files("--env", "prod été")], [[file], [file], [file]]);
    await tfgate(["init"], { cwd });
    assert.deepEqual(await files(), [file], readFileSync(join(cwd, "tfgate.hcl"), "utf8"));
    rmSync(join(cwd, "tfgate.hcl"));

    const editor = await Editor.start(cwd);
    await editor.show(file);
    assert.equal((await editor.diagnostics())[0].file, file);
    await editor.quit();
  });
}

test("a reader that leaves early changes no exit status", async () => {
  const cwd = folderWith({ ...MODULE, "terraform.tfvars": "size = 5" });
  const [program, ...first] = tfgateCommand();
  for (const [args, expected] of [
    [["check"], 1],
    [["rules", "--format=markdown"], 0],
    [["eval", "range(1000)"], 0],
  ]) {
    const child = spawn(program, [...first, ...args], { cwd });
    child.stdout.destroy();
    const [[status], stderr] = await Promise.all([once(child, "close"), text(child.stderr)]);
    assert.deepEqual([status, stderr], [expected, ""], args[0]);
  }
});
