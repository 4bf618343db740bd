// What is learnt of real providers, held to what the real Terraform says with them.
//
// Each is installed under a made-up namespace, so that nothing which is built in has a say.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { initialised, learntBlock } from "../support/providers.js";
import { check, native, terraform } from "../support/run.js";

const [DEFAULTS_TO_NULL, FORCES_REPLACEMENT] = [64, 128];

async function learnt(type, version) {
  const cwd = await initialised(`acme/${type}`, version);
  const { status, stderr } = await native(["learn"], { cwd });
  assert.equal(status, 0, stderr);
  return { cwd, file: join(cwd, `.tfgate/providers/acme.${type}.${version}.provider`) };
}

/** `cases` has a block's header, and then its bodies by name. A name that starts with `bad` must be refused. */
async function assertSameVerdicts(cwd, cases) {
  const bad = [];
  for (const [header, bodies] of Object.entries(cases)) {
    for (const [name, body] of Object.entries(bodies)) {
      writeFileSync(join(cwd, `${name}.tf`), `${header} "${name}" {\n${body.replaceAll("; ", "\n")}\n}\n`);
      if (name.startsWith("bad")) bad.push(`${name}.tf`);
    }
  }
  const refusedFiles = (faults, fileOf) =>
    [...new Set(faults.filter(({ severity }) => severity === "error").map(fileOf))].sort();
  const { diagnostics } = JSON.parse((await terraform(["validate", "-json"], { cwd })).stdout);
  assert.deepEqual(
    refusedFiles(diagnostics, ({ range }) => range.filename),
    bad.sort(),
    JSON.stringify(diagnostics.map(({ summary, detail }) => summary + detail)),
  );
  const { findings } = await check([], { cwd });
  const ofTerraform = findings.filter(({ rule }) => rule.startsWith("terraform/"));
  assert.deepEqual(
    refusedFiles(ofTerraform, ({ file }) => file),
    bad,
  );
}

test("the structure of a provider that is written with the plugin framework", async () => {
  const { cwd } = await learnt("tls", "4.3.0");
  await assertSameVerdicts(cwd, {
    'data "tls_certificate"': {
      good_one: 'content = "a"',
      good_with_null: 'content = "a"; url = null',
      bad_neither: "",
      bad_both: 'content = "a"; url = "https://example.com"',
      bad_conflict: 'content = "a"; verify_chain = false',
    },
    'resource "tls_cert_request"': {
      good_block: 'private_key_pem = "a"; subject {}',
      bad_count: 'private_key_pem = "a"; subject {}; subject {}',
    },
  });
});

test("the structure of a provider that is written with SDKv2", async () => {
  const { cwd } = await learnt("postgresql", "1.26.0");
  await assertSameVerdicts(cwd, {
    'resource "postgresql_role"': {
      good_role: 'name = "a"; password = "b"',
      good_partners: 'name = "a"; password_wo = "b"; password_wo_version = "1"',
      bad_id: 'name = "a"; id = "b"',
      bad_partner: 'name = "a"; password_wo_version = "1"',
      bad_conflict: 'name = "a"; password = "b"; password_wo = "b"; password_wo_version = "1"',
    },
    'resource "postgresql_publication"': {
      good_size: 'name = "a"; publish_param = ["insert"]',
      bad_size: 'name = "a"; publish_param = []',
      bad_false: 'name = "a"; tables = ["b"]; all_tables = false',
    },
  });
});

test("the structure of a provider that is written with the first SDK", async () => {
  const { cwd } = await learnt("archive", "2.0.0");
  const common = 'type = "zip"; output_path = "a.zip"';
  await assertSameVerdicts(cwd, {
    'data "archive_file"': {
      good_file: `${common}; source_file = "a"`,
      bad_first_conflict: `${common}; source_file = "a"; source_content = "b"`,
      bad_later_conflict: `${common}; source_file = "a"; source_dir = "b"`,
    },
  });
});

for (const [library, version] of [
  ["SDKv2", "3.1.0"],
  ["the plugin framework", "4.3.0"],
]) {
  test(`the defaults and replacements of a provider that is written with ${library}`, async () => {
    const { cwd, file } = await learnt("tls", version);
    async function plan(body) {
      writeFileSync(join(cwd, "main.tf"), `resource "tls_private_key" "a" {\n${body}\n}\n`);
      assert.equal((await terraform(["plan", "-out=plan"], { cwd })).status, 0);
      return JSON.parse((await terraform(["show", "-json", "plan"], { cwd })).stdout).resource_changes[0].change;
    }
    const key = learntBlock(file, "tls_private_key").a;
    const { after } = await plan('algorithm = "ECDSA"');
    assert.deepEqual([key.rsa_bits.d, key.ecdsa_curve.d], [after.rsa_bits, after.ecdsa_curve]);
    assert.ok(learntBlock(file, "tls_cert_request").a.dns_names.f & DEFAULTS_TO_NULL);

    assert.equal((await terraform(["apply", "plan"], { cwd })).status, 0);
    assert.deepEqual((await plan('algorithm = "ECDSA"\necdsa_curve = "P256"')).replace_paths, [["ecdsa_curve"]]);
    assert.ok(key.ecdsa_curve.f & FORCES_REPLACEMENT);
    assert.ok(!(learntBlock(file, "tls_self_signed_cert").a.early_renewal_hours.f & FORCES_REPLACEMENT));
  });
}

test("an attribute that follows another has no default", async () => {
  const { file } = await learnt("random", "3.9.0");
  const { numeric, upper } = learntBlock(file, "random_string").a;
  assert.deepEqual([numeric.d, upper.d], [undefined, true]);
});
