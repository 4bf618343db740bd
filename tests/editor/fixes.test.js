// The fixes that findings carry, as the editor offers them. ‸ is the cursor.

import assert from "node:assert/strict";
import { test } from "node:test";
import { applyEdits, Editor } from "../support/editor.js";
import { folderWith } from "../support/run.js";

const VARIABLES = `variable "tier" {
  type    = string
  default = "low"
}
variable "server" {
  type    = object({ name = string, cores = number, public = optional(bool) })
  default = null
}
`;
const REQUIRED = `variable "region" {
  type = string
}
variable "db" {
  type = object({ user = string, ports = tuple([number, bool]), tags = map(string), for = string })
}
`;
const SCHEMA = JSON.stringify({
  format_version: "1.0",
  provider_schemas: {
    "registry.terraform.io/hashicorp/demo": {
      resource_schemas: {
        demo_server: {
          block: {
            attributes: { image: { type: "string", optional: true } },
            block_types: { network: { nesting_mode: "list", block: {} } },
          },
        },
      },
    },
  },
});
const FILES = {
  "variables.tf": VARIABLES,
  "app/variables.tf": VARIABLES,
  "strict/variables.tf": REQUIRED,
};
const WITH_SCHEMA = { "tfgate.hcl": 'version = 1\nschemas = ["schema.json"]\n', "schema.json": SCHEMA };

const WITH_AWS = { "versions.tf": 'terraform {\n  required_providers {\n    aws = { version = "6.46.0" }\n  }\n}\n' };

const block = (header, ...lines) => `${header} {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
const output = (value) => block('output "a"', `value = ${value}`);
const resource = (...lines) => block('resource "terraform_data" "a"', ...lines);
const vpc = (tenancy) => block('resource "aws_vpc" "a"', `instance_tenancy = ${tenancy}`);
const call = (folder, ...lines) => block('module "m"', `source = "./${folder}"`, ...lines);
const policy = (condition) =>
  `input "limit" {\n  default = 1\n}\n${block('plan_policy "a"', `enforce { condition = ${condition} }`)}`;

async function editorOn(t, files) {
  const editor = await Editor.start(folderWith(files));
  t.after(() => editor.quit());
  return editor;
}

async function fixesAt(editor, name, text) {
  const actions = await editor.ask("codeAction", name, text);
  return actions.filter(({ title }) => !title.startsWith("Waive"));
}

async function apply(editor, { edit }) {
  for (const [uri, edits] of Object.entries(edit.changes)) {
    const name = editor.name(uri);
    await editor.show(name, applyEdits(editor.text(name), edits));
  }
}

/** A syntax error would be a diagnostic too, so a file with none has parsed. */
const faults = async (editor) => (await editor.diagnostics()).filter(({ severity }) => severity <= 2);

/** What is misspelt, its file, the text with the slip in «», what was meant, and any other files. */
const RESPELLINGS = [
  ["a variable in a variables file", "x.tfvars", '«tire» = "a"\n', "tier"],
  ["a variable in JSON", "x.tfvars.json", '{"«tire»": "a"}', "tier"],
  ["an optional attribute", "x.tfvars", 'server = { name = "a", cores = 1, «publik» = true }\n', "public"],
  ["a required attribute", "x.tfvars", 'server = { name = "cors", «cors» = 1 }\n', "cores"],
  ["a required attribute in quotes", "x.tfvars", 'server = { name = "a", "«cors»" = 1 }\n', "cores"],
  ["a required attribute in JSON", "x.tfvars.json", '{"server": {"name": "a", "«cors»": 1}}', "cores"],
  [
    "an attribute of a default",
    "main.tf",
    block('variable "a"', "type = object({ cores = number })", "default = { «cors» = 1 }"),
    "cores",
  ],
  [
    "an attribute that reaches a call through a local",
    "main.tf",
    block("locals", 'server = { name = "a", «cors» = 1 }') + call("app", "server = local.server"),
    "cores",
  ],
  ["an argument of a call", "main.tf", call("app", '«tire» = "a"'), "tier"],
  ["a reference", "main.tf", output("«var.servr»[*].name"), "var.server"],
  ["a reference's root", "main.tf", output("«vars.tier»"), "var.tier"],
  ["a reference in JSON", "main.tf.json", '{"output": {"a": {"value": "${«var.tire»}"}}}', "var.tier"],
  ["a built-in reference", "main.tf", output("path.«modul»"), "module"],
  ["an attribute of a value", "main.tf", output("{ name = { nmae = 1 } }.«nmae».nmae"), "name"],
  ["a key of a value", "main.tf", output('{ "full name" = 1 }["«ful name»"]'), "full name"],
  ["a function", "main.tf", output('«uper»("uper")'), "upper"],
  ["a type", "main.tf", block('variable "a"', "type = «array»(string)", "default = []"), "list"],
  ["a kind of block", "main.tf", "«locls» {}\n", "locals"],
  ["an argument of a declaration", "main.tf", block('variable "a"', "«defualt» = 1"), "default"],
  ["an argument of a resource", "main.tf", resource("«inpt» = 1"), "input"],
  ["an ignored attribute", "main.tf", resource('lifecycle { ignore_changes = [«inpt»["a"]] }'), "input"],
  ["a provisioner", "main.tf", resource('provisioner "«local-exe»" { command = "true" }'), "local-exec"],
  ["a resource's type", "main.tf", 'resource "«demo_servr»" "a" {}\n', "demo_server", WITH_SCHEMA],
  ["a nested block", "main.tf", block('resource "demo_server" "a"', "«netwrk» {}"), "network", WITH_SCHEMA],
  [
    "a dynamic block",
    "main.tf",
    block('resource "demo_server" "a"', 'dynamic "«netwrk»" {', "  for_each = [1]", "  content {}", "}"),
    "network",
    WITH_SCHEMA,
  ],
  ["an attribute of a resource", "main.tf", vpc("null") + output("aws_vpc.a.«idd»"), "id", WITH_AWS],
  ["a value that a provider refuses", "main.tf", vpc('"«dedicatd»"'), "dedicated", WITH_AWS],
  [
    "a value in the wrong case in a variables file",
    "terraform.tfvars",
    'tier = "«Dedicated»"\n',
    "dedicated",
    { ...WITH_AWS, "main.tf": vpc("var.tier") },
  ],
  ["a setting", "tfgate.hcl", "version = 1\n«polices» = []\n", "policies", { "tfgate.hcl": "version = 1\n" }],
  ["a block of a policy file", "a.policy.hcl", `«locls» {}\n${policy("true")}`, "locals"],
  ["a root in a policy", "a.policy.hcl", policy("«inpt».limit > 0"), "input"],
  ["a policy's input", "a.policy.hcl", policy("input.«limt» > 0"), "limit"],
  ["a function in a policy", "a.policy.hcl", policy('«uper»("a") == "A"'), "upper"],
];

for (const [what, name, text, meant, files] of RESPELLINGS) {
  test(`a fix respells ${what}`, async (t) => {
    const editor = await editorOn(t, { "variables.tf": VARIABLES, "app/variables.tf": VARIABLES, ...files });
    const fixes = await fixesAt(editor, name, text.replace("«", "‸").replace("»", ""));
    assert.deepEqual(
      fixes.map(({ title, isPreferred, diagnostics }) => [title, isPreferred, diagnostics.length]),
      [[`Change to "${meant}"`, true, 1]],
    );
    await apply(editor, fixes[0]);
    assert.equal(editor.text(name), text.replace(/«.*»/, meant));
    assert.deepEqual(await faults(editor), []);
  });
}

/** What is missing, its file, the text, the fix's title, and the text afterwards. */
const ADDITIONS = [
  [
    "variables to a variables file",
    "strict/x.tfvars",
    "# ‸none yet",
    "Add the 2 required variables",
    '# none yet\nregion = ""\ndb     = { "for" = "", ports = [0, false], tags = {}, user = "" }\n',
  ],
  [
    "a variable to a call",
    "main.tf",
    call("strict", "db = ‸null"),
    'Add the required variable "region"',
    call("strict", "db = null", 'region = ""'),
  ],
  [
    "attributes to an object",
    "x.tfvars",
    "server = {‸}\n",
    "Add the 2 required attributes",
    'server = {\n  cores = 0\n  name  = ""\n}\n',
  ],
  [
    "an attribute to an argument of a call",
    "main.tf",
    call("app", "server = { ‸cores = 1 }"),
    'Add the required attribute "name"',
    call("app", "server = {", "  cores = 1", '  name = ""', "}"),
  ],
  [
    "an attribute to a default",
    "main.tf",
    block('variable "a"', "type = object({ password = string, token = number })", "default = {‸}"),
    "Add the 2 required attributes",
    block(
      'variable "a"',
      "type = object({ password = string, token = number })",
      ...["default = {", '  password = ""', "  token    = 0", "}"],
    ),
  ],
];

for (const [what, name, text, title, result] of ADDITIONS) {
  test(`a fix adds ${what}`, async (t) => {
    const editor = await editorOn(t, FILES);
    const fixes = await fixesAt(editor, name, text);
    assert.deepEqual(
      fixes.map(({ title, isPreferred }) => [title, isPreferred]),
      [[title, false]],
    );
    assert.notDeepEqual(await faults(editor), []);
    await apply(editor, fixes[0]);
    assert.equal(editor.text(name), result);
    assert.deepEqual(await faults(editor), []);
  });
}

test("a variable that several environments lack has a fix for each", async (t) => {
  const main = 'variable "si‸ze" {\n  type = number\n}\n';
  const editor = await editorOn(t, {
    "tfgate.hcl": 'version = 1\nenvironment "*" {\n  var_files = ["envs/*.tfvars"]\n}\n',
    "main.tf": "",
    "envs/dev.tfvars": "",
    "envs/prod.tfvars": "",
  });
  const fixes = await fixesAt(editor, "main.tf", main);
  assert.deepEqual(
    fixes.map(({ title }) => title),
    ["dev", "prod"].map((name) => `Add the required variable "size" in envs/${name}.tfvars`),
  );
  for (const fix of fixes) await apply(editor, fix);
  assert.deepEqual(await faults(editor), []);
});

test("there is no fix where an edit would break the file or miss the fault", async (t) => {
  const editor = await editorOn(t, FILES);
  for (const [name, text] of [
    ["x.tfvars.json", '{"server": {‸"name": "a"}}'],
    ["x.tfvars.json", '{"‸t\\u0069re": "a"}'],
    ["main.tf", output('{ "full name" = 1 }.‸fullname')],
    ["main.tf", block("locals", 'k = "nmaeabc"') + output("{ nameabc = 1 }[‸local.k]")],
    ["main.tf", call("app", "server = { ‸for key, value in { cores = 1 } : key => value }")],
  ]) {
    assert.deepEqual(await fixesAt(editor, name, text), [], text);
    assert.notDeepEqual(await faults(editor), [], text);
    await editor.close(name);
  }
});

test("a fix that would write a secret is not offered", async (t) => {
  const main = (isSensitive) =>
    block('variable "word"', `sensitive = ${isSensitive}`) +
    block("locals", 'keys = jsondecode(file("keys.json"))') +
    output('local.keys["‸open-sesame-4712"]');
  const editor = await editorOn(t, {
    "keys.json": '{"open-sesame-4711": 1}',
    "terraform.tfvars": 'word = "open-sesame-4711"\n',
  });
  const actions = await editor.ask("codeAction", "main.tf", main(true));
  assert.equal((await faults(editor)).length, 1);
  assert.doesNotMatch(JSON.stringify([actions, editor.heard]), /4711/);

  const [{ title }] = await fixesAt(editor, "main.tf", main(false));
  assert.equal(title, 'Change to "open-sesame-4711"');
});
