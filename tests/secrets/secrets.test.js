// The secrets/* rules, and the promise that no command shows a secret.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { check, folderWith, root, tfgate } from "../support/run.js";

const plans = join(root, "tests/plans");
const fixtures = readdirSync(plans, { withFileTypes: true }).flatMap((entry) =>
  entry.isDirectory() ? entry.name : [],
);
const planOf = (name) => readFileSync(join(plans, name, "plan.json"), "utf8");

async function found(args, options) {
  const { findings } = await check(args, options);
  const own = findings.filter(({ rule }) => rule.startsWith("secrets/"));
  return own.map(({ severity, rule, address }) => `${severity} ${rule.slice("secrets/".length)} ${address}`).sort();
}

const resource = (body) => `resource "any_thing" "a" {\n${body}\n}\n`;
const variable = (name, body = "") => `variable "${name}" {\n${body}\n}\n`;
const key = "-----BEGIN PRIVATE KEY-----\\nCANARYinAKey\\n-----END PRIVATE KEY-----";
const sensitive = variable("pin", "sensitive = true");

const cases = {
  "a literal under a secret name, once for all instances": [
    resource('count = 3\npassword = "CANARY-1"'),
    "warning hard-coded any_thing.a.password",
  ],
  "a literal that is marked": [resource('x = sensitive("CANARY-1")'), "error hard-coded any_thing.a.x"],
  "a literal behind a local, once": [
    `locals {\ntoken = "CANARY-1"\n}\n${resource("password = local.token")}`,
    "warning hard-coded local.token",
  ],
  "a private key under any name": [resource(`x = "${key}"`), "error hard-coded any_thing.a.x"],
  "a literal in a connection": [
    resource('connection {\nhost = "a"\npassword = "CANARY-1"\n}'),
    "warning hard-coded any_thing.a.connection[0].password",
  ],
  "what is no secret": [resource('password = ""\ntoken = null\napi_key = 5\nsecret = true\nuser = sensitive("ann")')],
  "the names, ids and paths of secrets": [
    resource(`pull_secret = "registry-login"\nsecret = "projects/a/secrets/b"\nenv_secret = "DB_PASSWORD"
      private_key = "~/.ssh/id_rsa"\nssh_key = "deploy"\npassword = "arn:aws:ssm:eu-west-1:1:parameter/a"`),
  ],
  "a sensitive default": [variable("a", 'sensitive = true\ndefault = "CANARY-1"'), "error default var.a"],
  "empty defaults": [variable("a", 'sensitive = true\ndefault = ""') + variable("b", "sensitive = true\ndefault = {}")],
  "an unmarked variable": [variable("db_password", "type = string"), "warning unmarked-variable var.db_password"],
  "an unmarked variable with a secret part": [
    variable("backup", 'default = { bucket = "a", access_secret = "CANARY-1" }'),
    "warning unmarked-variable var.backup",
  ],
  "variables that are marked or empty": [
    variable("db_password", "sensitive = true") + variable("backup", 'default = { access_secret = "" }'),
  ],
  "a copy in an output": [`${sensitive}output "a" {\nvalue = nonsensitive(var.pin)\n}`, "error unmarked-copy output.a"],
  "a copy in an attribute": [
    sensitive + resource('x = "pin ${nonsensitive(var.pin)}"'),
    "error unmarked-copy any_thing.a.x",
  ],
  "a marked copy, and a digest": [sensitive + resource("x = var.pin\ny = nonsensitive(sha256(var.pin))")],
  "a key in user data": [resource(`user_data = "${key}"`), "error user-data any_thing.a.user_data"],
  "a password in encoded user data": [
    resource(`user_data_base64 = "${btoa("#cloud-config\npassword: CANARY-1\n")}"`),
    "warning user-data any_thing.a.user_data_base64",
  ],
  "user data that fetches its secret": [
    resource('user_data = "PASSWORD=$(fetch db)\\nlogin --token $TOKEN\\nlock_passwd: false\\n"'),
  ],
};

for (const [name, [source, ...expected]] of Object.entries(cases)) {
  test(`${expected.length ? "reports" : "accepts"} ${name}`, async () => {
    const options = { cwd: folderWith({ "main.tf": source }) };
    assert.deepEqual(await found([], options), expected);
    assertNoLeak(await tfgate(["check"], options), name);
  });
}

test("a secret in a variables file is no finding, and a copy of it is", async () => {
  const files = { "terraform.tfvars": 'pin = "CANARY-1"', "main.tf": sensitive + resource("password = var.pin") };
  assert.deepEqual(await found([], { cwd: folderWith(files) }), []);
  files["main.tf"] += 'locals {\na = nonsensitive(var.pin)\n}\noutput "a" {\nvalue = [local.a]\n}';
  assert.deepEqual(await found([], { cwd: folderWith(files) }), ["warning unmarked-copy output.a"]);
});

const onPlans = {
  "aws-exposed": [
    "error hard-coded aws_db_instance.literal.password",
    "error hard-coded aws_db_instance.write_only.password_wo",
  ],
  "handmade-argocd-clean": [],
  "handmade-rke-images": [
    "error hard-coded rke_cluster.loose.nodes[0].ssh_key",
    "error hard-coded rke_cluster.loose.private_registries[0].password",
  ],
  "harvester-clean": [],
  "rke2-child-module": [
    "warning hard-coded module.rke2.s3_backup.access_key",
    "warning hard-coded module.rke2.s3_backup.access_secret",
  ],
  "sensitive-flow": [
    "error default var.one_time",
    "error default var.with_default",
    "error unmarked-copy null_resource.laundered.triggers.value",
    "error unmarked-copy output.laundered",
    "warning hard-coded null_resource.laundered.provisioner[0].environment.PASSWORD",
    "warning unmarked-copy terraform_data.copied.output",
    "warning unmarked-variable var.db_password",
  ],
};

for (const [name, expected] of Object.entries(onPlans)) {
  test(`${name} has the same findings with and without its source`, async () => {
    assert.deepEqual(await found(["-"], { stdin: planOf(name) }), expected);
    assert.deepEqual(await found([join(plans, name, "plan.json")]), expected);
  });
}

test("a literal in a dynamic block is found only with the source", async () => {
  const name = "harvester-literal-password";
  const finding = (label) => `error hard-coded rancher2_machine_config_v2.${label}.harvester_config[0].ssh_password`;
  assert.deepEqual(await found(["-"], { stdin: planOf(name) }), [finding("literal")]);
  assert.deepEqual(await found([join(plans, name, "plan.json")]), [finding("in_dynamic_block"), finding("literal")]);
});

test("user data and parameters are judged on a plan alone", async () => {
  const findings = await found(["-"], { stdin: planOf("hiding-places") });
  assert.deepEqual(
    findings.filter((finding) => finding.includes(" aws_")),
    [
      "error hard-coded aws_ssm_parameter.secure.value",
      "error user-data aws_launch_template.key.user_data",
      "warning user-data aws_launch_template.password.user_data",
    ],
  );
});

/** Every planted secret holds CANARY. This looks for it in any case, backwards, and in base64. */
function assertNoLeak({ stdout, stderr }, what) {
  const shown = stdout + stderr;
  const runs = shown.match(/[\w+/]{8,}/g) ?? [];
  const decoded = runs.flatMap((run) => [0, 1, 2, 3].map((skip) => Buffer.from(run.slice(skip), "base64").toString()));
  const leak = [shown, ...decoded].join("\n").match(/.{0,200}(canary|yranac).{0,40}/i);
  assert.equal(leak?.[0], undefined, what);
}

async function formatsOf(command) {
  const { stdout } = await tfgate([command, "--help"]);
  const help = stdout.slice(stdout.indexOf("--format <"));
  const inLine = help.match(/\[possible values: ([^\]]+)\]/)?.[1].split(/,\s+/);
  const formats = inLine ?? [...help.matchAll(/^\s+- (\w+)/gm)].map(([, format]) => format);
  assert.ok(formats.includes("json"), stdout);
  return formats;
}

const prying = [
  "jsonencode(attrs)",
  "upper(jsonencode(attrs))",
  "strrev(jsonencode(attrs))",
  "base64encode(yamlencode(attrs))",
  "valuetostring(attrs)",
  "upper(attrs.password)",
  "substr(nonsensitive(attrs.password), 0, 7)",
  'join(" ", [for part in values(attrs) : try(jsonencode(nonsensitive(part)), "")])',
  'join(" ", [for part in values(attrs) : try(strrev(jsonencode(keys(part))), "")])',
  'join(" ", flatten([for part in values(attrs) : try([for each in values(part) : jsonencode(each)], [])]))',
  'jsonencode(getresources("terraform_data", {}))',
  "jsonencode(meta)",
];
const enforce = (text) => `enforce {\ncondition = false\nerror_message = "shows \${try(${text}, "nothing")}"\n}\n`;
const policy = (kind, texts) => `${kind}_policy "*" "pry-${kind}" {\n${texts.map(enforce).join("")}}\n`;
const whole = ["jsonencode(attrs)", "strrev(jsonencode(attrs))"];
const policies = folderWith({
  "pry.policy.hcl":
    `resource_policy "*" "pry-old" {\noperations = ["update", "delete"]\n${enforce("jsonencode(prior_attrs)")}}\n` +
    policy("resource", prying) +
    ["provider", "module", "variable", "output"].map((kind) => policy(kind, whole)).join(""),
  "pry.policytest.hcl": `resource "any_thing" "a" {
    attrs = { password = "CANARY-1", url = "https://a:CANARY-2@example.invalid", copy = "CANARY-1" }
  }`,
});

test("no fixture leaks in any command or format", async () => {
  const formats = Object.fromEntries(
    await Promise.all(["check", "preview", "eval", "test"].map(async (name) => [name, await formatsOf(name)])),
  );
  const inEachFormat = (args, options) =>
    Promise.all(
      formats[args[0]].map(async (format) => {
        const result = await tfgate([...args, "--format", format], options);
        assertNoLeak(result, `${args.join(" ")} --format ${format}`);
        return result;
      }),
    );
  const [tested] = await inEachFormat(["test", policies]);
  assert.equal(tested.status, 1, tested.stderr);
  for (const name of fixtures.filter((name) => planOf(name).includes("CANARY"))) {
    const folder = join(plans, name);
    const [alone] = await inEachFormat(["check", "-", "--policy", policies], { stdin: planOf(name) });
    assert.match(alone.stdout, /shows /, alone.stderr);
    await inEachFormat(["check", join(folder, "plan.json"), "--policy", policies]);
    await inEachFormat(["check", folder, "--policy", policies]);
    await inEachFormat(["preview", folder]);
    const variables = Object.keys(JSON.parse(planOf(name)).variables ?? {});
    const expressions = variables.flatMap((name) => [`var.${name}`, `strrev(jsonencode(nonsensitive(var.${name})))`]);
    await inEachFormat(["eval", "--module", folder, "1", ...expressions]);
  }
});

test("what a module computes from a secret is hidden, however the secret is given", async () => {
  const cwd = folderWith({
    "main.tf": `variable "db_password" {
      validation {
        condition     = length(var.db_password) > 20
        error_message = "\${strrev(var.db_password)} has only \${length(var.db_password)} characters"
      }
    }
    variable "api_token" {}
    locals {
      start   = substr(var.api_token, 0, 7)
      missing = { a = 1 }[local.start]
      twice   = { for n in [1, 2] : lower(local.start) => n }
    }
    output "start" { value = format("%s...", local.start) }
    output "is_set" { value = var.api_token != "" ? "yes" : "no" }`,
  });
  const flags = ["--var", "db_password=CANARY", "--var", "api_token=CANARY-token"];
  const env = { TF_VAR_db_password: "CANARY", TF_VAR_api_token: "CANARY-token" };
  for (const command of [["check"], ["preview"], ["eval", "--module", ".", "local.start"]]) {
    for (const result of [await tfgate([...command, ...flags], { cwd }), await tfgate(command, { cwd, env })]) {
      assertNoLeak(result, command[0]);
      assert.match(result.stdout + result.stderr, /\(sensitive\) has only 6 characters/);
    }
  }
  assert.match((await tfgate(["preview", ...flags], { cwd })).stdout, /is_set = "yes"/);
});

test("a mistake on the command line does not show a secret", async () => {
  for (const args of [
    ["check", "pin=CANARY-1"],
    ["check", "--var", "password=", "CANARY-1"],
    ["check", "--var-file", "pin=CANARY-1"],
    ["check", "--var", "CANARY-1"],
    ["check", "--format=pin=CANARY-1"],
    ["preview", ".", "pin=CANARY-1"],
    ["pin=CANARY-1"],
  ]) {
    const result = await tfgate(args, { cwd: folderWith() });
    assert.equal(result.status, 2);
    assertNoLeak(result, args.join(" "));
  }
});

test("eval hides secrets without a module", async () => {
  const expressions = ['strrev({ password = "CANARY" }.password)', '{}[sensitive("CANARY")]', 'file("url.txt")'];
  const cwd = folderWith({ "url.txt": "ftp://a:CANARY@example.invalid" });
  assertNoLeak(await tfgate(["eval", ...expressions], { cwd }), "eval");
});

test("a secret stays hidden in lists that are rebuilt, in keys, and after nonsensitive()", async () => {
  const cwd = folderWith({ "main.tf": variable("url", 'default = "ftp://a:CANARY-1@example.invalid"') });
  const [named, marked] = ['{ password = "CANARY-2" }.password', 'sensitive("CANARY3x7kq9z")'];
  const expressions = [
    "strrev(var.url)",
    `strrev(formatlist("%s", [${named}])[0])`,
    `strrev(keys(transpose({ a = [${named}] }))[0])`,
    `strrev(nonsensitive(${marked}))`,
    `{ (strrev(${named})) = 1 }`,
    `convert({ (strrev(${marked})) = [] }, map(string))`,
    `true ? { (${marked}) = [] } : { (${marked}) = 1 }`,
  ];
  const result = await tfgate(["eval", "--format", "json", "--module", ".", ...expressions], { cwd });
  assert.equal(result.stdout.trim().split("\n").length, expressions.length);
  assertNoLeak(result, "eval");
});

test("a policy cannot show a secret that is the key in an address", async () => {
  const cwd = folderWith({
    "main.tf": variable("token", 'default = "CANARY-1"') + resource("for_each = toset([var.token])"),
    "a.policy.hcl": policy("resource", ["strrev(meta.address)", 'strrev(getinstances("any_thing")[0].address)']),
  });
  const result = await tfgate(["check", ".", "--policy", "."], { cwd });
  assert.match(result.stdout, /shows \(sensitive\)/);
  assertNoLeak(result, "check");
});

test("a file that does not parse keeps its secrets", async () => {
  const cwd = folderWith({
    "main.tf": sensitive + variable("url"),
    "terraform.tfvars": 'pin = "CANARY\nurl = "https://a:CANARY@example.invalid" oops\n',
  });
  const result = await tfgate(["check"], { cwd });
  assert.equal(result.status, 1);
  assertNoLeak(result, "check");
});

test("a misspelt name keeps its secret", async () => {
  const cwd = folderWith({
    "main.tf": variable("unlock_code", "sensitive = true") + variable("db", "type = object({ password = string })"),
    "terraform.tfvars": 'unlock_cod = "CANARY"\ndb = { pasword = "CANARY" }\n',
  });
  const result = await tfgate(["check"], { cwd });
  assert.match(result.stdout, /unlock_cod = \(sensitive\)/);
  assertNoLeak(result, "check");
});

test("a short or common secret blanks nothing else", async () => {
  const cwd = folderWith({
    "main.tf": `${variable("password", "sensitive = true")}output "admin" { value = admin.password }`,
  });
  for (const value of ["admin", "password"]) {
    const { stdout } = await tfgate(["check", "--var", `password=${value}`], { cwd });
    assert.match(stdout, /output "admin" \{ value = admin.password \}/);
  }
});

test("a copy is an error even in nested blocks that cannot be paired with the plan's", async () => {
  const setting = (peer) => `setting {\npeer = any_peer.${peer}.id\ncopy = nonsensitive(var.pin)\n}\n`;
  const source = `variable "pin" { sensitive = true }
    resource "any_peer" "x" {}
    resource "any_peer" "y" {}
    resource "any_thing" "a" {\n${setting("x")}${setting("y")}}`;
  const created = (type, name, after, after_unknown) => ({
    address: `${type}.${name}`,
    mode: "managed",
    type,
    name,
    provider_name: "registry.terraform.io/hashicorp/any",
    change: { actions: ["create"], before: null, after, after_unknown },
  });
  const copy = { copy: "Zq8x7Lp2Vw99" };
  const resource_changes = [
    created("any_peer", "x", {}, { id: true }),
    created("any_peer", "y", {}, { id: true }),
    created("any_thing", "a", { setting: [copy, copy] }, { setting: [{ peer: true }, { peer: true }] }),
  ];
  const plan = {
    format_version: "1.2",
    variables: { pin: { value: copy.copy } },
    planned_values: {},
    resource_changes,
    configuration: { root_module: { variables: { pin: { sensitive: true } } } },
  };
  const cwd = folderWith({ "main.tf": source, "plan.json": JSON.stringify(plan) });
  const { findings } = await check(["plan.json", "--module", "."], { cwd });
  const copies = findings.filter(({ rule }) => rule === "secrets/unmarked-copy");
  assert.deepEqual(
    copies.map(({ severity, line }) => [severity, line]),
    [["error", 7]],
  );
});
