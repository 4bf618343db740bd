// `tfgate rules`, and the examples of every rule.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { folderWith, root, tfgate } from "../support/run.js";

const read = (path) => readFileSync(join(root, path), "utf8");
const listed = async (args = [], options) =>
  JSON.parse((await tfgate(["rules", "--format", "json", ...args], options)).stdout).rules;
const rules = await listed();

async function findingsOf({ command, files }, id) {
  const { stdout, stderr } = await tfgate([...command.split(" ").slice(1), "--format", "json"], {
    cwd: folderWith(files),
  });
  assert.ok(stdout, stderr);
  const { findings } = JSON.parse(stdout);
  return {
    own: findings.filter(({ rule }) => rule === id),
    errors: findings.filter(({ severity }) => severity === "error"),
  };
}

describe("examples", { concurrency: 2 }, () => {
  for (const { id, level, summary, why, bad, good } of rules) {
    test(id, async () => {
      assert.ok(summary && why && bad && good, "it needs a summary, a reason and two examples");
      const { own } = await findingsOf(bad, id);
      assert.ok(
        own.some(({ severity, outcome }) => severity === level && outcome === "fail"),
        JSON.stringify(own),
      );
      assert.deepEqual(await findingsOf(good, id), { own: [], errors: [] });
    });
  }
});

test("a tier narrows the list, and a pack's rule names its resource types", async () => {
  const safety = await listed(["safety"]);
  assert.deepEqual(
    safety,
    rules.filter(({ tier }) => tier === "safety"),
  );
  assert.deepEqual(safety.find(({ id }) => id === "argocd/plain-http").types, ["argocd_cluster"]);
});

test("docs/rules.md is up to date", async () => {
  const { stdout } = await tfgate(["rules", "--format", "markdown"]);
  assert.ok(stdout === read("docs/rules.md"), "run: node pkg/bin/tfgate.js rules --format markdown > docs/rules.md");
});

test("the list has a line for each rule, and a prefix narrows it", async () => {
  const ids = async (args) => (await tfgate(["rules", ...args])).stdout.match(/(?<=^ {2})\S+/gm);
  assert.deepEqual(
    await ids([]),
    rules.map(({ id }) => id),
  );
  assert.deepEqual(await ids(["rke"]), ["rke/image-reference", "rke/unpinned-image"]);
});

test("one rule is explained", async () => {
  const { status, stdout } = await tfgate(["rules", "argocd/shard"]);
  assert.equal(status, 0);
  assert.match(stdout, /^error\[argocd\/shard\]: .*\n\n.*\nBad:\n.*shard += "first".*\nGood:\n/s);
});

for (const [given, meant] of [
  ["argocd/shrad", "argocd/shard"],
  ["cycle", "terraform/cycle"],
  ["harvestr", "harvester"],
]) {
  test(`${given} is no rule, but is near ${meant}`, async () => {
    const { status, stdout, stderr } = await tfgate(["rules", given]);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.ok(stderr.includes(`did you mean "${meant}"?`), stderr);
  });
}

test("--policy adds the user's policies, with no need for their inputs", async () => {
  const cwd = folderWith({
    "tags.policy.hcl": `input "level" { type = string }
      resource_policy "aws_*" "tagged" {
        enforcement_level = "advisory"
        description = "Everything has an owner"
        enforce { condition = true }
      }
      plan_policy "small" {
        enforcement_level = input.level
        enforce { condition = true }
      }`,
  });
  assert.deepEqual(await listed(["policy", "--policy", "."], { cwd }), [
    {
      id: "policy/tagged",
      level: "warning",
      summary: "Everything has an owner",
      why: "It is declared at tags.policy.hcl:2.",
    },
    { id: "policy/small", level: null, summary: "a plan_policy", why: "It is declared at tags.policy.hcl:7." },
  ]);
});

test("a broken policy is not listed as if it worked", async () => {
  const { status, stdout } = await tfgate(["rules", "--policy", "."], {
    cwd: folderWith({ "a.policy.hcl": "plan_policy {" }),
  });
  assert.deepEqual([status, stdout], [2, ""]);
});
