// No file of tests is left where nothing runs it.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { root } from "../support/run.js";

const read = (path) => readFileSync(join(root, path), "utf8");
const files = readdirSync(join(root, "tests"), { recursive: true }).map((name) => `tests/${name}`);

test("a file that declares JavaScript tests is named NAME.test.js, which is what make test runs", () => {
  const declaresTests = (file) => /^import .*\b(test|describe|it)\b.* from "node:test";$/m.test(read(file));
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
