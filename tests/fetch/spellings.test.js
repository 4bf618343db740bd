// A module that `terraform init` has installed is found, however its source is spelt.
// spellings.jsonl holds what the real programs recorded. To add a source, add its line, and run
// `node tests/terraform/record-module-sources.js`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { check, folderWith } from "../support/run.js";
import { call, SIZED } from "./project.js";

const spellings = readFileSync(new URL("spellings.jsonl", import.meta.url), "utf8")
  .replaceAll("SERVER", "http://127.0.0.1:8080")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

/** The written sources whose wrong input goes unseen, when `terraform init` has recorded the source beside each. */
async function missed(pairs) {
  const files = { ".terraform/modules/m/main.tf": SIZED["main.tf"] };
  const Modules = [];
  for (const [index, [written, recorded]] of pairs.entries()) {
    files[`m${index}.tf`] = call(`m${index}`, written, "size = 11");
    Modules.push({ Key: `m${index}`, Source: recorded, Dir: ".terraform/modules/m" });
  }
  const cwd = folderWith({ ...files, ".terraform/modules/modules.json": JSON.stringify({ Modules }) });
  const { findings } = await check([], { cwd });
  const isSeen = (index) => findings.some(({ file, rule }) => file === `m${index}.tf` && rule.endsWith("/validation"));
  return pairs.filter((_, index) => !isSeen(index)).map(([written]) => written);
}

for (const program of ["terraform", "tofu"]) {
  test(`every source that ${program} installed is found`, async () => {
    const accepted = spellings.filter((spelling) => spelling[program]);
    assert.ok(accepted.length > 70);
    assert.deepEqual(await missed(accepted.map((spelling) => [spelling.written, spelling[program].source])), []);
  });
}

test("a source whose repository, folder or ref has changed since is not taken for installed", async () => {
  const changed = [
    "github.com/acme/other//a?ref=v1",
    "github.com/acme/net//b?ref=v1",
    "github.com/acme/net?ref=v1",
    "github.com/acme/net//a?ref=v2",
    "github.com/acme/net//a",
    "bitbucket.org/acme/net//a?ref=v1",
  ];
  const recorded = "git::https://github.com/acme/net.git//a?ref=v1";
  assert.deepEqual(await missed(changed.map((written) => [written, recorded])), changed);
});
