// `tfgate learn`, on a real provider that is not built in.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { nativeBin } from "../support/builds.js";
import { locking, requiring } from "../support/knowledge.js";
import { wasmTest } from "../support/needs-wasm.js";
import { initialised, PLATFORM, pluginPath, providerBinary } from "../support/providers.js";
import { check, folderWith, native, tfgate } from "../support/run.js";

const [SOURCE, VERSION] = ["mastercard/restapi", "3.0.0"];
const FILE = "mastercard.restapi.3.0.0.provider";
const USUAL = `.tfgate/providers/${FILE}`;

async function learn(cwd, args = [], env = {}) {
  const { status, stdout, stderr } = await native(["learn", ...args], { cwd, env });
  assert.deepEqual([status, stdout], [0, ""], stderr);
  return stderr;
}

/** A root whose provider is a shell script. */
function rootWithScript(script, source = SOURCE, version = VERSION) {
  const program = `.terraform/providers/${pluginPath(source, version)}`;
  const cwd = folderWith({ [program]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(cwd, program), 0o755);
  return cwd;
}

test("what is learnt is used where the provider is not installed", async () => {
  const learntIn = await initialised(SOURCE, VERSION);
  assert.match(await learn(learntIn, ["--out", "known"]), /providers = \["known"\]/);

  const cwd = folderWith({
    "versions.tf": requiring(SOURCE, VERSION),
    "main.tf": 'resource "restapi_object" "a" {\n  path = "/a"\n  data = "{}"\n  read_methd = "GET"\n}\n',
  });
  assert.equal((await check([], { cwd })).status, 0);
  cpSync(join(learntIn, "known"), join(cwd, "known"), { recursive: true });
  writeFileSync(join(cwd, "tfgate.hcl"), `version = 1\nproviders = ["known/${FILE}"]\n`);
  const { status, findings } = await check(["."], { cwd });
  assert.deepEqual([status, findings.map(({ line }) => line)], [1, [4]]);
});

test("a release is learnt once, and again only if that is forced or its file is damaged", async () => {
  const cwd = await initialised(SOURCE, VERSION);
  await learn(cwd, ["--jobs", "1"]);
  const first = readFileSync(join(cwd, USUAL));
  assert.match(await learn(cwd), /^mastercard\/restapi 3\.0\.0 is learnt already/);

  assert.match(await learn(cwd, ["--force", "--jobs", "3"]), /wrote/);
  assert.deepEqual(readFileSync(join(cwd, USUAL)), first);

  writeFileSync(join(cwd, USUAL), first.subarray(0, 200));
  await learn(cwd);
  assert.deepEqual(readFileSync(join(cwd, USUAL)), first);
});

test("a file in a newer format is left alone", async () => {
  const cwd = await initialised(SOURCE, VERSION);
  await learn(cwd);
  writeFileSync(join(cwd, USUAL), "tfgate provider knowledge 2\n");
  assert.match(await learn(cwd), /by a newer tfgate/);
  assert.equal(readFileSync(join(cwd, USUAL), "utf8"), "tfgate provider knowledge 2\n");
});

test("the files go to the folder that tfgate.hcl names", async () => {
  const cwd = await initialised(SOURCE, VERSION);
  writeFileSync(join(cwd, "tfgate.hcl"), 'version = 1\nproviders = ["tools/known"]\n');
  assert.match(await learn(cwd), /^commit tools\/known$/m);
  assert.deepEqual(readdirSync(join(cwd, "tools/known")), [FILE]);
  assert.match(await learn(cwd), /learnt already/);
});

describe("providers are found", () => {
  test("in a hidden folder, and under a host that has no dot", async () => {
    const program = `.cache/a/.terraform/providers/${pluginPath(SOURCE, VERSION).replace(/^[^/]*/, "localhost")}`;
    const cwd = folderWith({ [program]: `#!/bin/sh\nexec '${providerBinary("restapi", VERSION)}'\n` });
    chmodSync(join(cwd, program), 0o755);
    await learn(cwd);
    assert.ok(existsSync(join(cwd, USUAL)));
  });

  test("in the roots under a folder, and the file goes beside tfgate.hcl", async () => {
    const top = folderWith({ ".git/HEAD": "", "infra/tfgate.hcl": "version = 1\n" });
    cpSync(await initialised(SOURCE, VERSION), join(top, "infra/live/prod"), { recursive: true });
    await learn(join(top, "infra/live"));
    assert.ok(existsSync(join(top, "infra", USUAL)));
  });

  test("in TF_DATA_DIR", async () => {
    const env = { TF_DATA_DIR: folderWith() };
    const cwd = await initialised(SOURCE, VERSION, env);
    await learn(cwd, [], env);
    assert.ok(existsSync(join(cwd, USUAL)));
  });

  test("at the lock file's version alone", async () => {
    const cwd = await initialised(SOURCE, VERSION);
    cpSync(join(rootWithScript("exit 1", SOURCE, "2.0.0"), ".terraform"), join(cwd, ".terraform"), { recursive: true });
    await learn(cwd);
    assert.deepEqual(readdirSync(join(cwd, ".tfgate/providers")), [FILE]);
  });

  test("by --provider, and without it one that fails does not stop the others", async () => {
    const roots = [rootWithScript("exit 1", "acme/broken"), await initialised(SOURCE, VERSION)];
    await learn(folderWith(), [...roots, "--provider", "restapi"]);

    const cwd = folderWith();
    const { status, stderr } = await native(["learn", ...roots], { cwd });
    assert.equal(status, 2);
    assert.match(stderr, /error: cannot learn acme\/broken 3\.0\.0/);
    assert.ok(existsSync(join(cwd, USUAL)));
  });
});

test("the provider gets none of the user's environment", async () => {
  const seen = join(folderWith(), "environment");
  const cwd = rootWithScript(`env > '${seen}'; exec '${providerBinary("restapi", VERSION)}'`);
  const home = folderWith();
  await learn(cwd, [], { AWS_SECRET_ACCESS_KEY: "users-own", HTTPS_PROXY: "users-own", HOME: home });
  const environment = readFileSync(seen, "utf8");
  assert.match(environment, /^HTTPS_PROXY=127\.0\.0\.1:0$/m);
  assert.ok(!environment.includes("users-own") && !environment.includes(home), environment);
});

describe("in the middle of a run", () => {
  const [source, version] = ["acme/github", "5.45.0"];
  const file = ".tfgate/providers/acme.github.5.45.0.provider";

  /** Starts to learn a provider that takes a second or so. `pids` gives the ids of its processes so far. */
  function start() {
    const log = join(folderWith({ pids: "" }), "pids");
    const cwd = rootWithScript(`echo $$ >> '${log}'; exec '${providerBinary("github", version)}'`, source, version);
    const child = spawn(nativeBin(), ["learn", "--jobs", "2"], { cwd, stdio: "ignore" });
    const pids = () => readFileSync(log, "utf8").split("\n").filter(Boolean).map(Number);
    return { cwd, child, pids, ended: once(child, "close") };
  }

  /** The second process starts once the first has given the schemas. */
  async function untilQuestionsBegin({ child, pids }) {
    while (pids().length < 2 && child.exitCode === null) await sleep(2);
  }

  test("a provider that is killed starts again, and the same is learnt", async () => {
    const calm = start();
    assert.deepEqual(await calm.ended, [0, null]);

    const run = start();
    await untilQuestionsBegin(run);
    process.kill(run.pids()[0], "SIGKILL");
    assert.deepEqual(await run.ended, [0, null]);
    assert.equal(run.pids().length, calm.pids().length + 1);
    assert.deepEqual(readFileSync(join(run.cwd, file)), readFileSync(join(calm.cwd, file)));
  });

  test("Ctrl-C leaves no file and no provider", async () => {
    const run = start();
    await untilQuestionsBegin(run);
    run.child.kill("SIGINT");
    assert.deepEqual(await run.ended, [2, null]);
    assert.ok(!existsSync(join(run.cwd, file)));
    for (const pid of run.pids()) assert.throws(() => process.kill(pid, 0), { code: "ESRCH" });
  });
});

describe("exit 2", () => {
  const withLock = (lock) => {
    const cwd = rootWithScript("exit 1", "acme/other");
    writeFileSync(join(cwd, ".terraform.lock.hcl"), lock);
    return cwd;
  };
  const installed = (contents, platform) =>
    folderWith({ [`.terraform/providers/${pluginPath(SOURCE, VERSION, platform)}`]: contents });

  for (const [what, makeFolder, args, cause] of [
    ["with no init", () => folderWith({ "main.tf": "" }), [], /no providers are installed in \..*terraform init/s],
    ["for a missing folder", folderWith, ["gone"], /cannot read gone: no such file/],
    ["for another platform's provider", () => installed("", "plan9_arm"), [], RegExp(`plan9_arm.*${PLATFORM}`)],
    ["for a file that cannot run", () => installed("text"), [], /it does not run/],
    ["for a program that is no provider", () => rootWithScript("echo hello"), [], /did not answer as a provider/],
    ["for an old protocol", () => rootWithScript("echo '1|4|unix|socket|netrpc'"), [], /speaks protocol 4/],
    ["for an unknown --provider", () => installed(""), ["--provider", "aws"], /aws is not installed.*mastercard/s],
    ["for a damaged lock file", () => withLock("provider {{"), [], /\.terraform\.lock\.hcl: it is not valid HCL/],
    [
      "for a locked release that is not installed",
      () => withLock(locking(`registry.terraform.io/${SOURCE}`, VERSION)),
      [],
      /restapi 3\.0\.0: it is in the lock file, but not installed/,
    ],
    ["for a part of a provider with no --out", () => installed(""), ["--types", "a"], /--out/],
    ["for an --out that cannot be made", () => installed(""), ["--out", "/dev/null/known"], /cannot make/],
  ]) {
    test(what, async () => {
      const cwd = makeFolder();
      const { status, stderr } = await native(["learn", ...args], { cwd });
      assert.equal(status, 2);
      assert.match(stderr, cause);
      assert.ok(!existsSync(join(cwd, USUAL)));
    });
  }

  test("for a provider that cannot be started again", async () => {
    const marker = join(folderWith(), "started");
    const cwd = rootWithScript(`mkdir '${marker}' && exec '${providerBinary("github", "5.45.0")}'`, "acme/github");
    const { status, stderr } = await native(["learn", "--jobs", "2"], { cwd });
    assert.equal(status, 2);
    assert.match(stderr, /cannot learn acme\/github 3\.0\.0: it did not answer/);
    assert.deepEqual(readdirSync(join(cwd, ".tfgate/providers")), []);
  });

  wasmTest("through npm, which says how to get the native program", async () => {
    const { status, stderr } = await tfgate(["learn"], { cwd: folderWith() });
    assert.equal(status, 2);
    assert.match(stderr, /only the native program.*cargo install/s);
  });
});
