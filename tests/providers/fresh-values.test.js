// Asks the real AWS provider about values that it was not asked while it was learnt. For another run:
//
//     SEED=7 CASES=5000 node --test tests/providers/fresh-values.test.js

import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cases, randomFrom, seed } from "../support/random.js";
import { check, folderWith, root, terraform } from "../support/run.js";

const VERSIONS = `terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "6.46.0" }
  }
}
resource "terraform_data" "other" {}
`;

/** The provider panics when these have a wrong or an unknown value. */
const CRASHING_TYPES = /^aws_dynamodb_(table|global_secondary_index)$/;

const { below, chance, pick } = randomFrom(seed);
const characters = (alphabet, length) => Array.from({ length }, () => pick([...alphabet])).join("");
const word = () => characters("abcdefghijklmnopqrstuvwxyz", 2 + below(9));
const digits = (length) => characters("0123456789", length);
const region = () => pick(["us-east-1", "ap-southeast-4", "us-gov-west-1", "eusc-de-east-1", ""]);
const address = () => [10, below(256), pick([0, below(300)]), pick([0, below(256)])].join(".");

const TEXTS = [
  word,
  () => `${word()}${pick([..."-_./: @+=$"])}${pick([word(), word().toUpperCase(), digits(2)])}`,
  () => characters("abcXYZ019", pick([1, 2, 3, 32, 33, 63, 64, 65, 128, 129, 255, 256, 257])),
  () =>
    `arn:${pick(["aws", "aws-cn"])}:${pick(["iam", "kms", "s3"])}:${region()}:${pick([digits(12), "aws", ""])}:${word()}`,
  () => `${address()}${pick(["", "/8", "/16", "/24", "/32", "/40"])}`,
  () => `${pick(["https", "s3", "http"])}://${word()}.example/${word()}`,
  () => JSON.stringify(pick([{ [word()]: [1, null] }, [word()]])),
  () => `20${digits(2)}-0${below(10)}-1${below(10)}T0${below(10)}:30:00${pick(["Z", "+02:00", ""])}`,
  () => pick([digits(12), digits(3), `${digits(2)}m`, region(), "*", "", " ", "é"]),
];

/** A text with one small change, or none. */
function varied(text) {
  const at = below(text.length + 1);
  const inserted = text.slice(0, at) + pick([..."-_. aZ9"]) + text.slice(at);
  return pick([text, text, text.toLowerCase(), text.toUpperCase(), text.slice(1), inserted]);
}

/** Attributes that hold a string or a number, in types that need no nested block. */
function attributesOf(schemas) {
  const attributes = [];
  for (const [type, { block }] of Object.entries(schemas)) {
    const required = Object.keys(block.attributes).filter((name) => block.attributes[name].required);
    const needsBlock = Object.values(block.block_types ?? {}).some((nested) => nested.min_items);
    const isPlain = (name) => ["string", "number"].includes(block.attributes[name].type);
    if (needsBlock || !required.every(isPlain) || CRASHING_TYPES.test(type)) continue;
    for (const [name, attribute] of Object.entries(block.attributes)) {
      if (!isPlain(name) || !(attribute.required || attribute.optional) || ["id", "region"].includes(name)) continue;
      attributes.push({
        type,
        name,
        isNumber: attribute.type === "number",
        others: required.filter((it) => it !== name),
      });
    }
  }
  return attributes;
}

/** The value is on the second line. Whatever else is required is unknown. */
function render({ type, name, others, value }, position) {
  const literal = JSON.stringify(value).replaceAll("${", () => "$${");
  const unknowns = others.map((other) => `  ${other} = terraform_data.other.id\n`).join("");
  return `resource "${type}" "case${position}" {\n  ${name} = ${literal}\n${unknowns}}\n`;
}

/** The provider's errors for each case. Each has a file, since Terraform reads a file again for every error in it. */
async function validate(cwd, chosen) {
  for (const [position, one] of chosen.entries()) writeFileSync(join(cwd, `${position}.tf`), render(one, position));
  const { diagnostics } = JSON.parse((await terraform(["validate", "-json"], { cwd })).stdout);
  const errors = chosen.map(() => []);
  for (const { severity, range, summary, detail } of diagnostics) {
    if (severity !== "error") continue;
    assert.doesNotMatch(summary, /Plugin did not respond|Request cancelled|Plugin error/, detail);
    errors[Number.parseInt(range.filename, 10)].push({ line: range.start.line, text: `${summary}: ${detail}` });
  }
  return errors;
}

/** A value that a message lists or bounds, if there is one. Random texts would hardly ever hit those. */
function valueNear(message, isNumber) {
  const listed = message.match(/(?:one of:?|Values:) \[(.*)\]/)?.[1].match(/[^" ]+/g);
  if (listed) return isNumber ? Number(pick(listed)) : varied(pick(listed));
  const numbers = message.split(/, got|: "/)[0].match(/\b\d{1,4}\b/g);
  if (!numbers || chance(0.3)) return undefined;
  const number = Number(pick(numbers)) + below(3) - 1;
  return isNumber ? number : characters(pick(["a", "aé", "a1-"]), Math.max(number, 0));
}

test("no fresh value that the provider accepts is refused, and most that it refuses are", async () => {
  const cwd = folderWith({ "versions.tf": VERSIONS });
  const init = await terraform(["init", `-plugin-dir=${join(root, ".tools/env/plugins")}`], { cwd });
  assert.equal(init.status, 0, init.stderr);
  const { provider_schemas } = JSON.parse((await terraform(["providers", "schema", "-json"], { cwd })).stdout);
  const attributes = attributesOf(
    Object.values(provider_schemas).find((it) => it.resource_schemas?.aws_vpc).resource_schemas,
  );

  // The first round finds attributes that have a rule, and the second tries several values on each.
  const surveyed = Array.from({ length: cases() }, () => pick(attributes));
  const junk = surveyed.map((it) => ({ ...it, value: it.isNumber ? -987654 : `?${"x ".repeat(1500)}` }));
  const chosen = [];
  for (const [position, errors] of (await validate(cwd, junk)).entries()) {
    rmSync(join(cwd, `${position}.tf`));
    const attribute = surveyed[position];
    const messages = errors.filter(({ line }) => line === 2);
    for (let count = 0; messages.length > 0 && count < 4; count++) {
      const random = attribute.isNumber ? pick([0, -1, 0.5, below(100), below(100000)]) : varied(pick(TEXTS)());
      chosen.push({ ...attribute, value: valueNear(pick(messages).text, attribute.isNumber) ?? random });
    }
  }

  const verdicts = await validate(cwd, chosen);
  const { findings } = await check([], { cwd });
  const refusedByUs = new Set();
  for (const { severity, rule, file, line } of findings) {
    if (severity === "error" && rule.startsWith("terraform/") && line === 2) refusedByUs.add(Number.parseInt(file, 10));
  }

  const wronglyRefused = [...refusedByUs].filter((position) => verdicts[position].length === 0);
  assert.deepEqual(
    wronglyRefused.map((position) => render(chosen[position], position)),
    [],
  );
  const refused = [...verdicts.keys()].filter((position) => verdicts[position].some(({ line }) => line === 2));
  const accepted = verdicts.filter((errors) => errors.length === 0);
  const caught = refused.filter((position) => refusedByUs.has(position));
  const figures = `${accepted.length} accepted; ${caught.length} of ${refused.length} refusals caught`;
  console.log(figures);
  assert.ok(accepted.length > chosen.length / 10 && caught.length > 0.85 * refused.length, figures);
});
