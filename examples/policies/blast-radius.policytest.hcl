policytest {
  targets = ["blast-radius.policy.hcl"]
}

plan "at_the_limit" {
  attrs = { objects_destroyed = 3 }
}

plan "past_the_limit" {
  expect_failure = true
  attrs          = { objects_destroyed = 4 }
}
