// The package's LanguageServer, on the built WebAssembly. tests/editor/ tests what the server says.

import assert from "node:assert/strict";
import { isNative } from "../support/builds.js";
import { wasmTest } from "../support/needs-wasm.js";

const { check, LanguageServer, memoryHost, TfgateError } = isNative ? {} : await import("tfgate");

const files = { "main.tf": 'variable "size" { type = number }' };
const uri = "file:///project/prod.tfvars";

const message = (fields) => JSON.stringify({ jsonrpc: "2.0", ...fields });
const initialize = message({ id: 1, method: "initialize", params: { rootUri: "file:///project", capabilities: {} } });

function open(text) {
  const textDocument = { uri, languageId: "terraform-vars", version: 1, text };
  return message({ method: "textDocument/didOpen", params: { textDocument } });
}

function change(text) {
  const params = { textDocument: { uri, version: 2 }, contentChanges: [{ text }] };
  return message({ method: "textDocument/didChange", params });
}

/** The rules of the diagnostics that the replies give for prod.tfvars. */
function rulesIn(replies) {
  const published = replies.map((reply) => JSON.parse(reply)).find(({ params }) => params?.uri === uri);
  return published.params.diagnostics.map(({ code }) => code);
}

const isInternal = (error) => error instanceof TfgateError && error.kind === "internal";

const brokenHost = () => ({
  ...memoryHost(files),
  async readFile() {
    throw new TypeError("broken");
  },
});

wasmTest("a host needs only the members that read files", async () => {
  const { cwd, env, now, stdoutIsTerminal, readFile, listDir, inspect } = memoryHost(files);
  const host = { cwd, env, now, stdoutIsTerminal, readFile, listDir, inspect };
  const replies = await new LanguageServer().receive(host, [initialize, open('size = "large"')]);
  assert.deepEqual(rulesIn(replies), ["terraform/type"]);
});

wasmTest("calls that overlap are answered in order", async () => {
  const server = new LanguageServer();
  const fastHost = memoryHost(files);
  const slowHost = {
    ...fastHost,
    readFile: (path) => new Promise((resolve) => setImmediate(resolve)).then(() => fastHost.readFile(path)),
  };
  const [opened, changed] = await Promise.all([
    server.receive(slowHost, [initialize, open('size = "large"')]),
    server.receive(fastHost, [change("size = 1")]),
  ]);
  assert.deepEqual(rulesIn(opened), ["terraform/type"]);
  assert.deepEqual(rulesIn(changed), []);
});

wasmTest("after an internal fault every call rejects, and a new server works", async () => {
  const server = new LanguageServer();
  const messages = [initialize, open('size = "large"')];
  await assert.rejects(server.receive(brokenHost(), messages), isInternal);
  await assert.rejects(server.receive(memoryHost(files), [change("size = 1")]), isInternal);
  assert.deepEqual(rulesIn(await new LanguageServer().receive(memoryHost(files), messages)), ["terraform/type"]);
});

wasmTest("a server keeps its documents through a fault in another call", async () => {
  const server = new LanguageServer();
  await server.receive(memoryHost(files), [initialize, open("size = 1")]);
  await assert.rejects(check({ host: brokenHost() }), isInternal);
  assert.deepEqual(rulesIn(await server.receive(memoryHost(files), [change('size = "large"')])), ["terraform/type"]);
});
