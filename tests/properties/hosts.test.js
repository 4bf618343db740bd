// The native binary and the WebAssembly give the same bytes and the same exit status, for faulty inputs too.

import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { caseFiles, filesOf, isExpression } from "../support/cases.js";
import { generateExpressions } from "../support/generate-expressions.js";
import { tfgateInProcess } from "../support/in-process.js";
import { wasmTest } from "../support/needs-wasm.js";
import { planText } from "../support/policy.js";
import { cases, randomFrom, seed } from "../support/random.js";
import { lines } from "../support/results.js";
import { cleanEnv, folderWith, native, root } from "../support/run.js";

const { chance, below, pick } = randomFrom(seed);
const FORMATS = ["text", "json", "sarif", "junit", "github", "gitlab", "markdown"];
const recorded = caseFiles.flatMap((file) => lines(readFileSync(file, "utf8")).map(JSON.parse));
const some = (share, make) => Array.from({ length: cases(share) }, make);

/** `usize` has 32 bits in WebAssembly, and 64 here. */
const EDGES = ["2147483648", "4294967295", "4294967297", "-4294967297", "9223372036854775807", "1e30", "0.1"];
const withEdge = (text) => text.replace(/\b\d+\b/g, (number) => (chance(0.4) ? pick(EDGES) : number));

function damaged(text) {
  const at = below(text.length);
  return text.slice(0, at) + pick(["", "", '"', "{", "\n", "é😀", "${", "\t"]) + text.slice(at + below(4));
}

async function assertSame(args, cwd, stdin) {
  const [ours, theirs] = await Promise.all([
    tfgateInProcess(args, { cwd, stdin, env: cleanEnv }),
    native(args, { cwd, stdin }),
  ]);
  assert.deepEqual(ours, theirs);
}

wasmTest("on expressions", async () => {
  const expressions = recorded.filter(isExpression).map(({ expr }) => expr);
  const all = [
    ...generateExpressions(seed, cases(0.5)),
    ...some(0.5, () => pick([damaged, withEdge])(pick(expressions))),
  ];
  while (all.length > 0) {
    const batch = all.splice(0, 100).filter((text) => !text.includes("\0"));
    await assertSame(["eval", "--format", pick(["text", "json"]), "--", ...batch], folderWith());
  }
});

wasmTest("on indexes past 32 bits", async () => {
  const expressions = ["[][4294967297]", 'slice(split(",", uuid()), 0, 4294967297)'];
  await assertSame(["eval", ...expressions], folderWith());
});

wasmTest("on modules", async () => {
  const modules = recorded.filter((each) => !isExpression(each));
  for (const each of some(0.04, () => pick(modules))) {
    const files = Object.entries(filesOf(each)).map(([name, text]) => [name, chance(0.2) ? damaged(text) : text]);
    const command = chance(0.7) ? ["check", "--format", pick(FORMATS)] : ["preview"];
    await assertSame([...command, ...(each.args ?? [])], folderWith(Object.fromEntries(files)));
  }
});

wasmTest("on plans", async () => {
  const plans = ["aws-exposed", "aws-joins", "hiding-places", "harvester-bad-enums", "rke2-root-unsafe", "errored"];
  for (const plan of some(0.015, () => planText(pick(plans)))) {
    const args = ["check", "-", "--policy", "examples/policies", "--format", pick(FORMATS)];
    await assertSame(args, root, chance(0.5) ? damaged(plan) : plan);
  }
});

wasmTest("on paths that cannot be used", async () => {
  const cwd = folderWith({ "main.tf": "", "folder/.keep": "" });
  symlinkSync("circle", join(cwd, "circle"));
  for (const path of ["missing/a", "main.tf/a", "circle/a", "long".repeat(100)]) {
    for (const args of [[path], ["--var-file", path], ["--output", `json=${path}/b`]])
      await assertSame(["check", ...args], cwd);
    await assertSame(["eval", `file("${path}")`], cwd);
  }
  await assertSame(["check", "--output", "json=folder"], cwd);
  await assertSame(["eval", 'file("a\\u0000b")'], cwd);
});
