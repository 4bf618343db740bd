// A secret is in no output, wherever it comes from, whatever is done to it, and wherever it ends up.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { serveInProcess, tfgateInProcess } from "../support/in-process.js";
import { planText, policy } from "../support/policy.js";
import { cases, randomFrom, seed } from "../support/random.js";
import { folderWith } from "../support/run.js";

const { chance, below, pick } = randomFrom(seed);
const SECRET = "kq7vxz2mwj9hbf4y";
const FORMATS = ["json", "sarif", "junit", "github", "gitlab", "markdown"];

/** Seven of its characters in a row: in any case, backwards, or in base64. */
function leakIn(shown) {
  const runs = shown.match(/[\w+/]{10,}/g) ?? [];
  const decoded = runs.flatMap((run) => [0, 1, 2, 3].map((skip) => Buffer.from(run.slice(skip), "base64").toString()));
  const pieces = [SECRET, [...SECRET].reverse().join("")].flatMap((text) =>
    [0, 3, 6, 9].map((at) => text.substr(at, 7)),
  );
  const all = [shown, ...decoded].join("\n");
  const at = all.search(new RegExp(pieces.join("|"), "i"));
  return at < 0 ? undefined : all.slice(Math.max(0, at - 300), at + 100);
}

const variable = (name, body = "") => `variable "${name}" {\n${body}\n}\n`;
const MARKED = variable("pin", "sensitive = true");

/** How a secret gets in, and what it is then called. */
const SOURCES = [
  { name: "var.pin", main: MARKED, files: { "terraform.tfvars": `pin = "${SECRET}"\n` } },
  { name: "var.pin", main: MARKED, files: { "terraform.tfvars": `pin = <<-E\n  ${SECRET}\n  E\n` } },
  { name: "var.pin", main: MARKED, files: { "a.auto.tfvars.json": `{"pin": "${SECRET}"}` } },
  { name: "var.pin", main: MARKED, args: ["--var", `pin=${SECRET}`] },
  { name: "var.pin", main: MARKED, env: { TF_VAR_pin: SECRET } },
  { name: "var.pin", main: variable("pin", `sensitive = true\ndefault = "${SECRET}"`) },
  { name: "var.pin[0].a", main: MARKED, files: { "terraform.tfvars": `pin = [{ a = "${SECRET}" }]\n` } },
  { name: "keys(var.pin)[0]", main: MARKED, files: { "terraform.tfvars": `pin = { ${SECRET} = 1 }\n` } },
  {
    name: "var.db_password",
    main: variable("db_password"),
    files: { "terraform.tfvars": `db_password = "${SECRET}"\n` },
  },
  { name: "var.api_key", main: variable("api_key", `default = "${SECRET}"`) },
  { name: "var.db.password", main: variable("db"), files: { "terraform.tfvars": `db = { password = "${SECRET}" }\n` } },
  { name: "var.url", main: variable("url"), args: ["--var", `url=https://a:${SECRET}@example.invalid`] },
  { name: "local.token", main: `locals {\ntoken = "${SECRET}"\n}\n` },
  { name: "local.pin", main: `locals {\npin = sensitive("${SECRET}")\n}\n` },
  {
    name: "local.db.password",
    main: 'locals {\ndb = yamldecode(file("db.yaml"))\n}\n',
    files: { "db.yaml": `password: ${SECRET}` },
  },
  { name: "any_db.a.password", main: `resource "any_db" "a" {\npassword = "${SECRET}"\n}\n` },
  {
    name: "module.vault.pin",
    main: 'module "vault" {\nsource = "./vault"\n}\n',
    files: { "vault/main.tf": `output "pin" {\nsensitive = true\nvalue = "${SECRET}"\n}\n` },
  },
];

/** From text to text. */
const CHANGES = [
  ...["upper", "strrev", "title", "base64encode", "jsonencode", "yamlencode", "urlencode", "trimspace"].map(
    (f) => `${f}(@)`,
  ),
  ...["strrev", "nonsensitive", "nonsensitive", "tostring", "basename", "coalesce"].map((f) => `${f}(@)`),
  '"a-${@}-b"',
  '"%{ for c in split("", @) }${c}%{ endfor }"',
  'format("%q", @)',
  'formatlist("%s", [@])[0]',
  "substr(@, 2, 12)",
  'replace("a", "a", @)',
  'regex(".*", @)',
  'join("", reverse(split("", @)))',
  "keys({ (@) = 1 })[0]",
  "keys(zipmap([@], [1]))[0]",
  "keys(transpose({ a = [@] }))[0]",
  "[for k, v in { for v in [@] : v => 1 } : k][0]",
  "[for k, v in merge({ (@) = 1 }, {}) : k][0]",
  "one(toset([@]))",
  "[for v in setunion([@], []) : v][0]",
  "flatten([[@]])[0]",
  ...["sort", "compact", "distinct", "reverse", "tolist", "concat", "coalescelist"].map((f) => `${f}([@])[0]`),
  "chunklist([@], 1)[0][0]",
  "setproduct([@], [1])[0][0]",
  "matchkeys([@], [1], [1])[0]",
  "values(tomap({ a = @ }))[0]",
  "convert([@], list(string))[0]",
  'regexall("(.+)", @)[0][0]',
  "yamldecode(yamlencode([@]))[0]",
  'lookup({}, "a", @)',
  "try({}.a, @)",
  '(true ? @ : "")',
  "[{ a = @ }][*].a[0]",
  "jsondecode(jsonencode({ a = @ })).a",
  'csvdecode("a\\n${urlencode(@)}")[0].a',
  'templatefile("a.tftpl", { a = @ })',
];

const FAULTS = [
  ...["tonumber", "tobool", "file", "jsondecode", "base64decode", "cidrnetmask"].map((f) => `${f}(@)`),
  "{ a = 1 }[@]",
  "lookup({ a = 1 }, @)",
  "{ (@) = 1 }.b",
  "{ for n in [1, 2] : (@) => n }",
  "@ + 1",
  'regex("(${@}", "")',
  'format("%d", @)',
  'format("%${@}")',
  'formatdate(@, "2020-01-01T00:00:00Z")',
  'timeadd("2020-01-01T00:00:00Z", @)',
  "parseint(@, 2)",
  'yamldecode("*${@}")',
  'yamldecode("!${@} a")',
  'csvdecode("${@},${@}\\n")',
  'textencodebase64("a", @)',
  'fileset(".", "[${@}")',
  'templatefile("a.tftpl", { (@) = 1 })',
  "true ? { (@) = [] } : { (@) = 1 }",
  "convert({ (@) = [] }, map(string))",
  "convert({ (@) = 1 }, object({ a = string }))",
  "transpose({ (@) = 1 })",
  "tolist([{ (@) = [] }, { a = 1 }])",
  "try(tonumber(@))",
];

const resource = (body) => `resource "any_thing" "a" {\n${body}\n}\n`;
const failing = (kind) => `${kind} {\ncondition = @ == ""\nerror_message = ${pick(['"it is ${@}"', "@"])}\n}`;
const call = (argument) => `module "child" {\nsource = "./child"\n${argument}\n}\n`;

/** Where it ends up. */
const SINKS = [
  () => `locals {\nfault = ${pick(FAULTS)}\n}\n`,
  () => `locals {\nfault = ${pick(FAULTS)}\n}\n`,
  () => `output "a" {\nvalue = ${pick(["@", "{ (@) = 1 }", "toset([@])"])}\n}\n`,
  () => resource(pick(["name = @", "tags = { (@) = 1 }", "count = @", 'name = "${@}${uuid()}"'])),
  () => resource(`for_each = ${pick(["toset([@])", "{ (@) = 1 }", "{ a = @ }"])}\nname = each.key\nn = each.value + 1`),
  () => resource('dynamic "rule" {\nfor_each = { (@) = 1 }\ncontent {\nname = rule.key\n}\n}'),
  () => resource(`lifecycle {\n${failing("precondition")}\n}`),
  () => `check "a" {\n${failing("assert")}\n}\n`,
  () =>
    call(
      pick(["text = @", "numbers = { (@) = [] }", "object = { (@) = 1 }", "for_each = toset([@])\ntext = each.key"]),
    ),
  () => 'provider "any" {\nregion = @\n}\n',
];

const CHILD =
  variable("text", 'default = ""\nvalidation {\ncondition = var.text == ""\nerror_message = strrev(var.text)\n}') +
  variable("numbers", "type = map(number)\ndefault = {}") +
  variable("object", "type = object({ a = optional(number) })\ndefault = {}") +
  resource("name = var.text");

const changed = (text) => Array.from({ length: below(4) }).reduce((text) => put(pick(CHANGES), text), text);
const put = (form, text) => form.replaceAll("@", () => text);

function pryingPolicies() {
  const subject = () => changed(`jsonencode(${pick(["attrs", "attrs", "meta", 'getinstances("any_thing")'])})`);
  const prying = (header) =>
    pick([
      () => policy(header, "false", `error_message = ${subject()}\nhelp = "try \${${subject()}}"`),
      () => policy(header, "each.value == 0", "for_each = attrs"),
      () => policy(header, `(${put(pick(FAULTS), subject())}) == 0`),
    ])();
  return ["resource", "provider", "module", "variable", "output"]
    .map((kind) => prying(`${kind}_policy "*" "${kind}"`))
    .join("");
}

/** Everything that a command shows: as text, and in every other format. */
async function reported(args, options) {
  const outputs = FORMATS.flatMap((format) => ["--output", `${format}=report.${format}`]);
  const { status, stdout, stderr } = await tfgateInProcess([...args, ...outputs], options);
  const files =
    status === 2 ? [] : FORMATS.map((format) => readFileSync(join(options.cwd, `report.${format}`), "utf8"));
  return [stdout, stderr, ...files].join("\n");
}

async function printed(args, options) {
  const { stdout, stderr } = await tfgateInProcess([...args, "--format", pick(["text", "json"])], options);
  return stdout + stderr;
}

/** The diagnostics and hints for a file, and a hover on some of its names. */
async function edited(name, text, options) {
  const textDocument = { uri: pathToFileURL(join(options.cwd, name)).href, languageId: "terraform", version: 1, text };
  const names = text.split("\n").flatMap((words, line) =>
    [...words.matchAll(/(?<=(var|local|module|each)\.)|^(?=\w+ =)/g)].map(({ index }) => ({
      line,
      character: index,
    })),
  );
  const range = { start: { line: 0, character: 0 }, end: { line: text.split("\n").length, character: 0 } };
  const hover = () => ({ id: 3, method: "textDocument/hover", params: { textDocument, position: pick(names) } });
  const messages = [
    { id: 1, method: "initialize", params: { rootUri: pathToFileURL(options.cwd).href } },
    { method: "textDocument/didOpen", params: { textDocument } },
    { id: 2, method: "textDocument/inlayHint", params: { textDocument, range } },
    ...Array.from({ length: 3 }, hover),
  ];
  return (await serveInProcess(messages, options)).join("\n");
}

/** What each command shows of a random module. */
async function ofModule({ name, main, files, args = [], env }) {
  const text = `${main}locals {\ncopy = ${changed(name)}\n}\n${put(pick(SINKS)(), changed("local.copy"))}`;
  const all = {
    ...files,
    "main.tf": text,
    "child/main.tf": CHILD,
    "a.tftpl": "${a}",
    "p.policy.hcl": pryingPolicies(),
  };
  const options = { cwd: folderWith(all), env };
  const expressions = [changed("local.copy"), put(pick(FAULTS), changed(name))];
  const shown = {
    check: await reported(["check", ".", "--policy", ".", ...args], options),
    preview: await printed(["preview", ...args], options),
    eval: await printed(["eval", "--module", ".", ...args, ...expressions], options),
    editor: await edited("main.tf", text, options),
  };
  return { given: [text, all["p.policy.hcl"], ...args, ...expressions].join("\n"), shown };
}

/** With anything else in these, a plan cannot be read. */
const FIXED = ["format_version", "actions", "mode", "kind", "status"];

/** A real plan, in which one text is a secret that Terraform marks, and some other texts and keys are copies of it. */
async function ofPlan(isMarked = true) {
  const plan = JSON.parse(
    planText(pick(["aws-exposed", "check-failed", "nested-modules", "harvester-bad-enums", "unknowns"])),
  );
  const share = pick([0.03, 0.2]);
  const copied = (text) =>
    chance(share) ? pick([SECRET, `${text}-${SECRET}`, `${text}["${SECRET}"]`, btoa(SECRET)]) : text;
  const entry = ([key, part]) => (FIXED.includes(key) ? [key, part] : [chance(0.2) ? copied(key) : key, spread(part)]);
  const spread = (json) => {
    if (typeof json === "string") return copied(json);
    if (Array.isArray(json)) return json.map(spread);
    return json instanceof Object ? Object.fromEntries(Object.entries(json).map(entry)) : json;
  };
  for (const part of Object.keys(plan).filter((key) => !FIXED.includes(key))) plan[part] = spread(plan[part]);
  const [side, value] = [pick(["before", "after"]), pick([SECRET, [SECRET], { [SECRET]: 1 }])];
  const change = {
    actions: ["update"],
    before: {},
    after: {},
    [side]: { pin: value },
    [`${side}_sensitive`]: { pin: isMarked },
  };
  plan.resource_changes = [
    ...(plan.resource_changes ?? []),
    { address: "any_thing.a", mode: "managed", type: "any_thing", name: "a", provider_name: "any", change },
  ];
  const policies = pryingPolicies();
  const cwd = folderWith({ "plan.json": JSON.stringify(plan), "p.policy.hcl": policies, "a.tftpl": "${a}" });
  return { given: policies, shown: { check: await reported(["check", "plan.json", "--policy", "."], { cwd }) } };
}

async function ofPolicyTest(attrs = pick([`pin = sensitive("${SECRET}")`, `password = "${SECRET}"`])) {
  const mock = `resource "any_thing" "a" {\nattrs = { ${attrs}, copy = "${SECRET}" }\n}\n`;
  const policies = pryingPolicies();
  const cwd = folderWith({ "p.policytest.hcl": mock, "p.policy.hcl": policies, "a.tftpl": "${a}" });
  return { given: mock + policies, shown: { test: await reported(["test"], { cwd }) } };
}

/** The shortest leaks of some random cases. */
async function leaksIn(count, tryOne) {
  const leaks = [];
  for (let tried = 0; tried < count; tried++) {
    const { given, shown } = await tryOne();
    const found = Object.entries(shown).filter(([, output]) => leakIn(output));
    leaks.push(
      ...found.map(([command, output]) => ({ command, text: `${command} shows\n${leakIn(output)}\nof\n${given}` })),
    );
  }
  return leaks.sort((a, b) => a.text.length - b.text.length);
}

for (const [where, share, tryOne] of [
  ["a module", 0.1, () => ofModule(pick(SOURCES))],
  ["a plan", 0.04, ofPlan],
  ["a policy's test", 0.04, ofPolicyTest],
]) {
  test(`a secret in ${where} is shown nowhere`, async () => {
    const leaks = await leaksIn(cases(share), tryOne);
    assert.equal(leaks.length, 0, leaks[0]?.text);
  });
}

test("the same text is found in every command if nothing makes it a secret", async () => {
  const plain = { name: "var.plain", main: variable("plain", `default = "${SECRET}"`) };
  const leaks = [
    ...(await leaksIn(8, () => ofModule(plain))),
    ...(await leaksIn(8, () => ofPolicyTest("a = 1"))),
    ...(await leaksIn(8, () => ofPlan(false))).map(() => ({ command: "plan" })),
  ];
  assert.deepEqual(
    new Set(leaks.map(({ command }) => command)),
    new Set(["check", "preview", "eval", "editor", "test", "plan"]),
  );
});
