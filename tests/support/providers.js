// Real providers from conda-forge, and the files that `tfgate learn` makes of them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { inflateRawSync } from "node:zlib";
import { requiring } from "./knowledge.js";
import { folderWith, root, terraform } from "./run.js";

export const PLATFORM = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;

/** The program of a release, which is installed if need be. */
export function providerBinary(type, version) {
  execFileSync(join(root, "scripts/install-tools"), [`provider/${type}/${version}`], { stdio: "inherit" });
  const prefix = join(root, ".tools/providers", `${type}-${version}`);
  const files = readdirSync(prefix, { recursive: true });
  return join(
    prefix,
    files.find((file) => basename(file).startsWith(`terraform-provider-${type}_v`)),
  );
}

/** Where a folder of plugins has a release's program. */
export const pluginPath = (source, version, platform = PLATFORM) =>
  `registry.terraform.io/${source}/${version}/${platform}/terraform-provider-${source.split("/")[1]}_v${version}`;

/** A folder of plugins with these releases, such as `hashicorp/random/3.9.0`. The namespace may be any. */
export function pluginFolder(releases) {
  const plugins = folderWith();
  for (const release of releases) {
    const [namespace, type, version] = release.split("/");
    const path = pluginPath(`${namespace}/${type}`, version);
    for (const link of [join(plugins, path), join(plugins, path.replace("terraform.io", "opentofu.org"))]) {
      mkdirSync(join(link, ".."), { recursive: true });
      symlinkSync(providerBinary(type, version), link);
    }
  }
  return plugins;
}

/** A root module in which the real `terraform init` has installed a release, under any source address. */
export async function initialised(source, version, env = {}) {
  const plugins = pluginFolder([`${source}/${version}`]);
  const cwd = folderWith({ "versions.tf": requiring(source, version) });
  const { status, stderr } = await terraform(["init", `-plugin-dir=${plugins}`], { cwd, env });
  assert.equal(status, 0, stderr);
  return cwd;
}

/** What a file of knowledge holds: its provider, and the JSON of each type by a key such as `resource aws_vpc`. */
export function readKnowledge(file) {
  const bytes = readFileSync(file);
  const [, , index] = bytes.toString("latin1").split("\n", 3);
  const { provider, pages } = JSON.parse(index);
  const types = new Map();
  let start = bytes.indexOf(index) + index.length + 1;
  for (const [, length] of pages) {
    const text = inflateRawSync(bytes.subarray(start, start + length)).toString();
    for (const line of text.trimEnd().split("\n")) types.set(...line.split("\t"));
    start += length;
  }
  return { provider, types };
}

/** The outermost block of a resource type, in a file of one release, with the format's short names. */
export function learntBlock(file, type) {
  const { roots, blocks } = JSON.parse(readKnowledge(file).types.get(`resource ${type}`));
  return blocks[roots[0]];
}
