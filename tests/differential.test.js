// Random expressions, put to both the real Terraform and tfgate.
//
//     SEED=7 COUNT=5000 TFGATE=target/debug/tfgate node --test tests/differential.test.js

import assert from "node:assert/strict";
import { test } from "node:test";

import { askTerraform, differences, readCases } from "./ask-terraform.js";
import { generateExpressions } from "./generate-expressions.js";

const seed = Number(process.env.SEED ?? 1);
const count = Number(process.env.COUNT ?? 400);

test(`${count} random expressions of seed ${seed} give Terraform's results`, async () => {
  const expressions = generateExpressions(seed, count);
  const results = await askTerraform(expressions);
  const cases = expressions.map((expr, index) => ({ expr, expect: results[index] })).filter(({ expect }) => expect);
  const values = cases.filter(({ expect }) => "value" in expect);
  assert.ok(values.length > count / 3, `Terraform gave only ${values.length} values`);

  const wrong = await differences(cases);
  assert.equal(wrong.length, 0, `${wrong.length} of ${cases.length} differ:\n${wrong.join("\n")}`);
});

test("each kind of difference that was once found stays mended", async () => {
  assert.deepEqual(await differences(readCases(new URL("cases/collections.jsonl", import.meta.url))), []);
});
