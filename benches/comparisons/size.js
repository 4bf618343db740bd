import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { npmPackage } from "../tools.js";

const wasm = readFileSync(join(npmPackage, "wasm/tfgate_bg.wasm"));
const [plain, gzipped] = [wasm, gzipSync(wasm, { level: 9 })].map(({ length }) => length / 1e6);
console.log(`\nThe WebAssembly takes ${plain.toFixed(2)} MB, and ${gzipped.toFixed(2)} MB gzipped.`);
