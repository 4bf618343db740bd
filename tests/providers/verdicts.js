// The recorded verdicts of real providers on small blocks, and the files that every such block is checked beside.

import { readFileSync } from "node:fs";

export const VERDICTS = new URL("verdicts.jsonl", import.meta.url);

/** Each has an `id`, its `hcl` or `json`, and the `errors` that `terraform validate` gave, as their summaries. */
export const readVerdicts = () => readFileSync(VERDICTS, "utf8").trim().split("\n").map(JSON.parse);

export const fileOf = ({ id, hcl, json }) => (hcl ? [`${id}.tf`, hcl] : [`${id}.tf.json`, JSON.stringify(json)]);

export const SHARED_FILES = {
  "shared.tf": `
terraform {
  required_providers {
    aws    = { source = "hashicorp/aws", version = "6.46.0" }
    random = { source = "hashicorp/random", version = "3.9.0" }
    tls    = { source = "hashicorp/tls", version = "4.3.0" }
  }
}
resource "terraform_data" "unknown" {}
variable "text" {
  type    = string
  default = null
}
variable "number" {
  type    = number
  default = null
}
variable "list" {
  type    = list(string)
  default = []
}
`,
};
