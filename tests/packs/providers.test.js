// The provider packs, on recorded plans and on what the real provider said.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { lines } from "../support/results.js";
import { check, folderWith, markedText, root, tfgate } from "../support/run.js";

const plans = join(root, "tests/plans");
const read = (...path) => readFileSync(join(plans, ...path), "utf8");

/** One sorted line for each finding that is not a note or about a secret. */
const summary = ({ findings }) =>
  findings
    .filter(({ rule, severity }) => severity !== "note" && !rule.startsWith("secrets/"))
    .map(({ severity, rule, address }) => `${severity} ${rule} ${address.replace(/^\w+\./, "")}`)
    .sort();

const checkFiles = (files, args = []) => check(args, { cwd: folderWith(files) });

const requiring = (source, version) => `terraform {
  required_providers {
    ${source.split("/")[1]} = { source = "${source}"${version ? `, version = "${version}"` : ""} }
  }
}
`;

const machine = (body, version) => `${requiring("rancher/rancher2", version)}
resource "rancher2_machine_config_v2" "m" {
  generate_name = "m"
  harvester_config {
    vm_namespace = "default"
    ssh_user = "ubuntu"
    network_name = "networks/vlan1"
    ${body}
  }
}`;

const cluster = (name, body) => `resource "argocd_cluster" "${name}" {\n${body}\nconfig {}\n}\n`;

const ways = {
  "plan with source": (name) => check([join(plans, name, "plan.json")]),
  "plan alone": (name) => check(["-"], { stdin: read(name, "plan.json") }),
  "source alone": (name) => check([join(plans, name)]),
};

const expected = {
  "harvester-clean": [],
  "harvester-literal-password": [],
  "harvester-unknown": [],
  "harvester-bad-enums": [
    'warning harvester/disk-bus pool["bad_bus"]',
    'warning harvester/disk-bus pool["upper_case"]',
    'warning harvester/network-model pool["bad_model"]',
    'warning harvester/network-model pool["upper_case"]',
  ],
  "handmade-harvester-v2-bad-enums": ["error terraform/schema bad_bus", "error terraform/schema bad_model"],
  "handmade-argocd-clean": [],
  "handmade-argocd-unsafe": [
    "error argocd/duplicate-server duplicate",
    "error argocd/duplicate-server literal",
    "error argocd/insecure-with-ca exec",
    "error argocd/shard basic",
    "warning argocd/insecure literal",
    "warning argocd/plain-http basic",
  ],
  "handmade-rke-images": [
    "warning rke/image-reference loose",
    "warning rke/unpinned-image loose",
    "warning rke/unpinned-image loose",
  ],
};

for (const [way, run] of Object.entries(ways)) {
  describe(way, () => {
    for (const [name, findings] of Object.entries(expected)) {
      test(name, async () => {
        const report = await run(name);
        assert.deepEqual(summary(report), findings);
        if (name.endsWith("-clean")) assert.deepEqual(report.findings, []);
        assert.equal(report.summary.policies, 0);
        assert.doesNotMatch(JSON.stringify(report), /CANARY|policy\.hcl/);
      });
    }

    test("an unknown value gets one note, and does not block", async () => {
      const { status, findings } = await run("harvester-unknown");
      const notes = findings.filter(({ outcome }) => outcome === "undecided");
      assert.equal(status, 0);
      assert.deepEqual(
        notes.map(({ severity, address }) => `${severity} ${address.split(".")[1]}`),
        ["note unknown_attributes", "note unknown_block"],
      );
      assert.match(notes[0].message, /could not be checked: .*disk_bus/);
    });
  });
}

describe("the verdicts of the rancher2 provider", () => {
  for (const { id, config, expect } of lines(read("harvester-verdicts.jsonl")).map((line) => JSON.parse(line))) {
    test(id, async () => {
      const { findings } = await checkFiles({ "main.tf": config });
      const errors = findings.filter(({ rule, severity }) => severity === "error" && rule.startsWith("terraform/"));
      assert.equal(errors.length === 0, expect.ok, JSON.stringify(errors));
    });
  }
});

describe("versions", () => {
  const badBus = 'image_name = "a/b"\ndisk_size = 40\ndisk_bus = "ide"';
  const both = 'image_name = "a/b"\ndisk_size = 40\nreserved_memory_size = 256';
  const cases = [
    [badBus, "~> 2.0", ["error terraform/schema m"]],
    [badBus, ">= 2.0", ["warning harvester/disk-bus m"]],
    [badBus, undefined, ["warning harvester/disk-bus m"]],
    [both, "< 8.5", ["error terraform/schema m"]],
    [both, "~> 8.0", []],
    ["", "~> 2.0", ["error terraform/schema m"]],
    ["", "3.0.0", []],
    ["", ">= 3.0", ["warning terraform/schema m"]],
    ["", ">= 3.1", ["error terraform/schema m"]],
    ['image_name = "a/b"', "3.0.1", []],
    ['image_name = "a/b"', "3.0.2", ["warning harvester/empty-disk m"]],
  ];
  for (const [body, version, findings] of cases) {
    test(`${JSON.stringify(body)} with ${version ?? "any version"}`, async () => {
      assert.deepEqual(summary(await checkFiles({ "main.tf": machine(body, version) })), findings);
    });
  }

  test("the lock file settles an open constraint", async () => {
    const lock = 'provider "registry.terraform.io/rancher/rancher2" {\n  version = "2.0.0"\n}';
    const report = await checkFiles({
      "main.tf": machine(`${badBus}\nvm_affinity = ""`, ">= 1"),
      ".terraform.lock.hcl": lock,
    });
    assert.deepEqual(summary(report), ["error terraform/schema m", "error terraform/schema m"]);
  });

  for (const provider of ["argoproj-labs/argocd", "oboukili/argocd"]) {
    test(`${provider} has project from 2.2.3`, async () => {
      const at = (version) => checkFiles({ "main.tf": requiring(provider, version) + cluster("c", 'project = "a"') });
      assert.deepEqual(summary(await at("2.2.2")), ["error terraform/schema c"]);
      assert.deepEqual(summary(await at("2.2.3")), []);
    });
  }

  test("another publisher's provider may have other arguments", async () => {
    const report = await checkFiles({ "main.tf": requiring("acme/argocd") + cluster("c", "extra = 1") });
    assert.deepEqual(report.findings, []);
  });
});

test("a note names the unknown that its own rule met", async () => {
  const body = "server = terraform_data.a.output\nshard = terraform_data.b.output";
  const later = ["a", "b"].map((name) => `resource "terraform_data" "${name}" { input = "1" }\n`).join("");
  const { findings } = await checkFiles({ "main.tf": later + cluster("c", body) });
  assert.match(findings.find(({ rule }) => rule === "argocd/shard").message, /depends on shard \(terraform_data\.b/);
});

test("a mistake is an error although a variable has no value yet", async () => {
  const { findings } = await checkFiles({ "main.tf": `variable "a" {}\n${cluster("c", 'name = var.a\nshard = "x"')}` });
  assert.equal(findings.find(({ rule }) => rule === "argocd/shard").severity, "error");
});

describe("schemas", () => {
  test("what a pack does not describe is left alone", async () => {
    const report = await checkFiles({
      "main.tf": `resource "rke_cluster" "c" {
        cluster_name = "c"
        network { plugin = "canal" }
        nodes {
          user = "ubuntu"
          role = ["etcd"]
        }
        lifecycle { ignore_changes = [addons] }
      }
      resource "rke_other" "o" {}
      output "url" { value = [rke_cluster.c.api_server_url, rke_cluster.c.nodes[0].role, rke_cluster.c.network[0].mtu] }`,
    });
    assert.deepEqual(report.findings, []);
  });

  test("a misspelt image is refused where it is written", async () => {
    const cwd = folderWith({ "main.tf": 'resource "rke_cluster" "c" {\nsystem_images { core_dns = "a:1" }\n}' });
    const [finding, ...others] = (await check([], { cwd })).findings;
    assert.deepEqual([markedText(finding, cwd), finding.help, others], ["core_dns", 'did you mean "coredns"?', []]);
  });

  test("sensitive attributes are hidden in a preview", async () => {
    const config = 'config {\nexec_provider_config { args = ["CANARY-argument"] }\n}';
    const cwd = folderWith({ "main.tf": `resource "argocd_cluster" "c" {\n${config}\n}` });
    const { stdout } = await tfgate(["preview"], { cwd });
    assert.match(stdout, /args.*\(sensitive\)/);
    assert.doesNotMatch(stdout, /CANARY/);
  });

  test("a user's policy sees the defaults", async () => {
    const policy = `resource_policy "*" "cpus" {
      enforce { condition = attrs.harvester_config[0].cpu_count != "2" }
    }`;
    const files = { "main.tf": machine('image_name = "a/b"', "2.0.0"), "cpus.policy.hcl": policy };
    assert.deepEqual(summary(await checkFiles(files, ["--policy", "."])), ["error policy/cpus m"]);
  });

  test("--schema wins, and the conflicts that it cannot state are still reported once", async () => {
    const names = ["vm_namespace", "ssh_user", "network_name", "image_name", "disk_size", "disk_info", "gpu"];
    const optional = (names) => Object.fromEntries(names.map((name) => [name, { type: "string", optional: true }]));
    const block = {
      attributes: optional(["generate_name"]),
      block_types: { harvester_config: { nesting_mode: "list", block: { attributes: optional(names) } } },
    };
    const schemas = { "rancher/rancher2": { resource_schemas: { rancher2_machine_config_v2: { block } } } };
    const body = 'gpu = "a"\nimage_name = "a/b"\ndisk_info = jsonencode({ disks = [{ imageName = "a/b", size = 1 }] })';
    const files = { "main.tf": machine(body, "13.1.4"), "schema.json": JSON.stringify({ provider_schemas: schemas }) };
    const { findings } = await checkFiles(files, ["--schema", "schema.json"]);
    assert.deepEqual(
      findings.map(({ message }) => message),
      ['"disk_info" cannot be given together with "image_name"'],
    );
  });
});

describe("one server for each configuration of the provider", () => {
  const server = 'server = "https://a.example.invalid"';
  const withModule = (call) => ({
    "main.tf": `provider "argocd" { alias = "other" }\n${cluster("c", server)}module "m" {\nsource = "./m"\n${call}\n}`,
    "m/main.tf": cluster("c", server),
  });
  const count = async (files) => summary(await checkFiles(files)).filter((line) => line.includes("duplicate")).length;

  test("a module inherits it", async () => assert.equal(await count(withModule("")), 2));
  test("a module is passed another", async () =>
    assert.equal(await count(withModule("providers = { argocd = argocd.other }")), 0));
  test("a resource that may not exist is no duplicate", async () => {
    const maybe = cluster("d", `${server}\ncount = data.a_b.c.on ? 1 : 0`);
    assert.equal(await count({ "main.tf": `data "a_b" "c" {}\n${cluster("c", server)}${maybe}` }), 0);
  });
});

test("every pack has tests, and they pass", async () => {
  const packs = readdirSync(join(root, "rules")).filter((name) =>
    readdirSync(join(root, "rules", name)).includes("pack.hcl"),
  );
  for (const pack of packs) {
    const { status, stdout, stderr } = await tfgate(["test", "--format", "json", `rules/${pack}`]);
    assert.equal(status, 0, stdout + stderr);
    assert.deepEqual(JSON.parse(stdout).findings, []);
  }
});
