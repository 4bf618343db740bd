policytest {
  targets = ["bucket-access-block.policy.hcl"]
}

resource "aws_s3_bucket" "guarded" {
  attrs = { id = unknown("aws_s3_bucket.guarded.id") }
}

resource "aws_s3_bucket_public_access_block" "guard" {
  attrs = { bucket = aws_s3_bucket.guarded.id, block_public_acls = true }
}

resource "aws_s3_bucket" "bare" {
  expect_failure = true
  attrs          = { id = unknown("aws_s3_bucket.bare.id") }
}
