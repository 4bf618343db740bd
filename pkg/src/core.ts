// Loads the WebAssembly and the files of the built-in providers, and lends out instances of the WebAssembly.

import createCore from "../wasm/factory.js";
import providerUrls from "../wasm/providers.js";
import { TfgateError } from "./error.js";
import type { ProviderSource, WasmSource } from "./index.js";
import { type ProviderReader, readingOnce } from "./providers.js";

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
let readProvider: ProviderReader;

export function startLoading(source?: WasmSource, providers?: ProviderSource): Promise<WebAssembly.Module> {
  idle = undefined;
  readProvider = readingOnce(providerReader(source, providers));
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

function providerReader(wasm: WasmSource | undefined, providers: ProviderSource | undefined): ProviderReader {
  if (typeof providers === "function") return async (name) => new Uint8Array(await providers(name));
  if (providers === undefined) return wasm === undefined ? readOwnProvider : readOwnProviderIfShipped;
  const folder = String(providers).replace(/\/?$/, "/");
  return async (name) => {
    const location = providers instanceof URL ? new URL(name, folder) : folder + name;
    return new Uint8Array(await loader.read(location));
  };
}

async function readOwnProvider(name: string): Promise<Uint8Array> {
  const urlOf = providerUrls.get(name);
  if (!urlOf) throw new Error("the package has no such file");
  return new Uint8Array(await loader.read(urlOf()));
}

/** A program that brings its own copy of the WebAssembly, and names no providers, may have copied no other file. */
async function readOwnProviderIfShipped(name: string): Promise<Uint8Array | undefined> {
  const bytes = await readOwnProvider(name).catch(() => undefined);
  // Many servers answer with the application's own page for a file that they lack.
  const isPage = bytes && new TextDecoder().decode(bytes.subarray(0, 64)).trimStart().startsWith("<");
  return isPage ? undefined : bytes;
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
  instance.core.readBuiltInWith((name: string) => readProvider(name));
  return instance;
}

function internalFault(cause: unknown): TfgateError {
  const help = "this is a bug in tfgate or in the host that it was given; please report it";
  return new TfgateError("internal", `internal fault (${messageOf(cause)})`, { help, cause });
}

function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}
