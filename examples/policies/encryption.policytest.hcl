policytest {
  targets = ["encryption.policy.hcl"]
}

resource "aws_db_instance" "encrypted" {
  attrs = { storage_encrypted = true, password = sensitive("not shown") }
}

resource "aws_db_instance" "unset" {
  expect_failure = ["encrypted"]
  attrs          = { storage_encrypted = null }
}

resource "aws_ebs_volume" "plain" {
  expect_failure = ["encrypted"]
  attrs          = { encrypted = false }
}

resource "aws_instance" "new" {
  attrs = { root_block_device = [{ encrypted = true, volume_id = unknown() }] }
}

resource "aws_instance" "no_block" {
  expect_failure = ["encrypted"]
  attrs          = { ami = "ami-00000000" }
}
