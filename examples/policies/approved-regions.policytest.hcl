policytest {
  targets = ["approved-regions.policy.hcl"]
}

provider "aws" "ireland" {
  attrs = { region = "eu-west-1" }
}

provider "aws" "virginia" {
  expect_failure = true
  attrs          = { region = "us-east-1" }
}

provider "aws" "from_the_environment" {
  expect_failure = true
  attrs          = { profile = "ci" }
}

resource "aws_vpc" "elsewhere" {
  expect_failure = true
  attrs          = { region = "us-east-1" }
}
