// Usage: node fuzz/corpus.js FOLDER
// Writes each target's first inputs, and a dictionary, from the examples, the rules and the recorded cases.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { caseFiles, filesOf, isExpression } from "../tests/support/cases.js";
import { generateExpressions } from "../tests/support/generate-expressions.js";
import { lines } from "../tests/support/results.js";
import { root } from "../tests/support/run.js";

const [output] = process.argv.slice(2);
const digest = (data) => createHash("sha512").update(data).digest();

/** The files below a folder that tfgate may read, by name. */
function filesBelow(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => /\.(tf|tfvars|hcl|json|yaml)$/.test(name));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

const foldersIn = (parent) =>
  readdirSync(join(root, parent))
    .map((name) => join(root, parent, name))
    .filter((path) => statSync(path).isDirectory());

/** The reverse of `unpack` in src/lib.rs. */
const pack = (head, files = {}) =>
  Buffer.concat(
    [head, ...Object.entries(files).map(([name, text]) => `\n--- ${name}\n${text}`)].map((part) => Buffer.from(part)),
  );

const cases = caseFiles.flatMap((file) => lines(readFileSync(file, "utf8")).map(JSON.parse));
const expressions = [...cases.filter(isExpression).map(({ expr }) => expr), ...generateExpressions(1, 500)];
const folders = ["examples", "rules", "tests/plans"].flatMap(foldersIn).map(filesBelow);
const plans = folders.filter((files) => "plan.json" in files);
const sources = folders.map(({ "plan.json": _, ...source }) => source);

// Each policy goes with its test, and with resources to judge.
const resources = readFileSync(join(root, "examples/plan/main.tf"), "utf8");
const policies = sources.flatMap((files) =>
  Object.keys(files)
    .filter((name) => name.endsWith(".policy.hcl"))
    .map((name) => ({
      "a.policy.hcl": files[name],
      "a.policytest.hcl": files[name.replace(/policy\.hcl$/, "policytest.hcl")] ?? "",
      "main.tf": resources,
    })),
);
const projects = [...cases.filter((each) => !isExpression(each)).map(filesOf), ...sources, ...policies];
const texts = [...expressions, ...[...projects, ...plans].flatMap(Object.values)];

const corpora = {
  parsers: texts.filter((text) => text.length < 4096),
  evaluator: [...expressions, ...projects.map((files) => pack("", files))],
  plan: plans.flatMap(({ "plan.json": plan, ...source }) => [plan, pack(plan, source)]),
  // Any bytes will do for the editor's steps.
  lsp: projects.map((files) => pack(digest(JSON.stringify(files)), files)),
};
for (const [target, inputs] of Object.entries(corpora)) {
  const folder = join(output, target, "corpus");
  mkdirSync(folder, { recursive: true });
  for (const input of inputs) writeFileSync(join(folder, digest(input).toString("hex", 0, 20)), input);
}

const counts = new Map();
for (const text of texts) {
  for (const word of new Set(text.match(/[a-z_][\w:]{2,30}[(.]?|[$%]\{~?|<<-?\w+|\[\*]|\.\.\.|=>|[=!<>]=|&&|\|\|/g))) {
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
}
const common = [...counts].filter(([, count]) => count > 3).map(([word]) => word);
const odd = [
  "var.password",
  "terraform_data.later.id",
  "9223372036854775807",
  "4294967296",
  "1e400",
  "é",
  "😀",
  "\r\n",
];
const escaped = (word) => Buffer.from(word).toString("hex").replace(/../g, "\\x$&");
writeFileSync(join(output, "dictionary"), [...common, ...odd].map((word) => `"${escaped(word)}"\n`).join(""));
