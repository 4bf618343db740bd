// Usage: [RUNS=11] node benches/run.js [COMPARISON...]
// Runs the files of comparisons/, or those named. docs/performance.md gives the method, and says how to add one.

import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus, loadavg, totalmem } from "node:os";
import { basename } from "node:path";
import { cleanEnv, root } from "../tests/support.js";

const RUNS = Number(process.env.RUNS ?? 11);
const COMPARISONS = new URL("comparisons/", import.meta.url);

// Node reads that file at every start, whatever it then runs.
const { NODE_EXTRA_CA_CERTS: _, ...baseEnv } = cleanEnv;

function runToEnd({ command: [program, ...args], cwd = root, env }) {
  const options = { cwd, env: { ...baseEnv, CHECKPOINT_DISABLE: "1", ...env }, encoding: "utf8", maxBuffer: Infinity };
  return spawnSync(program, args, options);
}

/** Milliseconds that its act takes, by default a process from start to end. Throws unless the answer was right. */
async function timeOnce(contender) {
  const { name, before, act = runToEnd, verify } = contender;
  await before?.();
  const start = performance.now();
  const ended = await act(contender);
  const milliseconds = performance.now() - start;
  try {
    verify(ended);
  } catch (cause) {
    throw new Error(`${name} gave a wrong answer: ${ended.error ?? ended.stderr}`, { cause });
  }
  return milliseconds;
}

/** Contenders take turns, so that a busy moment slows them all. The first round only verifies, and warms the caches. */
async function measure(contenders) {
  const rounds = Array.from({ length: 1 + RUNS }, () => []);
  for (const round of rounds) for (const contender of contenders) round.push(await timeOnce(contender));
  rounds.shift();
  return contenders.map(({ name, target }, index) => {
    const times = rounds.map((round) => round[index]).sort((a, b) => a - b);
    return { name, target, median: times[RUNS >> 1], fastest: times[0], slowest: times.at(-1) };
  });
}

/** Prints a Markdown table, and returns whether every target was met. */
function report(rows) {
  const isMet = ({ median, target = 0 }) => median / rows[0].median >= target;
  console.log(`| Program | Median, ms | Range, ms | Against ${rows[0].name} | Target |\n|---|--:|--:|--:|---|`);
  for (const row of rows) {
    const cells = [
      row.name,
      row.median.toFixed(0),
      `${row.fastest.toFixed(0)} to ${row.slowest.toFixed(0)}`,
      `${(row.median / rows[0].median).toFixed(2)}×`,
      row.target ? `at least ${row.target}×: ${isMet(row) ? "met" : "MISSED"}` : "",
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
  return rows.every(isMet);
}

const machine = `${cpus().length} cores of ${cpus()[0].model}, ${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
console.log(`${machine}, load ${loadavg()[0].toFixed(1)}; Node ${process.version}; ${RUNS} runs each`);

const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : readdirSync(COMPARISONS).map((file) => basename(file, ".js"))) {
  const { prepare } = await import(new URL(`${name}.js`, COMPARISONS));
  for (const { title, contenders, skipped, finish } of [await prepare()].flat()) {
    console.log(`\n${name}: ${skipped ? `skipped; ${skipped}` : `${title}\n`}`);
    if (!skipped && !report(await measure(contenders))) process.exitCode = 1;
    await finish?.();
  }
}
