// Times and weighs contenders, and holds them to their targets.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cleanEnv, folderWith, root } from "../tests/support/run.js";
import { install } from "./tools.js";

export const isWanted = (name) => !process.env.WITHOUT?.split(",").includes(name);

install("time");

/** The command under GNU time, and how to learn its peak resident memory once it has ended. */
export function weighed(command) {
  const file = join(folderWith(), "kilobytes");
  return {
    command: ["time", "--quiet", "--format=%M", `--output=${file}`, ...command],
    megabytes: () => (Number(readFileSync(file, "utf8")) * 1024) / 1e6,
  };
}

function runToEnd({ command: [program, ...args], cwd = root, env }) {
  return spawnSync(program, args, { cwd, env: { ...cleanEnv, ...env }, maxBuffer: Infinity });
}

/** Milliseconds that its act takes, by default a process from start to end. Throws unless the answer was right. */
export async function timeOnce(contender) {
  const { name, before, act = runToEnd, verify } = contender;
  await before?.();
  const start = performance.now();
  const ended = await act(contender);
  const milliseconds = performance.now() - start;
  try {
    verify(act === runToEnd ? { status: ended.status, stdout: String(ended.stdout) } : ended);
  } catch (cause) {
    throw new Error(`${name} gave a wrong answer: ${ended?.error ?? ended?.stderr ?? ""}`, { cause });
  }
  return milliseconds;
}

/** The time and, for a process, the memory of one run. */
export async function weighOnce(contender) {
  const { command, megabytes } = contender.command ? weighed(contender.command) : {};
  return { time: await timeOnce({ ...contender, command }), memory: megabytes?.() };
}

/**
 * The first round verifies, weighs and warms the caches. Its time counts only for a contender that has no other run.
 * Then contenders take turns, so that a busy moment slows them all.
 */
async function measure(contenders, rounds) {
  const rows = [];
  for (const contender of contenders) rows.push({ contender, first: await weighOnce(contender), later: [] });
  for (let round = 0; round < rounds; round++) {
    for (const { contender, later } of rows) if (!contender.isSlow) later.push(await timeOnce(contender));
  }
  return rows.map(({ contender: { name }, first, later }) => {
    const times = later.length > 0 ? later.sort((a, b) => a - b) : [first.time];
    return { name, times, time: times[times.length >> 1], memory: first.memory };
  });
}

export const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

/** A miss also fails the run. */
function verdict(isMet) {
  if (!isMet) process.exitCode = 1;
  return isMet ? "met" : "MISSED";
}

function printTarget({ atLeast, ...target }, rows) {
  const [[quantity, names]] = Object.entries(target);
  const [above, below] = names.map((name) => rows.find((row) => row.name === name)?.[quantity]);
  const ratio = above / below;
  const outcome = ratio ? `${ratio.toFixed(2)}, ${verdict(ratio >= atLeast)}` : "not measured";
  console.log(`- ${quantity} of ${names.join(" ÷ ")}, at least ${atLeast}: ${outcome}`);
}

/** Prints a Markdown table, and then each target. */
export async function compare({ title, runs = 11, contenders, targets }) {
  console.log(`\n${title}\n`);
  const present = contenders.filter(({ name }) => isWanted(name));
  const rows = await measure(present, Number(process.env.RUNS ?? runs));
  console.log("| Program | Runs | Median, ms | Range, ms | Peak, MB |\n|---|--:|--:|--:|--:|");
  for (const { name, times, time, memory } of rows) {
    const range = `${times[0].toFixed(0)} to ${times.at(-1).toFixed(0)}`;
    printRow([name, times.length, time.toFixed(time < 100 ? 1 : 0), range, memory?.toFixed(0)]);
  }
  console.log();
  for (const target of targets) printTarget(target, rows);
}
