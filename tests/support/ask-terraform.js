// Asks the real Terraform for the value of expressions.

import { basename } from "node:path";
import { lines, parseExactly } from "./results.js";
import { folderWith, terraform } from "./run.js";

const BATCH = 200;

async function inBatches(items, answer) {
  const answers = [];
  for (let start = 0; start < items.length; start += BATCH) {
    answers.push(...(await answer(items.slice(start, start + BATCH))));
  }
  return answers;
}

/** Terraform's result for each expression at plan time, or `undefined` if it crashes or JSON cannot hold the value. */
export const askTerraform = (expressions) =>
  inBatches(expressions, async (batch) => {
    const cases = batch.map((expr, index) => ({ name: `case_${index}`, expr }));
    const results = await settle(cases);
    return cases.map(({ name }) => results.get(name));
  });

/** A plan gives either every value or some errors, so plan again without the cases that failed. */
async function settle(cases) {
  if (cases.length === 0) return new Map();
  const results = await plan(cases);
  if (results.size > 0) return new Map([...results, ...(await settle(cases.filter(({ name }) => !results.has(name))))]);
  if (cases.length === 1) return results;
  const half = cases.length >> 1;
  return new Map([...(await settle(cases.slice(0, half))), ...(await settle(cases.slice(half)))]);
}

// One file to a case keeps a syntax error from spilling over. jsonencode() carries the value because a saved plan
// may round numbers, and because it is unknown or sensitive when any part of the value is.
const filesOf = ({ name, expr }) => [
  [`${name}.tf`, `locals {\n${name} = ${expr}\n}\n`],
  [
    `${name}.output.tf`,
    `output "${name}" {
      sensitive = true
      value = {
        typed     = local.${name}
        json      = jsonencode([local.${name}])
        sensitive = issensitive(jsonencode([local.${name}]))
      }
    }\n`,
  ],
];

async function plan(cases) {
  const cwd = folderWith(Object.fromEntries(cases.flatMap(filesOf)));
  const planned = await terraform(["plan", "-json", "-input=false", "-lock=false", "-out=plan"], { cwd });
  if (planned.status !== 0) return errorsIn(planned.stdout);
  const shown = await terraform(["show", "-json", "plan"], { cwd });
  const outputs = shown.status === 0 ? JSON.parse(shown.stdout).planned_values.outputs : {};
  return new Map(Object.entries(outputs).map(([name, output]) => [name, resultOf(output)]));
}

function errorsIn(log) {
  const errors = new Map();
  for (const { diagnostic } of lines(log).map((line) => JSON.parse(line))) {
    if (diagnostic?.severity !== "error" || !diagnostic.range) continue;
    const [name, part] = basename(diagnostic.range.filename).split(".");
    if (!errors.get(name)) errors.set(name, part === "output" ? undefined : { error: diagnostic.summary });
  }
  return errors;
}

const resultOf = ({ value, type }) =>
  value ? { value: parseExactly(value.json)[0], type: type[1].typed, sensitive: value.sensitive } : { unknown: true };
