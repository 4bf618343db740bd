import wasmUrl from "../../pkg/wasm/tfgate_bg.wasm?url";
import { start } from "./app.js";
import { forbidRequests } from "./privacy.js";
import { failure } from "./ui/states.js";

async function compile(): Promise<WebAssembly.Module> {
  const response = await fetch(wasmUrl);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

try {
  const wasm = await compile();
  forbidRequests();
  await start(wasm);
} catch (error) {
  document.querySelector(".splash p")?.replaceWith(failure(error, "The checker did not load. Reload to try again."));
}
