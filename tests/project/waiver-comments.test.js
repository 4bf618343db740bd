// Where a `tfgate:ignore` comment works, and that it is warned of wherever it does not.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { check, terraform } from "../support/run.js";
import { brief, repository } from "./support.js";

const MARKER = "tfgate:ignore lint/duplicate-key";
const REPEAT = "locals {\n  a = { b = 1, b = 2 }\n}\n";
const reasons = ({ suppressed }) => suppressed.map(({ suppression }) => suppression.reason);

describe("a /* */ comment", () => {
  for (const [place, text, reason = "agreed"] of [
    ["above a block", `/* ${MARKER} agreed */\n${REPEAT}`],
    ["with no spaces", `/*${MARKER} agreed*/\n${REPEAT}`],
    ["on a block's first line", `/* ${MARKER} agreed */ ${REPEAT}`],
    ["in a value", REPEAT.replace("b = 2", `/* ${MARKER} agreed */ b = 2`)],
    ["with stars", `/**\n * Words.\n * ${MARKER} agreed\n *\n * More words.\n **/\n${REPEAT}`],
    ["with a long reason", `/*\r\n  ${MARKER}\r\n  agreed by\r\n  all\r\n*/\r\n${REPEAT}`, "agreed by all"],
    ["above other comments", `/* ${MARKER} agreed */\n# words\n/*\n\n*/\n${REPEAT}`],
    ["below a waiver with doubled marks", `## ${MARKER} agreed\n/* words */\n${REPEAT}`],
    ["between a waiver and its block", `# ${MARKER} agreed\n/* words */\n${REPEAT}`],
  ]) {
    test(`${place} waives`, async () => {
      const report = await check([], { cwd: repository({ "main.tf": text }) });
      assert.deepEqual([brief(report), reasons(report)], [[], [reason]]);
    });
  }
});

describe("a waiver that does nothing is reported", () => {
  const INVALID = "warning lint/invalid-waiver";
  const UNUSED = "note lint/unused-waiver";
  for (const [place, file, text, expected] of [
    ["with no reason", "a.tf", `/* ${MARKER} */\nlocals {}\n`, INVALID],
    ["apart from a block", "a.tf", `/* ${MARKER} agreed */\n\nlocals {}\n`, INVALID],
    ["in a file of comments", "a.tf", `# ${MARKER} agreed\n`, INVALID],
    ["in a variables file of comments", "terraform.tfvars", `# ${MARKER} agreed\n`, INVALID],
    ["in JSON", "a.tf.json", JSON.stringify({ "//": `${MARKER} agreed` }), INVALID],
    ["in the settings", "tfgate.hcl", `# ${MARKER} agreed\nversion = 1\n`, INVALID],
    ["above a terraform block", "a.tf", `# ${MARKER} agreed\nterraform {}\n`, UNUSED],
    ["above a removed block", "a.tf", `# ${MARKER} agreed\nremoved {\n  from = a_b.c\n}\n`, UNUSED],
  ]) {
    test(place, async () => {
      const report = await check([], { cwd: repository({ "main.tf": "locals {\n  z = 1\n}\n", [file]: text }) });
      assert.deepEqual(brief(report), [`${expected} ${file}`]);
    });
  }

  test("in a policy", async () => {
    const policy = `# ${MARKER} agreed\nresource_policy "terraform_data" "a" {\nenforce {\ncondition = true\n}\n}\n`;
    const cwd = repository({ "main.tf": 'resource "terraform_data" "a" {}\n', "a.policy.hcl": policy });
    assert.deepEqual(brief(await check(["--policy", "a.policy.hcl"], { cwd })), [`${INVALID} a.policy.hcl`]);
  });
});

describe("on a plan, a comment covers what its block names", () => {
  const refusing = (name, operations) =>
    `resource_policy "terraform_data" "${name}" {\noperations = ${operations}\nenforce {\ncondition = false\n}\n}\n`;
  const POLICY = refusing("no_change", '["create", "update"]') + refusing("no_loss", '["delete"]');
  const resource = (name, body = "") => `resource "terraform_data" "${name}" {\n${body}\n}\n`;
  const call = (name) => `module "${name}" {\n  source = "./lib"\n  count = 1\n}\n`;
  const BEFORE = resource("gone") + resource("gone_too") + resource("old") + call("gone") + call("kept");
  const AFTER = resource("new", "count = 2\ninput = 1") + resource("found", "input = 1") + call("kept");
  const STATEMENTS = {
    "terraform_data.gone": ["removed.tf", "removed {\n  from = terraform_data.gone\n}\n"],
    "module.gone[0].terraform_data.a": ["modules.tf", "removed {\n  from = module.gone\n}\n"],
    "module.kept[0].terraform_data.a": ["lib/removed.tf", "removed {\n  from = terraform_data.a\n}\n"],
    "terraform_data.new[0]": ["moved.tf", "moved {\n  from = terraform_data.old\n  to = terraform_data.new[0]\n}\n"],
    "terraform_data.found": ["imports.tf", 'import {\n  to = terraform_data.found\n  id = "a"\n}\n'],
  };
  let cwd;
  const write = (name, text) => writeFileSync(join(cwd, name), text);

  before(async () => {
    cwd = repository({ "main.tf": BEFORE, "lib/main.tf": resource("a"), "frozen.policy.hcl": POLICY });
    const succeed = async (...args) => {
      const { status, stdout, stderr } = await terraform(args, { cwd });
      assert.equal(status, 0, stderr);
      return stdout;
    };
    await succeed("init");
    await succeed("apply", "-auto-approve");
    write("main.tf", AFTER);
    write("lib/main.tf", "");
    for (const [file, block] of Object.values(STATEMENTS)) write(file, block);
    await succeed("plan", "-out=plan");
    write("plan.json", await succeed("show", "-json", "plan"));
  });

  for (const [address, [file, block]] of Object.entries(STATEMENTS)) {
    test(`${address}, from ${file}`, async () => {
      write(file, `# tfgate:ignore policy/* agreed\n${block}`);
      const report = await check(["plan.json", "--module", ".", "--policy", "frozen.policy.hcl"], { cwd });
      write(file, block);
      const waived = report.suppressed.map((finding) => finding.address);
      assert.deepEqual([waived, report.summary.errors], [[address], 6]);
    });
  }
});
