// No file of tests is left where nothing runs it, and none runs an old build.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { root } from "../support/run.js";

const read = (path) => readFileSync(join(root, path), "utf8");
const files = readdirSync(join(root, "tests"), { recursive: true }).map((name) => `tests/${name}`);

test("a file that declares JavaScript tests is named NAME.test.js, which is what make test runs", () => {
  const declaresTests = (file) => /^import \{.*\} from "(node:test|.*\/needs-wasm\.js)";$/m.test(read(file));
  const suites = files.filter((file) => /\.[cm]?[jt]s$/.test(file) && declaresTests(file));
  assert.deepEqual(
    suites,
    files.filter((file) => file.endsWith(".test.js")),
  );
});

test("a Rust file is a [[test]] of Cargo.toml, or a module of the main.rs beside it", () => {
  const isTarget = (file) => read("Cargo.toml").includes(`path = "${file}"`);
  function isModule(file) {
    const main = join(dirname(file), "main.rs");
    return isTarget(main) && read(main).includes(`mod ${basename(file, ".rs")};`);
  }
  assert.deepEqual(
    files.filter((file) => file.endsWith(".rs") && !isTarget(file) && !isModule(file)),
    [],
  );
});

test("only builds.js reads NATIVE, and only a suite that may be skipped names a built file", () => {
  const suites = files.filter((file) => file.endsWith(".test.js") && file !== "tests/repository/layout.test.js");
  for (const file of suites) {
    const text = read(file);
    assert.ok(!/env\.NATIVE|target\/debug/.test(text), `${file} must get its build from builds.js`);
    if (/["/]pkg\/(bin|lib|wasm)|www\/dist|import\("tfgate"\)|from "tfgate"/.test(text)) {
      assert.ok(text.includes("needs-wasm.js"), `${file} uses the npm package, so it must import needs-wasm.js`);
    }
  }
});
