// The built WebAssembly with the real Node host, inside the test's own process: thousands of runs, one start-up.

import { readFileSync } from "node:fs";
import { NodeHost } from "../../pkg/lib/node-host.js";
import { initSync, LanguageServer, run } from "../../pkg/wasm/tfgate.js";

initSync({ module: readFileSync(new URL("../../pkg/wasm/tfgate_bg.wasm", import.meta.url)) });

/** As `tfgate` of run.js, but `env` is the whole environment. */
export async function tfgateInProcess(args, { cwd, env = {}, stdin = "" }) {
  const written = { out: [], err: [] };
  const write = (stream, bytes) => void written[stream].push(Buffer.from(bytes));
  const readStdin = () => Buffer.from(stdin);
  const terminals = { stdoutIsTerminal: false, stderrIsTerminal: false };
  const status = await run(Object.assign(new NodeHost(), { cwd, env, write, readStdin }, terminals), args);
  return { status, stdout: Buffer.concat(written.out).toString(), stderr: Buffer.concat(written.err).toString() };
}

/** All that a new language server sends back for these messages, in JSON. */
export async function serveInProcess(messages, { cwd, env = {} }) {
  const server = new LanguageServer();
  const texts = messages.map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }));
  return server.receive(Object.assign(new NodeHost(), { cwd, env }), texts).finally(() => server.free());
}
