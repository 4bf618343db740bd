// The process around the core: its output streams, and what a fault does to the exit status.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { everyCommand, tfgateCommand } from "../support/builds.js";
import { wasmTest } from "../support/needs-wasm.js";
import { folderWith, root, run } from "../support/run.js";

const { version } = JSON.parse(readFileSync(join(root, "pkg/package.json"), "utf8"));

for (const [name, command] of Object.entries(everyCommand())) {
  const [program, ...args] = [...command, "--version"];
  describe(`the ${name} command line`, () => {
    test("has the package's version", async () => {
      assert.deepEqual(await run(program, args), { status: 0, stdout: `tfgate ${version}\n`, stderr: "" });
    });

    test("takes a closed pipe quietly", async () => {
      const child = spawn(program, args);
      child.stdout.destroy();
      const [[status], stderr] = await Promise.all([once(child, "close"), text(child.stderr)]);
      assert.deepEqual({ status, stderr }, { status: 0, stderr: "" });
    });

    test("exits 2 when the disk is full", { skip: !existsSync("/dev/full") }, async () => {
      const { status, stderr } = await run("sh", ["-c", '"$@" >/dev/full', "sh", program, ...args]);
      assert.equal(status, 2);
      assert.match(stderr, /cannot write the output/);
    });
  });
}

/** Runs a script that has `main` and `NodeHost` in scope. */
function runScript(script, options) {
  const imports = 'import { main } from "./pkg/lib/cli.js"; import { NodeHost } from "./pkg/lib/node-host.js";';
  return run(process.execPath, ["--input-type=module", "--eval", imports + script], options);
}

for (const [fault, write] of Object.entries({
  "an exception": "() => { throw new TypeError('broken') }",
  "a rejection": "async () => { throw new TypeError('broken') }",
  "a stack overflow": "function again() { again() }",
  "a promise that never settles": "() => new Promise(() => {})",
})) {
  wasmTest(`${fault} is an internal fault`, async () => {
    const { status, stderr } = await runScript(`NodeHost.prototype.write = ${write}; main(["--version"]);`);
    assert.equal(status, 2);
    assert.match(stderr, /^error: internal fault \(.+\n$/);
  });
}

wasmTest("the Node host loses nothing through non-blocking pipes", async () => {
  const stdin = "0123456789".repeat(500_000);
  const { status, stdout } = await runScript(
    `process.stdin; process.stdout; // Opening these streams makes their pipes non-blocking.
     const host = new NodeHost(), reader = host.readStdin(), bytes = new Uint8Array(${stdin.length + 1});
     let end = 0;
     for (let count; (count = reader.read(bytes.subarray(end))); ) end += count;
     await host.write("out", bytes.subarray(0, end));
     process.exit(0);`,
    { stdin },
  );
  assert.equal(status, 0);
  assert.ok(stdout === stdin, `${stdout.length} of ${stdin.length} bytes came back`);
});

wasmTest("the Node host describes files and folders", async () => {
  const { NodeHost } = await import("../../pkg/lib/node-host.js");
  const host = new NodeHost();
  const folder = folderWith({ "inner/main.tf": "12345" }).replaceAll("\\", "/");
  assert.deepEqual(host.listDir(folder), [{ name: "inner", kind: "directory" }]);
  assert.deepEqual(host.inspect(`${folder}/inner/../inner/main.tf`), {
    kind: "file",
    size: 5,
    realPath: `${folder}/inner/main.tf`,
  });
  assert.throws(() => host.readFile(`${folder}/missing`), { code: "ENOENT" });
});

wasmTest("a plan is read once", async () => {
  const { status, stdout } = await runScript(
    `const { readFile } = NodeHost.prototype;
    NodeHost.prototype.readFile = (path) => (console.log("reading " + path), readFile(path));
    main(["check", "examples/rke2/plan.json"]);`,
  );
  assert.equal(status, 0);
  assert.equal(stdout.match(/^reading .*plan\.json$/gm).length, 1);
});

test("a report never takes the place of a pipe or a device", async () => {
  const cwd = folderWith({ "main.tf": "" });
  await run("mkfifo", ["pipe"], { cwd });
  for (const option of ["--output=json=pipe", "--write-baseline=pipe", "--output=json=/dev/fd/3"]) {
    const script = ['"$@" 3>log', "sh", ...tfgateCommand(), "check", option];
    const { status, stderr } = await run("sh", ["-c", ...script], { cwd });
    assert.equal(status, 2);
    assert.match(stderr, /it is a device or a pipe/);
  }
  assert.ok(statSync(join(cwd, "pipe")).isFIFO());
});
