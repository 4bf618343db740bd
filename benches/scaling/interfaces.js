// The ways in. Each runs a case in a folder, and gives `{ time, memory }`, or nothing if it lacks that feature.

import { join } from "node:path";
import { Editor } from "../../tests/support/editor.js";
import { openPlayground } from "../../tests/support/playground.js";
import { root } from "../../tests/support/run.js";
import { timeOnce, weighed, weighOnce } from "../measure.js";
import { nativeCommand, node, npmCommand, npmPackage } from "../tools.js";
import { commandLine } from "./cases.js";

const asProcess =
  (commandFor) =>
  (task, { verify, ...contender }) =>
    task.call && weighOnce({ ...contender, command: commandFor(task), verify: ({ stdout }) => verify(stdout) });

/** In a server that has started, and has yet to read a file. */
async function inLanguageServer(task, contender) {
  if (!task.editor) return;
  const { command, megabytes } = weighed(npmCommand);
  const editor = await Editor.start(contender.cwd, { command });
  const time = await timeOnce({ ...contender, act: () => task.editor(editor) }).finally(() => editor.quit());
  return { time, memory: megabytes() };
}

/** From dropping the folder on a page that has loaded. */
async function inPlayground(task, contender) {
  if (!task.page) return;
  const endings = [];
  try {
    const page = await openPlayground({ after: (ending) => endings.push(ending) });
    const act = async () => {
      await page.dropPaths(contender.cwd);
      await page.settled();
      return task.page(page, task.request);
    };
    return { time: await timeOnce({ ...contender, act }) };
  } finally {
    for (const end of endings) await end();
  }
}

const CALL_API = join(root, "benches/scaling/call-api.js");

export const INTERFACES = {
  npm: asProcess((task) => [...npmCommand, ...commandLine(task)]),
  native: asProcess((task) => [...nativeCommand, ...commandLine(task)]),
  API: asProcess(({ call, request }) => [node, CALL_API, npmPackage, call, JSON.stringify(request)]),
  "language server": inLanguageServer,
  playground: inPlayground,
};
