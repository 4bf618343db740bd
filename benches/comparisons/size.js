import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { verdict } from "../measure.js";
import { npmPackage } from "../tools.js";

const MOST_MEGABYTES = 1.5;

const wasm = readFileSync(join(npmPackage, "wasm/tfgate_bg.wasm"));
const [plain, gzipped] = [wasm, gzipSync(wasm, { level: 9 })].map(({ length }) => length / 1e6);
console.log(`\nThe WebAssembly takes ${plain.toFixed(2)} MB.\n`);
console.log(`- gzipped, at most ${MOST_MEGABYTES} MB: ${gzipped.toFixed(2)}, ${verdict(gzipped <= MOST_MEGABYTES)}`);
