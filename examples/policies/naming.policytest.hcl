policytest {
  targets = ["naming.policy.hcl"]
}

resource "aws_vpc" "shared_services" {
  attrs = { cidr_block = "10.0.0.0/16" }
}

resource "aws_vpc" "SharedServices" {
  expect_failure = ["resource_name"]
  attrs          = { cidr_block = "10.0.0.0/16" }
}

variable "instanceCount" "camel_case" {
  expect_failure = ["variable_name"]
  attrs          = { name = "instanceCount" }
}
