// The builds that the suites run. Each is handed out only when it is up to date, so no test passes on old code.
//
// The suites run the npm package, which holds the WebAssembly. With NATIVE=1 they run the native binary instead.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const isNative = Boolean(process.env.NATIVE);

let nativePath;

/** The path of the native binary. Cargo builds it first, which takes a moment if it is up to date. */
export function nativeBin() {
  if (!nativePath) {
    const args = ["build", "--quiet", "--locked", "--bin", "tfgate", "--message-format", "json-render-diagnostics"];
    const messages = execFileSync("cargo", args, { cwd: root, encoding: "utf8" }).trim().split("\n");
    nativePath = messages.map((line) => JSON.parse(line)).find((message) => message.executable).executable;
  }
  return nativePath;
}

const upToDate = new Set();

/** Throws unless make would leave this file alone. It is not built here, as that can take minutes. */
function assertUpToDate(file, target) {
  if (isNative) throw new Error(`with NATIVE=1, a test that needs ${file} must be skipped: see needs-wasm.js`);
  if (upToDate.has(file)) return;
  const profile = existsSync(join(root, "pkg/wasm/quick.stamp")) ? "quick" : "release";
  const options = { cwd: root, env: { ...process.env, MAKEFLAGS: "" }, stdio: ["ignore", "ignore", "inherit"] };
  const { status, error } = spawnSync("make", ["--question", `PROFILE=${profile}`, file], options);
  if (error) throw error;
  if (status !== 0) throw new Error(`${file} is missing or older than its source; run make ${target}`);
  upToDate.add(file);
}

export const assertPackageIsBuilt = () => assertUpToDate("pkg/lib/cli.js", "dev");
export const assertPlaygroundIsBuilt = () => assertUpToDate("www/dist/index.html", "PROFILE=quick www/dist/index.html");

/** The path of the npm package's command, which is a script for Node. */
export function npmBin() {
  assertPackageIsBuilt();
  return join(root, "pkg/bin/tfgate.js");
}

/** The program and the first arguments that start the build under test. */
export function tfgateCommand(nodeOptions = []) {
  return isNative ? [nativeBin()] : [process.execPath, ...nodeOptions, npmBin()];
}

/** The command of each build, for tests that run on both. With NATIVE=1 there is only the native one. */
export function everyCommand() {
  return isNative ? { native: [nativeBin()] } : { native: [nativeBin()], node: [process.execPath, npmBin()] };
}
