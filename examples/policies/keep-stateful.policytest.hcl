policytest {
  targets = ["keep-stateful.policy.hcl"]
}

resource "aws_db_instance" "destroyed" {
  expect_failure = true
  prior_attrs    = { tags = {} }
}

resource "aws_db_instance" "disposable" {
  prior_attrs = { tags = { disposable = "true" } }
}

resource "aws_db_instance" "resized" {
  prior_attrs = { allocated_storage = 20 }
  attrs       = { allocated_storage = 40 }
}

resource "aws_instance" "stateless" {
  prior_attrs = { tags = {} }
}
