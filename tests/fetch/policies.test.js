// Policies that tfgate.hcl names by a module source.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith } from "../support/run.js";
import { Project } from "./project.js";

const SHARED = '"git::https://git.example.com/acme/policies.git//doors?ref=v1.2.0"';
const DOOR = 'resource "terraform_data" "door" {\n  input = "open"\n}\n';
const settings = (entries, rest = "") => `version = 1\npolicies = [${entries}]\n${rest}`;

const policy = (name) => `resource_policy "terraform_data" "${name}" {
  enforce {
    condition     = attrs.input != "open"
    error_message = "it is open"
  }
}
`;

const withPolicies = (t, files) =>
  Project.start(t, (remote) => {
    const policies = { "doors/a.policy.hcl": policy("closed"), "other/b.policy.hcl": policy("other") };
    remote.commit("acme/policies", policies, { tag: "v1.2.0", branch: "release-1.2" });
    remote.publish("acme/policies/aws", "3.0.1", { "c.policy.hcl": policy("published") });
    return { "main.tf": DOOR, ...files };
  });

test("check refuses to run without them, and applies them once they are fetched", async (t) => {
  const entries = `${SHARED}, { source = "acme/policies/aws", version = "3.0.1" }`;
  const project = await withPolicies(t, { "tfgate.hcl": settings(entries) });
  const { status, stderr } = await project.run(["check"]);
  assert.equal(status, 2);
  assert.match(stderr, /^error: tfgate.hcl:2:13: the policies of .* are not in the cache; run tfgate fetch\n$/);

  assert.match(await project.fetch(), /2 packages fetched/);
  project.remote.stop();
  assert.deepEqual((await project.errors()).sort(), ["main.tf:2 policy/closed", "main.tf:2 policy/published"]);
  assert.match((await project.run(["rules", "policy"])).stdout, /policy\/closed/);
});

for (const [entry, message] of [
  ['"git::https://git.example.com/acme/policies.git"', /not pinned.*\?ref=/],
  ['"git@github.com:acme/policies.git"', /not pinned/],
  ['"https://example.com/policies.zip"', /not pinned.*checksum/],
  ['{ source = "acme/policies/aws" }', /not pinned.*exact version/],
  ['{ source = "acme/policies/aws", version = "~> 3.0" }', /not pinned.*exact version/],
  [`{ source = ${SHARED}, version = "1.2.0" }`, /only a module in a registry has a version/],
  ['{ source = "./policies" }', /not the address of a remote module/],
  ['{ source = "acme/policies/aws", release = "3.0.1" }', /policies must be a list of/],
]) {
  test(`${entry} is refused`, async (t) => {
    const project = await Project.start(t, () => ({ "main.tf": DOOR, "tfgate.hcl": settings(entry) }));
    for (const command of ["fetch", "check"]) {
      const { status, stderr } = await project.run([command]);
      assert.equal(status, 2);
      assert.match(stderr, message);
    }
  });
}

test("any tag will do", async (t) => {
  const project = await Project.start(t, (remote) => {
    remote.commit("acme/policies", { "doors/a.policy.hcl": policy("closed") }, { tag: "v1" });
    return { "main.tf": DOOR, "tfgate.hcl": settings(SHARED.replace("v1.2.0", "v1")) };
  });
  await project.fetch();
  assert.deepEqual(await project.errors(), ["main.tf:2 policy/closed"]);
});

test("a branch that reads like a release is refused once it is seen to be one", async (t) => {
  const project = await withPolicies(t, { "tfgate.hcl": settings(SHARED.replace("v1.2.0", "release-1.2")) });
  for (const args of [["fetch"], ["check"], ["fetch", "--terraform", "tofu"]]) {
    const { status, stderr } = await project.run(args);
    assert.equal(status, 2);
    assert.match(stderr, /tfgate.hcl:2:13: .* names a branch/);
  }
});

test("a source with no policies in it is exit 2", async (t) => {
  const project = await withPolicies(t, { "tfgate.hcl": settings(SHARED.replace("doors", "none")) });
  await project.fetch();
  const { status, stderr } = await project.run(["check"]);
  assert.equal(status, 2);
  assert.match(stderr, /tfgate.hcl:2:13: there are no \*.policy.hcl files at this source/);
});

test("a path stays a path, though it reads like a source", async (t) => {
  const project = await withPolicies(t, {
    "tfgate.hcl": settings('"policies/a/b", "github.com/acme/policies"'),
    "policies/a/b/a.policy.hcl": policy("own"),
    "github.com/acme/policies/a.policy.hcl": policy("vendored"),
  });
  assert.match(await project.fetch(), /^no remote modules or policies/);
  assert.deepEqual((await project.errors()).sort(), ["main.tf:2 policy/own", "main.tf:2 policy/vendored"]);
});

const WAIVED = { "main.tf": `# tfgate:ignore policy/closed -- it is a shop\n${DOOR}` };

test("a repository can waive the policies that its own tfgate.hcl names, and the report says so", async (t) => {
  const project = await withPolicies(t, { ...WAIVED, "tfgate.hcl": settings(SHARED) });
  await project.fetch();
  const { status, exceptions } = await project.check();
  assert.equal(status, 0);
  assert.deepEqual(
    exceptions.map(({ rule, kind }) => `${rule} ${kind}`),
    ["policy/closed waived"],
  );
});

test("it cannot waive those that an outside tfgate.hcl names, nor hold their cache", async (t) => {
  const project = await withPolicies(t, WAIVED);
  const config = ["--config", join(folderWith({ "tfgate.hcl": settings(SHARED) }), "tfgate.hcl")];
  await project.fetch(config);
  assert.deepEqual(await project.errors(config), ["main.tf:3 policy/closed"]);

  project.cache = join(project.cwd, ".cache");
  await project.fetch(config);
  const { status, stderr } = await project.run(["check", ...config]);
  assert.equal(status, 2);
  assert.match(stderr, /the cache is inside the repository that is checked/);
});
