// Work grows no faster than its input: each item of a large input takes about as many steps as one of a small input.
// count-steps.js says what a step is. `make bench ONLY=scaling` times the same cases.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { CASES, commandLine, verifyAnswer } from "../../benches/scaling/cases.js";
import { Editor } from "../support/editor.js";
import { wasmTest as test } from "../support/needs-wasm.js";
import { folderWith, run } from "../support/run.js";
import { counted } from "./count-steps.js";

/** The steps at the first size are taken from those at the others, which leaves out the cost of starting. */
const [TINY, SMALL, LARGE] = [100, 400, 3200];

/** Linear work gives 1, and quadratic work 6.6. The margin is for sorting, and for names that have more digits. */
const MOST_GROWTH = 1.15;

async function onCommandLine(task, [program, ...args], cwd) {
  const { stdout } = await run(program, [...args, ...commandLine(task)], { cwd });
  return stdout;
}

async function inLanguageServer(task, command, cwd) {
  const editor = await Editor.start(cwd, { command });
  // The server saves work on messages that arrive together, so each change is given time to be checked.
  const { notify } = editor;
  editor.notify = (...message) => notify(...message).then(() => message[0] === "exit" || editor.diagnostics());
  await editor.diagnostics();
  return task.editor(editor).finally(() => editor.quit());
}

async function stepsAt(size, task, runTask) {
  const cwd = folderWith(task.files(size));
  const { command, steps } = counted();
  verifyAnswer(task, size, await runTask(task, command, cwd));
  rmSync(cwd, { recursive: true });
  return steps();
}

async function assertLinear(t, task, runTask) {
  const toStart = await stepsAt(TINY, task, runTask);
  const forEachItem = async (size) => Math.round(((await stepsAt(size, task, runTask)) - toStart) / (size - TINY));
  const [small, large] = [await forEachItem(SMALL), await forEachItem(LARGE)];
  const figures = `${small} steps for each of ${SMALL} items, and ${large} for each of ${LARGE}`;
  t.diagnostic(figures);
  assert.ok(small > 0 && large <= small * MOST_GROWTH, figures);
}

for (const [title, task] of Object.entries(CASES)) {
  if (task.call) test(`${title}, on the command line`, (t) => assertLinear(t, task, onCommandLine));
  if (task.editor) test(`${title}, in the language server`, (t) => assertLinear(t, task, inLanguageServer));
}
