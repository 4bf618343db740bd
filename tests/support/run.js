// Helpers for the node:test suites.
//
// Each runner takes `(args, { cwd, env, stdin })` and resolves to `{ status, stdout, stderr }`.
// `cwd` defaults to the repository, and `env` adds to a copy of the environment with no settings that change results.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { nativeBin, root, tfgateCommand } from "./builds.js";

export { root };

export const FORMATS = ["text", "json", "sarif", "junit", "github", "gitlab", "markdown"];

const CHANGES_RESULTS = /^(TF_|TFGATE_|NODE_TEST_|NO_COLOR$|FORCE_COLOR$)/;

/**
 * With `TFGATE_STRICT_RULES`, a built-in rule that cannot be evaluated is exit 2, and not a note.
 * `TFGATE_CACHE` is below a file, so it is empty and stays so: no test sees the developer's own cache.
 */
export const cleanEnv = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !CHANGES_RESULTS.test(name))),
  TFGATE_STRICT_RULES: "1",
  TFGATE_CACHE: join(root, "Cargo.toml", "no-cache"),
};

/** The npm command line, through the built WebAssembly, or with NATIVE=1 the native binary. */
export function tfgate(args, options) {
  const [program, ...first] = tfgateCommand();
  return run(program, [...first, ...args], options);
}

/** The native binary. */
export const native = (args, options) => run(nativeBin(), args, options);

/** The real Terraform, which `make test` puts on PATH, or else the one at `options.program`. */
export const terraform = (args, { program = "terraform", ...options } = {}) =>
  run(program, args, { ...options, env: { CHECKPOINT_DISABLE: "1", TF_IN_AUTOMATION: "1", ...options.env } });

/** Any program. If a signal ends it, `status` is the signal's name. */
export async function run(program, args, { cwd = root, env, stdin, inherited = cleanEnv } = {}) {
  const child = spawn(program, args, { cwd, env: { ...inherited, ...env } });
  // A program may end without reading its input.
  child.stdin.on("error", () => {}).end(stdin);
  const [[code, signal], stdout, stderr] = await Promise.all([
    once(child, "close"),
    text(child.stdout),
    text(child.stderr),
  ]);
  return { status: code ?? signal, stdout, stderr };
}

let scratch;

/** Writes `{ "relative/path": contents }` into a new folder, which lasts until the process ends, and returns its path. */
export function folderWith(files = {}) {
  if (!scratch) {
    scratch = realpathSync(mkdtempSync(join(tmpdir(), "tfgate-")));
    process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
  }
  const folder = mkdtempSync(join(scratch, "case-"));
  for (const [name, contents] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
  }
  return folder;
}

/** The JSON report of `tfgate check`, with its exit status. */
export async function check(args, options) {
  const { status, stdout, stderr } = await tfgate(["check", "--format", "json", ...args], options);
  if (!stdout) throw new Error(`no report: ${stderr}`);
  return { status, ...JSON.parse(stdout) };
}

/** The text that a finding or a related place marks, up to the end of its first line. */
export function markedText({ file, line, column, end_line, end_column }, cwd = root) {
  const characters = [...readFileSync(join(cwd, file), "utf8").split("\n")[line - 1]];
  return characters.slice(column - 1, end_line === line ? end_column - 1 : undefined).join("");
}
