// `test` and `describe` for what only the npm package can do. With NATIVE=1 they skip, and say why.

import * as nodeTest from "node:test";
import { assertPackageIsBuilt, isNative } from "./builds.js";

if (!isNative) assertPackageIsBuilt();

const skip = (name) => nodeTest.test(name, { skip: "needs the WebAssembly; run it without NATIVE=1" });

export const wasmTest = isNative ? skip : nodeTest.test;
export const describeWasm = isNative ? skip : nodeTest.describe;
