// Makes the files of the npm package that tsc cannot.

import { copyFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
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

// The files of the built-in providers. A bundler copies a file only if its URL is written out in this form.
const providerFiles = readdirSync("providers").filter((name) => name.endsWith(".provider"));
rmSync("pkg/providers", { recursive: true, force: true });
mkdirSync("pkg/providers");
let entries = "";
for (const name of providerFiles.sort()) {
  copyFileSync(`providers/${name}`, `pkg/providers/${name}`);
  entries += `  ["${name}", () => new URL("../providers/${name}", import.meta.url)],\n`;
}
writeFileSync("pkg/wasm/providers.js", `export default new Map([\n${entries}]);\n`);
writeFileSync("pkg/wasm/providers.d.ts", "declare const urls: Map<string, () => URL>;\nexport default urls;\n");
