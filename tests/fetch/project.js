// A repository with remote modules, the places that they come from, and a cache of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { tfgateCommand } from "../support/builds.js";
import { Remote } from "../support/remote.js";
import { check, cleanEnv, folderWith, tfgate } from "../support/run.js";

/** A module that needs a `size` of at most 10. */
export const SIZED = {
  "main.tf": `variable "size" {
  type = number
  validation {
    condition     = var.size <= 10
    error_message = "Too large."
  }
}
`,
};

/** A module block. Its source is on its second line, and its arguments follow. */
export const call = (name, source, ...lines) =>
  `module "${name}" {\n  source = "${source}"\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;

/** The same files in a subfolder. */
export const within = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, contents]) => [`${folder}/${name}`, contents]));

/** What is at each path below a folder: a file's text, "folder" or "link". */
export function contentsOf(folder) {
  const contents = {};
  for (const name of readdirSync(folder, { recursive: true }).sort()) {
    const found = lstatSync(join(folder, name));
    if (found.isFile()) contents[name] = readFileSync(join(folder, name), "utf8");
    else contents[name] = found.isDirectory() ? "folder" : "link";
  }
  return contents;
}

export class Project {
  cache = join(folderWith(), "cache");

  /** `files` is given the remote, so that it can fill that and name it. */
  static async start(context, files) {
    const project = new Project();
    project.remote = await Remote.start(context);
    project.cwd = folderWith({ ".git/HEAD": "", ...files(project.remote) });
    return project;
  }

  options(env) {
    return { cwd: this.cwd, env: { ...this.remote.env, TFGATE_CACHE: this.cache, ...env } };
  }

  run(args, env) {
    return tfgate(args, this.options(env));
  }

  /** It must succeed, and gives what it printed. */
  async fetch(args = [], env = {}) {
    const { status, stdout, stderr } = await this.run(["fetch", ...args], env);
    if (status !== 0 || stdout) throw new Error(`fetch ended with ${status}:\n${stdout}${stderr}`);
    return stderr;
  }

  /** A fetch that is still running. `ended` is a promise of its status and its standard error. */
  startFetch() {
    const [program, ...first] = tfgateCommand();
    const env = { ...cleanEnv, ...this.options().env };
    const child = spawn(program, [...first, "fetch"], { cwd: this.cwd, env, stdio: ["ignore", "ignore", "pipe"] });
    const said = [];
    child.stderr.on("data", (bytes) => said.push(bytes));
    const ended = once(child, "close").then(async ([code, signal]) => ({
      status: code ?? signal,
      stderr: await text(said),
    }));
    return { child, ended };
  }

  check(args = [], env = {}) {
    return check(args, this.options(env));
  }

  /** Each error of `tfgate check`, as `FILE:LINE RULE`. */
  async errors(args, env) {
    const { findings } = await this.check(args, env);
    return findings.filter((it) => it.severity === "error").map((it) => `${it.file}:${it.line} ${it.rule}`);
  }

  /** The absolute paths in the cache that end so. */
  cached(ending) {
    const names = Object.keys(contentsOf(this.cache)).filter((name) => name.endsWith(ending));
    return names.map((name) => join(this.cache, name));
  }
}
