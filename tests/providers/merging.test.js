// A version between two learnt releases is refused only what both of them refuse.

import assert from "node:assert/strict";
import { test } from "node:test";
import { attribute, knowledgeFile, requiring, severities } from "../support/knowledge.js";
import { check, folderWith, tfgate } from "../support/run.js";

const optional = (more) => attribute("optional", more);
const required = attribute("required");
const number = (c) => optional({ t: "number", c });
const pair = { a: optional(), b: optional() };
const disk = (bounds, members = { size: optional() }) => ({ b: { disk: { block: { a: members }, ...bounds } } });
const rules = (members) => ({ a: { rule: attribute("optional takesBlocks", { m: { block: { a: members } } }) } });

function folder(older, newer, body, more = {}) {
  const releases = { "1.0.0": { cloud_server: older }, "1.9.0": { cloud_server: newer } };
  return folderWith({
    ".tfgate/providers/acme.cloud.provider": knowledgeFile("acme/cloud", releases),
    "main.tf": `${requiring("acme/cloud", "1.5.0")}resource "cloud_server" "a" {\n${body}\n}\n`,
    ...more,
  });
}

// Each has the older block, the newer one, bodies that one of them accepts, and a body that both refuse.
for (const [change, older, newer, accepted, refused] of [
  ["an argument is renamed", { a: { was: required } }, { a: { now: required } }, ["was = 1", "now = 1"], "zzz = 1"],
  [
    "it becomes required",
    { a: { a: optional(), b: required } },
    { a: { a: required, b: required } },
    ["b = 1"],
    "a = 1",
  ],
  [
    "it becomes computed",
    { a: { a: optional(), b: attribute("computed") } },
    { a: { a: attribute("computed"), b: attribute("computed") } },
    ["a = 1"],
    "b = 1",
  ],
  [
    "a range moves",
    { a: { a: number({ all: [{ at_least: 1 }, { at_most: 5 }] }) } },
    { a: { a: number({ all: [{ at_least: 3 }, { at_most: 9 }] }) } },
    ["a = 1", "a = 9"],
    "a = 10",
  ],
  ["a check is added", { a: { a: number() } }, { a: { a: number({ at_most: 5 }) } }, ["a = 6"], 'a = "x"'],
  [
    "a pattern becomes a list",
    { a: { a: optional({ c: { pattern: "^x" } }) } },
    { a: { a: optional({ c: { one_of: ["y"] } }) } },
    ['a = "x1"', 'a = "y"'],
    'a = "z"',
  ],
  [
    "a type changes",
    { a: pair },
    { a: { ...pair, a: optional({ t: ["list", "string"] }) } },
    ["a = 1", "a = []"],
    "b = []",
  ],
  [
    "more blocks are allowed",
    disk({ u: 1, l: 1 }),
    disk({ u: 2 }),
    ["", "disk {}\ndisk {}"],
    "disk {}\ndisk {}\ndisk {}",
  ],
  ["a single block becomes a list", disk({ n: "single" }), disk(), ["disk {}\ndisk {}"], "disk { zzz = 1 }"],
  [
    "a block becomes an argument",
    disk({ l: 1 }),
    { a: { disk: attribute("required", { m: { block: { a: { size: optional() } } } }) } },
    ["disk { size = 1 }", "disk = [{ size = 1 }]"],
    "disk = 1",
  ],
  [
    "an argument that takes blocks gains a member",
    rules({ a: optional() }),
    rules(pair),
    ["rule = [{ a = 1 }]", "rule = [{ a = 1, b = 1 }]", "rule { b = 1 }"],
    "rule { zzz = 1 }",
  ],
  [
    "a conflict is lifted",
    { a: { ...pair, c: optional() }, c: [{ at_most_one: ["a", "b", "c"] }] },
    { a: { ...pair, c: optional() }, c: [{ at_most_one: ["a", "b"] }] },
    ["a = 1\nc = 1"],
    "a = 1\nb = 1",
  ],
  [
    "a required argument gets an alternative",
    { a: { a: required } },
    { a: pair, c: [{ at_least_one: { paths: ["a", "b"] } }, { at_most_one: ["a", "b"] }] },
    ["a = 1", "b = 1"],
    "",
  ],
]) {
  test(change, async () => {
    const verdict = async (body) => severities(await check([], { cwd: folder(older, newer, body) }));
    for (const body of accepted) assert.equal(await verdict(body), "", body);
    assert.equal(await verdict(refused), "error");
  });
}

test("what one release calls sensitive is hidden, but may be an output", async () => {
  const output = { "outputs.tf": 'output "a" {\n  value = cloud_server.a.motto\n}\n' };
  const sensitive = { a: { motto: attribute("optional sensitive") } };
  const cwd = folder({ a: { motto: optional() } }, sensitive, 'motto = "CANARY-motto"', output);
  const { status, stdout } = await tfgate(["preview"], { cwd });
  assert.equal(status, 0, stdout);
  assert.match(stdout, /motto/);
  assert.doesNotMatch(stdout, /CANARY/);

  const inBoth = await check([], { cwd: folder(sensitive, sensitive, 'motto = "a"', output) });
  assert.equal(severities(inBoth), "error");
});

test("a policy sees a default only if both releases have it", async () => {
  const policy = 'resource_policy "cloud_server" "big" {\n  enforce {\n    condition = attrs.size > 5\n  }\n}\n';
  const withDefault = (d) => ({ a: { size: optional({ t: "number", d }) } });
  const status = async (older, newer) => {
    const cwd = folder(withDefault(older), withDefault(newer), "", { "big.policy.hcl": policy });
    return (await check(["--policy", "big.policy.hcl"], { cwd })).status;
  };
  assert.deepEqual([await status(1, 1), await status(1, 9), await status(9, 1)], [1, 0, 0]);
});

test("what only one of the releases has may have been otherwise in between, so its faults only warn", async () => {
  const newer = { a: { a: number({ at_most: 5 }), b: attribute("computed") }, ...disk({ u: 1 }, { size: required }) };
  const verdict = async (older, body) => severities(await check([], { cwd: folder(older, newer, body) }));
  for (const body of ["disk {}", "disk { size = 1 }\ndisk { size = 2 }", "b = 1"]) {
    assert.equal(await verdict({ a: {} }, body), "warning", body);
    assert.equal(await verdict(newer, body), "error", body);
  }
  assert.equal(await verdict(undefined, "a = 6"), "warning");
  assert.equal(await verdict({ a: {} }, "a = 6"), "error");
});
