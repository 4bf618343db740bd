import assert from "node:assert/strict";
import { requiring } from "../../tests/support/knowledge.js";
import { folderWith } from "../../tests/support/run.js";
import { compare } from "../measure.js";
import { bothTfgates } from "../tools.js";

// The first error is found only with the knowledge of the type. The second makes both runs print a finding.
const RESOURCE = 'resource "aws_vpc" "a" {\n  enable_dns_support = []\n}\noutput "a" {\n  value = -"a"\n}\n';

const contenders = [];
for (const [source, summary] of [
  ["acme/aws", /^1 error/m],
  ["hashicorp/aws", /^2 errors/m],
]) {
  const cwd = folderWith({ "main.tf": requiring(source, "6.46.0") + RESOURCE });
  const programs = bothTfgates({ args: ["check"], cwd, verify: ({ stdout }) => assert.match(stdout, summary) });
  contenders.push(...programs.map((program) => ({ ...program, name: `${program.name}, ${source}` })));
}

await compare({
  title: "One resource of an unknown provider, and of a built-in one",
  runs: 41,
  contenders,
  targets: [],
});
