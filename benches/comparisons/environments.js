import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith, root } from "../../tests/support/run.js";
import { compare } from "../measure.js";
import { bothTfgates, install, NPM } from "../tools.js";

const ENVIRONMENTS = 200;

install("terraform");
const example = join(root, "examples/rke2");
const read = (name) => readFileSync(join(example, name), "utf8");
const resources = JSON.parse(read("plan.json")).resource_changes.length;
const sources = readdirSync(example).filter((name) => name.endsWith(".tf"));
const variables = (_, n) => [`envs/${n}.tfvars`, read("good.tfvars").replace(/^(name\s*= "[^"]*)/m, `$1-${n}`)];
const cwd = folderWith({
  ...Object.fromEntries(sources.map((name) => [name, read(name)])),
  ...Object.fromEntries(Array.from({ length: ENVIRONMENTS }, variables)),
  "tfgate.hcl": 'version = 1\nenvironment "*" {\n  var_files = ["envs/*.tfvars"]\n}\n',
});
const plans = 'for file in envs/*; do terraform plan -no-color -input=false -lock=false -var-file="$file"; done';
const checked = new RegExp(`^no errors.* ${resources * ENVIRONMENTS} resources checked in ${ENVIRONMENTS} env`, "m");

await compare({
  title: `examples/rke2 in ${ENVIRONMENTS} environments, ${resources} resources each`,
  runs: 5,
  contenders: [
    ...bothTfgates({ args: ["check"], cwd, verify: ({ stdout }) => assert.match(stdout, checked) }),
    {
      name: "terraform plan on each",
      isSlow: true,
      command: ["sh", "-c", plans],
      cwd,
      verify: ({ stdout }) => assert.equal(stdout.split(`\nPlan: ${resources} to add`).length - 1, ENVIRONMENTS),
    },
  ],
  targets: [{ time: ["terraform plan on each", NPM], atLeast: 10 }],
});
