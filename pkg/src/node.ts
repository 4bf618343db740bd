// The API in Node, where there are files to read.

import { builtin } from "./builtin.js";
import { loader } from "./core.js";
import type { DeployHost } from "./host.js";
import { NodeHost } from "./node-host.js";

export * from "./index.js";

const download = loader.read;
loader.read = async (location) =>
  /^https?:/.test(String(location)) ? download(location) : builtin("node:fs").readFileSync(location);

/** The machine's own files, environment and processes. It keeps the time at which it was made. */
export function nodeHost({ cwd = ".", env }: { cwd?: string; env?: DeployHost["env"] } = {}): DeployHost {
  const { resolve, sep } = builtin("node:path");
  return Object.assign(new NodeHost(), { cwd: resolve(cwd).replaceAll(sep, "/"), env: env ?? process.env });
}
