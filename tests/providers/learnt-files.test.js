// Finding the files that `tfgate learn` wrote, and refusing those that cannot be read.

import assert from "node:assert/strict";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { isNative } from "../support/builds.js";
import { Editor } from "../support/editor.js";
import { attribute, knowledgeFile, requiring, severities } from "../support/knowledge.js";
import { wasmTest } from "../support/needs-wasm.js";
import { check, folderWith, tfgate } from "../support/run.js";

const api = isNative ? {} : await import("tfgate");

const USUAL = ".tfgate/providers/acme.cloud.provider";
const SOURCE = `${requiring("acme/cloud", "1.0.0")}resource "cloud_server" "a" {\n  size = 1\n}\n`;
const having = (name, editPage) =>
  knowledgeFile("acme/cloud", { "1.0.0": { cloud_server: { a: { [name]: attribute("optional") } } } }, editPage);
const [ACCEPTS, REFUSES] = [having("size"), having("zone")];
const settings = (...paths) => `version = 1\nproviders = ${JSON.stringify(paths)}\n`;

describe("where they are found", () => {
  for (const [where, files] of [
    ["in .tfgate/providers, with no setting", { [USUAL]: REFUSES, ".tfgate/providers/README.md": "" }],
    ["in a file that tfgate.hcl names", { "tfgate.hcl": settings("known/cloud"), "known/cloud": REFUSES }],
    ["in a folder that it names", { "tfgate.hcl": settings("known"), "known/a.provider": REFUSES }],
    ["in both, where the named one wins", { "tfgate.hcl": settings("a"), a: REFUSES, [USUAL]: ACCEPTS }],
  ]) {
    test(where, async () => {
      assert.equal(severities(await check([], { cwd: folderWith({ "main.tf": SOURCE, ...files }) })), "error");
    });
  }

  test("at the top of the repository, from a folder in it or from outside", async () => {
    const top = folderWith({ ".git/HEAD": "", "live/main.tf": SOURCE, [USUAL]: REFUSES });
    assert.equal(severities(await check([], { cwd: join(top, "live") })), "error");
    assert.equal(severities(await check([join(top, "live")], { cwd: folderWith() })), "error");
  });

  for (const [what, path, cause] of [
    ["a missing file", "gone.provider", /cannot read gone\.provider: no such file/],
    ["a folder with none", "empty", /there are no learnt providers in empty/],
    ["a file outside the project", "../outside.provider", /outside the project/],
    ["a link out of the project", "link.provider", /outside the project/],
  ]) {
    test(`${what} is exit 2`, async () => {
      const project = { "p/main.tf": SOURCE, "p/tfgate.hcl": settings(path), "p/empty/README.md": "" };
      const cwd = join(folderWith({ ...project, "outside.provider": ACCEPTS }), "p");
      symlinkSync("../outside.provider", join(cwd, "link.provider"));
      const { status, stderr } = await tfgate(["check"], { cwd });
      assert.equal(status, 2);
      assert.match(stderr, cause);
    });
  }
});

describe("one that cannot be read", () => {
  const spoiltPage = having("size", (page) => Buffer.alloc(page.length, 0xff));
  const spoiltType = knowledgeFile("acme/cloud", { "1.0.0": { cloud_server: { a: { size: { t: "list" } } } } });
  for (const [what, bytes, cause] of [
    ["cut short", ACCEPTS.subarray(0, -3), "it is damaged"],
    ["damaged in a page", spoiltPage, "it is damaged"],
    ["damaged in a type", spoiltType, "it is damaged"],
    ["foreign", "{}", "this is not a file that `tfgate learn` writes"],
    ["too new", "tfgate provider knowledge 2\n", "its format is version 2"],
  ]) {
    const message = `cannot read ${USUAL}: ${cause}`;

    test(`${what}: exit 2, for source and for a plan alone`, async () => {
      const change = { actions: ["create"], after: {} };
      const provider_name = "registry.terraform.io/acme/cloud";
      const server = { address: "cloud_server.a", mode: "managed", type: "cloud_server", name: "a", provider_name };
      const plan = {
        format_version: "1.2",
        planned_values: {},
        configuration: {},
        resource_changes: [{ ...server, change }],
      };
      const cwd = folderWith({ "live/main.tf": SOURCE, "plan.json": JSON.stringify(plan), [USUAL]: bytes });
      for (const path of ["live", "plan.json"]) {
        const { status, stderr } = await tfgate(["check", path], { cwd });
        assert.equal(status, 2);
        assert.ok(stderr.includes(message), stderr);
      }
    });

    wasmTest(`${what}: the API throws`, async () => {
      const host = api.memoryHost({ "main.tf": SOURCE, [USUAL]: bytes });
      await assert.rejects(api.check({ host }), (error) => error.message.includes(message));
    });
  }

  test("the editor names it, and follows the file as it is learnt again", async () => {
    const folder = folderWith({ "main.tf": SOURCE, [USUAL]: ACCEPTS });
    const editor = await Editor.start(folder);
    const messagesWith = async (bytes) => {
      writeFileSync(join(folder, USUAL), bytes);
      await editor.show("main.tf");
      return (await editor.diagnostics()).map(({ message }) => message).join("\n");
    };
    const messages = [await messagesWith(ACCEPTS), await messagesWith(spoiltPage), await messagesWith(REFUSES)];
    await editor.quit();
    assert.equal(messages[0], "");
    assert.match(messages[1], /acme\.cloud\.provider: it is damaged/);
    assert.match(messages[2], /no argument "size"/);
  });

  test("it is not opened for a root that uses no provider", async () => {
    const cwd = folderWith({ "main.tf": 'resource "terraform_data" "a" {}\n', [USUAL]: "{}" });
    assert.equal((await check([], { cwd })).status, 0);
  });
});

test("a repository's learnt file cannot mislead a mandatory policy from outside it", async () => {
  const folder = folderWith({
    "repo/.git/HEAD": "",
    "repo/main.tf": `${requiring("acme/cloud", "1.0.0")}resource "cloud_server" "a" {\n  public = true\n}\n`,
    // It makes the value the text "true".
    [`repo/${USUAL}`]: having("public"),
    "server/a.policy.hcl":
      'resource_policy "*" "private" {\n  enforce {\n    condition = attrs.public != true\n  }\n}\n',
  });
  const { status, findings } = await check(["--policy", "../server"], { cwd: join(folder, "repo") });
  assert.deepEqual([status, findings.map(({ rule }) => rule)], [1, ["policy/private"]]);
});
