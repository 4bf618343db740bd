import assert from "node:assert/strict";
import { join } from "node:path";
import { Editor } from "../../tests/support/editor.js";
import { root } from "../../tests/support/run.js";
import { compare } from "../measure.js";
import { install, npmCommand } from "../tools.js";

const FILE = "good.tfvars";
const [RIGHT, WRONG] = ["backup_retention      = 20", "backup_retention      = 20x"];

install("terraform");
const cwd = join(root, "examples/rke2");
const editor = await Editor.start(cwd, { command: npmCommand });
await editor.show(FILE);
assert.deepEqual(await editor.diagnostics(), []);

await compare({
  title: `A keystroke in examples/rke2/${FILE}, until its diagnostics arrive`,
  contenders: [
    {
      name: "tfgate lsp, npm",
      // A slip is typed untimed. Deleting it is timed, since then the whole module is evaluated, as in the plan.
      async before() {
        await editor.replace(FILE, RIGHT, WRONG);
        assert.notDeepEqual(await editor.diagnostics(), []);
      },
      async act() {
        await editor.replace(FILE, WRONG, RIGHT);
        return editor.diagnostics();
      },
      verify: (diagnostics) => assert.deepEqual(diagnostics, []),
    },
    {
      name: "terraform plan",
      command: ["terraform", "plan", "-no-color", "-input=false", "-lock=false", `-var-file=${FILE}`],
      cwd,
      verify: ({ stdout }) => assert.match(stdout, /^Plan: \d+ to add/m),
    },
  ],
  targets: [{ time: ["terraform plan", "tfgate lsp, npm"], atLeast: 5 }],
});
await editor.quit();
