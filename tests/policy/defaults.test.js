// What a policy sees of a resource in source, where its provider is known: defaults, merged tags and the provider's
// arguments. The real providers' plans are the judge.

import assert from "node:assert/strict";
import { test } from "node:test";
import { judge, outcomes, planFolder, planText, policy, printed, printing } from "../support/policy.js";
import { FORMATS, folderWith, markedText, tfgate } from "../support/run.js";

const EVERY_RESOURCE = 'resource_policy "*" "p"';
const QUEUES = 'resource_policy "aws_sqs_queue" "p"';

const requiring = (name, version) =>
  `terraform {\n  required_providers {\n    ${name} = { source = "hashicorp/${name}", version = "${version}" }\n  }\n}\n`;
const LEARNT = requiring("aws", "6.46.0");
const IN_DOUBT = requiring("aws", ">= 6.46.0");

/** The outcome of a condition on the one queue in a module. */
async function outcomeOf(main, condition) {
  const cwd = folderWith({ "main.tf": main, "p.policy.hcl": policy(QUEUES, condition) });
  const [finding, ...others] = await judge(cwd);
  assert.deepEqual(others, []);
  if (!finding) return "pass";
  return finding.outcome === "undecided" ? "undecided" : finding.severity;
}

async function assertOutcomes(main, expected) {
  const actual = {};
  for (const condition of Object.keys(expected)) actual[condition] = await outcomeOf(main, condition);
  assert.deepEqual(actual, expected);
}

/** Each scalar and each empty collection in a planned value, with its path. Sets of several are in another order. */
function leavesOf(value, path) {
  const entries = value && typeof value === "object" ? Object.entries(value) : [];
  if (entries.length === 0) return [[path, value]];
  if (!Array.isArray(value)) return entries.flatMap(([key, part]) => leavesOf(part, `${path}["${key}"]`));
  return [[`length(${path})`, value.length], ...(value.length === 1 ? leavesOf(value[0], `${path}[0]`) : [])];
}

/** What the provider rewrites, which only a plan shows. */
const REWRITTEN = [
  /null_(tags|labels) attrs\["(tags|labels)"\]$/,
  /^aws_lambda_function.plain attrs\["environment"\]$/,
  /attrs\["password_wo"\]$/,
  /^aws_s3_object.without_default_tags attrs\["override_provider"\].*\["tags"\]$/,
];

for (const name of ["aws-defaults", "aws-exposed", "aws-joins", "google-labels"]) {
  test(`nothing that a policy sees in the source of ${name} differs from its plan`, async () => {
    let policies = "";
    let count = 0;
    for (const { address, type, mode, change } of JSON.parse(planText(name)).resource_changes) {
      if (mode !== "managed") continue;
      const unknown = leavesOf(change.after_unknown, "attrs").filter(([, isUnknown]) => isUnknown === true);
      for (const [path, value] of leavesOf(change.after, "attrs")) {
        if (unknown.some(([unknownPath]) => path.includes(unknownPath))) continue;
        if (REWRITTEN.some((pattern) => pattern.test(`${address} ${path}`))) continue;
        const condition = `${path} == ${JSON.stringify(value)}`;
        const filter = `filter = meta.address == ${JSON.stringify(address)}`;
        policies += policy(`resource_policy "${type}" "p${count++}"`, condition, "", filter);
      }
    }
    const findings = await judge(planFolder(name, { "p.policy.hcl": policies }));
    const decided = findings.filter(({ outcome }) => outcome !== "undecided");
    assert.deepEqual(
      decided.map(({ address, message }) => `${address}: ${message}`),
      [],
    );
    assert.ok(findings.length < count / 4, `${findings.length} of ${count} values are undecided`);
  });
}

for (const [name, attribute] of [
  ["aws-defaults", "tags_all"],
  ["google-labels", "terraform_labels"],
  ["google-labels", "effective_labels"],
]) {
  test(`${attribute} is on source what it is in the plan`, async () => {
    const settings = `filter = can(attrs.${attribute}) && isknown(attrs.${attribute})`;
    const cwd = planFolder(name, { "p.policy.hcl": printing(EVERY_RESOURCE, `attrs.${attribute}`, settings) });
    const [planned, written] = [await judge(cwd, "plan"), await judge(cwd)].map((findings) =>
      printed(findings.filter(({ outcome }) => outcome !== "undecided")),
    );
    // A null tag in place of a default is dropped by some types, and is empty in others.
    const compared = Object.keys(planned).filter((address) => !address.includes(".null_"));
    assert.ok(compared.length >= 4);
    for (const address of compared) assert.deepEqual(written[address], planned[address], address);
  });
}

const QUEUE = 'resource "aws_sqs_queue" "a" {\n  delay_seconds = "5"\n}\n';

test("a failure that rests on a learnt default is certain", async () => {
  await assertOutcomes(LEARNT + QUEUE, {
    "attrs.delay_seconds == 5": "pass",
    "attrs.message_retention_seconds == 345600": "pass",
    "attrs.message_retention_seconds > 345600": "error",
    "attrs.kms_master_key_id != null": "error",
    'lookup(attrs, "fifo_queue", true)': "error",
    "try(attrs.sqs_managed_sse_enabled, true)": "undecided",
    "attrs.no_such_attribute == 1": "undecided",
  });
});

test("a tag that is null is not there", async () => {
  await assertOutcomes(`${LEARNT}resource "aws_sqs_queue" "a" {\n  tags = { owner = null, team = "a" }\n}\n`, {
    'contains(keys(attrs.tags), "team")': "pass",
    'contains(keys(attrs.tags), "owner")': "warning",
  });
});

test("it only warns if a release that has not been learnt may run", async () => {
  await assertOutcomes(IN_DOUBT + QUEUE, {
    "attrs.delay_seconds == 4": "error",
    "attrs.message_retention_seconds == 345600": "pass",
    "attrs.message_retention_seconds > 345600": "warning",
    "attrs.kms_master_key_id != null": "warning",
    'lookup(attrs, "fifo_queue", true)': "warning",
    "attrs.fifo_queue && attrs.delay_seconds == 4": "error",
    "length(attrs.tags) > 0": "undecided",
    'try(attrs.tags.owner, "") != ""': "warning",
    'can(attrs.tags["owner"])': "warning",
    'length(getresources("aws_sqs_queue", { fifo_queue = true })) > 0': "warning",
    'getresources("aws_sqs_queue")[0].fifo_queue': "warning",
  });
});

test("blocks that are not written are an empty list, unless the provider computes them", async () => {
  const main = `${LEARNT}resource "aws_instance" "none" {\n  ami = "a"\n  instance_type = "t3.micro"\n}
resource "aws_instance" "dynamic" {\n  ami = "a"\n  instance_type = "t3.micro"
  dynamic "root_block_device" {\n    for_each = []\n    content {}\n  }\n}`;
  const outcomesOf = async (condition) =>
    outcomes(await judge(folderWith({ "main.tf": main, "p.policy.hcl": policy(EVERY_RESOURCE, condition) })));
  assert.deepEqual(await outcomesOf("length(attrs.launch_template) == 0"), []);
  assert.deepEqual(await outcomesOf("alltrue([for disk in try(attrs.root_block_device, []) : disk.encrypted])"), [
    "aws_instance.dynamic note undecided",
    "aws_instance.none note undecided",
  ]);
});

const tagged = (defaults, own) => `${LEARNT}data "external" "tags" {\n  program = ["tags"]\n}
${defaults ? `provider "aws" {\n  default_tags {\n    tags = ${defaults}\n  }\n}` : ""}
resource "aws_sqs_queue" "a" {\n  tags = ${own}\n}\n`;

test("known tags stay readable beside unknown ones", async () => {
  await assertOutcomes(tagged("data.external.tags.result", '{ env = "dev" }'), {
    'attrs.tags_all.env == "dev"': "pass",
    'try(attrs.tags_all["env"], "") == "prod"': "error",
    "can(attrs.tags_all.owner)": "undecided",
  });
  await assertOutcomes(tagged('{ env = "dev" }', "data.external.tags.result"), {
    'attrs.tags_all.env == "dev"': "undecided",
    'contains(keys(attrs.tags_all), "env")': "pass",
  });
  await assertOutcomes(tagged('{ env = "dev", run = data.external.tags.id }', "null"), {
    'attrs.tags_all.env == "dev"': "pass",
    "can(attrs.tags_all.owner)": "error",
  });
});

test("with no provider block, a missing tag only warns, since a caller may have default tags", async () => {
  await assertOutcomes(tagged(undefined, '{ env = "dev" }'), {
    'attrs.tags_all.env == "prod"': "error",
    "can(attrs.tags_all.owner)": "warning",
    'contains(keys(attrs.tags_all), "owner")': "warning",
  });
});

test("a finding about a default tag points at the variables file that sets it", async () => {
  const cwd = folderWith({
    "main.tf": `variable "env" {}\n${tagged("{ env = var.env }", "{}")}`,
    "terraform.tfvars": 'env = "prdo"\n',
    "p.policy.hcl": policy(QUEUES, 'attrs.tags_all.env == "prod"'),
  });
  const [finding] = await judge(cwd);
  assert.deepEqual([finding.file, markedText(finding, cwd)], ["terraform.tfvars", '"prdo"']);
});

test("Google's own label is added from release 6", async () => {
  const labelsIn = async (version) => {
    const main = `${requiring("google", version)}provider "google" {}\nresource "google_pubsub_topic" "a" {\n  name = "abc"\n}`;
    const files = { "main.tf": main, "p.policy.hcl": printing(EVERY_RESOURCE, "attrs.terraform_labels") };
    return printed(await judge(folderWith(files)))["google_pubsub_topic.a"];
  };
  assert.deepEqual(await labelsIn("5.42.0"), {});
  assert.deepEqual(await labelsIn("6.49.2"), { "goog-terraform-provisioned": "true" });
});

test("a resource's policy reads the arguments of its provider", async () => {
  const cwd = planFolder("aws-defaults", { "p.policy.hcl": printing(QUEUES, "meta.provider_config.region") });
  const changes = JSON.parse(planText("aws-defaults")).resource_changes.filter(({ type }) => type === "aws_sqs_queue");
  const regions = Object.fromEntries(changes.map(({ address, change }) => [address, change.after.region]));
  assert.deepEqual(printed(await judge(cwd, "source")), regions);
  assert.deepEqual(printed(await judge(cwd, "both")), regions);

  // A plan alone does not always tell which configuration a module uses.
  const notInIreland = policy(QUEUES, 'meta.provider_config.region != "eu-west-1"');
  const findings = await judge(planFolder("aws-defaults", { "p.policy.hcl": notInIreland }), "plan");
  for (const [address, region] of Object.entries(regions)) {
    const outcome = findings.find((finding) => finding.address === address)?.outcome ?? "pass";
    if (outcome === "undecided" && address.startsWith("module.")) continue;
    assert.equal(outcome === "pass", region !== "eu-west-1", address);
  }
});

test("an argument that the provider's block leaves out is absent, since the environment may set it", async () => {
  await assertOutcomes(`${LEARNT}provider "aws" {}\n${QUEUE}`, {
    'meta.provider_config.region == "eu-west-1"': "undecided",
    'try(meta.provider_config.region, "") == "eu-west-1"': "warning",
  });
});

test("no message shows a provider's secrets", async () => {
  const shown = ["meta", "meta.provider_config", "meta.provider_config.secret_key"];
  let policies = policy('resource_policy "aws_sqs_queue" "plain"', 'meta.provider_config.secret_key == ""');
  for (const [at, expression] of shown.entries()) {
    const header = (name) => `resource_policy "aws_sqs_queue" "${name}${at}"`;
    policies += printing(header("json"), expression);
    policies += printing(header("encoded"), `base64encode(nonsensitive(sensitive(jsonencode(${expression}))))`);
  }
  const cwd = planFolder("aws-defaults", { "p.policy.hcl": policies });
  const alone = folderWith({ "plan.json": planText("aws-defaults"), "p.policy.hcl": policies });
  for (const [path, folder] of [
    [".", cwd],
    ["plan.json", cwd],
    ["plan.json", alone],
  ]) {
    for (const format of FORMATS) {
      const args = ["check", path, "--policy", "p.policy.hcl", "--format", format];
      const { status, stdout } = await tfgate(args, { cwd: folder });
      assert.equal(status, 1);
      assert.doesNotMatch(stdout, /CANARY|Q0FOQVJZ|NBTkFSW|DQU5BUl/);
    }
  }
});

test("a mock has the provider's arguments that its meta gives it", async () => {
  const cwd = folderWith({
    "p.policy.hcl": policy(QUEUES, 'try(meta.provider_config.region, "") == "eu-west-1"'),
    "p.policytest.hcl": `resource "aws_sqs_queue" "ireland" {
      attrs = { name = "a" }
      meta  = { provider_config = { region = "eu-west-1" } }
    }
    resource "aws_sqs_queue" "nowhere" {
      attrs          = { name = "a" }
      expect_failure = true
    }`,
  });
  assert.match((await tfgate(["test"], { cwd })).stdout, /^2 passed, 0 failed/m);
});
