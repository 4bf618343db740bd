// What the command line offers around its reports: help, completions, and choices of format.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run, tfgate } from "../support/run.js";

const [, listed] = (await tfgate(["--help"])).stdout.match(/Commands:\n(.*?)\n\n/s);
const commands = listed.match(/(?<=^ {2})[a-z-]+/gm).filter((name) => name !== "help");

test("every command's help has an example of it", async () => {
  assert.ok(commands.includes("check"));
  for (const command of commands) {
    assert.match((await tfgate([command, "--help"])).stdout, new RegExp(`Examples?:\\n.*tfgate ${command}`, "s"));
  }
});

test("bash completes commands and formats", async () => {
  const { stdout: script } = await tfgate(["completions", "bash"]);
  const complete = async (...words) => {
    const call = `COMP_WORDS=(tfgate "$@"); COMP_CWORD=$#; _tfgate tfgate "\${COMP_WORDS[$#]}" "\${COMP_WORDS[$# - 1]}"`;
    return (await run("bash", ["-s", ...words], { stdin: `${script}\n${call}; echo "\${COMPREPLY[*]}"` })).stdout;
  };
  assert.equal(await complete("prev"), "preview\n");
  assert.equal(await complete("check", "--format", "git"), "github gitlab\n");
});

test("commands refuse the formats that they lack", async () => {
  for (const command of [["preview"], ["eval", "1"]]) {
    const { status, stdout, stderr } = await tfgate([...command, "--format", "sarif"]);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, /possible values: text, json\]/);
  }
});
