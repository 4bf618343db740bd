// Usage: node tests/terraform/record.js [ID_PREFIX]
// Writes the real Terraform's answer into each case that has none, and into each whose id starts with ID_PREFIX.

import { readFileSync, writeFileSync } from "node:fs";
import { caseFiles } from "../support/cases.js";
import { lines, parseExactly, stringifyExactly } from "../support/results.js";
import { answersTo } from "./answers.js";

const [prefix] = process.argv.slice(2);
const isWanted = ({ id, expect }) => !expect || (prefix !== undefined && id.startsWith(prefix));

for (const path of caseFiles) {
  const old = lines(readFileSync(path, "utf8"));
  const cases = old.map(parseExactly);
  const answers = await answersTo(cases.filter(isWanted));
  const recorded = cases.map((each, index) => {
    if (!answers.has(each)) return old[index];
    const expect = answers.get(each);
    if (!expect) throw new Error(`Terraform gives no result for ${each.id}`);
    if (stringifyExactly(expect) === stringifyExactly(each.expect ?? null)) return old[index];
    console.log(`${each.expect ? "changed" : "recorded"} ${each.id}`);
    return stringifyExactly({ ...each, expect });
  });
  writeFileSync(path, `${recorded.join("\n")}\n`);
}
