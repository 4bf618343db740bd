// Grows the real ten-resource plan in stack/ to any size, with a few policy faults planted at random.

import { readFileSync } from "node:fs";

/** For each resource type, how to break each rule. */
const FAULTS = {
  aws_vpc: { owner_tag: (vpc) => delete vpc.tags.owner },
  aws_subnet: { subnet_size: (subnet) => Object.assign(subnet, { cidr_block: "10.0.0.0/17" }) },
  aws_security_group: {
    no_open_ssh: ({ ingress }) =>
      Object.assign(
        ingress.find((rule) => rule.from_port === 22),
        { cidr_blocks: ["0.0.0.0/0"] },
      ),
  },
  aws_instance: {
    instance_type: (instance) => Object.assign(instance, { instance_type: "p4d.24xlarge" }),
    encrypted_root: (instance) => Object.assign(instance.root_block_device[0], { encrypted: false }),
  },
  aws_s3_bucket: { bucket_name: (bucket) => Object.assign(bucket, { bucket: bucket.bucket.toUpperCase() }) },
  aws_db_instance: { private_database: (database) => Object.assign(database, { publicly_accessible: true }) },
  aws_iam_policy: {
    no_wildcard_action: (iam) => Object.assign(iam, { policy: iam.policy.replace("s3:ListBucket", "*") }),
  },
};

/** The plan as JSON text, and how many faults it holds for each rule. The same seed gives the same plan. */
export function growPlan(resources, { seed = 1, faultRate = 0.02 } = {}) {
  const plan = JSON.parse(readFileSync(new URL("stack/plan.json", import.meta.url), "utf8"));
  const root = plan.planned_values.root_module;
  const template = JSON.stringify({
    changes: plan.resource_changes,
    module: root.child_modules[0],
    relevant: plan.relevant_attributes,
  });
  const apps = Array.from({ length: resources / plan.resource_changes.length }, (_, index) =>
    JSON.parse(template.replaceAll(/appname/gi, `app${String(index).padStart(6, "0")}`)),
  );

  const [random, planted] = [randomFrom(seed), {}];
  for (const { changes, module } of apps) {
    for (const { type, address, change } of changes) {
      for (const [rule, plant] of Object.entries(FAULTS[type]).filter(() => random() < faultRate)) {
        plant(change.after);
        planted[rule] = (planted[rule] ?? 0) + 1;
      }
      module.resources.find((resource) => resource.address === address).values = change.after;
    }
  }

  plan.resource_changes = apps.flatMap(({ changes }) => changes);
  plan.relevant_attributes = apps.flatMap(({ relevant }) => relevant);
  root.child_modules = apps.map(({ module }) => module);
  return { json: JSON.stringify(plan), planted };
}

/** A Lehmer generator, since Math.random takes no seed. */
function randomFrom(seed) {
  const MODULUS = 2 ** 31 - 1;
  let state = seed;
  return () => {
    state = (state * 48271) % MODULUS;
    return state / MODULUS;
  };
}
