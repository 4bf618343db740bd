// Each kind of secret is hidden in every output, and only what very likely is one is reported.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { Editor } from "../support/editor.js";
import { wasmTest } from "../support/needs-wasm.js";
import { check, FORMATS, folderWith, tfgate } from "../support/run.js";

const SECRET = "CANARYx9Qp2";

/** A made-up token, put together here so that no scanner takes this file for a leak. */
const token = (start, length, alphabet = "CANARYx9Qp2") => start + alphabet.repeat(20).slice(0, length);

const quoted = (text) => JSON.stringify(text).replaceAll("${", () => "$${");
const withSecret = (text) => text.replaceAll("§", SECRET);

/** Texts that give a secret away, and are findings when they are written in source. */
const CERTAIN = [
  "postgres://shop:§@db/shop",
  "postgres://shop:§/a@db/shop",
  `git::https://${token("", 40)}@git.example.com/a.git`,
  `https://a.blob.core.windows.net/c?sv=2022-11-02&sig=${token("", 40)}%3D&sp=r`,
  `https://a.s3.amazonaws.com/b?X-Amz-Expires=60&X-Amz-Signature=${token("", 40)}`,
  "shop:§@tcp(db:3306)/shop",
  "shop:§@db:5432/shop",
  "jdbc:postgresql://db/shop?user=shop&password=§&ssl=true",
  "jdbc:sqlserver://db;user=shop;password=§;encrypt=true",
  "jdbc:oracle:thin:shop/§@db:1521/shop",
  "host=db user=shop password=§ sslmode=require",
  "host=db password='a §' sslmode=require",
  "Server=db;Uid=shop;Pwd=§;",
  "Server=${host};Pwd=§;Database=${name}",
  "Driver={SQL Server};PWD={a;§};Uid=shop",
  "Server=db;Password=two §;Initial Catalog=shop",
  "AccountName=a;AccountKey=§==;EndpointSuffix=core.windows.net",
  "Endpoint=sb://a/;SharedAccessKeyName=root;SharedAccessKey=§=",
  "curl -s -u admin:§ https://example.com",
  "curl https://example.com \\\n  --user 'admin:§'",
  "curl -fsSu admin:§ https://example.com",
  'curl -u admin:"§" https://example.com',
  "curl -u 'admin':'§' https://example.com",
  'curl -H "Accept: a; q=1" "https://example.com?a=1|2" -u admin:§',
  "curl https://example.com \\\r\n  -u admin:§",
  'mysql -e "select 1; select 2" -p§',
  "Authorization: Bearer  §",
  "SSHPASS=§ sshpass -e ssh host",
  "DBPASS=§",
  'password := "§"',
  "CREATE LOGIN shop WITH PASSWORD = N'§';",
  "ALTER USER shop IDENTIFIED WITH mysql_native_password BY '§';",
  "<property><name>db.password</name><value>§</value></property>",
  "<AdministratorPassword>\n  <Value>§</Value>\n</AdministratorPassword>",
  "- name: DB_PASSWORD\n  value: |\n    first1\n    §\n",
  token("ghp_", 36, "a1B2"),
  "net user Administrator § /add",
  "password:\n  §\n",
  "mysql -h db -u root -p§ shop",
  "mysqldump -p'§' shop",
  "sshpass -p § ssh -p 22 host",
  "docker login -u ci -p § registry.example.com",
  "echo § | docker login --password-stdin",
  "redis-cli -a § ping",
  "tool --password § run",
  "tool --db-password-prod=§",
  'curl -H "Authorization: Bearer §" https://example.com',
  `Authorization: Basic ${btoa(`admin:${SECRET}`)}`,
  "curl -H 'Authorization: token §' https://example.com",
  'curl -H "X-Api-Key: §" https://example.com',
  "export DB_PASSWORD_PROD=§",
  "CREATE USER shop IDENTIFIED BY '§';",
  "ALTER ROLE shop WITH PASSWORD '§';",
  "define('DB_PASSWORD', '§');",
  "<password>§</password>",
  "<password><![CDATA[§]]></password>",
  '<entry key="db.password">§</entry>',
  "password: !!str §\n",
  "UPDATE user SET Password=PASSWORD('§');",
  "shop/§@db:1521/shop",
  "postgres://shop:12/§@db/shop",
  '<add key="DbPassword" value="§" />',
  '[{"name":"DB_PASSWORD","value":"§"}]',
  '[{"value": "§", "name": "DB_PASSWORD"}]',
  '[{"Name":"/shop/db/password","Type":"SecureString","Value":"§"}]',
  '[{"ParameterKey":"DBPassword","ParameterValue":"§"}]',
  "env:\n- name: DB_PASSWORD\n  value: §\n- name: A\n  value: b\n",
  "env:\n  - value: §\n    name: API_TOKEN\n",
  "db: {password: §, user: shop}",
  "password: § # rotated yearly\n",
  gzipSync(`#!/bin/sh\nexport DB_PASSWORD=${SECRET}\n`).toString("base64"),
  `https://hooks.slack.com/${token("services/T01/B01/", 24)}`,
  `https://discord.com/${token("api/webhooks/1234/", 60)}`,
  `https://acme.webhook.office.com/${token("webhookb2/1@2/IncomingWebhook/", 32)}`,
  token("AKIA", 16, "CANARY79"),
  ...["ghp_", "github_pat_", "glpat-", "xoxb-", "sk_live_", "AIza", "npm_", "pypi-AgE", "hvs.", "SG."].map((start) =>
    token(start, 44),
  ),
  ...["sk-", "sk-ant-", "sk-proj-", "abcd1234.atlasv1."].map((start) => token(start, 48)),
  token("eyJhbGciOiJub25lIn0" + ".eyJhIjoxfQ.", 43),
].map(withSecret);

/** Texts that might hold a secret. */
const POSSIBLE = [
  "https://§@git.example.com/a.git",
  "https://canary-in-words@git.example.com/a.git",
  "https://chat.example.com/hooks/canaryinsmalllettersonly",
  "https://alert.victorops.com/integrations/generic/1/alert/§/team",
  "mysql -u root -p § shop",
  "aws ssm put-parameter --name a --value §",
  "https://§:x-oauth-basic@git.example.com/a.git",
  `PASSWORD_FOR_REPORTS="${"aé ".repeat(300)}§"`,
  "https://example.com/api/run?code=§",
  "https://example.com/a?sig=§",
  "https://chat.example.com/hooks/§",
  "machine example.com login ci password §",
  "PASSWORD_FOR_REPORTS=§",
  "STRIPE_KEY=§",
  "Uid=shop;Pwd=§${suffix}",
  "Cookie: session=§",
  "kubectl create secret generic a --from-literal=a=§",
  '{"secrets":{"stripe":"§"}}',
  "passwords: [§, other]",
  "password: correct § battery\nuser: shop\n",
  "passwords:\n- §\n",
  "apiVersion: v1\ndata:\n  dsn2: §\nkind: Secret\n",
  token("ghp_", 11),
  gzipSync(`${"a".repeat(100_000)} PASSWORD=${SECRET}`).toString("base64"),
].map(withSecret);

/** Values in HCL whose names say so. */
const NAMED = [
  '[{ name = "DB_PASSWORD", value = "§" }]',
  '[{ Value = "§", Name = "ApiToken" }]',
  '{ key = "auth.rootPassword", value = "§" }',
  '{ set_sensitive = { name = "a", value = "§" } }',
  '{ db_password_prod = "§" }',
  '{ passwordForReports = "§" }',
  '{ db_password_backend = "canary" }',
  '{ password_source_db = "canary" }',
  '{ github_token_ci = "§" }',
  '{ db_password = { prod = "§", europe = "§" } }',
  '[["DB_PASSWORD", "§"]]',
  '{ secrets = { stripe = "§" } }',
  '{ passwords_by_user = { ann = "§" } }',
  '{ secret_values = { stripe = "§" } }',
  '{ name = "secrets.stripe", value = "§" }',
  '{ name = "DB_PASSWORD", default = "§" }',
  '{ variable = "DB_PASSWORD", value = "§" }',
  '{ name = "a", value = "§", type = "SecureString" }',
  '{ passwords = { app_user = "§" } }',
  '{ kind = "Secret", stringData = { a = "§" } }',
  '{ headers = { Authorization = "§" } }',
  '{ slack_webhook_url = "https://example.com/§" }',
  '{ stripe_key = "§" }',
  '["mysql", "-u", "root", "-p§"]',
  '["sshpass", "-p", "§"]',
  '["curl", "-u", "admin:§"]',
].map(withSecret);

/** The secret as it is, or in base64, or in gzip. */
function assertHidden(shown, what) {
  const decoded = (shown.match(/[\w+/]{8,}/g) ?? []).map((run) => Buffer.from(run, "base64").toString());
  assert.doesNotMatch([shown, ...decoded].join("\n"), /CANARY|canary|H4sI/, what);
}

const REFUSING = `variable "given" {
  validation {
    condition     = var.given == null
    error_message = "It is \${jsonencode(var.given)}."
  }
}
resource "any_thing" "a" {
  plain = var.given
  json  = jsonencode(var.given)
  yaml  = yamlencode(var.given)
}
`;
const PRYING = `resource_policy "*" "pry" {
  enforce {
    condition     = false
    error_message = "shows \${jsonencode(attrs)}"
  }
}`;

async function everyOutput(cwd) {
  const outputs = FORMATS.flatMap((format) => ["--output", `${format}=report.${format}`]);
  const results = await Promise.all([
    tfgate(["check", ".", "--policy", ".", ...outputs], { cwd }),
    tfgate(["preview"], { cwd }),
    tfgate(["eval", "--module", ".", "any_thing.a.plain", "any_thing.a.json"], { cwd }),
  ]);
  assert.match(results[0].stdout, /shows /, results[0].stderr);
  const reports = FORMATS.map((format) => readFileSync(join(cwd, `report.${format}`), "utf8"));
  return [...results.flatMap(({ stdout, stderr }) => [stdout, stderr]), ...reports].join("\n");
}

const EXPRESSIONS = [...CERTAIN, ...POSSIBLE].map(quoted).concat(NAMED);

test("every kind is hidden, in a variables file and in source", async (t) => {
  for (const expression of EXPRESSIONS) {
    await t.test(expression, async () => {
      const given = { "main.tf": REFUSING, "terraform.tfvars": `given = ${expression}\n` };
      const written = { "main.tf": `resource "any_thing" "a" {\nplain = ${expression}\njson = 1 + ${expression}\n}\n` };
      for (const files of [given, written]) {
        assertHidden(await everyOutput(folderWith({ ...files, "a.policy.hcl": PRYING })));
      }
    });
  }
});

test("every kind is hidden beside a syntax error", async () => {
  // A pair that is only a list of two is not told from other lists by its text.
  for (const expression of EXPRESSIONS.filter((expression) => !expression.startsWith("[["))) {
    const { stdout } = await tfgate(["check"], {
      cwd: folderWith({ "main.tf": `locals {\na = ${expression} ]\n}\n` }),
    });
    assert.match(stdout, /terraform\/syntax/, expression);
    assertHidden(stdout, expression);
  }
});

test("every text is hidden in JSON, in a heredoc, in a template and in a plan", async (t) => {
  for (const text of [...CERTAIN, ...POSSIBLE]) {
    await t.test(text, async () => {
      const template = text.replaceAll("${", () => "$${");
      const change = { actions: ["create"], after: { text } };
      const planned = { address: "a_b.c", mode: "managed", type: "a_b", name: "c", provider_name: "a", change };
      const cwd = folderWith({
        "main.tf": `${REFUSING}resource "any_thing" "b" {
          heredoc  = 1 + <<END\n${template}\nEND
          template = templatefile("a.tftpl", {})
        }`,
        "a.tftpl": template,
        "terraform.tfvars.json": JSON.stringify({ given: text }),
        "a.policy.hcl": PRYING,
      });
      assertHidden(await everyOutput(cwd));
      const plan = { planned_values: {}, configuration: { root_module: {} }, resource_changes: [planned] };
      const stdin = JSON.stringify({ format_version: "1.2", ...plan });
      const { stdout, stderr } = await tfgate(["check", "-", "--policy", "."], {
        cwd: folderWith({ "a.policy.hcl": PRYING }),
        stdin,
      });
      assert.match(stdout, /shows /, stderr);
      assertHidden(stdout);
    });
  }
});

test("every kind is hidden in hints and hovers", async () => {
  const editor = await Editor.start(folderWith({ "main.tf": "" }));
  for (const expression of EXPRESSIONS) {
    const text = `variable "given" {\ndefault = ${expression}\n}\nlocals {\ncopy = var.gi‸ven\n}\n`;
    const hover = JSON.stringify(await editor.ask("hover", "main.tf", text));
    const hints = (await editor.hints("main.tf")).join("\n");
    assert.match(hover, /\(sensitive\)/, expression);
    assertHidden(hover + hints, expression);
  }
  await editor.quit();
});

/** The texts that the playground would put into a link. */
async function shared(files) {
  await import("../../pkg/lib/node.js");
  const { ask } = await import("../../pkg/lib/ask.js");
  const copy = await ask("playground", { call: "share", files, paths: Object.keys(files) });
  return Object.fromEntries(copy.files.map(({ path, text }) => [path, text]));
}

wasmTest("every kind is kept out of a share link", async () => {
  for (const expression of EXPRESSIONS) {
    const main = `${REFUSING}locals {\nwritten = ${expression}\n}\n`;
    for (const files of [{ "main.tf": main }, { "main.tf": REFUSING, "a.tfvars": `given = ${expression}\n` }]) {
      const texts = await shared(files);
      assert.deepEqual(Object.keys(texts), Object.keys(files));
      assertHidden(Object.values(texts).join("\n"), expression);
    }
  }
});

wasmTest("a link keeps no value of a variables file that has no module, and JSON stays JSON", async () => {
  assert.deepEqual(await shared({ "a.tfvars": 'datadog = "CANARY"\n' }), { "a.tfvars": 'datadog = "(sensitive)"\n' });
  const json = JSON.stringify({ given: { size: "large", secrets: { stripe: "CANARY" } } });
  const texts = await shared({ "main.tf": REFUSING, "a.tfvars.json": json });
  assert.deepEqual(JSON.parse(texts["a.tfvars.json"]).given, { size: "large", secrets: { stripe: "(sensitive)" } });
});

/** Those of these bodies of a resource that have a secrets/* finding. */
async function reportedAmong(bodies) {
  const source = bodies.map((body, at) => `resource "any_thing" "r${at}" {\n${body}\n}\n`).join("");
  const { findings } = await check([], { cwd: folderWith({ "main.tf": source }) });
  assert.deepEqual(
    findings.filter(({ rule }) => !rule.startsWith("secrets/")),
    [],
  );
  return bodies.filter((_, at) => findings.some(({ address }) => address.startsWith(`any_thing.r${at}.`)));
}

test("what very likely is a secret is reported", async () => {
  const bodies = [
    ...CERTAIN.map((text) => `note = ${quoted(text)}`),
    `note = format("%s ${token("ghp_", 36)}", "a")`,
    'db_password_prod = "hunter2"',
    'password = "Password123!"',
    `secret_key = "${token("/", 39)}"`,
    'password = "correct horse battery staple"',
    `set {\nname = "auth.password"\nvalue = "${SECRET}"\n}`,
    `env = jsonencode([{ Value = "${SECRET}", Name = "API_KEY" }])`,
  ];
  assert.deepEqual(await reportedAmong(bodies), bodies);
});

const STAND_INS = [
  ...["CHANGEME", "change_me", "ChangeMe123", "replace-me", "placeholder", "dev-placeholder-db", "TODO", "xxxxxxxx"],
  ...["********", "<password>", "your-password-here", "test-value", "INITIAL_VALUE_OVERRIDDEN", "[]", "n/a"],
  ...["set in the console", "Rotated by the night job", "minutes", "15m", "ops@example.com"],
  ...["vault:secret/data/shop#password", "op://shop/db/password", "ref+awssecrets://shop/db", "aws/secretsmanager"],
  ...["@Microsoft.KeyVault(SecretUri=https://a.vault.azure.net/secrets/b)", "{{resolve:secretsmanager:shop}}"],
  ...["$dex-client:clientSecret", "$DB_PASSWORD", "DB_PASSWORD", "prod/shop/db", "os.environ/DB_PASSWORD"],
  ...["pleasechangeme", "ToBeChanged", "dummypassword123", "NOT_CONFIGURED", "set-by-pipeline", "Managed elsewhere"],
  ...["00000000-0000-0000-0000-000000000000", "Minimum 16 characters", "30 days", "500ms", "process.env.DB_PASSWORD"],
  '{"user": "", "password": ""}',
  "[parameters('adminPassword')]",
];

test("placeholders, descriptions, units and pointers are not reported", async () => {
  const scripts = [
    "password = response['SecretString']\nconnect(password=password, user=user)\n",
    "user id=;password=;database=shop",
    "docker run -p 8080:80 mysql && mkdir -p /srv/data1",
    "mysql -u root -p shop",
    "openssl req -new -key server.key",
    "curl -u ci:$TOKEN -H 'Authorization: Bearer $TOKEN' https://example.com",
    "git::ssh://git@example.com/a.git?ref=v1",
    "serviceAccount:deploy@shop.iam.gserviceaccount.com",
    `https://hooks.slack.com/services/T00000000/B00000000/${"X".repeat(24)}`,
    `ghp_${"x".repeat(36)}`,
    "SG.Production.Web.Servers.Inbound.Allow.Https.Rule01",
    "Use the --password option",
  ];
  const bodies = [
    ...STAND_INS.flatMap((text) => [`password = ${quoted(text)}`, `a = sensitive(${quoted(text)})`]),
    ...[...POSSIBLE, ...scripts].map((text) => `note = ${quoted(text)}`),
    'secretKey = "tenant-id"',
    'passwords = { description = "Logins" }',
  ];
  assert.deepEqual(await reportedAmong(bodies), []);
});

test("a placeholder default is no finding", async () => {
  const variables = STAND_INS.map(
    (text, at) => `variable "v${at}" {\nsensitive = true\ndefault = ${quoted(text)}\n}\n`,
  );
  const { status, findings } = await check([], { cwd: folderWith({ "main.tf": variables.join("") }) });
  assert.deepEqual([status, findings], [0, []]);
});

test("ordinary values stay in view", async () => {
  const ordinary = {
    secret_name: "shop-database",
    password_policy: "strict-policy",
    token_endpoint: "https://example.com/oauth2/token",
    http_tokens: "required",
    key: "envs/prod/terraform.tfstate",
    kms_key_id: "1234abcd-12ab-34cd-56ef-1234567890ab",
    s3_key: `functions/${"0a1b".repeat(8)}.zip`,
    token_bucket_rate: "1000",
    password_reuse_prevention: "24",
    origin: "https://acme-shop@dev.azure.com/acme-shop/web/_git/web",
    authorization: "AWS_IAM",
    bypass: "AzureServices",
    image: `registry.example.com/shop:1.2@sha256:${"0a1b".repeat(16)}`,
    member: "serviceAccount:deploy@shop-123456.iam.gserviceaccount.com",
    repository: "git::ssh://git@example.com/a.git?ref=v1.2.3",
    store: "arn:aws:secretsmanager:eu-west-1:123456789012:secret:shop-AbC1dE",
    command: "docker run -p 8080:80 shop",
    environment: '[{"name":"LOG_LEVEL","value":"debug"},{"name":"DB_PASSWORD","valueFrom":"arn:aws:ssm:a"}]',
    packed: gzipSync("#!/bin/sh\necho hello\n").toString("base64"),
  };
  const body = Object.entries(ordinary).map(([name, text]) => `${name} = ${quoted(text)}\n`);
  const { stdout } = await tfgate(["preview"], {
    cwd: folderWith({ "main.tf": `resource "any_thing" "a" {\n${body.join("")}}\n` }),
  });
  for (const text of Object.values(ordinary)) assert.ok(stdout.includes(quoted(text)), text);
});

test("a block's type or name hides its value, however short", async () => {
  const cwd = folderWith({
    "main.tf": `resource "azurerm_key_vault_secret" "a" {\nvalue = "CANARY"\n}
      resource "kubernetes_secret_v1" "a" {\ndata = { a = "CANARY" }\n}
      resource "aws_ssm_parameter" "a" {\nname = "/db/password"\nvalue = "CANARY"\n}`,
  });
  const { stdout } = await tfgate(["preview"], { cwd });
  assert.equal(stdout.match(/\(sensitive\)/g).length, 3);
  assertHidden(stdout);
});

test("a sensitive number or short text stays hidden after nonsensitive()", async () => {
  const cwd = folderWith({
    "main.tf": 'variable "n" {\ntype = number\nsensitive = true\n}\nvariable "s" {\nsensitive = true\n}\n',
    "terraform.tfvars": 'n = 731\ns = "abc"\n',
  });
  const hidden = ["nonsensitive(var.n)", "nonsensitive(var.n) + 1", '"a${nonsensitive(var.n)}"', "nonsensitive(var.s)"];
  hidden.push("max(nonsensitive([var.n])...)", "nonsensitive(sensitive(4821))", "tostring(nonsensitive(var.n * 2))");
  const { stdout } = await tfgate(["eval", "--module", ".", ...hidden, "nonsensitive(length(var.s))"], { cwd });
  assert.deepEqual(stdout.trim().split("\n"), [...hidden.map(() => "(sensitive)"), "3"]);
});

test("a sensitive number of four digits is hidden where it becomes an instance's key", async () => {
  const cwd = folderWith({
    "main.tf": `variable "n" {\ntype = number\nsensitive = true\n}
      resource "any_thing" "a" {\nfor_each = toset([tostring(nonsensitive(var.n))])\n}`,
    "terraform.tfvars": "n = 7319\n",
  });
  const { stdout } = await tfgate(["preview"], { cwd });
  assert.match(stdout, /any_thing\.a\["\(sensitive\)"\]/);
  assert.doesNotMatch(stdout, /7319/);
});

test("a copy of a short secret with a digit is hidden as a whole word", async () => {
  const cwd = folderWith({ "main.tf": 'variable "s" {\nsensitive = true\n}\n' });
  const args = ["eval", "--module", ".", "--var", "s=hunter2", '"as hunter2."', '"hunter25"'];
  assert.equal((await tfgate(args, { cwd })).stdout, '(sensitive)\n"hunter25"\n');
});

test("the value of an undeclared variable is hidden", async () => {
  for (const [name, text] of [
    ["terraform.tfvars", 'datadog = "CANARY"\n'],
    ["terraform.tfvars", 'datadog = { a = ["CANARY"] }\n'],
    ["terraform.tfvars", 'datadog = "CANARY\n'],
    ["terraform.tfvars", "datadog = CANARY CANARY\n"],
    ["terraform.tfvars.json", '{"other": "CANARY", "datadog": "CANARY"}'],
  ]) {
    const { stdout } = await tfgate(["check"], { cwd: folderWith({ "main.tf": "locals {\n}\n", [name]: text }) });
    assert.match(stdout, /datadog.*\(sensitive\)/);
    assertHidden(stdout, text);
  }
});
