// Knowing less never turns a pass into a failure, or a failure into a pass.
//
// Each case is a random condition on some values. It is judged twice: with the values, and with parts of them unknown.

import assert from "node:assert/strict";
import { test } from "node:test";
import { askTerraform } from "../support/ask-terraform.js";
import { elementOf, generateExpressions } from "../support/generate-expressions.js";
import { tfgateInProcess } from "../support/in-process.js";
import { planText, policy } from "../support/policy.js";
import { cases, randomFrom, seed } from "../support/random.js";
import { lines } from "../support/results.js";
import { folderWith } from "../support/run.js";

const { chance, below, pick } = randomFrom(seed);
const BATCH = 500;
const LEAVES = { string: ["a", "b", "", "1", "true", "a-b"], number: [0, 1, 2, -1, 0.5], bool: [true, false] };
const ANYTHING = "jsondecode(uuid())";

/** What a random expression seldom asks. Each # is a value of the type. */
const QUESTIONS = {
  "list string": ["length(#) > 1", 'contains(#, "a")', "# == #", '#[0] == "a"', 'alltrue([for v in # : v != "b"])'],
  "list number": [
    "length(#) == 2",
    "length(distinct(#)) > 1",
    "element(#, 1) > 0",
    "length([for v in # : v if v > 0]) > 1",
  ],
  "map string": ['lookup(#, "a", "") == "a"', 'try(#.b, "") == ""', "can(#.c)", "# == #"],
};

const POLICY_QUESTIONS = {
  string: ['type(#) == "string"', 'regex_match(#, "^a")', 'contains_substring(valuetostring(#), "a")'],
  "list string": [
    'contains(elements(#), "a")',
    'contains_substring(valuetostring(#), "a")',
    '!contains(flatten([#, [#]]), "a")',
    'concat(tolist(#), tolist(#))[1] == "a"',
    'alltrue([for at, v in concat(tolist(#), tolist(#)) : v != "a" || at == 0])',
    'length([for v in flatten([#, #]) : v if v != "b"]) < 3',
    "length(distinct(compact(flatten([#, #])))) < 3",
    'length({ for v in flatten([#, #]) : v => v... if v != "" }) < 2',
    "length(setintersection(setunion(#, #), #)) == 0",
    "length(setsubtract(flatten([#, #]), #)) == 0",
    "length(#) + length(#) - length(#) < 2",
    '!strcontains(join("-", flatten([#, #])), "a")',
    'flatten([#, #]) == ["a", "b"]',
    '!regex_match("${join("", #)}-${join("", #)}", "a-")',
    'concat([for v in flatten([#, #]) : [v, "c"]]...)[0] == "a"',
    'lookup({ a = 1, b = 2 }, concat(tolist(#), ["b"])[0], 3) > length(#)',
    '!contains(length(#) > 1 ? flatten([#, "b"]) : flatten([#]), "b")',
  ],
  "map string": [
    'lookup(merge(#, #), "a", "") == "a"',
    "length(keys(merge(#, #))) < 2",
    'alltrue([for k, v in merge(#, #) : k != "b" || v == "a"])',
    '!contains(values(merge(#, #, #)), "a")',
  ],
};

/**
 * A value, `known` and with some parts `hidden`. Each side has it in `hcl`, and as a plan's `json` and `mask`.
 * A `plain` one has only what a plan can say: no sets, lists or maps, and nothing about an unknown.
 */
function randomValue(type, plain) {
  const value = type in LEAVES ? leaf(type) : collection(type, plain);
  if (!chance(0.35)) return value;
  const { hcl, json } = value.known;
  const typed = type in LEAVES ? `to${type}(uuid())` : `[${hcl}][length(uuid())]`;
  const prefixed = typeof json === "string" ? `"${json.slice(0, 2)}\${uuid()}"` : typed;
  return { ...value, hidden: { hcl: plain ? ANYTHING : pick([ANYTHING, typed, prefixed]), json: null, mask: true } };
}

function leaf(type) {
  const json = chance(0.03) ? null : pick(LEAVES[type]);
  const known = { hcl: JSON.stringify(json), json, mask: false };
  return { known, hidden: known };
}

function collection(type, plain) {
  const parts = Array.from({ length: below(4) }, () => randomValue(elementOf(type), plain));
  const isList = type.startsWith("list");
  const convert = plain ? "" : pick(isList ? ["", "tolist", "toset"] : ["", "tomap"]);
  const whole = (side) => {
    const pairs = (key) => parts.map((part, at) => ["abc"[at], part[side][key]]);
    const data = (key) => (isList ? parts.map((part) => part[side][key]) : Object.fromEntries(pairs(key)));
    const hcl = isList ? `[${data("hcl")}]` : `{${pairs("hcl").map((pair) => pair.join("="))}}`;
    return { hcl: `${convert}(${hcl})`, json: data("json"), mask: data("mask") };
  };
  return { known: whole("known"), hidden: whole("hidden") };
}

/** Conditions in which §0§, §1§ and so on stand for `values`. */
function generateCases({ plain, questions = {}, share = 0.75 }) {
  const values = Array.from({ length: cases() }, () => []);
  const standIn = (type, index) => `§${values[index].push(randomValue(type, plain)) - 1}§`;
  const asked = [QUESTIONS, questions].flatMap((table) => Object.entries(table));
  const question = (index, [type, forms]) => pick(forms).replace(/#/g, () => standIn(type, index));
  const texts = generateExpressions(seed, cases(share), { only: "bool", standIn });
  return values
    .map((values, index) => ({ text: texts[index] ?? question(index, pick(asked)), values }))
    .filter((one) => inline(one, "known") !== inline(one, "hidden"));
}

const written = ({ text }, name) => text.replace(/§(\d+)§/g, (_, at) => name(at));
const inline = (one, side) => written(one, (at) => `(${one.values[at][side].hcl})`);
const attributes = ({ values }, side) => values.map((value, at) => `v${at} = ${value[side].hcl}\n`).join("");
const each = (all, write) => all.map((one, at) => write(one, `c${at}`)).join("");
const verdictOf = ({ value, error }) => (error ? "error" : ({ true: "pass", false: "fail" }[value] ?? "undecided"));

/** The verdict on each case, from the findings whose address has its name. */
async function check(all, files, ...args) {
  const { stdout, stderr } = await tfgateInProcess(["check", "--format", "json", ...args], { cwd: folderWith(files) });
  assert.ok(stdout, stderr);
  const { findings } = JSON.parse(stdout);
  const verdicts = all.map(() => "pass");
  for (const { address, file, outcome, message, rule, severity } of findings) {
    if (/^(lint|secrets)/.test(rule)) continue;
    const at = `${address} ${file}`.match(/c(\d+)/)[1];
    const failure = severity === "warning" && rule.startsWith("policy/") ? "lowered" : "fail";
    const verdict = outcome === "undecided" ? outcome : message === "no" ? failure : "error";
    if (verdicts[at] !== "error") verdicts[at] = verdict;
  }
  return verdicts;
}

const filePerCase = (all, write) => Object.fromEntries(all.map((one, at) => [`c${at}.tf`, write(one, `c${at}`)]));

/** Each policy reads its values from the resource, directly or by looking it up. */
function policies(all) {
  const subjects = ["attrs", "attrs", "getresources(meta.type)[0]"];
  const condition = (one) => written(one, (at) => `${subjects[(Number(at) + one.text.length) % 3]}.v${at}`);
  return each(all, (one, name) => policy(`resource_policy "t_${name}" "p"`, condition(one), 'error_message = "no"'));
}

async function evaluate(all, side) {
  const args = ["eval", "--format", "json", "--", ...all.map((one) => inline(one, side))];
  return lines((await tfgateInProcess(args, { cwd: folderWith() })).stdout).map((line) => verdictOf(JSON.parse(line)));
}

const SUBJECTS = {
  "an expression": { judge: evaluate },

  "a validation": {
    async judge(all, side) {
      const files = all.flatMap((one, at) => [
        [`c${at}.tf`, `module "c${at}" {\nsource = "./c${at}"\nin = {\n${attributes(one, side)}}\n}\n`],
        [
          `c${at}/main.tf`,
          `variable "in" {\nvalidation {\ncondition = ${written(one, (at) => `var.in.v${at}`)}\nerror_message = "no"\n}\n}\n`,
        ],
      ]);
      const [verdicts, results] = [await check(all, Object.fromEntries(files), "."), await evaluate(all, side)];
      // Terraform puts off a validation that it cannot decide, and so there is no finding.
      return verdicts.map((verdict, at) => (verdict === "pass" && results[at] === "undecided" ? "undecided" : verdict));
    },
  },

  "a policy on source": {
    questions: POLICY_QUESTIONS,
    share: 0.5,
    judge(all, side) {
      const files = filePerCase(all, (one, name) => `resource "t_${name}" "a" {\n${attributes(one, side)}}\n`);
      return check(all, { ...files, "p.policy.hcl": policies(all) }, ".", "--policy", ".");
    },
  },

  "a policy on a plan": {
    plain: true,
    questions: POLICY_QUESTIONS,
    judge(all, side) {
      const resource_changes = all.map(({ values }, at) => {
        const object = (key) => Object.fromEntries(values.map((value, at) => [`v${at}`, value[side][key]]));
        const change = { actions: ["create"], before: null, after: object("json"), after_unknown: object("mask") };
        return { address: `t_c${at}.a`, mode: "managed", type: `t_c${at}`, name: "a", provider_name: "t", change };
      });
      const plan = JSON.stringify({ ...JSON.parse(planText("unknowns")), resource_changes });
      return check(all, { "plan.json": plan, "p.policy.hcl": policies(all) }, "plan.json", "--policy", ".");
    },
  },
};

/** What is faulty anyway may turn out any way. */
const isFlip = (known, hidden) => ["pass", "fail"].includes(known) && ![known, "undecided"].includes(hidden);

/** Terraform is not free of flips, since it guesses the type of some unknowns. Where it agrees, we must follow it. */
async function withoutTerraformsOwn(flips) {
  const whole = ({ one }) => `[${inline(one, "hidden")}, ${one.values.map(({ hidden }) => hidden.hcl)}][0]`;
  const results = await askTerraform(flips.map(whole));
  return flips.filter(({ hidden }, at) => results[at] && ![hidden, "error"].includes(verdictOf(results[at])));
}

for (const [subject, { judge, ...kind }] of Object.entries(SUBJECTS)) {
  test(`an unknown never flips ${subject}`, async () => {
    const [all, judged] = [generateCases(kind), []];
    for (let start = 0; start < all.length; start += BATCH) {
      const batch = all.slice(start, start + BATCH);
      const [known, hidden] = [await judge(batch, "known"), await judge(batch, "hidden")];
      judged.push(...batch.map((one, at) => ({ one, known: known[at], hidden: hidden[at] })));
    }
    for (const verdict of ["pass", "fail", "undecided"]) {
      assert.ok(
        judged.some(({ known, hidden }) => known !== "error" && hidden === verdict),
        `none is ${verdict}`,
      );
    }

    const flips = await withoutTerraformsOwn(judged.filter(({ known, hidden }) => isFlip(known, hidden)));
    const told = flips.map((flip) =>
      ["known", "hidden"].map((side) => `${flip[side]}: ${inline(flip.one, side)}\n`).join(""),
    );
    assert.equal(told.length, 0, told.sort((a, b) => a.length - b.length).join("\n"));
  });
}

test("a failure that keeps its level still fails once what is absent is filled in", async () => {
  const all = generateCases({ plain: true, questions: POLICY_QUESTIONS, share: 0.4 });
  // What would be unknown as a whole is left out instead, and the policy falls back on an empty value of its type.
  const isLeftOut = ({ hidden, known }) => hidden.mask === true && known.json !== null;
  const emptyLike = (json) =>
    Array.isArray(json) ? [] : { string: "", number: 0, boolean: false, object: {} }[typeof json];
  const read = (value, at) => `try(attrs.v${at}, ${JSON.stringify(emptyLike(value.known.json))})`;
  const condition = (one) => written(one, (at) => read(one.values[at], at));
  const judge = (batch, isKept) => {
    const set = ({ values }) => values.map((value, at) => (isKept(value) ? `v${at} = ${value.known.hcl}\n` : ""));
    const files = filePerCase(batch, (one, name) => `resource "t_${name}" "a" {\n${set(one).join("")}}\n`);
    const text = each(batch, (one, name) =>
      policy(`resource_policy "t_${name}" "p"`, condition(one), 'error_message = "no"'),
    );
    return check(batch, { ...files, "p.policy.hcl": text }, ".", "--policy", ".");
  };

  const judged = [];
  for (let start = 0; start < all.length; start += BATCH) {
    const batch = all.slice(start, start + BATCH).filter(({ values }) => values.some(isLeftOut));
    const [filled, sparse] = [await judge(batch, () => true), await judge(batch, (value) => !isLeftOut(value))];
    judged.push(...batch.map((one, at) => ({ one, filled: filled[at], sparse: sparse[at] })));
  }
  for (const verdict of ["fail", "lowered"]) {
    assert.ok(
      judged.some(({ sparse }) => sparse === verdict),
      `none is ${verdict}`,
    );
  }
  const wrong = judged.filter(({ filled, sparse }) => sparse === "fail" && filled === "pass");
  assert.deepEqual(
    wrong.map(({ one }) => `${condition(one)} with ${inline(one, "hidden")}, which is ${inline(one, "known")}`),
    [],
  );
});
