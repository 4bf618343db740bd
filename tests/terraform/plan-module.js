// Asks the real Terraform to plan a module case.

import { join } from "node:path";
import { filesOf } from "../support/cases.js";
import { pluginFolder } from "../support/providers.js";
import { lines, parseExactly } from "../support/results.js";
import { folderWith, terraform } from "../support/run.js";

const CALL_OR_BACKEND = /^\s*(module|backend)\s+\S+\s*\{|"module"\s*:/m;
const VARIABLE_HEADERS = /^\W*variable\s+"?([\w-]+)/gm;

// These recognise Terraform's own wording.
const VALIDATION_RULE = /\n\nThis was checked by the validation rule at (.+?):(\d+),/;
const VARIABLE_IN_DETAIL =
  /(?:not suitable for|Unsuitable value for) \S*?var\.([\w-]+)|(?:\b[Aa] variable named|input variable|^The variable) "([\w-]+)"/;
const FAILED_CONDITION = /^Invalid value for variable$|(precondition|postcondition|assertion) failed$/;
const WITHHELD_MESSAGE = /^(The error message included|Failed to evaluate condition|This check failed, but)/;

/** The case's "expect", or `undefined` if the program crashes. */
export async function planModule(each, program) {
  const files = filesOf(each);
  const options = { cwd: folderWith(files), env: each.env, program };
  const planFile = join(folderWith(), "plan");
  const ask = (...args) => terraform(args, options);

  const flags = ["-json", "-input=false", ...(each.args ?? [])];
  const needsInit = Object.entries(files).some(
    ([name, text]) => /\.(tf|tofu)(\.json)?$/.test(name) && CALL_OR_BACKEND.test(text),
  );
  const plugins = each.providers ? [`-plugin-dir=${pluginFolder(each.providers)}`] : [];
  let last = needsInit || each.providers ? await ask("init", ...flags, ...plugins) : { status: 0 };
  // Before Terraform 1.9, `init` prints no JSON. Its faults are then found again by `plan`.
  if (last.status !== 0 && !last.stdout.startsWith("{")) {
    await ask("init", "-input=false", ...plugins);
    last = { status: 0 };
  }
  if (last.status === 0) last = await ask("plan", `-out=${planFile}`, ...flags);

  // The diagnostics decide: `plan` can report a broken variables file and still exit 0.
  const diagnostics = lines(last.stdout).flatMap((line) => (line.startsWith("{") && JSON.parse(line).diagnostic) || []);
  const [errors, warnings] = ["error", "warning"].map((severity) => described(diagnostics, severity, files));
  if (errors.length > 0) return { ok: false, errors, warnings };
  const shown = await ask("show", "-json", planFile);
  if (shown.status !== 0) return undefined;
  const plan = parseExactly(shown.stdout);
  return { ok: true, errors, warnings, outputs: outputsOf(plan), instances: instancesOf(plan) };
}

/** Leaves out what Terraform chooses at random: the order, a cycle's members, and which undeclared variables it names. */
function described(diagnostics, severity, files) {
  const namesOnlySome = diagnostics.some(({ summary }) => summary === "Values for undeclared variables");
  const describe = (each) => ({
    summary: each.summary.replace(/^Cycle: .*/s, "Cycle"),
    file: each.range?.filename || undefined,
    line: each.range?.start.line || undefined,
    variable: namesOnlySome && each.summary === "Value for undeclared variable" ? undefined : variableOf(each, files),
    message: authorsMessage(each),
  });
  const order = (each) => `${each.file ?? ""}\0${String(each.line ?? 0).padStart(9)}${JSON.stringify(each)}`;
  return diagnostics
    .filter((each) => each.severity === severity)
    .map(describe)
    .sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

function variableOf({ detail = "", snippet }, files) {
  const lastDeclaredIn = (text) => [...text.matchAll(VARIABLE_HEADERS)].at(-1)?.[1];
  const [, file, line] = VALIDATION_RULE.exec(detail) ?? [];
  if (file) {
    // JSON syntax has no header line, so there the rule's one reference tells.
    const mentioned = new Set(snippet?.values.flatMap(({ traversal }) => /^var\.([\w-]+)/.exec(traversal)?.[1] ?? []));
    const above = files[file].split("\n").slice(0, Number(line)).join("\n");
    return lastDeclaredIn(above) ?? (mentioned.size === 1 ? [...mentioned][0] : undefined);
  }
  const named = VARIABLE_IN_DETAIL.exec(detail);
  return named?.[1] ?? named?.[2] ?? lastDeclaredIn(snippet?.context ?? "");
}

function authorsMessage({ summary, detail = "" }) {
  const [message] = detail.split(VALIDATION_RULE);
  return FAILED_CONDITION.test(summary) && !WITHHELD_MESSAGE.test(message) ? message : undefined;
}

const hasUnknown = (mask) => mask === true || Object.values(mask || {}).some(hasUnknown);

function outputsOf(plan) {
  const results = Object.entries(plan.planned_values.outputs ?? {}).map(([name, { value, type, sensitive }]) => [
    name,
    hasUnknown(plan.output_changes[name].after_unknown) ? { unknown: true } : { value, type, sensitive },
  ]);
  return Object.fromEntries(results);
}

function instancesOf(plan) {
  const managed = (plan.resource_changes ?? []).filter(({ mode }) => mode === "managed");
  const results = managed.map(({ address, change }) => [
    address,
    hasUnknown(change.after_unknown.input) ? { unknown: true } : { input: change.after.input ?? null },
  ]);
  return Object.fromEntries(results.sort(([a], [b]) => (a < b ? -1 : 1)));
}
