import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../tests/support/run.js";
import { compare } from "../measure.js";
import { bothTfgates, install, NATIVE, node } from "../tools.js";

install("terraform");
const cwd = join(root, "examples/rke2");
const resources = JSON.parse(readFileSync(join(cwd, "plan.json"), "utf8")).resource_changes.length;

await compare({
  title: `examples/rke2 with good.tfvars, ${resources} resources`,
  runs: 21,
  contenders: [
    ...bothTfgates({
      args: ["check", "-var-file=good.tfvars"],
      cwd,
      verify: ({ stdout }) => assert.match(stdout, new RegExp(`^no errors; .* ${resources} resources checked`)),
    }),
    {
      name: "terraform plan",
      command: ["terraform", "plan", "-no-color", "-input=false", "-lock=false", "-var-file=good.tfvars"],
      cwd,
      verify: ({ stdout }) => assert.match(stdout, new RegExp(`^Plan: ${resources} to add`, "m")),
    },
    { name: "node -e 0", command: [node, "-e", "0"], verify: ({ status }) => assert.equal(status, 0) },
  ],
  targets: [{ time: ["terraform plan", NATIVE], atLeast: 10 }],
});
