resource_policy "aws_s3_bucket" "bucket_access_block" {
  locals {
    blocks = getresources("aws_s3_bucket_public_access_block", { bucket = attrs.id })
  }

  enforce {
    condition     = length([for block in local.blocks : block if try(block.block_public_acls, false) == true]) > 0
    error_message = "nothing blocks public ACLs on this bucket"
    help          = "add an aws_s3_bucket_public_access_block with block_public_acls = true"
  }
}
