// The script of the GitHub Action, with stand-ins for the programs that build or install tfgate.

import assert from "node:assert/strict";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { tfgateCommand } from "../support/builds.js";
import { folderWith, root, run } from "../support/run.js";

/** Notes its arguments, and runs the build under test. */
const launcher = () => `
  const args = process.argv.slice(2);
  require("node:fs").appendFileSync(process.env.RUNNER_TEMP + "/calls", JSON.stringify(args) + "\\n");
  const [program, ...first] = ${JSON.stringify(tfgateCommand())};
  process.exit(require("node:child_process").spawnSync(program, [...first, ...args], { stdio: "inherit" }).status);`;

async function runAction(inputs, files = {}) {
  const realXargs = (await run("sh", ["-c", "command -v xargs"])).stdout.trim();
  const runner = folderWith({
    [join("pkg", "bin", "tfgate.js")]: launcher(),
    "bin/make": "#!/bin/sh\n",
    "bin/npm": '#!/bin/sh\nfor last; do :; done\necho "$last"\nexit 9\n',
    // BSD's, as on macOS, runs nothing when its input is empty.
    "bin/xargs": `#!/bin/sh\nexec ${realXargs} -r "$@"\n`,
  });
  for (const name of ["make", "npm", "xargs"]) chmodSync(join(runner, "bin", name), 0o755);
  const env = {
    PATH: `${runner}/bin:${process.env.PATH}`,
    RUNNER_TEMP: runner,
    GITHUB_ACTION_PATH: runner,
    GITHUB_OUTPUT: join(runner, "output"),
    GITHUB_STEP_SUMMARY: join(runner, "summary"),
    INPUT_ARGS: "",
    INPUT_FETCH: "false",
    INPUT_PACKAGE: "",
    INPUT_WORKING_DIRECTORY: ".",
    ...inputs,
  };
  const cwd = folderWith({ "main.tf": 'variable "a" {\n  default = 1\n}\n', ...files });
  const result = await run(join(root, "scripts/github-action"), [], { cwd, env });
  const calls = () => readFileSync(join(runner, "calls"), "utf8").trim().split("\n").map(JSON.parse);
  return { ...result, cwd, calls };
}

test("it checks with no arguments", async () => {
  const { status, stderr, calls } = await runAction({});
  assert.equal(status, 0, stderr);
  assert.deepEqual(calls()[0].slice(0, 2), ["check", "--format"]);
});

test("it fetches with no arguments", async () => {
  const { status, stderr, calls } = await runAction({ INPUT_FETCH: "true", TFGATE_CACHE: folderWith() });
  assert.equal(status, 0, stderr);
  assert.deepEqual(calls()[0], ["fetch"]);
});

test("quotes group words, and nothing is expanded", async () => {
  const { calls } = await runAction({ INPUT_ARGS: `"my vars.tfvars"\n--var 'a=$HOME *'` }, { "my vars.tfvars": "" });
  assert.deepEqual(calls()[0].slice(0, 4), ["check", "my vars.tfvars", "--var", "a=$HOME *"]);
});

test("npm is given a package's absolute path", async () => {
  const { stdout, cwd } = await runAction({ INPUT_PACKAGE: "tools/tfgate.tgz" });
  assert.equal(stdout, `file:${cwd}/tools/tfgate.tgz\n`);
});
