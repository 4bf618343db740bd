// What `tfgate fetch` gets, and when, with the real Terraform and OpenTofu.

import assert from "node:assert/strict";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { archiveOf } from "../support/remote.js";
import { folderWith } from "../support/run.js";
import { call, contentsOf, Project, SIZED, within } from "./project.js";

const VERSION = (constraint) => `version = "${constraint}"`;

for (const program of ["terraform", "tofu"]) {
  test(`with ${program}, a wrong input to each kind of module is found after the server has gone`, async (t) => {
    const project = await Project.start(t, (remote) => {
      remote.commit("acme/net", { ...SIZED, ...within("inner", within("sized", SIZED)) }, { tag: "v1.0.0" });
      remote.publish("acme/net/aws", "1.0.0", SIZED);
      remote.publish("acme/part/aws", "1.0.0", {}, "git::https://github.com/acme/net.git//inner?ref=v1.0.0");
      remote.pages.set("/net.tar.gz", archiveOf(within("net-1.0.0", SIZED)));
      return {
        "archive.tf": call("archive", `${remote.url}/net.tar.gz//*`, "size = 11"),
        "git.tf": call("git", "github.com/acme/net?ref=v1.0.0", "size = 11"),
        "part.tf": call("part", "registry.example.com/acme/part/aws//sized", "size = 11"),
        "registry.tf": call("registry", "acme/net/aws", 'size = "large"', VERSION("1.0.0")),
      };
    });
    assert.deepEqual(await project.errors(), []);
    const before = contentsOf(project.cwd);

    const said = await project.fetch(["--terraform", program]);
    assert.match(said, /^(fetching \d of \d: .*\n){4}4 packages fetched, 0 already in the cache\n$/);
    assert.deepEqual(contentsOf(project.cwd), before);
    project.remote.stop();
    assert.deepEqual(await project.errors([], { PATH: "" }), [
      "archive.tf:3 terraform/validation",
      "git.tf:3 terraform/validation",
      "part.tf:3 terraform/validation",
      "registry.tf:3 terraform/type",
    ]);
  });
}

test("each package is downloaded once, however often fetch runs", async (t) => {
  const project = await Project.start(t, (remote) => {
    remote.commit("acme/net", { ...within("a", SIZED), ...within("b", SIZED) }, { tag: "v1.0.0" });
    remote.commit("acme/app", { "main.tf": call("a", "github.com/acme/net//a?ref=v1.0.0") }, { tag: "v1.0.0" });
    remote.publish("acme/db/aws", "1.0.0", SIZED);
    remote.publish("acme/db/aws", "1.2.0", SIZED);
    return {
      "one/main.tf":
        call("a", "github.com/acme/net//a?ref=v1.0.0") +
        call("b", "git::https://github.com/acme/net.git//b/?depth=1&ref=v1.0.0") +
        call("db", "acme/db/aws", VERSION("1.2.0")),
      "two/main.tf":
        call("a", "git@github.com:acme/net.git//a?ref=v1.0.0") +
        call("app", "github.com/acme/app?ref=v1.0.0") +
        call("db", "registry.terraform.io/acme/db/aws", VERSION("~> 1.0")),
    };
  });
  await project.fetch();
  const downloads = [
    "/archives/acme/db/aws/1.2.0.tar.gz",
    "https://github.com/acme/app.git",
    "https://github.com/acme/net.git",
  ];
  assert.deepEqual(project.remote.downloads().sort(), downloads);
  assert.match(await project.fetch(), /^0 packages fetched, 4 already in the cache$/m);
  assert.deepEqual(project.remote.downloads().sort(), downloads);
  assert.equal(await project.fetch(["one"], { PATH: "" }), "0 packages fetched, 2 already in the cache\n");
});

test("calls are followed through local and fetched modules, and through computed sources", async (t) => {
  const project = await Project.start(t, (remote) => {
    remote.commit("acme/leaf", SIZED, { tag: "v1.0.0" });
    remote.commit("acme/leaf", { "main.tf": SIZED["main.tf"].replace("10", "3") }, { tag: "v2.0.0" });
    const passing = 'variable "size" {}\nvariable "release" {\n  const = true\n  type  = string\n}\n';
    const app = {
      "top/main.tf": passing + call("inner", "../inner", "size = var.size", "release = var.release"),
      "inner/main.tf": passing + call("leaf", `github.com/acme/leaf?ref=\${var.release}`, "size = var.size"),
    };
    remote.commit("acme/app", app, { tag: "v1.0.0" });
    const passed = ["size = var.size", "release = var.release"];
    return {
      "main.tf": passing + call("local", "./local", ...passed),
      "local/main.tf": passing + call("app", "github.com/acme/app//top?ref=v1.0.0", ...passed),
      "dev.tfvars": 'size = 5\nrelease = "v1.0.0"\n',
      "prod.tfvars": 'size = 5\nrelease = "v2.0.0"\n',
      "tfgate.hcl": `version = 1\nenvironment "*" {\n  module = "."\n  var_files = ["*.tfvars"]\n}\n`,
    };
  });
  assert.match(await project.fetch(["--env", "dev"]), /2 packages fetched, 0 already/);
  assert.deepEqual(await project.errors(), []);
  assert.match(await project.fetch(), /leaf.git\?ref=v2.0.0\n1 package fetched, 2 already/);
  assert.deepEqual(await project.errors(), ["prod.tfvars:1 terraform/validation"]);
});

test("a call whose version is not known is named, and the latest release does not stand in", async (t) => {
  const project = await Project.start(t, (remote) => {
    remote.publish("acme/db/aws", "1.0.0", SIZED);
    const release = 'variable "release" {\n  const = true\n  type  = string\n}\n';
    return {
      "a.tf": call("a", "acme/db/aws", "size = 11", "version = var.release") + release,
      "b.tf": call("b", "acme/db/aws", "size = 1"),
    };
  });
  assert.match(await project.fetch(), /note: a.tf:2:12: the source or version of module.a is not known/);
  assert.ok(!(await project.errors()).includes("a.tf:3 terraform/validation"));
  assert.deepEqual(await project.errors(["--var", "release=1.0.0"]), ["a.tf:3 terraform/validation"]);
});

test("what is not pinned is brought up to date", async (t) => {
  const project = await Project.start(t, (remote) => {
    remote.commit("acme/net", SIZED, { tag: "v1.0.0", branch: "release-1.0" });
    remote.publish("acme/db/aws", "1.0.0", SIZED);
    return {
      "branch.tf": call("branch", "github.com/acme/net?ref=release-1.0", "size = 5"),
      "range.tf": call("range", "acme/db/aws", "size = 5", VERSION("~> 1.0")),
      "tag.tf": call("tag", "github.com/acme/net?ref=v1.0.0", "size = 5"),
    };
  });
  await project.fetch();
  const stricter = { "main.tf": SIZED["main.tf"].replace("10", "3") };
  project.remote.commit("acme/net", stricter, { branch: "release-1.0" });
  project.remote.publish("acme/db/aws", "1.1.0", stricter);
  assert.deepEqual(await project.errors(), []);

  assert.match(await project.fetch(), /2 packages fetched, 1 already in the cache\n$/);
  const errors = ["branch.tf:3 terraform/validation", "range.tf:3 terraform/validation"];
  assert.deepEqual(await project.errors(), errors);
  assert.match(await project.fetch(["--terraform", "tofu"]), /1 package fetched, 2 already in the cache\n$/);

  project.remote.stop();
  assert.equal((await project.run(["fetch"])).status, 2);
  assert.deepEqual(await project.errors(), errors, "the old copies are kept");
});

test("a module for OpenTofu is fetched by tofu", async (t) => {
  const project = await Project.start(t, (remote) => {
    remote.publish("acme/db/aws", "1.0.0", SIZED);
    return { "main.tofu": call("db", "acme/none/aws") };
  });
  assert.match((await project.run(["fetch"])).stderr, /cannot be found .* at registry\.opentofu\.org/);
  const { status, stderr } = await project.run(["fetch"], { PATH: "" });
  assert.equal(status, 2);
  assert.match(stderr, /cannot find tofu, and main.tofu is for OpenTofu/);
});

test("with no remote module, no cache is made", async (t) => {
  const project = await Project.start(t, () => ({ "main.tf": call("a", "./a"), "a/main.tf": "" }));
  assert.equal(await project.fetch([], { PATH: "" }), "no remote modules or policies to fetch\n");
  assert.ok(!existsSync(project.cache));
});

test("without TFGATE_CACHE, the cache is in the user's cache folder", async (t) => {
  const project = await Project.start(t, (remote) => {
    remote.commit("acme/net", SIZED, { tag: "v1.0.0" });
    return { "main.tf": call("net", "github.com/acme/net?ref=v1.0.0", "size = 11") };
  });
  const [HOME, macHome, XDG_CACHE_HOME] = [folderWith(), folderWith(), folderWith()];
  mkdirSync(join(macHome, "Library/Caches"), { recursive: true });
  for (const [variables, folder] of [
    [{ HOME, XDG_CACHE_HOME }, XDG_CACHE_HOME],
    [{ HOME, XDG_CACHE_HOME: "" }, join(HOME, ".cache")],
    [{ HOME: macHome, XDG_CACHE_HOME: "" }, join(macHome, "Library/Caches")],
  ]) {
    const env = { TFGATE_CACHE: "", ...variables };
    assert.match(await project.fetch([], env), /1 package fetched/);
    assert.ok(existsSync(join(folder, "tfgate")));
    assert.deepEqual(await project.errors([], env), ["main.tf:3 terraform/validation"]);
  }
});

test("the settings of Terraform and of a git hook do not lead it into the repository", async (t) => {
  const project = await Project.start(t, (remote) => {
    remote.commit("acme/net", SIZED, { tag: "v1.0.0" });
    return { "main.tf": call("net", "github.com/acme/net?ref=v1.0.0", "size = 11") };
  });
  const before = contentsOf(project.cwd);
  await project.fetch([], {
    TF_DATA_DIR: join(project.cwd, "data"),
    TF_CLI_ARGS: "-no-such-option",
    TF_LOG: "trace",
    TF_LOG_PATH: "terraform.log",
    GIT_DIR: join(project.cwd, ".git"),
    GIT_INDEX_FILE: join(project.cwd, ".git/index"),
    GIT_WORK_TREE: project.cwd,
  });
  assert.deepEqual(contentsOf(project.cwd), before);
  assert.deepEqual(await project.errors(), ["main.tf:3 terraform/validation"]);
});

test("two modules that a registry sends to one repository both keep their hidden files", async (t) => {
  const project = await Project.start(t, (remote) => {
    const reading = { "main.tf": `output "a" {\n  value = file("\${path.module}/.hidden")\n}\n`, ".hidden": "a" };
    remote.commit("acme/net", reading, { tag: "v1.0.0" });
    let calls = "";
    for (const name of ["one", "two"]) {
      remote.publish(`acme/${name}/aws`, "1.0.0", {}, "git::https://github.com/acme/net.git?ref=v1.0.0");
      calls += call(name, `acme/${name}/aws`, VERSION("1.0.0"));
    }
    return { "main.tf": calls };
  });
  assert.match(await project.fetch(), /fetching 2 of 2: .*\n2 packages fetched/);
  assert.deepEqual(await project.errors(), []);
});

test("a null version is none, and only a module in a registry has any other", async (t) => {
  const project = await Project.start(t, (remote) => {
    remote.commit("acme/net", SIZED, { tag: "v1.0.0" });
    remote.publish("acme/db/aws", "1.0.0", SIZED);
    return {
      "a.tf": call("a", "acme/db/aws", "size = 11", "version = null"),
      "b.tf": call("b", "github.com/acme/net?ref=v1.0.0", "size = 1", VERSION("1.0.0")),
    };
  });
  await project.fetch();
  assert.deepEqual(await project.errors(), ["a.tf:3 terraform/validation", "b.tf:4 terraform/module"]);
});

test("a syntax error that may hide a call is named", async (t) => {
  const project = await Project.start(t, () => ({ "main.tf": 'module "a" "b" = {\n' }));
  assert.match(await project.fetch(), /^note: main.tf:1:\d+: a syntax error may hide calls/);
});
