// Inputs that come in any size. The benchmark times each at `size` and at a tenth of it, and tests/growth counts its steps.
//
// `files(n)` is the input, and the answer must hold each of `says(n)`. `request` is for the API's `call`, and the command
// line is made from them. `editor` and `page` do the same in the language server and in the playground.

import assert from "node:assert/strict";
import * as input from "./inputs.js";

const { EIGHT_RULES, JOINS, STRICT, applied, longModule, plan, source } = input;

const checked = (n) => `${n} resources checked`;
const passes = (n) => ["no errors", checked(n)];
const fails = (n) => [`${n} errors`, checked(n)];

const shown = async (page) => (await page.locator(".panel:visible").innerText()).replaceAll(",", "");
const findings = async (page) => (await shown(page)).replace("Nothing blocks this change", "no errors");
const panel = (name) => (page) => page.openTab(name).then(() => shown(page));
const command = (name, file) => async (editor) => (await editor.command(`tfgate.${name}`, file)).text;

/** The policies are named in tfgate.hcl, where every interface finds them. */
const checking = (paths, files, says, more) => ({
  call: "check",
  request: { paths },
  size: 10_000,
  files(n) {
    const all = files(n);
    const policies = JSON.stringify(Object.keys(all).filter((name) => name.endsWith(".policy.hcl")));
    return { ...all, "tfgate.hcl": `${all["tfgate.hcl"] ?? "version = 1\n"}policies = ${policies}\n` };
  },
  says,
  page: findings,
  ...more,
});
const onSource = (...rest) => checking(["."], ...rest);
const onPlan = (files, says, more) =>
  checking(["plan.json"], files, says, { editor: command("checkPlan", "plan.json"), ...more });

const discovering = (files) => ({
  call: "check",
  request: {},
  size: 2000,
  files,
  says: (n) => ["no errors", `${checked(n)} in ${n} environments`],
});

const inFormat = (format, says) => ({
  ...onSource((n) => ({ ...source(n), "terraform.tfvars": 'db_password = "CANARY-bench"', ...STRICT }), says),
  request: { paths: ["."], formats: [format] },
  page: undefined,
});

/** From opening a file to the answer about the place between `before` and `after`, which are typed at its end. */
const inEditor = (feature, before, after, says) => ({
  size: 2000,
  files: longModule,
  says,
  editor: async (editor) =>
    JSON.stringify(
      await editor.ask(feature, "main.tf", `${editor.text("main.tf")}locals {\n  x = ${before}‸${after}\n}\n`),
    ),
});

const last = (n) => `app${String(n / 10 - 1).padStart(6, "0")}`;

export const CASES = {
  "Source, instances": onSource((n) => ({ ...source(n), ...EIGHT_RULES }), passes),
  "Source, blocks of each kind": onSource(longModule, passes, { size: 5000 }),
  "Source, keys in a tfvars map": onSource(input.largeMap, () => ["A port is positive."], { size: 100_000 }),
  "Source, instances in 50 levels of modules": onSource(input.deepModules, passes),
  "Source, instances that look each other up": onSource(input.lookups, passes),
  "Source, types in a schema": onSource(
    (n) => ({ ...longModule(n), ...input.schema(n), "tfgate.hcl": 'version = 1\nschemas = ["schema.json"]\n' }),
    fails,
    { size: 2000 },
  ),
  "Discovery, variables files of one module": discovering(input.variablesFiles),
  "Discovery, root modules": discovering(input.rootModules),
  "Plan, resources": onPlan((n) => ({ ...plan(n), ...EIGHT_RULES }), passes),
  "Plan, pretty-printed": onPlan((n) => ({ ...plan(n, undefined, 2), ...EIGHT_RULES }), passes),
  "Plan, no-ops with a prior state": onPlan((n) => ({ ...plan(n, applied), ...EIGHT_RULES, ...JOINS }), passes),
  "Plan, distinct secrets": onPlan(
    (n) => ({ ...plan(n, input.withSecrets), ...STRICT }),
    (n) => [...fails(n), "(sensitive) is in prod"],
  ),
  "Plan, every resource failing": onPlan((n) => ({ ...plan(n), ...STRICT }), fails),
  "Plan, 177 policies": onPlan(
    (n) => ({ ...plan(n), ...input.policies(177) }),
    (n) => [...passes(n), "177 policies"],
  ),
  "Plan with its source": onPlan((n) => ({ ...plan(n), ...source(n), ...EIGHT_RULES }), passes),
  "Joins on source": onSource((n) => ({ ...source(n), ...JOINS }), passes),
  "Joins on a plan": onPlan(
    (n) => ({ ...plan(n), ...JOINS }),
    (n) => ["undecided until apply", checked(n)],
  ),
  "Joins on both": onPlan((n) => ({ ...plan(n), ...source(n), ...JOINS }), passes),
  Waivers: onPlan(
    (n) => ({ ...plan(n), ...STRICT, ...input.waivers(n) }),
    (n) => [...passes(n), `${n} waived`],
  ),
  "Waivers in comments": onSource(
    (n) => ({ ...input.waivedInComments(n), ...STRICT }),
    (n) => [...passes(n), `${n} waived`],
  ),
  Baseline: onPlan(
    (n) => ({ ...plan(n), ...STRICT, ...input.baseline(n), "tfgate.hcl": 'version = 1\nbaseline = "baseline.json"\n' }),
    passes,
  ),
  "Findings as text": inFormat("text", fails),
  "Findings as JSON": inFormat("json", (n) => [`"errors":${n}`]),
  "Findings as SARIF": inFormat("sarif", (n) => ['"ruleId":"policy/strict"', last(n)]),
  "Findings as JUnit": inFormat("junit", (n) => [`failures="${n}"`]),
  "Findings for GitHub": inFormat("github", fails),
  "Findings for GitLab": inFormat("gitlab", (n) => ['"check_name":"policy/strict"', last(n)]),
  "Findings as Markdown": inFormat("markdown", fails),
  "Preview, instances": {
    call: "preview",
    request: {},
    size: 10_000,
    files: source,
    says: (n) => [`${n} `, "app000001"],
    editor: command("preview", "main.tf"),
    page: panel("Preview"),
  },
  "Eval, keys in a tfvars map": {
    call: "evaluate",
    request: { module: ".", expressions: ["sum([for host in var.hosts : host.port])"] },
    size: 100_000,
    files: (n) => input.largeMap(n, 1),
    says: (n) => [`${(n * (n + 1)) / 2}`],
    async page(page, { expressions }) {
      await page.openTab("Console");
      await page.getByLabel("Expression").fill(expressions[0]);
      await page.keyboard.press("Enter");
      return page.locator(".answer", { hasNotText: "…" }).innerText();
    },
  },
  "Policy tests, mocks": {
    call: "testPolicies",
    request: {},
    size: 10_000,
    files: input.policyTests,
    says: (n) => [`${n} passed`],
    editor: command("test", "join.policytest.hcl"),
    page: panel("Tests"),
  },
  "Diagnostics, keys in a tfvars map": {
    size: 100_000,
    files: input.largeMap,
    says: () => ["A port is positive."],
    editor: (editor) => editor.show("terraform.tfvars").then(async () => JSON.stringify(await editor.diagnostics())),
  },
  "Hover, blocks of each kind": inEditor("hover", "local.l", "7", () => ["VALUE 7"]),
  "Completion, blocks of each kind": inEditor("completion", "var.", "", (n) => [`"v${n - 1}"`]),
  "Definition, blocks of each kind": inEditor("definition", "var.v", "7", () => ['"line":84']),
  "Hints, blocks of each kind": {
    size: 2000,
    files: longModule,
    says: (n) => [`VALUE ${n - 1}`],
    async editor(editor) {
      const range = { start: { line: 0, character: 0 }, end: { line: 1e9, character: 0 } };
      const textDocument = { uri: editor.uri("main.tf") };
      await editor.show("main.tf");
      return JSON.stringify(await editor.request("textDocument/inlayHint", { textDocument, range }));
    },
  },
};

const COMMANDS = { check: "check", preview: "preview", evaluate: "eval", testPolicies: "test" };

export function commandLine({ call, request: { paths = [], expressions = [], module, formats } }) {
  const options = Object.entries({ module, format: formats?.[0] }).filter(([, value]) => value);
  return [COMMANDS[call], ...paths, ...expressions, ...options.map(([name, value]) => `--${name}=${value}`)];
}

/** Throws unless this is the answer for an input of size `n`. */
export function verifyAnswer(task, n, text) {
  for (const words of task.says(n)) assert.ok(text.includes(words), `no "${words}" in ${text.slice(-1000)}`);
  assert.ok(!text.includes("CANARY"), "it shows a secret");
}
