# An attribute that is not set is null in a plan, so these compare with true.

resource_policy "aws_db_instance" "encrypted" {
  enforce {
    condition     = try(attrs.storage_encrypted, false) == true
    error_message = "the database's storage is not encrypted"
    help          = "set storage_encrypted = true"
  }
}

resource_policy "aws_ebs_volume" "encrypted" {
  enforce {
    condition     = try(attrs.encrypted, false) == true
    error_message = "the volume is not encrypted"
    help          = "set encrypted = true"
  }
}

resource_policy "aws_instance" "encrypted" {
  enforce {
    condition     = try(attrs.root_block_device[0].encrypted, false) == true
    error_message = "the root disk is not encrypted"
    help          = "set encrypted = true in root_block_device"
  }
}
