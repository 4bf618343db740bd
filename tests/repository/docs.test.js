// Runs the tfgate commands that README.md and docs/*.md show in `sh` and `console` blocks. Each block has a root
// folder of its own, and its `cd` commands count. The folder has a copy of examples/ and rules/ if the block names
// them, and each file that the page has shown so far, in a block such as ```hcl main.tf.
//
// Words after the block's language: `skip` if it cannot be run here, `status=1` if its commands exit with that.
// A comment such as `# exits 1` does the same for one command. In a `console` block, commands start with `$ `, and each
// line under one must be in its output, in order; a line of `...` stands for any.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import markdownIt from "markdown-it";
import { tfgateCommand } from "../support/builds.js";
import { folderWith, root, run } from "../support/run.js";

const program = `"${tfgateCommand().join('" "')}"`;
const pages = ["README.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)];

function commandsIn(language, content) {
  const joined = content.replaceAll("\\\n", " ");
  const entries = language === "console" ? joined.split(/^\$ /m) : joined.split("\n");
  return entries
    .map((entry) => entry.split("\n"))
    .filter(([command]) => /^cd |(^|[|&;] )(\w+=\S+ )*tfgate /.test(command))
    .map(([command, ...lines]) => ({ command, shown: lines.filter((line) => !/^(\.\.\.|…)?$/.test(line.trim())) }));
}

// The examples in rules.md have a test of their own.
for (const page of pages.filter((name) => name.endsWith(".md") && name !== "docs/rules.md")) {
  describe(page, () => {
    const shownFiles = { ".git/HEAD": "" };
    for (const { info, content, map } of markdownIt().parse(readFileSync(join(root, page), "utf8"), {})) {
      const [language, ...words] = info.split(" ");
      if (["hcl", "text"].includes(language) && words[0]) shownFiles[words[0]] = content;
      if (!["sh", "console"].includes(language) || words.includes("skip")) continue;

      const commands = commandsIn(language, content);
      if (!commands.some(({ command }) => command.includes("tfgate "))) continue;

      const files = { ...shownFiles };
      test(`line ${map[0] + 1}: ${commands[0].command}`, async () => {
        let cwd = folderWith(files);
        for (const name of ["examples", "rules"].filter((folder) => content.includes(folder))) {
          cpSync(join(root, name), join(cwd, name), { recursive: true });
        }
        for (const { command, shown } of commands) {
          const script = `tfgate() { ${program} "$@"; }; exec 3>&2 2>&1; trap 'pwd >&3' EXIT; ${command}`;
          const { status, stdout, stderr } = await run("bash", ["-o", "pipefail", "-c", script], { cwd });
          cwd = stderr.trim();
          const expected = command.match(/#.*\bexits (\d)/) ?? info.match(/status=(\d)/);
          assert.equal(status, command.includes("tfgate ") ? Number(expected?.[1] ?? 0) : 0, `${command}\n${stdout}`);
          shown.reduce((rest, line) => {
            assert.ok(rest.includes(line), `this is not in the output:\n${line}\n\n${stdout}`);
            return rest.slice(rest.indexOf(line) + line.length);
          }, stdout);
        }
      });
    }
  });
}
