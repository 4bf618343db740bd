// Completion, hover, hints, definitions and quick fixes. ‸ is the cursor.

import assert from "node:assert/strict";
import { test } from "node:test";
import { applyEdits, Editor } from "../support/editor.js";
import { folderWith } from "../support/run.js";

const VARIABLES = `variable "tier" {
  description = "How much it matters. ![x](http://localhost/x)"
  type        = string
  default     = "low"
  validation {
    condition     = contains(["low", "high-end"], var.tier) && !contains(["banned"], var.tier)
    error_message = "Pick a known tier."
  }
}

variable "servers" {
  type = list(object({
    name   = string
    cores  = number
    public = optional(bool, false)
    disks  = optional(map(object({ kind = string })), {})
  }))
  validation {
    condition = alltrue(flatten([
      for server in var.servers : [for disk in values(server.disks) : contains(["ssd", "hdd"], lower(disk.kind))]
    ]))
    error_message = "Pick a known disk."
  }
}
`;
const call = (inside) => `module "app" {\n  source = "./app"\n  ${inside}\n}\n`;

async function editorOn(t, files = { "variables.tf": VARIABLES }) {
  const editor = await Editor.start(folderWith(files));
  t.after(() => editor.quit());
  return editor;
}

async function offered(editor, name, text) {
  const items = (await editor.ask("completion", name, text)) ?? [];
  return items.map(({ label }) => label).sort();
}

async function completed(editor, name, text, label) {
  const { textEdit } = (await editor.ask("completion", name, text)).find((item) => item.label === label);
  return applyEdits(editor.text(name), [textEdit]);
}

async function fixed(editor, name, text, title) {
  const actions = await editor.ask("codeAction", name, text);
  const action = actions.find((action) => action.title === title);
  assert.ok(action, `no "${title}" among ${actions.map((action) => action.title)}`);
  await editor.show(name, applyEdits(editor.text(name), action.edit.changes[editor.uri(name)]));
  return editor.text(name);
}

const hovered = async (editor, name, text) => (await editor.ask("hover", name, text))?.contents.value;

test("completion offers what may still be set, however much is typed", async (t) => {
  const editor = await editorOn(t);
  for (const [text, labels] of [
    ["‸", ["servers", "tier"]],
    ['tier = "low"\nse‸\n', ["servers"]],
    ['servers = [{ name = "a", ‸ }]', ["cores", "disks", "public"]],
    ['servers = [\n  {\n    co‸\n    name = "a"\n  },\n]\n', ["cores", "disks", "public"]],
    ["servers = [{\n  name =\n  cores = 1\n  ‸\n}]", ["disks", "name", "public"]],
    ["servers = [{ disks = { a = { ‸", ["kind"]],
    ['servers = [\n  {\n    disks = { a = { ‸ } }\ntier = "low"\n', ["kind"]],
    ["tier = ‸", ['"high-end"', '"low"']],
    ['tier = "‸', ['"high-end"', '"low"']],
    ['servers = [{ disks = { a = { kind = "‸" } } }]', ['"hdd"', '"ssd"']],
    ["servers = [{ public = ‸ }]", ["false", "true"]],
    ['servers = [{ name = "‸" }]', []],
    ["# se‸", []],
  ]) {
    assert.deepEqual(await offered(editor, "x.tfvars", text), labels, text);
  }
});

test("a completion replaces the word or the string", async (t) => {
  const editor = await editorOn(t);
  assert.equal(await completed(editor, "x.tfvars", "/* 😀 */ t‸i\n", "tier"), "/* 😀 */ tier = \n");
  assert.equal(await completed(editor, "x.tfvars", "t‸ = 1\n", "tier"), "tier = 1\n");
  assert.equal(await completed(editor, "x.tfvars", 'tier = "h‸i" # x\n', '"high-end"'), 'tier = "high-end" # x\n');
  assert.equal(await completed(editor, "x.tfvars", 'tier = "‸\n', '"low"'), 'tier = "low"\n');
});

test("completion works in module calls and references", async (t) => {
  const editor = await editorOn(t, { "app/variables.tf": VARIABLES, "main.tf": "", "other.tf": 'variable "own" {}' });
  assert.deepEqual(await offered(editor, "main.tf", call("‸")), ["servers", "tier"]);
  assert.deepEqual(await offered(editor, "main.tf", call("servers = [{ name = 1, cores = 1, ‸ }]")), [
    "disks",
    "public",
  ]);
  assert.deepEqual(await offered(editor, "main.tf", call('tier = "‸"')), ['"high-end"', '"low"']);
  assert.deepEqual(await offered(editor, "main.tf", call('tier = "a-${var.‸}"')), ["own"]);
});

test("a pack supplies the variables and the values of a module that is not on disk", async (t) => {
  const editor = await editorOn(t, { "main.tf": "" });
  const rke2 = (inside) => call(inside).replace("./app", "zifeo/rke2/openstack");
  assert.ok((await offered(editor, "main.tf", rke2("servers = [{ ‸ }]"))).includes("flavor_name"));
  assert.ok((await offered(editor, "main.tf", rke2("rules_agent_agent = [{ protocol = ‸ }]"))).includes('"udp"'));
  assert.equal(await editor.ask("definition", "main.tf", rke2("ser‸vers = []")), null);
});

test("completion knows the policy language", async (t) => {
  const editor = await editorOn(t, { "b.policy.hcl": 'input "limit" {}\nlocals {\n  shared = 1\n}\n' });
  const policy = (inside) => offered(editor, "a.policy.hcl", `resource_policy "a" "b" {\n  ${inside}\n}\n`);
  const includes = (labels, ...wanted) =>
    assert.deepEqual(
      wanted.filter((label) => !labels.includes(label)),
      [],
    );
  includes(await offered(editor, "a.policy.hcl", "res‸"), "resource_policy", "input");
  includes(await policy("‸"), "enforce", "operations");
  includes(await policy("enforce {\n    ‸\n  }"), "condition", "error_message");
  includes(await policy('enforcement_level = "‸"'), '"advisory"');
  includes(await policy("operations = [‸]"), '"delete"');
  includes(await policy("filter = !‸"), "attrs", "contains", "getresources");
  assert.deepEqual(await policy("filter = input.‸"), ["limit"]);
  assert.deepEqual(await policy("filter = local.‸\n  locals {\n    own = 1\n  }"), ["own", "shared"]);
  includes(await offered(editor, "a.policytest.hcl", 'resource "a" "b" {\n  ‸\n}\n'), "attrs", "expect_failure");
});

test("hover on a name says what it takes, and its description stays text", async (t) => {
  const editor = await editorOn(t);
  assert.equal(
    await hovered(editor, "x.tfvars", 'ti‸er = "low"'),
    [
      '```hcl\n# var.tier\ntype = string\ndefault = "low"\n```',
      "How much it matters. !\\[x\\](http://localhost/x)",
      'Values: "low", "high-end".',
      "- Pick a known tier.\n",
    ].join("\n\n"),
  );
  const nested = await hovered(editor, "x.tfvars", "servers = [{}, { pub‸lic = true }]");
  assert.match(nested, /# var.servers\[1\].public\ntype = bool\ndefault = false/);
  assert.match(await hovered(editor, "x.tfvars.json", '{"ser‸vers": []}'), /public = optional\(bool\).*Required/s);
});

test("definition leads to the declaration", async (t) => {
  const editor = await editorOn(t, { "app/variables.tf": VARIABLES, "main.tf": "" });
  const target = async (name, text) => {
    const { uri, range } = await editor.ask("definition", name, text);
    return `${editor.name(uri)}:${range.start.line + 1} ${editor.marked(editor.name(uri), range)}`;
  };
  assert.equal(await target("app/x.tfvars", "ti‸er = 1"), 'app/variables.tf:1 variable "tier"');
  assert.equal(await target("main.tf", call("servers = [{ co‸res = 1 }]")), "app/variables.tf:14 number");
  assert.equal(await target("main.tf", "locals {\n  a = 1\n  b = [local.‸a]\n}"), "main.tf:2 a");
});

const COUNTED = `variable "size" {}
locals {
  fixed = [1]
  names = [for n in range(var.size) : "n\${n}"]
}
resource "terraform_data" "node" {
  count = var.size
}
resource "terraform_data" "later" {
  for_each = toset(terraform_data.node[*].id)
}
module "child" {
  source   = "./child"
  for_each = toset(local.names)
  name     = each.key
}
`;

test("hints and hover show the values in the chosen environment", async (t) => {
  const editor = await editorOn(t, {
    "main.tf": COUNTED,
    "child/main.tf": 'variable "name" {}\n',
    "dev.tfvars": "size = 1\n",
    "prod.tfvars": "size = 2\n",
  });
  assert.ok((await editor.hints("main.tf")).includes('resource "terraform_data" "node" «1 instance»'));
  await editor.command("tfgate.choose", "main.tf", "prod");
  assert.deepEqual(await editor.hints("main.tf"), [
    'variable "size" «= 2»',
    'names = [for n in range(var.size) : "n${n}"] «= ["n0", "n1"]»',
    'resource "terraform_data" "node" «2 instances»',
    "count = var.size «= 2»",
    'resource "terraform_data" "later" «an unknown number of instances»',
    'module "child" «2 instances»',
  ]);
  const onLocal = await hovered(editor, "main.tf", COUNTED.replace("local.names", "local.na‸mes"));
  assert.equal(onLocal, '```hcl\nlocal.names = ["n0", "n1"]\n```\n\nIn prod.');
  assert.match(
    await hovered(editor, "main.tf", COUNTED.replace('"node"', '"no‸de"')),
    /terraform_data.node: 2 instances/,
  );
  const inChild = await hovered(editor, "child/main.tf", 'variable "na‸me" {}\n');
  assert.match(inChild, /# module.child\["n1"\]\nvar.name = "n1"/);
  assert.deepEqual(await editor.hints("child/main.tf"), ['variable "name" «differs between instances»']);
});

test("no answer holds a secret", async (t) => {
  const main = `variable "key" {
  sensitive = true
  default   = "SECRET-default"
  validation {
    condition     = contains(["SECRET-choice"], var.key)
    error_message = "not \${nonsensitive(var.key)}"
  }
}
variable "db" {
  type = object({ user = string, password = optional(string, "SECRET-optional") })
}
locals {
  url  = "db://\${var.db.user}:\${var.db.password}@host"
  bare = nonsensitive(var.key)
}
`;
  const values = 'key = "SECRET-given"\ndb = { user = "me", password = "SECRET-named" }\n';
  const editor = await editorOn(t, { "main.tf": main, "x.tfvars": values });
  const answers = [await editor.hints("main.tf")];
  for (const [name, text] of Object.entries({ "main.tf": main, "x.tfvars": values })) {
    for (const { index } of text.matchAll(/key|db|password|url|bare|(?<=")SECRET-given/g)) {
      const marked = `${text.slice(0, index)}‸${text.slice(index)}`;
      for (const feature of ["hover", "completion", "codeAction"])
        answers.push(await editor.ask(feature, name, marked));
    }
  }
  await editor.replace("x.tfvars", "SECRET-given", "SECRET-other");
  await editor.diagnostics();
  await editor.replace("x.tfvars", "SECRET-other", "SECRET-choice");
  const all = JSON.stringify([answers, await editor.command("tfgate.preview", "main.tf"), editor.heard]);
  assert.match(all, /local.url = \(sensitive\)/);
  assert.match(all, /terraform\/validation/);
  assert.doesNotMatch(all, /SECRET/);
});

test("a quick fix corrects a name", async (t) => {
  const editor = await editorOn(t);
  const right =
    'tier = "low"\nservers = [{ disks = { cors = { kind = "ssd" } }, name = "😀", cores = 1, public = true }]\n';
  for (const [meant, typed] of Object.entries({ tier: "ti‸re", public: "pub‸lik", cores: "co‸rs" })) {
    assert.equal(await fixed(editor, "x.tfvars", right.replace(meant, typed), `Change to "${meant}"`), right);
    assert.deepEqual(await editor.diagnostics(), []);
  }
  const output = (value) => `output "a" {\n  value = ${value}\n}\n`;
  assert.equal(await fixed(editor, "main.tf", output("var.ti‸re"), 'Change to "var.tier"'), output("var.tier"));
  assert.equal(await fixed(editor, "main.tf", output('up‸er("uper")'), 'Change to "upper"'), output('upper("uper")'));
  const data = (name) => `resource "terraform_data" "a" {\n  ${name} = 1\n}\n`;
  assert.equal(await fixed(editor, "main.tf", data("in‸pt"), 'Change to "input"'), data("input"));
  assert.equal(await fixed(editor, "a.policy.hcl", "loc‸ls {}", 'Change to "locals"'), "locals {}");
});

test("a quick fix adds what is required", async (t) => {
  const editor = await editorOn(t);
  for (const [text, title, result] of [
    ['tier = "low"‸', 'Add the required variable "servers"', 'tier = "low"\nservers = []\n'],
    ["servers = [{‸}]\n", "Add the 2 required attributes", 'servers = [{\n  cores = 0\n  name  = ""\n}]\n'],
    [
      'servers = [{ name = "‸a" }]',
      'Add the required attribute "cores"',
      'servers = [{\n  name = "a"\n  cores = 0\n}]',
    ],
    [
      'servers = [\r\n  {‸\r\n    name = "a" # first\r\n  },\r\n]\r\n',
      'Add the required attribute "cores"',
      'servers = [\r\n  {\r\n    name = "a" # first\r\n    cores = 0\r\n  },\r\n]\r\n',
    ],
  ]) {
    assert.equal(await fixed(editor, "x.tfvars", text, title), result);
    assert.deepEqual(await editor.diagnostics(), []);
  }
  const caller = await editorOn(t, { "app/variables.tf": VARIABLES });
  const result = await fixed(
    caller,
    "main.tf",
    'module "a‸pp" { source = "./app" }\n',
    'Add the required variable "servers"',
  );
  assert.equal(result, call("servers = []"));
});

test("a quick fix waives a finding, but never an error of Terraform's", async (t) => {
  const editor = await editorOn(t);
  const text = 'servers = [\n  { name = "a", cores = 1, ex‸tra = 1 },\n]\n';
  const result = await fixed(editor, "x.tfvars", text, "Waive lint/unknown-attribute here");
  assert.match(result, /^# tfgate:ignore lint\/unknown-attribute .*\nservers = /);
  assert.deepEqual(await editor.diagnostics(), []);
  assert.deepEqual(await editor.ask("codeAction", "x.tfvars", "servers = ‸1\n"), []);
});
