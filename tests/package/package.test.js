// The npm tarball, installed outside the repository. scripts/test-install tries the slow ways, from git.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { parse } from "yaml";
import { isNative } from "../support/builds.js";
import { MISSPELT_MESSAGE, MISSPELT_MODULE } from "../support/misspelt.js";
import { describeWasm, wasmTest } from "../support/needs-wasm.js";
import { folderWith, root, run } from "../support/run.js";

const read = (...path) => readFileSync(join(...path), "utf8");

async function succeed(program, args, options) {
  const { status, stdout, stderr } = await run(program, args, options);
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

const cwd = folderWith({ "package.json": '{ "type": "module" }' });

/** Packs the package, installs it in `cwd` beside an example, and gives the tarball's name. */
async function install() {
  const tarball = (await succeed(join(root, "scripts/pack"), [cwd])).trim();
  await succeed("npm", ["install", "--offline", "--no-audit", "--no-update-notifier", `./${tarball}`], { cwd });
  cpSync(join(root, "examples/rke2"), join(cwd, "examples/rke2"), { recursive: true });
  return tarball;
}

const tarball = isNative ? undefined : await install();

wasmTest("it brings no dependency and no script", () => {
  assert.deepEqual(readdirSync(join(cwd, "node_modules")).sort(), [".bin", ".package-lock.json", "tfgate"]);
  assert.equal(JSON.parse(read(cwd, "node_modules/tfgate/package.json")).scripts, undefined);
});

wasmTest("an install from git offers the same entry points", () => {
  const offered = (text) => ["name", "version", "bin", "types", "exports", "files"].map((key) => JSON.parse(text)[key]);
  assert.deepEqual(offered(read(root, "package.json").replaceAll("pkg/", "")), offered(read(root, "pkg/package.json")));
});

wasmTest("its command checks the examples", async () => {
  const check = (name) => run("node_modules/.bin/tfgate", ["check", `examples/rke2/${name}`], { cwd });
  const runs = await Promise.all(["good.tfvars", "faulty.tfvars", "plan.json"].map(check));
  assert.deepEqual(
    runs.map(({ status }) => status),
    [0, 1, 0],
  );
});

wasmTest("its command knows the built-in providers", async () => {
  const module = folderWith({ "main.tf": MISSPELT_MODULE });
  const { stdout } = await run(join(cwd, "node_modules/.bin/tfgate"), ["check"], { cwd: module });
  assert.match(stdout, MISSPELT_MESSAGE);
});

/** Compiles a page's first TypeScript program, with these lines after it, and compares its output with its comments. */
async function runProgramOf(page, moreLines) {
  const [, program] = read(root, `docs/${page}.md`).match(/```ts\n(.*?)```/s);
  writeFileSync(join(cwd, `${page}.ts`), program + moreLines);
  const options = ["--strict", "--module", "nodenext", "--target", "es2022"];
  await succeed(join(root, "node_modules/.bin/tsc"), [...options, `${page}.ts`], { cwd });
  const said = Array.from(program.matchAll(/; \/\/ (.*\n)/g), ([, line]) => line).join("");
  assert.notEqual(said, "");
  assert.equal(await succeed(process.execPath, [`${page}.js`], { cwd }), said);
}

wasmTest("the manual's program compiles as strict TypeScript, and prints what its comments say", async () => {
  const mistakes = `
    export function mistakes() {
      // @ts-expect-error
      check({ files: {}, formats: ["yaml"] });
      // @ts-expect-error
      check({ paths: ["."] });
      // @ts-expect-error
      report.findings[0].severity = "fatal";
    }`;
  await runProgramOf("api", mistakes);
});

wasmTest("the manual's embedded language server compiles as strict TypeScript, and gives a diagnostic", async () => {
  const types = `
    export function types({ cwd, env, now, stdoutIsTerminal, readFile, listDir, inspect }: typeof host) {
      server.receive({ cwd, env, now, stdoutIsTerminal, readFile, listDir, inspect }, []);
      // @ts-expect-error
      server.receive({ cwd, env, now, stdoutIsTerminal }, []);
      // @ts-expect-error
      server.receive(host, messages);
    }`;
  await runProgramOf("editors", types);
});

wasmTest("a bundle for browsers runs with nothing of Node's", async () => {
  const contents = `import { evaluate, load } from "tfgate";
    load(bytes).then(() => evaluate({ expressions: ["upper(file(\\"a\\"))"], files: { a: "é" } })).then(resolve, reject);`;
  const settings = { bundle: true, write: false, platform: "browser", format: "iife", logLevel: "error" };
  const { outputFiles } = await build({ stdin: { contents, resolveDir: cwd }, ...settings });
  const bytes = readFileSync(join(cwd, "node_modules/tfgate/wasm/tfgate_bg.wasm"));
  const web = { TextEncoder, TextDecoder, URL, Uint8Array, queueMicrotask };
  const { texts } = await new Promise((resolve, reject) =>
    runInNewContext(outputFiles[0].text, { ...web, bytes, resolve, reject }),
  );
  assert.equal(texts[0], '"É"');
});

describeWasm("the GitHub Action", () => {
  const { inputs, runs } = parse(read(root, "action.yml"));

  /** Runs its step as a runner would. */
  async function action(given) {
    const RUNNER_TEMP = folderWith({ output: "", summary: "" });
    const env = { RUNNER_TEMP, GITHUB_ACTION_PATH: root, npm_config_offline: "true" };
    Object.assign(env, { GITHUB_OUTPUT: `${RUNNER_TEMP}/output`, GITHUB_STEP_SUMMARY: `${RUNNER_TEMP}/summary` });
    for (const [name, value] of Object.entries(runs.steps[0].env)) {
      const [, input] = value.match(/inputs\.(\S+)/);
      env[name] = { package: tarball, ...given }[input] ?? inputs[input].default;
    }
    const result = await run("bash", ["-eo", "pipefail", "-c", runs.steps[0].run], { cwd, env });
    const outputs = Object.fromEntries(
      read(env.GITHUB_OUTPUT)
        .trim()
        .split("\n")
        .map((line) => line.split("=")),
    );
    return { ...result, outputs, summary: read(env.GITHUB_STEP_SUMMARY) };
  }

  test("annotates, sums up and fails, with reports for later steps", async () => {
    const args = "examples/rke2/faulty.tfvars\n--var 'cluster_name=$(two words)'";
    const { status, stdout, outputs, summary } = await action({ args });
    assert.deepEqual([status, outputs.status], [1, "1"]);
    assert.match(stdout, /^::error file=examples\/rke2\/faulty.tfvars,line=8,/m);
    assert.match(summary, /^### tfgate: blocked/);
    assert.equal(read(outputs.markdown), summary);
    assert.ok(JSON.parse(read(outputs.sarif)).runs[0].results.length > 0);
  });

  test("passes good inputs in another folder", async () => {
    const { status, outputs } = await action({ args: "good.tfvars", "working-directory": "examples/rke2" });
    assert.deepEqual([status, outputs.status], [0, "0"]);
  });

  test("knows the built-in providers", async () => {
    const { stdout } = await action({ "working-directory": folderWith({ "main.tf": MISSPELT_MODULE }) });
    assert.match(stdout, MISSPELT_MESSAGE);
  });

  test("fetches first if it is asked to, and stops if that fails", async () => {
    const folder = folderWith({ "main.tf": "" });
    const fetched = await action({ fetch: "true", "working-directory": folder });
    assert.deepEqual([fetched.status, fetched.outputs.status], [0, "0"]);
    assert.match(fetched.stderr, /no remote modules or policies to fetch/);
    const failed = await action({ fetch: "--env none", "working-directory": folder });
    assert.deepEqual([failed.status, failed.outputs], [2, { status: "2" }]);
  });

  test("offers no report when it could not check", async () => {
    const { status, outputs } = await action({ args: "none.tfvars" });
    assert.deepEqual([status, outputs], [2, { status: "2" }]);
  });
});
