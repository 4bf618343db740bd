import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { folderWith, root, terraform } from "../../tests/support.js";
import { bothTfgates, install } from "../tools.js";

const EXAMPLE = "examples/complete";

export async function prepare() {
  const checkout = process.env.TERRAFORM_AWS_VPC;
  if (!checkout) return { skipped: "set TERRAFORM_AWS_VPC to a checkout of terraform-aws-modules/terraform-aws-vpc" };
  install("terraform", "terraform-provider-aws");

  // `init` writes, so it gets a copy.
  const mirror = JSON.stringify(join(root, ".tools/env/plugins"));
  const cwd = folderWith({ terraformrc: `provider_installation {\n filesystem_mirror {\n path = ${mirror}\n }\n}\n` });
  cpSync(checkout, cwd, { recursive: true, filter: (path) => !/^\.(git$|terraform)/.test(basename(path)) });
  const env = { TF_CLI_CONFIG_FILE: join(cwd, "terraformrc") };
  const init = await terraform([`-chdir=${EXAMPLE}`, "init", "-input=false"], { cwd, env });
  assert.equal(init.status, 0, init.stderr);

  return {
    title: `${EXAMPLE} of terraform-aws-vpc`,
    contenders: [
      ...bothTfgates({
        args: ["check", EXAMPLE],
        cwd,
        verify({ stdout }) {
          assert.match(stdout, /^no errors.* [1-9]\d+ resources checked/m);
          assert.doesNotMatch(stdout, /not on disk/);
        },
      }),
      {
        name: "terraform validate",
        command: ["terraform", `-chdir=${EXAMPLE}`, "validate", "-json"],
        cwd,
        env,
        verify: ({ stdout }) => assert.equal(JSON.parse(stdout).valid, true),
        target: 10,
      },
    ],
  };
}
