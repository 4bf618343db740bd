// What `rules` in tfgate.hcl does to the rules that are run, and the names that a rule answers to.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { check, folderWith, tfgate } from "../support/run.js";

const project = (settings, files) =>
  folderWith({ ".git/HEAD": "", "tfgate.hcl": `version = 1\n${settings}\n`, ...files });
const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);

const DISK = 'resource "terraform_data" "disk" {\n  input = 1\n}\n';
const BROKEN_POLICY = 'resource_policy "terraform_data" "broken" {\n  enforce { condition = tonumber("x") > 1 }\n}\n';

// An argument where the block belongs leaves the pack's rules nothing to go through.
const BREAKS_RKE_PACK = { "main.tf": 'resource "rke_cluster" "main" {\n  system_images = 3\n}\n' };

describe("a built-in rule that cannot be evaluated", () => {
  test("ends a run in our tests", async () => {
    const { status, stderr } = await tfgate(["check"], { cwd: project("", BREAKS_RKE_PACK) });
    assert.equal(status, 2);
    assert.match(stderr, /a built-in rule is broken \(rke\/image-reference\)/);
  });

  test("is only a note for users", async () => {
    const { findings } = await check([], { cwd: project("", BREAKS_RKE_PACK), env: { TFGATE_STRICT_RULES: "" } });
    const { severity, outcome } = findings.find(({ rule }) => rule === "rke/image-reference");
    assert.deepEqual([severity, outcome], ["note", "undecided"]);
  });
});

describe("a rule that is off", () => {
  test("is not run if it is a pack's", async () => {
    const report = await check([], { cwd: project('rules = { "rke/*" = "off" }', BREAKS_RKE_PACK) });
    assert.deepEqual(rulesOf(report), ["terraform/schema"]);
  });

  test("is not run if it is the project's own policy, and the report names it", async () => {
    const files = { "main.tf": DISK, "policies/broken.policy.hcl": BROKEN_POLICY };
    const report = await check([], { cwd: project('policies = ["policies"]\nrules = { "*" = "off" }', files) });
    assert.deepEqual([report.status, rulesOf(report)], [0, []]);
    assert.deepEqual(
      report.exceptions.map(({ rule, kind }) => [rule, kind]),
      [["policy/broken", "switched_off"]],
    );
  });

  test("is run all the same if it is a mandatory policy from outside", async () => {
    const outside = folderWith({ "broken.policy.hcl": BROKEN_POLICY });
    const report = await check(["--policy", outside], { cwd: project('rules = { "*" = "off" }', { "main.tf": DISK }) });
    assert.deepEqual([report.status, rulesOf(report)], [1, ["policy/broken"]]);
  });

  test("is run all the same if it says what a provider refuses", async () => {
    const cluster = `resource "argocd_cluster" "main" {
      server = "https://example.org"
      config {}
      metadata {
        labels = { "not a key" = "x" }
      }
    }`;
    const report = await check([], { cwd: project('rules = { "*" = "off" }', { "main.tf": cluster }) });
    assert.deepEqual([report.status, rulesOf(report)], [1, ["terraform/schema"]]);
  });

  test("does not make its waivers unused", async () => {
    const waiver = 'waiver "rke/image-reference" {\n  reason = "agreed"\n}';
    const unused = async (settings) => rulesOf(await check([], { cwd: project(settings, { "main.tf": DISK }) }));
    assert.deepEqual(await unused(waiver), ["lint/unused-waiver"]);
    assert.deepEqual(await unused(`rules = { "rke/*" = "off" }\n${waiver}`), []);
  });
});

describe("a rule answers to its alias", () => {
  const TWICE = 'output "tags" {\n  value = { a = 1, a = 2 }\n}\n';
  const severities = async (settings, text = TWICE) => {
    const { findings } = await check([], { cwd: project(settings, { "main.tf": text }) });
    return findings.map(({ rule, severity }) => `${severity} ${rule}`);
  };

  test("in rules", async () => {
    assert.deepEqual(await severities(""), ["warning lint/duplicate-key"]);
    assert.deepEqual(await severities('rules = { terraform_map_duplicate_keys = "error" }'), [
      "error lint/duplicate-key",
    ]);
  });

  test("in a waiver and in a comment", async () => {
    assert.deepEqual(await severities('waiver "terraform_map_duplicate_keys" {\n  reason = "agreed"\n}'), []);
    assert.deepEqual(await severities("", `# tfgate:ignore terraform_map_duplicate_keys agreed\n${TWICE}`), []);
  });

  test("in tfgate rules", async () => {
    const { stdout } = await tfgate(["rules", "terraform_map_duplicate_keys"]);
    assert.match(stdout, /^warning\[lint\/duplicate-key\]/);
  });
});
