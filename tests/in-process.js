// The built WebAssembly with the real Node host, inside the test's own process: thousands of runs, one start-up.

import { readFileSync } from "node:fs";
import { NodeHost } from "../pkg/lib/node-host.js";
import { initSync, run } from "../pkg/wasm/tfgate.js";

initSync({ module: readFileSync(new URL("../pkg/wasm/tfgate_bg.wasm", import.meta.url)) });

/** As `tfgate` of support.js, but `env` is the whole environment, and there is no standard input. */
export async function tfgateInProcess(args, { cwd, env = {} }) {
  const written = { out: [], err: [] };
  const write = (stream, bytes) => void written[stream].push(Buffer.from(bytes));
  const status = await run(Object.assign(new NodeHost(), { cwd, env, stdoutIsTerminal: false, write }), args);
  return { status, stdout: Buffer.concat(written.out).toString(), stderr: Buffer.concat(written.err).toString() };
}
