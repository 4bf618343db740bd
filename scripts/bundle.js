// Makes the two files of the npm package that tsc cannot.

import { writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

// Node starts one CommonJS file far sooner than it does a graph of modules.
buildSync({
  entryPoints: ["pkg/src/cli.ts"],
  outfile: "pkg/lib/cli.cjs",
  bundle: true,
  platform: "node",
  define: { "import.meta.url": "undefined", "import.meta.dirname": "__dirname" },
  logLevel: "warning",
});

// wasm-bindgen's glue holds one instance for good, but an instance is unusable after a trap.
// This wraps the glue in a function, whose parameter stands in for the global that runs the core's tasks.
buildSync({
  entryPoints: ["pkg/wasm/tfgate.js"],
  outfile: "pkg/wasm/factory.js",
  format: "iife",
  globalName: "core",
  define: { "import.meta.url": "undefined" },
  banner: { js: "export default function createCore(queueMicrotask) {" },
  footer: { js: "return core;\n}" },
});
writeFileSync(
  "pkg/wasm/factory.d.ts",
  'export default function createCore(queueMicrotask: (task: () => void) => void): typeof import("./tfgate.js");\n',
);
