// preview, held against real plans that were made from an empty state.

import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { folderWith, root, tfgate } from "../support/run.js";

const PLANS = join(root, "tests/plans");
const RKE2_VARIABLES = join(root, "examples/rke2/variables.tf");
const PLACEHOLDERS = ["(known after apply)", "(unknown)", "(sensitive)"];

const planIn = (folder) => JSON.parse(readFileSync(join(folder, "plan.json"), "utf8"));
const isFirstPlan = (folder) =>
  existsSync(join(folder, "plan.json")) && !existsSync(join(folder, "before")) && !planIn(folder).errored;

/** A provider may drop a map or a block that has nothing but nulls in it. */
const isEmpty = (value) => value === null || (typeof value === "object" && Object.values(value).every(isEmpty));

/** Whether ours is the plan's value, or would be once a provider has converted it and filled in its blocks. */
function agrees(ours, planned) {
  if (ours === undefined || PLACEHOLDERS.includes(ours)) return true;
  if (isEmpty(ours) && isEmpty(planned)) return true;
  if (ours === null || typeof ours !== "object") return String(ours) === String(planned);
  // A set that has an unknown element is unknown as a whole.
  if (planned === undefined) return JSON.stringify(ours).includes(PLACEHOLDERS[0]);
  if (planned === null || typeof planned !== "object") return false;
  if (!Array.isArray(ours))
    return Object.entries(ours).every(([name, part]) => part === null || agrees(part, planned[name]));
  const items = Array.isArray(planned) ? planned : [planned];
  return ours.length === items.length && ours.every((part) => items.some((item) => agrees(part, item)));
}

/** A copy of the source, with what the plan was made from but the folder does not hold. */
function completed(folder, plan) {
  const values = Object.entries(plan.variables ?? {}).map(([name, { value }]) => [name, value]);
  const cwd = folderWith({ "plan.auto.tfvars.json": JSON.stringify(Object.fromEntries(values)) });
  cpSync(folder, cwd, { recursive: true });
  if (basename(folder).startsWith("rke2-root")) cpSync(RKE2_VARIABLES, join(cwd, "variables.tf"));
  if (existsSync(join(cwd, "rke2"))) {
    const Modules = [{ Key: "rke2", Source: "zifeo/rke2/openstack", Dir: "rke2" }];
    cpSync(folderWith({ "modules/modules.json": JSON.stringify({ Modules }) }), join(cwd, ".terraform"), {
      recursive: true,
    });
    cpSync(RKE2_VARIABLES, join(cwd, "rke2/variables.tf"));
  }
  return cwd;
}

// The values of quoted-values are there because the provider changes them.
const names = readdirSync(PLANS).filter((name) => name !== "quoted-values");
const folders = [...names.map((name) => join(PLANS, name)), join(root, "benches/stack")];

for (const folder of folders.filter(isFirstPlan)) {
  test(`${basename(folder)} has the plan's instances and values`, async () => {
    const plan = planIn(folder);
    const { stdout, stderr } = await tfgate(["preview", "--first-plan", "--format", "json"], {
      cwd: completed(folder, plan),
    });
    assert.equal(stderr, "");
    const { resources, outputs } = JSON.parse(stdout);
    const changes = plan.resource_changes.filter(({ mode }) => mode === "managed");
    assert.deepEqual(Object.keys(resources).sort(), changes.map(({ address }) => address).sort());

    const compare = (what, { value }, planned) =>
      assert.ok(agrees(value, planned), `${what}: ${JSON.stringify(value)} is not ${JSON.stringify(planned)}`);
    for (const { address, change } of changes) {
      // A provider fills in a null and overwrites `tags_all`, and a plan leaves out what is write-only.
      const given = Object.entries(resources[address]).filter(
        ([name, { value }]) => value !== null && name !== "tags_all" && !name.endsWith("_wo"),
      );
      for (const [name, result] of given) compare(`${address}.${name}`, result, change.after[name]);
    }
    for (const [name, { after }] of Object.entries(plan.output_changes ?? {})) compare(name, outputs[name], after);
  });
}
