// What counts as set, what an unknown hides and what `try` cannot: tfgate refuses exactly what `terraform validate` did.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, folderWith } from "../support/run.js";
import { fileOf, readVerdicts, SHARED_FILES } from "./verdicts.js";

const cases = readVerdicts();
const cwd = folderWith({ ...SHARED_FILES, ...Object.fromEntries(cases.map(fileOf)) });
const { findings } = await check([], { cwd });
const errors = findings.filter(({ rule, severity }) => severity === "error" && rule.startsWith("terraform/"));

test("every error lies in the file of a case", () => {
  const files = new Set(cases.map((recorded) => fileOf(recorded)[0]));
  assert.deepEqual(
    errors.filter(({ file }) => !files.has(file)),
    [],
  );
});

for (const recorded of cases) {
  const isRefused = recorded.errors.length > 0;
  test(`${recorded.id} is ${isRefused ? "refused" : "accepted"}`, () => {
    const own = errors.filter(({ file }) => file === fileOf(recorded)[0]).map(({ message }) => message);
    assert.equal(own.length > 0, isRefused, `Terraform: ${recorded.errors}\ntfgate: ${own}`);
  });
}
