// Asks the real Terraform for the value of expressions, and compares tfgate's answers with its own.
//
//     node tests/ask-terraform.js tests/cases/expressions.jsonl
//
// records the "expect" of each {"id", "expr"} line again. A result is {"value", "type", "sensitive"},
// {"unknown": true} or {"error"}.

import { readFileSync, writeFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";

import { folderWith, run, terraform, tfgate } from "./support.js";

const BATCH = 200;
const HIDDEN = "(sensitive)";

/** As JSON.parse, but a number becomes `{ "#digits": text }`, so that none of them is lost. */
export const parseExactly = (json) =>
  JSON.parse(json.replace(/("(?:[^"\\]|\\.)*")|-?\d[\d.eE+-]*/g, (token, text) => text ?? `{"#digits":"${token}"}`));

/** The reverse, in ASCII, so that no editor can change a string's Unicode form. */
export const stringifyExactly = (value) =>
  JSON.stringify(value)
    .replace(/\{"#digits":"([^"]+)"\}/g, "$1")
    .replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

const lines = (text) => text.split("\n").filter(Boolean);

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

/** tfgate's result for each expression. TFGATE names a binary to use in place of the npm command line. */
export const askTfgate = (expressions) =>
  inBatches(expressions, async (batch) => {
    const [args, options] = [["eval", "--format", "json", "--", ...batch], { cwd: folderWith() }];
    const binary = process.env.TFGATE;
    const { stdout, stderr } = await (binary ? run(resolve(binary), args, options) : tfgate(args, options));
    if (lines(stdout).length !== batch.length) throw new Error(`some results are missing: ${stderr}`);
    return lines(stdout).map(parseExactly);
  });

/** Whether tfgate's result is Terraform's, apart from an error's wording and what it hides of a sensitive value. */
export function agrees(want, got) {
  if ("error" in want || "error" in got) return "error" in want && "error" in got;
  if (want.unknown || got.unknown) return want.unknown === got.unknown;
  // Terraform forgets the type of a null output.
  const sameType = want.value === null || isDeepStrictEqual(want.type, got.type);
  const same = (a, b) =>
    a && b && typeof a === "object" && typeof b === "object"
      ? Object.keys({ ...a, ...b }).every((key) => key in a && key in b && same(a[key], b[key]))
      : a === b || (want.sensitive && b === HIDDEN);
  return sameType && want.sensitive === got.sensitive && same(want.value, got.value);
}

/** One paragraph for each `{ expr, expect }` that tfgate gets wrong, shortest first. */
export async function differences(cases) {
  const results = await askTfgate(cases.map(({ expr }) => expr));
  return cases
    .map((each, index) => ({ ...each, got: results[index] }))
    .filter(({ expect, got }) => !agrees(expect, got))
    .sort((a, b) => a.expr.length - b.expr.length)
    .map(({ expr, expect, got }) => `${expr}\n  want ${stringifyExactly(expect)}\n  got  ${stringifyExactly(got)}`);
}

export const readCases = (path) => lines(readFileSync(path, "utf8")).map(parseExactly);

/** Lines whose result is unchanged are kept as they are. */
async function record(path) {
  const [old, cases] = [lines(readFileSync(path, "utf8")), readCases(path)];
  const results = await askTerraform(cases.map(({ expr }) => expr));
  const recorded = cases.map((each, index) => {
    const expect = results[index];
    if (!expect) throw new Error(`Terraform gives no result for ${each.id}`);
    return isDeepStrictEqual(expect, each.expect) ? old[index] : stringifyExactly({ ...each, expect });
  });
  writeFileSync(path, `${recorded.join("\n")}\n`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const path of process.argv.slice(2)) await record(path);
}
