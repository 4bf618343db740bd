// Helpers for the suites that run policies.

import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { check, folderWith, root } from "./run.js";

export const planText = (name) => readFileSync(join(root, "tests/plans", name, "plan.json"), "utf8");

/** A policy with one `enforce` block. `more` goes in that block, and `settings` beside it. */
export const policy = (header, condition, more = "", settings = "") =>
  `${header} {\n${settings}\nenforce {\ncondition = ${condition}\n${more}\n}\n}\n`;

/** A policy that fails for everything it applies to, with this value as JSON for its message. */
export const printing = (header, expression, settings) =>
  policy(header, "false", `error_message = jsonencode(${expression})`, settings);

/** A file that makes `aws` a provider of which nothing is known. */
export const UNKNOWN_AWS = {
  "unknown.tf": 'terraform {\n  required_providers {\n    aws = { source = "example/cloud" }\n  }\n}\n',
};

/** A copy of a folder of tests/plans, with more files. */
export function planFolder(name, files) {
  const folder = folderWith(files);
  cpSync(join(root, "tests/plans", name), folder, { recursive: true, force: false });
  return folder;
}

/** The findings of the policies in `p.policy.hcl`, on a folder's "source", its "plan" or "both". */
export async function judge(cwd, what = "source", args = [], env = {}) {
  const stdin = what === "plan" ? readFileSync(join(cwd, "plan.json")) : undefined;
  const path = { source: ".", plan: "-", both: "plan.json" }[what];
  // A piped plan would take the working folder as its source.
  const here = what === "plan" ? folderWith() : cwd;
  const report = await check([path, "--policy", join(cwd, "p.policy.hcl"), ...args], { cwd: here, stdin, env });
  return report.findings.filter(({ rule }) => rule.startsWith("policy/"));
}

export const outcomes = (findings) =>
  findings.map(({ address, severity, outcome }) => `${address} ${severity} ${outcome}`).sort();

/** What `printing` printed, by address. */
export const printed = (findings) =>
  Object.fromEntries(findings.map(({ address = "", message }) => [address, JSON.parse(message)]));
