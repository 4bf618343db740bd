// Every case in tests/cases, through the built WebAssembly.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { caseFiles, isExpression } from "../support/cases.js";
import { tfgateInProcess } from "../support/in-process.js";
import { agreesInMarks, lines, parseExactly, stringifyExactly } from "../support/results.js";
import { folderWith } from "../support/run.js";
import { moduleDifferences } from "./judge-module.js";

/** The cases where Terraform has an answer and ours is unknown, by id, with the reason. */
const LEFT_UNKNOWN = new Map([]);

const emptyFolder = folderWith();

async function expressionDifferences({ expr, expect: want }) {
  const { stdout, stderr } = await tfgateInProcess(["eval", "--format", "json", "--", expr], { cwd: emptyFolder });
  if (!stdout) return [{ what: expr, want, got: stderr }];
  const got = parseExactly(stdout);
  return agreesInMarks(want, got) ? [] : [{ what: expr, want, got }];
}

async function complaintsAbout(each) {
  if (!each.expect) return ["not recorded; run make record"];
  const differences = await (isExpression(each) ? expressionDifferences(each) : moduleDifferences(each));
  const isListed = LEFT_UNKNOWN.has(each.id);
  if (isListed && differences.length === 0) return ["agrees now; take it out of LEFT_UNKNOWN"];
  return differences
    .filter(({ got }) => !(isListed && got.unknown))
    .map(({ what, want, got }) => `${what}\n  want ${stringifyExactly(want)}\n  got  ${stringifyExactly(got)}`);
}

const files = caseFiles.map((path) => [basename(path), lines(readFileSync(path, "utf8")).map(parseExactly)]);

for (const [name, cases] of files) {
  test(`the ${cases.length} cases of ${name} come out as in Terraform`, async () => {
    const complaints = [];
    for (const each of cases) complaints.push(...(await complaintsAbout(each)).map((text) => `${each.id}: ${text}`));
    assert.ok(complaints.length === 0, complaints.join("\n"));
  });
}

test("each id names one case", () => {
  const counts = new Map([...LEFT_UNKNOWN.keys()].map((id) => [id, 0]));
  for (const { id } of files.flatMap(([, cases]) => cases)) counts.set(id, (counts.get(id) ?? 0) + 1);
  assert.deepEqual(
    [...counts].filter(([, count]) => count !== 1),
    [],
  );
});
