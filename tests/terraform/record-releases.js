// Usage: node tests/terraform/record-releases.js [ID_PREFIX [RELEASE...]]
// Asks the releases in tests/cases/releases/names.txt about the cases whose id starts with ID_PREFIX, and keeps the
// answers that differ from those of Terraform 1.15.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { caseFiles } from "../support/cases.js";
import { lines, parseExactly, stringifyExactly } from "../support/results.js";
import { root } from "../support/run.js";
import { answersTo } from "./answers.js";

const ANSWERS = join(root, "tests/cases/releases/answers.jsonl");
const COMMANDS = { terraform: "terraform", opentofu: "tofu" };

const [prefix = "", ...namedReleases] = process.argv.slice(2);
const linesOf = (path) => lines(readFileSync(path, "utf8"));
const releases = linesOf(join(root, "tests/cases/releases/names.txt"));
const allCases = caseFiles.flatMap(linesOf).map(parseExactly);
const cases = allCases.filter(({ id }) => id.startsWith(prefix));

function install(release) {
  const [program, version] = release.split("-");
  execFileSync(join(root, "scripts/install-tools"), [`release/${program}/${version}`], { stdio: "inherit" });
  return join(root, ".tools/releases", release, "bin", COMMANDS[program]);
}

/** What the runner compares. It leaves out the wording of errors, and the warnings. */
function substance(expect) {
  if (expect === null) return "no answer";
  if (expect.error) return "error";
  const errors = expect.errors?.map(({ summary: _, ...error }) => stringifyExactly(error));
  return stringifyExactly({ ...expect, errors: errors && [...new Set(errors)], warnings: undefined });
}

/** Replaces what one release has said of these cases. Releases that say the same share a line. */
function save(release, answerOfEachCase) {
  const answers = linesOf(ANSWERS).map(parseExactly);
  for (const answer of answers) {
    if (answer.id.startsWith(prefix)) answer.releases = answer.releases.filter((other) => other !== release);
  }
  for (const [{ id, expect: usual }, expect = null] of answerOfEachCase) {
    if (substance(expect) === substance(usual)) continue;
    const same = answers.find((answer) => answer.id === id && substance(answer.expect) === substance(expect));
    if (same) same.releases = releases.filter((other) => other === release || same.releases.includes(other));
    else answers.push({ id, releases: [release], expect });
  }
  const inOrder = allCases.flatMap(({ id }) => answers.filter((answer) => answer.id === id && answer.releases.length));
  writeFileSync(ANSWERS, `${inOrder.map(stringifyExactly).join("\n")}\n`);
}

for (const release of namedReleases.length > 0 ? namedReleases : releases) {
  save(release, await answersTo(cases, install(release)));
  console.log(`recorded ${release}`);
}
