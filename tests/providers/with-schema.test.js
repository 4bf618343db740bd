// `--schema`, which does not tell its version, together with what is learnt.

import assert from "node:assert/strict";
import { test } from "node:test";
import { attribute, knowledgeFile, requiring, severities } from "../support/knowledge.js";
import { check, folderWith } from "../support/run.js";

const size = attribute("optional", { c: { one_of: ["small"] } });
const learnt = (...names) => ({ a: { size, ...Object.fromEntries(names.map((it) => [it, attribute("optional")])) } });
const CLOUD = knowledgeFile("acme/cloud", {
  "1.0.0": { cloud_server: learnt("legacy"), cloud_relic: learnt() },
  "2.0.0": { cloud_server: learnt("modern") },
  "2.9.0": { cloud_server: learnt("modern", "recent") },
});

/** The severities of what is found in a resource, with a schema in which `cloud_server` has these arguments. */
async function verdict(printedNames, version, body, type = "cloud_server") {
  const attributes = Object.fromEntries(printedNames.map((name) => [name, { type: "string", optional: true }]));
  const provider = { resource_schemas: { cloud_server: { block: { attributes } } } };
  const cwd = folderWith({
    ".tfgate/providers/acme.cloud.provider": CLOUD,
    "schema.json": JSON.stringify({ provider_schemas: { "registry.terraform.io/acme/cloud": provider } }),
    "main.tf": `${requiring("acme/cloud", version)}resource "${type}" "a" {\n${body}\n}\n`,
  });
  return severities(await check(["--schema", "schema.json"], { cwd }));
}

const OF_MAJOR_2 = ["size", "modern"];

test("a schema of another major yields to the root's own version", async () => {
  assert.equal(await verdict(OF_MAJOR_2, "1.0.0", "legacy = 1"), "");
  assert.equal(await verdict(OF_MAJOR_2, "1.0.0", "modern = 1"), "error");
  assert.equal(await verdict(OF_MAJOR_2, "1.0.0", "", "cloud_relic"), "");
});

test("it yields even if the root's own version is not learnt", async () => {
  assert.equal(await verdict(OF_MAJOR_2, "1.5.0", "legacy = 1"), "");
  assert.equal(await verdict(OF_MAJOR_2, "~> 1.0", "", "cloud_relic"), "");
  assert.equal(await verdict(["size", "legacy"], ">= 2.0", "modern = 1"), "");
});

test("a schema that may be the root's own settles what the learnt releases leave open", async () => {
  assert.equal(await verdict(OF_MAJOR_2, "2.5.0", "recent = 1"), "error");
  assert.equal(await verdict(OF_MAJOR_2, undefined, "legacy = 1"), "error");
  assert.equal(await verdict(OF_MAJOR_2, undefined, "", "cloud_relic"), "error");
  assert.equal(await verdict([...OF_MAJOR_2, "recent", "future"], "2.12.0", "future = 1"), "");
});

test("it may have an argument that came and went between two learnt releases", async () => {
  assert.equal(await verdict([...OF_MAJOR_2, "fleeting"], "2.5.0", "fleeting = 1"), "");
  assert.equal(await verdict([...OF_MAJOR_2, "fleeting"], "2.0.0", "fleeting = 1"), "error");
});

test("values are still checked, as surely as they are without it", async () => {
  assert.equal(await verdict(OF_MAJOR_2, "2.5.0", 'size = "huge"'), "error");
  assert.equal(await verdict(OF_MAJOR_2, "~> 2.0", 'size = "huge"'), "warning");
});

test("with a schema that is like no release, only what both refuse is refused", async () => {
  assert.equal(await verdict(["forked"], "2.0.0", "forked = 1\nmodern = 1"), "");
  assert.equal(await verdict(["forked"], "2.0.0", "neither = 1"), "error");
});
