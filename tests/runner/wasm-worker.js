// Runs the built WebAssembly for program.rs. Each line of input is a request in JSON, and gets one line in reply.

import { rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { tfgateInProcess } from "../support/in-process.js";
import { folderWith } from "../support/run.js";

async function answer({ run: { args, files, env }, folder, now }) {
  const cwd = folderWith(files);
  const { status, stdout, stderr } = await tfgateInProcess(args, { cwd, env, now });
  rmSync(cwd, { recursive: true });
  return { status, stdout: stdout.replaceAll(cwd, folder), stderr: stderr.replaceAll(cwd, folder) };
}

for await (const line of createInterface(process.stdin)) {
  try {
    console.log(JSON.stringify({ Ok: await answer(JSON.parse(line)) }));
  } catch (error) {
    console.log(JSON.stringify({ Err: String(error) }));
  }
}
