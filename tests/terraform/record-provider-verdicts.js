// Asks real providers about each block in tests/providers/verdicts.jsonl, and writes their errors into that file.
//
//     node tests/terraform/record-provider-verdicts.js [ARGUMENTS OF terraform init]
//
// All the blocks are validated in one run, so the names in them must differ.

import { writeFileSync } from "node:fs";
import { fileOf, readVerdicts, SHARED_FILES, VERDICTS } from "../providers/verdicts.js";
import { folderWith, terraform } from "../support/run.js";

const cases = readVerdicts();
const cwd = folderWith({ ...SHARED_FILES, ...Object.fromEntries(cases.map(fileOf)) });
const init = await terraform(["init", "-no-color", ...process.argv.slice(2)], { cwd });
if (init.status !== 0) throw new Error(init.stderr);

const { diagnostics } = JSON.parse((await terraform(["validate", "-json"], { cwd })).stdout);
const errors = diagnostics.filter(({ severity }) => severity === "error");
const placeless = errors.find(({ range }) => !range);
if (placeless) throw new Error(`an error belongs to no case: ${placeless.summary}`);

let lines = "";
for (const recorded of cases) {
  const [file] = fileOf(recorded);
  const summaries = errors.filter(({ range }) => range.filename === file).map(({ summary }) => summary);
  lines += `${JSON.stringify({ ...recorded, errors: [...new Set(summaries)].sort() })}\n`;
}
writeFileSync(VERDICTS, lines);
