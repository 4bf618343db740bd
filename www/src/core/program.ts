import providerUrls from "../../../pkg/wasm/providers.js";
import wasmUrl from "../../../pkg/wasm/tfgate_bg.wasm?url";

/** All that a worker needs to run the core. */
export interface Program {
  wasm: WebAssembly.Module;
  /** By file name. Workers share a blob, and read only those that they need. */
  providers: Map<string, Blob>;
}

/** It takes every provider's file, since a request for just one would tell the server what the user's module uses. */
export async function downloadProgram(): Promise<Program> {
  const [wasm, providers] = await Promise.all([compile(), Promise.all(Array.from(providerUrls, downloadProvider))]);
  return { wasm, providers: new Map(providers) };
}

async function compile(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await (await download(wasmUrl)).arrayBuffer());
}

async function downloadProvider([fileName, urlOf]: [string, () => URL]): Promise<[string, Blob]> {
  return [fileName, await (await download(urlOf())).blob()];
}

async function download(url: string | URL): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response;
}
