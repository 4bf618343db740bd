// What tfgate adds to Terraform's verdict on variables: exact places, warnings, and patience with unset values.
// The verdicts themselves are in cases/modules.jsonl.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { check, folderWith, markedText } from "../support/run.js";

const POOLS = `variable "pools" {
  type = map(object({
    size    = number
    version = optional(string)
    zones   = optional(list(string), [])
  }))
}
`;

/** The report on a module and a variables file. Each place gains the text that it marks. */
async function checkValues(values, { module = POOLS, file = "a.tfvars" } = {}) {
  const cwd = folderWith({ "main.tf": module, [file]: values });
  const { status, findings } = await check([file], { cwd });
  const withText = (place) => ({ ...place, text: markedText(place, cwd), related: place.related?.map(withText) });
  return { status, findings: findings.map(withText) };
}

const brief = ({ severity, rule, file, line, text }) => `${severity} ${rule} at ${file}:${line} ${text}`;

describe("an error points at the very element", () => {
  test("for each of several faults in one value", async () => {
    const { status, findings } = await checkValues(`pools = {
      a = { size = "big" }
      b = { size = 1, zones = ["é", ["two"]] }
      c = { zones = [] }
    }`);
    assert.equal(status, 1);
    assert.deepEqual(findings.map(brief), [
      'error terraform/type at a.tfvars:2 "big"',
      'error terraform/type at a.tfvars:3 ["two"]',
      "error terraform/type at a.tfvars:4 { zones = [] }",
    ]);
    assert.deepEqual(
      findings.map(({ address }) => address),
      ['var.pools["a"].size', 'var.pools["b"].zones[1]', 'var.pools["c"]'],
    );
    assert.deepEqual(
      findings[0].related.map(({ file, line, text }) => [file, line, text]),
      [["main.tf", 3, "number"]],
    );
  });

  test("in JSON", async () => {
    const values = JSON.stringify({ pools: { a: { size: 1 }, b: { size: true } } }, null, 2);
    const { findings } = await checkValues(values, { file: "a.tfvars.json" });
    assert.deepEqual(findings.map(brief), ["error terraform/type at a.tfvars.json:7 true"]);
  });

  test("when a validation fails, with the rule as a second place", async () => {
    const module = `variable "disk" {
      type = object({ name = string, size = number })
      validation {
        condition     = var.disk.size >= 10
        error_message = "\${var.disk.name} is too small."
      }
    }`;
    const { findings } = await checkValues('disk = {\n  name = "data"\n  size = 4\n}\n', { module });
    assert.deepEqual(findings.map(brief), ["error terraform/validation at a.tfvars:3 4"]);
    assert.equal(findings[0].message, "data is too small.");
    assert.deepEqual(
      findings[0].related.map(({ text }) => text),
      ["var.disk.size >= 10"],
    );
  });

  test("when a condition compares two inputs, at the one that it names first", async () => {
    const module = `variable "min" {}
    variable "max" {
      validation {
        condition     = var.max >= var.min
        error_message = "Less than min."
      }
    }`;
    const { findings } = await checkValues("min = 5\nmax = 2\n", { module });
    assert.deepEqual(findings.map(brief), ["error terraform/validation at a.tfvars:2 2"]);
  });

  test("when a required attribute is misspelt, once", async () => {
    const { findings } = await checkValues("pools = { a = { szie = 1 } }");
    assert.deepEqual(
      findings.map(({ rule }) => rule),
      ["terraform/type"],
    );
    assert.match(findings[0].message, /"size"/);
    assert.match(findings[0].help, /"szie"/);
  });
});

describe("what Terraform accepts silently is a warning", () => {
  async function onlyWarning(values) {
    const { status, findings } = await checkValues(values);
    assert.deepEqual([status, findings.length], [0, 1]);
    return findings[0];
  }

  test("a misspelt optional attribute", async () => {
    const warning = await onlyWarning('pools = {\n  a = { size = 1, zone = ["a"] }\n}');
    assert.equal(brief(warning), "warning lint/unknown-attribute at a.tfvars:2 zone");
    assert.equal(warning.help, 'did you mean "zones"?');
  });

  test("an attribute like no other, with no guess", async () => {
    const warning = await onlyWarning('pools = { a = { size = 1, colour = "red" } }');
    assert.equal(brief(warning), "warning lint/unknown-attribute at a.tfvars:1 colour");
    assert.equal(warning.help, undefined);
  });

  test("a key that is set twice", async () => {
    const warning = await onlyWarning('pools = {\n  a = { size = 1 }\n  "a" = { size = 2 }\n}');
    assert.equal(brief(warning), 'warning lint/duplicate-key at a.tfvars:3 "a"');
    assert.deepEqual(
      warning.related.map(({ line, text }) => [line, text]),
      [[2, "a"]],
    );
  });

  test("a number that changes as it becomes a string", async () => {
    const warning = await onlyWarning("pools = { a = { size = 1, version = 1.30 } }");
    assert.equal(brief(warning), "warning lint/number-as-string at a.tfvars:1 1.30");
    assert.match(warning.message, /becomes "1\.3"/);
    assert.match(warning.help, /"1\.30"/);
  });

  test("a misspelt variable", async () => {
    const module = 'variable "region" { default = "north" }';
    const { status, findings } = await checkValues('regoin = "south"', { module });
    assert.deepEqual(
      [status, ...findings.map(brief)],
      [0, "warning terraform/undeclared-variable at a.tfvars:1 regoin"],
    );
    assert.equal(findings[0].help, 'did you mean "region"?');
  });

  test("but not a number that keeps its digits, stays a number or is quoted", async () => {
    const values = 'pools = { a = { size = 1.50, version = 1.31 }, b = { size = 1, version = "1.30" } }';
    assert.deepEqual(await checkValues(values), { status: 0, findings: [] });
  });
});

describe("a required variable with no value", () => {
  const cwd = folderWith({ "main.tf": 'variable "name" {}\nvariable "region" {}\nvariable "db_password" {}\n' });
  const required = (...names) => names.map((name) => `terraform/required-variable var.${name}`);
  const [name, region] = ["-var=name=a", "-var=region=b"];

  for (const [title, args, status, expected, gaps] of [
    ["is one warning when no values are given", [], 0, ["lint/no-values"], ["3 variables with no value"]],
    ["is an error when others are given", [name], 1, required("region"), ["1 variable with no value"]],
    ["is only counted when it is a secret", [name, region], 0, [], ["1 variable with no value"]],
    ["is an error with --first-plan", ["--first-plan"], 1, required("name", "region", "db_password"), []],
    ["is an error with --first-plan, secret or not", ["--first-plan", name, region], 1, required("db_password"), []],
  ]) {
    test(title, async () => {
      const report = await check(args, { cwd });
      const own = report.findings.filter(({ rule }) => !rule.startsWith("secrets/"));
      const found = own.map(({ rule, address }) => (address ? `${rule} ${address}` : rule));
      assert.deepEqual([report.status, found, report.summary.gaps], [status, expected, gaps]);
    });
  }
});
