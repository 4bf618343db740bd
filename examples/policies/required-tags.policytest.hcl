policytest {
  targets = ["required-tags.policy.hcl"]
}

resource "aws_vpc" "tagged" {
  attrs = { tags = { owner = "platform", env = "prod" } }
}

resource "aws_vpc" "one_missing" {
  expect_failure = true
  attrs          = { tags = { owner = "platform" } }
}

resource "aws_vpc" "unset_as_in_a_plan" {
  expect_failure = true
  attrs          = { tags = null }
}

resource "aws_route" "cannot_be_tagged" {
  attrs = { destination_cidr_block = "0.0.0.0/0" }
}
