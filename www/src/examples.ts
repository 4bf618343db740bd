import type { Contents } from "./files/project.js";

const TEXTS = import.meta.glob<string>(
  [
    "../../examples/{argocd,deploy,harvester,plan,rke,rke2}/**/*.{tf,tfvars,hcl}",
    "../../examples/plan/plan.json",
    "../../examples/policies/{bucket-access-block,encryption,no-open-ssh}.*",
    "!**/live/**",
  ],
  { query: "?raw", import: "default", eager: true },
);

export interface Example {
  title: string;
  /** The panel that it opens on. */
  panel: string;
  files: [string, Contents][];
}

/** Files of a folder in examples/, in the order of their tabs. */
function from(folder: string, ...names: string[]): [string, Contents][] {
  return names.map((name) => {
    const text = TEXTS[`../../examples/${folder}/${name}`] ?? "";
    return [name, name === "plan.json" ? new TextEncoder().encode(text) : text];
  });
}

export const EXAMPLES = {
  rke2: {
    title: "RKE2 cluster on OpenStack",
    panel: "Findings",
    files: from("rke2", "faulty.tfvars", "good.tfvars", "variables.tf", "main.tf", "network.tf", "outputs.tf"),
  },
  argocd: { title: "Argo CD clusters", panel: "Findings", files: from("argocd", "main.tf") },
  harvester: { title: "Harvester machines", panel: "Findings", files: from("harvester", "pools.tfvars", "main.tf") },
  rke: { title: "RKE system images", panel: "Findings", files: from("rke", "main.tf") },
  deploy: {
    title: "Gated deployment",
    panel: "Deploy",
    files: from("deploy", "staging.tfvars", "module/main.tf", "policies/keep.policy.hcl"),
  },
  plan: {
    title: "Plan with policies",
    panel: "Findings",
    files: [
      ...from("plan", "main.tf", "plan.json"),
      ...from("policies", "no-open-ssh.policy.hcl", "encryption.policy.hcl", "bucket-access-block.policy.hcl"),
    ],
  },
  tests: {
    title: "Policies with tests",
    panel: "Tests",
    files: ["no-open-ssh", "encryption"].flatMap((name) =>
      from("policies", `${name}.policy.hcl`, `${name}.policytest.hcl`),
    ),
  },
} satisfies Record<string, Example>;

export type ExampleName = keyof typeof EXAMPLES;
