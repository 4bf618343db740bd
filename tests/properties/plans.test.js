// A plan that is cut short, at any byte, is never taken for a plan.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { tfgateInProcess } from "../support/in-process.js";
import { planText } from "../support/policy.js";
import { cases, randomFrom, seed } from "../support/random.js";
import { folderWith, root } from "../support/run.js";

const { below, pick } = randomFrom(seed);
const cwd = folderWith();
const check = (stdin) => tfgateInProcess(["check", "-"], { cwd, stdin });
const folders = readdirSync(join(root, "tests/plans"), { withFileTypes: true }).filter((entry) => entry.isDirectory());

/** Each ends with the plan's last brace. */
const ENCODINGS = [
  (plan) => Buffer.from(plan),
  (plan) => Buffer.from(`\ufeff${plan}`),
  (plan) => Buffer.from(`\ufeff${plan}`, "utf16le"),
  (plan) => Buffer.from(JSON.stringify(JSON.parse(plan), null, 2)),
  (plan) => Buffer.from(`[command]terraform show -json\n${plan}`),
];

async function assertRefused(bytes, length, name) {
  const { status, stdout, stderr } = await check(bytes.subarray(0, length));
  assert.deepEqual([status, stdout], [2, ""], `${name}, cut at ${length} of ${bytes.length}`);
  assert.match(stderr, /^error: cannot check standard input/);
}

test("a passing plan is refused at every cut", async () => {
  const plan = Buffer.from(planText("destroy-all").trimEnd());
  for (let length = 0; length < plan.length; length++) await assertRefused(plan, length, "destroy-all");
  assert.equal((await check(plan)).status, 0);
});

test("so is any plan, however it was saved", async () => {
  for (const { name } of folders) {
    const saved = ENCODINGS.map((encode) => encode(planText(name).trimEnd()));
    for (let tried = 0; tried < cases(1 / folders.length); tried++) {
      const bytes = pick(saved);
      await assertRefused(bytes, pick([below(bytes.length), bytes.length - 1 - below(100)]), name);
    }
    assert.notEqual((await check(pick(saved))).status, 2, name);
  }
});
