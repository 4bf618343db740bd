// Usage: node vscode/build.mjs FOLDER
// Packs the extension, with the WebAssembly and the providers that are in pkg/, as FOLDER/tfgate-VERSION.vsix.

import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Gives the package's path. `changes` go into its manifest. */
export async function pack(folder, changes = {}) {
  const manifest = { ...JSON.parse(readFileSync(here("package.json"), "utf8")), ...changes };
  const packagePath = resolve(folder, `${manifest.name}-${manifest.version}.vsix`);
  const stage = mkdtempSync(join(tmpdir(), "tfgate-vsix-"));
  try {
    await build({
      entryPoints: ["node", "node-worker", "web", "web-worker"].map((name) => here(`src/${name}.ts`)),
      outdir: join(stage, "dist"),
      bundle: true,
      minify: true,
      format: "cjs",
      platform: "browser",
      external: ["vscode", "node:*"],
      // The package's way of finding its own files, which the worker never takes.
      logOverride: { "empty-import-meta": "silent" },
    });
    cpSync(here("../pkg/wasm/tfgate_bg.wasm"), join(stage, "dist/tfgate.wasm"));
    cpSync(here("../pkg/providers"), join(stage, "dist/providers"), { recursive: true });
    cpSync(here("../LICENSE"), join(stage, "LICENSE"));
    for (const name of ["README.md", "images", "syntaxes", "language-configuration.json"]) {
      cpSync(here(name), join(stage, name), { recursive: true });
    }
    writeFileSync(join(stage, "package.json"), JSON.stringify(manifest, null, 2));
    mkdirSync(folder, { recursive: true });
    const unpublished = { allowMissingRepository: true, rewriteRelativeLinks: false };
    await createVSIX({ cwd: stage, packagePath, dependencies: false, ...unpublished });
    return packagePath;
  } finally {
    rmSync(stage, { recursive: true });
  }
}

if (process.argv[1] === here("build.mjs")) await pack(process.argv[2]);
