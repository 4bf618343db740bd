import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { folderWith, root, run, terraform } from "../../tests/support/run.js";
import { compare } from "../measure.js";
import { bothTfgates, install, NATIVE, NPM } from "../tools.js";

const [REPOSITORY, RELEASE] = ["https://github.com/terraform-aws-modules/terraform-aws-vpc", "v6.6.0"];
const EXAMPLE = "examples/complete";
const OFFLINE = ["--skip-check-update", "--skip-version-check", "--disable-telemetry"];

async function fetched() {
  const folder = join(root, ".tools", `terraform-aws-vpc-${RELEASE}`);
  if (existsSync(folder)) return folder;
  const clone = ["clone", "--quiet", "--depth=1", `--branch=${RELEASE}`, REPOSITORY, folder];
  const { status, stderr } = await run("git", clone, { env: { GIT_TERMINAL_PROMPT: "0" } });
  if (status === 0) return folder;
  console.log(`\nskipped; set TERRAFORM_AWS_VPC to a checkout, since git could not fetch one: ${stderr.trim()}`);
  process.exit();
}

const checkout = process.env.TERRAFORM_AWS_VPC || (await fetched());
install("terraform", "terraform-provider-aws", "tflint", "trivy");

// `init` writes, so it gets a copy.
const mirror = JSON.stringify(join(root, ".tools/env/plugins"));
const cwd = folderWith({ terraformrc: `provider_installation {\n filesystem_mirror {\n path = ${mirror}\n }\n}\n` });
cpSync(checkout, cwd, { recursive: true, filter: (path) => !/^\.(git$|terraform)/.test(basename(path)) });
const env = { TF_CLI_CONFIG_FILE: join(cwd, "terraformrc") };
const init = await terraform([`-chdir=${EXAMPLE}`, "init", "-input=false"], { cwd, env });
assert.equal(init.status, 0, init.stderr);

await compare({
  title: `${EXAMPLE} of terraform-aws-vpc`,
  runs: 5,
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
      name: "tflint",
      command: ["tflint", `--chdir=${EXAMPLE}`, "--format=json"],
      cwd,
      env: { TFLINT_DISABLE_VERSION_CHECK: "1" },
      verify: ({ stdout }) => assert.deepEqual(JSON.parse(stdout), { issues: [], errors: [] }),
    },
    {
      name: "trivy config",
      // With an empty cache it uses its embedded checks.
      command: ["trivy", "config", ...OFFLINE, `--cache-dir=${folderWith()}`, "--format=json", EXAMPLE],
      cwd,
      // That the VPC has no flow log shows that it has followed the module call.
      verify: ({ stdout }) => assert.match(stdout, /"ID": "AWS-0178"/),
    },
    {
      name: "terraform validate",
      command: ["terraform", `-chdir=${EXAMPLE}`, "validate", "-json"],
      cwd,
      env,
      verify: ({ stdout }) => assert.equal(JSON.parse(stdout).valid, true),
    },
  ],
  targets: [
    { time: ["tflint", NATIVE], atLeast: 2 },
    { time: ["trivy config", NPM], atLeast: 3 },
    { time: ["terraform validate", NPM], atLeast: 15 },
  ],
});
