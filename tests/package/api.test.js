// The JavaScript API, on the built WebAssembly.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { isNative } from "../support/builds.js";
import { describeWasm, wasmTest } from "../support/needs-wasm.js";
import { cleanEnv, folderWith, root, tfgate } from "../support/run.js";

const { check, deploy, destroy, evaluate, load, memoryHost, nodeHost, preview, TfgateError, testPolicies } = isNative
  ? {}
  : await import("tfgate");

const files = {
  "main.tf": `variable "password" { default = "CANARY-api-password" }
variable "size" {
  type = number
  validation {
    condition     = var.size < 3
    error_message = "Two at most, \${var.password}."
  }
}
resource "terraform_data" "a" { input = var.size }`,
  "./envs/good.tfvars": new TextEncoder().encode("size = 2\r\n"),
  "envs\\bad.tfvars": "\r\nsize = 3\r\n",
};
const good = { files, varFiles: ["envs/good.tfvars"] };

describeWasm("check", () => {
  test("points at the line, with no secret in any part of the answer", async () => {
    const answer = await check({ files, paths: ["envs/bad.tfvars"], module: ".", formats: ["sarif", "text"] });
    const { rule, file, line } = answer.findings.find(({ severity }) => severity === "error");
    assert.deepEqual([answer.verdict, rule, file, line], ["fail", "terraform/validation", "envs/bad.tfvars", 2]);
    assert.deepEqual(Object.keys(answer.rendered).sort(), ["sarif", "text"]);
    assert.doesNotMatch(JSON.stringify(answer), /CANARY/);
  });

  test("gives the command line's report on the Node host", async () => {
    const { stdout } = await tfgate(["check", "faulty.tfvars", "--format", "json"], {
      cwd: join(root, "examples/rke2"),
    });
    const host = nodeHost({ cwd: join(root, "examples/rke2"), env: {} });
    assert.deepEqual(await check({ host, paths: ["faulty.tfvars"] }), { ...JSON.parse(stdout), rendered: {} });
  });

  test("takes a host whose answers come later, in calls that overlap", async () => {
    const verdictOn = async (size) => {
      const host = memoryHost(files, { env: { TF_VAR_size: `${size}` } });
      const readFile = (path) => new Promise((done) => setTimeout(done, 1)).then(() => host.readFile(path));
      return (await check({ host: { ...host, readFile }, paths: ["main.tf"] })).verdict;
    };
    assert.deepEqual(await Promise.all([1, 3, 2, 4].map(verdictOn)), ["pass", "fail", "pass", "fail"]);
  });

  for (const [mistake, request, message] of [
    ["a missing file", { paths: ["none.tfvars"] }, /none.tfvars: no such file/],
    ["a path with nothing to check", { files: { "notes.txt": "" } }, /no Terraform files/],
    ["a folder with no policy", { files: { "main.tf": "", "p/a.txt": "" }, policies: ["p"] }, /no \*.policy.hcl files/],
    ["a broken policy", { files: { "main.tf": "", "a.policy.hcl": "{" }, policies: ["."] }, /a.policy.hcl:1:1/],
    ["half a plan", { files: { "plan.json": '{"format_version":' }, paths: ["plan.json"] }, /cannot check plan.json/],
    ["an unknown option", { policy: ["policies"] }, /unknown field `policy`/],
    ["an option of the wrong type", { vars: "password=CANARY-api-password" }, /^(?!.*CANARY).*expected a map/],
    ["both files and a host", { host: memoryHost({}) }, /not both/],
  ]) {
    test(`throws on ${mistake}`, () =>
      assert.rejects(check({ files, ...request }), { kind: "could-not-check", message }));
  }
});

wasmTest("no call passes when it has nothing to work on", async () => {
  const files = { "notes.txt": "" };
  for (const call of [
    () => preview({ files }),
    () => testPolicies({ files }),
    () => evaluate({ files, module: ".", expressions: ["1"] }),
  ]) {
    await assert.rejects(call, { kind: "could-not-check" });
  }
});

wasmTest("preview gives values, where vars win over varFiles", async () => {
  const { resources, variables, text, report } = await preview({ ...good, vars: { size: "1" } });
  assert.equal(resources["terraform_data.a"].input.value, 1);
  assert.equal(variables.password.value, "(sensitive)");
  assert.match(text, /^1 resource$/m);
  assert.equal(report.verdict, "pass");
});

wasmTest("evaluate goes on after an error, and its texts keep every digit", async () => {
  const { results, texts } = await evaluate({ expressions: ["nope(", "9007199254740992 + 1"] });
  assert.deepEqual([typeof results[0].error, results[1].type, texts[1]], ["string", "number", "9007199254740993"]);
  assert.equal((await evaluate({ ...good, module: ".", expressions: ["var.size * 2"] })).results[0].value, 4);
});

wasmTest("testPolicies gives the score", async () => {
  const { verdict, summary } = await testPolicies({ host: nodeHost({ cwd: root }), paths: ["examples/policies"] });
  assert.deepEqual([verdict, summary.tests.failed, summary.tests.passed > 0], ["pass", 0, true]);
});

wasmTest("deploy and destroy run Terraform, and tell of each step", async () => {
  const cwd = folderWith();
  cpSync(join(root, "examples/deploy"), cwd, { recursive: true });
  const host = nodeHost({ cwd, env: { ...cleanEnv, CHECKPOINT_DISABLE: "1" } });
  const [request, events] = [{ host, file: "staging.tfvars", autoApprove: true }, []];
  const answer = await deploy({ ...request, onEvent: (event) => events.push(event) });
  assert.deepEqual(answer, { outcome: "deployed", status: 0 }, JSON.stringify(events.at(-1)));
  assert.ok(events.some(({ step, report }) => step === "check_plan" && report?.verdict === "pass"));
  assert.equal((await destroy(request)).outcome, "destroyed");
});

describeWasm("the next call works after", () => {
  // The smallest module whose one function, `f`, is the instruction `unreachable`.
  const bytes = Buffer.from("0061736d0100000001040160000003020100070501016600000a05010300000b", "hex");
  for (const [fault, readFile] of Object.entries({
    "a trap": new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports.f,
    "a stack overflow": function again() {
      again();
    },
    "a host's rejection": async () => {
      throw new TypeError("broken");
    },
  })) {
    test(fault, async () => {
      const failed = check({ host: { ...memoryHost(files), readFile } });
      await assert.rejects(failed, (error) => error instanceof TfgateError && error.kind === "internal");
      assert.equal((await check(good)).verdict, "pass");
    });
  }
});

wasmTest("load takes bytes, a module, a URL or a path, and a failure is not final", async () => {
  const path = join(root, "pkg/wasm/tfgate_bg.wasm");
  const sum = async () => (await evaluate({ expressions: ["1 + 1"] })).texts[0];
  const [bytes, url] = [readFileSync(path), new URL(import.meta.resolve("tfgate/tfgate.wasm"))];
  for (const source of [bytes, await WebAssembly.compile(bytes), url, path]) {
    await load(source);
    assert.equal(await sum(), "2");
  }
  await assert.rejects(load(new Uint8Array(8)), /cannot load the WebAssembly/);
  assert.equal(await sum(), "2");
});
