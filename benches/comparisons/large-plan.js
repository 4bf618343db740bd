import assert from "node:assert/strict";
import { folderWith } from "../../tests/support.js";
import { growPlan } from "../grow-plan.js";
import { bothTfgates, node } from "../tools.js";

const RESOURCES = 10_000;
const PARSE = 'JSON.parse(fs.readFileSync("plan.json", "utf8")).resource_changes.length';

export function prepare() {
  const { json } = growPlan(RESOURCES);
  const cwd = folderWith({ "plan.json": json });
  return {
    title: `reading a ${(json.length / 1e6).toFixed(0)} MB plan of ${RESOURCES} resources`,
    contenders: [
      ...bothTfgates({
        args: ["check", "plan.json"],
        cwd,
        // The stack's password has a default, so the secrets rules and redaction are part of what is timed.
        verify: ({ stdout }) =>
          assert.match(stdout, new RegExp(`^error.secrets/default.*^plan: ${RESOURCES} to create\n1 error;`, "ms")),
      }),
      {
        name: "Node's JSON.parse",
        command: [node, "--print", PARSE],
        cwd,
        verify: ({ stdout }) => assert.equal(stdout, `${RESOURCES}\n`),
        target: 1,
      },
    ],
  };
}
