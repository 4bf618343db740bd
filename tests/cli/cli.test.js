// The command line as a person or a script meets it.

import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { describe, test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { tfgateCommand } from "../support/builds.js";
import { describeWasm } from "../support/needs-wasm.js";
import { folderWith, native, run, tfgate } from "../support/run.js";

const cwd = folderWith({
  "main.tf": `variable "size" {
  type = number
  validation {
    condition     = var.size < 3
    error_message = "Two at most."
  }
}

resource "terraform_data" "node" {
  count = var.size
  input = "node-\${count.index}"
}

output "first" {
  value = terraform_data.node[0].id
}
`,
  "good.tfvars": "size = 2\n",
  "bad.tfvars": "size = 3\n",
  "empty/notes.txt": "",
});
const here = (...args) => tfgate(args, { cwd });

describe("check", () => {
  test("exits 0 and says what it checked", async () => {
    const stdout = "no errors; 1 variable and 2 resources checked\n";
    assert.deepEqual(await here("check", "good.tfvars"), { status: 0, stdout, stderr: "" });
  });

  test("exits 1 and shows the line to edit, then the rule", async () => {
    const stdout = `error[terraform/validation]: Two at most.
 --> bad.tfvars:1:8
  |
1 | size = 3
  |        ^ var.size
 ::: main.tf:4:21
  |
4 |     condition     = var.size < 3
  |                     ------------ fails this condition

1 error; 1 variable and 1 resource checked
`;
    assert.deepEqual(await here("check", "bad.tfvars"), { status: 1, stdout, stderr: "" });
  });

  test("exits 1 if any of several paths blocks", async () => {
    const { status, stdout } = await here("check", "bad.tfvars", "good.tfvars", "--format", "json");
    assert.deepEqual([status, JSON.parse(stdout).verdict], [1, "fail"]);
  });

  test("takes a variables file from elsewhere with --module", async () => {
    const elsewhere = folderWith({ "prod.tfvars": "size = 3\n" });
    const { status, stdout } = await tfgate(["check", "prod.tfvars", "--module", cwd], { cwd: elsewhere });
    assert.equal(status, 1);
    assert.match(stdout, /Two at most\.\n *--> prod\.tfvars:1:8\n/);
  });
});

describe("exit status 2 comes with its cause on standard error, and no report", () => {
  for (const [args, cause] of [
    [[], /Usage: tfgate/],
    [["chek"], /'check'/],
    [["validate"], /run tfgate check/],
    [["-chdir=a", "check"], /name the folder as the path/],
    [["check", "good.tfvar"], /did you mean "good.tfvars"/],
    [["check", "good"], /--env good/],
    [["check", "--frmat", "json"], /'--format'/],
    [["check", "--var", "size"], /NAME=VALUE/],
    [["check", "missing"], /cannot read missing: no such file/],
    [["check", "good.tfvars", "missing"], /cannot read missing/],
    [["check", "--format", "json", "--var-file", "missing.tfvars"], /cannot read missing\.tfvars/],
    [["check", "empty"], /no Terraform files in empty/],
    [["check", "-"], /^error: .*empty/],
    [["preview", "empty"], /no Terraform files in empty/],
    [["eval"], /<EXPR>/],
  ]) {
    test(["tfgate", ...args].join(" "), async () => {
      const { status, stdout, stderr } = await here(...args);
      assert.deepEqual({ status, stdout }, { status: 2, stdout: "" });
      assert.match(stderr, cause);
    });
  }
});

test("help that was asked for goes to standard output", async () => {
  const { status, stdout, stderr } = await here("--help");
  assert.deepEqual({ status, stderr }, { status: 0, stderr: "" });
  assert.match(stdout, /check.*preview.*eval.*Exit status/s);
});

describe("options take one dash or two, and the last value wins", () => {
  for (const [options, size] of [
    ["-var-file=good.tfvars", 2],
    ["-var-file good.tfvars", 2],
    ["-var size=1", 1],
    ["--var-file good.tfvars -var=size=1", 1],
    ["--var size=1 -var-file good.tfvars", 2],
  ]) {
    test(options, async () => {
      const answer = await here("eval", "--module", ".", ...options.split(" "), "var.size");
      assert.deepEqual(answer, { status: 0, stdout: `${size}\n`, stderr: "" });
    });
  }
});

describe("preview", () => {
  test("shows variables, instances and outputs", async () => {
    const stdout = `Variables
  size = 2

Resources
  terraform_data.node[0]
      input = "node-0"
  terraform_data.node[1]
      input = "node-1"

Outputs
  first = (known after apply)  # terraform_data.node[0].id

2 resources
     2  terraform_data
`;
    assert.deepEqual(await here("preview", "good.tfvars"), { status: 0, stdout, stderr: "" });
  });

  test("keeps errors out of its JSON", async () => {
    const { status, stdout, stderr } = await here("preview", "bad.tfvars", "--format", "json");
    assert.equal(status, 1);
    assert.ok("size" in JSON.parse(stdout).variables);
    assert.match(stderr, /Two at most\./);
  });
});

describe("eval", () => {
  test("prints each value as Terraform would write it", async () => {
    const answer = await here("eval", 'cidrsubnet("10.0.0.0/16", 8, 2)', "-1", "timestamp()", 'sensitive("a")');
    const stdout = '"10.0.2.0/24"\n-1\n(known after apply)\n(sensitive)\n';
    assert.deepEqual(answer, { status: 0, stdout, stderr: "" });
  });

  test("takes the working folder's module when it is given values", async () => {
    assert.equal((await here("eval", "var.size", "--var", "size=2")).stdout, "2\n");
  });

  test("goes on after an error, which goes to standard error", async () => {
    const { status, stdout, stderr } = await here("eval", "1 + 1", "upper()", "3");
    assert.deepEqual({ status, stdout }, { status: 1, stdout: "2\n3\n" });
    assert.match(stderr, /^error: .*upper.*\n$/);
  });

  test("gives one line of JSON for each expression, errors included", async () => {
    const { status, stdout, stderr } = await here("eval", "--format", "json", "upper()", "1e21 + 1");
    assert.deepEqual({ status, stderr }, { status: 1, stderr: "" });
    assert.match(stdout, /^\{"error":".+"\}\n\{"value":1000000000000000000001,"type":"number","sensitive":false\}\n$/);
  });
});

describe("on a terminal", { skip: process.platform !== "linux" && "needs the `script` of util-linux" }, () => {
  async function onTerminal(options, env) {
    const command = `"${tfgateCommand().join('" "')}" check bad.tfvars ${options}`;
    const settings = { cwd, env: { SHELL: "/bin/sh", ...env } };
    const { stdout } = await run("script", ["--quiet", "--command", command, "/dev/null"], settings);
    return stdout.replaceAll("\r\n", "\n");
  }

  test("the same report is in colour", async () => {
    const [coloured, piped] = await Promise.all([onTerminal(""), here("check", "bad.tfvars")]);
    assert.notEqual(coloured, piped.stdout);
    assert.equal(stripVTControlCharacters(coloured), piped.stdout);
  });

  test("NO_COLOR turns colour off, unless it is empty", async () => {
    const { stdout: plain } = await here("check", "bad.tfvars");
    assert.equal(await onTerminal("", { NO_COLOR: "1" }), plain);
    assert.equal(await onTerminal("", { NO_COLOR: "" }), await onTerminal(""));
  });

  test("so does -no-color", async () => {
    assert.equal(await onTerminal("-no-color"), (await here("check", "bad.tfvars")).stdout);
  });

  test("progress goes to standard error, and is erased", async () => {
    const shown = await onTerminal("good.tfvars >/dev/null", { TERM: "xterm" });
    assert.deepEqual(shown.split("\r\u001b[K").filter(Boolean), ["checking 1 of 2", "checking 2 of 2"]);
    assert.ok(shown.endsWith("[K"));
    assert.doesNotMatch(await onTerminal("good.tfvars 2>/dev/null", { TERM: "xterm" }), /checking/);
  });

  test("JSON stays plain", async () => {
    assert.equal(JSON.parse(await onTerminal("--format json")).verdict, "fail");
  });
});

describeWasm("the native binary gives the same bytes as the WebAssembly", () => {
  for (const args of [
    ["check", "examples/rke2/faulty.tfvars"],
    ["check", "examples/rke2/faulty.tfvars", "--format", "json"],
    ["check", "examples/rke2/plan.json"],
    ["check", "examples/missing"],
    ["preview", "examples/rke2/good.tfvars"],
    ["preview", "examples/rke2/good.tfvars", "--format", "json"],
    ["eval", "1 / 3", "pow(2, 0.5)", "log(10, 3)", 'toset(["é", "b", 1])', "element([1], 4294967297)", "nope("],
    ["--help"],
  ]) {
    test(args.join(" "), async () => assert.deepEqual(await native(args), await tfgate(args)));
  }
});

test("eval answers the other expressions when one reaches a limit", async () => {
  const { status, stdout, stderr } = await tfgate([
    "eval",
    "--format",
    "json",
    "1",
    'try(format("%9999999999d", 1), 0)',
    "2",
  ]);
  const results = stdout.trim().split("\n").map(JSON.parse);
  assert.deepEqual([status, ...results.map(({ value }) => value)], [2, 1, undefined, 2]);
  assert.match(results[1].error, /past the limit/);
  assert.match(stderr, /expression 2/);
});

test("a folder that cannot be listed may hold settings", { skip: !process.getuid?.() }, async () => {
  const top = folderWith({ ".git/HEAD": "", "tfgate.hcl": "version = 1\n", "app/main.tf": "" });
  chmodSync(top, 0o311);
  const { status, stderr } = await tfgate(["check"], { cwd: `${top}/app` }).finally(() => chmodSync(top, 0o755));
  assert.equal(status, 2);
  assert.match(stderr, /cannot look for tfgate.hcl/);
});
