// The files of the built-in providers, which lie beside the WebAssembly and are read when they are needed.

import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { openPage } from "../support/browser.js";
import { isNative } from "../support/builds.js";
import { AWS_FILE, MISSPELT_MESSAGE, MISSPELT_MODULE } from "../support/misspelt.js";
import { wasmTest } from "../support/needs-wasm.js";
import { check as checkOnDisk, folderWith, root, run } from "../support/run.js";

const { check, LanguageServer, load, memoryHost } = isNative ? {} : await import("tfgate");

const files = { "main.tf": MISSPELT_MODULE };
const fileNames = readdirSync(join(root, "providers")).filter((name) => name.endsWith(".provider"));
const contentsOf = (name) => readFileSync(join(root, "providers", name));
const messagesIn = ({ findings }) => findings.map(({ message }) => message).join("\n");

function copyOfPackage() {
  const folder = folderWith();
  for (const name of ["package.json", "bin", "lib", "providers", "wasm"]) {
    cpSync(join(root, "pkg", name), join(folder, name), { recursive: true });
  }
  return folder;
}

test("they take at most 4 MB in all", () => {
  assert.ok(fileNames.includes(AWS_FILE));
  const bytes = fileNames.reduce((sum, name) => sum + contentsOf(name).length, 0);
  assert.ok(bytes <= 4_000_000, `they take ${bytes} bytes`);
});

wasmTest("the package has each of them, and the WebAssembly has none", () => {
  const wasm = readFileSync(join(root, "pkg/wasm/tfgate_bg.wasm"));
  for (const name of fileNames) {
    assert.ok(readFileSync(join(root, "pkg/providers", name)).equals(contentsOf(name)), name);
    assert.ok(!wasm.includes(contentsOf(name).subarray(-32)), name);
  }
});

test("the command line uses them", async () => {
  const report = await checkOnDisk(["."], { cwd: folderWith(files) });
  assert.equal(report.status, 1);
  assert.match(messagesIn(report), MISSPELT_MESSAGE);
});

wasmTest("a missing or damaged file stops the check of a module that needs it, and of no other", async () => {
  const folder = copyOfPackage();
  const file = join(folder, "providers", AWS_FILE);
  const checkWithCopy = (text) =>
    run(process.execPath, [join(folder, "bin/tfgate.js"), "check"], { cwd: folderWith({ "main.tf": text }) });
  for (const [spoil, cause] of [
    [() => writeFileSync(file, contentsOf(AWS_FILE).subarray(0, -1)), /damaged/],
    [() => rmSync(file), /no such file/],
  ]) {
    spoil();
    const { status, stderr } = await checkWithCopy(MISSPELT_MODULE);
    assert.equal(status, 2);
    assert.ok(stderr.includes(AWS_FILE), stderr);
    assert.match(stderr, cause);
    assert.equal((await checkWithCopy('resource "random_pet" "a" {}')).status, 0);
  }

  const api = await import(pathToFileURL(join(folder, "lib/node.js")));
  await assert.rejects(api.check({ files }), { kind: "could-not-check", message: /no such file/ });
});

wasmTest("the API finds them by itself, whatever the host", async () => {
  await load();
  assert.match(messagesIn(await check({ files })), MISSPELT_MESSAGE);
  assert.match(messagesIn(await check({ host: Object.freeze({ ...memoryHost(files) }) })), MISSPELT_MESSAGE);
  await load(readFileSync(join(root, "pkg/wasm/tfgate_bg.wasm")));
  assert.match(messagesIn(await check({ files })), MISSPELT_MESSAGE);
});

wasmTest("load takes their folder as a path or a URL, and they must be there", async () => {
  const folder = folderWith({ [AWS_FILE]: contentsOf(AWS_FILE) });
  for (const providers of [folder, pathToFileURL(folder)]) {
    await load(undefined, { providers });
    assert.match(messagesIn(await check({ files })), MISSPELT_MESSAGE);
  }
  await load(undefined, { providers: folderWith() });
  await assert.rejects(check({ files }), { kind: "could-not-check", message: /no such file/ });
});

wasmTest("a file is read once, when it is first needed, and a failure is not final", async () => {
  const asked = [];
  function providers(name) {
    if (asked.push(name) === 1) throw new TypeError("the network is down");
    return contentsOf(name);
  }
  await load(undefined, { providers });
  await check({ files: { "main.tf": 'resource "terraform_data" "a" {}' } });
  assert.deepEqual(asked, []);

  await assert.rejects(check({ files }), { kind: "could-not-check", message: /the network is down/ });
  for (const report of await Promise.all([check({ files }), check({ files })])) {
    assert.match(messagesIn(report), MISSPELT_MESSAGE);
  }
  const textDocument = { uri: "file:///project/main.tf", languageId: "terraform", version: 1, text: MISSPELT_MODULE };
  const messages = [
    { id: 1, method: "initialize", params: { rootUri: "file:///project", capabilities: {} } },
    { method: "textDocument/didOpen", params: { textDocument } },
  ].map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }));
  const replies = await new LanguageServer().receive(memoryHost(files), messages);
  assert.match(JSON.parse(replies.at(-1)).params.diagnostics[0].message, MISSPELT_MESSAGE);
  assert.deepEqual(asked, [AWS_FILE, AWS_FILE]);
});

wasmTest("in a browser", async (t) => {
  const settings = { bundle: true, write: false, format: "esm", logLevel: "error" };
  const { outputFiles } = await build({ entryPoints: [join(root, "pkg/lib/index.js")], ...settings });
  const served = new Map([
    ["/bundled/app.js", outputFiles[0].text],
    ["/bundled/tfgate.wasm", readFileSync(join(root, "pkg/wasm/tfgate_bg.wasm"))],
    [`/bundled/copied/${AWS_FILE}`, contentsOf(AWS_FILE)],
  ]);
  const server = createServer(({ url }, response) => {
    const body = url.startsWith("/pkg/") ? readFileSync(join(root, url)) : served.get(url);
    response.setHeader("content-type", url.endsWith(".js") ? "text/javascript" : "text/html");
    // As the servers of single-page applications do, it answers any other path with the page.
    response.end(body ?? "<!doctype html><title>An application</title>");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const page = await openPage(t);

  async function checkInPage(script, ...loadArguments) {
    await page.goto(`http://127.0.0.1:${server.address().port}/bundled/`);
    async function work([script, loadArguments, files]) {
      const { check, load } = await import(script);
      if (loadArguments.length > 0) await load(...loadArguments);
      return check({ files });
    }
    return page.evaluate(work, [script, loadArguments, files]);
  }

  await t.test("the package fetches its own", async () => {
    assert.match(messagesIn(await checkInPage("/pkg/lib/index.js")), MISSPELT_MESSAGE);
  });

  await t.test("a bundle says where they are", async () => {
    const report = await checkInPage("/bundled/app.js", "tfgate.wasm", { providers: "copied" });
    assert.match(messagesIn(report), MISSPELT_MESSAGE);
  });

  await t.test("a bundle that has only the WebAssembly works, and warns of what it cannot check", async () => {
    const { findings } = await checkInPage("/bundled/app.js", "tfgate.wasm");
    assert.deepEqual(
      findings.map(({ severity }) => severity),
      ["warning"],
    );
    assert.match(findings[0].message, /hashicorp\/aws/);
    assert.match(findings[0].help, /load\(\)/);
  });
});
