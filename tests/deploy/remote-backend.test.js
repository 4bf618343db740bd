// The `remote` backend saves a plan only when Terraform runs locally.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertEnds, HOSTS, PROGRAMS, Project, remoteBackend } from "../support/deploy.js";

const isNote = ({ message }) => message.includes("cannot save a plan");

for (const [name, host] of Object.entries(HOSTS)) {
  for (const program of PROGRAMS) {
    describe(`${program} on ${name}`, () => {
      async function dryRun(t, workspace, settings) {
        const { block, env } = await remoteBackend(t, workspace);
        const project = new Project(host, { files: { "module/backend.tf": block }, env, attempts: 3, ...settings });
        return project.deploy("--dry-run", `--terraform=${program}`);
      }

      test("a workspace that runs remotely ends the run with no second try", async (t) => {
        const result = assertEnds(await dryRun(t, { runsRemotely: true }), "error", 2);
        assert.match(result.help, /execution mode to local/);
        assert.deepEqual(result.of("retry"), []);
        assert.ok(result.stdout.indexOf("cannot save a plan") < result.stdout.indexOf(`${program} init`));
      });

      test("one that runs locally gets only a note", async (t) => {
        const result = assertEnds(await dryRun(t, { runsRemotely: false }), "checked");
        assert.ok(result.of("note").some(isNote));
      });

      test("TF_FORCE_LOCAL_BACKEND makes any workspace run locally", async (t) => {
        const settings = { environment_variables: { TF_FORCE_LOCAL_BACKEND: "1" } };
        const result = assertEnds(await dryRun(t, { runsRemotely: true }, settings), "checked");
        assert.ok(!result.of("note").some(isNote));
      });
    });
  }
}
