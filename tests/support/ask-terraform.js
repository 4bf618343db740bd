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
export const askTerraform = (expressions, program) =>
  inBatches(expressions, async (batch) => {
    const cases = batch.map((expr, index) => ({ name: `case_${index}`, expr }));
    const results = await settle(cases, program);
    return cases.map(({ name }) => results.get(name));
  });

/** A plan gives either every value or some errors, so plan again without the cases that failed. */
async function settle(cases, program) {
  if (cases.length === 0) return new Map();
  const results = await plan(cases, program);
  if (results.size === 0 && cases.length === 1) return results;
  const half = cases.length >> 1;
  const groups =
    results.size > 0 ? [cases.filter(({ name }) => !results.has(name))] : [cases.slice(0, half), cases.slice(half)];
  for (const group of groups) {
    for (const [name, result] of await settle(group, program)) results.set(name, result);
  }
  return results;
}

// One file to a case keeps a syntax error from spilling over. jsonencode() carries the value because a saved plan
// may round numbers, and because it is unknown or sensitive when any part of the value is. The resource shows which
// in releases that have no issensitive().
const filesOf = ({ name, expr }) => [
  [`${name}.tf`, `locals {\n${name} = ${expr}\n}\n`],
  [
    `${name}.output.tf`,
    `output "${name}" {
      sensitive = true
      value = {
        typed = local.${name}
        json  = jsonencode([local.${name}])
      }
    }
    resource "terraform_data" "${name}" {
      input = jsonencode([local.${name}])
    }\n`,
  ],
];

async function plan(cases, program) {
  const options = { cwd: folderWith(Object.fromEntries(cases.flatMap(filesOf))), program };
  const planned = await terraform(["plan", "-json", "-input=false", "-lock=false", "-out=plan"], options);
  if (planned.status !== 0) return errorsIn(planned.stdout);
  const shown = await terraform(["show", "-json", "plan"], options);
  if (shown.status !== 0) return new Map();
  const { planned_values, resource_changes } = JSON.parse(shown.stdout);
  const resultOfResource = ({ name, change }) => resultOf(planned_values.outputs[name], change.after_sensitive);
  return new Map(resource_changes.map((resource) => [resource.name, resultOfResource(resource)]));
}

function errorsIn(log) {
  const errors = new Map();
  for (const line of lines(log).filter((line) => line.startsWith("{"))) {
    const { diagnostic } = JSON.parse(line);
    if (diagnostic?.severity !== "error" || !diagnostic.range) continue;
    const [name, part] = basename(diagnostic.range.filename).split(".");
    if (!errors.get(name)) errors.set(name, part === "output" ? undefined : { error: diagnostic.summary });
  }
  return errors;
}

function resultOf({ value, type }, sensitivity) {
  if (value?.json === undefined) return { unknown: true };
  return { value: parseExactly(value.json)[0], type: type[1].typed, sensitive: sensitivity.input === true };
}
