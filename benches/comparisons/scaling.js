import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { folderWith } from "../../tests/support/run.js";
import { isWanted, printRow, verdict } from "../measure.js";
import { CASES } from "../scaling/cases.js";
import { INTERFACES } from "../scaling/interfaces.js";

/** Linear work grows 10 times and quadratic work 100. Sorting, caches and the noise of one run take the rest. */
const MOST_GROWTH = 15;

const interfaces = Object.entries(INTERFACES).filter(([name]) => isWanted(name));
const cases = Object.entries(CASES).filter(([title]) => new RegExp(process.env.CASES ?? "").test(title));

async function throughEach(title, task, n) {
  const cwd = folderWith(task.files(n));
  function verify(text) {
    for (const words of task.says(n)) assert.ok(text.includes(words), `no "${words}" in ${text.slice(-1000)}`);
    assert.ok(!text.includes("CANARY"), "it shows a secret");
  }
  const costs = [];
  for (const [name, run] of interfaces) costs.push(await run(task, { name: `${title} (${name})`, cwd, verify }));
  rmSync(cwd, { recursive: true });
  return costs;
}

let steepest = { growth: 0 };

function cell(small, large, where) {
  const parts = Object.entries({ time: "ms", memory: "MB" }).filter(([quantity]) => large?.[quantity]);
  const written = parts.map(([quantity, unit]) => {
    const growth = large[quantity] / small[quantity];
    if (growth > steepest.growth) steepest = { growth, where };
    return `${large[quantity].toFixed(0)} ${unit} ×${growth.toFixed(1)}`;
  });
  return written.join(", ");
}

console.log("\nOne run at each size. After × is the growth from a tenth of that size.\n");
printRow(["Case", "Size", ...interfaces.map(([name]) => name)]);
printRow(["---", "--:", ...interfaces.map(() => "--:")]);
for (const [title, task] of cases) {
  const [small, large] = [await throughEach(title, task, task.size / 10), await throughEach(title, task, task.size)];
  printRow([title, task.size, ...interfaces.map(([name], at) => cell(small[at], large[at], `${title}; ${name}`))]);
}
const { growth, where } = steepest;
console.log(
  `\n- steepest growth (${where}), at most ${MOST_GROWTH}: ${growth.toFixed(1)}, ${verdict(growth <= MOST_GROWTH)}`,
);
