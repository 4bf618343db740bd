// What a report says of the parts of a repository that were not checked, and how it reads when there are many.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, tfgate } from "../support/run.js";
import { BACKEND, brief, repository, settingsIn, stack } from "./support.js";

const lastLine = ({ stdout }) => stdout.trimEnd().split("\n").at(-1);

test("a run that leaves out most variables files does not say no errors", async () => {
  const files = { "app/main.tf": stack("n"), "app/prod.tfvars": "n = 1", "far/a.tfvars": "x = 1" };
  assert.match(
    lastLine(await tfgate(["check"], { cwd: repository(files) })),
    /^no errors, 1 note;.*1 variables file not/,
  );

  const cwd = repository({ ...files, "far/b.tfvars": "x = 2" });
  const result = await tfgate(["check"], { cwd });
  assert.equal(result.status, 0);
  assert.match(lastLine(result), /^incomplete check, 0 errors, 2 notes;.*2 variables files not checked/);
  assert.equal((await check([], { cwd })).summary.incomplete, true);
});

test("a root that no environment has is named, but not the modules that it calls", async () => {
  const files = {
    "live/a/main.tf": "",
    "billing/main.tf": `${BACKEND}module "a" {\n  source = "../modules/a"\n}\n`,
    "modules/a/main.tf": "",
  };
  const settings = 'version = 1\nenvironment "*" {\n  module = "live/*"\n}\n';
  const findings = async (text, args = []) =>
    brief(await check(args, { cwd: repository({ ...files, "tfgate.hcl": text }) }));
  assert.deepEqual(await findings(settings), ["note lint/unchecked-root billing"]);
  assert.deepEqual(await findings(settings, ["--env", "a"]), []);
  assert.deepEqual(await findings(`${settings}exclude = ["billing", "modules"]\n`), []);
});

test("the same mistake in 200 environments is shown once, with some of its other places", async () => {
  const files = { "app/main.tf": stack("n") };
  for (let index = 100; index < 300; index++) files[`app/envs/e${index}.tfvars`] = "n = []";
  const cwd = repository(files);
  const { stdout } = await tfgate(["check"], { cwd });
  assert.equal(stdout.match(/^error\[/gm).length, 1);
  assert.match(stdout, /the same in 199 more places:\n +app\/envs\/e101.tfvars:1:5 .*in e101\n/);
  assert.match(stdout, /and 179 more, which --format json lists/);
  assert.match(lastLine({ stdout }), /^200 errors;/);
  assert.ok(stdout.split("\n").length < 45, stdout);
  assert.equal((await check([], { cwd })).findings.length, 200);
});

test("init shows what it found and left out, and lists what the pipeline sets", async () => {
  const cwd = repository({
    "app/main.tf": stack("n", "tag"),
    "app/envs/dev.tfvars": "n = 1",
    "app/envs/prod.tfvars": "n = 2",
    "app/envs/new.tfvars": "n = {{ size }}",
    "app/backend.tfvars": 'bucket = "a"',
  });
  const { stderr } = await tfgate(["init"], { cwd });
  assert.deepEqual(stderr.split("\n"), [
    "found 1 root module:",
    "  app: dev, prod",
    "left out as backend settings: app/backend.tfvars",
    "left out as templates: app/envs/new.tfvars",
    "wrote tfgate.hcl, with 2 environments; now run tfgate check",
    "",
  ]);
  const block =
    'environment "*" {\n  module         = "app"\n  var_files      = ["app/envs/*.tfvars"]\n  supplied_later = ["tag"]\n}';
  assert.ok(settingsIn(cwd).includes(block), settingsIn(cwd));
  assert.deepEqual(brief(await check([], { cwd })), []);
});

test("init does not pin a release that some root refuses", async () => {
  const cwd = repository({
    ".terraform-version": "1.5.7\n",
    "a/main.tf": 'terraform {\n  required_version = ">= 1.9"\n}\n',
  });
  await tfgate(["init"], { cwd });
  assert.match(settingsIn(cwd), /^# terraform_version = /m);
  assert.equal((await check([], { cwd })).status, 0);
});

test("a run whose variables files are all encrypted is incomplete too", async () => {
  const cwd = repository({
    "app/main.tf": stack("n"),
    "app/dev.tfvars": "\0GITCRYPT",
    "app/prod.tfvars": "\0GITCRYPT",
  });
  assert.match(lastLine(await tfgate(["check"], { cwd })), /^incomplete check/);
  await tfgate(["init"], { cwd });
  assert.doesNotMatch(settingsIn(cwd), /supplied_later +=/);
});
