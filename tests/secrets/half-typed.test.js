// While a sensitive variable's declaration has a fault, its value stays hidden.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Editor } from "../support/editor.js";
import { folderWith, tfgate } from "../support/run.js";

const WHOLE = `variable "pin" {
  description = <<-EOT
    A "pin".
  EOT
  type      = string
  default   = "CANARY"
  sensitive = true
}
`;
const USES = 'locals {\n  copy = lower(var.pin)\n}\nresource "any_thing" "a" {\n  name = var.pin\n}\n';
const PLAIN = 'variable "pin" {\n}\n';

const prefixes = [...WHOLE].map((_, at) => WHOLE.slice(0, at));
const deletions = [...WHOLE].map((_, at) => WHOLE.slice(0, at) + WHOLE.slice(at + 1));
const mistakes = [
  WHOLE.replace("true", "tru"),
  WHOLE.replace("true", '"yes"'),
  WHOLE.replace("  EOT\n", ""),
  WHOLE.replace("  sensitive", "}\n  sensitive").slice(0, -2),
  WHOLE.replace("  sensitive", "  sensitive = false\n  sensitive"),
  PLAIN + WHOLE,
  // These two parse, since the next declaration closes what was left open.
  `${WHOLE.replace("  EOT\n", "")}variable "next" {\n  description = <<-EOT\n  EOT\n}\n`,
  `${WHOLE.replace("  sensitive", "  /*\n  sensitive")}variable "next" {\n  /* A note. */\n}\n`,
  `variable "other" {\n${WHOLE}`,
];
const TEXTS = [...new Set([WHOLE, ...prefixes, ...deletions, ...mistakes])];

const folder = (more) => folderWith({ "main.tf": USES, "terraform.tfvars": 'pin = "CANARY"\n', ...more });
const LEAK = /C?ANARY|CNARY|CAARY|CANRY|CANAY|CANAR/i;

async function assertPreviewHides(cwd, what) {
  const { stdout, stderr } = await tfgate(["preview"], { cwd });
  assert.doesNotMatch(stdout + stderr, LEAK, what);
}

test("no prefix of the declaration and no slip in it shows the value in a preview or its errors", async () => {
  const cwd = folder();
  for (const text of TEXTS) {
    writeFileSync(join(cwd, "variables.tf"), text);
    await assertPreviewHides(cwd, text);
  }
});

test("nor in hints, hovers and diagnostics", async () => {
  const editor = await Editor.start(folder({ "variables.tf": WHOLE }));
  for (const text of TEXTS) {
    await editor.show("variables.tf", text);
    const hover = await editor.ask("hover", "main.tf", USES.replace("var.pin", "var.p‸in"));
    const hints = [...(await editor.hints("main.tf")), ...(await editor.hints("variables.tf"))];
    const messages = (await editor.diagnostics()).map(({ message }) => message);
    const labels = hints.map((hint) => hint.slice(hint.indexOf("«")));
    assert.doesNotMatch(JSON.stringify([hover, labels, messages]), LEAK, text);
  }
  await editor.quit();
});

test("a fault in a second declaration or an override hides it too", async () => {
  for (const [name, text] of [
    ["z.tf", 'variable "pin" {\n  sensitive = true\n}\n'],
    ["override.tf", 'variable "pin" {\n  sensitiv = true\n}\n'],
    ["override.tf", 'variable "pin {\n  sensitive = true\n}\n'],
    ["override.tf.json", '{"variable": {"pin": {"sensitive": tru'],
  ]) {
    await assertPreviewHides(folder({ "variables.tf": PLAIN, [name]: text }), text);
  }
});

test("so does a fault in a child module's variable, or in an output", async () => {
  const child = `variable "pin" {\n  sensitive = tru\n}\n${USES}`;
  const call = 'module "a" {\n  source = "./a"\n  pin = "CANARY"\n}\n';
  await assertPreviewHides(folderWith({ "main.tf": call, "a/main.tf": child }));
  await assertPreviewHides(folderWith({ "main.tf": 'output "a" {\n  value = "CANARY"\n\n  sensitive = tru\n}\n' }));
});

test("a fault in another file hides nothing", async () => {
  const { stdout } = await tfgate(["preview"], {
    cwd: folder({ "variables.tf": PLAIN, "z.tf": "locals {\n  a = \n" }),
  });
  assert.match(stdout, /pin = "CANARY"/);
});
