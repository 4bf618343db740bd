policytest {
  targets = ["instance-types.policy.hcl"]
}

resource "aws_instance" "large_in_prod" {
  attrs = { instance_type = "m7i.large" }
}

resource "aws_instance" "large_in_dev" {
  expect_failure = true
  attrs          = { instance_type = "m7i.large" }

  inputs {
    environment = "dev"
  }
}

resource "aws_instance" "decided_at_apply" {
  expect_undecided = true
  attrs            = { instance_type = unknown() }
}
