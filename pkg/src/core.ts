// Loads the WebAssembly, and lends out instances of it.

import createCore from "../wasm/factory.js";
import { TfgateError } from "./error.js";
import type { WasmSource } from "./index.js";

type Core = ReturnType<typeof createCore>;

export interface Instance {
  core: Core;
  onTrap?: (cause: unknown) => void;
}

/** Node's entry point teaches this to read files. */
export const loader = {
  async read(location: string | URL): Promise<ArrayBuffer | Uint8Array> {
    const response = await fetch(location);
    if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
    return response.arrayBuffer();
  },
};

let compiled: Promise<WebAssembly.Module> | undefined;
let idle: Instance | undefined;

export function startLoading(source?: WasmSource): Promise<WebAssembly.Module> {
  idle = undefined;
  compiled = compile(source).catch((cause) => {
    compiled = undefined;
    const help = "pass its URL or its bytes to load(); the file is tfgate/tfgate.wasm";
    throw new TfgateError("could-not-check", `cannot load the WebAssembly: ${messageOf(cause)}`, { help, cause });
  });
  return compiled;
}

// Bundlers know this form of URL, and copy the file.
async function compile(source: WasmSource = new URL("../wasm/tfgate_bg.wasm", import.meta.url)) {
  if (source instanceof WebAssembly.Module) return source;
  const given = source as string | URL | BufferSource;
  const bytes = typeof given === "string" || given instanceof URL ? await loader.read(given) : given;
  return WebAssembly.compile(bytes as BufferSource);
}

/** Gives some work an instance to itself, which is used again only if the work ends well. */
export async function withCore<T>(work: (core: Core) => Promise<T>): Promise<T> {
  const spare = idle;
  idle = undefined;
  const instance = spare ?? (await newInstance());
  const result = await runIn(instance, work);
  idle = instance;
  return result;
}

/** Makes an instance that nothing else uses. It loads the WebAssembly first if need be. */
export async function newInstance(): Promise<Instance> {
  const module = await (compiled ?? startLoading());
  try {
    return await instantiate(module);
  } catch (cause) {
    throw internalFault(cause);
  }
}

/** Runs some work in an instance. If this rejects, the instance must not be used again. */
export async function runIn<T>(instance: Instance, work: (core: Core) => Promise<T>): Promise<T> {
  try {
    return await new Promise<T>((resolve, reject) => {
      instance.onTrap = reject;
      work(instance.core).then(resolve, reject);
    });
  } catch (cause) {
    throw internalFault(cause);
  }
}

async function instantiate(module: WebAssembly.Module): Promise<Instance> {
  // The core runs in microtasks, where a trap would be an uncaught exception and leave its promise pending.
  const queueGuarded = (task: () => void) =>
    queueMicrotask(() => {
      try {
        task();
      } catch (cause) {
        instance.onTrap?.(cause);
      }
    });
  const instance: Instance = { core: createCore(queueGuarded) };
  await instance.core.default({ module_or_path: module });
  return instance;
}

function internalFault(cause: unknown): TfgateError {
  const help = "this is a bug in tfgate or in the host that it was given; please report it";
  return new TfgateError("internal", `internal fault (${messageOf(cause)})`, { help, cause });
}

function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}
