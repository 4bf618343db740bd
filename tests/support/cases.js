// The files of tests/cases, which its README describes.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./run.js";

const FOLDER = join(root, "tests/cases");

export const caseFiles = readdirSync(FOLDER)
  .filter((name) => name.endsWith(".jsonl"))
  .map((name) => join(FOLDER, name));

export const isExpression = (each) => "expr" in each;

/** Every file of a module case, by name. */
export function filesOf({ files, include = {} }) {
  const included = Object.entries(include).map(([name, path]) => [name, readFileSync(join(root, path), "utf8")]);
  return { ...Object.fromEntries(included), ...files };
}
