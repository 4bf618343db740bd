// The language server's diagnostics, commands and life cycle.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Editor } from "../support/editor.js";
import { check, folderWith, root, tfgate } from "../support/run.js";

const EXAMPLE = join(root, "examples/rke2");
const SIZED = `variable "size" {
  type = number
  validation {
    condition     = var.size < 10
    error_message = "Too big."
  }
}
resource "terraform_data" "node" {
  count = var.size
}
`;
const POLICY = `resource_policy "terraform_data" "has-input" {
  enforce {
    condition     = try(attrs.input, null) == "yes"
    error_message = "say yes"
  }
}
`;
const PROJECT = {
  "tfgate.hcl": 'version = 1\nenvironment "*" {\n  module    = "app"\n  var_files = ["envs/*.tfvars"]\n}\n',
  "app/main.tf": SIZED,
  "envs/dev.tfvars": "size = 1\n",
  "envs/prod.tfvars": "size = 30\n",
};

async function editorOn(t, files, options) {
  const editor = await Editor.start(typeof files === "string" ? files : folderWith(files), options);
  t.after(async () => assert.equal(await editor.quit(), 0));
  return editor;
}

const brief = async (editor) => (await editor.diagnostics()).map(({ file, code, marks }) => `${file} ${code} ${marks}`);

test("it reports what check does", async (t) => {
  const editor = await editorOn(t, EXAMPLE);
  await editor.show("faulty.tfvars");
  const { findings } = await check(["faulty.tfvars"], { cwd: EXAMPLE });
  const expected = findings.map(({ file, line, end_line, column, rule, severity, message, help, related = [] }) => [
    [file, line - 1, end_line > line ? 0 : column - 1, rule, ["error", "warning", "note"].indexOf(severity) + 1],
    help ? `${message}\nhelp: ${help}` : message,
    related.map(({ file, line }) => [file, line - 1]),
  ]);
  const actual = (await editor.diagnostics()).map(
    ({ file, range, code, severity, message, relatedInformation = [] }) => [
      [file, range.start.line, range.start.character, code, severity],
      message,
      relatedInformation.map(({ location }) => [editor.name(location.uri), location.range.start.line]),
    ],
  );
  assert.ok(expected.length > 2);
  assert.deepEqual(actual.sort(), expected.sort());
});

test("it merges environments as check does", async (t) => {
  const names = [..."abcdefghijkl"];
  const editor = await editorOn(t, {
    ...Object.fromEntries(names.map((name) => [`envs/${name}.tfvars`, name === "l" ? "size = 1\n" : ""])),
    "tfgate.hcl": PROJECT["tfgate.hcl"],
    "app/main.tf": `${SIZED}output "a" {\n  value = local.nowhere\n}\n`,
  });
  await editor.show("app/main.tf");
  // Each environment's help for the variable names its own file, so the merged finding has none.
  const expected = [
    ["var.size is required, and has no value", "in a, b, c, d, e, f, g, h, i, j and 1 more"],
    ["local.nowhere is not declared in this module", "in a, b, c, d, e, f, g, h, i, j and 2 more"],
  ];
  assert.deepEqual(
    (await editor.diagnostics()).map(({ message }) => message.split("\n")),
    expected,
  );
  const { stdout } = await tfgate(["check"], { cwd: editor.folder });
  const lines = [...stdout.matchAll(/^(?:error\[.*?\]| *= note| *= help): (.*)$/gm)].map(([, text]) => text);
  assert.deepEqual(lines, expected.flat());
});

test("it follows unsaved text across files, and forgets it on closing", async (t) => {
  const editor = await editorOn(t, { "main.tf": SIZED, "a b é.tfvars": "size = 5\n" });
  await editor.show("a b é.tfvars");
  assert.deepEqual(await brief(editor), []);
  await editor.show("main.tf", SIZED.replace("< 10", "< 3"));
  assert.deepEqual(await brief(editor), ["a b é.tfvars terraform/validation 5"]);
  await editor.close("main.tf");
  assert.deepEqual(await brief(editor), []);
});

test("a file that is not on disk yet is part of its module", async (t) => {
  const editor = await editorOn(t, { "main.tf": 'output "a" {\n  value = local.b\n}\n' });
  await editor.show("main.tf");
  assert.deepEqual(await brief(editor), ["main.tf terraform/reference local.b"]);
  await editor.show("locals.tf", "locals {\n  b = 1\n}\n");
  assert.deepEqual(await brief(editor), []);
  await editor.show("new/a.policy.hcl", 'plan_policy "a" {\n  enforce { conditon = true }\n}\n');
  assert.ok((await editor.diagnostics()).some(({ marks }) => marks === "conditon"));
});

test("positions count UTF-16 units, in edits and in diagnostics", async (t) => {
  const editor = await editorOn(t, { "main.tf": 'variable "a" {\n  type = map(number)\n}\n' });
  await editor.show("x.tfvars", '# 😀\r\na = { "😀é😀" = 1, b = 2 }\r\n');
  await editor.replace("x.tfvars", "2", '"𝒳"');
  assert.deepEqual(await brief(editor), ['x.tfvars terraform/type "𝒳"']);
});

test("a carriage return alone ends a line, as the protocol says", async (t) => {
  const editor = await editorOn(t, { "main.tf": SIZED });
  await editor.show("x.tfvars", "/* a\rb */\nsize = 1\n");
  const [start, end] = [7, 8].map((character) => ({ line: 2, character }));
  await editor.notify("textDocument/didChange", {
    textDocument: { uri: editor.uri("x.tfvars"), version: 9 },
    contentChanges: [{ range: { start, end }, text: "11" }],
  });
  const { range } = (await editor.diagnostics()).find(({ code }) => code === "terraform/validation");
  assert.deepEqual(range, { start, end: { line: 2, character: 9 } });
});

test("a fault in a whole list marks only its first line", async (t) => {
  const editor = await editorOn(t, { "main.tf": SIZED });
  await editor.show("x.tfvars", "size = [\r\n  1,\r\n]\r\n");
  assert.deepEqual(await brief(editor), ["x.tfvars terraform/type size = ["]);
  await editor.show("x.tfvars", "size = [1,\n  2]\n");
  assert.deepEqual(await brief(editor), ["x.tfvars terraform/type [1,"]);
});

test("an editor that prefers plain text gets no Markdown", async (t) => {
  const plain = ["plaintext"];
  const textDocument = {
    hover: { contentFormat: plain },
    completion: { completionItem: { documentationFormat: plain } },
  };
  const files = { "main.tf": 'variable "a_b" {\n  description = "*c* in C:\\\\d"\n}\n' };
  const editor = await editorOn(t, files, { capabilities: { textDocument } });
  const { contents } = await editor.ask("hover", "x.tfvars", "a_‸b = 1\n");
  assert.deepEqual(contents, { kind: "plaintext", value: "# var.a_b\ntype = any\n\n*c* in C:\\d\n\nRequired." });
  assert.deepEqual((await editor.ask("completion", "x.tfvars", "a‸"))[0].documentation, contents);
});

test("a half-typed file still has its other faults", async (t) => {
  const editor = await editorOn(t, { "main.tf": `${SIZED}variable "tags" {}\n` });
  await editor.show("x.tfvars", "tags = [\nsize = 11\n");
  assert.deepEqual(await brief(editor), ["x.tfvars terraform/syntax [", "x.tfvars terraform/validation 11"]);
});

test("every prefix of a file gets answers", async (t) => {
  const editor = await editorOn(t, { "main.tf": 'variable "a" {\n  type = list(object({ b = string }))\n}\n' });
  const texts = { "x.tfvars": 'a = [{ "b" = <<E\né${1}\nE\n}, { b = "😀" }]', "y.tf": 'module "m" { a = var.a[0] }' };
  for (const [name, text] of Object.entries(texts)) {
    for (const [end] of [...text].entries()) {
      const typed = `${[...text].slice(0, end).join("")}‸`;
      for (const feature of ["completion", "hover", "definition", "codeAction"]) await editor.ask(feature, name, typed);
    }
    await editor.show(name, "");
  }
  assert.deepEqual(await brief(editor), ['main.tf terraform/required-variable variable "a"']);
});

test("it watches files, and follows a change on disk", async (t) => {
  const capabilities = {
    workspace: { didChangeWatchedFiles: { dynamicRegistration: true }, inlayHint: { refreshSupport: true } },
  };
  const editor = await editorOn(t, { "main.tf": SIZED, "x.tfvars": "size = 5\n" }, { capabilities });
  await editor.show("x.tfvars");
  assert.deepEqual(await brief(editor), []);
  writeFileSync(join(editor.folder, "main.tf"), SIZED.replace("< 10", "< 3"));
  await editor.notify("workspace/didChangeWatchedFiles", { changes: [{ uri: editor.uri("main.tf"), type: 2 }] });
  assert.deepEqual(await brief(editor), ["x.tfvars terraform/validation 5"]);
  const asked = editor.heard.map(({ method }) => method);
  assert.ok(asked.includes("client/registerCapability") && asked.includes("workspace/inlayHint/refresh"));
});

test("a module is checked in all its environments until one is chosen", async (t) => {
  const editor = await editorOn(t, PROJECT);
  await editor.show("app/main.tf");
  assert.deepEqual(
    (await editor.diagnostics()).map(({ message }) => message.split("\n").at(-1)),
    ["in prod"],
  );
  const all = { all: ["dev", "prod"], checked: ["dev", "prod"], chosen: null, shown: "dev" };
  assert.deepEqual(await editor.command("tfgate.environments", "app/main.tf"), all);

  const initializationOptions = await editor.command("tfgate.choose", "app/main.tf", "dev");
  assert.deepEqual(await brief(editor), []);
  const next = await editorOn(t, editor.folder, { initializationOptions });
  assert.equal((await next.command("tfgate.environments", "app/main.tf")).chosen, "dev");

  await editor.command("tfgate.choose", "app/main.tf", null);
  assert.deepEqual(await brief(editor), ["envs/prod.tfvars terraform/validation 30"]);
});

test("each folder of a workspace has its own project, declared or found", async (t) => {
  const one = Object.entries(PROJECT).map(([name, text]) => [`one/${name}`, text]);
  const files = { ...Object.fromEntries(one), "two/main.tf": SIZED, "two/vars/big.tfvars": "size = 40\n" };
  const editor = await editorOn(t, files, { roots: ["one"] });
  const event = { added: [{ name: "two", uri: editor.uri("two") }], removed: [] };
  await editor.notify("workspace/didChangeWorkspaceFolders", { event });
  await editor.show("one/envs/prod.tfvars");
  await editor.show("two/vars/big.tfvars");
  const expected = ["one/envs/prod.tfvars terraform/validation 30", "two/vars/big.tfvars terraform/validation 40"];
  assert.deepEqual(await brief(editor), expected);
});

test("a broken tfgate.hcl, a broken policy and a limit are diagnostics", async (t) => {
  const editor = await editorOn(t, { ...PROJECT, "p/a.policy.hcl": POLICY.replace("enforce {", "enforse {") });
  await editor.show("envs/dev.tfvars");
  await editor.show("tfgate.hcl", `polices = ["p"]\n${PROJECT["tfgate.hcl"]}`);
  assert.deepEqual(await brief(editor), ["envs/dev.tfvars could-not-check ", "tfgate.hcl could-not-check polices"]);
  await editor.replace("tfgate.hcl", "polices", "policies");
  assert.ok((await brief(editor)).includes("p/a.policy.hcl could-not-check enforse"));
  await editor.replace("tfgate.hcl", 'policies = ["p"]', "");
  assert.deepEqual(await brief(editor), ["envs/prod.tfvars terraform/validation 30"]);
  await editor.show("envs/dev.tfvars", `size = ${"[".repeat(1000)}`);
  assert.match((await editor.diagnostics()).find(({ file }) => file === "envs/dev.tfvars").message, /limit|deep/);
});

test("policies and their tests are checked as they are typed, and the tests run", async (t) => {
  const mock = 'resource "terraform_data" "a" {\n  attrs = { input = "yes" }\n}\n';
  const editor = await editorOn(t, { "a.policy.hcl": POLICY, "a.policytest.hcl": mock });
  await editor.show("a.policy.hcl", POLICY.replace("attrs", "atrs"));
  assert.deepEqual(await brief(editor), ["a.policy.hcl could-not-check atrs.input"]);
  await editor.replace("a.policy.hcl", "atrs", "attrs");
  const [{ command }] = await editor.request("textDocument/codeLens", {
    textDocument: { uri: editor.uri("a.policy.hcl") },
  });
  assert.match((await editor.request("workspace/executeCommand", command)).text, /1 passed/);

  await editor.replace("a.policy.hcl", '"yes"', '"no"');
  assert.equal((await editor.request("workspace/executeCommand", command)).blocks, true);
  assert.deepEqual(await brief(editor), ['a.policytest.hcl test/expectation resource "terraform_data" "a"']);
  await editor.show("a.policytest.hcl");
  await editor.replace("a.policytest.hcl", '"yes"', '"no"');
  assert.deepEqual(await brief(editor), []);
});

test("the preview is that of the command line", async (t) => {
  const editor = await editorOn(t, EXAMPLE);
  const { stdout } = await tfgate(["preview", "good.tfvars"], { cwd: EXAMPLE });
  assert.match(stdout, /^Resources$/m);
  assert.equal((await editor.command("tfgate.preview", "good.tfvars")).text, stdout);
});

test("a plan's findings go on the lines of its source", async (t) => {
  const read = (name) => readFileSync(join(root, "tests/plans/aws-joins", name), "utf8");
  const editor = await editorOn(t, {
    "tfgate.hcl": 'version = 1\npolicies = ["policy"]\n',
    "policy/a.policy.hcl": read("policy/guardrails.policy.hcl"),
    "app/main.tf": read("main.tf"),
    "app/store/main.tf": read("store/main.tf"),
    "out/plan.json": read("plan.json"),
  });
  const { findings } = await check(["out/plan.json", "--module", "app"], { cwd: editor.folder });
  await editor.command("tfgate.checkPlan", "out/plan.json", editor.uri("app/main.tf"));
  const places = (await editor.diagnostics()).map(({ file, range }) => `${file}:${range.start.line + 1}`);
  assert.deepEqual(places.sort(), findings.map(({ file, line }) => `${file}:${line}`).sort());
  assert.match(places[0], /^app\/.*\.tf:/);
  await assert.rejects(editor.command("tfgate.checkPlan", "tfgate.hcl"), /holds tfgate's settings/);
});

test("what a command found in unsaved text goes with that text", async (t) => {
  const editor = await editorOn(t, { "main.tf": "locals {}\n" });
  await editor.show("main.tf");
  await editor.replace("main.tf", "}", "");
  await editor.command("tfgate.checkPlan", "main.tf");
  await editor.close("main.tf");
  assert.deepEqual(await editor.diagnostics(), []);
});

const framed = (...messages) =>
  messages
    .map((message) => (typeof message === "string" ? message : JSON.stringify({ jsonrpc: "2.0", ...message })))
    .map((text) => `Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`)
    .join("");

async function exchange(...messages) {
  const { status, stdout } = await tfgate(["lsp"], { stdin: framed(...messages) });
  return {
    status,
    replies: stdout
      .split(/Content-Length: \d+\r\n\r\n/)
      .slice(1)
      .map((text) => JSON.parse(text)),
  };
}

test("a change that another supersedes is not checked", async () => {
  const uri = `file://${folderWith({ "main.tf": SIZED })}/x.tfvars`;
  const change = (version) => ({
    method: "textDocument/didChange",
    params: { textDocument: { uri, version }, contentChanges: [{ text: `size = ${version}` }] },
  });
  const { replies } = await exchange(
    { id: 1, method: "initialize", params: {} },
    { method: "textDocument/didOpen", params: { textDocument: { uri, languageId: "hcl", version: 1, text: "" } } },
    ...[20, 21, 22].map(change),
  );
  assert.deepEqual(
    replies.slice(1).map(({ params }) => [params.version, params.diagnostics.length]),
    [[22, 1]],
  );
});

test("a bad message is refused, and the server goes on", async () => {
  const { status, replies } = await exchange(
    { id: 1, method: "textDocument/hover", params: {} },
    { id: 2, method: "initialize", params: {} },
    "{",
    "[]",
    { id: 6, method: "initialize", params: {} },
    { id: 7, method: "textDocument/hover", params: { textDocument: { uri: "untitled:1" } } },
    { method: "$/cancelRequest", params: { id: 7 } },
    { id: 3, method: "textDocument/hover", params: { position: "here" } },
    { id: "four", method: "textDocument/rename", params: {} },
    { id: 5, method: "textDocument/hover", params: { textDocument: { uri: "untitled:1" } } },
    { method: "exit" },
  );
  const codes = replies.map(({ id, error }) => `${id} ${error?.code ?? "ok"}`);
  assert.deepEqual(codes, [
    "1 -32002",
    "2 ok",
    "null -32700",
    "null -32600",
    "6 -32600",
    "7 -32800",
    "3 -32602",
    "four -32601",
    "5 ok",
  ]);
  assert.equal(status, 1, "it was not shut down first");
  assert.equal((await tfgate(["lsp"], { stdin: "hello\r\n\r\n" })).status, 2);
});
