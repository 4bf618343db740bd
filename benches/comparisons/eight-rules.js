import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { folderWith, root } from "../../tests/support/run.js";
import { compare } from "../measure.js";
import { bothTfgates, install, NATIVE, NPM, node } from "../tools.js";

const [POLICY, REGO] = ["rules.policy.hcl", "rules.rego"].map((name) => join(root, "benches/policy", name));
const PARSE = 'JSON.parse(fs.readFileSync("plan.json", "utf8")).resource_changes.length';

const ON_LARGE_PLANS = [
  { time: ["Regorus", NPM], atLeast: 2 },
  { time: ["Conftest", NPM], atLeast: 12 },
  { time: ["Regorus", NATIVE], atLeast: 5 },
];
const SIZES = [
  { resources: 1000, runs: 11, targets: [{ time: ["Regorus", NATIVE], atLeast: 1 }] },
  { resources: 10_000, runs: 5, targets: ON_LARGE_PLANS },
  { resources: 100_000, runs: 3, targets: [...ON_LARGE_PLANS, { memory: ["Regorus", NPM], atLeast: 3 }] },
];

/** Writes plan.json from another process, which keeps this one small, and gives the faults that were planted. */
function writePlan(resources, cwd) {
  const script = `import { growPlan } from ${JSON.stringify(new URL("../grow-plan.js", import.meta.url))};
    import { writeFileSync } from "node:fs";
    const { json, planted } = growPlan(${resources});
    writeFileSync("plan.json", json);
    console.log(JSON.stringify(planted));`;
  return JSON.parse(execFileSync(node, ["--input-type=module", "--eval", script], { cwd }));
}

install("regorus", "conftest");
for (const { resources, runs, targets } of SIZES) {
  const cwd = folderWith();
  const planted = writePlan(resources, cwd);

  /** Given how to get the rule of each fault from a program's report, checks that it found those planted. */
  const finds =
    (rulesIn) =>
    ({ stdout }) => {
      const found = {};
      for (const rule of rulesIn(JSON.parse(stdout))) found[rule] = (found[rule] ?? 0) + 1;
      assert.deepEqual(found, planted);
    };
  const firstWord = (message) => message.split(" ")[0];

  await compare({
    title: `Eight rules on a plan of ${resources} resources`,
    runs,
    targets,
    contenders: [
      ...bothTfgates({
        args: ["check", "plan.json", "--policy", POLICY, "--format", "json"],
        cwd,
        verify: finds(({ findings }) => findings.flatMap(({ rule }) => rule.split("policy/").slice(1))),
      }),
      {
        name: "Regorus",
        command: ["regorus", "eval", "data.main.deny", "-d", REGO, "-i", "plan.json"],
        cwd,
        verify: finds(({ result }) => result[0].expressions[0].value.map(firstWord)),
      },
      {
        name: "Conftest",
        command: ["conftest", "test", "--output", "json", "--policy", REGO, "plan.json"],
        cwd,
        isSlow: resources > 10_000,
        verify: finds(([{ failures }]) => failures.map(({ msg }) => firstWord(msg))),
      },
      {
        name: "Node's JSON.parse alone",
        command: [node, "--print", PARSE],
        cwd,
        verify: ({ stdout }) => assert.equal(stdout, `${resources}\n`),
      },
    ],
  });
}
