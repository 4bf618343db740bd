// Without a schema, an object in a .tf.json file may be a nested block or a map.

import assert from "node:assert/strict";
import { test } from "node:test";
import { judge, outcomes, policy, UNKNOWN_AWS } from "../support/policy.js";
import { check, folderWith } from "../support/run.js";

const [ERROR, WARNING, OPEN] = [["thing.a error fail"], ["thing.a warning fail"], ["thing.a note undecided"]];
const source = (type, body) => JSON.stringify({ resource: { [type]: { a: body } } });
const THING = source("thing", {
  ingress: { port: 22, inner: { on: true } },
  disks: [{ size: 1 }],
  tags: { env: "test" },
  login: { password: "CANARY-1234" },
});
const judged = (...parts) =>
  judge(folderWith({ "main.tf.json": THING, "p.policy.hcl": policy('resource_policy "thing" "p"', ...parts) }));

for (const [expected, condition] of [
  [ERROR, "try(attrs.ingress[0].port, 0) != 22"],
  [ERROR, "!try(attrs.ingress[0].inner[0].on, false)"],
  [ERROR, "!contains(attrs.ingress[*].port, 22)"],
  [ERROR, 'attrs.ingress.port != 22 || lookup(attrs.ingress, "port", 0) != 22'],
  [ERROR, "can(attrs.tags.owner)"],
  [WARNING, "try(attrs.ingress[0].logged, false)"],
  [WARNING, "try(attrs.disks[0].encrypted, false)"],
  [OPEN, "alltrue([for rule in attrs.ingress : try(rule.port, 0) != 22])"],
  [OPEN, "length(attrs.ingress) != 1"],
  [[], 'contains(keys(attrs.ingress), "port") && merge(attrs.ingress, { more = 1 }).port == 22'],
  [[], "length(attrs.ingress) > 0 && attrs.ingress[0].port == 22"],
  [[], 'alltrue([for key, value in attrs.tags : value == "test"])'],
]) {
  test(condition, async () => assert.deepEqual(outcomes(await judged(condition)), expected));
}

test("a secret in such an object stays hidden", async () => {
  const [finding] = await judged("false", "error_message = lower(attrs.login[0].password)");
  assert.equal(finding.message, "(sensitive)");
});

test("the example policy does not pass an open port that is written as one object", async () => {
  const ingress = { protocol: "tcp", from_port: 22, to_port: 22, cidr_blocks: ["0.0.0.0/0"] };
  const cwd = folderWith({ "main.tf.json": source("aws_security_group", { ingress }), ...UNKNOWN_AWS });
  const { findings } = await check([cwd, "--policy", "examples/policies/no-open-ssh.policy.hcl"]);
  assert.deepEqual(outcomes(findings), ["aws_security_group.a note undecided"]);
});
