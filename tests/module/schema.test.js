// --schema: what a provider's schema adds to the checks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, folderWith, tfgate } from "../support/run.js";

const optional = (type, more) => ({ type, optional: true, ...more });
const server = {
  attributes: {
    id: { type: "string", computed: true },
    name: { type: "string", required: true },
    cores: optional("number"),
    zones: optional(["set", "string"]),
    unlock_code: optional("string", { sensitive: true }),
    route: optional(["list", ["object", { target: "string" }]]),
    limits: { optional: true, nested_type: { nesting_mode: "single", attributes: { cpu: optional("number") } } },
  },
  block_types: {
    disk: {
      nesting_mode: "list",
      min_items: 1,
      max_items: 2,
      block: { attributes: { size: { type: "number", required: true } } },
    },
  },
};
const SCHEMA = JSON.stringify({
  provider_schemas: { "example.com/hashicorp/cloud": { resource_schemas: { cloud_server: { block: server } } } },
});

const NAME = 'name = "a"';
const DISK = "disk { size = 1 }";
const resource = (...lines) => `resource "cloud_server" "a" {\n${lines.join("\n")}\n}\n`;
const valid = (...lines) => resource(NAME, DISK, ...lines);
const disks = (each, content) => `dynamic "disk" {\nfor_each = ${each}\ncontent { ${content} }\n}`;
const folder = (source, name = "main.tf") => folderWith({ [name]: source, "schema.json": SCHEMA });

async function errors(source, name) {
  const { findings } = await check(["--schema", "schema.json"], { cwd: folder(source, name) });
  return findings.filter(({ severity }) => severity === "error").map(({ message, help }) => `${message} | ${help}`);
}

for (const [fault, source, expected] of [
  ["a missing argument", resource(DISK), /"name" is required/],
  ["a null for a required argument", resource("name = null", DISK), /cannot be null/],
  ["a misspelt required argument", resource('nane = "a"', DISK), /"nane".*did you mean "name"/],
  ["a computed attribute", valid('id = "x"'), /"id" is set by the provider/],
  ["a wrong type", valid('cores = "many"'), /cores must be a number/],
  ["a wrong type in a nested attribute", valid("limits = { cpu = [] }"), /limits\.cpu must be a number/],
  ["too few blocks", resource(NAME), /at least 1 "disk"/],
  ["too many blocks", valid(disks("[1, 2]", "size = disk.value")), /3 "disk" blocks, but at most 2/],
  ["a misspelt block", resource(NAME, "disc { size = 1 }"), /did you mean "disk"/],
  ["a block with a label", resource(NAME, 'disk "a" { size = 1 }'), /takes no label/],
  ["a block written as an argument", resource(NAME, "disk = [{ size = 1 }]"), /leave out the =/],
  ["a misspelling in a list written as blocks", valid('route { targt = "a" }'), /did you mean "target"/],
  ["a misspelling in a dynamic block", `variable "v" { default = [] }\n${valid(disks("var.v", "sise = 1"))}`, /"size"/],
  ["a misspelt ignored attribute", valid("lifecycle { ignore_changes = [core] }"), /did you mean "cores"/],
  ["a misspelt reference", `${valid()}locals { a = cloud_server.a.zone }\n`, /did you mean "zones"/],
  ["an index into a set", `${valid('zones = ["a"]')}locals { a = cloud_server.a.zones[0] }\n`, /cannot be indexed/],
  ["a misspelt resource type", 'resource "cloud_servr" "a" {}\n', /did you mean "cloud_server"/],
]) {
  test(`catches ${fault}`, async () => {
    const found = await errors(source);
    assert.equal(found.length, 1, found.join("\n"));
    assert.match(found[0], expected);
  });
}

test("accepts what a provider converts, an unknown number of blocks, and other providers' resources", async () => {
  const body = resource("name = 7", 'cores = "2"', 'route { target = "a" }', disks("other_thing.b.list", "size = 1"));
  assert.deepEqual(await errors(`resource "other_thing" "b" { any = 1 }\n${body}`), []);
});

test("checks blocks in JSON, where they look like arguments", async () => {
  const file = (disk) => JSON.stringify({ resource: { cloud_server: { a: { name: "a", disk } } } });
  assert.deepEqual(await errors(file({ size: 1 }), "main.tf.json"), []);
  assert.deepEqual(await errors(file([{ size: 1 }, { size: 2 }]), "main.tf.json"), []);
  assert.match((await errors(file({ sise: 1 }), "main.tf.json")).join(), /did you mean "size"/);
});

test("preview converts values, and hides those that the schema calls sensitive", async () => {
  const cwd = folder(valid('cores = "2"', 'zones = ["b", "a", "b"]', 'unlock_code = "CANARY-123456"'));
  const { stdout } = await tfgate(["preview", "--schema", "schema.json", "--format", "json"], { cwd });
  const { cores, zones, unlock_code } = JSON.parse(stdout).resources["cloud_server.a"];
  assert.deepEqual([cores.value, zones.value, unlock_code.value], [2, ["a", "b"], "(sensitive)"]);
});

test("a file that is no schema means that nothing could be checked", async () => {
  const { status, stderr } = await tfgate(["check", "--schema", "main.tf"], { cwd: folder(valid()) });
  assert.equal(status, 2);
  assert.match(stderr, /terraform providers schema -json/);
});
