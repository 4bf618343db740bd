// Usage: node benches/run.js [COMPARISON...]
// Runs the scripts of comparisons/, or those named. README.md gives the method, and says how to add one.

import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus, loadavg, totalmem } from "node:os";
import { basename, delimiter, join } from "node:path";
import { root } from "../tests/support/run.js";

const COMPARISONS = join(root, "benches/comparisons");

// Node reads that file at every start, whatever it then runs.
const { NODE_EXTRA_CA_CERTS: _, PATH, ...inherited } = process.env;
const env = { ...inherited, PATH: join(root, ".tools/env/bin") + delimiter + PATH, CHECKPOINT_DISABLE: "1" };

const machine = `${cpus().length} cores of ${cpus()[0].model}, ${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
console.log(`${machine}, load ${loadavg()[0].toFixed(1)}; Node ${process.version}`);

const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : readdirSync(COMPARISONS).map((file) => basename(file, ".js"))) {
  console.log(`\n## ${name}`);
  // Each has a process of its own, since one that has held large inputs is slow to start others.
  const { status } = spawnSync(process.execPath, [join(COMPARISONS, `${name}.js`)], { env, stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
