// Usage: node tests/growth/count-steps.js ARGUMENT...
// Runs tfgate with these arguments, and prints how many steps it took.
//
// A step here is a call of a function, a turn of a loop or a copied byte, anywhere in the WebAssembly. So it covers the
// work that the evaluator's meter does not charge, and it does not depend on the machine or its load.

import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { npmBin } from "../support/builds.js";
import { folderWith, root } from "../support/run.js";

let countingWasm;

/** A copy of the WebAssembly that copies memory in loops, and calls `env.log_execution` at each step. */
function instrument() {
  const copy = join(folderWith(), "counting.wasm");
  const passes = ["--llvm-memory-copy-fill-lowering", "--log-execution=env"];
  execFileSync("wasm-opt", [join(root, "pkg/wasm/tfgate_bg.wasm"), ...passes, "--output", copy]);
  return copy;
}

/** The command that starts tfgate, and how to read its steps once it has ended. */
export function counted() {
  countingWasm ??= instrument();
  const file = join(folderWith(), "steps");
  const variables = [`COUNTING_WASM=${countingWasm}`, `STEPS_FILE=${file}`];
  const counter = join(root, "tests/growth/step-counter.cjs");
  return {
    command: ["env", ...variables, process.execPath, "--require", counter, npmBin()],
    steps: () => Number(readFileSync(file, "utf8")),
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { command, steps } = counted();
  spawnSync(command[0], [...command.slice(1), ...process.argv.slice(2)], { stdio: "inherit" });
  console.error(`${steps()} steps`);
}
