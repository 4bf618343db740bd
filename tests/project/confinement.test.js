// A pull request's files reach nothing outside the project, and cannot grant themselves more.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { tfgateCommand } from "../support/builds.js";
import { Editor } from "../support/editor.js";
import { planText, policy } from "../support/policy.js";
import { check, folderWith, run, tfgate } from "../support/run.js";

const CANARY = /canary/i;
const MODULE = 'variable "word" { default = "" }\nresource "terraform_data" "a" { input = var.word }\n';
const THING = 'resource_policy "terraform_data" "p"';
const OUTSIDE = {
  "note.txt": "canary",
  "canary.txt": "",
  "main.tf": 'output "canary" { value = "canary" }\ncanary {}\n',
  "prod.tfvars": 'canary = "canary"\n',
  "a.policy.hcl": policy(THING, "false", 'error_message = "canary"'),
  "a.policytest.hcl": "canary {}\n",
  "tfgate.hcl": "version = 1\ncanary = 1\n",
  "data.json": '{"canary": 1}',
  "plan.json": planText(
    readdirSync(new URL("../plans", import.meta.url), { withFileTypes: true }).find((entry) => entry.isDirectory())
      .name,
  ),
  ".git/HEAD": "",
};

/** A repository beside a folder `outside`, which is also the home folder unless `outside` is left out. */
function layout(files, links = {}, outside = OUTSIDE) {
  const under = (folder, all) => Object.entries(all).map(([name, text]) => [`${folder}/${name}`, text]);
  const own = { ".git/config": "canary", "main.tf": MODULE, ...files };
  for (const name of Object.keys(links)) delete own[name];
  const top = folderWith(Object.fromEntries([...under("repo", own), ...under("outside", outside)]));
  const cwd = join(top, "repo");
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    symlinkSync(target, join(cwd, name));
  }
  return { top, cwd, env: { HOME: join(top, "outside") } };
}

/** Runs a command with the outside there and without it. Nothing may tell the two apart, and nothing there may change. */
async function confined(args, files, links) {
  const places = [layout(files, links), layout(files, links, {})];
  const [present, absent] = await Promise.all(places.map((place) => tfgate(args.split(" "), place)));
  assert.doesNotMatch(present.stdout + present.stderr, CANARY);
  assert.deepEqual(present, absent);
  const outside = join(places[0].top, "outside");
  assert.equal(readdirSync(outside, { recursive: true }).length, Object.keys(OUTSIDE).length + 1);
  for (const [name, text] of Object.entries(OUTSIDE)) assert.equal(readFileSync(join(outside, name), "utf8"), text);
  return present;
}

async function refused(...given) {
  const { status, stdout, stderr } = await confined(...given);
  assert.match(stdout + stderr, /outside the project/);
  assert.equal(status, 2);
}

const settings = (text) => ({ "tfgate.hcl": `version = 1\n${text}\n` });
const AWAY = { away: "../outside" };

describe("functions", () => {
  const HASHES = ["md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512"];
  const calls = (path) => [
    ...["", "exists", "base64", ...HASHES].map((ending) => `file${ending}("${path}")`),
    `templatefile("${path}", {})`,
    `can(file("${path}"))`,
  ];
  async function results(expressions, place, ...more) {
    const { stdout } = await tfgate(["eval", "--format", "json", ...more, ...expressions], place);
    return stdout.trim().split("\n").map(JSON.parse);
  }
  const links = { ...AWAY, note: "../outside/note.txt", gone: "../outside/gone", git: ".git", device: "/dev/null" };

  test("read nothing outside or in .git, and cannot tell what is there", async () => {
    const place = layout({}, links);
    const folders = ["../outside", join(place.top, "outside"), "~", "away"];
    const paths = folders.flatMap((folder) => ["note.txt", "gone", "note.txt/x"].map((name) => `${folder}/${name}`));
    paths.push("note", "gone", "gone/x", "device", ".git/config", "git/config", "a/../.git/config");
    const searches = ["../outside", "away", "gone"].flatMap((at) => [
      `fileset("${at}", "*")`,
      `fileset(".", "${at}/*")`,
    ]);
    const expressions = [...paths.flatMap(calls), ...searches, 'fileset(".", "**")', 'fileset(".", "no*")'];
    const found = await results(expressions, place);
    assert.deepEqual(
      expressions.filter((_, index) => !found[index].unknown),
      [],
    );
  });

  test("follow links within the project, and search past .git", async () => {
    const place = layout({ "data/a.txt": "a" }, { "a.txt": "data/a.txt" });
    const found = await results(['file("a.txt")', 'fileexists("data/b")', 'fileset(".", "**/*.tf")'], place);
    assert.deepEqual(
      found.map(({ value }) => value),
      ["a", false, ["main.tf"]],
    );
  });

  test("read what --allow-read names", async () => {
    const expressions = ["../outside/note.txt", "note", ".git/config"].map((path) => `length(file("${path}"))`);
    const found = await results(expressions, layout({}, links), "--allow-read", "../outside", "--allow-read", ".git");
    assert.deepEqual(
      found.map(({ value }) => value),
      [6, 6, 6],
    );
  });

  test("do not wait on a named pipe", async () => {
    const place = layout({});
    execFileSync("mkfifo", [join(place.cwd, "pipe")]);
    assert.match((await results(['file("pipe")'], place))[0].error, /not a regular file/);
  });
});

describe("a module outside is left unknown", { concurrency: 4 }, () => {
  const call = (source) => ({ "main.tf": `module "a" { source = "${source}" }\n` });
  const installed = (Dir) => ({
    ...call("a/b/c"),
    ".terraform/modules/modules.json": JSON.stringify({ Modules: [{ Key: "a", Source: "a/b/c", Dir }] }),
  });
  for (const [name, files, links] of [
    ["by its source", call("../outside")],
    ["by a link", call("./away"), AWAY],
    ["by a planted .git", { ...call("./inner/../../outside"), "inner/.git": "gitdir: ../../outside" }],
    ["by modules.json", installed("../outside")],
    ["by modules.json and a link", installed("away"), AWAY],
    [
      "by a link as the workspace's name",
      { "main.tf": 'output "a" { value = terraform.workspace }' },
      { ".terraform/environment": "../../outside/note.txt" },
    ],
    ["by a link as the lock file", {}, { ".terraform.lock.hcl": "../outside/main.tf" }],
  ]) {
    test(name, async () => {
      for (const command of ["check", "preview"]) assert.equal((await confined(command, files, links)).status, 0);
    });
  }
});

describe("a path outside stops the run", { concurrency: 4 }, () => {
  const link = (name, target = name) => ({ [name]: `../outside/${target}` });
  const reading = (path) => ({ "a.policy.hcl": policy(THING, `try(file("${path}"), "") == ""`) });
  for (const [args, files, links] of [
    ["check", {}, link("main.tf")],
    ["check", {}, link("terraform.tfvars", "prod.tfvars")],
    ["check", {}, link("tfgate.hcl")],
    ["check", {}, { "more.tf": ".git/config" }],
    ["check away", {}, AWAY],
    ["check away/prod.tfvars", {}, AWAY],
    ["check away/canry.txt", {}, AWAY],
    ["check prod.tfvars", {}, link("prod.tfvars")],
    ["check plan.json", {}, link("plan.json")],
    ["check --var-file prod.tfvars", {}, link("prod.tfvars")],
    ["check --var-file git.tfvars", {}, { "git.tfvars": ".git/config" }],
    ["check --var-file endless.tfvars", {}, { "endless.tfvars": "/dev/zero" }],
    ["check --config away/tfgate.hcl", {}, AWAY],
    ["check --schema data.json", {}, link("data.json")],
    ["check --baseline data.json", {}, link("data.json")],
    ["check --input-file prod.tfvars", {}, link("prod.tfvars")],
    ["check --policy away", {}, AWAY],
    ["check --policy a.policy.hcl", {}, link("a.policy.hcl")],
    ["check --policy .", reading("../outside/note.txt")],
    ["check --policy a.policy.hcl", reading(".git/config")],
    ["check --output json=away/report.json", {}, AWAY],
    ["check --output json=git/config", {}, { git: ".git" }],
    ["check --write-baseline away/new/baseline.json", {}, AWAY],
    ["check --write-baseline data.json", {}, link("data.json")],
    ["check", settings('policies = ["../outside"]')],
    ["check", settings('schemas = ["away/data.json"]'), AWAY],
    ["check", settings('baseline = "../outside/data.json"')],
    ["check", settings('environment "a" {\nmodule = "../outside"\n}')],
    ["check --env a", settings('environment "a" {\nvar_files = [".git/config"]\n}')],
    ["eval --module away 1", {}, AWAY],
    ["test away", {}, AWAY],
    ["test", { "a.policytest.hcl": 'policytest {\ntargets = ["../outside"]\n}\n' }],
  ]) {
    test(`${args} ${JSON.stringify(links ?? files)}`, () => refused(args, files, links));
  }

  test("init writes through no link", async () => {
    assert.equal((await confined("init", {}, link("tfgate.hcl", "new.hcl"))).status, 2);
  });

  test("also when the working folder is elsewhere", async () => {
    const { cwd } = layout({}, AWAY);
    assert.match((await tfgate(["check", join(cwd, "away")], { cwd: folderWith() })).stderr, /outside the project/);
  });

  test("unless the user names it", async () => {
    const place = layout({}, link("prod.tfvars"));
    for (const args of [["../outside/prod.tfvars"], ["prod.tfvars", "--allow-read", "prod.tfvars"]]) {
      assert.match(JSON.stringify(await check(["--var-file", ...args], place)), CANARY);
    }
  });
});

describe("deploy", { concurrency: 4 }, () => {
  const usual = { template_path: "module", deploy_path: "live", deploy_trigger: "1" };
  const record = JSON.stringify({ version: 1, staged: { "../../outside/note.txt": "" }, deployed: null });
  for (const [changes, links, files] of [
    [{ template_path: "../outside" }],
    [{ template_path: null, template_files: ["../outside/main.tf"] }],
    [{ template_path: null, template_files: [".git/config"] }],
    [{ deploy_path: "../outside" }],
    [{ deploy_path: ".git/hooks" }],
    [{}, { "live/.terraform": "../../outside" }],
    [{}, { live: "../outside" }],
    [{}, { "live/.tfgate": "../../outside" }],
    [{}, { "module/note.txt": "../../outside/note.txt" }],
    [{}, {}, { "live/.tfgate/record.json": record }],
  ]) {
    const all = { "module/main.tf": MODULE, "d.tfvars.json": JSON.stringify({ ...usual, ...changes }), ...files };
    test(JSON.stringify([changes, links, files]), () => refused("deploy d.tfvars.json --dry-run", all, links));
  }
});

test("the language server reads outside only what the user's settings allow", async () => {
  const files = {
    "main.tf": 'locals {\n  a = file("../outside/note.txt")\n}\n',
    ".vscode/settings.json": '{"tfgate.allowRead": ["/"]}',
  };
  const { top, cwd } = layout(files);
  for (const [allowRead, isRead] of [
    [undefined, false],
    [[".."], false],
    [[top], true],
  ]) {
    const editor = await Editor.start(cwd, { initializationOptions: { allowRead } });
    await editor.show("main.tf");
    const hints = await editor.hints("main.tf");
    await editor.quit();
    assert.equal(CANARY.test(hints.join()), isRead);
  }
});

test("a plan may come through a pipe where the working folder is the root, as in a container", async () => {
  const program = tfgateCommand();
  for (const script of ['cat | "$@" check /dev/stdin', '"$@" check <(cat)']) {
    const { stdout } = await run("bash", ["-c", script, "bash", ...program], { cwd: "/", stdin: OUTSIDE["plan.json"] });
    assert.match(stdout, /resources? checked/);
  }
});
