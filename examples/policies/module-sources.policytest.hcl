policytest {
  targets = ["module-sources.policy.hcl"]
}

module "./network" "local" {}

module "registry.terraform.io/terraform-aws-modules/vpc/aws" "pinned" {
  meta = { version_constraint = "5.8.1" }
}

module "registry.terraform.io/terraform-aws-modules/vpc/aws" "floating" {
  expect_failure = ["pinned_source"]
  meta           = { version_constraint = "~> 5.8" }
}

module "git::https://git.example.com/platform/dns.git?ref=v1.2.0" "tagged" {}

module "git::https://example.org/dns.git?ref=main" "stranger" {
  expect_failure = ["approved_source", "pinned_source"]
}
