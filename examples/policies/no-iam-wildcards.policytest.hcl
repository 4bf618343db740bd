policytest {
  targets = ["no-iam-wildcards.policy.hcl"]
}

resource "aws_iam_policy" "narrow" {
  attrs = {
    policy = jsonencode({ Statement = [
      { Effect = "Allow", Action = ["s3:GetObject"] },
      { Effect = "Deny", Action = "*" },
    ] })
  }
}

resource "aws_iam_role_policy" "whole_service" {
  expect_failure = true
  attrs          = { policy = jsonencode({ Statement = { Effect = "Allow", Action = "s3:*" } }) }
}

resource "aws_iam_policy" "all_but_one" {
  expect_failure = true
  attrs          = { policy = jsonencode({ Statement = [{ Effect = "Allow", NotAction = "iam:*" }] }) }
}

resource "aws_iam_policy" "made_at_apply" {
  expect_undecided = true
  attrs            = { policy = unknown() }
}
