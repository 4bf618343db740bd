// Random expressions, put to both the real Terraform and tfgate.
//
//     SEED=7 COUNT=5000 TFGATE=target/debug/tfgate node --test tests/terraform/differential.test.js

import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";

import { askTerraform, inBatches } from "../support/ask-terraform.js";
import { generateExpressions } from "../support/generate-expressions.js";
import { agreesInMarks, lines, parseExactly, stringifyExactly } from "../support/results.js";
import { folderWith, run, tfgate } from "../support/run.js";

const seed = Number(process.env.SEED ?? 1);
const count = Number(process.env.COUNT ?? 400);

/** tfgate's result for each expression. TFGATE names a binary to use in place of the npm command line. */
const askTfgate = (expressions) =>
  inBatches(expressions, async (batch) => {
    const [args, options] = [["eval", "--format", "json", "--", ...batch], { cwd: folderWith() }];
    const binary = process.env.TFGATE;
    const { stdout, stderr } = await (binary ? run(resolve(binary), args, options) : tfgate(args, options));
    if (lines(stdout).length !== batch.length) throw new Error(`some results are missing: ${stderr}`);
    return lines(stdout).map(parseExactly);
  });

/** One paragraph for each `{ expr, expect }` that tfgate gets wrong, shortest first. */
async function differences(cases) {
  const results = await askTfgate(cases.map(({ expr }) => expr));
  return cases
    .map((each, index) => ({ ...each, got: results[index] }))
    .filter(({ expect, got }) => !agreesInMarks(expect, got))
    .sort((a, b) => a.expr.length - b.expr.length)
    .map(({ expr, expect, got }) => `${expr}\n  want ${stringifyExactly(expect)}\n  got  ${stringifyExactly(got)}`);
}

test(`${count} random expressions of seed ${seed} give Terraform's results`, async () => {
  const expressions = generateExpressions(seed, count);
  const results = await askTerraform(expressions);
  const cases = expressions.map((expr, index) => ({ expr, expect: results[index] })).filter(({ expect }) => expect);
  const values = cases.filter(({ expect }) => "value" in expect);
  assert.ok(values.length > count / 3, `Terraform gave only ${values.length} values`);

  const wrong = await differences(cases);
  assert.equal(wrong.length, 0, `${wrong.length} of ${cases.length} differ:\n${wrong.join("\n")}`);
});
