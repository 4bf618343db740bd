// Small repositories, for the tests of what tfgate makes of one with no settings.

import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { folderWith } from "../support/run.js";

export const BACKEND = 'terraform {\n  backend "local" {}\n}\n';

/** A root module that requires these numbers. */
export const stack = (...names) => BACKEND + variables(...names);
export const variables = (...names) => names.map((name) => `variable "${name}" {\n  type = number\n}\n`).join("");

export function repository(files, links = {}) {
  const cwd = folderWith({ ".git/HEAD": "", ...files });
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    symlinkSync(target, join(cwd, name));
  }
  return cwd;
}

export const brief = ({ findings }) => findings.map(({ severity, rule, file }) => `${severity} ${rule} ${file}`);
export const settingsIn = (cwd) => readFileSync(join(cwd, "tfgate.hcl"), "utf8");
