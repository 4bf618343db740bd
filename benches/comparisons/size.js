import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { npmPackage } from "../tools.js";

const wasm = readFileSync(join(npmPackage, "wasm/tfgate_bg.wasm"));
const [plain, gzipped] = [wasm, gzipSync(wasm, { level: 9 })].map(({ length }) => length / 1e6);
console.log(`\nThe WebAssembly takes ${plain.toFixed(2)} MB, and ${gzipped.toFixed(2)} MB gzipped.`);

let providerBytes = 0;
for (const name of readdirSync(join(npmPackage, "providers"))) {
  providerBytes += statSync(join(npmPackage, "providers", name)).size;
}
console.log(`The built-in providers take ${(providerBytes / 1e6).toFixed(2)} MB.`);
