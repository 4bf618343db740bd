// The RKE2 pack and its built-in interface, however the module is met: bare, called, forked or planned.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { check, folderWith, markedText, root, tfgate } from "../support/run.js";

const read = (path) => readFileSync(join(root, path), "utf8");
const VARIABLES = read("examples/rke2/variables.tf");

const node = { flavor_name: "m", image_name: "i", system_user: "u", boot_volume_size: 6, rke2_volume_size: 8 };
const server = { ...node, name: "a", rke2_version: "v1.30.3+rke2r1" };
const pool = { ...server, name: "pool", nodes_count: 2 };
const CLUSTER = {
  name: "demo",
  floating_pool: "public",
  identity_endpoint: "https://keystone.example.com/v3",
  object_store_endpoint: "s3.example.com",
  ssh_authorized_keys: ["~/.ssh/id_rsa.pub"],
  rules_ssh_cidr: null,
  rules_k8s_cidr: null,
  bootstrap: true,
  servers: [server],
  agents: [pool],
};

/** `{ hcl: "text" }` stands for an expression. */
const settings = (changes) =>
  Object.entries({ ...CLUSTER, ...changes })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name} = ${JSON.stringify(value).replace(/\{"hcl":"(.*?)"\}/g, "$1")}\n`)
    .join("");
const call = (changes) => `module "rke2" {\n${settings({ source: "zifeo/rke2/openstack", ...changes })}}\n`;

const decided = ({ findings }) =>
  findings
    .filter(({ rule, outcome }) => outcome === "fail" && !rule.startsWith("secrets/"))
    .map(({ severity, rule }) => `${severity} ${rule}`)
    .sort();
const checkFiles = (files, ...args) => check(args, { cwd: folderWith(files) });
const checkCall = async (changes) => decided(await checkFiles({ "main.tf": call(changes) }));

test("the pack's own tests pass", async () => {
  const { status, stdout } = await tfgate(["test", "rules/rke2"]);
  assert.equal(status, 0, stdout);
});

describe("the recorded plans", () => {
  const expected = {
    "rke2-root-clean": [],
    "rke2-root-unsafe": [
      "error rke2/invalid-backup-schedule",
      "error rke2/invalid-backup-store",
      "error rke2/invalid-port",
      "error rke2/invalid-version",
      "error rke2/node-name-clash",
      "error rke2/overlapping-subnets",
      "error rke2/single-server-needs-bootstrap",
      "error rke2/unknown-protocol",
      "error rke2/vip-outside-subnet",
      "warning lint/unknown-attribute",
      "warning rke2/invalid-quantity",
      "warning rke2/open-to-the-internet",
      "warning rke2/open-to-the-internet",
      "warning rke2/subnet-in-cluster-range",
    ],
    "rke2-root-invalid": [
      "error terraform/errored-plan",
      ...Array(3).fill("error terraform/validation"),
      "warning rke2/no-backup",
    ],
    "rke2-child-module": [
      "error rke2/overlapping-subnets",
      "error rke2/vip-outside-subnet",
      "warning rke2/open-to-the-internet",
    ],
  };
  const Modules = [{ Key: "rke2", Source: "zifeo/rke2/openstack", Version: "3.7.2", Dir: "rke2" }];
  const installed = { "rke2/variables.tf": VARIABLES, ".terraform/modules/modules.json": JSON.stringify({ Modules }) };

  for (const [name, findings] of Object.entries(expected)) {
    const [folder, isCall] = [join("tests/plans", name), name === "rke2-child-module"];
    const comesOut = (report, findings) => {
      assert.deepEqual(decided(report), findings);
      assert.doesNotMatch(JSON.stringify(report), /CANARY|interface\//);
    };
    test(`${name} as it is`, async () => comesOut(await check([join(folder, "plan.json")]), findings));

    test(`${name} as a plan alone`, async () => {
      const report = await check(["-"], { stdin: read(join(folder, "plan.json")) });
      comesOut(report, isCall ? ["error rke2/vip-outside-subnet"] : findings);
      const undecided = report.findings.filter(({ outcome }) => outcome === "undecided");
      const unknown = isCall ? ["rules_ssh_cidr", "subnet_agents_cidr", "subnet_lb_cidr"] : [];
      assert.deepEqual(undecided.map(({ address }) => address.split(".").at(-1)).sort(), unknown);
    });

    test(`${name} with its variables.tf`, async () => {
      const cwd = folderWith(isCall ? installed : { "variables.tf": VARIABLES });
      cpSync(join(root, folder), cwd, { recursive: true });
      comesOut(await check(["plan.json"], { cwd }), findings);
      const inSource = findings.filter((finding) => !finding.endsWith("errored-plan"));
      comesOut(await check(["."], { cwd }), inSource);
    });
  }

  const edited = (name, edit) => {
    const plan = JSON.parse(read(`tests/plans/${name}/plan.json`));
    edit(plan);
    return check(["-"], { stdin: JSON.stringify(plan) });
  };

  test("the variables of a plan alone are validated", async () => {
    const report = await edited("rke2-root-clean", (plan) => plan.variables.servers.value.pop());
    assert.deepEqual(decided(report), ["error terraform/validation"]);
  });

  test("a plan with no declarations gets the interface's defaults", async () => {
    const report = await edited("rke2-root-clean", (plan) => {
      delete plan.configuration.root_module.variables;
      delete plan.variables.ssh_authorized_keys;
    });
    assert.deepEqual(decided(report), ["error rke2/no-ssh-keys"]);
  });

  test("the constant arguments of its calls are validated", async () => {
    const { findings } = await edited("rke2-child-module", (plan) => {
      plan.configuration.root_module.module_calls.rke2.expressions.rules_k8s_cidr = { constant_value: "10.0.0.1" };
    });
    const addresses = findings.filter(({ rule }) => rule === "terraform/validation").map(({ address }) => address);
    assert.deepEqual(addresses, ["module.rke2.var.rules_k8s_cidr"]);
  });

  test("a fork's plan gets the rules, but not validations that it may not have", async () => {
    const report = await edited("rke2-root-clean", ({ variables }) => {
      variables.servers.value.pop();
      variables.region = { value: "north" };
      variables.cluster_id.value = "300";
    });
    assert.deepEqual(decided(report), ["warning rke2/invalid-cluster-id"]);
  });
});

describe("a bare variables file", () => {
  test("is recognised, and each finding points into it", async () => {
    const changes = { floating_pool: undefined, subnet_servers_vip: "10.0.0.4", agents: [{ ...pool, nodes_count: 0 }] };
    const cwd = folderWith({ "prod.tfvars": settings(changes) });
    const { findings } = await check(["prod.tfvars"], { cwd });
    assert.deepEqual(findings.map((each) => [each.rule, each.file, each.line ? markedText(each, cwd) : null]).sort(), [
      ["rke2/invalid-node-count", "prod.tfvars", "0"],
      ["rke2/vip-outside-subnet", "prod.tfvars", '"10.0.0.4"'],
      ["terraform/required-variable", "prod.tfvars", null],
    ]);
  });

  test("that could be for anything needs --module", async () => {
    const cwd = folderWith({ "prod.tfvars": 'name = "demo"\nservers = []\n' });
    assert.equal((await tfgate(["check", "prod.tfvars"], { cwd })).status, 2);
    assert.ok(
      decided(await check(["prod.tfvars", "--module", "rke2"], { cwd })).includes("error terraform/validation"),
    );
  });

  test("is checked against a folder called rke2, if there is one", async () => {
    const files = { "prod.tfvars": 'name = "demo"', "rke2/variables.tf": 'variable "name" {}' };
    assert.deepEqual(decided(await checkFiles(files, "prod.tfvars", "--module", "rke2")), []);
  });

  test("may be written for any release", async () => {
    for (const rules_ssh_cidr of ["203.0.113.0/24", ["203.0.113.0/24"]]) {
      assert.deepEqual(decided(await checkFiles({ "a.tfvars": settings({ rules_ssh_cidr }) }, "a.tfvars")), []);
    }
  });
});

describe("a call whose module is not installed", () => {
  const outside = { subnet_servers_vip: "10.0.0.4" };

  for (const source of [
    "zifeo/rke2/openstack",
    "registry.terraform.io/zifeo/rke2/openstack",
    "github.com/zifeo/terraform-openstack-rke2",
    "git::https://github.com/zifeo/terraform-openstack-rke2.git?ref=v3.7.2",
    "git@github.com:zifeo/terraform-openstack-rke2.git",
  ]) {
    test(source, async () =>
      assert.deepEqual(await checkCall({ source, ...outside }), ["error rke2/vip-outside-subnet"]),
    );
  }

  test("another module of that name is left alone", async () => {
    assert.deepEqual(await checkCall({ source: "remche/rke2/openstack", ...outside }), ["note lint/unchecked-module"]);
  });

  test("has unknown outputs, and counts as not on disk", async () => {
    const main = `${call()}output "ip" { value = module.rke2.external_ip }`;
    const { findings, summary } = await checkFiles({ "main.tf": main });
    assert.deepEqual([findings, summary.gaps], [[], ["1 module not on disk"]]);
  });

  const tainted = (node_taints) => ({ agents: [{ ...pool, node_taints }] });
  const configured = { agents: [{ ...pool, rke2_config: "debug: true" }] };
  for (const [version, changes, findings] of [
    ["3.7.2", { rules_ssh_cidr: ["10.0.0.0/8"] }, ["error terraform/type"]],
    ["3.8.0", { rules_ssh_cidr: "10.0.0.0/8" }, ["error terraform/type"]],
    ["3.8.0", { rules_ssh_cidr: ["10.0.0.0"] }, ["error terraform/validation"]],
    ["~> 3.7", { rules_ssh_cidr: "10.0.0.0/8" }, []],
    ["~> 3.7", { rules_ssh_cidr: ["10.0.0.0/8"] }, []],
    ["3.9.0", { cni: "canal" }, ["error terraform/module"]],
    ["3.10.0", { cni: "canal" }, []],
    ["3.9.0", configured, []],
    ["3.10.0", configured, ["warning rke2/config-ignored"]],
    ["4.1.0", tainted({ gpu: "true:NoSchedule" }), []],
    ["4.1.1", tainted({ gpu: "true:NoSchedule" }), ["error terraform/type"]],
    ["4.1.1", tainted([{ key: "gpu", effect: "Never" }]), ["error terraform/validation"]],
    ["~> 4.0", tainted({ gpu: "true:NoSchedule" }), []],
    ["~> 4.0", tainted([{ key: "gpu", effect: "NoExecute" }]), []],
    ["9.0.0", { a_later_setting: true }, ["note lint/unchecked-module"]],
  ]) {
    test(`${version}: ${JSON.stringify(changes).replace(/"flavor.*"nodes_count":2,/, "")}`, async () =>
      assert.deepEqual(await checkCall({ version, ...changes }), findings));
  }

  // The settings of the module's own example, which set limits on several rules.
  for (const [version, anyone] of [
    ["3.7.2", "0.0.0.0/0"],
    ["4.1.1", ["0.0.0.0/0"]],
  ]) {
    test(`a cluster like the module's example has no error at ${version}`, async () => {
      const findings = await checkCall({
        version,
        rules_ssh_cidr: anyone,
        rules_k8s_cidr: anyone,
        manifests_folder: "./manifests",
        servers: [{ ...server, rke2_config: "# a comment\n" }],
        backup_schedule: "0 6 1 * *",
        etcd_resources: { requests: { cpu: "75m", memory: "128M" } },
        ff_autoremove_agent: "30s",
      });
      assert.deepEqual(findings, Array(2).fill("warning rke2/open-to-the-internet"));
    });
  }
});

test("a fork's own variables.tf wins", async () => {
  const files = {
    "variables.tf": VARIABLES.replace("% 2 == 1", "> 0"),
    "terraform.tfvars": settings({ servers: [server, { ...server, name: "b" }] }),
  };
  assert.deepEqual(decided(await checkFiles(files)), ["warning rke2/bootstrap-left-on"]);
});

test("a wrapper with the same variables does not repeat a finding", async () => {
  const names = [...VARIABLES.matchAll(/^variable "(\w+)"/gm)].map(([, name]) => name);
  const files = {
    "variables.tf": VARIABLES,
    "main.tf": call({ version: "3.7.2", ...Object.fromEntries(names.map((name) => [name, { hcl: `var.${name}` }])) }),
    "terraform.tfvars": settings({ subnet_servers_vip: "10.0.0.4" }),
  };
  const { findings } = await checkFiles(files);
  const places = findings.filter(({ rule }) => rule.startsWith("rke2/")).map(({ rule, file }) => [rule, file]);
  assert.deepEqual(places, [["rke2/vip-outside-subnet", "terraform.tfvars"]]);
});

describe("no rule breaks on an odd value", () => {
  const names = [...VARIABLES.matchAll(/^variable "(\w+)"/gm)].map(([, name]) => name);
  const unknown = { hcl: "data.cloud_thing.later.value" };
  const usual = {
    ...Object.fromEntries(names.map((name) => [name, null])),
    ...CLUSTER,
    ...Object.fromEntries(["servers", "agents", "lb"].map((name, at) => [`subnet_${name}_cidr`, `10.0.${at}.0/24`])),
    cluster_id: 0,
    ff_native_backup: true,
    subnet_servers_vip: "10.0.0.9",
    backup_schedule: "0 6 * * *",
  };
  const filled = (object, odd) => Object.fromEntries(Object.keys(object).map((key) => [key, odd]));

  for (const odd of [null, unknown, "", "text", -1.5, true, [], [null], [[1]], { key: {} }]) {
    test(JSON.stringify(odd), async () => {
      const changes = [
        ...names.map((name) => ({ [name]: odd })),
        { servers: [filled(server, odd)], agents: [filled(pool, odd), odd] },
        {
          rules_agent_agent: [{ port: odd, protocol: odd }, odd],
          etcd_resources: { requests: { cpu: odd }, limits: odd },
        },
        { object_store_endpoint: "", s3_backup: odd },
        { object_store_endpoint: "", s3_backup: { endpoint: odd, bucket: odd } },
      ];
      // A fork that is not on disk converts nothing.
      const calls = changes.map(
        (change, at) => `module "m${at}" {\n${settings({ source: "a/fork/openstack", ...usual, ...change })}}\n`,
      );
      const { findings } = await checkFiles({ "main.tf": `data "cloud_thing" "later" {}\n${calls.join("")}` });
      assert.ok(findings.some(({ rule }) => rule.startsWith("rke2/")));
      const broken = findings.filter(({ message }) => /cannot be evaluated| is false/.test(message));
      assert.deepEqual(
        broken.map(({ rule, address, message }) => `${rule} ${address} ${message}`),
        [],
      );
      if (odd === unknown)
        assert.deepEqual(decided({ findings: findings.filter(({ rule }) => rule !== "lint/unchecked-module") }), []);
    });
  }
});

describe("preview", () => {
  const cwd = folderWith({ "main.tf": call({ rules_ssh_cidr: "203.0.113.0/24" }) });

  test("has the cluster in its JSON", async () => {
    const [{ name, address, sections }] = JSON.parse(
      (await tfgate(["preview", "--format", "json"], { cwd })).stdout,
    ).views;
    assert.deepEqual([name, address, sections.vip.value], ["rke2/cluster", "module.rke2", "192.168.42.4"]);
    assert.deepEqual(
      sections.nodes.value.map((node) => node.name),
      ["demo-a-1", "demo-pool-1", "demo-pool-2"],
    );
    assert.deepEqual(
      sections.volumes.value.filter((volume) => volume.outlives_node),
      [{ node: "demo-a-1", kind: "data", gib: 8, device: "/dev/sdb", outlives_node: true }],
    );
    assert.equal(sections.security_group_rules.value.length, 1 + 24);
  });

  test("shows it as tables", async () => {
    const { stdout } = await tfgate(["preview"], { cwd });
    assert.match(
      stdout,
      /^ {2}pools:\n {4}NAME {2}NODES {2}FLAVOR {2}VERSION\n {4}pool {2}2 {6}m {7}v1.30.3\+rke2r1$/m,
    );
  });

  test("hides what is sensitive", async () => {
    const main = `variable "name" {\n sensitive = true\n default = "CANARY"\n}\n${call({ name: { hcl: "var.name" } })}`;
    for (const format of ["text", "json"]) {
      const { stdout } = await tfgate(["preview", "--format", format], { cwd: folderWith({ "main.tf": main }) });
      assert.match(stdout, /rke2\/cluster.*\(sensitive\)/s);
      assert.doesNotMatch(stdout, /CANARY/);
    }
  });
});
