// What the other commands see of the cache.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { tfgateCommand } from "../support/builds.js";
import { Editor } from "../support/editor.js";
import { wasmTest } from "../support/needs-wasm.js";
import { FORMATS, folderWith, terraform } from "../support/run.js";
import { call, contentsOf, Project, SIZED } from "./project.js";

const NET = "github.com/acme/net?ref=v1.0.0";
const output = (name, value) => `output "${name}" {\n  value = ${value}\n}\n`;
const inModule = (name) => `"\${path.module}/${name}"`;

const NO_OPEN_DOORS = `resource_policy "terraform_data" "closed" {
  enforce {
    condition     = attrs.input != "open"
    error_message = "it is open"
  }
}
`;

/** A project that has fetched `NET` with these files. */
async function fetched(t, moduleFiles, projectFiles, options) {
  const project = await Project.start(t, (remote) => {
    remote.commit("acme/net", moduleFiles, { tag: "v1.0.0", ...options });
    return projectFiles;
  });
  await project.fetch();
  return project;
}

async function evaluated(project, expression) {
  const { stdout, stderr } = await project.run(["eval", "--module", ".", expression]);
  return stdout.trim() || stderr;
}

test("a moved cache gives the same bytes, and holds no link, no path of this machine and nothing of git's", async (t) => {
  const files = { ...SIZED, "outputs.tf": output("folder", "path.module") };
  const project = await fetched(t, files, { "main.tf": call("net", NET, "size = 11") });
  const commands = [
    ...FORMATS.map((format) => ["check", "--format", format]),
    ["eval", "--module", ".", "--var", "unused=1", "module.net.folder"],
  ];
  const runAll = () => Promise.all(commands.map((args) => project.run(args)));
  const before = await runAll();
  assert.match(before[0].stdout, /\.tfgate\/fetched\/net-[0-9a-f]{16}\/main.tf/);

  const contents = contentsOf(project.cache);
  assert.ok(!Object.values(contents).includes("link"));
  assert.doesNotMatch(Object.keys(contents).join("\n"), /\.git|scratch/);
  assert.ok(!JSON.stringify(contents).includes(join(project.cache, "../..")));

  const moved = join(folderWith(), "elsewhere");
  renameSync(project.cache, moved);
  project.cache = moved;
  assert.deepEqual(await runAll(), before);
  assert.match(await project.fetch(), /^0 packages fetched, 1 already/);
});

test("a module reads its own files, also through links that stay in its package", async (t) => {
  const outputs =
    output("text", `file(${inModule("data/a.txt")})`) +
    output("linked", `file(${inModule("same/a.txt")})`) +
    output("names", 'join(" ", fileset(path.module, "**"))');
  const outside = join(folderWith({ "secret.txt": "secret" }), "secret.txt");
  const links = { same: "data", "b.txt": "data/a.txt", "data/up": "..", out: outside, config: ".git/config" };
  const project = await fetched(
    t,
    { "main.tf": outputs, "data/a.txt": "a" },
    { "main.tf": call("net", NET) },
    { links },
  );
  assert.equal(await evaluated(project, "module.net.text"), '"a"');
  assert.equal(await evaluated(project, "module.net.linked"), '"a"');
  assert.equal(await evaluated(project, "module.net.names"), '"b.txt data/a.txt main.tf same/a.txt"');
});

test("a repository cannot read the rest of the cache, nor what a link in it leads to", async (t) => {
  const files = { "main.tf": output("folder", "path.module"), "a.txt": "private" };
  const project = await fetched(t, files, { "main.tf": call("net", NET) });
  const folder = JSON.parse(await evaluated(project, "module.net.folder"));
  const [stored] = project.cached("a.txt");
  symlinkSync(stored, join(stored, "../planted.txt"));
  assert.equal(await evaluated(project, `file("${folder}/a.txt")`), '"private"');
  assert.equal(await evaluated(project, `fileexists("${folder}/planted.txt")`), "false");
  assert.doesNotMatch(await evaluated(project, `file("${stored}")`), /private/);

  writeFileSync(join(project.cwd, "main.tf"), output("nothing", "1"));
  assert.equal(await evaluated(project, `fileexists("${folder}/a.txt")`), "(unknown)");
});

test("a cache inside the repository is no part of the project", async (t) => {
  const project = await Project.start(t, (remote) => {
    remote.commit("acme/net", { ...SIZED, "example/main.tf": "broken {", "a.txt": "private" }, { tag: "v1.0.0" });
    return { "app/main.tf": call("net", NET, "size = 11") };
  });
  await project.fetch();
  const outside = await project.run(["check"]);
  project.cache = join(project.cwd, "cache");
  await project.fetch();
  assert.deepEqual(await project.run(["check"]), outside);
  assert.equal(outside.status, 1);
  const { stdout } = await project.run(["eval", `fileexists("${project.cached("a.txt")[0]}")`]);
  assert.equal(stdout, "false\n");
});

test("a folder on this machine is copied, if it may be read", async (t) => {
  const folder = folderWith({ ...SIZED, ".git/config": "token" });
  const project = await Project.start(t, () => ({ "main.tf": call("near", `file://${folder}`, "size = 11") }));
  const { status, stderr } = await project.run(["fetch"]);
  assert.equal(status, 2);
  assert.match(stderr, /cause: it is outside the project.*--allow-read/);

  const before = contentsOf(folder);
  await project.fetch(["--allow-read", folder]);
  assert.deepEqual(contentsOf(folder), before);
  assert.doesNotMatch(Object.values(contentsOf(project.cache)).join("\n"), /^(link|token)$/m);
  rmSync(folder, { recursive: true });
  assert.deepEqual(await project.errors(), ["main.tf:3 terraform/validation"]);
});

test("a source that names the cache or git's folder is not copied", async (t) => {
  const project = await fetched(t, SIZED, { "main.tf": call("net", NET, "size = 1") });
  const calls = call("cache", project.cached("packages")[0]) + call("git", join(project.cwd, ".git"));
  writeFileSync(join(project.cwd, "other.tf"), calls);
  assert.match((await project.run(["fetch"])).stderr, /0 packages fetched, 1 already in the cache, 2 failed/);
  assert.equal((await project.run(["check"])).status, 0);
});

test("a finding in a fetched module is shown at its call, where alone a comment can waive it", async (t) => {
  const door = '# tfgate:ignore policy/closed -- trust me\nresource "terraform_data" "door" {\n  input = "open"\n}\n';
  const project = await fetched(
    t,
    { "main.tf": door },
    { "a.tf": call("a", NET), "b.tf": call("b", NET), "doors.policy.hcl": NO_OPEN_DOORS },
  );
  const policy = ["--policy", "doors.policy.hcl"];
  assert.deepEqual(await project.errors(policy), ["a.tf:2 policy/closed", "b.tf:2 policy/closed"]);
  const [{ related }] = (await project.check(policy)).findings;
  assert.match(`${related[0].file}:${related[0].line}`, /^\.tfgate\/fetched\/net-\w+\/main.tf:3$/);
  assert.match((await project.run(["check", ...policy, "--format", "github"])).stdout, /^::error file=a.tf,line=2/);

  writeFileSync(join(project.cwd, "a.tf"), `# tfgate:ignore policy/closed -- it is a shop\n${call("a", NET)}`);
  const { findings } = await project.check(policy);
  assert.deepEqual(
    findings.filter((finding) => !finding.suppressed).map((finding) => finding.file),
    ["b.tf"],
  );
});

test("a policy sees the release that was fetched", async (t) => {
  const policy = `module_policy "*" "release" {
  enforce {
    condition     = meta.version == "none"
    error_message = "it is \${meta.version}"
  }
}
`;
  const project = await Project.start(t, (remote) => {
    remote.publish("acme/db/aws", "1.4.0", SIZED);
    return { "main.tf": call("db", "acme/db/aws", "size = 1", 'version = "~> 1.0"'), "a.policy.hcl": policy };
  });
  await project.fetch();
  assert.match((await project.run(["check", "--policy", "a.policy.hcl"])).stdout, /it is 1\.4\.0/);
});

test("a path into another call's package under .terraform leads into the cache", async (t) => {
  const project = await Project.start(t, (remote) => {
    remote.commit("acme/leaf", SIZED, { tag: "v1.0.0" });
    const inner = `variable "size" {}\n${call("leaf", "github.com/acme/leaf?ref=v1.0.0", "size = var.size")}`;
    remote.commit("acme/net", { "inner/main.tf": inner }, { tag: "v1.0.0" });
    return { "a.tf": call("inner", "./.terraform/modules/all/inner", "size = 11"), "z.tf": call("all", NET) };
  });
  assert.match(await project.fetch(), /2 packages fetched/);
  assert.deepEqual(await project.errors(), ["a.tf:3 terraform/validation"]);
});

test("path.module is what it would be after terraform init", async (t) => {
  const outputs = output("folder", "path.module") + output("own", `file(${inModule("../../../../own.txt")})`);
  const files = { "main.tf": call("net", "github.com/acme/net//sub?ref=v1.0.0"), "own.txt": "own" };
  const project = await fetched(t, { "sub/main.tf": outputs }, files);
  const before = await evaluated(project, "module.net");
  assert.match(before, /"\.terraform\/modules\/net\/sub"/);
  assert.equal((await terraform(["get"], project.options())).status, 0);
  assert.equal(await evaluated(project, "module.net"), before);
});

test("a folder that the package lacks is an error", async (t) => {
  const project = await fetched(t, SIZED, { "main.tf": call("net", "github.com/acme/net//none?ref=v1.0.0") });
  assert.deepEqual(await project.errors(), ["main.tf:2 terraform/module"]);
});

test("what terraform init installed comes first, and a plan is not held to an old copy of a branch", async (t) => {
  const resource = (name) => ({ "main.tf": `resource "terraform_data" "${name}" {}\n${output("name", `"${name}"`)}` });
  const project = await fetched(t, resource("old"), { "main.tf": call("net", "github.com/acme/net?ref=main") });
  project.remote.commit("acme/net", resource("new"));
  assert.equal(await evaluated(project, "module.net.name"), '"old"');
  await terraform(["init"], project.options());
  assert.equal(await evaluated(project, "module.net.name"), '"new"');

  await terraform(["plan", "-out", "plan"], project.options());
  writeFileSync(join(project.cwd, "plan.json"), (await terraform(["show", "-json", "plan"], project.options())).stdout);
  rmSync(join(project.cwd, ".terraform"), { recursive: true });
  const withCache = await project.run(["check", "plan.json"]);
  assert.equal(withCache.status, 0);
  assert.deepEqual(withCache, await project.run(["check", "plan.json"], { TFGATE_CACHE: folderWith() }));
});

test("a baseline holds from another folder, and with another cache", async (t) => {
  const door = 'resource "terraform_data" "door" {\n  input = "open"\n}\n';
  const settings = 'version = 1\npolicies = ["doors.policy.hcl"]\n';
  const files = { "app/main.tf": call("a", NET), "doors.policy.hcl": NO_OPEN_DOORS, "tfgate.hcl": settings };
  const project = await fetched(t, { "main.tf": door }, files);
  await project.run(["check", "app", "--write-baseline", "baseline.json"]);
  project.cache = join(folderWith(), "deeper/cache");
  mkdirSync(project.cache, { recursive: true });
  project.cwd = join(project.cwd, "app");
  await project.fetch();
  assert.equal((await project.run(["check"])).status, 1);
  assert.equal((await project.run(["check", "--baseline", "../baseline.json"])).status, 0);
});

test("the language server marks the caller's line, and leads to the file in the cache", async (t) => {
  const project = await fetched(t, SIZED, { "main.tf": call("net", NET, "size = 11") });
  const editor = new Editor(project.cwd, ["env", `TFGATE_CACHE=${project.cache}`, ...tfgateCommand()]);
  t.after(() => editor.quit());
  const workspaceFolders = [{ name: "project", uri: editor.uri(".") }];
  await editor.request("initialize", { processId: null, capabilities: {}, workspaceFolders });
  await editor.notify("initialized", {});
  await editor.show("main.tf");
  const [{ file, marks, relatedInformation }] = await editor.diagnostics();
  assert.deepEqual([file, marks], ["main.tf", "11"]);
  const related = fileURLToPath(relatedInformation[0].location.uri);
  assert.ok(existsSync(related), related);
  assert.equal(readFileSync(related, "utf8"), SIZED["main.tf"]);
});

wasmTest("the API reads the cache", async (t) => {
  const { check, nodeHost } = await import("../../pkg/lib/node.js");
  const project = await fetched(t, SIZED, { "main.tf": call("net", NET, "size = 11") });
  const { findings } = await check({ host: nodeHost({ cwd: project.cwd, env: { TFGATE_CACHE: project.cache } }) });
  assert.deepEqual(
    findings.map(({ file, line }) => `${file}:${line}`),
    ["main.tf:3"],
  );
});
