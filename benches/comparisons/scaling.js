// Times only. Whether work grows as it should is for tests/growth, which counts it.

import { rmSync } from "node:fs";
import { folderWith } from "../../tests/support/run.js";
import { isWanted, printRow } from "../measure.js";
import { CASES, verifyAnswer } from "../scaling/cases.js";
import { INTERFACES } from "../scaling/interfaces.js";

const interfaces = Object.entries(INTERFACES).filter(([name]) => isWanted(name));
const cases = Object.entries(CASES).filter(([title]) => new RegExp(process.env.CASES ?? "").test(title));

async function throughEach(title, task, n) {
  const cwd = folderWith(task.files(n));
  const verify = (text) => verifyAnswer(task, n, text);
  const costs = [];
  for (const [name, run] of interfaces) costs.push(await run(task, { name: `${title} (${name})`, cwd, verify }));
  rmSync(cwd, { recursive: true });
  return costs;
}

function cell(small, large) {
  const parts = Object.entries({ time: "ms", memory: "MB" }).filter(([quantity]) => large?.[quantity]);
  const written = parts.map(([quantity, unit]) => {
    const growth = large[quantity] / small[quantity];
    return `${large[quantity].toFixed(0)} ${unit} ×${growth.toFixed(1)}`;
  });
  return written.join(", ");
}

console.log("\nOne run at each size. After × is the growth from a tenth of that size.\n");
printRow(["Case", "Size", ...interfaces.map(([name]) => name)]);
printRow(["---", "--:", ...interfaces.map(() => "--:")]);
for (const [title, task] of cases) {
  const [small, large] = [await throughEach(title, task, task.size / 10), await throughEach(title, task, task.size)];
  printRow([title, task.size, ...interfaces.map((_, at) => cell(small[at], large[at]))]);
}
