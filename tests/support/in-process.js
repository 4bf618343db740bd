// For thousands of runs: the built WebAssembly with the real Node host, started once in the test's own process.
// With NATIVE=1, each run starts the native binary instead.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { assertPackageIsBuilt, isNative, nativeBin, root } from "./builds.js";
import { run } from "./run.js";

async function loadWasm() {
  assertPackageIsBuilt();
  const { NodeHost } = await import("../../pkg/lib/node-host.js");
  const core = await import("../../pkg/wasm/tfgate.js");
  core.initSync({ module: readFileSync(join(root, "pkg/wasm/tfgate_bg.wasm")) });
  core.readBuiltInWith((name) => readFileSync(join(root, "pkg/providers", name)));
  return { core, NodeHost };
}

const { core, NodeHost } = isNative ? {} : await loadWasm();

/** As `tfgate` of run.js, but `env` is the whole environment. `now` sets the WebAssembly's clock, in seconds. */
export async function tfgateInProcess(args, { cwd, env = {}, stdin = "", now }) {
  if (isNative) return run(nativeBin(), args, { cwd, env, stdin, inherited: {} });

  const written = { out: [], err: [] };
  const write = (stream, bytes) => void written[stream].push(Buffer.from(bytes));
  const readStdin = () => Buffer.from(stdin);
  const terminals = { stdoutIsTerminal: false, stderrIsTerminal: false };
  const host = Object.assign(new NodeHost(), { cwd, env, write, readStdin }, terminals);
  host.now = now ?? host.now;
  const status = await core.run(host, args);
  return { status, stdout: Buffer.concat(written.out).toString(), stderr: Buffer.concat(written.err).toString() };
}

/** All that a new language server sends back for these messages, in JSON. */
export async function serveInProcess(messages, { cwd, env = {} }) {
  const texts = messages.map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }));
  if (isNative) {
    const stdin = texts.map((text) => `Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`).join("");
    const { stdout, stderr } = await tfgateInProcess(["lsp"], { cwd, env, stdin });
    if (stderr) throw new Error(stderr);
    return stdout.split(/Content-Length: \d+\r\n\r\n/).slice(1);
  }
  const server = new core.LanguageServer();
  return server.receive(Object.assign(new NodeHost(), { cwd, env }), texts).finally(() => server.free());
}
