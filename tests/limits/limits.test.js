// Past a limit, every interface ends quickly and names it. Real use is far from any.

import assert from "node:assert/strict";
import { readFileSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { tfgateCommand } from "../support/builds.js";
import { Editor } from "../support/editor.js";
import { wasmTest } from "../support/needs-wasm.js";
import { policy } from "../support/policy.js";
import { folderWith, root, run } from "../support/run.js";
import { BLOW_UPS, chain, DEPTH, nested, times } from "./blow-ups.js";

const CAPS = "ulimit -d 3500000; ulimit -t 120";

/** Half of V8's usual stack, which is what a browser's worker may have. */
const PROGRAM = tfgateCommand(["--stack-size=480"]);

const capped = (args, cwd) => run("bash", ["-c", `${CAPS}; exec "$@"`, "bash", ...PROGRAM, ...args], { cwd });

async function reaches(limit, args, cwd) {
  const { status, stdout, stderr } = await capped(args, cwd);
  assert.ok((stdout + stderr).includes(`past the limit of ${limit}`), `${status}: ${(stdout + stderr).slice(0, 500)}`);
  assert.equal(status, 2);
}

async function passes(args, files) {
  const { status, stdout, stderr } = await capped(args, folderWith(files));
  assert.equal(status, 0, (stderr + stdout).slice(0, 500));
}

const THING = 'resource_policy "terraform_data" "p"';
const RESOURCE = 'resource "terraform_data" "a" {}\n';
const [NUMBER, NUMBER_FILES] = BLOW_UPS["a huge number"];

describe("limits", { concurrency: 2 }, () => {
  for (const [name, [limit, files]] of Object.entries(BLOW_UPS)) {
    test(name, () => reaches(limit, ["check"], folderWith(files)));
  }

  test("preview, eval and test stop too", async () => {
    const cwd = folderWith({
      ...NUMBER_FILES,
      "a.policy.hcl": policy(THING, "can(1e999999)"),
      "a.policytest.hcl": 'resource "terraform_data" "a" {\nattrs = { a = 1 }\n}\n',
    });
    for (const args of [["preview"], ["eval", "can(1e999999)"], ["eval", "--module", ".", "1"], ["test"]]) {
      await reaches(NUMBER, args, cwd);
    }
  });

  test("a value on the command line", () => {
    const cwd = folderWith({ "main.tf": 'variable "a" { type = any }' });
    return reaches("200 levels", ["check", "--var", `a=${nested(300, "[", "", "]")}`], cwd);
  });

  test("a preview of instances that share one large value", () => {
    const main = 'locals { s = indent(1e6, "\\n") }\nresource "a_b" "c" {\ncount = 200\na = local.s\n}';
    return reaches("128 MiB", ["preview"], folderWith({ "main.tf": main }));
  });

  test("a policy's function that calls itself from deep in an expression", () => {
    const calling = (depth) => `function "f" {\nparams = [a]\nresult = ${nested(depth, "try(", "f(a)", ")")}\n}\n`;
    const files = (depth) => ({ "main.tf": RESOURCE, "a.policy.hcl": calling(depth) + policy(THING, "can(f(1))") });
    return Promise.all([0, 150].map((depth) => reaches(DEPTH, ["check", "--policy", "."], folderWith(files(depth)))));
  });

  test("every kind of depth at once fits the stack", () => {
    const deepest = `jsonencode(yamldecode(yamlencode(toset([jsondecode("${nested(195, "[", "1", "]")}")])))) == regex("${nested(240, "(?:", "a", ")+")}", "a")`;
    const blocks = nested(
      95,
      'dynamic "d" {\nfor_each = [1]\ncontent {\n',
      'a = templatefile("t", { n = 1 })\n',
      "}\n}\n",
    );
    const files = Array.from({ length: 100 }, (_, depth) => [
      `${"a/".repeat(depth)}main.tofu`,
      depth < 99 ? 'module "a" { source = "./a" }' : `resource "a_b" "c" {\n${blocks}}`,
    ]);
    const within = (inner) => `\${${nested(190, "try(", inner, ")")}}`;
    return passes(["preview"], {
      ...Object.fromEntries(files),
      t: within('templatefile("u", {})'),
      u: within(deepest),
    });
  });

  test("circles of links stop modules, and are searched once for policies", async () => {
    const linked = (main) => {
      const cwd = folderWith({ "main.tf": main, "a.policy.hcl": policy(THING, "true") });
      for (const name of ["a", "b"]) symlinkSync(".", join(cwd, name));
      return cwd;
    };
    const calls = 'module "a" { source = "./a" }\nmodule "b" { source = "./b" }';
    await reaches("100 levels of modules", ["check"], linked(calls));
    await reaches("2 turns round a circle of links", ["check"], linked('locals { all = fileset("a/a/a", "*") }'));
    assert.match((await capped(["check", "--policy", "."], linked(RESOURCE))).stdout, /\b1 policy/);
  });

  test("policies in folders that are too deep", () =>
    reaches("32 levels of folders", ["check", "--policy", "."], folderWith({ [`${"a/".repeat(40)}b`]: "" })));

  test("a plan that is too large, or has no end", async () => {
    const cwd = folderWith({ "plan.json": "" });
    truncateSync(join(cwd, "plan.json"), 2 ** 32 + 1);
    for (const plan of ["plan.json", "/dev/zero"]) await reaches("1536 MiB for a plan", ["check", plan], cwd);
  });

  test("long chains of operators, steps and locals are no depth", () =>
    passes(["check"], {
      "main.tf": `${chain(20000, "0", (last) => `${last} + 1`)}resource "a_b" "c" {}
        output "a" { value = [${"1 + ".repeat(1e5)}1, a_b.c${".d".repeat(1e4)}] }`,
    }));

  test("10,000 instances and 100,000 keys are within them", () =>
    passes(["check", "--policy", "."], {
      "terraform.tfvars": `all = {\n${times(1e5, (index) => `k${index} = { size = ${index} }`)}\n}`,
      "main.tf": `variable "all" { type = map(object({ size = number, zone = optional(string, "a") })) }
        locals { names = slice(keys(var.all), 0, 10000) }
        resource "terraform_data" "a" {
          count = length(local.names)
          input = [lookup(var.all, element(local.names, count.index)), length(var.all)]
        }`,
      "a.policy.hcl": policy(THING, 'attrs.input[0].zone == "a"'),
    }));

  test("an archive may be of any size, and every instance may hash it", () =>
    passes(["check"], {
      "large.zip": Buffer.alloc(65 << 20),
      "small.zip": Buffer.alloc(1 << 20),
      "main.tf": `resource "a_b" "c" {
        count = fileexists("large.zip") ? 2500 : -1
        a = [filebase64sha256("large.zip"), filemd5("small.zip")]
      }`,
    }));

  test("a pattern may match 50,000 times in one text", () =>
    passes(["check"], {
      "a.json": '"a b": 1, '.repeat(17000),
      "main.tf": String.raw`resource "a_b" "c" {
        count = length(replace(file("a.json"), "/(\".*?\")|\\s/", "$1")) == 8 * 17000 ? 1 : -1
      }`,
    }));

  wasmTest("the API throws, and goes on working", async () => {
    const { check } = await import("tfgate");
    await assert.rejects(check({ files: NUMBER_FILES }), { kind: "could-not-check", message: new RegExp(NUMBER) });
    assert.equal((await check({ files: { "main.tf": RESOURCE } })).verdict, "pass");
  });

  test("the language server shows a diagnostic, and goes on working", async () => {
    const editor = await Editor.start(folderWith({ "main.tf": "" }));
    for (const name of ["a large pattern on a long text", "doubling what is shared", "deep brackets"]) {
      const [limit, files] = BLOW_UPS[name];
      await editor.show("main.tf", files["main.tf"]);
      assert.match((await editor.diagnostics())[0].message, new RegExp(limit));
      await editor.show("main.tf", RESOURCE);
      assert.deepEqual(await editor.diagnostics(), []);
    }
    assert.equal(await editor.quit(), 0);
  });
});

test("docs/limits.md gives every limit and cap as the code has it", () => {
  const read = (file) => readFileSync(join(root, file), "utf8");
  const values = {};
  const declared = (text) =>
    [...text.matchAll(/^pub const (\w+): \w+ = (.*);$/gm)].map(([, name, formula]) => [name, formula]);
  const [limits, caps] = read("src/limits.rs").split("// Caps.").map(declared);
  const computed = (name) => {
    const formula = [...limits, ...caps].find(([known]) => known === name)[1];
    values[name] ??= new Function(`return ${formula.replace(/[A-Z][A-Z_]+/g, computed)}`)();
    return values[name];
  };
  const listed = (text) =>
    [...text.matchAll(/^\| ([\d,]+)( MiB)?.*\| `(\w+)` \|$/gm)].map(([, digits, isMebibytes, name]) => [
      name,
      digits.replaceAll(",", "") * (isMebibytes ? 2 ** 20 : 1),
    ]);
  assert.deepEqual(
    read("docs/limits.md").split("## Caps").map(listed).map(Object.fromEntries),
    [limits, caps].map((all) => Object.fromEntries(all.map(([name]) => [name, computed(name)]))),
  );
});
