import assert from "node:assert/strict";
import { join } from "node:path";
import { folderWith, root } from "../../tests/support.js";
import { growPlan } from "../grow-plan.js";
import { bothTfgates, install } from "../tools.js";

const RESOURCES = 10_000;
const [POLICY, REGO] = ["rules.policy.hcl", "rules.rego"].map((name) => join(root, "benches/policy", name));

export function prepare() {
  install("regorus", "conftest");
  const { json, planted } = growPlan(RESOURCES);
  const cwd = folderWith({ "plan.json": json });

  /** Given how to get the rule of each fault from a program's report, checks that it found those planted. */
  const finds =
    (rulesIn) =>
    ({ stdout }) => {
      const found = {};
      for (const rule of rulesIn(JSON.parse(stdout))) found[rule] = (found[rule] ?? 0) + 1;
      assert.deepEqual(found, planted);
    };
  const firstWord = (message) => message.split(" ")[0];

  return {
    title: `eight rules on a plan of ${RESOURCES} resources`,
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
        target: 1,
      },
      {
        name: "Conftest",
        command: ["conftest", "test", "--output", "json", "--policy", REGO, "plan.json"],
        cwd,
        verify: finds(([{ failures }]) => failures.map(({ msg }) => firstWord(msg))),
        target: 1,
      },
    ],
  };
}
