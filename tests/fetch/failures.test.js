// `tfgate fetch` when things go wrong: failed downloads, interruptions, two runs at once, and credentials.

import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { archiveOf } from "../support/remote.js";
import { folderWith } from "../support/run.js";
import { call, contentsOf, Project, SIZED } from "./project.js";

const SECRET = "hunter2hunter2";

/** A project with a release that comes at once, and an archive that the server holds back until `release()`. */
async function withSlowArchive(t) {
  const archive = archiveOf(SIZED);
  let [markRequested, release] = [];
  const requested = new Promise((resolve) => (markRequested = resolve));
  const released = new Promise((resolve) => (release = resolve));
  const project = await Project.start(t, (remote) => {
    remote.publish("acme/db/aws", "1.0.0", SIZED);
    remote.pages.set("/slow.tar.gz", async (response, request) => {
      if (request.method !== "GET") return response.end();
      response.write(archive.subarray(0, 20));
      markRequested();
      await released;
      response.end(archive.subarray(20));
    });
    return {
      "quick.tf": call("quick", "acme/db/aws", "size = 11"),
      "slow.tf": call("slow", `${remote.url}/slow.tar.gz`, "size = 11"),
    };
  });
  return { project, requested, release };
}

const BOTH_ERRORS = ["quick.tf:3 terraform/validation", "slow.tf:3 terraform/validation"];

test("it goes on past failures, and names each with its caller and its cause", async (t) => {
  const project = await Project.start(t, (remote) => {
    remote.commit("acme/net", SIZED, { tag: "v1.0.0" });
    remote.commit("acme/app", { "main.tf": call("inner", "acme/none/aws") }, { tag: "v1.0.0" });
    remote.publish("acme/db/aws", "1.0.0", SIZED);
    return {
      "a.tf": call("a", "github.com/acme/net?ref=v9.0.0") + call("again", "github.com/acme/net//x?ref=v9.0.0"),
      "b.tf": call("b", "acme/db/aws", 'version = "2.0.0"'),
      "c.tf": call("c", "github.com/acme/app?ref=v1.0.0"),
      "d.tf": call("d", "acme/db/aws", 'version = "latest"'),
      "good.tf": call("good", "github.com/acme/net?ref=v1.0.0", "size = 11"),
      "range.tf": call("range", "acme/db/aws", "size = 11", 'version = "~> 1.0"'),
    };
  });
  const { status, stderr } = await project.run(["fetch"]);
  assert.equal(status, 2);
  const expected = [
    /error: a.tf:2:12: cannot fetch git::https:\/\/github.com\/acme\/net.git\?ref=v9.0.0 for module.a and 1 other call\n {2}cause: .*v9.0.0/,
    /error: b.tf:2:12: cannot fetch acme\/db\/aws 2.0.0 for module.b\n {2}cause: .*newest available version is 1.0.0/,
    /error: c.tf:2:12: cannot fetch acme\/none\/aws for module.c.module.inner\n {2}cause: Module cannot be found/,
    /error: d.tf:2:12: cannot fetch acme\/db\/aws latest for module.d\n {2}cause: .*constraint/,
    /error: not everything was fetched: 3 packages fetched, 0 already in the cache, 4 failed\n$/,
  ];
  for (const pattern of expected) assert.match(stderr, pattern);
  assert.doesNotMatch(stderr, /fetch\d|absent/);
  const errors = (await project.errors()).filter((error) => !error.startsWith("d.tf"));
  assert.deepEqual(errors, ["good.tf:3 terraform/validation", "range.tf:3 terraform/validation"]);
});

test("an environment that cannot be read does not stop the others", async (t) => {
  const project = await Project.start(t, (remote) => {
    remote.commit("acme/net", SIZED, { tag: "v1.0.0" });
    return {
      "a/main.tf": call("itself", "./"),
      "b/main.tf": call("net", "github.com/acme/net?ref=v1.0.0"),
    };
  });
  const { status, stderr } = await project.run(["fetch", "a", "b"]);
  assert.equal(status, 2);
  assert.match(stderr, /a\/main.tf.* levels of modules.*\nerror: not everything was fetched: 1 package fetched/s);
});

test("a program that downloads nothing is a failure, whatever its status", async (t) => {
  const project = await Project.start(t, () => ({ "main.tf": call("a", "acme/a/aws") + call("b", "github.com/a/b") }));
  const program = join(folderWith(), "shim");
  writeFileSync(program, "#!/bin/sh\necho 'no version is selected' >&2\n", { mode: 0o755 });
  const { status, stderr } = await project.run(["fetch", "--terraform", program]);
  assert.equal(status, 2);
  assert.equal(stderr.match(/cause: no version is selected/g).length, 2);
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  test(`after ${signal} in mid-download, the cache is sound and the next run goes on`, async (t) => {
    const { project, requested, release } = await withSlowArchive(t);
    const { child, ended } = project.startFetch();
    await requested;
    child.kill(signal);
    const { status, stderr } = await ended;
    assert.equal(status, signal === "SIGINT" ? 2 : signal);
    assert.equal(/error: interrupted/.test(stderr), signal === "SIGINT");
    assert.equal(project.cached("scratch").length, signal === "SIGINT" ? 0 : 1);
    assert.deepEqual(await project.errors(), ["quick.tf:3 terraform/validation"]);

    release();
    assert.match(await project.fetch(), /1 package fetched, 1 already in the cache/);
    assert.deepEqual(project.cached("scratch"), []);
    assert.deepEqual(await project.errors(), BOTH_ERRORS);
  });
}

test("a second run waits for the first, and then downloads only what may have changed", async (t) => {
  const { project, requested, release } = await withSlowArchive(t);
  const first = project.startFetch();
  await requested;
  const second = project.startFetch();
  await once(second.child.stderr, "data");
  release();
  assert.equal((await first.ended).status, 0);
  const { status, stderr } = await second.ended;
  assert.equal(status, 0);
  assert.match(stderr, /^waiting for another tfgate fetch.*\n1 package fetched, 1 already in the cache/s);
  assert.equal(project.remote.downloads().length, 3);
  assert.deepEqual(await project.errors(), BOTH_ERRORS);
});

test("a download that stalls is given up, and the others are still fetched", async (t) => {
  const { project } = await withSlowArchive(t);
  project.remote.pages.set("/other.tar.gz", archiveOf(SIZED));
  writeFileSync(join(project.cwd, "other.tf"), call("other", `${project.remote.url}/other.tar.gz`));
  const { status, stderr } = await project.run(["fetch", "--timeout", "4"]);
  assert.equal(status, 2);
  assert.match(stderr, /slow.tf:2:12: cannot fetch .*\n {2}cause: there was no answer in 4 s/);
  assert.match(stderr, /2 packages fetched, 0 already in the cache, 1 failed/);
});

test("a server that wants a password is a failure, and no question is asked", async (t) => {
  const project = await Project.start(t, (remote) => {
    const refuse = (response) => response.writeHead(401, { "WWW-Authenticate": 'Basic realm="git"' }).end();
    remote.pages.set("/private.git/info/refs", refuse);
    return { "main.tf": call("private", `git::${remote.url}/private.git`) };
  });
  const { status, stderr } = await project.run(["fetch"], { GIT_ASKPASS: "" });
  assert.equal(status, 2);
  assert.match(stderr, /cause: .*terminal prompts disabled/);
});

test("credentials in a source are used, and are neither printed nor kept", async (t) => {
  const project = await Project.start(t, (remote) => {
    const archive = archiveOf(SIZED);
    const login = `Basic ${btoa(`me:${SECRET}`)}`;
    remote.pages.set("/private.tar.gz", (response, request) =>
      request.headers.authorization === login ? response.end(archive) : response.writeHead(403).end(),
    );
    remote.pages.set("/signed.tar.gz", archive);
    remote.publish("acme/db/aws", "1.0.0", {}, `${remote.url}/expired.tar.gz?signature=${SECRET}`);
    const as = (login) => remote.url.replace("//", `//${login}@`);
    return {
      "a.tf": call("wrong", `${as("me:outdated")}/private.tar.gz`, "size = 1"),
      "b.tf": call("right", `${as(`me:${SECRET}`)}/private.tar.gz`, "size = 11"),
      "c.tf": call("signed", `${remote.url}/signed.tar.gz?key=${SECRET}`, "size = 11"),
      "d.tf": call("token", `git::${as(SECRET)}/none.git?ref=v1.0.0`),
      "e.tf": call("slash", `git::${as(`me:${SECRET}/x`)}/none.git`),
      "f.tf": call("key", `git::${remote.url}/other.git?sshkey=${SECRET}`),
      "g.tf": call("sent", "acme/db/aws"),
      "h.tf": call("query", `${as(`me:${SECRET}`)}/none.tar.gz?key=${SECRET}`),
    };
  });
  const { status, stderr } = await project.run(["fetch"]);
  assert.equal(status, 2);
  assert.match(stderr, /2 packages fetched, 0 already in the cache, 5 failed/);
  assert.match(stderr, /e.tf:2:12: .*\n {2}cause: the URL is not valid/);
  assert.doesNotMatch(stderr + JSON.stringify(contentsOf(project.cache)), /hunter2|outdated/);
  assert.deepEqual(await project.errors(), ["b.tf:3 terraform/validation", "c.tf:3 terraform/validation"]);
});

const DAMAGES = {
  "a changed file": (project) => writeFileSync(project.cached("files/main.tf")[0], ""),
  "a missing file": (project) => rmSync(project.cached("files/main.tf")[0]),
  "a changed file that file() reads": (project) => writeFileSync(project.cached("files/data.txt")[0], "other"),
  "a missing index": (project) => rmSync(project.cached("index.json")[0]),
  "missing contents": (project) => rmSync(project.cached("packages")[0], { recursive: true }),
  "half a record": (project) => writeFileSync(project.cached(".json").at(-1), "{"),
};

for (const [name, damage] of Object.entries(DAMAGES)) {
  test(`${name} in the cache stops a check, and fetch mends it`, async (t) => {
    const project = await Project.start(t, (remote) => {
      const reading = `output "data" {\n  value = try(file("\${path.module}/data.txt"), "")\n}\n`;
      remote.commit("acme/net", { ...SIZED, "outputs.tf": reading, "data.txt": "data" }, { tag: "v1.0.0" });
      return { "main.tf": call("net", "github.com/acme/net?ref=v1.0.0", "size = 1") };
    });
    await project.fetch();
    damage(project);
    const { status, stderr } = await project.run(["check"]);
    assert.equal(status, 2);
    assert.match(stderr, /^error: the cached copy of .*net.* is damaged\n {2}help: run tfgate fetch/);
    assert.match(await project.fetch(), /1 package fetched/);
    assert.equal((await project.run(["check"])).status, 0);
  });
}
