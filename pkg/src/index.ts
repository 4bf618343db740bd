// The JavaScript API. Each call is one request to the core, whose types are in types.ts.

import { ask } from "./ask.js";
import { startLoading } from "./core.js";
import type { DeployHost, Host } from "./host.js";
import type { Files } from "./memory-host.js";
import type * as types from "./types.js";

export { TfgateError } from "./error.js";
export type * from "./host.js";
export { LanguageServer } from "./language-server.js";
export { type Files, memoryHost } from "./memory-host.js";
export type * from "./types.js";

/** Where the files are: in memory, or behind a host. */
export type Source = { files: Files; host?: never } | { host: Host; files?: never };

export type Deployment = types.DeployRequest & { host: DeployHost; onEvent?: (event: types.DeployEvent) => void };

/** The URL of the WebAssembly, its bytes, or a `WebAssembly.Module`. In Node, a string may be a path. */
export type WasmSource = string | ArrayBuffer | ArrayBufferView | object;

/**
 * The URL of a copy of the package's folder `providers`, or a function that gives the bytes of a file in it.
 * In Node, a string may be a path.
 */
export type ProviderSource =
  string | { href: string } | ((fileName: string) => ArrayBuffer | Uint8Array | Promise<ArrayBuffer | Uint8Array>);

/**
 * Loads the WebAssembly from somewhere of your choice, and says where the built-in providers are.
 * Without this, tfgate uses the package's own files.
 */
export async function load(source?: WasmSource, { providers }: { providers?: ProviderSource } = {}): Promise<void> {
  await startLoading(source, providers);
}

/** Checks modules, variables files and plans. */
export function check(request: Source & types.CheckRequest): Promise<types.ReportAnswer> {
  return ask("check", request);
}

/** Shows what a module would provision. */
export function preview(request: Source & types.PreviewRequest): Promise<types.PreviewAnswer> {
  return ask("preview", request);
}

/** Evaluates expressions, which need no files unless they read some or name a module. */
export function evaluate(request: Partial<Source> & types.EvaluateRequest): Promise<types.EvaluateAnswer> {
  return ask("evaluate", request);
}

/** Runs `*.policytest.hcl` files. */
export function testPolicies(request: Source & types.TestRequest): Promise<types.ReportAnswer> {
  return ask("test", request);
}

/** Plans with Terraform, and applies the plan if it passes the checks. */
export function deploy({ onEvent, ...request }: Deployment): Promise<types.DeployAnswer> {
  return ask("deploy", request, onEvent);
}

/** Destroys a deployment, if the plan for that passes the checks. */
export function destroy({ onEvent, ...request }: Deployment): Promise<types.DeployAnswer> {
  return ask("destroy", request, onEvent);
}
