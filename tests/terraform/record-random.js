// Usage: [SEED=1] [COUNT=400] node tests/terraform/record-random.js FOLDER
// Writes random expressions with the real Terraform's answers into FOLDER, as cases. `make differential` runs them.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { askTerraform } from "../support/ask-terraform.js";
import { generateExpressions } from "../support/generate-expressions.js";
import { stringifyExactly } from "../support/results.js";

const [folder] = process.argv.slice(2);
const seed = Number(process.env.SEED ?? 1);
const count = Number(process.env.COUNT ?? 400);

const expressions = generateExpressions(seed, count);
const results = await askTerraform(expressions);
const cases = expressions
  .map((expr, index) => ({ id: `random/${seed}/${index}`, expr, expect: results[index] }))
  .filter(({ expect }) => expect);

const values = cases.filter(({ expect }) => "value" in expect);
assert.ok(values.length > count / 3, `Terraform gave only ${values.length} values`);

mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, "random.jsonl"), `${cases.map(stringifyExactly).join("\n")}\n`);
