// Which learnt releases a root is checked against, and when their refusal is an error.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { attribute, knowledgeFile, locking, requiring, severities } from "../support/knowledge.js";
import { check, folderWith } from "../support/run.js";

const server = (...sizes) => ({ cloud_server: { a: { size: attribute("optional", { c: { one_of: sizes } }) } } });
const CLOUD = knowledgeFile("acme/cloud", {
  "2.0.0": server("old", "small"),
  "2.9.0": server("old", "small"),
  "3.4.0": server("small"),
  "3.8.0": server("small", "large"),
});
const sized = (size) => `resource "cloud_server" "a" {\n  size = "${size}"\n}\n`;
const checkFiles = (files, args = []) =>
  check(args, { cwd: folderWith({ ".tfgate/providers/acme.cloud.provider": CLOUD, ...files }) });

describe("by the constraints", () => {
  for (const [constraint, size, expected, why] of [
    ["3.4.0", "large", "error", "it is learnt"],
    ["3.8.0", "large", "", "it is learnt, and accepts"],
    ["3.6.0", "old", "error", "both neighbours refuse"],
    ["3.6.0", "large", "", "one neighbour accepts"],
    [">= 3.0, <= 3.8.0", "old", "error", "init takes a learnt release"],
    ["~> 3.0", "old", "warning", "a newer release may run"],
    ["~> 2", "large", "warning", "the major may have gone on"],
    ["3.1.0", "old", "", "it lies between two majors, and one accepts"],
    ["3.1.0", "huge", "warning", "it lies between two majors"],
    ["4.0.0", "old", "warning", "it is newer than any"],
    ["~> 1.0", "huge", "", "it is older than any"],
    ["3.6.0-rc1", "old", "warning", "it is a prerelease"],
    [undefined, "old", "", "any may run, and one accepts"],
    [undefined, "huge", "warning", "any may run"],
    ["> 3.5, < 3.0", "huge", "warning", "none can run"],
  ]) {
    test(`"${size}" with ${constraint} is ${expected || "passed"}: ${why}`, async () => {
      const report = await checkFiles({ "main.tf": requiring("acme/cloud", constraint) + sized(size) });
      assert.equal(severities(report), expected);
    });
  }

  test("a warning names the releases that refuse, and the command that learns another", async () => {
    const { findings } = await checkFiles({ "main.tf": requiring("acme/cloud", "~> 3.0") + sized("old") });
    assert.match(findings[0].help, /acme\/cloud 3\.4\.0 and 3\.8\.0 refuse this.*`tfgate learn`/s);
  });

  test("those of a module narrow the root's", async () => {
    const report = await checkFiles({
      "main.tf": `${requiring("acme/cloud", ">= 3.4")}${sized("old")}module "m" {\n  source = "./m"\n}\n`,
      "m/main.tf": requiring("acme/cloud", "< 3.7"),
    });
    assert.equal(severities(report), "error");
  });

  test("one in a provider block counts", async () => {
    const provider = 'provider "cloud" {\n  version = "3.4.0"\n}\n';
    const { findings } = await checkFiles({ "main.tf": requiring("acme/cloud") + provider + sized("large") });
    assert.equal(severities({ findings }), "error");
  });
});

describe("by the lock file", () => {
  for (const [address, version, constraint, expected, why] of [
    ["registry.terraform.io/acme/cloud", "3.4.0", ">= 2", "error", "it settles the constraint"],
    ["registry.opentofu.org/acme/cloud", "3.4.0", ">= 2", "error", "OpenTofu's registry has the same provider"],
    ["example.com/acme/cloud", "3.4.0", ">= 2", "", "a private registry has another"],
    ["registry.terraform.io/acme/cloud", "3.4.0", ">= 3.5", "", "the constraint contradicts it"],
  ]) {
    test(`${expected || "passed"}: ${why}`, async () => {
      const source = requiring("acme/cloud", constraint) + sized("large");
      const report = await checkFiles({ "main.tf": source, ".terraform.lock.hcl": locking(address, version) });
      assert.equal(severities(report), expected);
    });
  }

  test("two roots that share a module each get their own version", async () => {
    const file = knowledgeFile("acme/cloud", {
      "1.0.0": { cloud_server: { a: { address: attribute("computed") } } },
      "2.0.0": { cloud_server: { a: { endpoint: attribute("computed") } } },
    });
    const shared = 'resource "cloud_server" "a" {}\noutput "at" {\n  value = cloud_server.a.address\n}\n';
    const files = { ".tfgate/providers/acme.cloud.provider": file, "m/main.tf": requiring("acme/cloud") + shared };
    let settings = "version = 1\n";
    for (const [name, version] of Object.entries({ a: "1.0.0", b: "2.0.0", c: "1.0.0" })) {
      files[`${name}/main.tf`] = 'module "m" {\n  source = "../m"\n}\n';
      files[`${name}/.terraform.lock.hcl`] = locking("registry.terraform.io/acme/cloud", version);
      settings += `environment "${name}" {\n  module = "${name}"\n}\n`;
    }
    const { findings } = await checkFiles({ ...files, "tfgate.hcl": settings });
    assert.deepEqual(
      findings.map(({ severity, environments }) => [severity, environments]),
      [["error", ["b"]]],
    );
  });
});

describe("by the provider's address", () => {
  test("with no required_providers entry, a provider of that name only warns", async () => {
    const source = `provider "cloud" {}\n${sized("huge")}`;
    const lock = locking("registry.terraform.io/hashicorp/cloud", "3.4.0");
    const { findings } = await checkFiles({ "main.tf": source, ".terraform.lock.hcl": lock });
    assert.equal(severities({ findings }), "warning");
    assert.match(findings[0].help, /hashicorp\/cloud has not been learnt/);
  });

  test("another publisher's provider of that name is left alone", async () => {
    assert.equal(severities(await checkFiles({ "main.tf": requiring("other/cloud", "3.4.0") + sized("huge") })), "");
  });

  test("what is learnt of a private registry's provider is used for it", async () => {
    const source = requiring("example.com/acme/cloud", "3.4.0") + sized("huge");
    assert.equal(severities(await checkFiles({ "main.tf": source })), "error");
  });
});
